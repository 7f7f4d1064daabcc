// Contracts. A formula is lowered as code is, and its statements then fold into one expression.
#include "ast/support/limits.h"
#include "passes/lowering/body_lowerer.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::lowering {

using namespace core;
using surface::Builtin;
using surface::ClauseKind;

Expr *BodyLowerer::formula(const Source &source, const Type *type) {
  if (type->isUnit())
    return nullptr;
  const llvm::SaveAndRestore inside(frames_.inFormula, true);
  return asFormula(emitter_.nested([&] {
                             into(source, {Destination::Kind::Return, type});
                           })
                       .block,
                   type);
}

Expr *BodyLowerer::asFormula(Block block, const Type *type) {
  Stmt &last = *block.back();
  Expr *result = nullptr;
  if (const auto *choice = last.dynCast<If>(); choice && !choice->otherwise.empty()) {
    result = asFormula(choice->otherwise, type);
    for (const Branch &branch : llvm::reverse(choice->branches))
      result = builder_.expr(ExprKind::Conditional, type, last.range,
                             {branch.condition, asFormula(branch.body, type), result});
  } else {
    result = last.kind == StmtKind::Return ? last.as<Return>().value
                                           : converter_.undefined(type, last.range);
  }
  if (block.size() > limits::nesting)
    frames_.fail(DiagnosticKind::Limit, last.range,
                 fmt::format("a formula has at most {} `let`s", limits::nesting));
  for (Stmt *statement : llvm::reverse(block.drop_back())) {
    const auto *declare = statement->dynCast<Declare>();
    if (!declare || !declare->value)
      frames_.fail(DiagnosticKind::Contract, statement->range,
                   "a formula must be a pure expression");
    result = builder_.expr(ExprKind::Bind, type, statement->range, {declare->value, result});
    result->local = declare->local;
  }
  return result;
}

// An operand wraps only where the operator says so, or where a mask drops its high bits anyway.
Expr *BodyLowerer::lowerMachineOperator(const surface::Binary &binary, const Type *type,
                                        Range range) {
  Expr *lhs = integer(*binary.lhs);
  Expr *rhs = integer(*binary.rhs);
  const bool wraps = binary.op <= Operator::WrappingMultiply;
  const bool masks = binary.op == Operator::BitAnd && isUnsigned(type->scalar);
  const bool masksRight = masks && alwaysFits(*lhs, type->scalar);
  const auto operand = [&](Expr *value, const Type *as, bool mayWrap) {
    return mayWrap ? builder_.cast(value, as, value->range)
                   : converter_.convert(value, as, value->range);
  };
  lhs = operand(lhs, type, wraps || masks);
  rhs = operand(rhs, isShift(binary.op) ? scalar(Scalar::U32) : type, wraps || masksRight);
  return builder_.binary(binary.op, lhs, rhs, range);
}

Expr *BodyLowerer::lowerPredicate(const surface::Call &call, Builtin builtin, Range range) {
  const Type *boolean = builder_.types.boolean();
  const Source &first = *call.arguments.front();
  if (builtin == Builtin::Old) {
    // What `old` gives of an array is its elements, and not where they are.
    const Type *type = frames_.typeOf(call);
    const llvm::SaveAndRestore atEntry(frames_.inOld, true);
    Expr *operand = converter_.arrayOperand(formula(first, type));
    return operand ? builder_.expr(ExprKind::Old, type, range, {operand}) : nullptr;
  }
  llvm::SmallVector<Expr *, 4> parts;
  if (builtin == Builtin::Disjoint || builtin == Builtin::EqOrDisjoint) {
    for (const Source *location : call.arguments)
      if (Expr *lowered = lowerLocation(*location))
        parts.push_back(lowered);
    if (parts.size() < 2)
      return builder_.boolean(true, range);
    return builder_.expr(builtin == Builtin::Disjoint ? ExprKind::Disjoint : ExprKind::EqOrDisjoint,
                         boolean, range, parts);
  }
  parts.push_back(pointer(first));
  if (!parts.front())
    return builder_.boolean(true, range);
  if (builtin == Builtin::Fresh)
    return builder_.expr(ExprKind::Fresh, boolean, range, parts);
  parts.push_back(integer(*call.arguments[1]));
  return builder_.expr(builtin == Builtin::Valid ? ExprKind::Valid : ExprKind::ValidBytes, boolean,
                       range, parts);
}

