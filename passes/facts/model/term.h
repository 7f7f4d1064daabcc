// Symbolic integers: sums of at most quadratic monomials over atoms, with no wrapping.
// Whatever does not fit (a large coefficient, a long sum, a cube) becomes the unknown term.
#pragma once

#include "ast/core/expr.h"
#include "ast/support/analysis_limit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <optional>

namespace kc::facts {

struct Atom;
struct Source;

/// Inclusive. The extreme values stand for the infinities.
struct Interval {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  /// The values of an integer type on any target.
  static Interval of(const core::Type &type) {
    if (!type.isInteger())
      return type.is(Scalar::Bool) ? Interval{0, 1} : Interval{};
    const unsigned width = widthOf(type.scalar);
    if (width >= 64)
      return {isUnsigned(type.scalar) ? 0 : INT64_MIN, INT64_MAX};
    const int64_t count = int64_t{1} << width;
    return isUnsigned(type.scalar) ? Interval{0, count - 1} : Interval{-count / 2, count / 2 - 1};
  }
  /// The values that the type holds on every target.
  static Interval portable(const core::Type &type) {
    if (type.is(Scalar::USize))
      return {0, UINT32_MAX};
    if (type.is(Scalar::ISize))
      return {INT32_MIN, INT32_MAX};
    constexpr int64_t large = int64_t{1} << 62;
    const Interval all = of(type);
    return {std::max(all.low, -large), std::min(all.high, large)};
  }
};

/// `coefficient * newer * older`, where `older` may be null.
struct Monomial {
  const Atom *newer;
  const Atom *older;
  int64_t coefficient;
  bool operator==(const Monomial &) const = default;
};

class Term {
public:
  /// Unknown.
  Term() = default;
  Term(int64_t constant) : constant_(constant), sum_(&noMonomials) {}
  Term(int64_t constant, const llvm::ArrayRef<Monomial> *sum) : constant_(constant), sum_(sum) {}

  bool known() const { return sum_ != nullptr; }
  bool isConstant() const { return sum_ == &noMonomials; }
  bool is(int64_t value) const { return isConstant() && constant_ == value; }
  int64_t constant() const { return constant_; }
  /// Those with the newest atoms come first.
  llvm::ArrayRef<Monomial> monomials() const { return *sum_; }
  const Atom &newest() const { return *sum_->front().newer; }
  /// Null unless the term is one atom and nothing else.
  const Atom *asAtom() const;
  /// Known, and a function of the values at the function's entry alone.
  bool atEntry() const;
  Interval interval() const {
    return isConstant() && constant_ != INT64_MIN && constant_ != INT64_MAX
               ? Interval{constant_, constant_}
               : intervalOfSum();
  }
  /// False if either is unknown.
  bool sameAs(Term other) const {
    return known() && other.known() && constant_ == other.constant_ && differsByConstant(other);
  }
  /// Both are known.
  bool differsByConstant(Term other) const { return sum_ == other.sum_ || *sum_ == *other.sum_; }
  Term withConstant(int64_t constant) const { return {constant, sum_}; }

private:
  Interval intervalOfSum() const;

  static constexpr llvm::ArrayRef<Monomial> noMonomials{};
  int64_t constant_ = 0;
  const llvm::ArrayRef<Monomial> *sum_ = nullptr;
};

/// Where an integer lies at the function's entry: a parameter, or `position` bytes into `holder`.
struct EntryPlace {
  core::LocalId parameter{};
  const Source *holder = nullptr;
  int64_t position = 0;
  const core::Type *type = nullptr;
};

/// One value at run time. In a loop, it is the value of the current iteration.
struct Atom {
  enum class Kind : uint8_t { Entry, Quotient, Minimum, Index, Opaque };

  Kind kind = Kind::Opaque;
  bool atEntry = false;
  /// Orders atoms so that bounds name only older ones. Those known at entry are the oldest.
  uint32_t age = 0;
  Interval interval;
  /// For an Index or Opaque, bounds that may be unknown. For a Quotient, which rounds down, the
  /// dividend and the divisor. For a Minimum, the two values.
  Term first, second;
  /// Of derived atoms within each other.
  uint8_t depth = 0;
  const EntryPlace *place = nullptr;
  /// An integer type that is known to hold it, or null.
  const core::Type *type = nullptr;
  /// An Opaque that is its upper bound, wrapped into `type`.
  bool isWrapped = false;
  /// An immutable local that holds it.
  mutable std::optional<core::LocalId> name;

