#include "passes/optimise/recursion.h"

#include "passes/optimise/loop_summary.h"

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

/// Assigns all the copies at once, and last the one that the test compares.
void addSteps(const Restart &restart, const Expr &test, Copier &copier, Statements &turn,
              Editor &editor) {
  Statements steps;
  Stmt *last = nullptr;
  for (uint32_t i = 0; i < restart.arguments.size(); ++i) {
    if (restart.arguments[i]->isLocal(LocalId{i}))
      continue;
    Expr *value = copier.copy(restart.arguments[i]);
    const Range range = value->range;
    const LocalId next = editor.addLocal("", value->type, range);
    const LocalId copy = copier.renaming.lookup(i);
    turn.push_back(editor.builder.stmt(Declare{range, next, value}));
    Stmt *step =
        editor.builder.stmt(Assign{range, editor.use(copy, range), editor.use(next, range)});
    (test.operand(0)->isLocal(copy) ? last : steps.emplace_back()) = step;
  }
  llvm::append_range(turn, steps);
  if (last)
    turn.push_back(last);
}

} // namespace

std::optional<RestatedRecursion> restateRecursion(Editor &editor) {
  Function &function = editor.function();
  const If *test = function.body.empty() ? nullptr : function.body.front()->dynCast<If>();
  if (!test || test->branches.size() != 1 ||
      test->branches.front().condition->kind != ExprKind::Binary)
    return std::nullopt;
  const bool repeatsIfTrue = endsInRestart(sideOf(function.body, true));
  Statements turn = sideOf(function.body, repeatsIfTrue);
  RestatedRecursion restated;
  restated.exit = sideOf(function.body, !repeatsIfTrue);
  size_t restarts = 0;
  if (endsInRestart(turn))
    walkStatements(function.body,
                   [&](const Stmt &stmt) { restarts += stmt.kind == StmtKind::Restart; });
  if (restarts != 1 || endsInRestart(restated.exit))
    return std::nullopt;
  const Restart &restart = turn.pop_back_val()->as<Restart>();
  if (!isStraightTurn(turn, editor))
    return std::nullopt;

  Builder &builder = editor.builder;
  const auto redeclare = [&](LocalId local, const Expr *) { return editor.copyLocal(local); };
  Copier copier(builder, redeclare);
  for (uint32_t i = 0; i < function.parameterCount; ++i) {
    const Variable parameter = function.locals[i];
    if (restart.arguments[i]->isLocal(LocalId{i}))
      continue;
    if (parameter.type->kind != TypeKind::Scalar || parameter.addressTaken)
      return std::nullopt;
    const LocalId copy =
        editor.addLocal(parameter.name.str() + "_now", parameter.type, test->range);
    function[copy].isMutable = true;
    copier.renaming[i] = restated.copies[i] = copy;
    restated.start.push_back(
        builder.stmt(Declare{test->range, copy, editor.use(LocalId{i}, test->range)}));
  }
  Expr *condition = copier.copy(test->branches.front().condition);
  const Block copied = copier.copy(turn);
  turn.assign(copied.begin(), copied.end());
  addSteps(restart, *condition, copier, turn, editor);
  restated.loop = builder.stmt(While{test->range,
                                     {},
                                     repeatsIfTrue ? condition : builder.negation(condition),
                                     builder.block(turn)});
  return restated;
}

void RestatedRecursion::finish(const Statements &turns, Editor &editor) {
  Function &function = editor.function();
  walkStatements(exit, [&](Stmt &stmt) {
    forEachOperand(stmt, [&](Expr *operand) { renameLocals(operand, copies); });
  });
  // They may name the parameters.
  for (Variable &local : llvm::drop_begin(function.locals, function.parameterCount + 1))
    local.extent = nullptr;
  llvm::append_range(start, turns);
  llvm::append_range(start, exit);
  function.body = editor.builder.block(start);
}

} // namespace kc::optimisation
