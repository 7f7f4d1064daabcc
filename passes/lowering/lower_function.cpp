// Whole functions: declared ones, initialisers, and those lifted out of a body.
#include "ast/core/walk.h"
#include "passes/link/ifdef.h"
#include "passes/lowering/body_lowerer.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::lowering {

using namespace core;

void BodyLowerer::lower(const Instance &instance) {
  try {
    if (!instance.entity)
      return equality_.define(instance);
    worker_.checker.bodyOf(*instance.entity);
    Frame frame = frames_.makeFrame(*instance.entity, instance.typeArguments);
    frames_.current = &frame;
    return instance.global ? lowerInitializer(instance) : lowerDeclared(instance);
  } catch (const Failure &) {
    function_.kind = FunctionKind::External;
    function_.contract = {};
    function_.body = {};
    if (instance.global)
      instance.global->isExternal = true;
  }
}

void BodyLowerer::lowerDeclared(const Instance &instance) {
  const typing::Entity &entity = *instance.entity;
  function_.locals.reserve(entity.body.locals.size());
  declareSignature(instance.parameters, instance.result, entity.decl->nameRange);
  if (!instance.result->isUnit())
    frames_.current->bindings[instance.parameters.size()] = bound(function_.resultId());
  if (entity.body.failed)
    throw Failure();

  if (const auto clauses = entity.clauses(); !clauses.empty())
    function_.contract = lowerClauses(clauses);

  if (function_.kind == FunctionKind::Spec)
    function_.body = builder_.block({builder_.stmt(
        Return{entity.decl->body->range, formula(*entity.decl->body, instance.result)})});
  else if (function_.kind == FunctionKind::Defined)
    lowerBody(*entity.decl->body);
  if (entity.has(AttributeKind::Substitute))
    requireOwnFrame(instance);
}

void BodyLowerer::lowerInitializer(const Instance &instance) {
  const Source *body = instance.entity->decl->body;
  const Type *type = instance.global->variable.type;
  declareSignature({}, type, function_.nameRange);
  if (instance.entity->body.failed)
    throw Failure();
  catalogue_.types.requireDefined(type, function_.nameRange);
  if (type == instance.result) {
    lowerBody(*body);
    // Most globals are literals, and later stages then have no function to look at.
    const auto *only =
        function_.body.size() == 1 ? function_.body.front()->dynCast<Return>() : nullptr;
    if (only && isLiteral(only->value))
      instance.global->value = only->value;
    return;
  }

  function_.body =
      emitter_
          .nested([&] {
            Expr *initial = valueAs(*body, instance.result);
            if (!initial)
              return emitter_.emit(Return{body->range, builder_.boolean(true, body->range)});
            // A global array is a static buffer.
            initial = converter_.arrayOperand(initial);
            const bool repeats = initial->kind == ExprKind::ArrayRepeat;
            Expr *buffer = allocate(
                type, Storage::Static, repeats ? initial->operand(0) : nullptr,
                repeats ? llvm::MutableArrayRef<Expr *>() : initial->operands(),
                builder_.integer(scalar(Scalar::U32), instance.result->length, body->range),
                body->range);
            emitter_.emit(Return{body->range, buffer});
          })
          .block;
}

void BodyLowerer::declareSignature(Types parameters, const Type *result, Range resultRange) {
  for (uint32_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i]->isUnit())
      continue;
    const typing::Local &source = frames_.body().locals[frames_.current->firstLocal + i];
    const Symbol name = source.name == catalogue_.environment.wildcardName ? Symbol() : source.name;
    frames_.current->bindings[i] = bound(function_.addLocal(
        {.name = name, .type = parameters[i], .range = frames_.at(source.range)}));
  }
  function_.parameterCount = static_cast<uint32_t>(function_.locals.size());
  function_.addLocal(
      {.name = catalogue_.environment.resultName, .type = result, .range = resultRange});
}

void BodyLowerer::lowerBody(const Source &body) {
  for (const Variable &variable : function_.locals)
    catalogue_.types.requireDefined(variable.type, variable.range);
  returned_ = {Destination::Kind::Return, function_.result().type};
  function_.body = emitter_
                       .nested([&] {
                         // Extracted code may assign a parameter, and the core does not.
                         for (uint32_t i = 0; i < frames_.current->bindings.size(); ++i) {
                           const typing::Local &source =
                               frames_.body().locals[frames_.current->firstLocal + i];
                           if (!source.isParameter)
                             break;
                           Binding &binding = frames_.current->bindings[i];
                           if (!source.isMutable || binding.kind != Binding::Kind::Local)
                             continue;
                           const LocalId parameter = binding.local;
                           bindVariable(frames_.current->firstLocal + i,
                                        emitter_.read(parameter, source.range), source.range);
                           binding.atEntry = parameter;
                         }
                         into(body, {.kind = Destination::Kind::Return,
                                     .type = function_.result().type,
                                     .atEnd = true});
                       })
                       .block;
}

