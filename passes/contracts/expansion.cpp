#include "passes/contracts/expansion.h"

#include "ast/core/formulas.h"
#include "ast/support/analysis_limit.h"
#include "ast/support/limits.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::contracts {

using namespace core;

namespace {

/// A spec that speaks only of values is expanded up to this size, so that the analyses see through
/// it. A larger one stays a call, which means the same.
constexpr AnalysisLimit largestValueSpec{200};
/// A larger value is not repeated at each use, or a chain of `let`s could double at each link.
constexpr size_t largestRepeatedValue = 64;

/// Stops counting once it is past `most`.
size_t sizeOfTree(const Expr *tree, size_t most) {
  size_t nodes = 0;
  anyNode(tree, [&](const Expr &) { return ++nodes > most; });
  return nodes;
}

bool canChange(const Variable &variable) { return variable.isMutable || variable.addressTaken; }

} // namespace

Expr *Expander::formula(const Expr *source) {
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  switch (source->kind) {
  case ExprKind::Local: return variable(source, false);
  case ExprKind::Call: return call(source);
  case ExprKind::Forall:
  case ExprKind::Exists: return quantifier(source);
  case ExprKind::Bind: {
    const Binding bound = binding(source->local, formula(source->operand(0)));
    frame_->bindings[indexOf(source->local)] = bound;
    Expr *body = formula(source->operand(1));
    return underLet(frame_->bindings[indexOf(source->local)], body, source->range);
  }
  default: break;
  }
  const llvm::SaveAndRestore old(inOld_, inOld_ || source->kind == ExprKind::Old);
  const bool takesAddress = source->kind == ExprKind::AddressOf || source->kind == ExprKind::Decay;
  Expr *copy = copyNode(source);
  for (Expr *&operand : copy->operands())
    operand = isSeparationPredicate(*source) ? location(operand)
              : takesAddress                 ? place(operand)
                                             : formula(operand);
  return simplified(copy);
}

Expr *Expander::location(const Expr *source) {
  Expr *made = formula(source);
  // The type is that of the place where the location is written, so a spec's `ref` parameter is
  // one element whatever it is given.
  const bool isOneElement =
      source->kind != ExprKind::Span && source->type->pointer == PointerKind::Reference;
  if (!isOneElement)
    while (made->kind == ExprKind::Cast && made->operand(0)->type->isPointer() &&
           made->type->pointer != PointerKind::Reference)
      made = made->operand(0);
  const Type *integer = builder_.types.scalar(Scalar::Int);
  const auto span = [&](Expr *pointer, Expr *start, Expr *length) {
    return builder_.expr(
        ExprKind::Span, pointer->type, source->range,
        {pointer, builder_.cast(start, integer, {}), builder_.cast(length, integer, {})});
  };
  if (made->kind == ExprKind::Span || made->kind == ExprKind::AddressOf)
    return made;
  const bool isReference = made->type->pointer == PointerKind::Reference;
  if (isReference && isPath(function_, made))
    return made;
  if (isOneElement || isReference)
    return span(made, builder_.integer(integer, 0, {}), builder_.integer(integer, 1, {}));
  if (made->kind == ExprKind::Slice)
    return span(made->operand(0), made->operand(1), made->operand(2));
  return made;
}

Expr *Expander::place(const Expr *source) {
  if (source->kind == ExprKind::Local)
    return variable(source, true);
  if (source->kind != ExprKind::Field)
    return formula(source);
  Expr *copy = copyNode(source);
  copy->operands()[0] = place(source->operand(0));
  return copy;
}

/// A variable holds a copy, so its address is not that of its value.
Expr *Expander::variable(const Expr *source, bool isAddressed) {
  const auto found = frame_->bindings.find(indexOf(source->local));
  if (found == frame_->bindings.end())
    return copyNode(source);
  Binding &bound = found->second;
  if (!bound.isSmall || isAddressed || (inOld_ && bound.dependsOnState))
    return builder_.local(function_, keep(bound), source->range);
  spend(sizeOfTree(bound.value, SIZE_MAX), source->range);
  return builder_.clone(bound.value);
}

