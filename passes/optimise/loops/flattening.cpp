#include "passes/optimise/loops/flattening.h"

#include "passes/eval/arithmetic.h"
#include "passes/optimise/analysis/canonical.h"
#include "passes/optimise/analysis/linear.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr AnalysisLimit mostFlattenedIterations{8};
/// The result must still be easy to read.
constexpr AnalysisLimit mostFlattenedNodes{240};

/// A C compiler would warn of the copies in which such a test is decided.
bool testsCounter(const For &loop) {
  return anyNodeIn(loop.body, [&](const Expr &node) {
    return node.kind == ExprKind::Binary && isComparison(node.op) &&
           anyNode(&node, [&](const Expr &part) { return part.isLocal(loop.index); });
  });
}

/// Above the limit if the block cannot be flattened.
uint64_t flattenedSize(Block block, bool mayLoop) {
  const uint64_t refused = mostFlattenedNodes + 1;
  uint64_t size = 0;
  for (const Stmt *stmt : block) {
    uint64_t copies = 1;
    if (const auto *inner = stmt->dynCast<For>(); inner && mayLoop) {
      copies = constantTripCount(*inner).value_or(0);
      if (copies == 0 || copies > mostFlattenedIterations || !isUnsignedWord(*inner->from->type))
        return refused;
    } else if (!isStraight(*stmt)) {
      return refused;
    }
    forEachOperand(*stmt, [&](Expr *operand) { walkExpr(operand, [&](const Expr &) { ++size; }); });
    forEachBlock(*stmt, [&](Block inner) { size += copies * flattenedSize(inner, false); });
    if (size >= refused || (stmt->kind == StmtKind::For && testsCounter(stmt->as<For>())))
      return refused;
  }
  return size;
}

/// Does the arithmetic that a literal in place of a counter has made constant or idle.
Expr *folded(Expr *node, Builder &builder) {
  if (node->kind != ExprKind::Binary || !isUnsignedWord(*node->type))
    return node;
  Expr *lhs = node->operand(0);
  Expr *rhs = node->operand(1);
  if (lhs->kind != ExprKind::Integer || rhs->kind != ExprKind::Integer) {
    const Canonical form = *canonical(*node);
    const bool ignoresZero = form.op == Operator::Add || isShift(form.op);
    return ignoresZero && form.rhs->isInteger(0) ? form.lhs : node;
  }
  // The result in a `usize` may depend on the target.
  if (node->type->is(Scalar::USize))
    return node;
  try {
    const eval::Value result =
        eval::applyBinary(node->op, node->type->scalar, eval::Value::ofInteger(lhs->bits()),
                          eval::Value::ofInteger(rhs->bits()), node->range);
    return builder.integer(node->type, result.bits, node->range);
  } catch (const eval::Fault &) {
    return node;
  }
}

void writeOut(const For &inner, Copier &copier, Statements &out, Builder &builder) {
  for (Bits iteration = inner.from->bits(); iteration < inner.to->bits(); ++iteration) {
    const Block copy = copier.copy(inner.body);
    rewriteExprs(copy, [&](Expr *&node) {
      node = node->isLocal(inner.index) ? builder.integer(node->type, iteration, node->range)
                                        : folded(node, builder);
    });
    llvm::append_range(out, copy);
  }
}

} // namespace

For *flattened(const For &loop, Editor &editor) {
  if (flattenedSize(loop.body, true) > mostFlattenedNodes)
    return nullptr;
  Builder &builder = editor.builder;
  const auto redeclare = [&](LocalId local, const Expr *) { return editor.copyLocal(local); };
  Copier copier(builder, redeclare);
  const LocalId index = editor.copyLocal(loop.index);
  copier.renaming[indexOf(loop.index)] = index;
  Statements body;
  for (Stmt *&stmt : loop.body) {
    if (const auto *inner = stmt->dynCast<For>())
      writeOut(*inner, copier, body, builder);
    else
      llvm::append_range(body, copier.copy(Block(stmt)));
  }
  return builder.stmt(For{loop.range, index, builder.clone(loop.from), builder.clone(loop.to),
                          builder.block(body)});
}

} // namespace kc::optimisation