Expr *BodyLowerer::read(uint32_t local, Range range) {
  Binding &binding = frames_.bindingOf(local);
  switch (binding.kind) {
  case Binding::Kind::Erased: return nullptr;
  case Binding::Kind::Closure:
    if (!binding.constant) {
      const llvm::SaveAndRestore written(frames_.current, binding.frame);
      binding.constant = value(*binding.callee);
    }
    [[fallthrough]];
  case Binding::Kind::Constant: return builder_.clone(binding.constant);
  case Binding::Kind::Local: break;
  }
  if (binding.owner != &function_) {
    const std::string_view name = frames_.body().locals[local].name.view();
    frames_.fail(
        DiagnosticKind::Unsupported, range,
        function_.kind == FunctionKind::Initializer
            ? fmt::format("an `ibuf` is computed at compile time, so it cannot depend on `{}`",
                          name)
            : fmt::format(
                  "this `fun` becomes a C function, so it cannot capture `{}`; pass it as a "
                  "parameter, or mark the function that receives the `fun` as `@substitute`",
                  name));
  }
  if (frames_.inOld && binding.atEntry)
    return emitter_.read(*binding.atEntry, range);
  return ifdef::guarded(builder_, frames_.inFormula ? nullptr : binding.constant,
                        emitter_.read(binding.local, range));
}

Expr *BodyLowerer::lift(const surface::Lambda &lambda) {
  Frame &enclosing = *frames_.current;
  const Range range = frames_.at(lambda.range);
  typing::Term *term = enclosing.body().lambdas[lambda.annotation].type;
  const Type *type = frames_.lowerType(term, range);
  llvm::SmallVector<const Type *, 4> parameters;
  for (typing::Term *parameter : term->parameters())
    parameters.push_back(frames_.lowerType(parameter, range));

  frames_.countSubstitutions(1, range, "copies of a `fun` are lifted out of this function");
  auto lifted = std::make_unique<Function>();
  BodyLowerer inner(*this, *lifted);
  Frame frame = frames_.makeFrame(lambda, enclosing);
  const llvm::SaveAndRestore inside(frames_.current, &frame);
  // The body is code, even where a formula is the first to name the `fun`.
  const llvm::SaveAndRestore isCode(frames_.inFormula, false);
  const llvm::SaveAndRestore isCurrent(frames_.inOld, false);
  inner.declareSignature(parameters, type->element, range);
  inner.lowerBody(*lambda.body);
  return addressOf({.parameters = parameters,
                    .result = type->element,
                    .function = &addHelper(std::move(lifted), "_fun", range)},
                   range);
}

// A table of literals stays where it is written. Any other becomes a global, which is then folded.
Expr *BodyLowerer::lowerTable(const surface::List &list, const Type *type) {
  const Range range = frames_.at(list.range);
  auto computation = std::make_unique<Function>();
  computation->kind = FunctionKind::Initializer;
  BodyLowerer inner(*this, *computation);
  inner.declareSignature({}, type, range);
  const Block body = computation->body =
      inner.emitter_.nested([&] {
                      inner.emitter_.emit(Return{range, inner.value(list)});
                    })
          .block;
  if (auto *buffer = body.front()->dynCast<Allocate>(); buffer && body.size() == 2 &&
                                                        body.back()->kind == StmtKind::Return &&
                                                        llvm::all_of(buffer->elements, isLiteral))
    return allocate(type, Storage::Static, nullptr, buffer->elements, buffer->count, range);

  Function &initializer = addHelper(std::move(computation), "_table", range);
  Global &table = catalogue_.addGlobal(initializer);
  table.variable = {.name = initializer.name.name, .type = type, .range = range};
  table.immutableElements = true;
  table.initializer = &initializer;
  return builder_.global(table, range);
}

Function &BodyLowerer::addHelper(std::unique_ptr<Function> helper, std::string_view stem,
                                 Range range) {
  helper->nameRange = helper->range = range;
  return catalogue_.addHelper(std::move(helper), outermost_.function_,
                              fmt::format("{}{}", stem, outermost_.helpers_++));
}

} // namespace kc::lowering
