#include "passes/optimise/loops/no_wrap.h"

#include "passes/optimise/analysis/canonical.h"
#include "passes/optimise/analysis/loop_summary.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace kc::optimisation {

using namespace core;
using tidying::ValueRange;
using tidying::ValueRanges;

namespace {

constexpr AnalysisLimit mostWrapTests{6};
/// A test that leaves fewer of a value's bits than half, or than 16, would fail too often.
constexpr unsigned mostClearedBits = 16;

bool mayWrap(const Expr &node) {
  const std::optional<Canonical> form = canonical(node);
  return form && form->wraps && isUnsignedWord(*node.type);
}

SignedBits largestOn(const ValueRanges &target, const Type &type) {
  return SignedBits(largestOf(target.scalarOf(type)));
}

/// The greatest value of a sum with no stride, if no atom that it adds is above `cap`
/// or else is a constant.
SignedBits greatestOn(const ValueRanges &target, const Linear &sum, SignedBits cap = UINT64_MAX) {
  SignedBits total = sum.constant;
  for (const Linear::Term &term : sum.terms) {
    const ValueRange atom = target.of(*term.atom);
    total +=
        term.factor * (term.factor < 0 || atom.isExact() ? atom.least : std::min(atom.most, cap));
  }
  return total;
}

class WrapRemover {
public:
  WrapRemover(For &loop, Editor &editor);

  void allowTestsFor(Expr *address, bool isAlwaysComputed);
  void run();
  WrapTests tests;

private:
  template <typename Predicate>
  bool onEveryTarget(Predicate &&holds) const {
    return llvm::all_of(editor_.ranges, holds);
  }
  bool isAtMost(const Linear &sum, const Type *type) const;
  bool isNeverNegative(const Linear &sum) const { return isAtMost(Linear().minus(sum), nullptr); }
  bool operandsAreSmall(const Expr &node) const;
  bool staysInType(const Expr &node);
  bool testUpper(const Linear &greatest, const Type &type);
  bool testLower(const Expr &difference, const Linear &index);

  For &loop_;
  Editor &editor_;
  IterationValues values_;
  /// Of the index.
  Linear first_, last_;
  llvm::SmallDenseMap<uint32_t, Expr *, 8> definitions_;
  /// The nodes of the addresses that every iteration uses, and those of them that no branch skips.
  llvm::SmallPtrSet<const Expr *, 16> testable_, alwaysComputed_;
};

WrapRemover::WrapRemover(For &loop, Editor &editor)
    : loop_(loop), editor_(editor), values_(editor, loop) {
  editor.learnRanges(loop);
  walkStatements(loop.body, [&](const Stmt &stmt) {
    if (const auto *declare = stmt.dynCast<Declare>())
      definitions_[indexOf(declare->local)] = declare->value;
  });
  first_ = values_.linear(loop.from).value_or(Linear());
  last_ = values_.linear(loop.to).value_or(Linear::ofValue(loop.to)).minus(Linear::of(1));
}

void WrapRemover::allowTestsFor(Expr *address, bool isAlwaysComputed) {
  if (!address || (isAlwaysComputed ? alwaysComputed_ : testable_).contains(address))
    return;
  walkExpr(address, [&](const Expr &node) {
    testable_.insert(&node);
    if (isAlwaysComputed)
      alwaysComputed_.insert(&node);
    if (node.kind == ExprKind::Local)
      allowTestsFor(definitions_.lookup(indexOf(node.local)), isAlwaysComputed);
  });
}

/// Whether the sum is at most the largest value of the type, or at most 0 with no type.
bool WrapRemover::isAtMost(const Linear &sum, const Type *type) const {
  // Inside the loop, its last index is not below its first.
  const Linear larger = sum.plus(last_.minus(first_));
  return onEveryTarget([&](const ValueRanges &target) {
    return std::min(greatestOn(target, sum), greatestOn(target, larger)) <=
           (type ? largestOn(target, *type) : 0);
  });
}

/// By the ranges of the operands alone, which need not be linear.
bool WrapRemover::operandsAreSmall(const Expr &node) const {
  return onEveryTarget([&](const ValueRanges &target) {
    const ValueRange lhs = target.of(*node.operand(0));
    const ValueRange rhs = target.of(*node.operand(1));
    if (node.op == Operator::WrappingSubtract)
      return lhs.least >= rhs.most;
    const Bits greatest = node.op == Operator::WrappingAdd ? Bits(lhs.most + rhs.most)
                                                           : Bits(lhs.most) * Bits(rhs.most);
    return greatest <= Bits(largestOn(target, *node.type));
  });
}

/// Finds the fewest high bits that must be 0 in each atom for the sum to fit. One such test serves
/// all the indices that share the atom, and cannot itself overflow.
bool WrapRemover::testUpper(const Linear &greatest, const Type &type) {
  const auto suffices = [&](unsigned bits) {
    return onEveryTarget([&](const ValueRanges &target) {
      const SignedBits largest = largestOn(target, type);
      return greatestOn(target, greatest, largest >> bits) <= largest;
    });
  };
  unsigned bits = 1;
  while (!suffices(bits))
    if (++bits > std::min(mostClearedBits, widthOf(type.scalar) / 2))
      return false;

  for (const Linear::Term &term : greatest.terms) {
    const bool isSmall = onEveryTarget([&](const ValueRanges &target) {
      const ValueRange atom = target.of(*term.atom);
      return atom.isExact() || atom.most <= largestOn(target, type) >> bits;
    });
    // The atom's type is no wider than the sum's, so the same bits clear in it are enough.
    if (term.factor > 0 && !isSmall)
      tests.add({editor_.builder.clone(term.atom), term.atom->type, bits});
  }
  return true;
}

/// A test is computed rightly only if those before it hold, so it never replaces an earlier one.
bool WrapRemover::testLower(const Expr &difference, const Linear &index) {
  const WrapTests::Lower test{values_.linear(difference.operand(0))->at(index),
                              values_.linear(difference.operand(1))->at(index), difference.type};
  const Linear margin = test.lhs.minus(test.rhs);
  const bool neverHolds = isNeverNegative(Linear::of(-1).minus(margin));
  if (neverHolds || !test.lhs.isSmall() || !test.rhs.isSmall())
    return false;
  if (llvm::none_of(tests.lower, [&](const WrapTests::Lower &earlier) {
        return isNeverNegative(margin.minus(earlier.lhs.minus(earlier.rhs)));
      }))
    tests.lower.push_back(test);
  return true;
}

bool WrapRemover::staysInType(const Expr &node) {
  if (operandsAreSmall(node))
    return true;
  const std::optional<Linear> exact = values_.unwrapped(node);
  if (!exact)
    return false;
  const bool subtracts = node.op == Operator::WrappingSubtract;
  const Linear &worstIndex = (exact->stride > 0) == subtracts ? first_ : last_;
  const Linear worst = exact->at(worstIndex);
  if (subtracts ? isNeverNegative(worst) : isAtMost(worst, node.type))
    return true;
  // An invariant operation needs no test: whatever it wraps to is an atom.
  if (exact->stride == 0 || !testable_.contains(&node) ||
      tests.upper.size() + tests.lower.size() >= mostWrapTests)
    return false;
  if (!subtracts)
    return testUpper(worst, *node.type);
  // The operands are known to fit their type only in the iterations that compute them.
  return alwaysComputed_.contains(&node) && testLower(node, worstIndex);
}

void WrapRemover::run() {
  walkStatements(loop_.body, [&](Stmt &stmt) {
    forEachOperand(stmt, [&](Expr *operand) {
      walkExpr(operand, [&](Expr &node) {
        if (mayWrap(node) && staysInType(node))
          node.op = canonical(node)->op;
      });
    });
    if (const auto *declare = stmt.dynCast<Declare>(); declare && declare->value)
      values_.define(*declare);
  });
}

} // namespace

