#include "codegen/files/items.h"

#include "ast/support/parallel.h"

#include <fmt/format.h>

namespace kc::codegen {

using namespace core;

namespace {

bool isEmitted(const Declaration &declaration) {
  return declaration.placement.needed && !isDeclaredElsewhere(declaration);
}

std::string defineSynonyms(const TypeNames &names) {
  std::string text;
  if (!names.synonym.empty())
    text = fmt::format("typedef {} {};\n", names.name.str(), names.synonym.str());
  for (const auto &[synonym, constant] : names.tagSynonyms)
    text += fmt::format("#define {} {}\n", synonym.str(), constant.str());
  return text;
}

/// By data type: a declaration that stops the C compiler unless it has the size that proofs used.
std::vector<std::string> requireSizes(const Target &target) {
  std::vector<std::string> checks(target.program.dataTypes.size());
  Layout layout;
  for (const Type *type : target.options.measuredTypes) {
    while (type->isArray())
      type = type->element;
    if (type->data && layout.isKnown(*type))
      checks[type->data->id] = fmt::format(
          "typedef char kc_the_proofs_need_the_size_of_{0}[sizeof({0}) == {1} ? 1 : -1];\n",
          target.names.of(*type->data).name.str(), layout.sizeOf(*type));
  }
  return checks;
}

} // namespace

Items::Items(const Target &target, const Facts &facts)
    : target_(target), memory_(target.program), termination_(target.program),
      items_(target.items.size()), members_(target.names.files().size() * Unit::perFile) {
  for (size_t helper = 0; helper < std::size(helperHeaders); ++helper)
    items_[helper].declaredBy = helperHeaders[helper];
  for (unsigned worker = 0; worker < workerCount(); ++worker)
    workers_.emplace_back(target, &facts, &memory_, &termination_);
  addTypes();
  addValues();
}

Item &Items::add(ItemId id, const Declaration &declaration, Visibility visibility,
                 llvm::StringRef name) {
  Item &item = items_[indexOf(id)];
  item.name = name;
  if (isDeclaredElsewhere(declaration)) {
    const Attribute *header = declaration.attributes.find(AttributeKind::Runtime);
    item.declaredBy = header ? header->text : "";
  } else if (const auto file = target_.names.fileIndex(declaration.placement.file);
             file && declaration.placement.needed) {
    item.home = {*file, visibility};
    members_[item.home->index()].push_back(id);
  }
  return item;
}

void Items::addTypes() {
  const Program &program = target_.program;
  Declarations &translator = workers_.front();
  const auto addType = [&](ItemId id, const Declaration &type, Visibility visibility,
                           llvm::StringRef name, auto translate) -> Item & {
    Item &item = add(id, type, visibility, name);
    item.isType = true;
    if (isEmitted(type))
      item.declaration = translate();
    return item;
  };
  const std::vector<std::string> sizeChecks = requireSizes(target_);
  for (const auto &data : program.dataTypes) {
    const TypeForm &layout = target_.layouts[*data];
    const TypeNames &names = target_.names.of(*data);
    const Visibility shown = data->placement.visibility;
    if (layout.hasTag() && target_.layouts.tagSets[layout.tagSet].owner == data.get())
      addType(ItemIds::ofTagSet(layout.tagSet), *data, shown,
              target_.names.ofTagSet(layout.tagSet).type,
              [&] { return translator.defineTags(layout.tagSet); });
    const bool hidesFields = data->attributes.has(AttributeKind::Abstract) && layout.declaredFirst;
    if (layout.declaredFirst) {
      Item &name = addType(target_.items.ofName(*data), *data, shown, names.name,
                           [&] { return translator.declareName(*data); });
      if (!hidesFields)
        name.completedBy = target_.items.of(*data);
    }
    const bool hasFields = layout.shape != Representation::Unknown;
    addType(
        target_.items.of(*data), *data,
        hidesFields && hasFields ? std::min(shown, Visibility::Internal) : shown, names.tag, [&] {
          Fragment definition = translator.define(*data);
          if (const std::string more = defineSynonyms(names) + sizeChecks[data->id]; !more.empty())
            definition.text = llvm::StringRef(definition.text.str() + more).copy(texts_);
          return definition;
        });
  }
  for (size_t i = 0; i < program.aliases.size(); ++i) {
    const Alias &alias = *program.aliases[i];
    addType(target_.items.ofAlias(i), alias, alias.placement.visibility, target_.names.ofAlias(i),
            [&] { return translator.defineAlias(i); });
  }
}

void Items::addValue(ItemId id, const Declaration &declaration, llvm::StringRef name,
                     bool isDefined, bool isStatic, Visibility visibility) {
  Item &item = add(id, declaration, visibility, name);
  item.definedInSource = item.home && isDefined && !(isStatic && item.home->isHeader());
  if (item.definedInSource && item.home->isHeader())
    members_[Unit{item.home->file, Visibility::Private}.index()].push_back(id);
}

void Items::addValues() {
  const Program &program = target_.program;
  for (const auto &global : program.globals) {
    const ItemId id = target_.items.of(*global);
    if (isMacro(*global) && global->isExternal)
      items_[indexOf(id)].declaredBy = "";
    else
      addValue(id, *global, target_.names.of(*global), !global->isExternal && !isMacro(*global),
               isStatic(*global), global->placement.visibility);
  }
  for (const auto &function : program.functions) {
    const ItemId id = target_.items.of(*function);
    Item &item = items_[indexOf(id)];
    if (isMacro(*function) && !isDeclaredElsewhere(*function))
      item.declaredBy = "";
    else
      addValue(id, *function, target_.names.of(*function), function->hasBody(), isStatic(*function),
               isMain(*function) ? Visibility::Private : function->placement.visibility);
    item.precedesUse = function->generated || !item.home;
  }

  const size_t globals = program.globals.size();
  size_t locals = 0;
  for (const auto &function : program.functions)
    locals += function->locals.size();
  constexpr size_t worthThreads = 4000;
  forEachInParallel(globals + program.functions.size(), locals < worthThreads ? SIZE_MAX : 2,
                    [&](size_t i, unsigned worker) {
                      const auto translate = [&](const auto &value) {
                        Item &item = items_[indexOf(target_.items.of(value))];
                        if (value.placement.needed && !item.declaredBy)
                          static_cast<Translation &>(item) = workers_[worker].translate(value);
                      };
                      if (i < globals)
                        translate(*program.globals[i]);
                      else
                        translate(*program.functions[i - globals]);
                    });
}

} // namespace kc::codegen
