#include "codegen/translate/expressions.h"

#include "ast/core/walk.h"
#include "codegen/naming/spelling.h"

namespace kc::codegen {

using namespace core;

namespace {

/// `null`, or what is written as `NULL` too.
bool isNullPointer(const Expr &pointer) {
  const bool moves = pointer.kind == ExprKind::Offset || pointer.kind == ExprKind::Slice;
  if (pointer.kind == ExprKind::Cast || (moves && pointer.operand(1)->isInteger(0)))
    return isNullPointer(*pointer.operand(0));
  return pointer.kind == ExprKind::Null || pointer.kind == ExprKind::Undefined;
}

bool isReal(const Type &type) { return type.kind == TypeKind::Scalar && isFloat(type.scalar); }

} // namespace

c::Expr preprocessorCondition(Workspace &work, const Expr &condition) {
  if (condition.kind == ExprKind::Global)
    return work.tree.atom(work.target.names.of(*condition.global));
  const c::Expr first = preprocessorCondition(work, *condition.operand(0));
  if (condition.kind == ExprKind::Unary)
    return work.tree.prefix("!", first);
  return work.tree.infix(condition.op == Operator::And ? c::infix::logicalAnd : c::infix::logicalOr,
                         first, preprocessorCondition(work, *condition.operand(1)));
}

c::Expr Expressions::value(const Expr &expr) {
  if (expr.type->data)
    work_.types.needWhole(*expr.type);
  if (expr.kind == ExprKind::Binary || expr.kind == ExprKind::Cast)
    work_.computesFloats |= isReal(*expr.type) || isReal(*expr.operand(0)->type);
  switch (expr.kind) {
  case ExprKind::Integer: return integer(expr, true);
  case ExprKind::Float: return real(expr);
  case ExprKind::String: return tree_.string(expr.text.str());
  case ExprKind::Null: return tree_.atom("NULL");
  case ExprKind::Undefined: return undefined(*expr.type);
  case ExprKind::SizeOf:
    return expr.type->is(Scalar::USize) ? work_.sizeOf(*expr.measured)
                                        : cast(expr.type->scalar, work_.sizeOf(*expr.measured));
  case ExprKind::Local: return tree_.atom(work_.locals.read(expr.local));
  case ExprKind::Global:
    if (ifdef::isCondition(expr))
      return preprocessed(expr, nullptr, nullptr);
    if (expr.global->isExternal && isMacro(*expr.global))
      return withDeclaredType(*expr.global, *expr.type, global(*expr.global));
    return global(*expr.global);
  case ExprKind::Index:
  case ExprKind::Field: return place(expr, false);
  case ExprKind::FunctionAddress: return function(*expr.function);
  case ExprKind::Unary: return unary(expr);
  case ExprKind::Binary:
    if (isShortCircuit(expr.op))
      return logical(expr);
    return expr.operand(0)->type->kind == TypeKind::Scalar ? binary(expr) : addressComparison(expr);
  case ExprKind::Conditional: return conditional(expr, false);
  case ExprKind::Cast:
    if (expr.type->kind == TypeKind::Scalar && expr.operand(0)->type->kind == TypeKind::Scalar)
      return numberCast(expr);
    return addressCast(expr);
  case ExprKind::AddressOf:
    if (const Expr &element = *expr.operand(0);
        element.kind == ExprKind::Index && mayOffsetNull(expr))
      return guardedOffset(*element.operand(0), *element.operand(1));
    return tree_.addressOf(place(*expr.operand(0), true));
  case ExprKind::Decay: return place(*expr.operand(0), true);
  case ExprKind::Offset:
  case ExprKind::Slice:
    return mayOffsetNull(expr) ? guardedOffset(*expr.operand(0), *expr.operand(1))
                               : offset(*expr.operand(0), *expr.operand(1));
  case ExprKind::Difference: return difference(expr);
  case ExprKind::Call:
  case ExprKind::CallIndirect: {
    if (comparesTags(expr))
      return tagComparison(expr, true);
    if (expr.kind == ExprKind::Call && isMacro(*expr.function) && !expr.type->data)
      return withDeclaredType(*expr.function, *expr.type, call(expr, nullptr));
    if (!target_.layouts.isByReference(*expr.type))
      return call(expr, nullptr);
    const c::Expr result = work_.temporary(*expr.type);
    return tree_.parentheses({call(expr, tree_.addressOf(result)), result});
  }
  case ExprKind::IsCase: return caseTest(expr, true);
  case ExprKind::Construct: return construct(expr);
  case ExprKind::Old: return value(*expr.operand(0));
  default: llvm_unreachable("an array value or a formula stands where C needs a value");
  }
}

c::Expr Expressions::place(const Expr &expr, bool forAddress) {
  if (expr.kind == ExprKind::Field) {
    const Expr &record = *expr.operand(0);
    if (record.kind == ExprKind::Self)
      return tree_.atom(target_.names.of(*record.type->data).fields[expr.member]);
    work_.types.needWhole(*record.type);
    return field(place(record, forAddress), *record.type->data, expr.member);
  }
  if (expr.kind == ExprKind::Global && forAddress)
    return global(*expr.global);
  if (expr.kind != ExprKind::Index)
    return value(expr);
  work_.types.needWhole(*expr.type);
  const Expr &pointer = *expr.operand(0);
  const bool isFirst = expr.alternateSpelling && expr.operand(1)->isInteger(0);
  const c::Expr at = isFirst ? nullptr : index(*expr.operand(1));
  if (!forAddress)
    return element(pointer, at);
  return at ? tree_.index(typedPointer(pointer), at) : tree_.deref(typedPointer(pointer));
}

c::Expr Expressions::typedPointer(const Expr &pointer) {
  const c::Expr written = value(pointer);
  return isNullPointer(pointer) ? tree_.prefix(work_.castTo(*pointer.type), written) : written;
}

c::Expr Expressions::element(const Expr &pointer, c::Expr index) {
  const auto at = [&](c::Expr base) {
    return index ? tree_.index(base, index) : tree_.deref(base);
  };
  if (!isReinterpreted(pointer))
    return at(typedPointer(pointer));
  // An array in a record is reached through the record's own loose access, or through its union.
  if (pointer.kind == ExprKind::Decay)
    return tree_.index(place(*pointer.operand(0), false), index ? index : tree_.atom("0"));
  const Function *owner = work_.locals.function();
  const llvm::StringRef loose = tree_.join({pointsToConst(owner, pointer) ? "(const " : "(",
                                            looseType(*cTypeOf(owner, pointer).element), " *)"});
  const bool isCast = pointer.kind == ExprKind::Cast && pointer.operand(0)->type->isPointer() &&
                      pointsToConst(owner, pointer) >= pointsToConst(owner, *pointer.operand(0));
  return tree_.member(at(tree_.prefix(loose, value(isCast ? *pointer.operand(0) : pointer))),
                      "value");
}

llvm::StringRef Expressions::looseType(const Type &element) {
  llvm::StringRef &name = looseTypes_[{&element, work_.top.arm()}];
  if (!name.empty())
    return name;
  name = work_.locals.inventForFunction(
      element.kind == TypeKind::Scalar ? "loose_" + std::string(nameOf(element.scalar)) : "loose");
  work_.top.out().line("typedef struct KC_LOOSE { ", work_.declaration(element, "value"),
                       tree_.join({"; } ", name, ";"}));
  return name;
}

c::Expr Expressions::field(c::Expr record, const DataType &data, uint32_t field) {
  const TypeNames &names = target_.names.of(data);
  const Representation shape = target_.layouts[data].shape;
  if (target_.layouts[data].isTransparent)
    return record;
  if (shape == Representation::TaggedUnion || shape == Representation::Union) {
    const uint32_t caseIndex = data.caseOfField(field);
    if (shape == Representation::TaggedUnion && !target_.options.anonymousUnions)
      record = tree_.member(record, "val");
    record = tree_.member(record, names.members[caseIndex]);
    if (data.cases[caseIndex].fieldCount == 1)
      return record;
  }
  return tree_.member(record, names.fields[field]);
}

c::Expr Expressions::offset(const Expr &pointer, const Expr &index) {
  if (index.isInteger(0))
    return value(pointer);
  work_.types.needWhole(*pointer.type->element);
  const c::Expr base = value(pointer);
  if (pointer.type->element->kind == TypeKind::Any) {
    const bool isConst = pointsToConst(work_.locals.function(), pointer);
    const c::Expr bytes = tree_.prefix(isConst ? "(const char *)" : "(char *)", base);
    return tree_.prefix(isConst ? "(const void *)" : "(void *)",
                        tree_.infix(c::infix::plus, bytes, this->index(index)));
  }
  if (isNullPointer(pointer))
    return tree_.parentheses(
        {tree_.prefix("(void)", number(index)), tree_.prefix(work_.castTo(*pointer.type), base)});
  return tree_.infix(c::infix::plus, base, this->index(index));
}

c::Expr Expressions::accessed(const Expr &pointer) {
  const bool moves = pointer.kind == ExprKind::Offset || pointer.kind == ExprKind::Slice;
  return moves ? offset(*pointer.operand(0), *pointer.operand(1)) : value(pointer);
}

c::Expr Expressions::guardedOffset(const Expr &pointer, const Expr &index) {
  if (index.kind == ExprKind::Integer || isNullPointer(pointer))
    return offset(pointer, index);
  const auto cannotBeRepeated = [&](const Expr &node) {
    return node.isCall() || (node.type->isPointer() && mayOffsetNull(node));
  };
  if (!anyNode(&pointer, cannotBeRepeated) && !anyNode(&index, cannotBeRepeated)) {
    const c::Expr isZero = tree_.infix(c::infix::equal, number(index), tree_.atom("0"));
    const c::Expr unmoved = value(pointer);
    return tree_.conditional(isZero, unmoved, offset(pointer, index));
  }
  const Function *owner = work_.locals.function();
  const Type moved{.kind = TypeKind::Pointer,
                   .pointer =
                       pointsToConst(owner, pointer) ? PointerKind::ReadOnly : PointerKind::Buffer,
                   .element = cTypeOf(owner, pointer).element};
  return tree_.prefix(work_.castTo(moved),
                      work_.call(Helper::Memory, "kc_offset",
                                 {value(pointer), cast(Scalar::ISize, number(index)),
                                  work_.elementSize(*pointer.type)}));
}

c::Expr Expressions::difference(const Expr &expr) {
  const Expr &lhs = *expr.operand(0);
  const Expr &rhs = *expr.operand(1);
  work_.types.needWhole(*lhs.type->element);
  // C subtracts neither null pointers nor pointers to `void`.
  const bool needsCall = mayOffsetNull(expr) || isNullPointer(lhs) || isNullPointer(rhs) ||
                         lhs.type->element->kind == TypeKind::Any;
  const c::Expr left = value(lhs);
  const c::Expr right = value(rhs);
  const c::Expr elements = needsCall ? work_.call(Helper::Memory, "kc_difference",
                                                  {left, right, work_.elementSize(*lhs.type)})
                                     : tree_.infix(c::infix::minus, left, right);
  return expr.type->is(Scalar::ISize) ? elements : cast(expr.type->scalar, elements);
}

c::Expr Expressions::global(const Global &global) {
  work_.needs.add(target_.items.of(global));
  work_.needsStartUp |= target_.startUpGuard.globals.contains(&global);
  work_.computesFloats |= isMacro(global) && isReal(*global.variable.type) && global.value &&
                          global.value->operandCount != 0;
  return tree_.atom(target_.names.of(global));
}

/// The user's `#define N 5` is an `int`, in which `N - 6` or `N << 40` would have another value.
c::Expr Expressions::withDeclaredType(const Declaration &macro, const Type &type, c::Expr use) {
  const bool isNumber = isReal(type) || (type.isInteger() && !type.is(Scalar::U128));
  return isNumber && !macro.attributes.has(AttributeKind::Runtime) ? cast(type.scalar, use) : use;
}

c::Expr Expressions::function(const Function &function) {
  work_.needs.add(target_.items.of(function));
  return tree_.atom(target_.names.of(function));
}

c::Expr Expressions::preprocessed(const Expr &condition, const Expr *then, const Expr *otherwise) {
  const c::Expr test = preprocessorCondition(work_, condition);
  work_.top.openIf(test);
  const c::Expr first = then ? value(*then) : tree_.atom("true");
  work_.top.openElse();
  const c::Expr second = otherwise ? value(*otherwise) : tree_.atom("false");
  work_.top.closeIf();
  return work_.preprocessed(test, first, second);
}

c::Expr Expressions::conditional(const Expr &expr, bool isConverted) {
  const Expr &condition = *expr.operand(0);
  if (ifdef::isCondition(condition))
    return preprocessed(condition, expr.operand(1), expr.operand(2));
  const c::Expr test = value(condition);
  // A small literal takes its type from the other side, or from where the value goes.
  const auto side = [&](const Expr &own, const Expr &other) {
    const bool isSmall = own.kind == ExprKind::Integer && own.bits() <= INT32_MAX;
    return isSmall && (isConverted || other.kind != ExprKind::Integer) ? converted(own)
                                                                       : value(own);
  };
  const c::Expr then = side(*expr.operand(1), *expr.operand(2));
  const c::Expr otherwise = side(*expr.operand(2), *expr.operand(1));
  const c::Expr choice = tree_.conditional(test, then, otherwise);
  // gcc folds the casts of the sides into the choice, and then warns of its `int`.
  const auto computes = [](const Expr *side) {
    return side->kind >= ExprKind::Unary && side->kind <= ExprKind::Cast;
  };
  if (isNarrow(*expr.type) && llvm::any_of(expr.operands().drop_front(), computes))
    return cast(expr.type->scalar, choice);
  const bool bothNull =
      expr.operand(1)->kind == ExprKind::Null && expr.operand(2)->kind == ExprKind::Null;
  return bothNull ? tree_.prefix(work_.castTo(*expr.type), choice) : choice;
}

c::Expr Expressions::logical(const Expr &expr) {
  const Expr &lhs = *expr.operand(0);
  const bool isAnd = expr.op == Operator::And;
  // The right side may name what only one configuration declares.
  if (ifdef::isCondition(lhs))
    return isAnd ? preprocessed(lhs, expr.operand(1), nullptr)
                 : preprocessed(lhs, nullptr, expr.operand(1));
  const c::Expr first = expr.op == Operator::Implies ? negated(lhs) : value(lhs);
  return tree_.infix(isAnd ? c::infix::logicalAnd : c::infix::logicalOr, first,
                     value(*expr.operand(1)));
}

c::Expr Expressions::negated(const Expr &condition) {
  if (condition.kind == ExprKind::IsCase)
    return caseTest(condition, false);
  if (condition.kind == ExprKind::Unary)
    return value(*condition.operand(0));
  if (comparesTags(condition))
    return tagComparison(condition, false);
  return tree_.prefix("!", value(condition));
}

c::Expr Expressions::tag(const Expr &variant) {
  const bool isEnum = target_.layouts[*variant.type->data].shape == Representation::Enum;
  return isEnum ? value(variant) : tree_.member(value(variant), "tag");
}

c::Expr Expressions::tagConstant(const DataType &data, uint32_t caseIndex) {
  work_.needs.add(target_.items.of(data));
  return tree_.atom(target_.names.ofTagSet(target_.layouts[data].tagSet).constants[caseIndex]);
}

c::Expr Expressions::caseTest(const Expr &expr, bool holds) {
  const Expr &variant = *expr.operand(0);
  const DataType &data = *variant.type->data;
  if (!target_.layouts[data].hasTag())
    return decided(value(variant), holds);
  const c::Expr actual = tag(variant);
  return tree_.infix(holds ? c::infix::equal : c::infix::notEqual, actual,
                     tagConstant(data, expr.member));
}

bool Expressions::comparesTags(const Expr &expr) const {
  if (expr.kind != ExprKind::Call || !isEquality(*expr.function) ||
      !expr.function->placement.file.empty())
    return false;
  const DataType *data = expr.operand(0)->type->data;
  return data && target_.layouts[*data].shape == Representation::Enum &&
         !sameExpr(expr.operand(0), expr.operand(1));
}

c::Expr Expressions::tagComparison(const Expr &call, bool holds) {
  const c::Expr left = value(*call.operand(0));
  return tree_.infix(holds ? c::infix::equal : c::infix::notEqual, left, value(*call.operand(1)));
}

c::Expr Expressions::addressCast(const Expr &cast) {
  const Function *owner = work_.locals.function();
  const Expr &operand = *cast.operand(0);
  const Type &from = cTypeOf(owner, operand);
  const Type &to = *cast.type;
  c::Expr result = value(operand);
  const bool toConst = pointsToConst(owner, cast);
  const bool dropsConst = pointsToConst(owner, operand) && !toConst && to.isPointer();
  const bool isOfCode = from.kind == TypeKind::Function || to.kind == TypeKind::Function;
  const auto isNested = [](const Type &type) {
    return type.isPointer() && (type.element->element || type.element->kind == TypeKind::String);
  };
  if (dropsConst || isOfCode)
    result = tree_.prefix("(uintptr_t)", result);
  else if (from.isPointer() && to.isPointer() && from.element == to.element && !isNested(to))
    return result;
  // Compilers look for lost const at every level of a cast, but `void` has no further level.
  else if (isNested(from) && isNested(to))
    result = tree_.prefix(toConst ? "(const void *)" : "(void *)", result);
  return tree_.prefix(work_.castTo(to), result);
}

} // namespace kc::codegen
