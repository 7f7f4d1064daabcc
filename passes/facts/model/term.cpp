#include "passes/facts/model/term.h"

#include <algorithm>
#include <array>

namespace kc::facts {
namespace {

constexpr size_t longestSum = 6;
constexpr AnalysisLimit mostMonomials{longestSum};
/// Equal derived values share an atom if they are made this close to each other.
constexpr AnalysisLimit recentDerived{24};
/// A formula may name each atom in it several times, so its size is exponential in this.
constexpr AnalysisLimit deepestDerived{4};

bool isFinite(int64_t bound) { return bound != INT64_MIN && bound != INT64_MAX; }

bool isBelow(int64_t value, unsigned bits) {
  return value > -(int64_t{1} << bits) && value < int64_t{1} << bits;
}

/// Rounds outwards: what does not fit becomes an infinity, or stays just finite.
Interval enclose(SignedBits low, SignedBits high) {
  return {static_cast<int64_t>(std::clamp<SignedBits>(low, INT64_MIN, INT64_MAX - 1)),
          static_cast<int64_t>(std::clamp<SignedBits>(high, INT64_MIN + 1, INT64_MAX))};
}

Interval sumOf(Interval a, Interval b) {
  return enclose(isFinite(a.low) && isFinite(b.low) ? SignedBits{a.low} + b.low : INT64_MIN,
                 isFinite(a.high) && isFinite(b.high) ? SignedBits{a.high} + b.high : INT64_MAX);
}

Interval productOf(Interval a, Interval b) {
  const auto times = [](int64_t x, int64_t y) {
    const SignedBits product = SignedBits{x} * y;
    return isFinite(x) && isFinite(y)
               ? product
               : std::clamp<SignedBits>(product, -1, 1) * (SignedBits{1} << 64);
  };
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return enclose(low, high);
}

int64_t roundedDown(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

uint8_t depthOf(Term term) {
  uint8_t depth = 0;
  for (const Monomial &monomial : term.monomials())
    depth =
        std::max({depth, monomial.newer->depth, monomial.older ? monomial.older->depth : depth});
  return depth;
}

uint64_t orderOf(const Monomial &monomial) {
  return uint64_t{monomial.newer->age} << 32 | (monomial.older ? monomial.older->age : 0);
}

} // namespace

const Atom *Term::asAtom() const {
  if (!known() || constant_ != 0 || sum_->size() != 1)
    return nullptr;
  return sum_->front() == newest().monomial ? &newest() : nullptr;
}

bool Term::atEntry() const { return known() && (isConstant() || newest().atEntry); }

Interval Term::intervalOfSum() const {
  if (!known())
    return {};
  // Sums of 32-bit values with small coefficients are the rule, and need no care for overflow.
  Interval sum{constant_, constant_};
  bool isSmall = isBelow(constant_, 48);
  for (const Monomial &monomial : *sum_) {
    const auto [low, high] = monomial.newer->interval;
    const int64_t factor = monomial.coefficient;
    isSmall =
        isSmall && !monomial.older && isBelow(low, 36) && isBelow(high, 36) && isBelow(factor, 20);
    if (!isSmall)
      break;
    sum.low += factor * (factor > 0 ? low : high);
    sum.high += factor * (factor > 0 ? high : low);
  }
  if (isSmall)
    return sum;

  Interval total = enclose(constant_, constant_);
  for (const Monomial &monomial : *sum_) {
    Interval part = monomial.newer->interval;
    if (monomial.older)
      part = productOf(part, monomial.older->interval);
    if (monomial.coefficient != 1)
      part = productOf(part, enclose(monomial.coefficient, monomial.coefficient));
    total = sumOf(total, part);
  }
  return total;
}

void Algebra::beginFunction() {
  atomCount_ = 0;
  derived_.clear();
}

Atom &Algebra::makeAtom(Atom::Kind kind, bool atEntry, Interval interval) {
  assert(scratchUsers_ == 0);
  Atom &atom = *arena_.make<Atom>();
  atom.kind = kind;
  atom.atEntry = atEntry;
  atom.age = ++atomCount_ | (atEntry ? 0 : afterEntry);
  atom.interval = interval;
  atom.monomial = {&atom, nullptr, 1};
  atom.sum = atom.monomial;
  return atom;
}

Term Algebra::entry(const EntryPlace &place) {
  Atom &atom = makeAtom(Atom::Kind::Entry, true, Interval::of(*place.type));
  atom.type = place.type;
  atom.place = arena_.make<EntryPlace>(place);
  return atom.term();
}

Atom &Algebra::makeOpaque(Interval interval, Term lower, Term upper) {
  interval.low = std::max(interval.low, lower.interval().low);
  interval.high = std::min(interval.high, upper.interval().high);
  Atom &atom = makeAtom(Atom::Kind::Opaque, false, interval);
  atom.first = lower;
  atom.second = upper;
  return atom;
}

Term Algebra::opaque(Interval interval, Term lower, Term upper) {
  return makeOpaque(interval, lower, upper).term();
}

Term Algebra::valueOf(const core::Type &type, Term lower, Term upper) {
  Atom &atom = makeOpaque(Interval::of(type), lower, upper);
  atom.type = &type;
  return atom.term();
}

Term Algebra::wrapped(Term exact, const core::Type &type) {
  if (!exact.known() || exact.isConstant())
    return {};
  for (const Atom *atom : llvm::ArrayRef<const Atom *>(derived_).take_back(recentDerived))
    if (atom->isWrapped && atom->type == &type && atom->upper().sameAs(exact))
      return atom->term();
  Atom &atom = makeOpaque(Interval::of(type), {}, exact);
  atom.type = &type;
  atom.isWrapped = true;
  derived_.push_back(&atom);
  return atom.term();
}

Term Algebra::either(Term a, Term b) {
  const Interval x = a.interval();
  const Interval y = b.interval();
  return opaque({std::min(x.low, y.low), std::max(x.high, y.high)});
}

Term Algebra::index(Term first, Term last, const core::Type &type) {
  Atom &atom = makeOpaque(Interval::of(type), first, last);
  atom.kind = Atom::Kind::Index;
  atom.type = &type;
  return atom.term();
}

Term Algebra::makeTerm(int64_t constant, llvm::ArrayRef<Monomial> monomials) {
  if (monomials.empty())
    return constant;
  if (monomials.size() > mostMonomials)
    return {};
  if (monomials.size() == 1 && monomials[0] == monomials[0].newer->monomial)
    return monomials[0].newer->term().withConstant(constant);
  using Sum = llvm::ArrayRef<Monomial>;
  const size_t size = sizeof(Sum) + monomials.size() * sizeof(Monomial);
  void *memory = scratchUsers_ != 0 ? scratch_.Allocate(size, alignof(Sum))
                                    : arena_.allocate(size, alignof(Sum));
  auto *copied = reinterpret_cast<Monomial *>(static_cast<Sum *>(memory) + 1);
  for (size_t i = 0; i < monomials.size(); ++i)
    new (copied + i) Monomial(monomials[i]);
  return {constant, new (memory) Sum(copied, monomials.size())};
}

Term Algebra::merge(Term a, Term b, int64_t factor, int64_t constant) {
  std::array<Monomial, 2 * longestSum> merged; // NOLINT(*-member-init): only the first are read
  size_t count = 0;
  llvm::ArrayRef<Monomial> rest = a.monomials();
  for (Monomial monomial : b.monomials()) {
    if (__builtin_mul_overflow(monomial.coefficient, factor, &monomial.coefficient))
      return {};
    for (; !rest.empty() && orderOf(rest[0]) > orderOf(monomial); rest = rest.drop_front())
      merged[count++] = rest[0];
    if (!rest.empty() && orderOf(rest[0]) == orderOf(monomial)) {
      if (__builtin_add_overflow(monomial.coefficient, rest[0].coefficient, &monomial.coefficient))
        return {};
      rest = rest.drop_front();
    }
    // Coefficients can be negated without a check.
    if (monomial.coefficient == INT64_MIN)
      return {};
    if (monomial.coefficient != 0)
      merged[count++] = monomial;
  }
  for (const Monomial &monomial : rest)
    merged[count++] = monomial;
  return makeTerm(constant, {merged.data(), count});
}

Term Algebra::multiply(Term a, Term b) {
  if (!a.known() || !b.known())
    return {};
  if (a.isConstant())
    return scale(b, a.constant());
  if (b.isConstant())
    return scale(a, b.constant());
  Term product = addScaled(scale(a, b.constant()), b.withConstant(0), a.constant());
  for (const Monomial &x : a.monomials())
    for (const Monomial &y : b.monomials()) {
      if (x.older || y.older)
        return {};
      const Monomial both = x.newer->age >= y.newer->age
                                ? Monomial{x.newer, y.newer, x.coefficient}
                                : Monomial{y.newer, x.newer, x.coefficient};
      product = addScaled(product, makeTerm(0, both), y.coefficient);
    }
  return product;
}

Term Algebra::exactQuotient(Term dividend, int64_t divisor) {
  if (!dividend.known() || dividend.constant() % divisor != 0)
    return {};
  if (divisor == 1)
    return dividend;
  llvm::SmallVector<Monomial, longestSum> divided;
  for (const Monomial &monomial : dividend.monomials()) {
    if (monomial.coefficient % divisor != 0)
      return {};
    divided.push_back({monomial.newer, monomial.older, monomial.coefficient / divisor});
  }
  return makeTerm(dividend.constant() / divisor, divided);
}

Term Algebra::quotient(Term dividend, Term divisor) {
  if (!dividend.known() || !divisor.known())
    return {};
  if (!divisor.isConstant())
    return quotientAtom(dividend, divisor);
  const int64_t by = divisor.constant();
  if (by <= 0)
    return {};
  // Multiples of the divisor come out whole, so that `(n - 64 * (n / 64)) / 64` cancels.
  llvm::SmallVector<Monomial, longestSum> whole, left;
  for (const Monomial &monomial : dividend.monomials())
    if (monomial.coefficient % by == 0)
      whole.push_back({monomial.newer, monomial.older, monomial.coefficient / by});
    else
      left.push_back(monomial);
  const Term wholePart = makeTerm(roundedDown(dividend.constant(), by), whole);
  if (left.empty())
    return wholePart;
  const int64_t remainder = dividend.constant() % by;
  return add(wholePart,
             quotientAtom(makeTerm(remainder < 0 ? remainder + by : remainder, left), by));
}

Term Algebra::quotientAtom(Term dividend, Term divisor) {
  Interval interval = dividend.interval();
  if (divisor.isConstant()) {
    for (int64_t *bound : {&interval.low, &interval.high})
      if (isFinite(*bound))
        *bound = roundedDown(*bound, divisor.constant());
    if (interval.low == interval.high)
      return interval.low;
  } else {
    interval = {std::min<int64_t>(interval.low, 0), std::max<int64_t>(interval.high, 0)};
  }
  return derive(Atom::Kind::Quotient, dividend, divisor, interval);
}

Term Algebra::minimum(Term a, Term b) {
  if (!a.known() || !b.known())
    return {};
  const Interval x = a.interval();
  const Interval y = b.interval();
  if (a.differsByConstant(b))
    return a.constant() <= b.constant() ? a : b;
  if (isFinite(x.high) && x.high <= y.low)
    return a;
  if (isFinite(y.high) && y.high <= x.low)
    return b;
  return derive(Atom::Kind::Minimum, a, b, {std::min(x.low, y.low), std::min(x.high, y.high)});
}

Term Algebra::derive(Atom::Kind kind, Term first, Term second, Interval interval) {
  for (const Atom *atom : llvm::ArrayRef<const Atom *>(derived_).take_back(recentDerived))
    if (atom->kind == kind && atom->first.sameAs(first) && atom->second.sameAs(second))
      return atom->term();
  const uint8_t depth = std::max(depthOf(first), depthOf(second));
  if (depth >= deepestDerived)
    return opaque(interval);
  Atom &atom = makeAtom(kind, first.atEntry() && second.atEntry(), interval);
  atom.first = first;
  atom.second = second;
  atom.depth = depth + 1;
  derived_.push_back(&atom);
  return atom.term();
}

Algebra::Split Algebra::split(Term term) {
  const Atom *atom = &term.newest();
  llvm::SmallVector<Monomial, longestSum> factor;
  int64_t constant = 0;
  llvm::ArrayRef<Monomial> rest = term.monomials();
  for (; !rest.empty() && rest[0].newer == atom; rest = rest.drop_front())
    if (rest[0].older)
      factor.push_back({rest[0].older, nullptr, rest[0].coefficient});
    else
      constant = rest[0].coefficient;
  return {makeTerm(constant, factor), makeTerm(term.constant(), rest)};
}

} // namespace kc::facts
