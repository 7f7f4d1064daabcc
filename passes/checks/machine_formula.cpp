#include "passes/checks/machine_formula.h"

#include "ast/core/walk.h"
#include "passes/eval/arithmetic.h"
#include "passes/facts/model/naming.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::checks {

using namespace core;

namespace {

constexpr unsigned tooWide = 1000;

bool isUnbounded(const Expr *formula) { return formula->type->is(Scalar::Int); }

/// The type of an `int` that is only a machine value.
const Type *plainTypeOf(const Expr *formula) {
  const bool isPlain = formula->kind == ExprKind::Cast && formula->operand(0)->type->isInteger() &&
                       !isUnbounded(formula->operand(0));
  return isPlain ? formula->operand(0)->type : nullptr;
}

bool isSmall(const Expr *formula) { return formula->kind == ExprKind::Integer && !formula->isWide; }

/// On every target.
bool isLiteralOf(const Expr *formula, const Type &type) {
  return formula->kind == ExprKind::Integer &&
         formula->bits() <= std::min(largestOf(type.scalar), largestOf(Scalar::I32));
}

bool mayBeSetAtStartUp(const Global &global) {
  // A macro reads the globals that it names at each use.
  if (global.value && global.attributes.has(AttributeKind::Macro))
    return anyNode(global.value, [](const Expr &node) {
      return node.kind == ExprKind::Global &&
             (node.global->attributes.has(AttributeKind::Macro) || mayBeSetAtStartUp(*node.global));
    });
  return !global.isExternal && (!global.value || (global.isArray && !global.immutableElements));
}

} // namespace

MachineFormula::Width MachineFormula::measure(const Expr *formula) const {
  if (formula->kind == ExprKind::Integer) {
    const bool isNegative = isSigned(formula->type->scalar) && formula->bits() >> 127 != 0;
    Width width{0, isNegative};
    for (Bits rest = isNegative ? -formula->bits() : formula->bits(); rest != 0; rest >>= 1)
      ++width.bits;
    return width;
  }
  if (!isUnbounded(formula))
    return formula->type->isInteger()
               ? Width{widthOf(formula->type->scalar), isSigned(formula->type->scalar)}
               : Width{tooWide};
  switch (formula->kind) {
  case ExprKind::Local: {
    const auto found = loopIndices_.find(indexOf(formula->local));
    return found == loopIndices_.end() ? Width{tooWide} : found->second.width;
  }
  case ExprKind::Cast: return measure(formula->operand(0));
  case ExprKind::Unary: return {measure(formula->operand(0)).bits, true};
  case ExprKind::Conditional:
  case ExprKind::Binary: break;
  default: return {tooWide};
  }
  const Width a = measure(formula->operands().drop_back().back());
  const Width b = measure(formula->operands().back());
  const Width wider{std::max(a.bits, b.bits), a.isSigned || b.isSigned};
  if (formula->kind == ExprKind::Conditional)
    return wider;
  switch (formula->op) {
  case Operator::Add: return {wider.bits + 1, wider.isSigned};
  case Operator::Subtract: return {wider.bits + (wider.isSigned ? 1 : 0), true};
  case Operator::Multiply: return {std::min(a.bits + b.bits, tooWide), wider.isSigned};
  case Operator::Divide:
  case Operator::Remainder: return wider;
  default: return {tooWide};
  }
}

const Type *MachineFormula::typeFor(const Expr *a, const Expr *b) const {
  for (const auto &[plain, other] : {std::pair(a, b), std::pair(b, a)})
    if (const Type *type = plainTypeOf(plain);
        type && (plainTypeOf(other) == type || isLiteralOf(other, *type)))
      return type;
  const Width x = measure(a);
  const Width y = measure(b);
  const unsigned bits = std::max(x.bits, y.bits);
  if (x.isSigned || y.isSigned)
    return bits < 63 ? builder_.types.scalar(Scalar::I64) : nullptr;
  return bits <= 128 ? builder_.types.scalar(bits <= 64 ? Scalar::U64 : Scalar::U128) : nullptr;
}

Expr *MachineFormula::compute(const Expr *formula, const Type *type) {
  if (formula->kind == ExprKind::Integer)
    return builder_.integer(type, formula->bits(), formula->range);
  if (!isUnbounded(formula)) {
    Expr *machine = value(formula);
    return machine ? builder_.cast(machine, type, formula->range) : nullptr;
  }
  if (formula->kind == ExprKind::Cast)
    return compute(formula->operand(0), type);
  if (formula->kind == ExprKind::Local)
    return builder_.cast(builder_.local(function_, loopIndices_[indexOf(formula->local)].local, {}),
                         type, {});
  Expr *made = builder_.expr(formula->kind, type, formula->range, formula->operands());
  made->op = formula->op;
  for (Expr *&operand : made->operands())
    if (operand = isUnbounded(operand) ? compute(operand, type) : value(operand); !operand)
      return nullptr;
  return made;
}

