// A loop ends if each iteration moves an induction variable the same way without wrapping, since a
// type has only so many values. The same holds of a parameter and the calls of a function to
// itself. A `decreases` clause is trusted, as every contract is.
#include "codegen/translate/termination.h"

#include "ast/core/walk.h"
#include "ast/support/analysis_limit.h"
#include "ast/support/components.h"
#include "ast/support/parallel.h"

namespace kc::codegen {
namespace {

using namespace core;

constexpr AnalysisLimit mostConditionsRead{8};

/// What is known to hold at a step: `lhs op rhs`.
struct Comparison {
  Operator op;
  const Expr *lhs, *rhs;
};

Operator mirrored(Operator op) {
  switch (op) {
  case Operator::Less: return Operator::Greater;
  case Operator::LessEqual: return Operator::GreaterEqual;
  case Operator::Greater: return Operator::Less;
  case Operator::GreaterEqual: return Operator::LessEqual;
  default: return op;
  }
}

Operator opposite(Operator op) {
  switch (op) {
  case Operator::Equal: return Operator::NotEqual;
  case Operator::NotEqual: return Operator::Equal;
  case Operator::Less: return Operator::GreaterEqual;
  case Operator::LessEqual: return Operator::Greater;
  case Operator::Greater: return Operator::LessEqual;
  default: return Operator::Less;
  }
}

enum class Direction : uint8_t { Unknown, Up, Down };

/// How a new value of a variable relates to its old one.
struct Step {
  Direction direction = Direction::Unknown;
  /// Otherwise, it moves by 1 and may wrap, but only while it differs from this.
  const Expr *stopsAt = nullptr;
};

/// How far the comparison keeps its left side from the end of its type, on every target.
Bits roomLeftBy(const Comparison &known, Direction direction) {
  Scalar type = known.lhs->type->scalar;
  if (type == Scalar::USize || type == Scalar::ISize)
    type = type == Scalar::USize ? Scalar::U32 : Scalar::I32;
  const bool isUp = direction == Direction::Up;
  const Operator op = isUp ? known.op : mirrored(known.op);
  const Expr &bound = *known.rhs;
  Bits beyond = 0;
  if (bound.kind == ExprKind::Integer && wrapTo(type, bound.bits()) == bound.bits())
    beyond = isUp ? largestOf(type) - bound.bits() : bound.bits() - smallestOf(type);
  if (op == Operator::NotEqual)
    return !isUp && isUnsigned(type) && bound.isInteger(0) ? 1 : 0;
  return op == Operator::Less ? beyond + 1 : op == Operator::LessEqual ? beyond : 0;
}

/// The variable must not have changed since the comparisons were made.
Step stepOf(LocalId variable, const Expr &value, llvm::ArrayRef<Comparison> comparisons) {
  if (value.kind != ExprKind::Binary || !value.operand(0)->isLocal(variable) ||
      value.operand(1)->kind != ExprKind::Integer || SignedBits(value.operand(1)->bits()) <= 0)
    return {};
  const Bits amount = value.operand(1)->bits();
  const bool isUp = value.op == Operator::Add || value.op == Operator::WrappingAdd;
  const Direction direction = isUp ? Direction::Up : Direction::Down;
  if (value.op == Operator::Add || value.op == Operator::Subtract)
    return {direction};
  const bool wraps = isUp || value.op == Operator::WrappingSubtract;
  const bool shrinks =
      value.op == Operator::ShiftRight || (value.op == Operator::Divide && amount > 1);
  if (!wraps && !(shrinks && isUnsigned(value.type->scalar)))
    return {};

  Step step;
  for (Comparison known : comparisons.take_back(mostConditionsRead)) {
    if (known.rhs->isLocal(variable))
      known = {mirrored(known.op), known.rhs, known.lhs};
    if (!known.lhs->isLocal(variable))
      continue;
    if (roomLeftBy(known, direction) >= (wraps ? amount : 1))
      return {direction};
    if (wraps && amount == 1 && known.op == Operator::NotEqual)
      step.stopsAt = known.rhs;
  }
  return step;
}

/// Reads one function.
class Scanner {
public:
  Scanner(const Function &function, Termination::OfFunction &result, std::vector<uint32_t> &callees,
          uint32_t unknownCallee)
      : function_(function), result_(result), callees_(callees), unknownCallee_(unknownCallee),
        parameters_(function.parameterCount), changes_(function.locals.size()) {}

