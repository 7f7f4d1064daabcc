#include "passes/facts/model/prover.h"

namespace kc::facts {
namespace {

/// These two keep each question in constant time.
constexpr AnalysisLimit stepsPerQuestion{40};
constexpr AnalysisLimit conditionsConsulted{32};
/// A larger constant bound usually comes from a type, and says nothing about a buffer.
constexpr int64_t largestInformativeBound = UINT16_MAX - 1;

} // namespace

Path commonPath(Path a, Path b) {
  for (unsigned step = 0; a && b && step < 2 * conditionsConsulted; ++step) {
    if (a == b)
      return a;
    if (a->depth > b->depth)
      a = a->outer;
    else
      b = b->outer;
  }
  return nullptr;
}

/// Whether `sign * sum + constant >= 0`, where `sum` is the term without its own constant. Most
/// questions are about one atom that only constants bound, and those need no search.
static std::optional<bool> decideByConstants(Term term, int sign, SignedBits constant, Path path) {
  const Monomial &only = term.monomials()[0];
  const Atom &atom = *only.newer;
  if (term.monomials().size() != 1 || only.older)
    return std::nullopt;
  const SignedBits factor = SignedBits{only.coefficient} * sign;
  const bool needsLower = factor > 0;
  const auto suffices = [&](int64_t bound) {
    return bound != INT64_MIN && bound != INT64_MAX && factor * bound + constant >= 0;
  };
  if (suffices(needsLower ? atom.interval.low : atom.interval.high))
    return true;
  const Term own = needsLower ? atom.lower() : atom.upper();
  bool isDecided = !atom.isDerived() && (!own.known() || own.isConstant());
  unsigned consulted = 0;
  for (Path known = path; known && consulted++ < conditionsConsulted; known = known->outer) {
    const Term holds = known->nonNegative;
    const Monomial &first = holds.monomials()[0];
    if (first.newer != &atom || (first.coefficient > 0) != needsLower)
      continue;
    if (holds.monomials().size() != 1 || first.older || std::abs(first.coefficient) != 1 ||
        holds.constant() == INT64_MIN)
      isDecided = false;
    else if (suffices(-first.coefficient * holds.constant()))
      return true;
  }
  return isDecided ? std::optional(false) : std::nullopt;
}

Path Prover::assuming(Term term, Path path) {
  if (!term.known() || term.isConstant() || term.interval().low >= 0)
    return path;
  const auto push = [&](Term holds) {
    path = arena_.make<Condition>(Condition{holds, path, path ? path->depth + 1 : 1});
  };
  // A condition is found by its newest atom, so `n / 32 > 0` must also be filed under `n`.
  if (term.newest().kind == Atom::Kind::Quotient) {
    steps_ = static_cast<int>(stepsPerQuestion);
    eliminate(algebra_.scale(term, -1), nullptr, true, [&](Term atMostZero, int64_t) {
      const Term implied = algebra_.scale(atMostZero, -1);
      if (implied.known() && !implied.isConstant() && implied.interval().low < 0)
        push(implied);
      return false;
    });
  }
  push(term);
  return path;
}

bool Prover::proveAtMost(Term a, Term b, Path path) {
  if (a.differsByConstant(b))
    return a.constant() <= b.constant();
  if (a.isConstant() || b.isConstant()) {
    const Term variable = a.isConstant() ? b : a;
    const SignedBits constant = SignedBits{b.constant()} - a.constant();
    if (const std::optional<bool> holds =
            decideByConstants(variable, a.isConstant() ? 1 : -1, constant, path))
      return *holds;
  }
  const Algebra::Scratch scratch(algebra_);
  steps_ = static_cast<int>(stepsPerQuestion);
  return search(algebra_.subtract(b, a), path);
}

bool Prover::search(Term goal, Path path) {
  if (!goal.known() || --steps_ < 0)
    return false;
  const Interval interval = goal.interval();
  if (interval.low >= 0 || interval.high < 0 || goal.isConstant())
    return interval.low >= 0;
  if (const std::optional<bool> holds = decideByConstants(goal, 1, goal.constant(), path))
    return *holds;
  unsigned consulted = 0;
  for (Path known = path; known && consulted++ < conditionsConsulted; known = known->outer)
    if (known->nonNegative.differsByConstant(goal) &&
        known->nonNegative.constant() <= goal.constant())
      return true;
  // The goal is an integer, so it is enough that the fraction below it is above -1.
  return eliminate(goal, path, false, [&](Term numerator, int64_t denominator) {
    return search(algebra_.add(numerator, denominator - 1), path);
  });
}

/// Offers fractions that are at most `term`, and have less of its newest atom.
bool Prover::eliminate(Term term, Path path, bool informativeOnly, Candidate candidate) {
  if (!term.known())
    return false;
  const Atom &atom = term.newest();
  const Algebra::Split parts = algebra_.split(term);
  if (eliminateProductWithDivisor(atom, parts, path, candidate))
    return true;
  const bool rising = search(parts.factor, path);
  if (!rising && !search(algebra_.scale(parts.factor, -1), path))
    return false;
  return forEachBound(atom, rising, path, informativeOnly, [&](Term bound, int64_t denominator) {
    const Term replaced = algebra_.multiply(parts.factor, bound);
    return candidate(algebra_.addScaled(replaced, parts.rest, denominator), denominator);
  });
}

/// `(t / d) * d` lies between `t - d + 1` and `t`, also where `d` is no constant.
bool Prover::eliminateProductWithDivisor(const Atom &atom, Algebra::Split parts, Path path,
                                         Candidate candidate) {
  if (atom.kind != Atom::Kind::Quotient || atom.divisor().isConstant() || parts.factor.isConstant())
    return false;
  const int64_t times =
      parts.factor.monomials()[0].coefficient / atom.divisor().monomials()[0].coefficient;
  if (!algebra_.scale(atom.divisor(), times).sameAs(parts.factor))
    return false;
  // The term may come from another path, and the divisor be 0 on this one.
  if (times > 0 && !search(algebra_.add(atom.divisor(), -1), path))
    return false;
  const Term bound = times < 0
                         ? atom.dividend()
                         : algebra_.add(algebra_.subtract(atom.dividend(), atom.divisor()), 1);
  return candidate(algebra_.addScaled(parts.rest, bound, times), 1);
}

bool Prover::forEachBound(const Atom &atom, bool lower, Path path, bool informativeOnly,
                          Candidate bound) {
  if (atom.kind == Atom::Kind::Minimum) {
    if (!lower && (bound(atom.first, 1) || bound(atom.second, 1)))
      return true;
  } else if (atom.kind != Atom::Kind::Quotient) {
    const Term own = lower ? atom.lower() : atom.upper();
    if (atom.kind == Atom::Kind::Index && own.known() && bound(own, 1))
      return true;
  } else if (atom.divisor().isConstant()) {
    const int64_t divisor = atom.divisor().constant();
    if (bound(algebra_.add(atom.dividend(), lower ? 1 - divisor : 0), divisor))
      return true;
  } else if (search(atom.dividend(), path) && bound(lower ? Term(0) : atom.dividend(), 1)) {
    return true;
  }

  unsigned consulted = 0;
  for (Path known = path; known && consulted++ < conditionsConsulted; known = known->outer) {
    const Monomial &first = known->nonNegative.monomials()[0];
    if (first.newer != &atom || first.older || (first.coefficient > 0) != lower)
      continue;
    const Term rest = algebra_.split(known->nonNegative).rest;
    if (bound(lower ? algebra_.scale(rest, -1) : rest, std::abs(first.coefficient)))
      return true;
  }

  if (const Term own = lower ? atom.lower() : atom.upper();
      atom.kind == Atom::Kind::Opaque && own.known() && bound(own, 1))
    return true;
  const int64_t extreme = lower ? atom.interval.low : atom.interval.high;
  // The interval of an index only repeats its bounds.
  if (informativeOnly && atom.kind == Atom::Kind::Index && atom.first.known() &&
      atom.second.known())
    return false;
  const int64_t largest = informativeOnly ? largestInformativeBound : INT64_MAX - 1;
  return extreme >= -largest && extreme <= largest && bound(extreme, 1);
}

Term Prover::upperAtEntry(Term term, Path path) {
  steps_ = static_cast<int>(stepsPerQuestion);
  return searchUpper(term, path, false);
}

Term Prover::conditionOn(const Atom &atom, Path path) {
  for (unsigned consulted = 0; path && consulted++ < conditionsConsulted; path = path->outer)
    if (const Monomial &first = path->nonNegative.monomials()[0];
        first.newer == &atom && first.coefficient < 0)
      return path->nonNegative;
  return {};
}

Term Prover::constantUpper(Term term) {
  steps_ = static_cast<int>(stepsPerQuestion);
  return searchUpper(term, nullptr, true);
}

Term Prover::lowerAtEntry(Term term, Path path) {
  if (term.atEntry())
    return term;
  return algebra_.scale(upperAtEntry(algebra_.scale(term, -1), path), -1);
}

Term Prover::searchUpper(Term term, Path path, bool toConstant) {
  if (toConstant ? term.isConstant() : term.atEntry())
    return term;
  Term best;
  if (!term.known() || --steps_ < 0)
    return best;
  const bool mayHaveSeveral = !term.newest().isDerived();
  eliminate(algebra_.scale(term, -1), path, true, [&](Term negated, int64_t denominator) {
    const Term bound = searchUpper(algebra_.scale(negated, -1), path, toConstant);
    const Term found = algebra_.quotient(bound, denominator);
    if (!best.known() ||
        (found.known() && found.differsByConstant(best) && found.constant() < best.constant()))
      best = found;
    return best.known() && !mayHaveSeveral;
  });
  return best;
}

} // namespace kc::facts
