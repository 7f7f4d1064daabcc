#include "passes/lowering/catalogue.h"

#include "ast/support/limits.h"

namespace kc::lowering {

using core::FunctionKind;
using core::Type;
using surface::DeclKind;
using typing::Entity;

static bool hasImmutableContract(const Entity &global) {
  return llvm::any_of(global.contracts, [](const Entity *contract) {
    return contract->is(DeclKind::ImmutableContract);
  });
}

Catalogue::Catalogue(typing::Environment &environment, core::Program &program,
                     const std::vector<bool> &roots)
    : environment(environment), types(environment, program), program_(program), roots_(roots),
      plain_(environment.entities().size()) {}

const Instance &Catalogue::open(Entry &entry, bool queued, llvm::function_ref<void()> describe) {
  entry.once.run([&] {
    try {
      describe();
    } catch (const Failure &) {
      entry.instance.result = nullptr;
      entry.function.reset();
      entry.global.reset();
      return;
    }
    if (queued && entry.instance.function) {
      const std::lock_guard lock(mutex_);
      (entry.instance.typeArguments.empty() ? waitingPlain_ : waitingGeneric_)
          .push_back(&entry.instance);
    }
  });
  if (!entry.instance.result)
    throw Failure();
  return entry.instance;
}

Catalogue::Entry &Catalogue::entryFor(const Entity *entity, Types arguments, Range range) {
  const std::lock_guard lock(mutex_);
  if (const auto entry = generic_.try_emplace({entity, arguments.vec()});
      !entry.second || generic_.size() <= limits::instances)
    return entry.first->second;
  types.failAsEndless(range, fmt::format("the program needs more than {} instances of generics",
                                         limits::instances));
}

const Instance &Catalogue::instance(Entity &entity, Types arguments, Range range, Worker &worker) {
  if (!types.phantoms.isGeneric(entity, worker.workspace)) {
    Entry &entry = plain_[entity.ordinal];
    return open(entry, !roots_[entity.ordinal], [&] {
      const llvm::SmallVector<const Type *, 4> units(entity.decl->typeParameters.size(),
                                                     program_.types.unit());
      describe(entry, entity, units, 0, worker);
    });
  }
  const uint64_t mattering = types.phantoms.mattering(entity, worker.workspace);
  llvm::SmallVector<const Type *, 4> key(arguments.begin(), arguments.end());
  for (size_t i = 0; i < key.size(); ++i)
    if (!hasParameter(mattering, i))
      key[i] = program_.types.unit();
  Entry &entry = entryFor(&entity, key, range);
  return open(entry, true, [&] { describe(entry, entity, key, mattering, worker); });
}

void Catalogue::describe(Entry &entry, Entity &entity, Types arguments, uint64_t mattering,
                         Worker &worker) {
  Arena &arena = worker.builder.arena;
  typing::Term *signature = worker.workspace.signatureOf(entity).type;
  const auto lower = [&](typing::Term *term) {
    return types.lower(term, arguments, entity.decl->nameRange, worker.workspace);
  };
  llvm::SmallVector<const Type *, 4> shown;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (hasParameter(mattering, i))
      shown.push_back(arguments[i]);

  entity.isLowered = true;
  entry.function = std::make_unique<core::Function>();
  core::Function &function = *entry.function;
  static_cast<Declaration &>(function) =
      types.declarationOf(entity, types.phantoms.isGeneric(entity, worker.workspace));
  function.id = entity.ordinal;
  function.typeArguments = arena.copy(shown);
  function.kind = entity.is(DeclKind::Spec) ? FunctionKind::Spec
                  : entity.isDefinedHere()  ? FunctionKind::Defined
                                            : FunctionKind::External;
  Instance &instance = entry.instance;
  instance = {.entity = &entity, .typeArguments = arena.copy(arguments), .function = &function};
  if (!entity.isFunction()) {
    instance.result = lower(signature);
    return describeGlobal(entry, worker);
  }

  const auto parameters = arena.array<const Type *>(signature->parameters().size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    parameters[i] = lower(signature->parameters()[i]);
    if (parameters[i]->isArray() && entity.module->extracted)
      parameters[i] = program_.types.pointer(PointerKind::Buffer, parameters[i]->element);
  }
  instance.parameters = parameters;
  instance.result = lower(signature->result());
  // The function's own type says why C cannot have it.
  if (instance.result->isArray() || llvm::any_of(parameters, std::mem_fn(&Type::isArray)))
    lower(signature);
}

void Catalogue::describeGlobal(Entry &entry, Worker &worker) {
  Instance &instance = entry.instance;
  const Entity &entity = *instance.entity;
  core::Function &initializer = *entry.function;
  const Type *type = instance.result;
  if (type->isUnit()) {
    const surface::Expr *body = entity.decl->body;
    if (!entity.isDefinedHere() || !body || body->kind == surface::ExprKind::Unit) {
      instance.function = nullptr;
      entry.function.reset();
      return;
    }
    // It holds nothing, but its initialiser must still run.
    type = program_.types.boolean();
    initializer.placement.visibility = Visibility::Private;
  } else if (type->isArray()) {
    type = program_.types.pointer(PointerKind::Buffer, type->element);
  }

  entry.global = std::make_unique<core::Global>();
  core::Global &global = *(instance.global = entry.global.get());
  static_cast<Declaration &>(global) = initializer;
  global.id = entity.ordinal;
  global.typeArguments = initializer.typeArguments;
  global.variable = {.name = entity.name.name,
                     .type = type,
                     .range = entity.decl->nameRange,
                     .isMutable = (entity.decl->isMutable || entity.is(DeclKind::ExternalValue)) &&
                                  !instance.result->isArray()};
  global.isExternal = !entity.isDefinedHere();
  global.immutableElements =
      type->pointer == PointerKind::Immutable || hasImmutableContract(entity);
  if (global.isExternal) {
    const std::optional<uint64_t> length =
        instance.result->isArray() ? instance.result->length : entity.decl->externalLength;
    if (global.placement.library && !entity.decl->typeParameters.empty())
      environment.context.diagnostics.error(
          DiagnosticKind::Unsupported, global.nameRange,
          fmt::format("`{}` is generic and has state, so the library would not share an instance "
                      "made here; reach it through a function that is not generic, or leave its "
                      "module out of -library",
                      global.name.str()));
    else if (type->isPointer() && length)
      global.externalLength = *length;
    else if (type->isPointer())
      environment.context.diagnostics.error(
          DiagnosticKind::Unsupported, global.nameRange,
          fmt::format(
              "the library may define `{}` as an array or as a pointer, and C must know which; "
              "give its buffer a literal length, or leave its module out of -library",
              global.name.str()));
    worker.checker.bodyOf(*instance.entity);
    instance.function = nullptr;
    entry.function.reset();
    return;
  }
  global.initializer = &initializer;
  initializer.kind = FunctionKind::Initializer;
  initializer.attributes = {};
  initializer.placement = {.file = global.placement.file,
                           .prefix = global.placement.prefix,
                           .visibility = Visibility::Private};
}

const Instance &Catalogue::equality(const Type *type, Worker &worker) {
  Entry &entry = entryFor(nullptr, type, {});
  return open(entry, true, [&] {
    Arena &arena = worker.builder.arena;
    entry.function = std::make_unique<core::Function>();
    core::Function &function = *entry.function;
    // With its argument, the name becomes KaRaMeL's `__eq__T`.
    function.name.name = environment.context.symbols.intern("__eq");
    function.placement.visibility = Visibility::Private;
    function.id = UINT32_MAX;
    function.generated = true;
    function.typeArguments = arena.copy(Types(type));
    const Type *operand =
        type->isArray() ? program_.types.pointer(PointerKind::ReadOnly, type->element) : type;
    entry.instance = {.typeArguments = function.typeArguments,
                      .parameters = arena.copy(std::array{operand, operand}),
                      .result = program_.types.boolean(),
                      .function = &function};
  });
}

core::Function &Catalogue::addHelper(std::unique_ptr<core::Function> function,
                                     const core::Function &owner, llvm::StringRef suffix) {
  function->name = {owner.name.module,
                    environment.context.symbols.intern((owner.name.name.str() + suffix).str())};
  function->placement = {.file = owner.placement.file,
                         .prefix = owner.placement.prefix,
                         .visibility = Visibility::Private};
  function->extracted = owner.extracted;
  function->id = owner.id;
  function->typeArguments = owner.typeArguments;
  function->generated = true;
  const std::lock_guard lock(mutex_);
  return *extraFunctions_.emplace_back(std::move(function));
}

core::Global &Catalogue::addGlobal(const core::Function &initializer) {
  auto global = std::make_unique<core::Global>();
  static_cast<Declaration &>(*global) = initializer;
  global->id = initializer.id;
  global->typeArguments = initializer.typeArguments;
  const std::lock_guard lock(mutex_);
  return *extraGlobals_.emplace_back(std::move(global));
}

void Catalogue::dropInitializer(const Instance &global) {
  global.global->initializer = nullptr;
  const bool isPlain = &plain_[global.entity->ordinal].instance == &global;
  (isPlain ? plain_[global.entity->ordinal] : entryFor(global.entity, global.typeArguments, {}))
      .function.reset();
}

void Catalogue::distrustImmutableTypes() {
  program_.immutableTypesHold = false;
  const auto distrust = [](Entry &entry) {
    if (!entry.global)
      return;
    const Entity &entity = *entry.instance.entity;
    const auto *list = entity.decl->body ? entity.decl->body->dynCast<surface::List>() : nullptr;
    if (!list || list->listKind != surface::ListKind::Immutable)
      entry.global->immutableElements = hasImmutableContract(entity);
  };
  llvm::for_each(plain_, distrust);
  llvm::for_each(llvm::make_second_range(generic_), distrust);
}

std::vector<const Instance *> Catalogue::takeWork() {
  if (!waitingPlain_.empty() || waitingGeneric_.empty())
    return std::exchange(waitingPlain_, {});
  const Instance *newest = waitingGeneric_.back();
  waitingGeneric_.pop_back();
  return {newest};
}

void Catalogue::finish(llvm::function_ref<uint32_t(const Entity &)> rankOf) {
  const auto release = [](Entry &entry, auto &functions, auto &globals) {
    if (entry.function)
      functions.push_back(std::move(entry.function));
    if (entry.global)
      globals.push_back(std::move(entry.global));
  };
  for (Entry &entry : plain_)
    release(entry, program_.functions, program_.globals);
  for (auto &[key, entry] : generic_)
    release(entry, extraFunctions_, extraGlobals_);
  appendInOrder(program_.functions, extraFunctions_);

  llvm::DenseMap<const core::Global *, uint32_t> ranks;
  for (const auto *globals : {&program_.globals, &extraGlobals_})
    for (const auto &global : *globals)
      ranks[global.get()] = rankOf(*environment.entities()[global->id]);
  appendInOrder(program_.globals, extraGlobals_);
  llvm::stable_sort(program_.globals, [&](const auto &a, const auto &b) {
    return ranks.lookup(a.get()) < ranks.lookup(b.get());
  });
  numberInOrder(program_.globals);
}

} // namespace kc::lowering
