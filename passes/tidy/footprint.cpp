#include "passes/tidy/footprint.h"

#include "ast/core/walk.h"

namespace kc::tidying {

using namespace core;

namespace {

Footprint footprintOfCall(const Effects &effects) {
  return does::call | does::risk | (effects.reads ? does::readMemory : 0) |
         (effects.writes ? does::writeMemory : 0) |
         (effects.external || effects.mayNotReturn ? does::stop : 0);
}

Footprint footprintOfOperator(const Expr &node) {
  if (node.operand(0)->type->kind == TypeKind::String)
    return does::readMemory | does::risk;
  const auto isAddress = [](const Expr *operand) {
    return operand->type->isPointer() && operand->kind != ExprKind::Null;
  };
  if (llvm::all_of(node.operands(), isAddress))
    return does::readMemory;
  if (!node.type->isInteger())
    return 0;
  const bool canOverflow =
      isArithmetic(node.op) || node.op == Operator::Negate || node.op == Operator::ShiftLeft;
  if (node.type->is(Scalar::Checked) && canOverflow)
    return does::check;
  if (isSigned(node.type->scalar) && canOverflow)
    return does::risk;
  const bool limitsOperand =
      node.op == Operator::Divide || node.op == Operator::Remainder || isShift(node.op);
  // C computes narrow integers as `int`, which a product can overflow.
  return (limitsOperand && node.operand(1)->kind != ExprKind::Integer) ||
                 (node.op == Operator::Multiply && node.type->is(Scalar::U16))
             ? does::risk
             : 0;
}

bool canChange(const Global &global) {
  const bool assignedAtStartUp = !global.value && !global.isExternal;
  return !global.isArray &&
         (global.variable.isMutable || global.variable.addressTaken || assignedAtStartUp);
}

} // namespace

bool isVaryingMacro(const Expr &node) {
  return node.kind == ExprKind::Global && node.global->value &&
         node.global->attributes.has(AttributeKind::Macro) &&
         anyNode(node.global->value, [](const Expr &part) {
           return part.kind == ExprKind::Global && !part.global->isArray;
         });
}

Footprint footprintOfNode(const Expr &node, Body &body) {
  switch (node.kind) {
  case ExprKind::Local:
    if (body[node.local].addressTaken)
      return does::readMemory;
    return body[node.local].assignments > 0 ? does::readVariable : 0;
  case ExprKind::Global:
    return canChange(*node.global) || isVaryingMacro(node) ? does::readMemory : 0;
  case ExprKind::Index: return does::readMemory | does::risk;
  case ExprKind::Offset: return does::risk;
  case ExprKind::Difference: return does::readMemory | does::risk;
  case ExprKind::Unary:
  case ExprKind::Binary: return footprintOfOperator(node);
  case ExprKind::Cast: {
    const Type &from = *node.operand(0)->type;
    if (node.type->is(Scalar::Checked))
      return does::check;
    if (from.isPointer() && node.type->isInteger())
      return does::readMemory;
    return from.kind == TypeKind::Scalar && isFloat(from.scalar) ? does::risk : 0;
  }
  case ExprKind::Call: return footprintOfCall(node.function->effects);
  case ExprKind::CallIndirect: return footprintOfCall({});
  default: return takesAddress(node) && !operandsOfPlace(node.operand(0)).empty() ? does::risk : 0;
  }
}

Footprint footprintOf(const Expr &expr, Body &body) {
  Footprint footprint = footprintOfNode(expr, body);
  const llvm::ArrayRef<Expr *> operands =
      takesAddress(expr) ? operandsOfPlace(expr.operand(0)) : expr.operands();
  for (const Expr *operand : operands)
    footprint |= footprintOf(*operand, body);
  return footprint;
}

llvm::MutableArrayRef<Expr *> operandsOfPlace(Expr *place) {
  return rootOfPlace(place)->operands();
}

} // namespace kc::tidying
