#include "passes/link/header_globals.h"

#include "ast/core/walk.h"

namespace kc::placement {

using namespace core;

static bool isWritableTable(const Global &global) {
  return global.isArray && isWritable(global.variable.type->pointer) && !global.immutableElements &&
         !global.attributes.has(AttributeKind::Const);
}

/// Any use of a table but to read an element may lead to a write. `isRead` is false for a place
/// that is assigned or whose address is taken.
static void noteUses(const Expr &expr, bool isRead = true) {
  if (expr.kind == ExprKind::Global && isWritableTable(*expr.global))
    expr.global->placement.staticHeader = false;
  const bool readsElement =
      expr.kind == ExprKind::Index && isRead && expr.operand(0)->kind == ExprKind::Global;
  const bool takesAddress = expr.kind == ExprKind::AddressOf || expr.kind == ExprKind::Decay;
  for (const Expr *operand : expr.operands().drop_front(readsElement ? 1 : 0))
    noteUses(*operand, expr.kind == ExprKind::Field ? isRead : !takesAddress);
}

static void noteUses(const Stmt &stmt) {
  const auto *assign = stmt.dynCast<Assign>();
  const auto *blit = stmt.dynCast<Blit>();
  forEachOperand(stmt, [&](const Expr *operand) {
    if (!blit || operand != blit->source || operand->kind != ExprKind::Global)
      noteUses(*operand, !assign || operand != assign->place);
  });
}

void keepOnlyConstantsInHeaders(Program &program) {
  bool hasTables = false;
  for (const auto &global : program.globals) {
    if (!global->isExternal &&
        (!global->value || global->variable.isMutable || global->variable.addressTaken))
      global->placement.staticHeader = false;
    hasTables |= global->placement.staticHeader && isWritableTable(*global);
  }
  if (!hasTables)
    return;
  for (const auto &global : program.globals)
    if (global->value)
      noteUses(*global->value);
  for (const auto &function : program.functions)
    walkStatements(function->body, [](const Stmt &stmt) { noteUses(stmt); });
}

} // namespace kc::placement
