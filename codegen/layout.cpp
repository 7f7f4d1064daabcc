#include "codegen/layout.h"

#include "ast/support/components.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace kc::codegen {
namespace {

using namespace core;

void addMentioned(const Type &type, std::vector<uint32_t> &ids) {
  if (type.data)
    ids.push_back(type.data->id);
  if (type.element)
    addMentioned(*type.element, ids);
  for (const Type *parameter : type.parameters)
    addMentioned(*parameter, ids);
}

} // namespace

bool isLock(const DataType &data) {
  return data.kind == DataKind::Foreign && data.name.module.view() == "Steel.SpinLock";
}

bool isDeclaredElsewhere(const Declaration &declaration) {
  const Placement &placement = declaration.placement;
  return placement.dropped || declaration.attributes.has(AttributeKind::Runtime);
}

Layouts::Layouts(const Program &program, const Options &options)
    : layouts_(program.dataTypes.size()) {
  Edges mentioned(program.dataTypes.size());
  for (const auto &data : program.dataTypes)
    for (const Variable &field : data->fields)
      addMentioned(*field.type, mentioned[data->id]);

  forEachComponent(mentioned, [&](llvm::ArrayRef<uint32_t> members, bool isCycle) {
    for (const uint32_t id : members) {
      const DataType &data = *program.dataTypes[id];
      TypeForm &layout = layouts_[id];
      const bool isAbstract = data.attributes.has(AttributeKind::Abstract) && !data.fields.empty();
      layout.declaredFirst = isCycle || isAbstract || data.kind == DataKind::Opaque;
      layout.shape = representationOf(data);
      layout.isTransparent = layout.shape == Representation::Struct && data.fields.size() == 1 &&
                             !data.fields[0].type->isArray() && !layout.declaredFirst &&
                             !data.attributes.has(AttributeKind::Runtime);
      layout.byReference =
          layout.isAggregate() &&
          (!options.passStructs || llvm::is_contained(options.byReference, data.name.str()));
      if (layout.isTransparent)
        layout.byReference = isByReference(*data.fields[0].type);
      layout.hasForeignPart =
          (layout.shape == Representation::Unknown && data.kind != DataKind::Opaque) ||
          isDeclaredElsewhere(data) ||
          llvm::any_of(data.fields, [&](const Variable &f) { return hasForeignPart(*f.type); });
    }
  });
  shareTags(program);
}

void Layouts::shareTags(const Program &program) {
  llvm::StringMap<uint32_t> inModule;
  llvm::StringMap<uint32_t> firstPublic;
  for (const Visibility visibility :
       {Visibility::Public, Visibility::Internal, Visibility::Private})
    for (const auto &data : program.dataTypes) {
      TypeForm &layout = layouts_[data->id];
      if (!layout.hasTag() || data->placement.visibility != visibility)
        continue;
      std::string constructors;
      for (const Case &each : data->cases)
        constructors += (each.name.str() + "\n").str();
      // A type that kc does not define lends its constants to no other.
      const bool isShared = data->placement.needed && !isDeclaredElsewhere(*data);
      const std::string key =
          constructors + (isShared ? data->name.module.str().str() : std::to_string(data->id));
      const auto [found, isNew] = inModule.try_emplace(key, tagSets.size());
      layout.tagSet = found->second;
      if (!isNew)
        continue;
      TagSet &added = tagSets.emplace_back(TagSet{data.get(), std::nullopt});
      if (!isShared || visibility != Visibility::Public)
        continue;
      const auto [first, isFirst] = firstPublic.try_emplace(constructors, layout.tagSet);
      if (!isFirst)
        added.namesake = first->second;
    }
}

const Type &Layouts::underlying(const Type &type) const {
  const Type *inner = &type;
  while (inner->data && (*this)[*inner->data].isTransparent)
    inner = inner->data->fields[0].type;
  return *inner;
}

bool Layouts::hasForeignPart(const Type &type) const {
  if (type.isArray())
    return hasForeignPart(*type.element);
  return type.data && (*this)[*type.data].hasForeignPart;
}

} // namespace kc::codegen
