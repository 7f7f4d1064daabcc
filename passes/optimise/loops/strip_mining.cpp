#include "passes/optimise/loops/strip_mining.h"

#include "passes/optimise/analysis/canonical.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr AnalysisLimit longestPeriod{128};

/// `n` for `counter % n`, however that is written.
std::optional<uint64_t> modulusOf(const Expr &node, LocalId counter) {
  const std::optional<Canonical> form = canonical(node);
  if (!form || !form->lhs->isLocal(counter) || form->rhs->kind != ExprKind::Integer ||
      form->rhs->bits() > Bits{longestPeriod})
    return std::nullopt;
  const auto literal = static_cast<uint64_t>(form->rhs->narrow);
  if (node.op == Operator::Remainder)
    return literal;
  if (node.op == Operator::BitAnd && llvm::isMask_64(literal))
    return literal + 1;
  return std::nullopt;
}

} // namespace

std::optional<uint64_t> periodOf(const For &loop) {
  if (!loop.from->isInteger(0) || !isUnsignedWord(*loop.from->type))
    return std::nullopt;
  uint64_t period = 0;
  walkExprs(loop.body, [&](const Expr &node) {
    period = std::max(period, modulusOf(node, loop.index).value_or(0));
  });
  if (period < 2 || constantTripCount(loop).value_or(UINT64_MAX) < 2 * period)
    return std::nullopt;
  return period;
}

bool walksSizedMemory(const LoopSummary &summary, Editor &editor) {
  const auto isSized = [](const Origin *origin) { return origin->isOwn() || origin->global; };
  const auto isArray = [](const Expr &node) { return node.kind == ExprKind::Decay; };
  return llvm::any_of(summary.accesses, [&](const Access &access) {
    if (!access.address.offset || access.address.isFixed())
      return false;
    const Expr *base = editor.inSourceTerms(access.address.base);
    return anyNode(base, isArray) ||
           llvm::any_of(editor.facts.originsOf(editor.function(), base), isSized);
  });
}

Strips stripMine(const For &loop, uint64_t period, llvm::StringRef name, Editor &editor) {
  Builder &builder = editor.builder;
  const Range range = loop.range;
  const Type *type = loop.from->type;
  const auto literal = [&](uint64_t value) { return builder.integer(type, value, range); };
  const auto after = [&](Expr *periods) {
    Expr *iterations = builder.binary(Operator::Multiply, periods, literal(period), range);
    return loop.from->isInteger(0)
               ? iterations
               : builder.binary(Operator::Add, builder.clone(loop.from), iterations, range);
  };

  For &inner = *editor.copyLoop(loop);
  const LocalId counter = inner.index;
  const LocalId round = editor.addLocal(name, type, range);
  inner.index = editor.addLocal("phase", type, range);
  inner.from = literal(0);
  inner.to = literal(period);
  rewriteExprs(inner.body, [&](Expr *&node) {
    if (loop.from->isInteger(0) && modulusOf(*node, counter) == period)
      node = editor.use(inner.index, node->range);
  });
  Expr *iteration = builder.binary(Operator::Add, after(editor.use(round, range)),
                                   editor.use(inner.index, range), range);
  editor.prepend(builder.stmt(Declare{range, counter, iteration}), inner.body);

  const std::optional<uint64_t> iterations = constantTripCount(loop);
  Expr *periods = iterations ? literal(*iterations / period)
                             : builder.binary(Operator::Divide, editor.tripCountOf(loop),
                                              literal(period), range);
  return {builder.stmt(For{range, round, literal(0), periods, builder.block({&inner})}), &inner,
          iterations
              ? literal(static_cast<uint64_t>(loop.from->narrow) + *iterations / period * period)
              : after(builder.clone(periods))};
}

} // namespace kc::optimisation
