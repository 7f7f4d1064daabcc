#include "ast/core/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/bit.h>

#include <algorithm>

namespace kc::core {

std::optional<LocalId> declaredLocal(const Stmt &stmt) {
  switch (stmt.kind) {
  case StmtKind::Declare: return stmt.as<Declare>().local;
  case StmtKind::Allocate: return stmt.as<Allocate>().local;
  case StmtKind::Reallocate: return stmt.as<Reallocate>().local;
  case StmtKind::For: return stmt.as<For>().index;
  default: return std::nullopt;
  }
}

bool fallsThrough(Block block) {
  if (block.empty())
    return true;
  const Stmt &last = *block.back();
  switch (last.kind) {
  case StmtKind::Return:
  case StmtKind::Restart:
  case StmtKind::Break:
  case StmtKind::Continue:
  case StmtKind::Abort: return false;
  case StmtKind::If:
    return fallsThrough(last.as<If>().otherwise) ||
           llvm::any_of(last.as<If>().branches,
                        [](const Branch &b) { return fallsThrough(b.body); });
  case StmtKind::Scope: return fallsThrough(last.as<Scope>().body);
  default: return true;
  }
}

static bool samePayload(const Expr &a, const Expr &b) {
  switch (a.kind) {
  case ExprKind::Integer: return a.bits() == b.bits();
  case ExprKind::Float: return llvm::bit_cast<uint64_t>(a.real) == llvm::bit_cast<uint64_t>(b.real);
  case ExprKind::String: return a.text == b.text;
  case ExprKind::SizeOf: return a.measured == b.measured;
  case ExprKind::Local:
  case ExprKind::Forall:
  case ExprKind::Exists:
  case ExprKind::Bind: return a.local == b.local;
  case ExprKind::Global: return a.global == b.global;
  case ExprKind::FunctionAddress:
  case ExprKind::Call: return a.function == b.function;
  case ExprKind::Field:
  case ExprKind::IsCase:
  case ExprKind::Construct: return a.member == b.member;
  case ExprKind::Unary:
  case ExprKind::Binary: return a.op == b.op;
  default: return true;
  }
}

bool sameExpr(const Expr *a, const Expr *b) {
  return a->kind == b->kind && a->type == b->type && samePayload(*a, *b) &&
         std::ranges::equal(a->operands(), b->operands(), sameExpr);
}

bool isLiteral(const Expr *expr) {
  switch (expr->kind) {
  case ExprKind::Integer:
  case ExprKind::Float:
  case ExprKind::String:
  case ExprKind::Null:
  case ExprKind::FunctionAddress: return true;
  case ExprKind::Construct:
  case ExprKind::ArrayValue:
  case ExprKind::ArrayRepeat: return llvm::all_of(expr->operands(), isLiteral);
  default: return false;
  }
}

} // namespace kc::core
