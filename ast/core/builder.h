// Makes core nodes in an arena, for one thread.
#pragma once

#include "ast/core/program.h"

namespace kc::core {

class Builder {
public:
  Builder(TypeTable &types, Arena &arena) : types(types), arena(arena) {}

  TypeTable &types;
  Arena &arena;

  Expr *expr(ExprKind kind, const Type *type, Range range, llvm::ArrayRef<Expr *> operands = {}) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the operands are pointers
    void *memory = arena.allocate(sizeof(Expr) + operands.size() * sizeof(Expr *), alignof(Expr));
    Expr *made = new (memory) Expr(kind, type, range, static_cast<uint32_t>(operands.size()));
    for (size_t i = 0; i < operands.size(); ++i)
      made->operands()[i] = operands[i];
    return made;
  }

  /// `value` is wrapped to the type, unless that is `int`.
  Expr *integer(const Type *type, Bits value, Range range);
  Expr *boolean(bool value, Range range) { return integer(types.boolean(), value ? 1 : 0, range); }
  Expr *local(const Function &function, LocalId id, Range range) {
    Expr *made = expr(ExprKind::Local, function[id].type, range);
    made->local = id;
    return made;
  }
  Expr *global(Global &global, Range range);
  Expr *unary(Operator op, Expr *operand, Range range);
  Expr *binary(Operator op, Expr *lhs, Expr *rhs, Range range) {
    Expr *made =
        expr(ExprKind::Binary, isComparison(op) ? types.boolean() : lhs->type, range, {lhs, rhs});
    made->op = op;
    return made;
  }
  /// The opposite of a condition, without a `!` where a comparison can say it.
  Expr *negation(Expr *condition);
  /// The operand itself if it has the type already; a literal if it is an integer literal.
  Expr *cast(Expr *operand, const Type *type, Range range);
  Expr *index(Expr *pointer, Expr *index, Range range) {
    return expr(ExprKind::Index, pointer->type->element, range, {pointer, index});
  }
  Expr *deref(Expr *pointer, Range range);
  /// A pointer to the first element of an array.
  Expr *decay(Expr *array, Range range, PointerKind kind = PointerKind::Buffer);
  Expr *field(Expr *value, uint32_t field, Range range);
  Expr *isCase(Expr *value, uint32_t caseIndex, Range range);
  Expr *construct(const Type *type, uint32_t caseIndex, llvm::ArrayRef<Expr *> fields, Range range);
  Expr *call(Function &function, llvm::ArrayRef<Expr *> arguments, Range range);
  /// A deep copy.
  Expr *clone(const Expr *original);

  template <typename Statement>
  Statement *stmt(const Statement &statement) {
    return arena.make<Statement>(statement);
  }
  Block block(llvm::ArrayRef<Stmt *> statements) { return arena.copy(statements); }
};

} // namespace kc::core
