// What the analysis knows of a value, and of the memory that pointers come from.
#pragma once

#include "passes/facts/model/answers.h"
#include "passes/facts/model/footprint.h"

namespace kc::facts {

/// Sorted by Source::index, and never changed once made.
using Sources = llvm::ArrayRef<Source *>;

/// A part of a source that exists around a pointer. Only some windows also limit what a right
/// program accesses through the pointer: ask Walk::limitOf.
struct Window {
  enum class Basis : uint8_t { Allocation, Contract, Reference, Array, Slice };

  Span span;
  Basis basis;
  Range range;
  /// An immutable local that points to its start.
  std::optional<core::LocalId> base;
  /// It is the window of one of several objects, so `base` is left out.
  bool isShared = false;
  /// It is from another function's contract or types, which say nothing of what else exists.
  bool isLowerBound = false;

  /// It is the true length of an allocation, an array or a `sub`.
  bool isExact() const { return basis != Basis::Contract && basis != Basis::Reference; }
  bool hasSameSpan(const Window &other) const {
    return basis == other.basis && isLowerBound == other.isLowerBound &&
           span.start.sameAs(other.span.start) && span.end.sameAs(other.span.end);
  }
};

/// What a `bool` says about other values.
struct Test {
  enum class Kind : uint8_t { NonNegative, Zero, Null, Not, And };

  Kind kind;
  Term term;
  Source *source = nullptr;
  /// Null for a `bool` that says nothing.
  const Test *left = nullptr;
  const Test *right = nullptr;
};

struct Parts;
struct Iterations;

/// The default is a value with no pointer in it, of which nothing else is known.
struct Value {
  /// Where it may point. For a record with no `parts`, where any pointer in it may.
  Sources sources;
  /// An integer's value, a pointer's distance in bytes from where its source points, or the id of
  /// a function.
  Term number;
  Window *window = nullptr;
  const Parts *parts = nullptr;
  const Test *test = nullptr;
  /// Where the sources do not say which object it points into, this stands for that one object, so
  /// that its copies can be known to be freed. It is in no set of sources; only its life counts.
  Source *identity = nullptr;
  /// Other than where one of its sources is an allocation that failed.
  bool mayBeNull = false;
  /// Each such null is from a path that has found some allocation to fail.
  bool nullReportsFailure = false;
  /// It may be from an earlier iteration of a loop.
  bool stale = false;
  /// `sources` mixes different variables or fields, so it is no ground for an error.
  bool vague = false;

  Value() = default;
  Value(Term number) : number(number) {}

  /// The one object that it points into, if it is not null.
  Source *definite() const;
  /// Whether a source of it stands for a single object.
  bool pinsDown(const Source &source) const;
  /// What a test of the pointer against null speaks of. Null if there is nothing.
  Source *object() const { return !mayBeNull && definite() ? definite() : identity; }
  bool needsIdentity() const { return !identity && !sources.empty() && (mayBeNull || !definite()); }
};

/// The fields of a record, or of a variant's case.
struct Parts {
  uint32_t firstField;
  llvm::ArrayRef<Value> fields;
};

enum class Life : uint8_t {
  Live,
  /// The pointer is null on this path, so the path agrees with any other.
  Absent,
  Unknown,
  /// Freed, if the `realloc` succeeded. Findings assume so until the code next takes a decision.
  Reallocated,
  Freed,
  Ended,
};

/// What is known of a source at one point of a function.
struct Status {
  Life life = Life::Live;
  Range end;
  /// If this is positive, an access that ends here or later has certainly happened.
  Term reached = 0;
  /// The path has tested that the pointer is not null, or has accessed an element through it.
  bool isNotNull = false;
  /// Flow::decisions when the life was set.
  uint32_t since = 0;

  bool isDead() const { return life >= Life::Reallocated; }
};

/// How code other than the function's own may have come by a pointer.
enum class Exposure : uint8_t {
  None,
  /// It is stored in memory of an argument, so the caller decides.
  InArgument,
  /// It was passed to unknown code.
  Lent,
  /// It is stored where the analysis does not follow it, or was cast to an integer.
  Kept,
};

/// In which calls a function is seen to write, or to free, through a pointer.
enum class Certainty : uint8_t {
  Unseen,
  /// Under some condition.
  Sometimes,
  /// Unless a loop has no iterations, which arguments other than 0 may cause.
  UnlessShort,
  /// Unless a count is 0.
  UnlessEmpty,
  Always,
};

/// Sets of ways are words.
constexpr AnalysisLimit waysWithBits{64};

/// An Origin, with all that the function does to it. A *way* is a source that exists before the
/// call, and so may alias another: Unknown, an argument or a global. Nothing here depends on the
/// point in the function, and for an argument or global it is the summary that callers read.
struct Source : Origin {
  static constexpr uint32_t noWay = UINT32_MAX;
  static constexpr int64_t anywhere = -1;

