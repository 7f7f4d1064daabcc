// Records, variants and arrays: as initialisers, as compound literals, or part by part where the
// language has no such literals.
#include "ast/core/walk.h"
#include "ast/support/limits.h"
#include "codegen/translate/expressions.h"

#include <fmt/format.h>

namespace kc::codegen {

using namespace core;

namespace {

/// Whether a value of the case leaves some of the type's bytes unset.
bool leavesRoom(const DataType &data, uint32_t caseIndex) {
  return data.cases[caseIndex].fieldCount != data.fields.size();
}

uint32_t firstCaseWithFields(const DataType &data) { return data.caseOfField(0); }

bool isPlainNumber(const Expr *expr) {
  return expr->kind == ExprKind::Integer && !expr->isWide && expr->narrow >= 0;
}

} // namespace

bool isAllZero(const Expr &value) {
  return value.kind == ExprKind::Undefined || value.isInteger(0) ||
         (value.kind == ExprKind::ArrayRepeat && isAllZero(*value.operand(0)));
}

/// C++ has no compound literals, but a macro has no room for a temporary; there it is `T{...}`.
c::Expr Expressions::literalOf(const Type &type, c::Expr braces) {
  const llvm::StringRef cast = work_.castTo(type);
  return tree_.compoundLiteral(target_.language.isCxx ? cast.drop_front().drop_back() : cast,
                               braces);
}

c::Expr Expressions::construct(const Expr &expr) {
  const DataType &data = *expr.type->data;
  if (target_.layouts[data].shape == Representation::Enum)
    return tagConstant(data, expr.member);
  if (target_.layouts[data].isTransparent)
    return value(*expr.operand(0));
  if (target_.language.hasCompoundLiterals || !work_.locals.function())
    return literalOf(*expr.type, initializer(expr, false));
  const c::Expr whole = work_.temporary(*expr.type);
  llvm::SmallVector<c::Expr> steps;
  assignParts(whole, expr, steps);
  steps.push_back(whole);
  return tree_.parentheses(steps);
}

c::Expr Expressions::undefined(const Type &declared) {
  const Type &type = target_.layouts.underlying(declared);
  if (type.is(Scalar::U128))
    return wideInteger(0, false);
  if (type.kind == TypeKind::Scalar)
    return cast(type.scalar, tree_.atom("0"));
  if (!type.data || target_.layouts[*type.data].shape == Representation::Enum)
    return zeroInitializer(type);
  if (target_.language.hasCompoundLiterals || !work_.locals.function())
    return literalOf(type, zeroInitializer(type));
  const c::Expr whole = work_.temporary(type);
  return tree_.parentheses({clear(whole), whole});
}

c::Expr Expressions::clear(c::Expr place) {
  return work_.call(Helper::Memory, "memset",
                    {tree_.addressOf(place), tree_.atom("0"), tree_.call("sizeof", place)});
}

bool Expressions::canInitialize(const Expr &expr) const {
  const bool needsBraces =
      expr.type->isArray() ||
      (expr.type->data && (expr.kind == ExprKind::Construct || expr.kind == ExprKind::Undefined));
  return !needsBraces || target_.language.isC99;
}

bool Expressions::needsExtension(const Expr &value) const {
  return !target_.language.hasDesignators && anyNode(&value, [](const Expr &part) {
    return part.kind == ExprKind::Construct && part.operandCount > 0 &&
           part.member != firstCaseWithFields(*part.type->data);
  });
}

/// Assigning it at start-up instead would leave it zero for a client that makes no such call.
llvm::StringRef Expressions::extensionFor(llvm::ArrayRef<Expr *> values) {
  const auto *found =
      llvm::find_if(values, [&](const Expr *value) { return needsExtension(*value); });
  if (found == values.end())
    return {};
  target_.diagnostics.warning(
      DiagnosticKind::Output, (*found)->range,
      fmt::format("{} can initialise only the first constructor that has fields, so this constant "
                  "needs an extension, which gcc and clang have",
                  target_.options.c89 ? "C89" : "C++17"));
  return "KC_EXTENSION ";
}

void Expressions::assignParts(c::Expr place, const Expr &value, Steps &steps) {
  work_.types.needWhole(*value.type);
  const DataType *data = value.type->data;
  if (value.type->isArray()) {
    if (isAllZero(value))
      return steps.push_back(clear(place));
    const bool repeats = value.kind == ExprKind::ArrayRepeat;
    if (repeats && value.type->length > 1) {
      assignParts(tree_.index(place, tree_.atom("0")), *value.operand(0), steps);
      const c::Expr first = tree_.index(place, tree_.atom("0"));
      return steps.push_back(
          work_.call(Helper::Memory, "kc_repeat",
                     {place, tree_.call("sizeof", first), tree_.call("sizeof", place)}));
    }
    for (uint32_t i = 0; i < value.operandCount; ++i)
      assignParts(tree_.index(place, tree_.atom(tree_.save(std::to_string(i)))), *value.operand(i),
                  steps);
    return;
  }
  if (data && value.kind == ExprKind::Undefined)
    return steps.push_back(clear(place));
  if (value.kind != ExprKind::Construct || target_.layouts[*data].shape == Representation::Enum)
    return steps.push_back(tree_.assign(place, converted(value)));
  if (leavesRoom(*data, value.member))
    steps.push_back(clear(place));
  if (target_.layouts[*data].hasTag())
    steps.push_back(tree_.assign(tree_.member(place, "tag"), tagConstant(*data, value.member)));
  for (uint32_t i = 0; i < value.operandCount; ++i)
    assignParts(field(place, *data, data->cases[value.member].firstField + i), *value.operand(i),
                steps);
}

c::Expr Expressions::initializer(const Expr &expr, bool isStatic) {
  work_.types.needWhole(*expr.type);
  switch (expr.kind) {
  case ExprKind::Undefined: return zeroInitializer(*expr.type);
  case ExprKind::ArrayValue:
    return expr.operandCount == 0 ? zeroInitializer(*expr.type) : listed(expr.operands(), isStatic);
  case ExprKind::ArrayRepeat: return repeated(*expr.operand(0), expr.type->length, isStatic);
  case ExprKind::Integer:
    return expr.type->is(Scalar::U128) ? wideInteger(expr.bits(), isStatic) : integer(expr, false);
  case ExprKind::Construct: break;
  default: {
    // C++ takes the `int` of a `?:` for a loss of bits.
    const Type &type = target_.layouts.underlying(*expr.type);
    const bool isNumber = type.data ? target_.layouts[*type.data].shape == Representation::Enum
                                    : type.kind == TypeKind::Scalar;
    return target_.language.isCxx && expr.kind == ExprKind::Conditional && isNumber
               ? tree_.prefix(work_.castTo(*expr.type), value(expr))
               : converted(expr);
  }
  }
  const DataType &data = *expr.type->data;
  if (target_.layouts[data].isTransparent)
    return initializer(*expr.operand(0), isStatic);
  llvm::SmallVector<c::Expr> fields;
  for (const Expr *operand : expr.operands())
    fields.push_back(initializer(*operand, isStatic));
  return recordInitializer(data, expr.member, fields);
}

c::Expr Expressions::listed(llvm::ArrayRef<Expr *> elements, bool isStatic) {
  // A table is one piece of text, since a node for each number would cost more than its digits.
  const Type &type = *elements.front()->type;
  if (type.isInteger() && widthOf(type.scalar) <= 32 && llvm::all_of(elements, isPlainNumber)) {
    constexpr size_t longestNumber = llvm::StringLiteral("4294967295U, ").size();
    llvm::SmallString<128> text;
    text.reserve(elements.size() * longestNumber);
    for (const Expr *element : elements) {
      appendInteger(text, static_cast<uint64_t>(element->narrow), isUnsigned(type.scalar),
                    element->alternateSpelling);
      text.push_back(',');
      text.push_back(' ');
    }
    return tree_.braces(tree_.words(tree_.save(text.str().drop_back(2))));
  }
  llvm::SmallVector<c::Expr> items;
  for (const Expr *element : elements)
    items.push_back(initializer(*element, isStatic));
  return tree_.braces(items);
}

c::Expr Expressions::repeated(const Expr &element, uint64_t count, bool isStatic) {
  const c::Expr item = initializer(element, isStatic);
  if (isAllZero(element) || element.kind == ExprKind::Null || count == 0)
    return tree_.braces(item);
  if (count > limits::initializerBytes / (item->width + 2)) {
    target_.diagnostics.error(
        DiagnosticKind::Limit, element.range,
        fmt::format("C has to list all {} copies of this value, which passes the limit of {} MiB",
                    count, limits::initializerBytes >> 20));
    return tree_.braces(item);
  }
  return tree_.braces(std::vector<c::Expr>(count, item));
}

c::Expr Expressions::zeroInitializer(const Type &declared) {
  work_.types.needWhole(declared);
  const Type &type = target_.layouts.underlying(declared);
  if (type.is(Scalar::U128))
    return wideInteger(0, true);
  if (type.kind == TypeKind::Scalar)
    return tree_.atom(type.is(Scalar::Bool) ? "false" : "0");
  if (type.isArray())
    return target_.layouts.hasForeignPart(type) ? tree_.atom("KC_ZERO")
                                                : tree_.braces(zeroInitializer(*type.element));
  if (!type.data)
    return tree_.atom("NULL");
  const TypeForm &layout = target_.layouts[*type.data];
  if (layout.shape == Representation::Unknown || (layout.isAggregate() && layout.hasForeignPart))
    return tree_.atom("KC_ZERO");
  const bool isUnion = layout.shape == Representation::Union;
  return recordInitializer(*type.data, isUnion ? firstCaseWithFields(*type.data) : 0, {});
}

c::Expr Expressions::designated(llvm::StringRef member, c::Expr value) {
  return tree_.labelled(tree_.join({".", member, " = "}), value);
}

void Expressions::addFields(const DataType &data, uint32_t caseIndex, c::Exprs fields, Steps &out) {
  const Case &chosen = data.cases[caseIndex];
  for (uint32_t i = 0; i < chosen.fieldCount; ++i) {
    const uint32_t index = chosen.firstField + i;
    const c::Expr value = fields.empty() ? zeroInitializer(*data.fields[index].type) : fields[i];
    out.push_back(target_.language.hasDesignators
                      ? designated(target_.names.of(data).fields[index], value)
                      : value);
  }
}

/// A member of a union. Before C99 and C++20, naming any but the first is an extension.
c::Expr Expressions::caseInitializer(const DataType &data, uint32_t caseIndex, c::Exprs fields) {
  const Case &chosen = data.cases[caseIndex];
  c::Expr value = nullptr;
  if (chosen.fieldCount == 1) {
    value = fields.empty() ? zeroInitializer(*data.fields[chosen.firstField].type) : fields[0];
  } else {
    llvm::SmallVector<c::Expr> items;
    addFields(data, caseIndex, fields, items);
    value = tree_.braces(items);
  }
  return !target_.language.hasDesignators && caseIndex == firstCaseWithFields(data)
             ? value
             : designated(target_.names.of(data).members[caseIndex], value);
}

c::Expr Expressions::recordInitializer(const DataType &data, uint32_t caseIndex, c::Exprs fields) {
  const TypeForm &layout = target_.layouts[data];
  const Language &language = target_.language;
  if (layout.shape == Representation::Enum)
    return tagConstant(data, caseIndex);
  llvm::SmallVector<c::Expr> items;
  if (layout.hasTag()) {
    const c::Expr constant = tagConstant(data, caseIndex);
    items.push_back(language.hasDesignators ? designated("tag", constant) : constant);
  }
  if (data.cases[caseIndex].fieldCount == 0) {
    // Only C99 lets the rest be left out without a warning.
    if (language.isC99 && layout.hasTag())
      return tree_.braces(items);
    caseIndex = firstCaseWithFields(data);
  }
  if (layout.shape == Representation::Struct || layout.shape == Representation::TaggedStruct) {
    addFields(data, caseIndex, fields, items);
    return tree_.braces(items);
  }
  c::Expr member = caseInitializer(data, caseIndex, fields);
  if (layout.shape == Representation::TaggedUnion && !language.hasDesignators)
    member = tree_.braces(member);
  else if (layout.shape == Representation::TaggedUnion && !target_.options.anonymousUnions)
    member = designated("val", tree_.braces(member));
  items.push_back(member);
  return tree_.braces(items);
}

} // namespace kc::codegen
