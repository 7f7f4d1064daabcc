#include "passes/tidy/body.h"

#include "ast/core/walk.h"

namespace kc::tidying {

using namespace core;

void Body::survey() {
  usage_.assign(function->locals.size(), {});
  hasTemporaries = hasLateValues = hasBranches = hasStackMemory = hasOrderedOperands = false;
  mayHaveUnusedCode = function->mayRestart = function->mayCastOrResize = false;
  llvm::SmallVector<LocalId, 32> declared;
  walkStatements(function->body, [&](Stmt &stmt) {
    surveyStatement(stmt);
    if (const std::optional<LocalId> local = declaredLocal(stmt))
      declared.push_back(*local);
  });
  for (const LocalId local : declared) {
    mayHaveUnusedCode |= (*this)[local].reads == 0;
    hasTemporaries |= isTemporary(local);
  }
  mayHaveUnusedCode |= hasBranches || hasStackMemory;
}

void Body::surveyStatement(Stmt &stmt) {
  switch (stmt.kind) {
  case StmtKind::Assign: {
    const Expr *root = rootOfPlace(stmt.as<Assign>().place);
    if (root->kind != ExprKind::Local)
      break;
    ++(*this)[root->local].assignments;
    mayHaveUnusedCode = true;
    return surveyExpr(*stmt.as<Assign>().value);
  }
  case StmtKind::Declare: hasLateValues |= !stmt.as<Declare>().value; break;
  case StmtKind::Allocate:
    (*this)[stmt.as<Allocate>().local].isBuffer = stmt.as<Allocate>().storage != Storage::Heap;
    hasStackMemory |= stmt.as<Allocate>().storage == Storage::Stack;
    break;
  case StmtKind::Reallocate: function->mayCastOrResize = true; break;
  case StmtKind::Restart:
    function->mayRestart = true;
    for (uint32_t i = 0; i < function->parameterCount; ++i)
      usage_[i].assignments += !stmt.as<Restart>().arguments[i]->isLocal(LocalId{i});
    break;
  case StmtKind::If: hasBranches = true; break;
  case StmtKind::For:
  case StmtKind::Evaluate: mayHaveUnusedCode = true; break;
  default: break;
  }
  forEachOperand(stmt, [&](const Expr *operand) { surveyExpr(*operand); });
}

void Body::surveyExpr(const Expr &expr) {
  if (expr.kind == ExprKind::Local) {
    ++(*this)[expr.local].reads;
    return;
  }
  hasOrderedOperands |=
      expr.isCall() || expr.type->is(Scalar::Checked) || expr.kind == ExprKind::ArrayRepeat;
  if (expr.kind == ExprKind::Cast && expr.type->isPointer())
    function->mayCastOrResize = true;
  if (expr.kind == ExprKind::AddressOf || expr.kind == ExprKind::Decay)
    if (const Expr *root = rootOfPlace(expr.operand(0)); root->kind == ExprKind::Local)
      (*this)[root->local].addressTaken = hasStackMemory = true;
  for (const Expr *operand : expr.operands())
    surveyExpr(*operand);
}

bool Body::isTemporary(LocalId local) const {
  return !function->isParameter(local) && (*function)[local].name.empty();
}

LocalId Body::addTemporary(const Type *type, Range range) {
  usage_.push_back({.reads = 1});
  return function->addLocal({.type = type, .range = range});
}

Stmt *Body::assign(LocalId local, Expr *value, Range range) {
  (*function)[local].isMutable = true;
  ++(*this)[local].assignments;
  return builder.stmt(Assign{range, read(local, range), value});
}

Stmt *Body::ifElse(Expr *condition, Block then, Block otherwise, Range range) {
  const auto branches = builder.arena.array<Branch>(1);
  branches[0] = {condition, then};
  return builder.stmt(If{range, branches, otherwise});
}

Block Body::takeBlock(size_t first, Block old) {
  const auto taken = llvm::ArrayRef<Stmt *>(statements).drop_front(first);
  Block block = old.take_front(taken.size());
  if (taken.size() > old.size())
    block = builder.block(taken);
  else
    llvm::copy(taken, block.begin());
  statements.resize(first);
  return block;
}

} // namespace kc::tidying
