// Starts from the declarations that must be checked, and follows what they use.
#include "passes/lowering/lower.h"

#include "ast/support/parallel.h"
#include "passes/link/compared_addresses.h"
#include "passes/link/guarded_helpers.h"
#include "passes/lowering/body_lowerer.h"
#include "passes/lowering/module_order.h"
#include "passes/lowering/shared_state.h"
#include "passes/lowering/start_up_effects.h"

#include <llvm/ADT/DenseSet.h>

namespace kc {
namespace {

using lowering::Failure;
using lowering::Worker;
using surface::DeclKind;
using typing::Entity;
using Decls = llvm::DenseSet<const surface::Decl *>;

/// Whether C can call it as its `main`.
bool suitsMain(const lowering::Instance &instance) {
  llvm::SmallVector<const core::Type *, 3> parameters;
  llvm::copy_if(instance.parameters, std::back_inserter(parameters),
                [](const core::Type *type) { return !type->isUnit(); });
  const auto isArguments = [](const core::Type *type) {
    if (!type->isPointer())
      return false;
    // Only C's own `char` will do, which is a foreign type here.
    const core::DataType *letter =
        type->element->isPointer() ? type->element->element->data : nullptr;
    return type->element->kind == core::TypeKind::String ||
           (letter && letter->kind == core::DataKind::Foreign);
  };
  const core::Type &result = *instance.result;
  const bool givesStatus = result.isUnit() || result.is(Scalar::Bool) ||
                           (result.isInteger() && !result.is(Scalar::U128)) ||
                           (result.data && result.data->fields.empty());
  return givesStatus && (parameters.empty() ||
                         ((parameters.size() == 2 || parameters.size() == 3) &&
                          (parameters[0]->is(Scalar::I32) || parameters[0]->is(Scalar::Checked)) &&
                          llvm::all_of(llvm::drop_begin(parameters), isArguments)));
}

/// Whether it is checked even if nothing uses it, unless it turns out to be F*'s and generic.
bool isAlwaysChecked(const Entity &entity) {
  const surface::Decl &decl = *entity.decl;
  if (entity.module->builtIn || decl.placement.dropped)
    return false;
  if (decl.isMain())
    return true;
  if (entity.module->extracted && decl.placement.visibility == Visibility::Private)
    return false;
  // A bundle does not take away the effects of an initialiser.
  return !entity.has(AttributeKind::OnDemand) || (decl.isHidden && entity.is(DeclKind::Global));
}

/// F* names generic types that no input declares, such as the sequences of specifications. No C
/// defines their instances, so a `typedef` of one would not compile.
bool namesForeignInstance(const core::Type &type) {
  const auto within = [](const core::Type *part) { return namesForeignInstance(*part); };
  if (const core::DataType *data = type.data)
    return (data->kind == core::DataKind::Foreign && !data->typeArguments.empty()) ||
           llvm::any_of(data->typeArguments, within);
  return (type.element && within(type.element)) || llvm::any_of(type.parameters, within);
}

class ProgramLowerer {
public:
  ProgramLowerer(const surface::Program &source, core::Program &core, Context &context,
                 Diagnostics &diagnostics, std::vector<Reference> *references)
      : sections_(source.modules), core_(core), references_(references),
        environment_(source, context, diagnostics), catalogue_(environment_, core, roots_),
        aliases_(environment_.entities().size()) {
    for (unsigned i = 0; i < workerCount(); ++i)
      workers_.emplace_back(environment_, core, references != nullptr);
  }

  void run(const Decls &skipped) {
    std::vector<Entity *> checked;
    for (Entity *entity : environment_.entities()) {
      const bool wanted = isAlwaysChecked(*entity) && !skipped.contains(entity->decl);
      const bool generic = wanted && isGeneric(*entity);
      roots_.push_back(wanted && !generic && !isOnlySubstituted(*entity));
      // F* has checked its own generics, and some of them mean nothing in C.
      if (wanted && !(generic && entity->module->extracted))
        checked.push_back(entity);
    }
    constexpr size_t worthThreads = 64;
    forEachInParallel(checked.size(), worthThreads,
                      [&](size_t i, unsigned worker) { lowerRoot(*checked[i], workers_[worker]); });
    for (auto work = catalogue_.takeWork(); !work.empty(); work = catalogue_.takeWork()) {
      // The core stays empty, since what still waits has no signature that a later stage could
      // read.
      if (catalogue_.types.isEndless() && !work.front()->typeArguments.empty())
        return;
      forEachInParallel(work.size(), worthThreads,
                        [&](size_t i, unsigned worker) { lowerBody(*work[i], workers_[worker]); });
    }
    lowerNamingAliases();
    lowering::refuseSharedState(environment_, catalogue_.types, workers_.front().workspace);
    finish();
  }

