#include "passes/optimise/editing/copier.h"

#include "ast/core/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

bool isStraight(const Stmt &stmt) {
  switch (stmt.kind) {
  case StmtKind::Declare:
  case StmtKind::Assign:
  case StmtKind::Evaluate:
  case StmtKind::If:
  case StmtKind::Scope:
  case StmtKind::Comment: return true;
  default: return false;
  }
}

void renameLocals(Expr *expr, const Renaming &renaming) {
  walkExpr(expr, [&](Expr &node) {
    if (node.kind != ExprKind::Local)
      return;
    if (const auto found = renaming.find(indexOf(node.local)); found != renaming.end())
      node.local = found->second;
  });
}

Expr *Copier::copy(const Expr *expr) {
  if (!expr)
    return nullptr;
  Expr *copied = builder_.clone(expr);
  renameLocals(copied, renaming);
  return copied;
}

Stmt *Copier::copy(const Stmt &stmt) {
  if (const auto *declare = stmt.dynCast<Declare>()) {
    Expr *value = copy(declare->value);
    const LocalId local = redeclare_(declare->local, value);
    renaming[indexOf(declare->local)] = local;
    return builder_.stmt(Declare{stmt.range, local, value});
  }
  if (const auto *assign = stmt.dynCast<Assign>())
    return builder_.stmt(Assign{stmt.range, copy(assign->place), copy(assign->value)});
  if (const auto *evaluate = stmt.dynCast<Evaluate>())
    return builder_.stmt(Evaluate{stmt.range, copy(evaluate->expr)});
  if (const auto *exit = stmt.dynCast<Return>())
    return builder_.stmt(Return{stmt.range, copy(exit->value)});
  if (const auto *remark = stmt.dynCast<Comment>())
    return builder_.stmt(*remark);
  if (const auto *loop = stmt.dynCast<For>()) {
    const LocalId index = redeclare_(loop->index, nullptr);
    renaming[indexOf(loop->index)] = index;
    return builder_.stmt(
        For{stmt.range, index, copy(loop->from), copy(loop->to), copy(loop->body)});
  }
  const auto &choice = stmt.as<If>();
  const llvm::MutableArrayRef<Branch> branches = builder_.arena.copy(choice.branches);
  for (Branch &branch : branches)
    branch = {copy(branch.condition), copy(branch.body)};
  return builder_.stmt(If{stmt.range, branches, copy(choice.otherwise)});
}

Block Copier::copy(Block block) {
  Statements copied;
  for (const Stmt *stmt : block) {
    // Such code allocates no buffer, so its scopes need not end.
    if (const auto *scope = stmt->dynCast<Scope>())
      llvm::append_range(copied, copy(scope->body));
    else
      copied.push_back(copy(*stmt));
  }
  return builder_.block(copied);
}

} // namespace kc::optimisation
