#include "passes/optimise/loops/nests.h"

#include "passes/optimise/analysis/canonical.h"
#include "passes/optimise/analysis/streams.h"
#include "passes/optimise/loops/cost_model.h"
#include "passes/optimise/loops/no_wrap.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// Null unless each loop is straight-line code around at most one other.
For *innermostOf(For &nest) {
  For *inner = nullptr;
  for (Stmt *&stmt : nest.body) {
    if (stmt->kind == StmtKind::For && !inner)
      inner = &stmt->as<For>();
    else if (anyStatementIn(Block(stmt), std::not_fn(isStraight)))
      return nullptr;
  }
  return inner ? innermostOf(*inner) : &nest;
}

bool suitsCopying(const For &nest, const Function &function) {
  size_t nodes = 0;
  walkExprs(nest.body, [&](const Expr &) { ++nodes; });
  return nodes <= mostLoopNodes && !anyStatementIn(nest.body, [&](const Stmt &stmt) {
           const std::optional<LocalId> local = declaredLocal(stmt);
           return local && function[*local].addressTaken;
         });
}

/// Whether the loop is of a kind that would get a test of its own.
bool gainsFromStrides(const For &loop, Editor &editor) {
  const std::optional<LoopSummary> expected =
      isWorthWrapTest(loop) && hasArithmeticToUnwrap(loop, editor) ? forecast(loop, editor)
                                                                   : std::nullopt;
  const auto isLinear = [](const Access &access) { return access.address.offset.has_value(); };
  return expected && llvm::all_of(expected->accesses, isLinear) && !hasRecurrence(*expected) &&
         (expected->carried.empty() || vectorShapeOf(loop, *expected, editor));
}

class UpperBounds {
public:
  UpperBounds(Stmt *nest, Editor &editor) : editor_(editor) {
    walkStatements(Block(nest), [&](const Stmt &stmt) {
      if (const auto *loop = stmt.dynCast<For>())
        inside_[indexOf(loop->index)] = of(*loop->to);
      else if (const auto *declare = stmt.dynCast<Declare>())
        inside_[indexOf(declare->local)] = declare->value ? of(*declare->value) : nullptr;
    });
  }

  /// Null if it has none. That of a product is a u64, and any other has the type of the value.
  const Expr *of(const Expr &value);

private:
  Editor &editor_;
  /// For the locals that the nest declares.
  llvm::SmallDenseMap<uint32_t, const Expr *, 8> inside_;
};

const Expr *UpperBounds::of(const Expr &value) {
  if (!isUnsignedWord(*value.type))
    return nullptr;
  if (value.kind == ExprKind::Integer)
    return &value;
  if (value.kind == ExprKind::Local) {
    const Variable &local = editor_.function()[value.local];
    if (local.isMutable || local.addressTaken)
      return nullptr;
    const auto found = inside_.find(indexOf(value.local));
    return found == inside_.end() ? &value : found->second;
  }
  const std::optional<Canonical> product = matchBinary(value, Operator::Multiply);
  if (!product || widthOf(value.type->scalar) > 32)
    return nullptr;
  const Expr *lhs = of(*product->lhs);
  const Expr *rhs = of(*product->rhs);
  if (!lhs || !rhs || lhs->type != value.type || rhs->type != value.type)
    return nullptr;
  Builder &builder = editor_.builder;
  const auto wide = [&](const Expr *factor) {
    return builder.cast(builder.clone(factor), builder.types.scalar(Scalar::U64), value.range);
  };
  return builder.binary(Operator::Multiply, wide(lhs), wide(rhs), value.range);
}

} // namespace

std::optional<ExactNest> assumeNoWrapInNest(For &nest, Editor &editor) {
  For *innermost = innermostOf(nest);
  if (!innermost || !suitsCopying(nest, editor.function()) || !gainsFromStrides(*innermost, editor))
    return std::nullopt;
  For *copy = editor.copyLoop(nest);
  editor.learnRanges(*copy);
  const WrapTests inner = assumeNoWrap(*innermostOf(*copy), editor);
  if (inner.upper.empty() || !inner.lower.empty())
    return std::nullopt;
  UpperBounds bounds(copy, editor);
  WrapTests outer;
  for (WrapTests::Upper test : inner.upper) {
    test.value = bounds.of(*test.value);
    // A bound that is known but too large would leave only the slow nest.
    if (!test.value ||
        !anyNode(test.value, [](const Expr &n) { return n.kind == ExprKind::Local; }))
      return std::nullopt;
    outer.add(test);
  }
  return ExactNest{copy, outer.build(editor, nest.range), innermost};
}

} // namespace kc::optimisation
