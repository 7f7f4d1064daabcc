// The `typedef`s, in the shapes of layout.h.
#include "codegen/translate/annotations.h"
#include "codegen/translate/checked_c.h"
#include "codegen/translate/declarations.h"

namespace kc::codegen {

using namespace core;

namespace {

llvm::StringRef keywordOf(const TypeForm &layout) {
  return layout.shape == Representation::Union ? "union " : "struct ";
}

/// An instance has the comment and raw C of the alias that names it.
const Declaration &ownerOf(const DataType &data, const TypeNames &names) {
  return names.alias ? static_cast<const Declaration &>(*names.alias) : data;
}

} // namespace

Fragment Declarations::declareName(const DataType &data) {
  start(nullptr);
  const TypeNames &names = target_.names.of(data);
  if (const llvm::StringRef comment = ownerOf(data, names).comment; !comment.trim().empty())
    out_.comment(comment);
  out_.statement(work_.tree.words(
      work_.tree.join({"typedef ", keywordOf(target_.layouts[data]), names.tag, " ", names.name})));
  return finish();
}

Fragment Declarations::define(const DataType &data) {
  start(nullptr);
  const TypeForm &layout = target_.layouts[data];
  const TypeNames &names = target_.names.of(data);
  if (layout.declaredFirst)
    work_.needs.add(target_.items.ofName(data));
  if (layout.hasTag())
    work_.needs.add(ItemIds::ofTagSet(layout.tagSet));
  const bool isItsTagSet =
      layout.shape == Representation::Enum && target_.layouts.tagSets[layout.tagSet].owner == &data;
  if (isLock(data)) {
    out_.comment("This code copies locks, so their type must be a pointer to the lock itself.");
    out_.verbatim(work_.tree.join({"KC_REQUIRE_POINTER(", names.name, ");"}));
  }
  if (layout.shape == Representation::Unknown || isItsTagSet)
    return finish();

  const Declaration &owner = ownerOf(data, names);
  return wrap(owner, layout.declaredFirst ? "" : owner.comment, [&] {
    if (layout.isAggregate())
      return writeAggregate(data);
    if (layout.isTransparent)
      return out_.line("typedef ", work_.declaration(*data.fields[0].cType(), names.name), ";");
    out_.statement(work_.tree.words(work_.tree.join(
        {"typedef ", target_.names.ofTagSet(layout.tagSet).type, " ", names.name})));
  });
}

void Declarations::writeAggregate(const DataType &data) {
  const TypeForm &layout = target_.layouts[data];
  const TypeNames &names = target_.names.of(data);
  out_.open({},
            work_.tree.words(work_.tree.join(
                {layout.declaredFirst ? "" : "typedef ", keywordOf(layout), names.tag})),
            " {");
  if (layout.hasTag())
    out_.statement(
        work_.tree.words(work_.tree.join({target_.names.ofTagSet(layout.tagSet).type, " tag"})));
  if (layout.shape == Representation::TaggedUnion) {
    // Standard C++ has no unnamed struct types in an anonymous union.
    const Options &options = target_.options;
    const bool isExtension = options.anonymousUnions && options.isCxx();
    out_.open(isExtension ? "KC_EXTENSION union {" : "union {");
    writeUnionMembers(data);
    out_.close(options.anonymousUnions ? "};" : "} val;");
  } else if (layout.shape == Representation::Union) {
    writeUnionMembers(data);
  } else {
    writeFields(data, data.caseOfField(0));
  }
  out_.close(layout.declaredFirst ? "};" : work_.tree.join({"} ", names.name, ";"}));
}

void Declarations::writeUnionMembers(const DataType &data) {
  for (uint32_t i = 0; i < data.cases.size(); ++i) {
    const Case &each = data.cases[i];
    const std::string &member = target_.names.of(data).members[i];
    if (each.fieldCount == 1) {
      writeField(data, each.firstField, member);
    } else if (each.fieldCount > 1) {
      out_.open("struct {");
      writeFields(data, i);
      out_.close(work_.tree.join({"} ", member, ";"}));
    }
  }
}

void Declarations::writeFields(const DataType &data, uint32_t caseIndex) {
  const Case &chosen = data.cases[caseIndex];
  for (uint32_t i = chosen.firstField; i < chosen.firstField + chosen.fieldCount; ++i)
    writeField(data, i, target_.names.of(data).fields[i]);
}

void Declarations::writeField(const DataType &data, uint32_t field, llvm::StringRef name) {
  const Variable &variable = data.fields[field];
  c::Expr declaration = declareVariable(
      work_, variable, name, {.isConst = variable.fixed && target_.language.hasConstFields});
  const bool isPlainStruct = target_.layouts[data].shape == Representation::Struct &&
                             target_.options.dialect == Dialect::C;
  if (const auto count = isPlainStruct ? countingField(data, field) : std::nullopt)
    declaration = work_.tree.suffix(
        declaration,
        work_.tree.join({" KC_COUNTED_BY(", target_.names.of(data).fields[*count], ")"}));
  out_.statement(declaration);
}

Fragment Declarations::defineTags(uint32_t tagSet) {
  start(nullptr);
  c::Tree &tree = work_.tree;
  const TagSet &tags = target_.layouts.tagSets[tagSet];
  const TagNames &names = target_.names.ofTagSet(tagSet);
  if (tags.namesake)
    work_.needs.add(ItemIds::ofTagSet(*tags.namesake));
  const bool isWholeType = target_.layouts[*tags.owner].shape == Representation::Enum;
  const Declaration none;
  const Declaration &owner =
      isWholeType ? ownerOf(*tags.owner, target_.names.of(*tags.owner)) : none;
  return wrap(owner, owner.comment, [&] {
    if (!target_.options.shortEnums || tagSizeOf(*tags.owner) > 1) {
      llvm::SmallVector<c::Expr> constants;
      for (const llvm::StringRef constant : names.constants)
        constants.push_back(tree.atom(constant));
      return out_.line("typedef enum ", tree.braces(constants), tree.join({" ", names.type, ";"}));
    }
    out_.statement(
        tree.words(tree.join({"typedef ", work_.types.nameOf(Scalar::U8), " ", names.type})));
    for (size_t i = 0; i < names.constants.size(); ++i)
      out_.line(tree.join({"#define ", names.constants[i], " ", std::to_string(i)}));
  });
}

Fragment Declarations::defineAlias(size_t index) {
  start(nullptr);
  const Alias &alias = *target_.program.aliases[index];
  const Type &type = *alias.variable.cType();
  if (type.data && target_.names.of(*type.data).alias == &alias) {
    work_.types.needWhole(type);
    return finish();
  }
  if (type.isUnit())
    return finish();
  return wrap(alias, alias.comment, [&] {
    out_.line("typedef ",
              work_.declaration(type, target_.names.ofAlias(index), {.mayBeIncomplete = true}),
              ";");
  });
}

} // namespace kc::codegen