Expr *Expander::call(const Expr *source) {
  Expr *copy = copyNode(source);
  for (Expr *&argument : copy->operands())
    argument = formula(argument);
  const SpecSummary *spec = specs_.find(*source->function);
  if (!spec || spec->isRecursive || (!spec->describesMemory && spec->size > largestValueSpec))
    return copy;

  Frame inner{*source->function, Bindings()};
  for (uint32_t i = 0; i < copy->operandCount; ++i)
    inner.bindings[i] = binding(LocalId{i}, copy->operand(i));
  const llvm::SaveAndRestore inside(frame_, &inner);
  Expr *body = formula(formulaOf(inner.owner));
  for (uint32_t i = copy->operandCount; i-- > 0;)
    body = underLet(inner.bindings[i], body, source->range);
  return body;
}

Expr *Expander::quantifier(const Expr *source) {
  Expr *copy = copyNode(source);
  copy->local = keep(frame_->bindings[indexOf(source->local)] = {source->local});
  for (Expr *&operand : copy->operands())
    operand = formula(operand);
  return copy;
}

Expr *Expander::copyNode(const Expr *source) {
  if (frame_ != &outermost_)
    spend(1, source->range);
  Expr *copy = builder_.expr(source->kind, source->type, source->range, source->operands());
  *copy = *source;
  return copy;
}

/// One pointer must have one spelling, or its clauses would not be found to belong together.
Expr *Expander::simplified(Expr *node) const {
  Expr *first = node->operandCount > 0 ? node->operand(0) : nullptr;
  switch (node->kind) {
  case ExprKind::Index:
    return first->kind == ExprKind::AddressOf && node->operand(1)->isInteger(0) ? first->operand(0)
                                                                                : node;
  case ExprKind::Field:
    return first->kind == ExprKind::Construct && first->type->isRecordOrTuple() &&
                   !node->type->isArray()
               ? first->operand(node->member)
               : node;
  case ExprKind::Old:
    return first->kind == ExprKind::Local && function_.isParameter(first->local) &&
                   first->type->isPointer()
               ? first
               : node;
  default: return node;
  }
}

Expander::Binding Expander::binding(LocalId source, Expr *value) const {
  return {.source = source,
          .value = value,
          .isSmall = isPath(function_, value) ||
                     sizeOfTree(value, largestRepeatedValue) <= largestRepeatedValue,
          .dependsOnState = !inOld_ && dependsOnState(value, false)};
}

LocalId Expander::keep(Binding &binding) {
  if (!binding.kept)
    binding.kept =
        frame_ == &outermost_ ? binding.source : function_.addLocal(frame_->owner[binding.source]);
  return *binding.kept;
}

Expr *Expander::underLet(const Binding &binding, Expr *body, Range range) {
  if (!binding.kept)
    return body;
  Expr *let = builder_.expr(ExprKind::Bind, body->type, range, {binding.value, body});
  let->local = *binding.kept;
  return let;
}

bool Expander::dependsOnState(const Expr *value, bool isAddressed) const {
  const auto ofOperands = [&](bool areAddressed) {
    return llvm::any_of(value->operands(),
                        [&](const Expr *operand) { return dependsOnState(operand, areAddressed); });
  };
  switch (value->kind) {
  case ExprKind::Old: return false;
  case ExprKind::Local: return !isAddressed && canChange(function_[value->local]);
  case ExprKind::Global:
    return !isAddressed && (canChange(value->global->variable) || !value->type->isPointer());
  case ExprKind::Index: return !isAddressed || ofOperands(false);
  case ExprKind::Field: return ofOperands(isAddressed);
  case ExprKind::AddressOf:
  case ExprKind::Decay: return ofOperands(true);
  default: return value->isCall() || specs_.summaryOf(*value).describesMemory || ofOperands(false);
  }
}

void Expander::spend(size_t nodes, Range range) {
  addedNodes_ += nodes;
  if (addedNodes_ > limits::expandedFormulas || depth_ > 3 * limits::nesting)
    throw TooLarge{range};
}

} // namespace kc::contracts
