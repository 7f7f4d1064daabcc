// Starts from the declarations that must be checked, and follows what they use.
#include "passes/lowering/lower.h"

#include "ast/support/parallel.h"
#include "passes/lowering/body_lowerer.h"

#include <llvm/ADT/DenseSet.h>

namespace kc {
namespace {

using lowering::Failure;
using lowering::Worker;
using surface::DeclKind;
using typing::Entity;
using Decls = llvm::DenseSet<const surface::Decl *>;

bool isMain(const surface::Decl &decl) {
  return decl.name.name.str() == "main" && decl.placement.prefix.empty();
}

/// Whether it is checked even if nothing uses it.
bool isAlwaysChecked(const Entity &entity) {
  const surface::Decl &decl = *entity.decl;
  if (entity.module->builtIn || decl.placement.dropped)
    return false;
  if (isMain(decl))
    return true;
  // F* has checked its own generics, and some of them mean nothing in C.
  if (entity.module->extracted &&
      (decl.placement.visibility == Visibility::Private || !decl.typeParameters.empty()))
    return false;
  return !entity.has(AttributeKind::OnDemand);
}

/// Whether it has C of its own, and not only instances or substitutions.
bool standsAlone(const Entity &entity) {
  const surface::Decl &decl = *entity.decl;
  return decl.typeParameters.empty() && !(decl.placement.visibility == Visibility::Private &&
                                          entity.has(AttributeKind::Substitute));
}

class ProgramLowerer {
public:
  ProgramLowerer(const surface::Program &source, core::Program &core, Context &context,
                 Diagnostics &diagnostics, std::vector<Reference> *references)
      : core_(core), references_(references), environment_(source, context, diagnostics),
        catalogue_(environment_, core, roots_), aliases_(environment_.entities().size()) {
    for (unsigned i = 0; i < workerCount(); ++i)
      workers_.emplace_back(environment_, core, references != nullptr);
  }

  void run(const Decls &skipped) {
    std::vector<Entity *> checked;
    for (Entity *entity : environment_.entities()) {
      const bool wanted = isAlwaysChecked(*entity) && !skipped.contains(entity->decl);
      roots_.push_back(wanted && standsAlone(*entity));
      if (wanted)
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
    finish();
  }

private:
  void lowerRoot(Entity &entity, Worker &worker) {
    const bool failed = worker.checker.bodyOf(entity).failed;
    if (!roots_[entity.ordinal])
      return;
    try {
      if (!surface::isType(entity.decl->kind))
        lowerBody(catalogue_.instance(entity, {}, entity.decl->nameRange, worker), worker);
      else if (!failed)
        lowerType(entity, worker);
    } catch (const Failure &) {
      return;
    }
  }

  void lowerBody(const lowering::Instance &instance, Worker &worker) {
    if (instance.function)
      lowering::BodyLowerer(catalogue_, worker, *instance.function).lower(instance);
  }

  void lowerType(Entity &entity, Worker &worker) {
    const bool isAlias = entity.is(DeclKind::Alias);
    typing::Term *term = isAlias ? entity.signature.type : worker.workspace.terms.named(entity, {});
    const core::Type *type =
        catalogue_.types.lower(term, {}, entity.decl->nameRange, worker.workspace);
    if (isAlias && !type->isUnit())
      aliases_[entity.ordinal] = std::make_unique<core::Alias>(
          core::Alias{catalogue_.types.declarationOf(entity, false),
                      {entity.name.name, type, entity.decl->nameRange}});
  }

  void finish() {
    for (Worker &worker : workers_) {
      for (core::Function *function : worker.addressedFunctions)
        function->addressTaken = true;
      for (core::Global *global : worker.addressedGlobals)
        global->variable.addressTaken = true;
      if (references_)
        std::ranges::move(worker.workspace.references, std::back_inserter(*references_));
    }
    for (auto &alias : aliases_)
      if (alias)
        core_.aliases.push_back(std::move(alias));
    catalogue_.finish();
    // No later stage could walk a type that contains itself.
    if (!catalogue_.types.finish())
      core_.clear();
  }

  core::Program &core_;
  std::vector<Reference> *references_;
  typing::Environment environment_;
  std::vector<bool> roots_;
  lowering::Catalogue catalogue_;
  std::vector<std::unique_ptr<core::Alias>> aliases_;
  std::deque<Worker> workers_;
};

/// Turns each error in an extracted declaration into a warning, and returns those declarations.
Decls excuseErrors(const surface::Program &source, const Diagnostics &errors,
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
    if (decl && decl->range.contains(error.range.begin) && !isMain(*decl) &&
        excused.insert(decl).second)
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
  ProgramLowerer(source, core, context, errors, options.references).run({});
  if (!errors.hasErrors())
    return;
  // Without the faulty declarations as roots, only those that something needs are met again.
  const Decls excused = excuseErrors(source, errors, warnings);
  core.clear();
  if (options.references)
    options.references->clear();
  ProgramLowerer(source, core, context, context.diagnostics, options.references).run(excused);
  if (!context.diagnostics.hasErrors())
    for (Diagnostic &warning : warnings.sorted())
      context.diagnostics.report(std::move(warning));
}

} // namespace kc
