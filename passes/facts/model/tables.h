// What the analysis keeps of each function and global. Callers read it as a summary, and Facts
// answers queries from it.
#pragma once

#include "ast/support/diagnostic.h"
#include "passes/facts/model/layout.h"
#include "passes/facts/model/raw_c.h"
#include "passes/facts/model/value.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace kc::facts {

/// A location of a contract, or all that the function reaches through the source if `whole`.
struct Location {
  Source *source;
  Span span;
  bool whole;
  /// Null if it is whole, or has no spelling at the function's entry.
  const core::Expr *spelling = nullptr;

  /// A bare pointer means its stated extent, which the body may leave where more is said to exist.
  bool holdsEveryAccess() const { return whole && !source->hasUnstatedExtent; }
};

/// Two locations that the contract keeps apart in every call.
struct Promise {
  Location first, second;
  bool mayBeEqual;
  Range clause;
};

/// A value that lies in an argument, a global or returned memory whenever the function returns.
struct Stored {
  Source *source;
  int64_t position;
  const core::Type *type;
  Value value;
  Range range;
};

/// What a call passes for one of its callee's ways.
struct Passed {
  Sources sources;
  /// Earlier ways of the callee that may be given the same buffer, but whose accesses do not meet
  /// the accesses through this one.
  uint64_t otherRange = 0;
  /// Earlier ways whose pointers are at the same offset in their buffers as this one.
  uint64_t sameOffset = 0;
};

struct CallSite {
  const core::Function *callee;
  Range range;
  llvm::ArrayRef<Passed> ways;
  /// Another call of the same function.
  const CallSite *next = nullptr;
};

/// Everything that a local with pointers in it ever holds.
struct LocalFacts {
  core::LocalId local;
  Value value;
  /// Where it lies, if its address is taken. Its value is then in there.
  Source *storage;
};

/// What one place in the program says about the count of a pointer field or global.
struct CountEvidence {
  static constexpr uint64_t all = ~uint64_t{0};

  core::Variable *pointer;
  /// Null for a global.
  const core::DataType *record;
  Range range;
  /// Nothing if any constant would do; 0 if none would.
  std::optional<int64_t> constant;
  bool fromContract = false;

  // Sets of sibling fields.
  /// Those that do not exceed the count.
  uint64_t enough = all;
  /// Those that are seen to equal it.
  uint64_t suggested = 0;
  /// Those that equal it where a record is made or changed, where the pointer is read from a
  /// record, and where a contract states it.
  uint64_t exactWhenSet = all, exactWhenRead = all, exactWhenStated = all;
  /// Those that are set to the count that a contract states of the pointer, if that is no constant.
  uint64_t setFromContract = 0;
};

/// The count that a call passes with a pointer.
struct PassedCount {
  const core::Expr *call;
  core::LocalId parameter;
  Term count;
  /// The caller's own parameter, if the pointer is that and has no stated extent.
  std::optional<core::LocalId> forwarded;
  /// Of all the arguments, where they are integers.
  llvm::ArrayRef<Term> arguments;
};

/// What every call needs of a pointer in an argument, where no Variable::extent says so.
struct LeastExtent {
  const Source *source;
  const core::Extent *extent;
};

/// An error, if the function that is called through a pointer writes or frees that parameter.
struct Suspicion {
  const core::Function *callee;
  core::LocalId parameter;
  bool frees;
  Diagnostic diagnostic;
};

struct FunctionFacts {
  /// Null until the function is analysed.
  const core::Function *function = nullptr;
  /// The sources that exist before the call. The first is Unknown, and each follows its parent.
  llvm::ArrayRef<Source *> ways;
  /// Every global that it reaches by name, also those for which Unknown stands among the ways.
  llvm::ArrayRef<Source *> globals;
  /// What a pointer that is loaded from an argument may be, other than its value at entry.
  Sources storedInArguments;
  Value result;
  llvm::ArrayRef<Stored> stored;
  llvm::ArrayRef<Promise> promises;
  llvm::ArrayRef<LeastExtent> leastExtents;
  core::Effects effects;
  /// An external that it may call, and that may touch anything.
  const core::Function *unknownCode = nullptr;
  bool mayAbort = false;
  /// Some call returns, or every call does.
  bool returns = true, alwaysReturns = false;

