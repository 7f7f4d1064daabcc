#include "passes/optimise/loops/counted_loops.h"

#include "passes/optimise/analysis/canonical.h"
#include "passes/optimise/analysis/separation.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// How far back to look for the counter's first value.
constexpr AnalysisLimit mostStatementsBack{8};

class CountedLoopMatcher {
public:
  CountedLoopMatcher(const While &loop, Editor &editor)
      : loop_(loop), editor_(editor), builder_(editor.builder), function_(editor.function()) {}

  bool match();
  std::optional<CountedLoop> restate(Block before);

private:
  Expr *resolve(Expr *expr) const;
  bool isCounter(Expr *expr) const { return sameExpr(resolve(expr), counter_); }
  bool isRegister(const Expr &node) const {
    return node.kind == ExprKind::Local && !livesInMemory(node, function_);
  }
  bool isFixedBound(const LoopSummary &summary) const;
  bool isCounterApart(const LoopSummary &summary);
  bool startsAtZero(Block before) const;

  const While &loop_;
  Editor &editor_;
  Builder &builder_;
  const Function &function_;
  /// The header, and the body without its increment.
  Statements iteration_;
  /// A local, or `*p` of one.
  Expr *counter_ = nullptr;
  Expr *bound_ = nullptr;
  /// With `!=`, a counter that starts above the bound goes on until it wraps round. With a plain
  /// `+`, that would be an overflow.
  bool mayStartAboveBound_ = false;
};

/// Looks through the immutable locals of one iteration.
Expr *CountedLoopMatcher::resolve(Expr *expr) const {
  for (const Stmt *stmt : llvm::reverse(iteration_)) {
    const auto *declare = stmt->dynCast<Declare>();
    if (declare && declare->value && expr->isLocal(declare->local) && isRegister(*expr) &&
        !function_[declare->local].isMutable)
      expr = declare->value;
  }
  return expr;
}

bool CountedLoopMatcher::match() {
  const auto *increment = loop_.body.empty() ? nullptr : loop_.body.back()->dynCast<Assign>();
  // The header runs once more than the body, which does not matter if it has no effect.
  if (!increment || !isUnsignedWord(*increment->place->type) ||
      llvm::any_of(loop_.header, [](const Stmt *stmt) {
        const auto *declare = stmt->dynCast<Declare>();
        return !declare || !declare->value || containsCall(declare->value);
      }))
    return false;
  iteration_.append(loop_.header.begin(), loop_.header.end());
  iteration_.append(loop_.body.begin(), loop_.body.end() - 1);
  counter_ = increment->place;
  const bool isInMemory = counter_->kind == ExprKind::Index && counter_->operand(1)->isInteger(0) &&
                          isRegister(*counter_->operand(0)) &&
                          !function_[counter_->operand(0)->local].isMutable;
  if (!isInMemory && !isRegister(*counter_))
    return false;

  const std::optional<Canonical> next = matchBinary(*resolve(increment->value), Operator::Add);
  std::optional<Canonical> test = canonical(*resolve(loop_.condition));
  if (!next || !test || !isCounter(next->lhs) || !resolve(next->rhs)->isInteger(1))
    return false;
  const bool meetsBound = test->op == Operator::NotEqual;
  if (meetsBound && !isCounter(test->lhs))
    std::swap(test->lhs, test->rhs);
  mayStartAboveBound_ = meetsBound && next->wraps;
  bound_ = resolve(test->rhs);
  return (meetsBound || test->op == Operator::Less) && isCounter(test->lhs);
}

bool CountedLoopMatcher::isFixedBound(const LoopSummary &summary) const {
  const auto isDeclaredInside = [&](LocalId local) {
    return llvm::any_of(iteration_,
                        [&](const Stmt *stmt) { return declaredLocal(*stmt) == local; });
  };
  const auto varies = [&](const Expr &node) {
    if (node.kind == ExprKind::Local)
      return !isRegister(node) || sameExpr(&node, counter_) || isDeclaredInside(node.local) ||
             llvm::is_contained(summary.carried, node.local);
    return node.isCall() || node.kind == ExprKind::Index || node.type->is(Scalar::Checked) ||
           livesInMemory(node, function_);
  };
  return !anyNode(bound_, varies) &&
         (counter_->kind == ExprKind::Local || !isDeclaredInside(counter_->operand(0)->local));
}

