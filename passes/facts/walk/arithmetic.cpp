#include "passes/facts/walk/arithmetic.h"

#include <llvm/Support/MathExtras.h>

namespace kc::facts {

using namespace core;

namespace {

/// Made of parameters and loop indices, not of data. Bit operations on data are everywhere in
/// cryptography, and are not worth exact terms.
bool isCounting(Term term) {
  return term.known() &&
         (term.isConstant() || term.newest().kind != Atom::Kind::Opaque || term.newest().isWrapped);
}

Term powerOfTwo(Term exponent) {
  const bool fits = exponent.isConstant() && exponent.constant() >= 0 && exponent.constant() < 62;
  return fits ? Term(int64_t{1} << exponent.constant()) : Term();
}

} // namespace

Term Arithmetic::binary(Operator op, const Type &type, Term a, Term b) {
  switch (op) {
  case Operator::Add: return algebra_.add(a, b);
  case Operator::Multiply: return algebra_.multiply(a, b);
  case Operator::Subtract: {
    const Term difference = algebra_.subtract(a, b);
    // It must not overflow, so from here on `a >= b`.
    if (isUnsigned(type.scalar) && !walk_.flow.atMost(b, a))
      walk_.flow.assumeNonNegative(difference);
    return difference;
  }
  case Operator::Divide:
  case Operator::Remainder: return divide(op, type, a, b);
  case Operator::WrappingAdd: return wrapped(algebra_.add(a, b), type, true);
  case Operator::WrappingSubtract:
    if (isUnsigned(type.scalar))
      return walk_.flow.atMost(b, a) ? algebra_.subtract(a, b) : Term();
    return wrapped(algebra_.subtract(a, b), type, false);
  case Operator::WrappingMultiply: return wrapped(algebra_.multiply(a, b), type, true);
  case Operator::ShiftLeft:
    return wrapped(algebra_.multiply(a, powerOfTwo(b)), type, isCounting(a));
  case Operator::ShiftRight: return shiftRight(type, a, b);
  case Operator::BitAnd: return a.isConstant() ? mask(type, b, a) : mask(type, a, b);
  default: return {};
  }
}

Term Arithmetic::cast(Term value, const Type &to) {
  if (to.is(Scalar::Int))
    return value;
  // These hold every value that is not negative and has a term.
  if (to.is(Scalar::U128) && walk_.flow.atMost(0, value))
    return value;
  return wrapped(value, to,
                 isUnsigned(to.scalar) && isCounting(value) && walk_.flow.atMost(0, value));
}

Term Arithmetic::wrapped(Term exact, const Type &type, bool isNotNegative) {
  if (!exact.known())
    return {};
  const Interval fits = Interval::portable(type);
  const Interval interval = exact.interval();
  if (interval.low >= fits.low && interval.high <= fits.high)
    return exact;
  if (walk_.flow.atMost(exact, fits.high) && walk_.flow.atMost(fits.low, exact))
    return exact;
  if (!isNotNegative || !isUnsigned(type.scalar))
    return {};
  return widthOf(type.scalar) >= 64 && isBelowValueOf(exact, type) ? exact
                                                                   : algebra_.wrapped(exact, type);
}

/// No term is the largest `u64` or `usize`. But `i + 1` fits if it is at most some `n` of the type.
bool Arithmetic::isBelowValueOf(Term exact, const Type &type) {
  constexpr AnalysisLimit mostCandidates{8};
  llvm::SmallVector<const Atom *, 8> candidates;
  const auto addAtoms = [&](Term term) {
    if (term.known())
      for (const Monomial &monomial : term.monomials())
        if (candidates.size() < mostCandidates && !llvm::is_contained(candidates, monomial.newer))
          candidates.push_back(monomial.newer);
  };
  addAtoms(exact);
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Atom &atom = *candidates[i];
    if (atom.type && fitsIn(atom.type->scalar, type.scalar) &&
        walk_.flow.atMost(exact, atom.term()))
      return true;
    addAtoms(atom.first);
    addAtoms(atom.second);
    addAtoms(Prover::conditionOn(atom, walk_.flow.path));
  }
  return false;
}

