#include "passes/tidy/tail_calls.h"

#include "ast/core/builder.h"
#include "ast/core/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace kc {

using namespace core;

namespace {

/// What the function still does once a statement has run.
struct Remainder {
  enum class Kind : uint8_t { Work, ReturnsNothing, ReturnsLocal };
  Kind kind = Kind::Work;
  LocalId local{};

  static Remainder returning(const Expr *value) {
    if (!value)
      return {Kind::ReturnsNothing};
    return value->kind == ExprKind::Local ? Remainder{Kind::ReturnsLocal, value->local}
                                          : Remainder{};
  }
  bool returns(LocalId id) const { return kind == Kind::ReturnsLocal && local == id; }
};

/// The expression whose value the function returns after this statement, with nothing else to do.
Expr *returnedBy(const Stmt &stmt, Remainder after) {
  if (const auto *exit = stmt.dynCast<Return>())
    return exit->value;
  if (const auto *evaluate = stmt.dynCast<Evaluate>())
    return after.kind == Remainder::Kind::ReturnsNothing ? evaluate->expr : nullptr;
  if (const auto *declare = stmt.dynCast<Declare>())
    return after.returns(declare->local) ? declare->value : nullptr;
  const auto *assign = stmt.dynCast<Assign>();
  if (assign && assign->place->kind == ExprKind::Local && after.returns(assign->place->local))
    return assign->value;
  return nullptr;
}

class TailCalls {
public:
  TailCalls(Function &function, const Facts &facts, Builder &builder)
      : function_(function), facts_(facts), builder_(builder) {}

  void rewrite(Block &block, Remainder after);

private:
  bool endsInOwnCall(const Expr &value) const;
  Stmt *exitWith(Expr *value);
  Stmt *choose(Expr *condition, Expr *ifTrue, Expr *ifFalse, Range range);

  Function &function_;
  const Facts &facts_;
  Builder &builder_;
};

bool TailCalls::endsInOwnCall(const Expr &value) const {
  if (value.kind == ExprKind::Conditional)
    return endsInOwnCall(*value.operand(1)) || endsInOwnCall(*value.operand(2));
  if (value.kind == ExprKind::Binary && isShortCircuit(value.op))
    return endsInOwnCall(*value.operand(1));
  // A restart ends the frame, so the next iteration must not be able to reach it.
  return value.kind == ExprKind::Call && value.function == &function_ &&
         !facts_.reachesOwnFrame(function_, &value);
}

Stmt *TailCalls::choose(Expr *condition, Expr *ifTrue, Expr *ifFalse, Range range) {
  const std::array branches{Branch{condition, builder_.block({exitWith(ifTrue)})}};
  return builder_.stmt(
      If{range, builder_.arena.copy(branches), builder_.block({exitWith(ifFalse)})});
}

Stmt *TailCalls::exitWith(Expr *value) {
  const Range range = value->range;
  if (!endsInOwnCall(*value))
    return builder_.stmt(Return{range, value});
  if (value->kind == ExprKind::Call)
    return builder_.stmt(Restart{range, value->operands()});
  if (value->kind == ExprKind::Conditional)
    return choose(value->operand(0), value->operand(1), value->operand(2), range);
  const bool isOr = value->op == Operator::Or;
  // The call must stay in the branch that an `#if` guards.
  if (!isOr && mentionsIfDef(value->operand(0)))
    return choose(value->operand(0), value->operand(1), builder_.boolean(false, range), range);
  Expr *decided = isOr ? value->operand(0) : builder_.negation(value->operand(0));
  return choose(decided, builder_.boolean(isOr, range), value->operand(1), range);
}

void TailCalls::rewrite(Block &block, Remainder after) {
  for (size_t i = block.size(); i-- > 0;) {
    Stmt &stmt = *block[i];
    if (stmt.kind == StmtKind::Comment || stmt.kind == StmtKind::Assert ||
        stmt.kind == StmtKind::Assume)
      continue;
    const bool isLoop = stmt.kind == StmtKind::While || stmt.kind == StmtKind::For;
    forEachBlock(stmt, [&](Block &inner) { rewrite(inner, isLoop ? Remainder{} : after); });

    Expr *value = returnedBy(stmt, after);
    if (value && endsInOwnCall(*value)) {
      block[i] = exitWith(value);
      block = block.take_front(i + 1);
    }
    after = value || stmt.kind == StmtKind::Return ? Remainder::returning(value) : Remainder{};
  }
}

} // namespace

void turnTailCallsIntoLoops(Program &program, const Facts &facts) {
  Builder builder(program.types, program.arenas.add());
  for (const auto &function : program.functions) {
    if (function->kind != FunctionKind::Defined || !function->placement.needed)
      continue;
    const Remainder atEnd =
        function->result().type->isUnit() ? Remainder::returning(nullptr) : Remainder{};
    TailCalls(*function, facts, builder).rewrite(function->body, atEnd);
  }
}

} // namespace kc