  Monomial monomial{};
  llvm::ArrayRef<Monomial> sum;

  Term term() const { return {0, &sum}; }
  /// It is a function of `first` and `second`.
  bool isDerived() const { return kind == Kind::Quotient || kind == Kind::Minimum; }
  Term lower() const { return first; }
  Term upper() const { return second; }
  Term dividend() const { return first; }
  Term divisor() const { return second; }
};

/// Whether `holds` is true of an atom of the term, or of one that those are derived from.
inline bool anyAtom(Term term, llvm::function_ref<bool(const Atom &)> holds) {
  const auto leadsToOne = [&](const Atom *atom) {
    return atom && (holds(*atom) || (atom->isDerived() && (anyAtom(atom->first, holds) ||
                                                           anyAtom(atom->second, holds))));
  };
  return term.known() && llvm::any_of(term.monomials(), [&](const Monomial &monomial) {
           return leadsToOne(monomial.newer) || leadsToOne(monomial.older);
         });
}

/// Makes the terms of one function at a time.
class Algebra {
public:
  explicit Algebra(Arena &arena) : arena_(arena) {}
  void beginFunction();

  /// No atom so far has a greater age.
  uint32_t newestAge() const { return atomCount_ | afterEntry; }

  Term entry(const EntryPlace &place);
  Term opaque(Interval interval, Term lower = {}, Term upper = {});
  /// Any value of an integer type.
  Term valueOf(const core::Type &type, Term lower = {}, Term upper = {});
  /// A term that is not negative, wrapped into an unsigned type. That never makes it larger.
  Term wrapped(Term exact, const core::Type &type);
  /// One of two known terms.
  Term either(Term a, Term b);
  Term index(Term first, Term last, const core::Type &type);

  /// `a + factor * b`.
  Term addScaled(Term a, Term b, int64_t factor) {
    int64_t constant = 0;
    if (!a.known() || !b.known() || __builtin_mul_overflow(b.constant(), factor, &constant) ||
        __builtin_add_overflow(constant, a.constant(), &constant))
      return {};
    return b.isConstant() || factor == 0 ? a.withConstant(constant) : merge(a, b, factor, constant);
  }
  Term add(Term a, Term b) {
    return b.known() && a.isConstant() ? addScaled(b, a, 1) : addScaled(a, b, 1);
  }
  Term subtract(Term a, Term b) { return addScaled(a, b, -1); }
  Term scale(Term a, int64_t factor) { return factor == 1 ? a : addScaled(0, a, factor); }
  Term multiply(Term a, Term b);
  /// Rounds down. The divisor is not negative; where it is 0, so is the result.
  Term quotient(Term dividend, Term divisor);
  Term minimum(Term a, Term b);
  /// Unknown unless `divisor` divides the constant and each coefficient.
  Term exactQuotient(Term dividend, int64_t divisor);

  /// `factor * atom + rest`.
  struct Split {
    Term factor, rest;
  };
  /// By the term's newest atom.
  Split split(Term term);

  /// While one lives, sums are made in memory that is reused afterwards. No atom may be made.
  class Scratch {
  public:
    explicit Scratch(Algebra &algebra) : algebra_(algebra) { ++algebra.scratchUsers_; }
    ~Scratch() {
      if (--algebra_.scratchUsers_ == 0)
        algebra_.scratch_.Reset();
    }
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;

  private:
    Algebra &algebra_;
  };

private:
  static constexpr uint32_t afterEntry = uint32_t{1} << 31;

  Atom &makeOpaque(Interval interval, Term lower, Term upper);
  Atom &makeAtom(Atom::Kind kind, bool atEntry, Interval interval);
  Term makeTerm(int64_t constant, llvm::ArrayRef<Monomial> monomials);
  Term merge(Term a, Term b, int64_t factor, int64_t constant);
  Term quotientAtom(Term dividend, Term divisor);
  Term derive(Atom::Kind kind, Term first, Term second, Interval interval);

  Arena &arena_;
  llvm::BumpPtrAllocator scratch_;
  unsigned scratchUsers_ = 0;
  uint32_t atomCount_ = 0;
  llvm::SmallVector<const Atom *> derived_;
};

} // namespace kc::facts
