// A pointer to a type that holds no data is erased, and with it whether it is null. So `==` cannot
// compare one, nor a value that holds one. A generic has the same instance for such a pointer as
// for `unit`, so its comparisons are traced back to the type arguments that its users give.
#pragma once

#include "passes/lowering/type_catalogue.h"

namespace kc::lowering {

constexpr std::string_view erasedComparison =
    "pointers to values that hold no data are erased, so they cannot be compared";

/// What one thread has seen of them.
class ErasedPointers {
public:
  /// A place in the body of `user`, at these type arguments.
  struct Site {
    const typing::Entity *user;
    Types arguments;
    Range range;
    TypeCatalogue &types;
    typing::Workspace &workspace;
  };

  /// False if the type itself holds one.
  bool noteComparison(typing::Term *type, const Site &site);
  void noteUse(const typing::Use &use, const Site &site);

  void absorb(const ErasedPointers &other);
  /// Reports each use that gives one to a generic that compares it.
  void report(Diagnostics &diagnostics) const;

private:
  using Parameter = std::pair<const typing::Entity *, uint64_t>;

  /// Also visits the type parameters whose values it may hold.
  bool isHeldBy(typing::Term *type, const Site &site, llvm::function_ref<void(uint64_t)> visit);
  bool isHeldByData(typing::Term *type, const Site &site, llvm::function_ref<void(uint64_t)> visit);

  std::map<std::pair<const typing::Entity *, std::vector<const core::Type *>>, bool> inFields_;
  std::vector<Parameter> compared_;
  /// For a generic's parameter, each of a user's that is passed for it.
  std::multimap<Parameter, Parameter> passed_;
  std::vector<std::pair<Parameter, Range>> given_;
};

} // namespace kc::lowering