Term Arithmetic::divide(Operator op, const Type &type, Term a, Term b) {
  // Terms round down and C rounds towards zero, which agree from zero up.
  if (!b.known() ||
      (!isUnsigned(type.scalar) && !(walk_.flow.atMost(0, a) && walk_.flow.atMost(1, b))))
    return {};
  // To divide by 0 is a fault, so from here on the divisor is positive.
  if (!walk_.inFormula && !walk_.flow.atMost(1, b))
    walk_.flow.assumeNonNegative(algebra_.add(b, -1));
  if (op == Operator::Divide)
    return algebra_.quotient(a, b);
  const Term exact = algebra_.subtract(a, algebra_.multiply(algebra_.quotient(a, b), b));
  return exact.known() ? exact : algebra_.opaque({0, INT64_MAX}, {}, algebra_.add(b, -1));
}

Term Arithmetic::shiftRight(const Type &type, Term a, Term count) {
  if (!count.isConstant() || count.constant() < 0 || count.constant() >= widthOf(type.scalar) ||
      !isUnsigned(type.scalar))
    return {};
  const Bits largest = largestOf(type.scalar);
  // The top byte of a word is data, wherever the word comes from.
  const bool takesTopBits = count.constant() >= 8 && largest >> count.constant() <= UINT8_MAX;
  const int64_t known = a.interval().high;
  const Bits high = (known >= 0 && known < INT64_MAX ? std::min<Bits>(known, largest) : largest) >>
                    count.constant();
  // So are the top bits of a product that wraps, as in a hash function.
  const bool isHash = high <= UINT16_MAX && a.known() && !a.isConstant() && a.newest().isWrapped;
  if (const Term divisor = powerOfTwo(count);
      isCounting(a) && divisor.known() && !takesTopBits && !isHash)
    return algebra_.quotient(a, divisor);
  return high <= UINT16_MAX ? algebra_.opaque({0, static_cast<int64_t>(high)}) : Term();
}

Term Arithmetic::mask(const Type &type, Term a, Term b) {
  if (b.isConstant() && b.constant() >= 0 && b.constant() <= INT32_MAX) {
    if (isCounting(a) && isUnsigned(type.scalar) &&
        llvm::isMask_64(static_cast<uint64_t>(b.constant())))
      return divide(Operator::Remainder, type, a, b.constant() + 1);
    return algebra_.opaque({0, b.constant()});
  }
  const Term bound = isCounting(b) && !b.isConstant() ? b : a;
  return isUnsigned(type.scalar) && isCounting(bound)
             ? algebra_.opaque(Interval::of(type), {}, bound)
             : Term();
}

Value Arithmetic::test(const Test &test) {
  Value condition;
  condition.test = walk_.arena.make<Test>(test);
  return condition;
}

Value Arithmetic::nonNegative(Term term) {
  if (!term.known())
    return {};
  if (walk_.flow.atMost(0, term))
    return Term(1);
  if (walk_.flow.atMost(term, -1))
    return Term(0);
  return test({Test::Kind::NonNegative, term});
}

Value Arithmetic::compare(Operator op, Term a, Term b) {
  const Term difference = algebra_.subtract(a, b);
  switch (op) {
  case Operator::GreaterEqual: return nonNegative(difference);
  case Operator::Greater: return nonNegative(algebra_.add(difference, -1));
  case Operator::LessEqual: return compare(Operator::GreaterEqual, b, a);
  case Operator::Less: return compare(Operator::Greater, b, a);
  case Operator::NotEqual: return negation(compare(Operator::Equal, a, b));
  default: break;
  }
  if (!difference.known())
    return {};
  if (walk_.flow.atMost(1, difference) || walk_.flow.atMost(difference, -1))
    return Term(0);
  if (walk_.flow.atMost(difference, 0) && walk_.flow.atMost(0, difference))
    return Term(1);
  return test({Test::Kind::Zero, difference});
}

Value Arithmetic::negation(const Value &condition) {
  if (condition.number.isConstant())
    return Term(condition.number.is(0) ? 1 : 0);
  if (!condition.test)
    return {};
  if (condition.test->kind != Test::Kind::Not)
    return test({Test::Kind::Not, {}, nullptr, condition.test});
  Value opposite;
  opposite.test = condition.test->left;
  return opposite;
}

Value Arithmetic::conjunction(const Value &a, const Value &b) {
  if (a.number.is(0) || b.number.is(1))
    return a;
  if (a.number.is(1) || b.number.is(0))
    return b;
  return a.test || b.test ? test({Test::Kind::And, {}, nullptr, a.test, b.test}) : Value();
}

} // namespace kc::facts