  void run() {
    scan(function_.body, nullptr);
    result_.mayRecurseForever = selfCalls_ != 0 && function_.contract.decreases.empty();
    for (uint32_t i = 0; i < parameters_.size(); ++i)
      if (endsRecursion(LocalId{i}))
        result_.mayRecurseForever = false;
  }

private:
  /// The assignments that every iteration of a loop reaches, or leaves the loop before.
  struct Loop {
    uint32_t start;
    size_t firstComparison;
    uint32_t continuesBefore;
    llvm::SmallVector<std::pair<LocalId, Step>, 2> steps;
  };
  /// Over all calls of the function to itself.
  struct Parameter {
    Step step;
    bool isPassedOn = true;
  };
  /// When a local was last declared or assigned, and the time before that.
  struct Changes {
    uint32_t last = 0, previous = 0;
    /// The value of a local that is never assigned.
    const Expr *definition = nullptr;
  };

  /// The value behind a temporary that was declared after `start`, or the expression itself.
  const Expr &resolved(const Expr &value, uint32_t start) const {
    if (value.kind != ExprKind::Local)
      return value;
    const Changes &changes = changes_[indexOf(value.local)];
    return changes.definition && changes.last > start ? *changes.definition : value;
  }

  bool isUnchangedSince(const Expr &value, uint32_t start) const {
    if (value.kind != ExprKind::Local)
      return value.kind == ExprKind::Integer;
    return !function_[value.local].addressTaken && changes_[indexOf(value.local)].last <= start;
  }

  bool endsRecursion(LocalId parameter) const {
    const Step &step = parameters_[indexOf(parameter)].step;
    if (function_[parameter].addressTaken || changes_[indexOf(parameter)].last != 0)
      return false;
    if (!step.stopsAt)
      return step.direction != Direction::Unknown;
    return isUnchangedSince(*step.stopsAt, 0) &&
           (step.stopsAt->kind == ExprKind::Integer ||
            parameters_[indexOf(step.stopsAt->local)].isPassedOn);
  }

  void assume(const Expr &condition, bool holds) {
    if (condition.kind == ExprKind::Unary) {
      assume(*condition.operand(0), !holds);
    } else if (condition.isBinary(holds ? Operator::And : Operator::Or)) {
      assume(*condition.operand(0), holds);
      assume(*condition.operand(1), holds);
    } else if (condition.kind == ExprKind::Binary && isComparison(condition.op) &&
               condition.operand(0)->type->isInteger()) {
      known_.push_back({holds ? condition.op : opposite(condition.op), condition.operand(0),
                        condition.operand(1)});
    }
  }

  void noteSelfCall(llvm::ArrayRef<Expr *> arguments) {
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      Parameter &all = parameters_[i];
      const Step step = stepOf(LocalId{i}, resolved(*arguments[i], 0), known_);
      all.isPassedOn &= arguments[i]->isLocal(LocalId{i});
      if (selfCalls_ == 0)
        all.step = step;
      else
        all.step = {step.direction == all.step.direction ? step.direction : Direction::Unknown};
    }
    ++selfCalls_;
  }

  void scan(const Expr &expr) {
    const size_t outer = known_.size();
    for (uint32_t i = 0; i < expr.operandCount; ++i) {
      if (i > 0 && expr.kind == ExprKind::Conditional)
        assume(*expr.operand(0), i == 1);
      scan(*expr.operand(i));
      known_.truncate(outer);
    }
    if (expr.kind == ExprKind::Call && expr.function == &function_) {
      result_.isRecursive = true;
      noteSelfCall(expr.operands());
    } else if (expr.isCall()) {
      callees_.push_back(expr.kind == ExprKind::Call ? expr.function->id : unknownCallee_);
    }
  }

  void scanIf(const If &stmt) {
    // What follows is reached only if the leading branches that jump away were not taken.
    std::optional<size_t> kept;
    for (const Branch &branch : stmt.branches) {
      scan(*branch.condition);
      const size_t outer = known_.size();
      assume(*branch.condition, true);
      scan(branch.body, nullptr);
      known_.truncate(outer);
      if (!kept && fallsThrough(branch.body))
        kept = outer;
      assume(*branch.condition, false);
    }
    const size_t all = known_.size();
    scan(stmt.otherwise, nullptr);
    known_.truncate(kept.value_or(all));
  }

