// What the pointer analysis can be asked for, and the terms in which it answers.
#pragma once

#include "ast/core/program.h"

#include <memory>
#include <string>
#include <vector>

namespace kc {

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
  /// Its pointer at the function's entry. Null unless `isExpression`.
  const core::Expr *path = nullptr;
  /// Holds `path`.
  std::shared_ptr<Arena> arena;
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

} // namespace kc