  /// In order of creation.
  uint32_t index = 0;
  /// Its place in FunctionFacts::ways.
  uint32_t way = noWay;
  /// What it points to; for a record argument, the record. Null where that varies.
  const core::Type *element = nullptr;
  /// A Loaded pointer lies `position` bytes into `parent`.
  Source *parent = nullptr;
  int64_t position = anywhere;
  const core::Type *pointerType = nullptr;
  /// For the result of a `realloc`, what it ended.
  Source *replaces = nullptr;
  /// For an identity, a loop in whose iterations the pointer is each of its sources at least once.
  const Iterations *takesAllIn = nullptr;
  Window *window = nullptr;

  /// A record that is passed by value: no memory, only the parent of its pointers.
  bool isRecord : 1 = false;
  /// It stands for several pointers at once.
  bool isMany : 1 = false;
  bool inLoop : 1 = false;
  /// For an identity: the function itself may have made the pointer null.
  bool isNullable : 1 = false;
  /// A write to it may change a pointer.
  bool writesPointers : 1 = false;
  /// Its pointers are also accessed as something else.
  bool punned : 1 = false;
  /// Some access to it is missing from `footprint`, or may come after the call.
  bool untracked : 1 = false;
  /// It is the function's own, and callers take over `contents` with it.
  bool isHandedOver : 1 = false;
  /// Stack memory whose scope is open where the function calls itself.
  bool livesAtSelfCall : 1 = false;
  /// Some `valid` that gives it no window may say that it is longer.
  bool hasUnstatedExtent : 1 = false;
  /// An `assume`, or the `ensures` of an external, may say so during the call.
  bool isExtended : 1 = false;
  bool listedInModifies : 1 = false;
  bool listedInFrees : 1 = false;
  /// `valid` holds of it in every call, not just where it is not null.
  bool certainlyValid : 1 = false;
  Exposure exposure = Exposure::None;

  /// The pointers that the function stores in it.
  Sources contents;
  /// For a way; null until it is first reached.
  Footprint *footprint = nullptr;
  /// A place that may write or free it, and places that visibly do.
  Range changedAt, writtenAt, freedAt;
  Certainty written = Certainty::Unseen, freed = Certainty::Unseen;
  /// What holds whenever the function returns.
  Status atExit;

  /// Sets of ways, by `bit`: what the contract promises, and what holds at all call sites.
  uint64_t promisedApart = 0, promisedEqualOrApart = 0;
  uint64_t alwaysApart = 0, alwaysEqualOrApart = 0;

  Source *self = this;
  Sources alone() const { return self; }
  /// By the body, or by what the contract allows.
  bool mayChange() const { return use.changes() || listedInModifies || listedInFrees; }
  struct Change {
    Certainty certainty = Certainty::Unseen;
    bool frees = false;
  };
  /// The one change that callers of `function` answer for. A clause is the interface: a body that
  /// breaks it is reported there, and not again at each call.
  Change visibleChange(const core::Function &function) const {
    if (listedInModifies || listedInFrees)
      return {Certainty::Always, !listedInModifies};
    if (function.contract.modifiesClause)
      return {};
    return freed > written ? Change{freed, true} : Change{written, false};
  }
  bool isPointerParameter() const { return kind == Kind::Parameter && !isRecord; }
  /// The later ways have none, and so are never known to be apart.
  uint64_t bit() const { return way < waysWithBits ? uint64_t{1} << way : 0; }
  /// A pointer of Unknown origin may point to it because of something that the function does.
  bool isExposed() const { return exposure != Exposure::None || (parent && parent->isExposed()); }
};

inline const Source &sourceOf(const Origin *origin) { return static_cast<const Source &>(*origin); }

inline bool Value::pinsDown(const Source &source) const {
  return source.kind != Origin::Kind::Unknown && !source.isMany && !(stale && source.inLoop);
}

inline Source *Value::definite() const {
  return sources.size() == 1 && pinsDown(*sources[0]) ? sources[0] : nullptr;
}

constexpr Use reading{.reads = true};
constexpr Use writing{.writes = true};
constexpr Use freeing{.frees = true};
constexpr Use anyAccess{.reads = true, .writes = true, .frees = true};
constexpr Use anyUse{.reads = true, .writes = true, .frees = true, .keeps = true};

} // namespace kc::facts
