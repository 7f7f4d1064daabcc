// The substitution that compiles `@substitute` declarations and `fun` arguments away.
#include "ast/support/limits.h"
#include "passes/lowering/body_lowerer.h"
#include "passes/lowering/early_returns.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::lowering {

using namespace core;

/// Not a record or an array, whose contents may be written even in a global that is not `mutable`.
static bool hasPlainType(const typing::Entity &entity) {
  const typing::TermKind kind = entity.signature.type->kind;
  return kind <= typing::TermKind::Pointer || kind == typing::TermKind::Function;
}

/// Whether it has no effect, makes no object, and gives the same value at any time.
static bool isConstantExpression(const surface::Expr &source, const typing::TypedBody &body) {
  using namespace surface;
  using Kind = surface::ExprKind;
  const auto holds = [&](const surface::Expr *part) { return isConstantExpression(*part, body); };
  switch (source.kind) {
  case Kind::Name: {
    const typing::Entity &named = *body.useOf(source.as<Name>())->entity;
    return named.isFunction() || named.has(AttributeKind::IfDef) ||
           (named.is(DeclKind::Global) && !named.decl->isMutable && hasPlainType(named));
  }
  case Kind::Unary: return holds(source.as<Unary>().operand);
  case Kind::Binary: return holds(source.as<Binary>().lhs) && holds(source.as<Binary>().rhs);
  case Kind::Cast: return holds(source.as<Cast>().operand);
  case Kind::Ascribe: return holds(source.as<Ascribe>().operand);
  default: return source.kind <= Kind::Null;
  }
}

// Any other global is one object, with the value that it got when the program started.
bool isSubstitutedGlobal(typing::Entity &global, typing::Checker &checker) {
  if (!global.is(surface::DeclKind::Global) || !global.has(AttributeKind::Substitute) ||
      global.decl->isMutable)
    return false;
  const typing::TypedBody &body = checker.bodyOf(global);
  return !body.failed && hasPlainType(global) && isConstantExpression(*global.decl->body, body);
}

std::optional<Binding> BodyLowerer::closureOf(const Source &source) {
  switch (source.kind) {
  case surface::ExprKind::Ascribe: return closureOf(*source.as<surface::Ascribe>().operand);
  case surface::ExprKind::Cast: return closureOf(*source.as<surface::Cast>().operand);
  case surface::ExprKind::Lambda: break;
  case surface::ExprKind::Name:
    if (const typing::Use *use = frames_.body().useOf(source.as<surface::Name>())) {
      if (use->entity && use->entity->is(surface::DeclKind::Function) &&
          use->entity->has(AttributeKind::Substitute))
        break;
    } else if (frames_.bindingOf(source.annotation).kind == Binding::Kind::Closure) {
      return frames_.bindingOf(source.annotation);
    }
    return std::nullopt;
  default: return std::nullopt;
  }
  return Binding{.kind = Binding::Kind::Closure, .callee = &source, .frame = frames_.current};
}

/// Whether an assertion or invariant has `old` or `fresh`, itself or in a spec.
static bool speaksOfEntry(llvm::ArrayRef<typing::Use> uses, typing::Checker &checker) {
  llvm::SmallVector<llvm::ArrayRef<typing::Use>, 4> pending{uses};
  llvm::SmallPtrSet<const typing::Entity *, 4> seen;
  while (!pending.empty())
    for (const typing::Use &use : pending.pop_back_val()) {
      if (!use.isInAssertion)
        continue;
      if (use.builtin == surface::Builtin::Old || use.builtin == surface::Builtin::Fresh)
        return true;
      if (use.entity && use.entity->is(surface::DeclKind::Spec) && seen.insert(use.entity).second)
        pending.push_back(checker.bodyOf(*use.entity).uses);
    }
  return false;
}

bool BodyLowerer::captures(const Source &argument) {
  const std::optional<Binding> closure = closureOf(argument);
  return closure && closure->lambda() && closure->lambda()->captures;
}