void WrapTests::add(const Upper &test) {
  auto *same = llvm::find_if(upper, [&](const Upper &known) {
    return known.type == test.type && sameExpr(known.value, test.value);
  });
  if (same == upper.end())
    upper.push_back(test);
  else
    same->clearedBits = std::max(same->clearedBits, test.clearedBits);
}

Expr *WrapTests::build(Editor &editor, Range range) const {
  Builder &builder = editor.builder;
  Expr *all = nullptr;
  for (const auto &[value, type, clearedBits] : upper) {
    Expr *limit = builder.integer(value->type, largestOf(type->scalar) >> clearedBits, range);
    limit->alternateSpelling = true;
    if (type->is(Scalar::USize))
      limit = builder.binary(
          Operator::ShiftRight,
          builder.unary(Operator::BitNot, builder.integer(type, 0, range), range),
          builder.integer(builder.types.scalar(Scalar::U32), clearedBits, range), range);
    all = editor.both(all, builder.binary(Operator::LessEqual, builder.clone(value), limit, range));
  }
  for (const auto &[lhs, rhs, type] : lower)
    all = editor.both(all, builder.binary(Operator::GreaterEqual, lhs.build(builder, type, range),
                                          rhs.build(builder, type, range), range));
  return all;
}

bool hasArithmeticToUnwrap(const For &loop, const Editor &editor) {
  size_t nodes = 0;
  bool found = false;
  walkExprs(loop.body, [&](const Expr &node) {
    ++nodes;
    found |= mayWrap(node);
  });
  const Variable &index = editor.function()[loop.index];
  return found && nodes <= mostLoopNodes && isUnsignedWord(*index.type) && !index.addressTaken;
}

void proveNoWrap(For &loop, Editor &editor) {
  if (hasArithmeticToUnwrap(loop, editor))
    WrapRemover(loop, editor).run();
}

WrapTests assumeNoWrap(For &loop, Editor &editor) {
  const std::optional<LoopSummary> hoped =
      hasArithmeticToUnwrap(loop, editor) ? forecast(loop, editor) : std::nullopt;
  if (!hoped)
    return {};
  WrapRemover remover(loop, editor);
  for (const Access &access : hoped->accesses)
    if (access.isCertain && access.address.offset)
      remover.allowTestsFor(*access.slot, access.dominatesUpTo == SIZE_MAX);
  remover.run();
  return std::move(remover.tests);
}

} // namespace kc::optimisation