  void scanWhile(const While &stmt) {
    const uint32_t start = time_;
    Loop loop{start, known_.size(), continues_, {}};
    scan(stmt.header, &loop);
    scan(*stmt.condition);
    assume(*stmt.condition, true);
    scan(stmt.body, &loop);
    const auto ends = [&](const std::pair<LocalId, Step> &assignment) {
      const auto &[variable, step] = assignment;
      return !function_[variable].addressTaken && changes_[indexOf(variable)].previous <= start &&
             (step.stopsAt ? isUnchangedSince(*step.stopsAt, start)
                           : step.direction != Direction::Unknown);
    };
    if (!stmt.hasMeasure && llvm::none_of(loop.steps, ends))
      result_.endlessLoops.insert(&stmt);
    known_.truncate(loop.firstComparison);
    continues_ = loop.continuesBefore;
  }

  void noteChange(LocalId local) {
    Changes &changes = changes_[indexOf(local)];
    changes = {++time_, changes.last};
  }

  /// `loop` is the one that has the block as its own header or body.
  void scan(Block block, Loop *loop) {
    for (const Stmt *stmt : block) {
      if (const auto *choice = stmt->dynCast<If>()) {
        scanIf(*choice);
        continue;
      }
      if (const auto *inner = stmt->dynCast<While>()) {
        scanWhile(*inner);
        continue;
      }
      forEachOperand(*stmt, [&](const Expr *operand) { scan(*operand); });
      if (const auto declared = declaredLocal(*stmt))
        noteChange(*declared);
      if (const auto *declare = stmt->dynCast<Declare>(); declare &&
                                                          !function_[declare->local].isMutable &&
                                                          !function_[declare->local].addressTaken)
        changes_[indexOf(declare->local)].definition = declare->value;
      if (const auto *assign = stmt->dynCast<Assign>();
          assign && assign->place->kind == ExprKind::Local) {
        const LocalId variable = assign->place->local;
        noteChange(variable);
        if (loop && continues_ == loop->continuesBefore)
          loop->steps.emplace_back(variable, stepOf(variable, resolved(*assign->value, loop->start),
                                                    llvm::ArrayRef<Comparison>(known_).drop_front(
                                                        loop->firstComparison)));
      } else if (const auto *restart = stmt->dynCast<Restart>()) {
        noteSelfCall(restart->arguments);
      }
      continues_ += stmt->kind == StmtKind::Continue ? 1 : 0;
      const size_t outer = known_.size();
      forEachBlock(*stmt, [&](Block inner) { scan(inner, nullptr); });
      known_.truncate(outer);
    }
  }

  const Function &function_;
  Termination::OfFunction &result_;
  std::vector<uint32_t> &callees_;
  uint32_t unknownCallee_;
  llvm::SmallVector<Comparison> known_;
  llvm::SmallVector<Parameter> parameters_;
  std::vector<Changes> changes_;
  uint32_t time_ = 0, continues_ = 0, selfCalls_ = 0;
};

} // namespace

Termination::Termination(const Program &program) : functions_(program.functions.size()) {
  // One more vertex stands for a call through a pointer.
  const auto unknownCallee = static_cast<uint32_t>(functions_.size());
  Edges callees(unknownCallee + 1);
  constexpr size_t worthThreads = 2000;
  forEachInParallel(functions_.size(), worthThreads, [&](size_t id, unsigned) {
    const Function &function = *program.functions[id];
    if (function.placement.needed && function.kind == FunctionKind::Defined &&
        function.effects.mayNotReturn)
      Scanner(function, functions_[id], callees[id], unknownCallee).run();
  });
  for (const auto &function : program.functions)
    if (function->addressTaken)
      callees[unknownCallee].push_back(function->id);
  forEachComponent(callees, [&](llvm::ArrayRef<uint32_t> members, bool isCycle) {
    for (const uint32_t id : members)
      if (isCycle && id != unknownCallee)
        functions_[id].mayRecurseForever = functions_[id].isRecursive = true;
  });
}

} // namespace kc::codegen