// Two kinds of body are substituted only where a call would not do: for what a `fun` captures, or
// for the frame. One with `return` reads better and is easier to prove as a call, outside tail
// position. One that speaks of its entry has none once it is substituted.
std::optional<BodyLowerer::Inlinee> BodyLowerer::inlineeOf(const surface::Call &call,
                                                           bool inTailPosition) {
  if (frames_.inFormula)
    return std::nullopt;
  const Binding callee =
      closureOf(*call.callee).value_or(Binding{.callee = call.callee, .frame = frames_.current});
  const auto capturing = [&](const Source *argument) { return captures(*argument); };
  if (const typing::LambdaInfo *info = callee.lambda()) {
    const auto &lambda = callee.callee->as<surface::Lambda>();
    const auto uses =
        callee.frame->body().uses.slice(info->firstUse, info->endUse - info->firstUse);
    if ((!info->captures && llvm::none_of(call.arguments, capturing) &&
         ((info->returnsEarly && !inTailPosition) || speaksOfEntry(uses, worker_.checker))) ||
        lambda.parameters.size() != call.arguments.size())
      return std::nullopt;
    return Inlinee{frames_.makeFrame(lambda, *callee.frame), lambda.body, info->type->result(),
                   info->returnsEarly};
  }

  const auto *name = callee.callee->dynCast<surface::Name>();
  const typing::Use *use = name ? callee.frame->body().useOf(*name) : nullptr;
  if (!use || !use->entity || !use->entity->is(surface::DeclKind::Function))
    return std::nullopt;
  typing::Entity &entity = *use->entity;
  // C has no closures, so only substitution can give a function a `fun` that captures.
  if (!entity.has(AttributeKind::Substitute) &&
      !(entity.has(AttributeKind::Inline) && entity.isDefinedHere() &&
        llvm::any_of(call.arguments, capturing)))
    return std::nullopt;
  // As in KaRaMeL, the body of a library's function is only a model.
  if (entity.module->extracted && entity.decl->placement.library)
    return std::nullopt;
  const typing::TypedBody &body = worker_.checker.bodyOf(entity);
  if (body.failed)
    throw Failure();
  // Where the name was written decides: a function that is handed on does not recurse.
  if (callee.frame->isInside(entity)) {
    recursive_.insert(&entity);
    return std::nullopt;
  }
  const bool hasEntry = speaksOfEntry(body.uses, worker_.checker);
  const bool staysCall = (hasEntry || (body.returnsEarly && !inTailPosition)) &&
                         !body.addressesFrame && llvm::none_of(call.arguments, capturing);
  if (staysCall || entity.decl->parameters.size() != call.arguments.size())
    return std::nullopt;
  if (hasEntry)
    frames_.fail(DiagnosticKind::Contract, call.range,
                 fmt::format("`{}` is substituted here, so it has no entry for `old` or `fresh` in "
                             "its body to speak of; make it an ordinary function, or keep the old "
                             "values in `let`s",
                             entity.name.str()));

  // No formula can name a `fun` that captures.
  bool asserts = true;
  for (size_t i = 0; i < call.arguments.size(); ++i)
    asserts &= !body.locals[i].isInContract || !captures(*call.arguments[i]);
  const llvm::SaveAndRestore written(frames_.current, callee.frame);
  if (asserts)
    keepContract(*use, call.range);
  Frame frame = frames_.makeFrame(entity, typeArgumentsOf(*use, call.range));
  frame.caller = callee.frame;
  return Inlinee{frame, entity.decl->body, entity.signature.type->result(), body.returnsEarly,
                 asserts};
}

// A function that recurses must exist in C, as must one of F*'s whose address is taken. It then
// cannot give its stack buffers to its caller.
void BodyLowerer::requireOwnFrame(const Instance &instance) {
  const typing::Entity &entity = *instance.entity;
  const bool mustExist =
      recursive_.contains(&entity) ||
      (entity.module->extracted && entity.decl->placement.visibility == Visibility::Private);
  const auto receivesPointers = [&](const Type *parameter) {
    return parameter->isPointer() && holdsPointers(*parameter->element, worker_.pointerKinds);
  };
  if (mustExist && emitter_.frameObjects != 0 &&
      (holdsPointers(*instance.result, worker_.pointerKinds) ||
       llvm::any_of(instance.parameters, receivesPointers)))
    frames_.fail(DiagnosticKind::Unsupported, entity.decl->nameRange,
                 fmt::format("the stack buffers of `{}` belong to its caller, so it can neither "
                             "recurse nor be called through a pointer; if they are only its own, "
                             "put them in a `scope`",
                             entity.name.str()));
}

