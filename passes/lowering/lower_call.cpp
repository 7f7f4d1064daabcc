// Calls that stay calls.
#include "passes/lowering/body_lowerer.h"

namespace kc::lowering {

using namespace core;

Expr *BodyLowerer::lowerCall(const surface::Call &call, Range range) {
  const auto *name = call.callee->dynCast<surface::Name>();
  const typing::Use *use = name ? frames_.body().useOf(*name) : nullptr;
  if (use && !use->entity)
    return lowerBuiltin(call, *use, range);
  if (auto inlinee = inlineeOf(call, false))
    return expandToValue(*inlinee, call.arguments, range);
  typing::Term *type = frames_.termAt(call.annotation);
  if (!use || !use->entity->isFunction() || call.arguments.size() < type->parameters().size())
    return callIndirect(value(*call.callee), type, call.arguments, range);

  const Instance &callee = instanceOf(*use, range);
  const size_t taken = callee.parameters.size();
  Expr *result = callDirect(callee, call.arguments.take_front(taken), range);
  if (taken == call.arguments.size())
    return result;
  return callIndirect(result, typing::resolved(type->result()), call.arguments.drop_front(taken),
                      range);
}

Types BodyLowerer::typeArgumentsOf(const typing::Use &use, Range range) {
  const auto arguments =
      worker_.workspace.terms.arena.array<const Type *>(use.typeArguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = frames_.lowerType(use.typeArguments[i], range);
  if (!arguments.empty() && !frames_.inExtractedCode())
    worker_.erasedPointers.noteUse(use, frames_.siteAt(range));
  return arguments;
}

const Instance &BodyLowerer::instanceOf(const typing::Use &use, Range range) {
  return catalogue_.instance(*use.entity, typeArgumentsOf(use, range), range, worker_);
}

Expr *BodyLowerer::callDirect(const Instance &callee, surface::Exprs arguments, Range range) {
  llvm::SmallVector<Expr *, 8> values(arguments.size());
  emitter_.inOrder(values, [&](size_t i) { return valueAs(*arguments[i], callee.parameters[i]); });
  llvm::erase_if(values, std::logical_not());
  Expr *call = builder_.expr(ExprKind::Call, callee.result, range, values);
  call->function = callee.function;
  return finishCall(call);
}

Expr *BodyLowerer::callIndirect(Expr *callee, typing::Term *function, surface::Exprs arguments,
                                Range range) {
  const Type *type = frames_.lowerType(function, range);
  const typing::Terms parameters = function->parameters();
  llvm::SmallVector<Expr *, 8> values(std::min(arguments.size(), parameters.size()) + 1);
  emitter_.inOrder(values, [&](size_t i) {
    return i == 0 ? converter_.convert(callee, type, range)
                  : valueAs(*arguments[i - 1], frames_.lowerType(parameters[i - 1], range));
  });
  // Typing allows too few arguments only where they are all erased.
  if (arguments.size() < parameters.size())
    return values.front();
  llvm::erase_if(values, std::logical_not());

  const bool known = values.front()->kind == ExprKind::FunctionAddress;
  Expr *call = builder_.expr(known ? ExprKind::Call : ExprKind::CallIndirect, type->element, range,
                             llvm::ArrayRef<Expr *>(values).drop_front(known ? 1 : 0));
  if (known)
    call->function = values.front()->function;
  if (arguments.size() == parameters.size())
    return finishCall(call);
  return callIndirect(call, typing::resolved(function->result()),
                      arguments.drop_front(parameters.size()), range);
}

Expr *BodyLowerer::finishCall(Expr *call) {
  // KaRaMeL's users may complete an abstract struct in a header of their own.
  if (!frames_.inExtractedCode()) {
    catalogue_.types.requireDefined(call->type, call->range);
    for (const Expr *argument : call->operands())
      catalogue_.types.requireDefined(argument->type, argument->range);
  }
  if (!call->type->isUnit())
    return call;
  converter_.discard(call);
  return nullptr;
}

Expr *BodyLowerer::addressOf(const Instance &function, Range range) {
  llvm::SmallVector<const Type *, 8> parameters(function.parameters.begin(),
                                                function.parameters.end());
  llvm::erase_if(parameters, std::mem_fn(&Type::isUnit));
  Expr *address = builder_.expr(ExprKind::FunctionAddress,
                                builder_.types.function(parameters, function.result), range);
  address->function = function.function;
  worker_.addressedFunctions.push_back(function.function);
  return address;
}

} // namespace kc::lowering