  Decls globalsWithEffects() {
    lowering::StartUpEffects effects(workers_.front().checker);
    Decls found;
    for (Entity *entity : environment_.entities())
      if (entity->is(DeclKind::Global) && roots_[entity->ordinal] && effects.mayHaveEffect(*entity))
        found.insert(entity->decl);
    return found;
  }

private:
  bool isGeneric(Entity &entity) {
    return catalogue_.types.phantoms.isGeneric(entity, workers_.front().workspace);
  }

  bool isOnlySubstituted(Entity &entity) {
    return entity.decl->placement.visibility == Visibility::Private &&
           entity.has(AttributeKind::Substitute) &&
           (!entity.is(DeclKind::Global) ||
            lowering::isSubstitutedGlobal(entity, workers_.front().checker));
  }

  /// An alias that a bundle hides still gives its name to the instance that it stands for.
  void lowerNamingAliases() {
    Worker &worker = workers_.front();
    for (Entity *entity : environment_.entities()) {
      if (!entity->isExpanded || !entity->module->extracted || roots_[entity->ordinal] ||
          entity->decl->placement.dropped || environment_.diagnostics.hasErrors())
        continue;
      const typing::Term *type = worker.workspace.signatureOf(*entity).type;
      const bool isInstance = type->kind == typing::TermKind::Tuple ||
                              (type->entity && type->entity->decl && !type->arguments.empty());
      if (isInstance && !isGeneric(*entity))
        lowerRootType(*entity, worker);
    }
  }

  void lowerRoot(Entity &entity, Worker &worker) {
    const bool failed = worker.checker.bodyOf(entity).failed;
    if (!roots_[entity.ordinal])
      return;
    if (surface::isType(entity.decl->kind)) {
      if (!failed)
        lowerRootType(entity, worker);
      return;
    }
    try {
      const auto &instance = catalogue_.instance(entity, {}, entity.decl->nameRange, worker);
      if (entity.decl->isMain() && !entity.module->extracted && !suitsMain(instance))
        environment_.diagnostics.error(
            DiagnosticKind::Type, entity.decl->nameRange,
            "`main` takes `()` or `(argc: i32, argv: buf<string>)`, and gives an `i32` or `unit`");
      lowerBody(instance, worker);
    } catch (const Failure &) {
      return;
    }
  }

  void lowerBody(const lowering::Instance &instance, Worker &worker) {
    if (!instance.function)
      return;
    lowering::Frames frames(catalogue_, worker);
    lowering::BodyLowerer(catalogue_, worker, frames, *instance.function).lower(instance);
    if (instance.global && (instance.global->value || instance.global->isExternal))
      catalogue_.dropInitializer(instance);
  }

  void lowerRootType(Entity &entity, Worker &worker) {
    const bool isAlias = entity.is(DeclKind::Alias);
    const size_t phantomCount = entity.decl->typeParameters.size();
    typing::TermFactory &terms = worker.workspace.terms;
    const llvm::SmallVector<typing::Term *, 4> unitTerms(phantomCount, terms.unit());
    const llvm::SmallVector<const core::Type *, 4> units(phantomCount, core_.types.unit());
    const core::Type *type = nullptr;
    try {
      type =
          catalogue_.types.lower(isAlias ? entity.signature.type : terms.named(entity, unitTerms),
                                 units, entity.decl->nameRange, worker.workspace);
    } catch (const Failure &) {
      return;
    }
    if (isAlias && !type->isUnit() && !namesForeignInstance(*type))
      aliases_[entity.ordinal] = std::make_unique<core::Alias>(
          core::Alias{catalogue_.types.declarationOf(entity, false),
                      {entity.name.name, type, entity.decl->nameRange}});
  }

