// Operators and `as`. In a formula, arithmetic is over `int`.
#include "passes/typing/checker.h"

namespace kc::typing {

using namespace surface;

static bool takesTypeFromContext(const Expr &expr) {
  return expr.kind == ExprKind::Null || expr.kind == ExprKind::Construct ||
         (expr.kind == ExprKind::Integer && !expr.as<Integer>().suffix);
}

static bool isSameAtAnyWidth(Operator op) {
  return op == Operator::BitAnd || op == Operator::BitOr || op == Operator::BitXor ||
         op == Operator::ShiftRight;
}

/// A formula's arithmetic is over `int` unless its operands are already known to be floats.
static void assumeInteger(Term *type) {
  if (type->kind == TermKind::Unknown && type->bound != Bound::Float)
    constrain(type, Bound::Integer);
}

Term *Checker::requireOperand(Operator op, Term *type, Range range) {
  if (type->isInteger() || op == Operator::Equal || op == Operator::NotEqual)
    return type;
  const bool allowsFloats =
      (isArithmetic(op) && op != Operator::Remainder) || isComparison(op) || op == Operator::Negate;
  if (constrain(type, allowsFloats ? Bound::Number : Bound::Integer))
    return type;
  return fail(range, "`{}` takes {}, not `{}`", nameOf(op), allowsFloats ? "numbers" : "integers",
              toString(type));
}

Term *Checker::inferUnary(const Unary &unary, Term *hint) {
  if (unary.op == Operator::Not) {
    check(*unary.operand, terms_.boolean());
    return terms_.boolean();
  }
  Term *type = requireOperand(unary.op, infer(*unary.operand, hint), unary.range);
  if (inFormula())
    assumeInteger(type);
  if (!inFormula() || !type->isSomeInteger())
    return annotate(unary, type);
  if (unary.op == Operator::Negate)
    return annotate(unary, terms_.integerFrom(type));
  Term *machine = machineTypeOf(type);
  return annotate(unary, machine ? machine : terms_.scalar(Scalar::U32));
}

Term *Checker::inferBinary(const Binary &binary, Term *hint) {
  if (isShortCircuit(binary.op)) {
    if (binary.op == Operator::Implies && !inFormula())
      report(DiagnosticKind::Contract, binary.range, "`==>` has a meaning only in a formula");
    check(*binary.lhs, terms_.boolean());
    check(*binary.rhs, terms_.boolean());
    return terms_.boolean();
  }
  if (isComparison(binary.op))
    hint = nullptr;
  Term *operands = inFormula() ? inferFormulaOperands(binary, hint) : inferOperands(binary, hint);
  Term *type = requireOperand(binary.op, operands, binary.range);
  if (type->is(Scalar::Int) && isSameAtAnyWidth(binary.op)) {
    const Scalar machine = machineTypeOf(type)->scalar;
    type = terms_.scalar(widthOf(machine) <= 32 || isSigned(machine) ? Scalar::I64 : Scalar::U128);
  }
  annotate(binary, type);
  return isComparison(binary.op) ? terms_.boolean() : operands;
}

Term *Checker::inferOperands(const Binary &binary, Term *hint) {
  if (isShift(binary.op)) {
    Term *type = infer(*binary.lhs, hint);
    if (extracted())
      checkCount(*binary.rhs);
    else
      check(*binary.rhs, terms_.scalar(Scalar::U32));
    return type;
  }
  const bool swapped = takesTypeFromContext(*binary.lhs);
  const Expr &first = swapped ? *binary.rhs : *binary.lhs;
  Term *type = infer(first, hint);
  const Expr &second = swapped ? *binary.lhs : *binary.rhs;
  if (type->kind == TermKind::Array && second.kind == ExprKind::Null)
    type = asPointer(first, type);
  if (type->kind == TermKind::Pointer &&
      (binary.op == Operator::Add || binary.op == Operator::Subtract))
    return fail(binary.range,
                "`{}` takes numbers; for a pointer, use `offset(p, i)` or `difference(p, q)`",
                nameOf(binary.op));
  return join(type, second, nullptr);
}

// Where a formula compares two tuples that are written out, their integers are compared as numbers.
Term *Checker::inferComparedParts(const Expr &a, const Expr &b) {
  const auto *left = a.dynCast<Tuple>();
  const auto *right = b.dynCast<Tuple>();
  if (left && right && left->parts.size() == right->parts.size()) {
    llvm::SmallVector<Term *, 4> parts;
    for (size_t i = 0; i < left->parts.size(); ++i)
      parts.push_back(inferComparedParts(*left->parts[i], *right->parts[i]));
    return annotate(b, annotate(a, terms_.tuple(parts)));
  }
  const bool swapped = left || takesTypeFromContext(a);
  Term *first = infer(swapped ? b : a);
  if (!first->isSomeInteger())
    return join(first, swapped ? a : b, nullptr);
  checkCount(swapped ? a : b);
  return terms_.scalar(Scalar::Int);
}

Term *Checker::inferFormulaOperands(const Binary &binary, Term *hint) {
  if (binary.lhs->kind == ExprKind::Tuple && isComparison(binary.op))
    return inferComparedParts(*binary.lhs, *binary.rhs);
  const bool swapped = takesTypeFromContext(*binary.lhs) && !isShift(binary.op);
  const Expr &firstExpr = swapped ? *binary.rhs : *binary.lhs;
  const Expr &secondExpr = swapped ? *binary.lhs : *binary.rhs;
  const bool mathematical = isArithmetic(binary.op) || isComparison(binary.op);
  Term *first = infer(firstExpr, hint);
  if (first->isOpenInteger() && mathematical) {
    checkCount(secondExpr);
    return terms_.integerFrom(first);
  }
  // The code has not yet shown its type, as for the elements of a `create_uninit`.
  if (first->kind == TermKind::Unknown && !isShift(binary.op)) {
    check(secondExpr, first);
    first = resolved(first);
    if (!isComparison(binary.op))
      assumeInteger(first);
    return mathematical && first->isSomeInteger() ? terms_.integerFrom(first) : first;
  }
  if (!first->isInteger()) {
    if (!isShift(binary.op))
      return join(first, secondExpr, nullptr);
    checkCount(secondExpr);
    return first;
  }

  Term *second = infer(secondExpr, isShift(binary.op) ? terms_.scalar(Scalar::U32) : first);
  if (!constrain(second, Bound::Integer))
    return mismatch(secondExpr.range, second, first);
  Term *machine = machineTypeOf(first);
  if (second->isSomeInteger() && !isShift(binary.op) &&
      (!machine || (first->is(Scalar::Int) && !second->is(Scalar::Int))))
    machine = machineTypeOf(second);
  if (isComparison(binary.op) && second->is(first->scalar))
    return first;
  if (mathematical)
    return terms_.integerFrom(widerOf(machine ? machine : first, second));

  const bool bothMachine =
      !first->is(Scalar::Int) && second->isInteger() && !second->is(Scalar::Int);
  if (bothMachine && !isShift(binary.op) && first->scalar != second->scalar)
    return mismatch(secondExpr.range, second, first);
  // The variable of the quantifier may not fit `machine`, so the result need not either.
  const bool hasInt = first->is(Scalar::Int) || (second->is(Scalar::Int) && !isShift(binary.op));
  // Nor need a number that comes from a wider type, unless it is masked.
  const auto isWider = [&](Term *operand) {
    const Term *own = operand->is(Scalar::Int) ? machineTypeOf(operand) : nullptr;
    return own && own->isInteger() && machine->isInteger() &&
           widthOf(own->scalar) > widthOf(machine->scalar) &&
           (binary.op == Operator::BitOr || binary.op == Operator::BitXor);
  };
  if (machine && hasInt && isSameAtAnyWidth(binary.op) &&
      (inComputedRange_ || isWider(first) || isWider(second)))
    return terms_.integerFrom(machine);
  if (machine)
    return machine;
  if (firstExpr.kind == ExprKind::Integer) {
    checkFits(firstExpr.as<Integer>(), *terms_.scalar(Scalar::U32));
    return terms_.scalar(Scalar::U32);
  }
  return fail(binary.range, "`{}` works on machine integers; convert the `int` with `as`",
              nameOf(binary.op));
}

/// F* coerces the branches of a dependent match to `any`, and then the whole to `target`. Only
/// those of that type can run, so each is converted to it, and not to the type of the first.
void Checker::expectCoercions(const Expr &expr, Term *target) {
  if (const auto *cast = expr.dynCast<Cast>(); cast && cast->type->kind == TypeKind::Any) {
    coercions_[cast] = target;
    expectCoercions(*cast->operand, target);
  } else if (const auto *block = expr.dynCast<Block>()) {
    expectCoercions(*block->items.back(), target);
  } else if (const auto *scope = expr.dynCast<Scope>()) {
    expectCoercions(*scope->body, target);
  } else if (const auto *match = expr.dynCast<Match>()) {
    for (const Arm &arm : match->arms)
      expectCoercions(*arm.body, target);
  } else if (const auto *choice = expr.dynCast<If>(); choice && choice->otherwise) {
    for (const Branch &branch : choice->branches)
      expectCoercions(*branch.body, target);
    expectCoercions(*choice->otherwise, target);
  }
}

/// F*'s coercion to an unknown type: the value itself, or what its context makes of it.
Term *Checker::inferCoercion(const Cast &cast, Term *hint) {
  if (Term *target = coercions_.lookup(&cast))
    hint = target;
  Term *operand = infer(*cast.operand, hint);
  const bool isNumber = operand->kind == TermKind::Scalar;
  const bool widens =
      hint && hint->isInteger() && operand->isInteger() && fitsIn(operand->scalar, hint->scalar);
  if (hint && hint->kind != TermKind::Unknown &&
      (widens || !hint->standsForAny || !(isNumber || operand->kind == TermKind::Any)))
    return hint;
  // A unit can be a value of any type, and must not erase the others that the `any` holds.
  if (operand->kind == TermKind::Unit)
    return unknown();
  return isNumber ? terms_.forAny(operand) : operand;
}

// Lowering knows the final types, and decides whether the conversion exists.
Term *Checker::inferCast(const Cast &cast, Term *hint) {
  if (extracted() && cast.type->kind == TypeKind::Any)
    return inferCoercion(cast, hint);
  Term *target = resolve(*cast.type);
  const auto *literal = cast.operand->dynCast<Integer>();
  const bool exceedsDefault = literal && literal->magnitude() > largestOf(Scalar::U32);
  const bool numeric = target->kind == TermKind::Scalar;
  Term *expected = (numeric ? exceedsDefault : extracted()) ? target : nullptr;
  if (numeric && literal && literal->negative)
    expected = terms_.scalar(Scalar::I64);
  if (numeric && extracted())
    expectCoercions(*cast.operand, target);
  Term *operand = infer(*cast.operand, expected);
  if (operand->kind == TermKind::Array)
    operand = asPointer(*cast.operand, operand);

  if (operand->kind == TermKind::Pointer && target->kind == TermKind::Pointer) {
    if (!extracted() && !converts(operand->pointer, target->pointer))
      return report(
          DiagnosticKind::Immutable, cast.range,
          fmt::format("`as` cannot make `{}` from `{}`", toString(target), toString(operand)));
    if (extracted() || resolved(target->element())->kind == TermKind::Unknown)
      agree(operand->element(), target->element(), cast.range);
  } else if (target->kind == TermKind::Pointer && target->pointer == PointerKind::Immutable &&
             operand->kind != TermKind::Unknown && operand->kind != TermKind::Error) {
    return report(DiagnosticKind::Immutable, cast.range, "`as` cannot make an `ibuf`");
  } else if ((!numeric || operand->isOpen()) && !operand->staysAnyFor(*target)) {
    agree(operand, target, cast.range);
  }
  return target;
}

} // namespace kc::typing
