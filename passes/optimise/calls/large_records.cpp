#include "passes/optimise/calls/large_records.h"

#include "ast/core/layout.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallBitVector.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// Up to here, a copy is two vector moves.
constexpr uint32_t largestCopiedBytes = 32;

/// The local that holds a place, also as an element of an array inside it.
std::optional<LocalId> holderOf(Expr *place) {
  const Expr &root = *rootOfPlace(place);
  if (root.kind == ExprKind::Index && root.operand(0)->kind == ExprKind::Decay)
    return holderOf(root.operand(0)->operand(0));
  return root.kind == ExprKind::Local ? std::optional(root.local) : std::nullopt;
}

/// How a function uses its locals, other than by reading them and their parts.
struct LocalUses {
  explicit LocalUses(const Function &function);
  void findPointers(const Expr &expr);

  llvm::BitVector pointedTo;
  llvm::BitVector assigned;
};

void LocalUses::findPointers(const Expr &expr) {
  if (expr.kind == ExprKind::AddressOf || expr.kind == ExprKind::Decay)
    if (const auto local = holderOf(expr.operand(0)))
      pointedTo.set(indexOf(*local));
  for (const Expr *operand : expr.operands()) {
    const bool isOnlyIndexed = expr.kind == ExprKind::Index && operand->kind == ExprKind::Decay;
    findPointers(isOnlyIndexed ? *operand->operand(0) : *operand);
  }
}

LocalUses::LocalUses(const Function &function)
    : pointedTo(static_cast<unsigned>(function.locals.size())), assigned(pointedTo) {
  walkStatements(function.body, [&](const Stmt &stmt) {
    forEachOperand(stmt, [&](const Expr *operand) { findPointers(*operand); });
    if (stmt.kind == StmtKind::Restart)
      assigned.set(0, function.parameterCount);
    else if (const auto *assign = stmt.dynCast<Assign>())
      if (const auto local = holderOf(assign->place))
        assigned.set(indexOf(*local));
  });
}

class RecordPasser {
public:
  explicit RecordPasser(Editor &editor)
      : editor_(editor), program_(editor.program), builder_(editor.builder) {}

  void run();

private:
  void findCandidates(const Function &function);
  bool isStable(Expr *argument, const Expr &call, const LocalUses &uses) const;
  /// Null unless it is a call of a candidate.
  llvm::SmallBitVector *chosenIn(const Expr &node);
  void checkCalls(Function &caller);
  void passAddresses(Function &caller);
  void receiveAddresses(Function &callee, const llvm::SmallBitVector &parameters);

  Editor &editor_;
  Program &program_;
  Builder &builder_;
  Layout layout_;
  /// By function id: the parameters to pass by address.
  llvm::DenseMap<uint32_t, llvm::SmallBitVector> chosen_;
  std::vector<Function *> callers_;
};

void RecordPasser::findCandidates(const Function &function) {
  const auto isLarge = [&](const Variable &parameter) {
    return parameter.type->data && layout_.sizeOf(*parameter.type) > largestCopiedBytes;
  };
  if (function.kind != FunctionKind::Defined || function.alwaysInline || function.isExported() ||
      llvm::none_of(function.parameters(), isLarge) || editor_.facts.hasUnknownCallers(function))
    return;
  const LocalUses uses(function);
  llvm::SmallBitVector &parameters = chosen_[function.id];
  parameters.resize(function.parameterCount);
  for (uint32_t i = 0; i < function.parameterCount; ++i)
    parameters[i] = isLarge(function.locals[i]) && !uses.pointedTo[i] && !uses.assigned[i];
}

bool RecordPasser::isStable(Expr *argument, const Expr &call, const LocalUses &uses) const {
  const Expr &root = *rootOfPlace(argument);
  if (root.kind == ExprKind::Local && !uses.pointedTo[indexOf(root.local)])
    return true;
  if (root.kind == ExprKind::Global) {
    const Global &global = *root.global;
    if (global.attributes.has(AttributeKind::Macro) || global.isExternal)
      return false;
    if (global.value && !global.variable.isMutable && !global.variable.addressTaken)
      return true;
  } else if (root.kind != ExprKind::Index && root.kind != ExprKind::Local) {
    return false;
  }
  const Effects &effects = call.function->effects;
  return !effects.writes && !effects.external && llvm::none_of(call.operands(), containsCall);
}

llvm::SmallBitVector *RecordPasser::chosenIn(const Expr &node) {
  const auto found = node.kind == ExprKind::Call ? chosen_.find(node.function->id) : chosen_.end();
  return found == chosen_.end() ? nullptr : &found->second;
}

void RecordPasser::checkCalls(Function &caller) {
  std::optional<LocalUses> uses;
  walkExprs(caller.body, [&](const Expr &node) {
    llvm::SmallBitVector *chosen = chosenIn(node);
    if (!chosen)
      return;
    if (!uses) {
      uses.emplace(caller);
      callers_.push_back(&caller);
    }
    for (uint32_t i = 0; i < node.operandCount; ++i)
      if ((*chosen)[i] && !isStable(node.operand(i), node, *uses))
        chosen->reset(i);
  });
}

void RecordPasser::receiveAddresses(Function &callee, const llvm::SmallBitVector &parameters) {
  for (const unsigned i : parameters.set_bits()) {
    Variable &parameter = callee.locals[i];
    parameter.type = builder_.types.pointer(PointerKind::ReadOnly, parameter.type);
    parameter.addressTaken = false;
  }
  rewriteExprs(callee.body, [&](Expr *&node) {
    if (node->kind == ExprKind::Local && callee.isParameter(node->local) &&
        parameters[indexOf(node->local)])
      node = builder_.deref(builder_.local(callee, node->local, node->range), node->range);
  });
  callee.effects.reads = true;
  editor_.changed.insert(&callee);
  // They may speak of the record's fields.
  for (Variable &local : callee.locals)
    local.extent = nullptr;
}

void RecordPasser::passAddresses(Function &caller) {
  walkExprs(caller.body, [&](Expr &node) {
    llvm::SmallBitVector *chosen = chosenIn(node);
    if (!chosen)
      return;
    for (const unsigned i : chosen->set_bits()) {
      editor_.changed.insert(&caller);
      Expr *&argument = node.operands()[i];
      if (const auto local = holderOf(argument))
        caller[*local].addressTaken = true;
      const bool isDereference =
          argument->kind == ExprKind::Index && argument->operand(1)->isInteger(0);
      const Type *type = node.function->locals[i].type;
      argument = isDereference
                     ? argument->operand(0)
                     : builder_.expr(ExprKind::AddressOf, type, argument->range, {argument});
    }
  });
}

void RecordPasser::run() {
  for (const auto &function : program_.functions)
    if (function->placement.needed)
      findCandidates(*function);
  if (chosen_.empty())
    return;
  for (const auto &function : program_.functions)
    if (function->placement.needed && function->kind == FunctionKind::Defined)
      checkCalls(*function);
  for (const auto &function : program_.functions)
    if (const auto found = chosen_.find(function->id);
        found != chosen_.end() && found->second.any())
      receiveAddresses(*function, found->second);
  for (Function *caller : callers_)
    passAddresses(*caller);
}

} // namespace

void passLargeRecordsByAddress(Editor &editor) { RecordPasser(editor).run(); }

} // namespace kc::optimisation
