#include "passes/optimise/loops/recursion.h"

#include "passes/optimise/analysis/canonical.h"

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

/// The parameter that the test compares and the call changes. Null if there is none.
const Expr *counterOf(const Expr &test, const Restart &restart) {
  for (const Expr *side : test.operands())
    if (side->kind == ExprKind::Local && indexOf(side->local) < restart.arguments.size() &&
        !restart.arguments[indexOf(side->local)]->isLocal(side->local))
      return side;
  return nullptr;
}

/// Assigns the parameters all at once, and the counter last. Returns false if
/// one that changes is not a plain scalar.
bool addSteps(const Restart &restart, const Expr *counter, Statements &iteration, Editor &editor) {
  Statements steps;
  Stmt *last = nullptr;
  for (uint32_t i = 0; i < restart.arguments.size(); ++i) {
    const LocalId parameter{i};
    Expr *value = restart.arguments[i];
    if (value->isLocal(parameter))
      continue;
    if (value->type->kind != TypeKind::Scalar || editor.function()[parameter].addressTaken)
      return false;
    editor.function()[parameter].isMutable = true;
    const Range range = value->range;
    const bool isCounter = counter && counter->isLocal(parameter);
    const std::optional<Canonical> step = matchBinary(*value, Operator::Add);
    // A counter's own step reads nothing that the other assignments change.
    if (!isCounter || !step || !step->lhs->isLocal(parameter) ||
        step->rhs->kind != ExprKind::Integer) {
      const LocalId next = editor.addLocal("", value->type, range);
      iteration.push_back(editor.builder.stmt(Declare{range, next, value}));
      value = editor.use(next, range);
    }
    (isCounter ? last : steps.emplace_back()) =
        editor.builder.stmt(Assign{range, editor.use(parameter, range), value});
  }
  llvm::append_range(iteration, steps);
  if (last)
    iteration.push_back(last);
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
  Statements iteration = sideOf(body, repeatsIfTrue);
  if (condition->kind != ExprKind::Binary || !endsInRestart(iteration))
    return std::nullopt;
  Statements exit = sideOf(body, !repeatsIfTrue);
  const bool exitRestarts =
      anyStatementIn(exit, [](const Stmt &stmt) { return stmt.kind == StmtKind::Restart; });
  const Restart &restart = iteration.pop_back_val()->as<Restart>();
  const Expr *counter = counterOf(*condition, restart);
  if (exitRestarts || !addSteps(restart, counter, iteration, editor))
    return std::nullopt;
  Builder &builder = editor.builder;
  Expr *goesOn = repeatsIfTrue ? condition : builder.negation(condition);
  const bool needsCounter =
      !counter || anyNodeIn(exit, [&](const Expr &node) { return sameExpr(&node, counter); });
  return RestatedRecursion{builder.stmt(While{test->range, {}, goesOn, builder.block(iteration)}),
                           exit, needsCounter};
}

} // namespace kc::optimisation
