// Calls, and the substitution that compiles `@substitute` functions and `fun` arguments away.

#include "passes/lowering/body_lowerer.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::lowering {

using namespace core;

Expr *BodyLowerer::lowerCall(const surface::Call &call, Range range) {
  const auto *name = call.callee->dynCast<surface::Name>();
  const typing::Use *use = name ? frame_->body().useOf(*name) : nullptr;
  if (use && !use->entity)
    return lowerBuiltin(call, *use, range);
  if (auto inlinee = inlineeOf(call, false))
    return expandToValue(*inlinee, call.arguments, range);
  typing::Term *type = termAt(call.annotation);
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
    arguments[i] = lowerType(use.typeArguments[i], range);
  if (!arguments.empty() && !inExtractedCode())
    worker_.erasedPointers.noteUse(use, siteAt(range));
  return arguments;
}

const Instance &BodyLowerer::instanceOf(const typing::Use &use, Range range) {
  return catalogue_.instance(*use.entity, typeArgumentsOf(use, range), range, worker_);
}

Expr *BodyLowerer::callDirect(const Instance &callee, surface::Exprs arguments, Range range) {
  llvm::SmallVector<Expr *, 8> values(arguments.size());
  operands(values, [&](size_t i) { return valueAs(*arguments[i], callee.parameters[i]); });
  llvm::erase_if(values, std::logical_not());
  Expr *call = builder_.expr(ExprKind::Call, callee.result, range, values);
  call->function = callee.function;
  return finishCall(call);
}

Expr *BodyLowerer::callIndirect(Expr *callee, typing::Term *function, surface::Exprs arguments,
                                Range range) {
  const Type *type = lowerType(function, range);
  const typing::Terms parameters = function->parameters();
  llvm::SmallVector<Expr *, 8> values(std::min(arguments.size(), parameters.size()) + 1);
  operands(values, [&](size_t i) {
    return i == 0 ? convert(callee, type, range)
                  : valueAs(*arguments[i - 1], lowerType(parameters[i - 1], range));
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
  if (!inExtractedCode()) {
    catalogue_.types.requireDefined(call->type, call->range);
    for (const Expr *argument : call->operands())
      catalogue_.types.requireDefined(argument->type, argument->range);
  }
  if (!call->type->isUnit())
    return call;
  discard(call);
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

std::optional<Binding> BodyLowerer::closureOf(const Source &source) {
  switch (source.kind) {
  case surface::ExprKind::Ascribe: return closureOf(*source.as<surface::Ascribe>().operand);
  case surface::ExprKind::Cast: return closureOf(*source.as<surface::Cast>().operand);
  case surface::ExprKind::Lambda:
    return Binding{
        .kind = Binding::Kind::Closure, .lambda = &source.as<surface::Lambda>(), .frame = frame_};
  case surface::ExprKind::Name:
    if (!typing::TypedBody::flagged(source) &&
        bindingOf(source.annotation).kind == Binding::Kind::Closure)
      return bindingOf(source.annotation);
    return std::nullopt;
  default: return std::nullopt;
  }
}

// A body with a `return` can only be substituted where it would return from the caller too.
std::optional<BodyLowerer::Inlinee> BodyLowerer::inlineeOf(const surface::Call &call,
                                                           bool inTailPosition) {
  if (inFormula_)
    return std::nullopt;
  if (const std::optional<Binding> closure = closureOf(*call.callee)) {
    const typing::LambdaInfo &info = closure->info();
    if ((info.returnsEarly && !inTailPosition) ||
        closure->lambda->parameters.size() != call.arguments.size())
      return std::nullopt;
    return Inlinee{makeFrame(*closure->lambda, *closure->frame), closure->lambda->body,
                   info.type->result()};
  }

  const auto *name = call.callee->dynCast<surface::Name>();
  const typing::Use *use = name ? frame_->body().useOf(*name) : nullptr;
  if (!use || !use->entity || !use->entity->is(surface::DeclKind::Function))
    return std::nullopt;
  typing::Entity &entity = *use->entity;
  // C has no closures, so only substitution can give a function a `fun` that captures.
  const auto captures = [&](const Source *argument) {
    const std::optional<Binding> closure = closureOf(*argument);
    return closure && closure->info().captures;
  };
  if (!entity.has(AttributeKind::Substitute) &&
      !(entity.has(AttributeKind::Inline) && entity.isDefinedHere() &&
        llvm::any_of(call.arguments, captures)))
    return std::nullopt;
  const typing::TypedBody &body = worker_.checker.bodyOf(entity);
  if (body.failed)
    throw Failure();
  if (frame_->isInside(entity) || (body.returnsEarly && !inTailPosition) ||
      entity.decl->parameters.size() != call.arguments.size())
    return std::nullopt;
  return Inlinee{makeFrame(entity, typeArgumentsOf(*use, call.range)), entity.decl->body,
                 entity.signature.type->result()};
}

void BodyLowerer::expand(Inlinee &inlinee, surface::Exprs arguments, Range range,
                         llvm::function_ref<void()> lowerBody) {
  countSubstitutions(1, range, "calls are substituted into this function");
  Frame &frame = inlinee.frame;
  if (!frame.enclosing) {
    frame.caller = frame_;
    if (frame.entity->module->builtIn)
      frame.borrowedRange = range;
  }
  for (uint32_t i = 0; i < arguments.size(); ++i)
    bindArgument(inlinee, i, *arguments[i]);
  const llvm::SaveAndRestore inside(frame_, &frame);
  lowerBody();
}

Expr *BodyLowerer::expandToValue(Inlinee &inlinee, surface::Exprs arguments, Range range) {
  Expr *result = nullptr;
  expand(inlinee, arguments, range,
         [&] { result = valueAs(*inlinee.body, lowerType(inlinee.result, range)); });
  return asValue(result);
}

void BodyLowerer::bindArgument(Inlinee &inlinee, uint32_t position, const Source &argument) {
  Frame &frame = inlinee.frame;
  const uint32_t local = frame.firstLocal + position;
  const typing::Local &parameter = frame.body().locals[local];
  Binding &binding = frame.bindings[position];
  if (const std::optional<Binding> closure = closureOf(argument); closure && !parameter.isMutable) {
    binding = *closure;
    return;
  }
  const size_t firstFresh = function_.locals.size();
  Expr *given = value(argument);
  const llvm::SaveAndRestore inside(frame_, &frame);
  given = convert(given, lowerType(parameter.type, argument.range), argument.range);
  if (!given)
    return;

  const bool stable = emitter_.isStable(given);
  // A name is worth a variable only where the user wrote it, and uses it more than once.
  const bool named =
      parameter.name != catalogue_.environment.wildcardName && !frame.borrowedRange.known();
  if (parameter.isMutable || (!stable && named && parameter.uses > 1))
    return bindVariable(local, given, given->range, firstFresh);
  if (!stable)
    given = emitter_.copyToTemporary(given);
  if (given->kind != ExprKind::Local) {
    binding = {.kind = Binding::Kind::Constant, .constant = given};
    return;
  }
  binding = bound(given->local);
  if (given->local == unnamedIndex_ && named && parameter.uses != 0)
    function_[given->local].name = parameter.name;
}

} // namespace kc::lowering
