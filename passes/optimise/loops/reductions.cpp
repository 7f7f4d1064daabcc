#include "passes/optimise/loops/reductions.h"

#include "passes/optimise/analysis/canonical.h"
#include "passes/optimise/analysis/streams.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr uint64_t iterationsInRun = 256;
constexpr uint64_t iterationsInNarrowRun = 128;

/// The one statement of an iteration that touches the total.
class Addition {
public:
  Addition(const For &loop, LocalId total, const Function &function);

  /// Null unless the iteration only adds one value to the total.
  Assign *statement = nullptr;
  Expr *addend = nullptr;

private:
  const Expr *valueOf(const Expr &expr) const {
    return expr.kind == ExprKind::Local ? values_.lookup(indexOf(expr.local)) : nullptr;
  }

  /// Of the iteration's immutable locals.
  llvm::SmallDenseMap<uint32_t, const Expr *, 8> values_;
};

Addition::Addition(const For &loop, LocalId total, const Function &function) {
  Assign *found = nullptr;
  size_t copies = 0;
  walkStatements(loop.body, [&](Stmt &stmt) {
    if (const auto *declare = stmt.dynCast<Declare>()) {
      if (!declare->value || function[declare->local].isMutable)
        return;
      values_[indexOf(declare->local)] = declare->value;
      copies += !found && declare->value->isLocal(total);
    } else if (auto *assign = stmt.dynCast<Assign>(); assign && assign->place->isLocal(total)) {
      found = assign;
    }
  });
  if (!found || !matchBinary(*found->value, Operator::Add))
    return;
  const auto isTotal = [&](const Expr &node) {
    return node.isLocal(total) || (valueOf(node) && valueOf(node)->isLocal(total));
  };
  size_t mentions = 0;
  walkExprs(loop.body, [&](const Expr &node) { mentions += isTotal(node); });
  const size_t side = isTotal(*found->value->operand(0)) ? 0 : 1;
  if (!isTotal(*found->value->operand(side)) || mentions != copies + 2)
    return;
  statement = found;
  addend = found->value->operand(1 - side);
  while (addend->kind == ExprKind::Cast && fitsIn(*addend->operand(0)->type, *addend->type))
    addend = addend->operand(0);
}

std::optional<Scalar> narrowTypeOf(const For &loop, LocalId total, const VectorShape &shape,
                                   Editor &editor) {
  const Addition addition(loop, total, editor.function());
  const Type &type = *editor.function()[total].type;
  if (!isUnsignedWord(type) || !addition.statement)
    return std::nullopt;
  editor.learnRanges(loop);
  Bits largestSum = 0;
  for (const tidying::ValueRanges &target : editor.ranges)
    largestSum =
        std::max(largestSum, Bits(target.of(*addition.addend).most) * iterationsInNarrowRun);
  for (const Scalar narrow : {Scalar::U8, Scalar::U16})
    if (largestSum <= largestOf(narrow) && widthOf(narrow) >= 8 * shape.narrowest &&
        widthOf(narrow) < widthOf(type.scalar))
      return narrow;
  return std::nullopt;
}

Strips addInNarrowRuns(const For &loop, LocalId total, Scalar narrow, Editor &editor) {
  Builder &builder = editor.builder;
  const Range range = loop.range;
  const Type *type = builder.types.scalar(narrow);
  const LocalId part = editor.addLocal("part", type, range);
  editor.function()[part].isMutable = true;
  const auto add = [&](Operator op, LocalId sum, Expr *value) {
    value = builder.cast(value, editor.function()[sum].type, range);
    return Assign{range, editor.use(sum, range),
                  builder.binary(op, editor.use(sum, range), value, range)};
  };

  const Strips runs = stripMine(loop, iterationsInNarrowRun, "run", editor);
  const Addition addition(*runs.inner, total, editor.function());
  const Operator op = addition.statement->value->op;
  *addition.statement = add(Operator::Add, part, addition.addend);
  runs.outer->body =
      builder.block({builder.stmt(Declare{range, part, builder.integer(type, 0, range)}),
                     runs.inner, builder.stmt(add(op, total, editor.use(part, range)))});
  return runs;
}

} // namespace

std::optional<Runs> gatherInRuns(const For &loop, const LoopSummary &summary, Editor &editor) {
  if (summary.carried.empty() || llvm::any_of(summary.accesses, std::mem_fn(&Access::isWrite)) ||
      !fitsIn(*editor.builder.types.scalar(Scalar::U16), *loop.to->type))
    return std::nullopt;
  const std::optional<VectorShape> shape = vectorShapeOf(loop, summary, editor);
  if (!shape || (!constantTripCount(loop) && walksSizedMemory(summary, editor)))
    return std::nullopt;
  const LocalId total = summary.carried.front();
  const std::optional<uint64_t> iterations = constantTripCount(loop);
  if (summary.carried.size() == 1 &&
      iterations.value_or(iterationsInNarrowRun) >= iterationsInNarrowRun)
    if (const std::optional<Scalar> narrow = narrowTypeOf(loop, total, *shape, editor))
      return Runs{addInNarrowRuns(loop, total, *narrow, editor), true};
  // A vector of bytes does enough work in one iteration.
  if (iterations || shape->narrowest == 1)
    return std::nullopt;
  return Runs{stripMine(loop, iterationsInRun, "run", editor), false};
}

} // namespace kc::optimisation
