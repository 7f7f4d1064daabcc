// Traversals and small questions about core trees that need no analysis.
#pragma once

#include "ast/core/program.h"

namespace kc::core {

/// Calls `visit(Expr *&)` on the statement's own expressions, in order. Formulas are left out.
template <typename Visit>
void forEachOperand(Stmt &stmt, Visit &&visit) {
  const auto each = [&](auto *&...slots) { ((slots ? (void)visit(slots) : (void)0), ...); };
  const auto all = [&](llvm::MutableArrayRef<Expr *> slots) {
    for (Expr *&slot : slots)
      visit(slot);
  };
  switch (stmt.kind) {
  case StmtKind::Declare: return each(stmt.as<Declare>().value);
  case StmtKind::Assign: return each(stmt.as<Assign>().place, stmt.as<Assign>().value);
  case StmtKind::Evaluate: return each(stmt.as<Evaluate>().expr);
  case StmtKind::Allocate: {
    auto &s = stmt.as<Allocate>();
    each(s.fill);
    all(s.elements);
    return each(s.count);
  }
  case StmtKind::Reallocate: {
    auto &s = stmt.as<Reallocate>();
    return each(s.pointer, s.fill, s.count, s.oldCount);
  }
  case StmtKind::Free: return each(stmt.as<Free>().pointer);
  case StmtKind::Blit: {
    auto &s = stmt.as<Blit>();
    return each(s.source, s.sourceIndex, s.target, s.targetIndex, s.count);
  }
  case StmtKind::Fill: {
    auto &s = stmt.as<Fill>();
    return each(s.target, s.value, s.count);
  }
  case StmtKind::Wipe: return each(stmt.as<Wipe>().target, stmt.as<Wipe>().count);
  case StmtKind::If:
    for (Branch &branch : stmt.as<If>().branches)
      visit(branch.condition);
    return;
  case StmtKind::While: return each(stmt.as<While>().condition);
  case StmtKind::For: return each(stmt.as<For>().from, stmt.as<For>().to);
  case StmtKind::Return: return each(stmt.as<Return>().value);
  case StmtKind::Restart: return all(stmt.as<Restart>().arguments);
  default: return;
  }
}

template <typename Visit>
void forEachOperand(const Stmt &stmt, Visit &&visit) {
  forEachOperand(const_cast<Stmt &>(stmt), [&](Expr *operand) { visit(operand); });
}

/// Calls `visit(Block &)` on the blocks directly inside the statement.
template <typename Visit>
void forEachBlock(Stmt &stmt, Visit &&visit) {
  switch (stmt.kind) {
  case StmtKind::If:
    for (Branch &branch : stmt.as<If>().branches)
      visit(branch.body);
    visit(stmt.as<If>().otherwise);
    return;
  case StmtKind::While:
    visit(stmt.as<While>().header);
    visit(stmt.as<While>().body);
    return;
  case StmtKind::For: visit(stmt.as<For>().body); return;
  case StmtKind::Scope: visit(stmt.as<Scope>().body); return;
  default: return;
  }
}

template <typename Visit>
void forEachBlock(const Stmt &stmt, Visit &&visit) {
  forEachBlock(const_cast<Stmt &>(stmt), [&](Block block) { visit(block); });
}

/// Calls `visit(Stmt &)` on every statement at any depth, each before those inside it.
template <typename Visit>
void walkStatements(Block block, Visit &&visit) {
  for (Stmt *stmt : block) {
    visit(*stmt);
    forEachBlock(*stmt, [&](Block inner) { walkStatements(inner, visit); });
  }
}

/// Calls `visit(Expr &)` on every node, each after its operands.
template <typename Visit>
void walkExpr(Expr *expr, Visit &&visit) {
  for (Expr *operand : expr->operands())
    walkExpr(operand, visit);
  visit(*expr);
}

/// Calls `visit(Expr &)` on every node that the block evaluates.
template <typename Visit>
void walkExprs(Block block, Visit &&visit) {
  walkStatements(block, [&](Stmt &stmt) {
    forEachOperand(stmt, [&](Expr *operand) { walkExpr(operand, visit); });
  });
}

template <typename Predicate>
bool anyNode(const Expr *expr, Predicate &&holds) {
  if (holds(*expr))
    return true;
  for (const Expr *operand : expr->operands())
    if (anyNode(operand, holds))
      return true;
  return false;
}

inline bool containsCall(const Expr *expr) {
  return anyNode(expr, [](const Expr &node) { return node.isCall(); });
}

inline bool isIfDef(const Expr &node) {
  return node.kind == ExprKind::Global && node.global->isIfDef();
}
inline bool mentionsIfDef(const Expr *condition) { return anyNode(condition, isIfDef); }
inline bool hasIfDefs(const Program &program) {
  return llvm::any_of(program.globals, [](const auto &global) { return global->isIfDef(); });
}

/// The Local, Global or Index that a chain of Fields starts from, or the value that it is part of.
inline Expr *rootOfPlace(Expr *place) {
  while (place->kind == ExprKind::Field)
    place = place->operand(0);
  return place;
}

/// Whether it is a variable, an element, or a field of one.
inline bool isPlace(Expr *expr) {
  const ExprKind root = rootOfPlace(expr)->kind;
  return root == ExprKind::Local || root == ExprKind::Global || root == ExprKind::Index;
}

/// Folding leaves the initialiser of a global in the program, with no statements.
inline bool isFoldedInitializer(const Function &function) {
  return function.kind == FunctionKind::Initializer && function.body.empty();
}

/// The local that the statement declares, if any.
std::optional<LocalId> declaredLocal(const Stmt &stmt);

/// Whether control can reach the end of the block. True where in doubt.
bool fallsThrough(Block block);

/// The same tree, apart from ranges and spelling.
bool sameExpr(const Expr *a, const Expr *b);

/// Made of literals and function addresses only, so that C accepts it as a static initialiser.
bool isLiteral(const Expr *expr);

} // namespace kc::core
