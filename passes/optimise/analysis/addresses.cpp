#include "passes/optimise/analysis/addresses.h"

#include "passes/optimise/analysis/canonical.h"
#include "passes/tidy/footprint.h"

namespace kc::optimisation {

using namespace core;

namespace {

/// Of an invariant expression once the loop's locals are replaced by their values.
constexpr AnalysisLimit mostExpandedNodes{24};

/// Whether C leaves it undefined for some operands. A test before the loop may compute an address
/// from a value that the source would first have overwritten.
bool mayTrap(const Expr &binary) {
  const bool limitsOperand =
      binary.op == Operator::Divide || binary.op == Operator::Remainder || isShift(binary.op);
  return (limitsOperand && binary.operand(1)->kind != ExprKind::Integer) ||
         (binary.type->isInteger() && isSigned(binary.type->scalar));
}

} // namespace

bool Address::isSameAs(const Address &other) const {
  return offset && other.offset && fields == other.fields && sameExpr(base, other.base) &&
         offset->minus(*other.offset).isZero();
}

bool livesInMemory(const Expr &expr, const Function &function) {
  if (expr.kind != ExprKind::Global)
    return expr.kind == ExprKind::Local && function[expr.local].addressTaken;
  const Global &global = *expr.global;
  return !global.isArray && (global.variable.isMutable || global.variable.addressTaken ||
                             !global.value || tidying::isVaryingMacro(expr));
}

IterationValues::IterationValues(Editor &editor, const For &loop) : IterationValues(editor) {
  index_ = loop.index;
  walkStatements(loop.body, [&](const Stmt &stmt) {
    if (const std::optional<LocalId> local = declaredLocal(stmt))
      locals_[indexOf(*local)].isAssigned = function_[*local].addressTaken;
    const Expr *root =
        stmt.kind == StmtKind::Assign ? rootOfPlace(stmt.as<Assign>().place) : nullptr;
    if (!root || root->kind != ExprKind::Local || livesInMemory(*root, function_))
      return;
    if (!stateOf(*root))
      carried.push_back(root->local);
    locals_[indexOf(root->local)].isAssigned = true;
  });
}

void IterationValues::define(const Declare &declare) {
  LocalState &state = locals_[indexOf(declare.local)];
  if (state.isAssigned)
    return;
  state.value = declare.value;
  state.invariantSize = invariantSize(declare.value);
  if (declare.value->type->isPointer())
    state.address = addressOfPointer(declare.value);
  else
    state.linear = linear(declare.value);
}

const IterationValues::LocalState *IterationValues::stateOf(const Expr &local) const {
  const auto found = locals_.find(indexOf(local.local));
  return found == locals_.end() ? nullptr : &found->second;
}

/// 0 unless the expression reads no memory and has the same value in every iteration.
size_t IterationValues::invariantSize(const Expr *expr) const {
  switch (expr->kind) {
  case ExprKind::Local:
    if (const LocalState *state = stateOf(*expr))
      return state->invariantSize;
    return expr->local != index_ && !livesInMemory(*expr, function_);
  case ExprKind::Global: return !livesInMemory(*expr, function_);
  case ExprKind::AddressOf:
  case ExprKind::Decay: return fixedPlaceSize(expr->operand(0));
  case ExprKind::Undefined:
  case ExprKind::Index:
  case ExprKind::Call:
  case ExprKind::CallIndirect: return 0;
  case ExprKind::Binary:
    if (mayTrap(*expr))
      return 0;
    break;
  default: break;
  }
  size_t size = 1;
  for (const Expr *operand : expr->operands()) {
    const size_t added = invariantSize(operand);
    size += added;
    if (added == 0 || size > mostExpandedNodes)
      return 0;
  }
  return size;
}

size_t IterationValues::fixedPlaceSize(const Expr *place) const {
  if (place->kind == ExprKind::Field)
    return fixedPlaceSize(place->operand(0));
  if (place->kind != ExprKind::Index)
    return isVariable(*place) && (place->kind == ExprKind::Global || !stateOf(*place));
  const size_t pointer = invariantSize(place->operand(0));
  const size_t index = pointer ? invariantSize(place->operand(1)) : 0;
  return index ? pointer + index : 0;
}

const Expr *IterationValues::expand(const Expr *invariant) {
  const auto isInside = [&](const Expr &node) {
    return node.kind == ExprKind::Local && stateOf(node);
  };
  if (!anyNode(invariant, isInside))
    return invariant;
  Expr *expanded = builder_.clone(invariant);
  rewriteExpr(expanded, [&](Expr *&node) {
    if (isInside(*node))
      node = builder_.clone(expand(stateOf(*node)->value));
  });
  return expanded;
}

std::optional<Linear> IterationValues::unwrapped(const Expr &expr) {
  const Operator op = canonical(expr)->op;
  if (op != Operator::Add && op != Operator::Subtract && op != Operator::Multiply)
    return std::nullopt;
  const std::optional<Linear> lhs = linear(expr.operand(0));
  const std::optional<Linear> rhs = lhs ? linear(expr.operand(1)) : std::nullopt;
  if (!rhs || (op == Operator::Multiply && !lhs->isConstant() && !rhs->isConstant()))
    return std::nullopt;
  const Linear result = op != Operator::Multiply ? lhs->plus(*rhs, op == Operator::Add ? 1 : -1)
                        : lhs->isConstant()      ? Linear().plus(*rhs, lhs->constant)
                                                 : Linear().plus(*lhs, rhs->constant);
  return result.isSmall() ? std::optional(result) : std::nullopt;
}

std::optional<Linear> IterationValues::linear(const Expr *expr) {
  if (expr->kind == ExprKind::Integer && expr->bits() < Bits{Linear::largest})
    return Linear::of(expr->narrow);
  if (!isUnsignedWord(*expr->type))
    return std::nullopt;
  if (expr->kind == ExprKind::Local) {
    if (expr->local == index_)
      return Linear{.stride = 1};
    if (const LocalState *state = stateOf(*expr))
      return state->linear;
  }
  if (expr->kind == ExprKind::Cast && fitsIn(*expr->operand(0)->type, *expr->type))
    return linear(expr->operand(0));
  if (const std::optional<Canonical> form = canonical(*expr);
      form && (!form->wraps || ignoresWrapping))
    if (std::optional<Linear> sum = unwrapped(*expr); sum && (!form->wraps || sum->stride != 0))
      return sum;
  if (invariantSize(expr) != 0)
    return Linear::ofValue(expand(expr));
  return std::nullopt;
}

Address IterationValues::advance(Address address, const Expr *index) {
  const std::optional<Linear> step = address.offset ? linear(index) : std::nullopt;
  address.offset = step ? std::optional(address.offset->plus(*step)) : std::nullopt;
  if (address.offset && !address.offset->isSmall())
    address.offset.reset();
  return address;
}

Address IterationValues::addressOfPointer(const Expr *pointer) {
  if (pointer->kind == ExprKind::Offset)
    return advance(addressOfPointer(pointer->operand(0)), pointer->operand(1));
  if (pointer->kind == ExprKind::Local)
    if (const LocalState *state = stateOf(*pointer); state && state->address)
      return *state->address;
  if (invariantSize(pointer) != 0)
    return {.base = expand(pointer), .offset = Linear()};
  return {.base = pointer};
}

Address IterationValues::addressOfPlace(const Expr *place) {
  if (place->kind == ExprKind::Index)
    return advance(addressOfPointer(place->operand(0)), place->operand(1));
  if (place->kind == ExprKind::Field) {
    Address address = addressOfPlace(place->operand(0));
    address.isInVariant |= !place->operand(0)->type->isRecordOrTuple();
    if (!address.isInVariant)
      address.fields.push_back(place->member);
    return address;
  }
  const Type *reference = builder_.types.pointer(PointerKind::Reference, place->type);
  return {.base =
              builder_.expr(ExprKind::AddressOf, reference, place->range, {builder_.clone(place)}),
          .offset = Linear(),
          .isVariable = true};
}

} // namespace kc::optimisation
