#include "passes/lowering/phantoms.h"

#include "passes/typing/checker.h"

namespace kc::lowering {

using typing::Entity;
using typing::Term;

class Phantoms::Solver {
public:
  Solver(Phantoms &phantoms, typing::Workspace &workspace)
      : lock_(phantoms.mutex_), states_(phantoms.states_), workspace_(workspace) {}

  uint64_t solve(Entity &entity) {
    maskOf(entity);
    settle();
    return states_[&entity].mask;
  }

  uint64_t solveSignature(Entity &entity) {
    const auto scanOnce = [&] {
      start(nullptr);
      scanSignature(entity);
    };
    // Each round may meet types that the one before saw only as phantom arguments.
    for (scanOnce(); !pending_.empty(); scanOnce())
      settle();
    return found_;
  }

private:
  void settle() {
    while (!pending_.empty()) {
      Entity *entity = pending_.pop_back_val();
      start(entity);
      scanDeclaration(*entity);
      State &state = states_[entity];
      if ((found_ & ~state.mask) != 0)
        llvm::append_range(pending_, state.readers);
      state.mask |= found_;
    }
  }

  void start(Entity *reader) {
    reader_ = reader;
    found_ = 0;
    seen_.clear();
  }

  uint64_t maskOf(Entity &entity) {
    const auto [state, isNew] = states_.try_emplace(&entity);
    if (isNew)
      pending_.push_back(&entity);
    if (reader_)
      state->second.readers.insert(reader_);
    return state->second.mask;
  }

  void scanDeclaration(Entity &entity) {
    // C code may tell the instances of a type apart that kc cannot see into, and each instance of a
    // global in .ir is an object of its own.
    if (!entity.decl || entity.is(surface::DeclKind::Opaque) ||
        (entity.is(surface::DeclKind::Global) && !entity.module->extracted)) {
      found_ = ~uint64_t{0};
      return;
    }
    const typing::Signature &signature = workspace_.signatureOf(entity);
    const typing::TypedBody none;
    const typing::TypedBody &body =
        surface::isType(entity.decl->kind) ? none : typing::Checker(workspace_).bodyOf(entity);
    // Whoever writes a parameter down in .ir means it.
    if (!entity.module->extracted || signature.failed || body.failed) {
      found_ = signature.typeParametersUsed | body.typeParametersUsed;
      return;
    }
    scanSignature(entity);
    for (Term *type : body.types)
      scan(type);
    for (const typing::Local &local : body.locals)
      scan(local.type);
    for (const typing::LambdaInfo &lambda : body.lambdas)
      scan(lambda.type);
    for (const typing::Use &use : body.uses)
      scanArguments(use.entity, use.typeArguments);
  }

  void scanSignature(Entity &entity) {
    const typing::Signature &signature = workspace_.signatureOf(entity);
    if (signature.type)
      scan(signature.type);
    for (const typing::Terms fields : signature.cases)
      scanArguments(nullptr, fields);
  }

  void scan(Term *term) {
    term = typing::resolved(term);
    if (term->ground || !seen_.insert(term).second)
      return;
    if (term->kind == typing::TermKind::Parameter && term->number < 64)
      found_ |= uint64_t{1} << term->number;
    scanArguments(term->entity, term->arguments);
  }

  /// With no `owner`, every argument matters.
  void scanArguments(Entity *owner, typing::Terms arguments) {
    for (size_t i = 0; i < arguments.size(); ++i)
      if (!typing::resolved(arguments[i])->ground && (!owner || hasParameter(maskOf(*owner), i)))
        scan(arguments[i]);
  }

  const std::lock_guard<std::mutex> lock_;
  llvm::DenseMap<Entity *, State> &states_;
  typing::Workspace &workspace_;
  llvm::SmallVector<Entity *> pending_;
  Entity *reader_ = nullptr;
  uint64_t found_ = 0;
  llvm::SmallPtrSet<Term *, 16> seen_;
};

uint64_t Phantoms::mattering(Entity &entity, typing::Workspace &workspace) {
  return Solver(*this, workspace).solve(entity);
}

bool Phantoms::isGeneric(Entity &entity, typing::Workspace &workspace) {
  const size_t count = entity.decl->typeParameters.size();
  if (count == 0 || count > 64 || !entity.module->extracted)
    return count != 0;
  Solver solver(*this, workspace);
  return solver.solveSignature(entity) != 0 || solver.solve(entity) != 0;
}

} // namespace kc::lowering
