#include "passes/qualifiers/uninitialised.h"

#include "ast/core/walk.h"

#include <deque>

namespace kc::qualifiers {

using namespace core;

namespace {

/// Null for a type that only the user's C defines.
Expr *zeroOf(const Type *type, Range range, Builder &builder) {
  if (type->kind == TypeKind::Scalar)
    return isFloat(type->scalar) ? builder.expr(ExprKind::Float, type, range)
                                 : builder.integer(type, 0, range);
  if (type->isArray()) {
    Expr *element = zeroOf(type->element, range, builder);
    return element ? builder.expr(ExprKind::ArrayRepeat, type, range, {element}) : nullptr;
  }
  if (!type->data)
    return type->kind == TypeKind::Any ? nullptr : builder.expr(ExprKind::Null, type, range);
  if (type->data->cases.empty())
    return nullptr;
  llvm::SmallVector<Expr *> fields;
  for (const Variable &field : type->data->fieldsOf(0))
    if (!fields.emplace_back(zeroOf(field.type, range, builder)))
      return nullptr;
  return builder.construct(type, 0, fields, range);
}

class UninitialisedMemory {
public:
  UninitialisedMemory(Function &function, Builder &builder)
      : function_(function), builder_(builder), owners_(function.locals.size()) {}

  void scan(Block block);

private:
  struct Memory {
    /// Where its declaration takes a value, and that value's type.
    Expr **value;
    const Type *type;
    bool written = false;
  };

  Memory *memoryOf(const Expr *expr) const;
  void declare(LocalId local, Expr *&value, const Type *type);
  void write(const Expr *expr);
  void scanCall(const Expr &call);
  void scanBranches(Stmt &stmt);
  void scanAction(Stmt &stmt);

  Function &function_;
  Builder &builder_;
  std::deque<Memory> memories_;
  /// By local: the memory that it is, or points into.
  std::vector<Memory *> owners_;
  std::vector<Memory *> writes_;
};

UninitialisedMemory::Memory *UninitialisedMemory::memoryOf(const Expr *expr) const {
  switch (expr->kind) {
  case ExprKind::Local: return owners_[indexOf(expr->local)];
  case ExprKind::Index:
  case ExprKind::Field:
  case ExprKind::Cast:
  case ExprKind::AddressOf:
  case ExprKind::Decay:
  case ExprKind::Offset:
  case ExprKind::Slice: return memoryOf(expr->operand(0));
  default: return nullptr;
  }
}

void UninitialisedMemory::declare(LocalId local, Expr *&value, const Type *type) {
  if (!value || value->kind == ExprKind::Undefined)
    owners_[indexOf(local)] = &memories_.emplace_back(Memory{&value, type});
}

void UninitialisedMemory::write(const Expr *expr) {
  Memory *memory = memoryOf(expr);
  if (memory && !std::exchange(memory->written, true))
    writes_.push_back(memory);
}

void UninitialisedMemory::scanCall(const Expr &call) {
  // The type of a function pointer is not at hand, so each of its parameters may be const.
  const auto isPassedAsConst = [&](uint32_t i) {
    return call.kind == ExprKind::CallIndirect ||
           !isWritable(call.function->locals[i].cType()->pointer);
  };
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    Memory *memory = call.operand(i)->type->isPointer() ? memoryOf(call.operand(i)) : nullptr;
    if (memory && !memory->written && isPassedAsConst(i))
      if (Expr *zero = zeroOf(memory->type, call.range, builder_))
        *memory->value = zero;
  }
  for (const Expr *argument : call.operands())
    if (argument->type->isPointer())
      write(argument);
}

/// What one branch writes is still unwritten in the next.
void UninitialisedMemory::scanBranches(Stmt &stmt) {
  std::vector<Memory *> inAnyBranch;
  forEachBlock(stmt, [&](Block branch) {
    const size_t before = writes_.size();
    scan(branch);
    for (; writes_.size() > before; writes_.pop_back()) {
      writes_.back()->written = false;
      inAnyBranch.push_back(writes_.back());
    }
  });
  for (Memory *memory : inAnyBranch)
    if (!std::exchange(memory->written, true))
      writes_.push_back(memory);
}

void UninitialisedMemory::scanAction(Stmt &stmt) {
  switch (stmt.kind) {
  case StmtKind::Declare: {
    auto &declaration = stmt.as<Declare>();
    if (declaration.value && declaration.value->type->isPointer())
      owners_[indexOf(declaration.local)] = memoryOf(declaration.value);
    return declare(declaration.local, declaration.value, function_[declaration.local].type);
  }
  case StmtKind::Allocate: {
    auto &allocation = stmt.as<Allocate>();
    if (allocation.elements.empty() && allocation.storage != Storage::Static)
      declare(allocation.local, allocation.fill, function_[allocation.local].type->element);
    return;
  }
  case StmtKind::Assign: return write(stmt.as<Assign>().place);
  case StmtKind::Blit: return write(stmt.as<Blit>().target);
  case StmtKind::Fill: return write(stmt.as<Fill>().target);
  case StmtKind::Wipe: return write(stmt.as<Wipe>().target);
  case StmtKind::If: return scanBranches(stmt);
  default: forEachBlock(stmt, [&](Block inner) { scan(inner); });
  }
}

void UninitialisedMemory::scan(Block block) {
  for (Stmt *stmt : block) {
    forEachOperand(*stmt, [&](Expr *operand) {
      walkExpr(operand, [&](const Expr &node) {
        if (node.isCall())
          scanCall(node);
      });
    });
    scanAction(*stmt);
  }
}

} // namespace

void zeroWhatIsPassedAsConst(Function &function, Builder &builder) {
  UninitialisedMemory(function, builder).scan(function.body);
}

} // namespace kc::qualifiers
