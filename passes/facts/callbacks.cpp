#include "passes/facts/callbacks.h"

#include "ast/core/builder.h"
#include "ast/core/formulas.h"

namespace kc::facts {

using namespace core;

namespace {

class CallbackFinder {
public:
  explicit CallbackFinder(const ProgramFacts &tables) : tables_(tables) {}

  void scan(const Function &function) {
    function_ = &function;
    const auto scanCalls = [&](Expr *expr) {
      walkExpr(expr, [&](const Expr &node) { scanCall(node); });
    };
    // A proof relies on a function's summary too, wherever a formula calls it.
    isInFormula_ = true;
    forEachFormula(function, scanCalls);
    isInFormula_ = false;
    walkStatements(function.body, [&](const Stmt &stmt) {
      forEachOperand(stmt, scanCalls);
      if (const auto *declare = stmt.dynCast<Declare>(); declare && declare->value)
        flow(*declare->value, &function[declare->local]);
      else if (const auto *assign = stmt.dynCast<Assign>();
               assign && assign->place->kind == ExprKind::Local)
        flow(*assign->value, &function[assign->place->local]);
    });
  }

  /// Each holder changes at most three times.
  void solve() {
    while (!changed_.empty()) {
      const Holder from = holders_.lookup(changed_.pop_back_val());
      for (const Key to : from.flowsTo) {
        if (from.isSet)
          add(to, from.only);
        if (from.mayBeNull)
          addNull(to);
      }
    }
  }

  llvm::ArrayRef<const Expr *> indirectCalls() const { return indirectCalls_; }
  Function *targetOf(const Expr *call) const { return holders_.lookup(call).only; }
  bool mayBeNull(const Expr *call) const { return holders_.lookup(call).mayBeNull; }

private:
  /// A variable, or an indirect call for the pointer that it calls.
  using Key = const void *;
  struct Holder {
    bool isSet = false;
    bool mayBeNull = false;
    /// Null if it may hold several functions.
    Function *only = nullptr;
    llvm::SmallVector<Key, 1> flowsTo;
  };

  void scanCall(const Expr &node) {
    if (node.kind == ExprKind::CallIndirect) {
      indirectCalls_.push_back(&node);
      flow(*node.operand(0), &node);
    } else if (node.kind == ExprKind::Call) {
      for (uint32_t i = 0; i < node.operandCount; ++i)
        flow(*node.operand(i), &node.function->locals[i]);
    }
  }

  /// Whether `scan` sees everything that the local is given.
  bool isFollowed(LocalId id) const {
    return !(*function_)[id].addressTaken && !isInFormula_ &&
           !(function_->isParameter(id) && tables_.unknownCallers[function_->id]);
  }

  void flow(const Expr &value, Key to) {
    if (value.type->kind != TypeKind::Function)
      return;
    if (value.kind == ExprKind::Null) {
      addNull(to);
    } else if (value.kind == ExprKind::Conditional) {
      flow(*value.operand(1), to);
      flow(*value.operand(2), to);
    } else if (value.kind == ExprKind::Local && isFollowed(value.local)) {
      holders_[&(*function_)[value.local]].flowsTo.push_back(to);
    } else if (value.kind == ExprKind::Global && value.global->value &&
               !value.global->variable.isMutable) {
      flow(*value.global->value, to);
    } else {
      add(to, value.kind == ExprKind::FunctionAddress ? value.function : nullptr);
    }
  }

  void addNull(Key key) {
    if (!std::exchange(holders_[key].mayBeNull, true))
      changed_.push_back(key);
  }

  void add(Key key, Function *target) {
    Holder &holder = holders_[key];
    if (holder.isSet && (!holder.only || holder.only == target))
      return;
    holder.only = std::exchange(holder.isSet, true) ? nullptr : target;
    changed_.push_back(key);
  }

  const ProgramFacts &tables_;
  const Function *function_ = nullptr;
  /// A formula has locals that no statement declares.
  bool isInFormula_ = false;
  llvm::DenseMap<Key, Holder> holders_;
  llvm::SmallVector<Key> changed_;
  std::vector<const Expr *> indirectCalls_;
};

} // namespace

void findKnownCallbacks(ProgramFacts &tables, Arena &arena) {
  CallbackFinder finder(tables);
  for (const auto &function : tables.program.functions)
    finder.scan(*function);
  finder.solve();
  Builder builder(tables.program.types, arena);
  for (const Expr *call : finder.indirectCalls())
    if (Function *target = finder.targetOf(call))
      tables.directCalls[call] = {builder.call(*target, call->operands().drop_front(), call->range),
                                  finder.mayBeNull(call)};
}

} // namespace kc::facts
