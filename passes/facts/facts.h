// The one pointer analysis: where each pointer may come from, what each function does through it,
// and which pointers cannot meet. Every answer holds for every call; in doubt it is the worst one.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"

#include <memory>
#include <string>
#include <vector>

namespace kc {

namespace facts {
struct ProgramFacts;
} // namespace facts

/// What a call may do through some pointers, with everything that it calls.
struct Use {
  bool reads = false;
  bool writes = false;
  bool frees = false;
  /// Stores, returns or hands out a pointer, which may so outlive the call.
  bool keeps = false;

  bool changes() const { return writes || frees; }
  bool touches() const { return reads || changes(); }
  bool operator==(const Use &) const = default;
  Use &operator|=(Use more) {
    return *this = {reads || more.reads, writes || more.writes, frees || more.frees,
                    keeps || more.keeps};
  }
};

/// Where a pointer comes from, as one function sees it. Compared by address, within that function.
struct Origin {
  enum class Kind : uint8_t {
    /// Any memory but the function's own allocations that never escape. Externals and function
    /// pointers act on it.
    Unknown,
    Parameter,
    /// The value at entry of a pointer in a record parameter, or in memory that a parameter
    /// reaches.
    Loaded,
    /// A global array, or the storage of a mutable global.
    Global,
    /// A stack buffer, or a local whose address is taken.
    Stack,
    /// Allocated during the call, by the function or a callee.
    Heap,
    Static,
  };

  Kind kind = Kind::Unknown;
  /// Nothing writes it while the program runs.
  bool immutable = false;
  Use use;
  /// For Parameter and Loaded, the parameter that leads to it.
  core::LocalId parameter{};
  const core::Global *global = nullptr;
  /// Its declaration or allocation.
  Range range;

  bool isArgument() const { return kind == Kind::Parameter || kind == Kind::Loaded; }
  /// It did not exist before the call.
  bool isOwn() const { return kind >= Kind::Stack; }
};

/// How two origins lie, over one whole call of a function.
enum class Overlap : uint8_t {
  /// Nothing that is written or freed through one is reached through the other.
  Apart,
  /// Apart, unless the two pointers are equal at entry.
  EqualOrApart,
  Possible,
};

/// Memory of its caller's that a function may write or free.
struct Write {
  const Origin *origin;
  /// As a contract would name it: `out`, `s->data`, `table`. Empty for an Unknown origin.
  std::string location;
  /// False where `location` only describes it, as in `rows[..]`.
  bool isExpression;
  /// One place that does it.
  Range range;
};

/// What the caller of a function must know beyond its prototype. Expressions are as at its entry.
struct Interface {
  struct Location {
    /// A pointer, as in `out`, `s->data` or a global, or a Span.
    const core::Expr *expr;
    /// It means the buffers that the pointers in `expr` lead to.
    bool deep = false;
  };
  struct Separation {
    Location a, b;
    bool mayBeEqual;
    /// Unknown where the type says it: nothing writes an `ibuf`.
    Range clause;
  };
  /// What the contract states of a pointer that is no parameter, as in `valid(s->data, s->len)`.
  struct FieldExtent {
    const core::Expr *pointer;
    const core::Expr *size;
    bool inBytes;
  };