Expr *BodyLowerer::lowerLocation(const Source &source) {
  const Range range = frames_.at(source.range);
  if (const auto *span = source.dynCast<surface::Span>()) {
    const auto parts = bufferOperands({span->base, span->start, span->length}, "pii");
    return parts.empty() ? nullptr
                         : builder_.expr(ExprKind::Span, parts.front()->type, range, parts);
  }
  Expr *location = value(source);
  if (!location || location->type->isPointer())
    return location;
  if (location->type->isArray())
    return emitter_.decay(location);
  // Naming a variable as a location gives nothing its address, so it is not marked as taken.
  return builder_.expr(ExprKind::AddressOf,
                       builder_.types.pointer(PointerKind::Reference, location->type), range,
                       {location});
}

Expr *BodyLowerer::lowerQuantifier(const surface::Quantifier &quantifier, Range range) {
  const Type *integer = scalar(Scalar::Int);
  const Type *boolean = builder_.types.boolean();
  Expr *from = valueAs(*quantifier.from, integer);
  Expr *to = valueAs(*quantifier.to, integer);
  const LocalId variable = function_.addLocal({.name = quantifier.variable.name,
                                               .type = integer,
                                               .range = frames_.at(quantifier.variable.range)});
  frames_.bindingOf(quantifier.annotation) = bound(variable);
  Expr *made = builder_.expr(quantifier.universal ? ExprKind::Forall : ExprKind::Exists, boolean,
                             range, {from, to, formula(*quantifier.body, boolean)});
  made->local = variable;
  return made;
}

Contract BodyLowerer::lowerClauses(llvm::ArrayRef<const surface::Clause *> clauses) {
  const llvm::SaveAndRestore inside(frames_.inFormula, true);
  Contract contract;
  std::array<llvm::SmallVector<Clause, 4>, static_cast<size_t>(ClauseKind::Invariant) + 1> byKind;
  for (const surface::Clause *clause : clauses) {
    const Range range = frames_.at(clause->range);
    if (clause->kind == ClauseKind::Modifies && !contract.modifiesClause)
      contract.modifiesClause = range;
    if (clause->kind == ClauseKind::Separate)
      contract.separateClause = range;
    for (const Source *operand : clause->operands) {
      Expr *lowered = nullptr;
      if (clause->kind != ClauseKind::Modifies && clause->kind != ClauseKind::Frees)
        lowered = formula(
            *operand, scalar(clause->kind == ClauseKind::Decreases ? Scalar::Int : Scalar::Bool));
      else if (!emitter_.nested([&] { lowered = lowerLocation(*operand); }).block.empty())
        frames_.fail(DiagnosticKind::Contract, operand->range,
                     "a location cannot declare variables");
      if (lowered)
        byKind[static_cast<size_t>(clause->kind)].push_back({lowered, range});
    }
  }
  const auto all = [&](ClauseKind kind) {
    return builder_.arena.copy(byKind[static_cast<size_t>(kind)]);
  };
  contract.preconditions = all(ClauseKind::Requires);
  contract.postconditions = all(ClauseKind::Ensures);
  contract.invariants = all(ClauseKind::Invariant);
  contract.modifies = all(ClauseKind::Modifies);
  contract.frees = all(ClauseKind::Frees);
  contract.decreases = all(ClauseKind::Decreases);
  return contract;
}

const Contract *BodyLowerer::lowerLoopClauses(llvm::ArrayRef<surface::Clause> clauses) {
  if (clauses.empty())
    return nullptr;
  llvm::SmallVector<const surface::Clause *, 8> each;
  for (const surface::Clause &clause : clauses)
    each.push_back(&clause);
  return builder_.arena.make<Contract>(lowerClauses(each));
}

} // namespace kc::lowering
