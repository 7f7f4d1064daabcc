#include "passes/optimise/loops/induction_variables.h"

#include "passes/optimise/analysis/canonical.h"
#include "passes/optimise/analysis/linear.h"

namespace kc::optimisation {

using namespace core;

namespace {

/// Follows one local through one iteration, as its value at the start plus a constant.
class InductionVariable {
public:
  InductionVariable(For &loop, LocalId local, Editor &editor)
      : loop_(loop), local_(local), type_(editor.function()[local].type), editor_(editor),
        builder_(editor.builder) {}

  bool findStep();
  void replace();
  Stmt *finalAssignment();

private:
  std::optional<int64_t> gainOf(const Expr &expr);
  bool assigns(const Stmt &stmt) const;
  Expr *valueAfter(Expr *iterations, int64_t gain, Range range);

  For &loop_;
  LocalId local_;
  const Type *type_;
  Editor &editor_;
  Builder &builder_;
  /// For the counter and the immutable locals that are computed from it.
  llvm::SmallDenseMap<uint32_t, int64_t> gains_;
  /// After each assignment.
  llvm::SmallVector<int64_t, 4> assignedGains_;
  int64_t step_ = 0;
  bool wraps_ = false;
};

std::optional<int64_t> InductionVariable::gainOf(const Expr &expr) {
  if (expr.kind == ExprKind::Local) {
    const auto found = gains_.find(indexOf(expr.local));
    return found == gains_.end() ? std::nullopt : std::optional(found->second);
  }
  const std::optional<Canonical> sum = matchBinary(expr, Operator::Add);
  if (!sum || !isUnsignedWord(*type_))
    return std::nullopt;
  const Linear added = Linear::ofValue(sum->rhs);
  const std::optional<int64_t> gain = gainOf(*sum->lhs);
  if (!gain || !added.isConstant() || *gain + added.constant > static_cast<int64_t>(UINT8_MAX))
    return std::nullopt;
  wraps_ |= sum->wraps;
  return *gain + added.constant;
}

bool InductionVariable::assigns(const Stmt &stmt) const {
  return stmt.kind == StmtKind::Assign && rootOfPlace(stmt.as<Assign>().place)->isLocal(local_);
}

bool InductionVariable::findStep() {
  gains_[indexOf(local_)] = 0;
  size_t assignments = 0;
  walkStatements(loop_.body, [&](const Stmt &stmt) { assignments += assigns(stmt); });
  for (const Stmt *stmt : loop_.body) {
    if (const auto *declare = stmt->dynCast<Declare>()) {
      if (declare->value && !editor_.function()[declare->local].isMutable)
        if (const auto gain = gainOf(*declare->value))
          gains_[indexOf(declare->local)] = *gain;
    } else if (assigns(*stmt)) {
      const std::optional<int64_t> gain = gainOf(*stmt->as<Assign>().value);
      if (!gain || stmt->as<Assign>().place->kind != ExprKind::Local)
        return false;
      assignedGains_.push_back(step_ = gains_[indexOf(local_)] = *gain);
    }
  }
  // An assignment under a condition is not among those that were followed.
  return assignedGains_.size() == assignments &&
         (step_ == 0 || fitsIn(*editor_.function()[loop_.index].type, *type_));
}

Expr *InductionVariable::valueAfter(Expr *iterations, int64_t gain, Range range) {
  const auto literal = [&](int64_t value) {
    return builder_.integer(type_, static_cast<Bits>(value), range);
  };
  const Operator add = wraps_ ? Operator::WrappingAdd : Operator::Add;
  const Operator multiply = wraps_ ? Operator::WrappingMultiply : Operator::Multiply;
  Expr *value = editor_.use(local_, range);
  if (step_ != 0) {
    Expr *steps = builder_.cast(iterations, type_, range);
    if (step_ != 1)
      steps = builder_.binary(multiply, literal(step_), steps, range);
    value = builder_.binary(add, value, steps, range);
  }
  return gain == 0 ? value : builder_.binary(add, value, literal(gain), range);
}

void InductionVariable::replace() {
  int64_t gain = 0;
  const auto replaceUse = [&](Expr *&node) {
    if (!node->isLocal(local_))
      return;
    Expr *iterations = editor_.use(loop_.index, node->range);
    if (!loop_.from->isInteger(0))
      iterations =
          builder_.binary(Operator::Subtract, iterations, builder_.clone(loop_.from), node->range);
    node = valueAfter(iterations, gain, node->range);
  };
  Statements kept;
  const int64_t *nextGain = assignedGains_.begin();
  for (Stmt *&stmt : loop_.body) {
    if (assigns(*stmt)) {
      gain = *nextGain++;
      continue;
    }
    rewriteExprs(Block(stmt), replaceUse);
    kept.push_back(stmt);
  }
  loop_.body = builder_.block(kept);
}

Stmt *InductionVariable::finalAssignment() {
  if (step_ == 0)
    return nullptr;
  const Range range = loop_.range;
  return builder_.stmt(
      Assign{range, editor_.use(local_, range), valueAfter(editor_.tripCountOf(loop_), 0, range)});
}

} // namespace

Statements replaceInductionVariables(For &loop, llvm::ArrayRef<LocalId> carried, Editor &editor) {
  Statements finalValues;
  for (const LocalId local : carried) {
    InductionVariable counter(loop, local, editor);
    if (!counter.findStep())
      continue;
    counter.replace();
    if (Stmt *assignment = counter.finalAssignment())
      finalValues.push_back(assignment);
  }
  return finalValues;
}

} // namespace kc::optimisation
