#include "ast/core/expr_types.h"

#include "ast/core/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::core {
namespace {

bool isBoolean(const Type *type) { return type->is(Scalar::Bool); }
bool isNumber(const Type *type) { return type->kind == TypeKind::Scalar && !isBoolean(type); }
bool isAddress(const Type *type) {
  return type->isPointer() || type->kind == TypeKind::String || type->kind == TypeKind::Function;
}
bool pointsTo(const Type *pointer, const Type *element) {
  return pointer->isPointer() && standsFor(pointer->element, element);
}

template <typename Types>
bool standFor(llvm::ArrayRef<Expr *> values, const Types &expected) {
  return std::ranges::equal(values, expected, [](const Expr *value, const auto &one) {
    if constexpr (std::is_same_v<decltype(one), const Variable &>)
      return standsFor(value->type, one.type);
    else
      return standsFor(value->type, one);
  });
}

/// Nothing where any number will do.
std::optional<uint32_t> operandCountOf(ExprKind kind) {
  using enum ExprKind;
  switch (kind) {
  case Call:
  case CallIndirect:
  case Construct:
  case ArrayValue:
  case Disjoint: return std::nullopt;
  case Conditional:
  case Slice:
  case Span:
  case Forall:
  case Exists: return 3;
  case Index:
  case Binary:
  case Offset:
  case Difference:
  case Valid:
  case ValidBytes:
  case EqOrDisjoint:
  case Bind: return 2;
  case Field:
  case Unary:
  case Cast:
  case AddressOf:
  case Decay:
  case IsCase:
  case ArrayRepeat:
  case Fresh:
  case Old: return 1;
  default: return 0;
  }
}

bool isWellTypedBinary(const Expr &node) {
  const Type *left = node.operand(0)->type;
  const Type *right = node.operand(1)->type;
  if (isShift(node.op))
    return left == node.type && left->isInteger() && right->is(Scalar::U32);
  if (isComparison(node.op))
    return isBoolean(node.type) && standsFor(left, right) &&
           (left->kind == TypeKind::Scalar || isAddress(left) ||
            (left->data && left->data->kind == DataKind::Foreign));
  if (left != node.type || right != node.type || node.op > Operator::Implies)
    return false;
  if (isShortCircuit(node.op))
    return isBoolean(left);
  return isArithmetic(node.op) ? isNumber(left) : left->isInteger() || isBoolean(left);
}

} // namespace

bool standsFor(const Type *given, const Type *expected) {
  return given == expected || (expected->isPointer() && pointsTo(given, expected->element));
}

bool isWellTyped(const Expr &node) {
  if (operandCountOf(node.kind).value_or(node.operandCount) != node.operandCount)
    return false;
  const Type *type = node.type;
  const Type *first = node.operandCount > 0 ? node.operand(0)->type : nullptr;
  const auto restAreIntegers = [&] {
    return llvm::all_of(node.operands().drop_front(),
                        [](const Expr *operand) { return operand->type->isInteger(); });
  };
  const auto allStandFor = [](llvm::ArrayRef<Expr *> values, const Type *expected) {
    return llvm::all_of(values,
                        [&](const Expr *value) { return standsFor(value->type, expected); });
  };
  switch (node.kind) {
  case ExprKind::Integer:
    return (type->isInteger() || isBoolean(type)) &&
           wrapTo(type->scalar, node.bits()) == node.bits();
  case ExprKind::Float: return isNumber(type) && !type->isInteger();
  case ExprKind::String: return type->kind == TypeKind::String;
  case ExprKind::Null: return isAddress(type);
  case ExprKind::SizeOf: return type->is(Scalar::USize);
  case ExprKind::Undefined:
  case ExprKind::Local:
  case ExprKind::Self: return !type->isUnit();
  case ExprKind::Global: return standsFor(type, node.global->variable.type);
  case ExprKind::Index: return pointsTo(first, type) && restAreIntegers();
  case ExprKind::Field:
    return first->data && node.member < first->data->fields.size() &&
           standsFor(type, node.field().type);
  case ExprKind::FunctionAddress:
    return type->kind == TypeKind::Function && node.function->addressTaken &&
           type->parameters.size() == node.function->parameterCount;
  case ExprKind::Unary:
    return first == type && node.op > Operator::Implies &&
           (node.op == Operator::Not ? isBoolean(type) : isNumber(type));
  case ExprKind::Binary: return isWellTypedBinary(node);
  case ExprKind::Conditional:
    return isBoolean(first) && allStandFor(node.operands().drop_front(), type);
  case ExprKind::Cast:
    if (first->kind == TypeKind::Scalar && type->kind == TypeKind::Scalar)
      return true;
    return (isAddress(first) || first->is(Scalar::USize)) &&
           (isAddress(type) || type->is(Scalar::USize));
  case ExprKind::AddressOf: return pointsTo(type, first) && isPlace(node.operand(0));
  case ExprKind::Decay: return first->isArray() && pointsTo(type, first->element);
  case ExprKind::Offset:
  case ExprKind::Slice:
  case ExprKind::Span: return type->isPointer() && standsFor(first, type) && restAreIntegers();
  case ExprKind::Difference:
    return type->is(Scalar::ISize) && first->isPointer() && allStandFor(node.operands(), first);
  case ExprKind::Call:
    // A macro of the runtime takes pointers and counts of any types.
    if (node.function->generated && node.function->attributes.has(AttributeKind::Runtime))
      return node.operandCount == node.function->parameterCount;
    return standsFor(type, node.function->result().type) &&
           standFor(node.operands(), node.function->parameters());
  case ExprKind::CallIndirect:
    return first && first->kind == TypeKind::Function && standsFor(type, first->element) &&
           standFor(node.operands().drop_front(), first->parameters);
  case ExprKind::IsCase:
    return isBoolean(type) && first->data && node.member < first->data->cases.size();
  case ExprKind::Construct:
    return type->data && node.member < type->data->cases.size() &&
           standFor(node.operands(), type->data->fieldsOf(node.member));
  case ExprKind::ArrayValue:
  case ExprKind::ArrayRepeat:
    return type->isArray() && allStandFor(node.operands(), type->element) &&
           (node.kind == ExprKind::ArrayRepeat || node.operandCount == type->length);
  case ExprKind::Valid:
  case ExprKind::ValidBytes:
  case ExprKind::Fresh: return isBoolean(type) && first->isPointer() && restAreIntegers();
  case ExprKind::Disjoint:
  case ExprKind::EqOrDisjoint:
    return isBoolean(type) && llvm::all_of(node.operands(), [](const Expr *location) {
             return location->type->isPointer();
           });
  case ExprKind::Old: return standsFor(first, type);
  case ExprKind::Forall:
  case ExprKind::Exists:
    return isBoolean(type) && first->is(Scalar::Int) && node.operand(1)->type == first &&
           isBoolean(node.operand(2)->type);
  case ExprKind::Bind: return standsFor(node.operand(1)->type, type);
  }
  return false;
}

} // namespace kc::core