// Each call asserts the preconditions. The other clauses are about the function's own entry and
// exit, so a proof of them needs an instance, which is not emitted unless something calls it. There
// is none where the body may need its caller, for a closure or for the frame of its result.
void BodyLowerer::keepContract(const typing::Use &use, Range range) {
  typing::Entity &entity = *use.entity;
  if (entity.module->builtIn)
    return;
  const typing::Term &type = *entity.signature.type;
  const auto isPrecondition = [](const surface::Clause *clause) {
    return clause->kind == surface::ClauseKind::Requires;
  };
  const auto isFunction = [](const typing::Term *term) {
    return term->kind == typing::TermKind::Function;
  };
  if (llvm::all_of(entity.clauses(), isPrecondition))
    entity.isLowered = true;
  else if (type.result()->kind <= typing::TermKind::Unit &&
           llvm::none_of(type.parameters(), isFunction))
    instanceOf(use, range);
}

void BodyLowerer::expand(Inlinee &inlinee, surface::Exprs arguments, Range range,
                         llvm::function_ref<void()> lowerBody) {
  frames_.countSubstitutions(1, range, "calls are substituted into this function");
  Frame &frame = inlinee.frame;
  if (!frame.enclosing && frame.entity->module->builtIn)
    frame.borrowedRange = range;
  for (uint32_t i = 0; i < arguments.size(); ++i)
    bindArgument(inlinee, i, *arguments[i]);
  const llvm::SaveAndRestore inside(frames_.current, &frame);
  if (inlinee.assertsPreconditions)
    for (const surface::Clause *clause : frame.entity->clauses())
      if (clause->kind == surface::ClauseKind::Requires)
        emitter_.emit(Assert{range, formula(*clause->operands.front(), builder_.types.boolean())});
  lowerBody();
}

Expr *BodyLowerer::expandToValue(Inlinee &inlinee, surface::Exprs arguments, Range range) {
  Expr *result = nullptr;
  expand(inlinee, arguments, range, [&] {
    const Type *type = frames_.lowerType(inlinee.result, range);
    result = inlinee.returnsEarly ? lowerReturningBody(*inlinee.body, type, range)
                                  : valueAs(*inlinee.body, type);
  });
  return converter_.asValue(result);
}

Expr *BodyLowerer::lowerReturningBody(const Source &body, const Type *type, Range range) {
  const LocalId result = type->isUnit() ? LocalId{} : emitter_.addTemporary(type, range, true);
  const llvm::SaveAndRestore leaves(returned_, Destination{Destination::Kind::Leave, type, result});
  const Built built = emitter_.nested([&] {
    into(body, {.kind = Destination::Kind::Leave, .type = type, .local = result, .atEnd = true});
  });
  const auto removed =
      removeReturns(built.block, 2 * limits::nesting - depth_, function_, builder_);
  if (!removed)
    frames_.fail(DiagnosticKind::Limit, range,
                 "this nests too deeply once its calls are substituted");
  if (!type->isUnit())
    emitter_.emit(
        Declare{range, result, removed->hasFlag ? converter_.undefined(type, range) : nullptr});
  emitter_.splice({removed->block});
  return type->isUnit() ? nullptr : emitter_.read(result, range);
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
  const llvm::SaveAndRestore inside(frames_.current, &frame);
  const Type *type = frames_.lowerType(parameter.type, argument.range);
  // Extracted code passes an array as a pointer, as its calls do.
  const bool decays = type->isArray() && frames_.inExtractedCode();
  given = converter_.convert(
      given, decays ? builder_.types.pointer(PointerKind::Buffer, type->element) : type,
      argument.range);
  if (!given)
    return;

  const bool stable = emitter_.isStable(given);
  // A name is worth a variable only where the user wrote it, and uses it more than once.
  const bool named =
      parameter.name != catalogue_.environment.wildcardName && !frame.borrowedRange.known();
  if (!decays && (parameter.isMutable ||
                  (!stable && named && (parameter.uses > 1 || repeatableCondition(*given)))))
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
