#include "passes/optimise/loops/recursion.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// The statements that run when the first statement's test holds, or else when it fails.
Statements sideOf(Block body, bool holds) {
  const If &test = body.front()->as<If>();
  const Block side = holds ? test.branches.front().body : test.otherwise;
  Statements all(side.begin(), side.end());
  if (fallsThrough(side))
    llvm::append_range(all, body.drop_front());
  return all;
}

bool endsInRestart(const Statements &side) {
  return !side.empty() && side.back()->kind == StmtKind::Restart;
}

/// Assigns the parameters all at once, and last the one that the test compares. Returns false if
/// one that changes is not a plain scalar.
bool addSteps(const Restart &restart, const Expr &test, Statements &turn, Editor &editor) {
  Statements steps;
  Stmt *last = nullptr;
  for (uint32_t i = 0; i < restart.arguments.size(); ++i) {
    const LocalId parameter{i};
    Expr *value = restart.arguments[i];
    if (value->isLocal(parameter))
      continue;
    if (value->type->kind != TypeKind::Scalar || editor.function()[parameter].addressTaken)
      return false;
    const Range range = value->range;
    const LocalId next = editor.addLocal("", value->type, range);
    turn.push_back(editor.builder.stmt(Declare{range, next, value}));
    (test.operand(0)->isLocal(parameter) ? last : steps.emplace_back()) =
        editor.builder.stmt(Assign{range, editor.use(parameter, range), editor.use(next, range)});
  }
  llvm::append_range(turn, steps);
  if (last)
    turn.push_back(last);
  return true;
}

} // namespace

std::optional<RestatedRecursion> restateRecursion(Editor &editor) {
  const Block body = editor.function().body;
  const If *test = body.empty() ? nullptr : body.front()->dynCast<If>();
  if (!test || test->branches.size() != 1)
    return std::nullopt;
  Expr *condition = test->branches.front().condition;
  const bool repeatsIfTrue = endsInRestart(sideOf(body, true));
  Statements turn = sideOf(body, repeatsIfTrue);
  if (condition->kind != ExprKind::Binary || !endsInRestart(turn))
    return std::nullopt;
  Statements exit = sideOf(body, !repeatsIfTrue);
  const bool exitRestarts =
      anyStatementIn(exit, [](const Stmt &stmt) { return stmt.kind == StmtKind::Restart; });
  const Restart &restart = turn.pop_back_val()->as<Restart>();
  if (exitRestarts || !addSteps(restart, *condition, turn, editor))
    return std::nullopt;
  Builder &builder = editor.builder;
  Expr *goesOn = repeatsIfTrue ? condition : builder.negation(condition);
  const Expr *counter = condition->operand(0);
  const bool needsCounter =
      counter->kind != ExprKind::Local ||
      anyNodeIn(exit, [&](const Expr &node) { return sameExpr(&node, counter); });
  return RestatedRecursion{builder.stmt(While{test->range, {}, goesOn, builder.block(turn)}), exit,
                           needsCounter};
}

} // namespace kc::optimisation
