#include "passes/optimise/loops/indices.h"

#include "passes/optimise/analysis/linear.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

bool takesIndex(const Expr &node) {
  return node.kind == ExprKind::Index || node.kind == ExprKind::Offset;
}

bool isExactArithmetic(const Expr &node) {
  return node.isBinary(Operator::Add) || node.isBinary(Operator::Subtract) ||
         node.isBinary(Operator::Multiply);
}

class Widener {
public:
  Widener(For &loop, Editor &editor)
      : loop_(loop), function_(editor.function()), builder_(editor.builder),
        size_(editor.sizeType()), type_(function_[loop.index].type) {}

  bool findLocals();
  void rewrite();

private:
  bool isMoving(const Expr &expr) const;
  void noteIndex(const Expr &index);
  Expr *widen(Expr *expr);
  void rewrite(Expr *&expr);

  For &loop_;
  Function &function_;
  Builder &builder_;
  const Type *size_;
  const Type *type_;
  /// The counter, and the immutable locals that exact arithmetic makes of it, with their values.
  llvm::SmallDenseMap<uint32_t, const Expr *, 8> moving_;
  /// Those of them that an index uses.
  llvm::SmallDenseSet<uint32_t, 8> widened_;
  bool mayWrap_ = false;
};

bool Widener::isMoving(const Expr &expr) const {
  if (expr.kind == ExprKind::Local)
    return moving_.count(indexOf(expr.local));
  return isExactArithmetic(expr) && (isMoving(*expr.operand(0)) || isMoving(*expr.operand(1)));
}

void Widener::noteIndex(const Expr &index) {
  if (!isMoving(index))
    return;
  if (index.kind == ExprKind::Local) {
    const Expr *value = moving_.lookup(indexOf(index.local));
    if (widened_.insert(indexOf(index.local)).second && value)
      noteIndex(*value);
    return;
  }
  // A C compiler works out for itself that arithmetic on a few literals does not wrap.
  for (const Expr *operand : index.operands()) {
    mayWrap_ |= !constantTripCount(loop_) || (!isMoving(*operand) && !isLiteral(operand));
    noteIndex(*operand);
  }
}

bool Widener::findLocals() {
  if (type_ == size_ || !fitsIn(*type_, *size_))
    return false;
  moving_[indexOf(loop_.index)] = nullptr;
  walkStatements(loop_.body, [&](const Stmt &stmt) {
    forEachOperand(stmt, [&](Expr *operand) {
      walkExpr(operand, [&](const Expr &node) {
        if (takesIndex(node))
          noteIndex(*node.operand(1));
      });
    });
    const auto *declare = stmt.dynCast<Declare>();
    if (declare && declare->value && isMoving(*declare->value) &&
        !function_[declare->local].isMutable && !function_[declare->local].addressTaken)
      moving_[indexOf(declare->local)] = declare->value;
  });
  return mayWrap_ && !function_[loop_.index].addressTaken;
}

Expr *Widener::widen(Expr *expr) {
  if (expr->kind == ExprKind::Local && widened_.contains(indexOf(expr->local)))
    return builder_.local(function_, expr->local, expr->range);
  if (expr->kind == ExprKind::Binary && isMoving(*expr))
    return builder_.binary(expr->op, widen(expr->operand(0)), widen(expr->operand(1)), expr->range);
  rewrite(expr);
  return builder_.cast(expr, size_, expr->range);
}

void Widener::rewrite(Expr *&expr) {
  if (expr->kind == ExprKind::Local && widened_.contains(indexOf(expr->local))) {
    expr = builder_.cast(widen(expr), type_, expr->range);
    return;
  }
  for (uint32_t i = 0; i < expr->operandCount; ++i) {
    Expr *&operand = expr->operands()[i];
    if (i == 1 && takesIndex(*expr) && isMoving(*operand))
      operand = widen(operand);
    else
      rewrite(operand);
  }
}

void Widener::rewrite() {
  widened_.insert(indexOf(loop_.index));
  for (const uint32_t local : widened_)
    function_[LocalId{local}].type = size_;
  loop_.from = builder_.cast(loop_.from, size_, loop_.range);
  loop_.to = builder_.cast(loop_.to, size_, loop_.range);
  walkStatements(loop_.body, [&](Stmt &stmt) {
    auto *declare = stmt.dynCast<Declare>();
    if (declare && widened_.contains(indexOf(declare->local)))
      declare->value = widen(declare->value);
    else
      forEachOperand(stmt, [&](Expr *&operand) { rewrite(operand); });
  });
}

} // namespace

bool widenIndices(For &loop, Editor &editor) {
  Widener widener(loop, editor);
  if (!widener.findLocals())
    return false;
  widener.rewrite();
  return true;
}

void widenCounter(For &loop, Editor &editor) {
  Widener widener(loop, editor);
  widener.findLocals();
  widener.rewrite();
}

} // namespace kc::optimisation
