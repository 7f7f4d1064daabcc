// What the proofs need to know of the whole program: which functions are proved alone and which
// where they are called, what recurses, and what casts and function pointers can do.
#pragma once

#include "ast/support/source.h"
#include "passes/facts/facts.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace kc::verify {

/// Of a function together with all that it calls.
struct Behaviour {
  /// Reaches C code that has no `modifies` clause.
  bool reachesOutside = false;
  /// May change a field that is not `mutable`, by overwriting the record around it.
  bool overwritesRecords = false;
  /// Has a `malloc_uninit`, or gets `fresh` memory from C code.
  bool allocatesUnset = false;
  /// Has a `realloc`, which reads all of the allocation that it frees.
  bool reallocates = false;
  /// Reaches C code that may read more than its own arguments point to.
  bool followsPointers = false;
  /// Casts a pointer to an integer, which for a stack buffer may differ between calls.
  bool readsAddresses = false;
  /// May learn from an `assume` or from C code that an argument reaches further than its caller
  /// knows.
  bool trustsExtents = false;
  /// For each type that it casts `any` to, a bit. Several types may share one.
  uint64_t castsFromAny = 0;
  /// Has a loop, recursion, an effect or a variable in memory, so no formula can hold its body.
  bool isProcedural = false;
  /// For a spec: uses `valid`, `disjoint` or `fresh`.
  bool describesPointers = false;
  /// For a spec: uses `old` or `fresh`.
  bool looksBack = false;
};

struct FunctionPlan : Behaviour {
  /// Has a proof of its own.
  bool isProved = false;
  /// A call runs its body. Otherwise a call knows only its contract.
  bool isInlined = false;
  /// Functions that can call each other have the same.
  uint32_t component = 0;
  /// Among specs that call each other, only one counts as recursive if it lies on all their
  /// cycles. The others are expanded inside it.
  bool isRecursive = false;
  bool isUsedInFormulas = false;
  /// The program itself calls it, and not only C code.
  bool isCalled = false;
  /// Nothing runs before it: it is the start-up function, or `main` where there is none.
  bool runsFirst = false;
  /// As `overwritesRecords`, of its own variables in memory.
  bool overwritesOwnRecords = false;
};

class Plan {
public:
  Plan(const core::Program &program, const Facts &facts, const SourceSet &sources);

  const FunctionPlan &operator[](const core::Function &function) const {
    return functions_[function.id];
  }
  /// The program's functions that a pointer of this type may hold.
  llvm::SmallVector<const core::Function *, 4> targetsOf(const core::Type &type) const;
  /// The program's functions that C code may find in a value of this type, or behind it.
  llvm::SmallVector<const core::Function *, 4> callbacksIn(const core::Type &type) const;
  /// Whether C code can supply or call a function pointer of this type.
  bool isOpen(const core::Type &type) const;
  /// Whether a cast may make pointers to this type that overlap by part of an element.
  bool mayBeMisaligned(const core::Type &element) const { return misaligned_.count(&element) != 0; }
  /// The element types to which the function, or any if it is null, may cast a pointer to `any`.
  llvm::SmallVector<const core::Type *, 4> castsFromAny(const core::Function *function) const;
  /// The casts between pointers that the values of globals hold, and that so no code runs.
  llvm::ArrayRef<const core::Expr *> constantCasts() const { return constantCasts_; }
  /// Whether the program ever gives a union that case.
  bool writesCase(const core::Type &type, uint32_t itsCase) const {
    return writtenCases_.contains({&type, itsCase});
  }
  /// The least alignment of what the program casts to `any`. C code must give what its callee
  /// needs.
  uint32_t alignmentOfAny() const { return alignmentOfAny_; }
  /// Whether the cast may give a string or a function that never was one of that type. Neither has
  /// an extent, so nothing else would stop its use. C code must give what its callee needs.
  bool mayForge(const core::Type &from, const core::Type &to) const;
  /// Whether the program has any way to make a null function pointer, or expects one.
  bool hasNullFunctions() const {
    return makesNullFunctions_ || castsFunctions_ || clearsAddresses_ || !reinterpreted_.empty();
  }
  bool hasNullStrings() const {
    return makesNullStrings_ || clearsAddresses_ || !reinterpreted_.empty();
  }
  /// Whether a cast may store a pointer in a buffer of numbers.
  bool hidesPointers() const { return hidesPointers_; }
  /// Whether a pointer of this type can only point to constants.
  bool isImmutable(const core::Type &pointer) const { return program_.isImmutable(pointer); }
  /// Whether a `buf` may point to constants.
  bool dropsConst() const { return dropsConst_; }
  /// The arrays that no code writes and no C code can reach, although their type allows both.
  const llvm::DenseSet<const core::Global *> &privateTables() const { return privateTables_; }
  /// Whether its arguments may lead to one: the program calls it, or lends pointers to C code that
  /// might.
  bool mayBeGivenTables(const core::Function &function) const {
    return (*this)[function].isCalled || lendsPointers_;
  }
  bool describesPointers(const core::Expr *formula) const;
  /// Whether the program calls an external of its own that has `modifies` locations or `fresh`.
  bool callsWritingExternal() const { return callsWritingExternal_; }
  /// Null if there is none.
  const core::Function *main() const { return main_; }
  bool hasStartUp() const { return startUp_ != nullptr; }
  bool isStartUp(const core::Function &function) const { return &function == startUp_; }

