// Makes each function and global, or instance of one, when it is first needed, and queues its body.
#pragma once

#include "ast/core/builder.h"
#include "passes/lowering/erased_pointers.h"
#include "passes/lowering/reinterpretation.h"
#include "passes/lowering/type_catalogue.h"
#include "passes/typing/checker.h"

namespace kc::lowering {

/// A function or global. Other threads read this, and not the function, while its body is lowered.
struct Instance {
  /// Null for an equality.
  typing::Entity *entity = nullptr;
  Types typeArguments;
  /// As the source has them, erased ones too.
  Types parameters;
  /// A function's result, or a global's type.
  const core::Type *result = nullptr;
  /// For a global, its initialiser.
  core::Function *function = nullptr;
  core::Global *global = nullptr;
};

/// What one thread lowers with.
struct Worker {
  Worker(typing::Environment &environment, core::Program &program, bool keepsReferences)
      : workspace(environment, keepsReferences), checker(workspace),
        builder(program.types, program.arenas.add()) {}

  typing::Workspace workspace;
  typing::Checker checker;
  core::Builder builder;
  /// For long lists of fields: by the list, the position of each name.
  llvm::DenseMap<const core::Variable *, llvm::DenseMap<Symbol, uint32_t>> fieldPositions;
  TypeCatalogue::Memo loweredTypes;
  PointerKinds pointerKinds;
  ErasedPointers erasedPointers;
  /// Marked when all threads are done.
  std::vector<core::Function *> addressedFunctions;
  std::vector<core::Global *> addressedGlobals, assignedGlobals;
  /// The types that some cast reads as another, or reads another as.
  std::vector<const core::Type *> reinterpreted;
};

/// Safe to use from several threads.
class Catalogue {
public:
  /// `roots` tells, by ordinal, whose bodies the caller lowers without being asked.
  Catalogue(typing::Environment &environment, core::Program &program,
            const std::vector<bool> &roots);

  typing::Environment &environment;
  TypeCatalogue types;

  const Instance &instance(typing::Entity &entity, Types arguments, Range range, Worker &worker);
  /// The function that compares two values of a data type, or two arrays through their pointers.
  const Instance &equality(const core::Type *type, Worker &worker);
  /// Makes it a private function that serves `owner`.
  core::Function &addHelper(std::unique_ptr<core::Function> function, const core::Function &owner,
                            llvm::StringRef suffix);
  core::Global &addGlobal(const core::Function &initializer);
  /// Frees the initialiser of a global that has turned out to need none.
  void dropInitializer(const Instance &global);
  /// After this, only a contract or its own `icreateL` makes a global's elements immutable.
  void distrustImmutableTypes();

  /// What to lower next: all that wait and are not generic, or else the newest instance alone.
  /// Depth first, a generic that uses itself at several larger types meets the limit on a type's
  /// size in as many steps; breadth first, it would take exponentially many.
  std::vector<const Instance *> takeWork();
  /// Moves everything to the program, in an order that does not depend on who asked first.
  /// Globals are initialised in their order, so they go by the rank of their declaration first.
  void finish(llvm::function_ref<uint32_t(const typing::Entity &)> rankOf);

private:
  struct Entry {
    Once once;
    Instance instance;
    std::unique_ptr<core::Function> function;
    std::unique_ptr<core::Global> global;
  };

  const Instance &open(Entry &entry, bool queued, llvm::function_ref<void()> describe);
  Entry &entryFor(const typing::Entity *entity, Types arguments, Range range);
  void describe(Entry &entry, typing::Entity &entity, Types arguments, uint64_t mattering,
                Worker &worker);
  void describeGlobal(Entry &entry, Worker &worker);

  core::Program &program_;
  const std::vector<bool> &roots_;
  /// By ordinal, for what has no type parameters.
  std::vector<Entry> plain_;

  std::mutex mutex_;
  std::map<std::pair<const typing::Entity *, std::vector<const core::Type *>>, Entry> generic_;
  std::vector<std::unique_ptr<core::Function>> extraFunctions_;
  std::vector<std::unique_ptr<core::Global>> extraGlobals_;
  std::vector<const Instance *> waitingPlain_, waitingGeneric_;
};

} // namespace kc::lowering