  /// F* has checked its own functions, so of those only the ones with clauses count.
  void listUnusedFunctions() {
    for (const Entity *entity : environment_.entities())
      if (entity->is(DeclKind::Function) && !entity->isLowered && !entity->module->builtIn &&
          entity->isDefinedHere() && !(entity->module->extracted && entity->clauses().empty()))
        core_.unusedFunctions.push_back(catalogue_.types.declarationOf(*entity, false));
  }

  void finish() {
    listUnusedFunctions();
    std::vector<const core::Type *> reinterpreted = catalogue_.types.unions();
    lowering::ErasedPointers erasedPointers;
    typing::ModuleUses moduleUses;
    for (Worker &worker : workers_) {
      moduleUses.insert(worker.workspace.moduleUses.begin(), worker.workspace.moduleUses.end());
      erasedPointers.absorb(worker.erasedPointers);
      llvm::append_range(reinterpreted, worker.reinterpreted);
      for (core::Global *global : worker.assignedGlobals)
        global->variable.isMutable = true;
      for (core::Function *function : worker.addressedFunctions)
        function->addressTaken = true;
      for (core::Global *global : worker.addressedGlobals)
        global->variable.addressTaken = true;
      if (references_)
        std::ranges::move(worker.workspace.references, std::back_inserter(*references_));
    }
    erasedPointers.report(environment_.diagnostics);
    for (auto &alias : aliases_)
      if (alias)
        core_.aliases.push_back(std::move(alias));
    if (lowering::reachesImmutable(std::move(reinterpreted)))
      catalogue_.distrustImmutableTypes();
    const std::vector<uint32_t> ranks = lowering::rankSections(sections_, moduleUses);
    catalogue_.finish(
        [&](const Entity &entity) { return ranks[entity.module - sections_.data()]; });
    // No later stage could walk a type that contains itself.
    if (!catalogue_.types.finish())
      core_.clear();
    ifdef::guardHelpers(core_, workers_.front().builder);
    placement::defineComparedObjectsOnce(core_);
  }

  llvm::ArrayRef<surface::Module> sections_;
  core::Program &core_;
  std::vector<Reference> *references_;
  typing::Environment environment_;
  std::vector<bool> roots_;
  lowering::Catalogue catalogue_;
  std::vector<std::unique_ptr<core::Alias>> aliases_;
  std::deque<Worker> workers_;
};

/// Turns each error in an extracted declaration into a warning, and returns those declarations.
/// Those that are `kept` count although nothing names them.
Decls excuseErrors(const surface::Program &source, const Decls &kept, const Diagnostics &errors,
                   Diagnostics &warnings) {
  std::vector<const surface::Decl *> decls;
  for (const surface::Module &module : source.modules)
    if (module.extracted)
      llvm::append_range(decls, module.decls);
  const auto start = [](const surface::Decl *decl) { return decl->range.begin; };
  std::ranges::sort(decls, {}, start);

  Decls excused;
  for (const Diagnostic &error : errors.sorted()) {
    const auto next = std::ranges::upper_bound(decls, error.range.begin, {}, start);
    const surface::Decl *decl = next == decls.begin() ? nullptr : *std::prev(next);
    if (decl && decl->range.contains(error.range.begin) && !decl->isMain() &&
        !kept.contains(decl) && excused.insert(decl).second)
      warnings.warning(error.kind, error.range,
                       error.message + "; nothing needs this declaration, so it is left out");
  }
  return excused;
}

} // namespace

void lowerProgram(const surface::Program &source, core::Program &core,
                  const LoweringOptions &options, Context &context) {
  if (!options.skipUnusedErrors)
    return ProgramLowerer(source, core, context, context.diagnostics, options.references).run({});

  Diagnostics errors, warnings;
  Decls kept;
  {
    ProgramLowerer first(source, core, context, errors, options.references);
    first.run({});
    if (!errors.hasErrors())
      return;
    kept = first.globalsWithEffects();
  }
  // Without the faulty declarations as roots, only those that something needs are met again.
  const Decls excused = excuseErrors(source, kept, errors, warnings);
  core.clear();
  if (options.references)
    options.references->clear();
  ProgramLowerer(source, core, context, context.diagnostics, options.references).run(excused);
  if (!context.diagnostics.hasErrors())
    for (Diagnostic &warning : warnings.sorted())
      context.diagnostics.report(std::move(warning));
}

} // namespace kc