  bool isExtracted(Range range) const;
  bool isBuiltIn(Range range) const;

private:
  using Callees = std::vector<std::vector<uint32_t>>;

  void scan(const core::Function &function, std::vector<uint32_t> &callees);
  void scanExpr(const core::Expr &expr, FunctionPlan &plan, std::vector<uint32_t> &callees);
  void scanNull(const core::Expr &expr);
  void scanFormula(core::Expr *formula);
  void scanCast(const core::Type &from, const core::Type &to);
  void findInterface();
  void propagate(const Callees &callees);
  void findCallers(const Callees &callees);
  void chooseTreatments(Callees callees);

  const core::Program &program_;
  const SourceSet &sources_;
  const core::Function *startUp_;
  const core::Function *main_ = nullptr;
  std::vector<FunctionPlan> functions_;
  /// Each with the type of its address.
  std::vector<std::pair<const core::Function *, const core::Type *>> addressed_;
  /// Each caller, with the type that it calls through.
  std::vector<std::pair<uint32_t, const core::Type *>> indirectCalls_;
  std::vector<const core::Type *> openFunctionTypes_;
  std::vector<const core::Expr *> constantCasts_;
  llvm::DenseSet<const core::Type *> misaligned_, castToAny_;
  llvm::SetVector<const core::Type *> castFromAny_;
  /// The types of the values that are cast to a pointer to `any`.
  llvm::DenseSet<const core::Type *> sourcesOfAny_;
  /// What the program makes an `undefined()` of, and the parts of that.
  llvm::DenseSet<const core::Type *> undefined_;
  llvm::DenseSet<std::pair<const core::Type *, uint32_t>> writtenCases_;
  /// What a cast or a union may make out of the bytes of another type.
  llvm::DenseSet<const core::Type *> reinterpreted_;
  uint32_t alignmentOfAny_ = UINT32_MAX;
  llvm::DenseSet<const core::Global *> privateTables_;
  bool castsFunctions_ = false;
  bool makesNullFunctions_ = false;
  bool makesNullStrings_ = false;
  bool clearsAddresses_ = false;
  bool exposesFixedFields_ = false;
  bool usesImmutables_ = false;
  bool hidesPointers_ = false;
  bool lendsPointers_ = false;
  bool callsWritingExternal_ = false;
  bool dropsConst_ = false;
};

bool hasContract(const core::Function &function);
/// Whether it compares two pointers, of which neither is `null`.
bool equatesPointers(const core::Expr *formula);

} // namespace kc::verify
