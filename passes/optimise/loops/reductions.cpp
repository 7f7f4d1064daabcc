#include "passes/optimise/loops/reductions.h"

#include "passes/optimise/analysis/streams.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr uint64_t turnsInRun = 256;
constexpr uint64_t turnsInNarrowRun = 128;

/// The one statement of a turn that touches the total.
class Addition {
public:
  Addition(const For &loop, LocalId total, const Function &function);

  /// Null unless the turn only adds one value to the total.
  Assign *statement = nullptr;
  Expr *addend = nullptr;

  Bits largestAddend() { return largest(*addend); }

private:
  const Expr *valueOf(const Expr &expr) const {
    return expr.kind == ExprKind::Local ? values_.lookup(indexOf(expr.local)) : nullptr;
  }
  Bits largest(const Expr &expr);
  Bits largestOfBinary(const Expr &expr, Bits any);

  /// Of the turn's immutable locals.
  llvm::SmallDenseMap<uint32_t, const Expr *, 8> values_;
  /// Locals that are used twice would make the search exponential.
  unsigned stepsLeft_ = 200;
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
  if (!found ||
      !(found->value->isBinary(Operator::Add) || found->value->isBinary(Operator::WrappingAdd)))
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

Bits Addition::largestOfBinary(const Expr &expr, Bits any) {
  const Bits lhs = largest(*expr.operand(0));
  const Bits rhs = largest(*expr.operand(1));
  switch (expr.op) {
  case Operator::BitAnd: return std::min(lhs, rhs);
  case Operator::Add:
  case Operator::WrappingAdd:
  case Operator::BitOr:
  case Operator::BitXor: return std::min(lhs + rhs, any);
  case Operator::ShiftRight:
    return expr.operand(1)->kind == ExprKind::Integer && rhs < 64 ? lhs >> rhs : lhs;
  default: return any;
  }
}

Bits Addition::largest(const Expr &expr) {
  if (expr.type->is(Scalar::Bool))
    return 1;
  if (!isUnsignedWord(*expr.type) || stepsLeft_ == 0)
    return UINT64_MAX;
  --stepsLeft_;
  const Bits any = largestOf(expr.type->scalar);
  switch (expr.kind) {
  case ExprKind::Integer: return expr.bits();
  case ExprKind::Local: return valueOf(expr) ? largest(*valueOf(expr)) : any;
  case ExprKind::Cast: return std::min(largest(*expr.operand(0)), any);
  case ExprKind::Conditional: return std::max(largest(*expr.operand(1)), largest(*expr.operand(2)));
  case ExprKind::Binary: return largestOfBinary(expr, any);
  default: return any;
  }
}

std::optional<Scalar> narrowTypeOf(const For &loop, LocalId total, const VectorShape &shape,
                                   const Function &function) {
  Addition addition(loop, total, function);
  const Type &type = *function[total].type;
  if (!isUnsignedWord(type) || !addition.statement)
    return std::nullopt;
  const Bits largestSum = addition.largestAddend() * turnsInNarrowRun;
  for (const Scalar narrow : {Scalar::U8, Scalar::U16})
    if (largestSum <= largestOf(narrow) && widthOf(narrow) >= 8 * shape.narrowest &&
        widthOf(narrow) < widthOf(type.scalar))
      return narrow;
  return std::nullopt;
}

Periods addInNarrowRuns(const For &loop, LocalId total, Scalar narrow, Editor &editor) {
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

  const Periods runs = wholePeriods(loop, turnsInNarrowRun, "run", editor);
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
  if (!shape || (!constantTurns(loop) && walksSizedMemory(summary, editor)))
    return std::nullopt;
  const LocalId total = summary.carried.front();
  const std::optional<uint64_t> turns = constantTurns(loop);
  if (summary.carried.size() == 1 && turns.value_or(turnsInNarrowRun) >= turnsInNarrowRun)
    if (const std::optional<Scalar> narrow = narrowTypeOf(loop, total, *shape, editor.function()))
      return Runs{addInNarrowRuns(loop, total, *narrow, editor), true};
  // A vector of bytes does enough work in one turn.
  if (turns || shape->narrowest == 1)
    return std::nullopt;
  return Runs{wholePeriods(loop, turnsInRun, "run", editor), false};
}

} // namespace kc::optimisation