Expr *MachineFormula::integer(const Expr *formula) {
  if (!isUnbounded(formula))
    return value(formula);
  const Type *type = typeFor(formula, formula);
  return type ? compute(formula, type) : nullptr;
}

void MachineFormula::addTo(Balance &balance, const Expr *formula, bool subtracts) {
  if (isUnbounded(formula) &&
      (formula->isBinary(Operator::Add) || formula->isBinary(Operator::Subtract))) {
    addTo(balance, formula->operand(0), subtracts);
    addTo(balance, formula->operand(1), subtracts != (formula->op == Operator::Subtract));
    return;
  }
  Expr *&side = subtracts ? balance.minus : balance.plus;
  Expr *term = builder_.cast(builder_.clone(formula), builder_.types.scalar(Scalar::Int), {});
  if (side && isSmall(side) && isSmall(term))
    side = builder_.integer(term->type, side->bits() + term->bits(), {});
  else
    side = side ? builder_.binary(Operator::Add, side, term, {}) : term;
}

Expr *MachineFormula::compare(Operator op, const Expr *a, const Expr *b) {
  if (isSmall(a) && isSmall(b))
    return builder_.boolean(eval::compareIntegers(op, Scalar::Int, a->bits(), b->bits()), {});
  if (const Width width = measure(a);
      op == Operator::GreaterEqual && b->isInteger(0) && !width.isSigned && width.bits < tooWide)
    return builder_.boolean(true, {});
  const Type *type = typeFor(a, b);
  if (!type) {
    // No signed type holds a difference of 64-bit values, but `a - b < c` is `a < c + b`.
    Balance balance;
    addTo(balance, a, false);
    addTo(balance, b, true);
    a = balance.plus;
    b = balance.minus;
    type = typeFor(a, b);
  }
  Expr *left = type ? compute(a, type) : nullptr;
  Expr *right = type ? compute(b, type) : nullptr;
  return left && right ? builder_.binary(op, left, right, {}) : nullptr;
}

Expr *MachineFormula::value(const Expr *formula) {
  if (formula->kind == ExprKind::Undefined || formula->kind >= ExprKind::Span ||
      formula->isCall() || formula->isBinary(Operator::Implies) || isIfDef(*formula) ||
      (formula->kind == ExprKind::Local && hidden_.contains(indexOf(formula->local))) ||
      (formula->kind == ExprKind::Global && runsAtStartUp_ && mayBeSetAtStartUp(*formula->global)))
    return nullptr;
  if (formula->kind == ExprKind::Binary && isComparison(formula->op) &&
      isUnbounded(formula->operand(0)))
    return compare(formula->op, formula->operand(0), formula->operand(1));
  Expr *copy = builder_.expr(formula->kind, formula->type, formula->range, formula->operands());
  *copy = *formula;
  // A contract may name a variable whose address the code never takes.
  if ((formula->kind == ExprKind::AddressOf || formula->kind == ExprKind::Decay) &&
      rootOfPlace(formula->operand(0))->kind != ExprKind::Index)
    return nullptr;
  for (Expr *&operand : copy->operands())
    if (operand = isUnbounded(operand) ? integer(operand) : value(operand); !operand)
      return nullptr;
  return copy;
}

Expr *MachineFormula::count(const Expr *formula) {
  const Type *u64 = builder_.types.scalar(Scalar::U64);
  Balance balance;
  addTo(balance, facts::withGuardedDivisions(builder_, builder_.clone(formula)), false);
  if (!balance.minus && !measure(balance.plus).isSigned) {
    Expr *whole = integer(balance.plus);
    return whole ? builder_.cast(whole, u64, {}) : nullptr;
  }
  if (!balance.minus)
    balance.minus = builder_.integer(balance.plus->type, 0, {});
  const Type *type = typeFor(balance.plus, balance.minus);
  Expr *plus = type ? compute(balance.plus, type) : nullptr;
  Expr *minus = type ? compute(balance.minus, type) : nullptr;
  if (!plus || !minus)
    return nullptr;
  Expr *difference =
      builder_.binary(Operator::WrappingSubtract, builder_.cast(builder_.clone(plus), u64, {}),
                      builder_.cast(builder_.clone(minus), u64, {}), {});
  return builder_.expr(ExprKind::Conditional, u64, {},
                       {builder_.binary(Operator::Greater, plus, minus, {}), difference,
                        builder_.integer(u64, 0, {})});
}

For *MachineFormula::loopOf(const Expr &quantifier) {
  const Expr *from = quantifier.operand(0);
  const Expr *to = quantifier.operand(1);
  const Type *type = typeFor(from, to);
  Expr *first = type ? compute(from, type) : nullptr;
  Expr *end = type ? compute(to, type) : nullptr;
  if (!first || !end)
    return nullptr;
  const Width low = measure(from);
  const LocalId index = function_.addLocal({.type = type});
  loopIndices_[indexOf(quantifier.local)] = {index,
                                             {std::max(low.bits, measure(to).bits), low.isSigned}};
  return builder_.stmt(For{quantifier.range, index, first, end});
}

} // namespace kc::checks
