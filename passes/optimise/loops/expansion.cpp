#include "passes/optimise/loops/expansion.h"

#include "passes/optimise/analysis/loop_summary.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr AnalysisLimit mostExpansionNodes{600};

bool returnsOnlyAtEnd(const Function &function) {
  return !anyStatementIn(function.body, [&](const Stmt &stmt) {
    return stmt.kind == StmtKind::Return && &stmt != function.body.back();
  });
}

bool isExpandable(const Expr &node, Editor &editor) {
  return node.kind == ExprKind::Call &&
         editor.callees.canRepeatIn(*node.function, editor.function()) &&
         llvm::none_of(node.function->locals, [](const Variable &v) { return v.addressTaken; }) &&
         returnsOnlyAtEnd(*node.function);
}

bool mayHaveEffect(const Expr *expr) {
  return anyNode(expr, [](const Expr &node) {
    if (node.kind != ExprKind::Call)
      return node.kind == ExprKind::CallIndirect;
    const Effects &effects = node.function->effects;
    return effects.writes || effects.external || effects.mayNotReturn;
  });
}

class Expander {
public:
  explicit Expander(Editor &editor) : editor_(editor), builder_(editor.builder) {}

  Block expand(Block block);

private:
  void expand(Stmt &stmt, Statements &out);
  void expandReaders(Expr *&expr, Statements &out);
  void expandWhole(Expr *&expr, Statements &out);
  Expr *expandCall(Expr &call, Statements &out);
  bool admits(const Expr &node);

  Editor &editor_;
  Builder &builder_;
  uint32_t addedNodes_ = 0;
};

bool Expander::admits(const Expr &node) {
  return addedNodes_ <= mostExpansionNodes && isExpandable(node, editor_);
}

/// Gives the value of the call, which is null for unit.
Expr *Expander::expandCall(Expr &call, Statements &out) {
  const Function &callee = *call.function;
  const Range range = call.range;
  addedNodes_ += editor_.callees.sizeOf(callee);
  const auto addLocal = [&](const Variable &like, const Expr *value) {
    const LocalId local = editor_.addLocal(like);
    if (value && !like.isMutable)
      editor_.setSource(local, value);
    return local;
  };
  const auto redeclare = [&](LocalId local, const Expr *value) {
    return addLocal(callee[local], value);
  };
  Copier copier(builder_, redeclare);
  Statements body;
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    const LocalId local =
        addLocal({.type = callee.locals[i].type, .range = range}, call.operand(i));
    copier.renaming[i] = local;
    body.push_back(builder_.stmt(Declare{range, local, call.operand(i)}));
  }
  llvm::append_range(body, copier.copy(callee.body));

  Expr *returned = nullptr;
  if (!body.empty() && body.back()->kind == StmtKind::Return)
    returned = body.pop_back_val()->as<Return>().value;
  Expr *result = nullptr;
  if (returned && call.type->isUnit()) {
    body.push_back(builder_.stmt(Evaluate{range, returned}));
  } else if (returned) {
    const LocalId local = addLocal({.type = call.type, .range = range}, returned);
    body.push_back(builder_.stmt(Declare{range, local, returned}));
    result = editor_.use(local, range);
  }
  llvm::append_range(out, expand(body));
  return result;
}

/// In an expression with no effect.
void Expander::expandReaders(Expr *&expr, Statements &out) {
  if (admits(*expr)) {
    expr = expandCall(*expr, out);
    return;
  }
  const bool chooses = choosesOperands(*expr);
  for (Expr *&operand : expr->operands().take_front(chooses ? 1 : expr->operandCount))
    expandReaders(operand, out);
}

/// For the only expression that a statement evaluates.
void Expander::expandWhole(Expr *&expr, Statements &out) {
  if (admits(*expr))
    expr = expandCall(*expr, out);
  else if (llvm::none_of(expr->operands(), mayHaveEffect))
    expandReaders(expr, out);
}

void Expander::expand(Stmt &stmt, Statements &out) {
  if (auto *declare = stmt.dynCast<Declare>(); declare && declare->value) {
    expandWhole(declare->value, out);
  } else if (auto *evaluate = stmt.dynCast<Evaluate>()) {
    expandWhole(evaluate->expr, out);
    if (!evaluate->expr)
      return;
  } else if (auto *choice = stmt.dynCast<If>()) {
    expandWhole(choice->branches.front().condition, out);
  } else if (auto *assign = stmt.dynCast<Assign>()) {
    if (assign->place->kind == ExprKind::Local) {
      expandWhole(assign->value, out);
    } else if (!mayHaveEffect(assign->place) && !mayHaveEffect(assign->value)) {
      expandReaders(assign->place, out);
      expandReaders(assign->value, out);
    }
  }
  forEachBlock(stmt, [&](Block &inner) { inner = expand(inner); });
  out.push_back(&stmt);
}

Block Expander::expand(Block block) {
  Statements out;
  for (Stmt *stmt : block)
    expand(*stmt, out);
  return builder_.block(out);
}

} // namespace

bool hasSmallCall(const For &loop, Editor &editor) {
  return anyNodeIn(loop.body, [&](const Expr &node) { return isExpandable(node, editor); });
}

void expandCalls(For &loop, Editor &editor) { loop.body = Expander(editor).expand(loop.body); }

} // namespace kc::optimisation