/// Of the restated loop, which no longer reads the counter by name.
bool CountedLoopMatcher::isCounterApart(const LoopSummary &summary) {
  if (counter_->kind == ExprKind::Local)
    return true;
  const Region counter{{.base = counter_->operand(0), .offset = Linear()}, Linear::of(1), true};
  return llvm::all_of(summary.accesses, [&](const Access &access) {
    return separation(counter, Region::of(access, {}, {}), editor_) <= Separation::Proved;
  });
}

bool CountedLoopMatcher::startsAtZero(Block before) const {
  const bool isInMemory = counter_->kind == ExprKind::Index;
  const LocalId local = isInMemory ? counter_->operand(0)->local : counter_->local;
  for (const Stmt *stmt : llvm::reverse(before.take_back(mostStatementsBack))) {
    const auto *declare = stmt->dynCast<Declare>();
    const auto *allocation = stmt->dynCast<Allocate>();
    if (declaredLocal(*stmt) == local) {
      const Expr *first = allocation               ? allocation->fill
                          : declare && !isInMemory ? declare->value
                                                   : nullptr;
      return first && first->isInteger(0);
    }
    bool hasEffect = !declare && !allocation;
    forEachOperand(*stmt, [&](const Expr *operand) { hasEffect |= containsCall(operand); });
    if (hasEffect)
      return false;
  }
  return false;
}

std::optional<CountedLoop> CountedLoopMatcher::restate(Block before) {
  const Range range = loop_.range;
  const Type *type = counter_->type;
  const bool fromZero = startsAtZero(before);
  Expr *from = fromZero ? builder_.integer(type, 0, range) : counter_;
  const For draft{range, editor_.addLocal(editor_.nameFor(*counter_), type, range), from, bound_,
                  iteration_};
  const std::optional<LoopSummary> summary = summarise(draft, editor_);
  if (!summary || !isFixedBound(*summary))
    return std::nullopt;

  For &loop = *editor_.copyLoop(draft);
  const auto assignsCounter = [&](const Stmt &stmt) {
    return stmt.kind == StmtKind::Assign && sameExpr(stmt.as<Assign>().place, counter_);
  };
  const auto pointsToCounter = [&](const Expr &node) {
    return node.kind == ExprKind::AddressOf && sameExpr(node.operand(0), counter_);
  };
  if (anyStatementIn(loop.body, assignsCounter) || anyNodeIn(loop.body, pointsToCounter))
    return std::nullopt;
  rewriteExprs(loop.body, [&](Expr *&node) {
    if (sameExpr(node, counter_))
      node = editor_.use(loop.index, node->range);
  });
  const std::optional<LoopSummary> restated = summarise(loop, editor_);
  if (!restated || !isCounterApart(*restated))
    return std::nullopt;

  Stmt *finish = builder_.stmt(Assign{range, builder_.clone(counter_), builder_.clone(bound_)});
  if (fromZero)
    return CountedLoop{&loop, finish, nullptr};
  Expr *test = mayStartAboveBound_ ? builder_.binary(Operator::LessEqual, builder_.clone(counter_),
                                                     builder_.clone(bound_), range)
                                   : nullptr;
  return CountedLoop{&loop, editor_.ifThen(editor_.isEntered(loop), {finish}), test};
}

} // namespace

std::optional<CountedLoop> asCountedLoop(const While &loop, Block before, Editor &editor) {
  CountedLoopMatcher matcher(loop, editor);
  return matcher.match() ? matcher.restate(before) : std::nullopt;
}

} // namespace kc::optimisation