  std::vector<Location> writes, frees;
  /// It also writes private globals, or calls unknown code.
  bool writesElsewhere = false;
  std::vector<Separation> apart;
  std::vector<FieldExtent> fieldExtents;
  /// Holds the expressions that are not the contract's own.
  Arena arena;
};

/// Why something was inferred, or was not.
struct Reason {
  /// A phrase in lower case with no full stop, with source names in backquotes.
  std::string text;
  Range range;
  /// A clause that would settle it, such as `requires disjoint(out, a)`. May be empty.
  std::string remedy;
  /// What the remedy sets the pointer apart from, as a contract spells each.
  std::vector<std::string> overlapping;
};

/// What is known of a pointer variable at one mention of it.
struct BufferState {
  enum class Life : uint8_t {
    Unknown,
    Caller, ///< the caller's, live for the call
    Stack,  ///< live until `end`
    Heap,   ///< live until it is freed
    Static,
    Freed, ///< at `end`, by `free` or `realloc`
    Ended, ///< its scope ended at `end`
  };
  Range reference;
  /// The elements from the pointer on, as source text. Empty where unknown.
  std::string count;
  Life life = Life::Unknown;
  Range allocation;
  Range end;
};

/// An access that may be out of bounds. The formulas can be evaluated where it stands.
struct AccessBound {
  const core::Expr *pointer;
  /// Count or Bounds.
  const core::Extent *extent;
  /// For the argument of a call, the elements that the callee needs.
  const core::Expr *needed = nullptr;
};

struct FactsOptions {
  /// Sets Variable::extent on locals too, and on private functions' parameters from their calls.
  bool localExtents = false;
  /// Makes Facts::boundToCheck and Facts::leastExtent answer.
  bool accessBounds = false;
  /// Makes Facts::buffers answer.
  bool references = false;
};

/// Safe to read from several threads. A function or local that was made after the analysis gets
/// the worst answer.
class Facts {
public:
  using Origins = llvm::SmallVector<const Origin *, 2>;

  /// Everything that a pointer, or any pointer inside a record value, may come from at any time in
  /// the function. Empty for null. The expression may be newly built from the function's locals.
  Origins originsOf(const core::Function &function, const core::Expr *value) const;
  /// The Unknown origin, the arguments, and the globals that the function or its callees name.
  Origins waysOf(const core::Function &function) const;
  /// By the contract and, for a private function, by all its call sites. An origin may overlap
  /// itself, unless nothing writes it.
  Overlap overlap(const core::Function &function, const Origin *a, const Origin *b) const;
  /// Whether two pointers cannot be into the same writable memory: the worst overlap of their
  /// origins is Apart.
  bool apart(const core::Function &function, const core::Expr *a, const core::Expr *b) const;
  /// As a contract would name it, or empty if it has no name.
  std::string nameOf(const core::Function &function, const Origin *origin) const;
  /// An extent's formula, or a contract's, as `.ir` text.
  static std::string textOf(const core::Function &function, const core::Expr *formula);

  /// What a call does to the memory that this argument points to.
  Use useOf(const core::Function &function, core::LocalId parameter) const;
  /// What it does through the pointers that it finds in that memory, or in a record argument.
  Use indirectUseOf(const core::Function &function, core::LocalId parameter) const;
  /// What it does by every other way: globals, externals, pointers of unknown origin.
  Use otherUseOf(const core::Function &function) const;
  /// What the body may write or free, and what `modifies` and `frees` list; parameters first.
  std::vector<Write> writesOf(const core::Function &function) const;
  Interface interfaceOf(const core::Function &function) const;

  /// Whether a call of `function` to itself may reach a buffer of the calling frame.
  bool reachesOwnFrame(const core::Function &function, const core::Expr *call) const;
  /// Immutable, or an array that no code writes and no unseen code can reach.
  bool isReadOnly(const core::Global &global) const;
  /// C code may call it: it is exported, its address is taken, or a prologue or epilogue names it.
  bool hasUnknownCallers(const core::Function &function) const;

  /// For the pointer operand of an Index, Blit, Fill, Wipe or Call. Null if its extent is unknown,
  /// or the access is shown safe.
  const AccessBound *boundToCheck(const core::Function &function, const core::Expr *pointer) const;
  /// How much of a pointer at entry, such as `p` or `s->data`, every call is certain to need.
  const core::Extent *leastExtent(const core::Function &function, const core::Expr *pointer) const;

  /// Why a pointer parameter, or the result, has its extent or has none.
  Reason explainExtent(const core::Function &function, core::LocalId variable) const;
  /// Each declaration and mention of a pointer local or field in the function.
  llvm::ArrayRef<BufferState> buffers(const core::Function &function) const;

  /// The analysis's own tables, for the passes that are part of it.
  std::shared_ptr<facts::ProgramFacts> tables;
};

/// Also sets Function::effects, Variable::extent and Reallocate::oldCount, and reports the faults
/// that are certain. An extent's `size` is a formula of type `int`, as in a contract.
Facts analysePointers(core::Program &program, Context &context, const FactsOptions &options = {});

} // namespace kc