  /// The calls that it makes, and the calls of it, where they can say that two ways are apart.
  llvm::MutableArrayRef<CallSite> calls;
  const CallSite *callers = nullptr;
  /// Sorted by local.
  llvm::ArrayRef<LocalFacts> locals;
  /// Its calls to itself that cannot reach the calling frame, sorted.
  llvm::ArrayRef<const core::Expr *> callsLeavingFrame;
  /// Sorted by pointer.
  llvm::ArrayRef<AccessBound> accessBounds;
  /// The pointer arithmetic whose offset may be 0, and whose pointer is not shown to be other than
  /// null; and the arguments and results that are shown to be.
  llvm::ArrayRef<const core::Expr *> offsets, notNull;
  llvm::ArrayRef<CountEvidence> countEvidence;
  llvm::ArrayRef<PassedCount> passedCounts;
  std::vector<BufferState> buffers;
  std::vector<Diagnostic> diagnostics;
  std::vector<Suspicion> suspicions;

  /// It may end the program, as any external may, and so refuse a buffer before it touches it.
  bool mayStop() const { return mayAbort || effects.external; }
  /// Every call accesses an element through it. One that may abort can refuse null instead.
  bool isNeverNull(const Source &way) const { return way.atExit.isNotNull && !mayAbort; }
  /// Null unless the parameter is a pointer.
  const Source *wayOf(core::LocalId parameter) const {
    for (const Source *way : ways)
      if (way->isPointerParameter() && way->parameter == parameter)
        return way;
    return nullptr;
  }
  /// What is done through the way, and through the Unknown pointers that may have come from it.
  Use fullUse(const Source &way) const {
    Use use = way.use;
    if (way.isExposed())
      use |= ways[0]->use;
    return use;
  }
  /// The changes that a caller is told of. No write that may happen is left out, but a `modifies`
  /// clause is trusted to say what unknown code frees.
  Use declaredUse(const Source &way) const {
    if (way.immutable)
      return {};
    if (function->contract.modifiesClause && way.isArgument())
      return {.writes = way.listedInModifies || way.writtenAt.known() || fullUse(way).writes,
              .frees = way.listedInFrees || way.freedAt.known()};
    Use use = fullUse(way);
    return use |= {.writes = way.listedInModifies, .frees = way.listedInFrees};
  }
};

struct GlobalFacts {
  /// C code can name it, or a pointer to it gets where the analysis does not follow.
  bool escapes = false;
  bool written = false;

  bool isReadOnly() const { return !escapes && !written; }
};

struct DirectCall {
  const core::Expr *call = nullptr;
  /// Some callers may pass null instead of the function.
  bool isOptional = false;
};

/// What some code in the program does, which makes other values stand for pointers everywhere.
struct Reinterpretations {
  /// Reading a string may then read a buffer.
  bool pointerToString = false;
  /// A number from an external may then be the address of an argument.
  bool numberToPointer = false;
  /// A write of numbers through a pointer of Unknown origin may then replace a pointer.
  bool pointersAsData = false;
};

struct ProgramFacts {
  ProgramFacts(core::Program &program, const FactsOptions &options)
      : program(program), options(options), layouts(program), rawC(program),
        functions(program.functions.size()), globals(program.globals.size()) {
    anything.use = anyUse;
  }

  core::Program &program;
  FactsOptions options;
  Layouts layouts;
  RawC rawC;
  /// By id.
  std::vector<FunctionFacts> functions;
  std::vector<GlobalFacts> globals;
  std::vector<uint8_t> unknownCallers;
  /// For a call through a pointer that can reach only one function, the same call of that function.
  llvm::DenseMap<const core::Expr *, DirectCall> directCalls;
  /// The ranges of the pointer arithmetic that may move a null pointer by 0.
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> offsetsOfNull;
  /// The nodes with such a range that cannot. All the nodes of an extracted function have one
  /// range.
  llvm::DenseSet<const core::Expr *> safeOffsets;
  /// Functions that call each other share one.
  std::vector<uint32_t> component;
  Reinterpretations casts;
  /// The origin of a pointer that the analysis never saw. It may overlap every other.
  Source anything;

  bool isNamedByC(const core::Global &global) const {
    return global.placement.visibility != Visibility::Private || global.placement.staticHeader ||
           global.isExternal || rawC.mayName(global);
  }
  /// C code can name its fields.
  bool isNamedByC(const core::DataType &record) const {
    return (record.placement.visibility != Visibility::Private &&
            !record.attributes.has(AttributeKind::Abstract)) ||
           rawC.mayName(record);
  }
  /// Null for a function that was made later.
  const FunctionFacts *find(const core::Function &function) const {
    const bool known =
        function.id < functions.size() && functions[function.id].function == &function;
    return known ? &functions[function.id] : nullptr;
  }
};

} // namespace kc::facts
