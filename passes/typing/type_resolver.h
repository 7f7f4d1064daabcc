// Turns written types into terms, for one declaration.
#pragma once

#include "passes/typing/environment.h"
#include "passes/typing/references.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::typing {

/// Each section of a module, with each other module that it names.
using ModuleUses = llvm::DenseSet<std::pair<const surface::Module *, Symbol>>;

/// What one thread types with.
struct Workspace {
  Workspace(Environment &environment, bool keepsReferences)
      : environment(environment), terms(environment.common, environment.arenas.add()),
        keepsReferences(keepsReferences) {}

  Environment &environment;
  TermFactory terms;
  const bool keepsReferences;
  std::vector<Reference> references;
  ModuleUses moduleUses;

  const Signature &signatureOf(Entity &entity);
  /// Notes that `user` names `used`, and reports it if it may not.
  bool checkAccess(const Entity &used, const Entity &user, Range range);
};

class TypeResolver {
public:
  /// Only in a body may a type be left to inference, by an unknown from `makeUnknown`.
  TypeResolver(Workspace &workspace, const Entity &owner,
               llvm::function_ref<Term *(Bound)> makeUnknown = {})
      : writer(&owner), workspace_(workspace), owner_(owner), makeUnknown_(makeUnknown) {}

  /// Whose module gives meaning to names: the owner, or a contract about it.
  const Entity *writer;
  bool allowsInt = false;
  bool failed = false;
  uint64_t typeParametersUsed = 0;

  Term *resolve(const surface::Type &type);

private:
  /// The alias that is being expanded, with its arguments.
  struct Expansion {
    const Entity &alias;
    Terms arguments;
    unsigned depth;
    /// It, or one of the aliases that it is being expanded in.
    const Entity *landmark;
  };

  Term *resolve(const surface::Type &type, const Expansion *expansion);
  Term *resolveParameter(const surface::Type &type, const Expansion *expansion);
  Term *resolveNamed(const surface::Type &type, llvm::SmallVectorImpl<Term *> &arguments,
                     const Expansion *expansion);
  Term *expand(const Entity &alias, Terms arguments, Range range, const Expansion *outer);
  Term *fail(DiagnosticKind kind, Range range, std::string message);

  Workspace &workspace_;
  const Entity &owner_;
  llvm::function_ref<Term *(Bound)> makeUnknown_;
  unsigned steps_ = 0;
};

} // namespace kc::typing
