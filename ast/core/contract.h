// Contracts, and the one reading of what they say about pointers. The pointer analysis, the
// verifier, the evaluator and the run-time checks all take it from here, so that what `restrict`
// rests on is what a proof shows.
//
// After normaliseContracts, no formula calls a `spec` that speaks of memory unless that recurses,
// and a location has one of these forms:
//   Span, AddressOf, Decay   exactly those elements;
//   a path (see isPath)      the largest of its stated extents whose guard holds. With none, it is
//                            one element of a `ref`, or all that the call reaches through a `buf`;
//   any other pointer        from there on, as far as the pointer that it is made from.
#pragma once

#include "ast/core/expr.h"

#include <optional>

namespace kc::core {

/// `range` is that of the whole clause; for a location, `expr` has the location's own.
struct Clause {
  Expr *expr;
  Range range;
};

/// In which calls a part of a contract holds.
struct Guard {
  enum class Kind : uint8_t {
    Always,
    /// Whenever the pointer in question, and each pointer that it is loaded through, is not null.
    UnlessNull,
    Sometimes,
  };
  Kind kind = Kind::Always;
  /// Null for Always.
  Expr *condition = nullptr;
};

/// At least so much exists behind a path. It is a lower bound: the buffer may be longer.
struct StatedExtent {
  /// A Valid or ValidBytes, whose pointer is a path.
  Expr *valid;
  Guard guard;
  /// Unknown for the one element that the type of a `ref` parameter states.
  Range clause;

  Expr *pointer() const { return valid->operand(0); }
  Expr *count() const { return valid->operand(1); }
  bool inBytes() const { return valid->kind == ExprKind::ValidBytes; }
};

/// A `valid` that is no StatedExtent, as of an offset or under a quantifier or a recursive spec,
/// may say that more exists behind this path than its stated extents do.
struct UnstatedExtent {
  Expr *path;
  bool ofItself;
  /// Of the pointers that are loaded through it, or that a record holds, at any depth.
  bool ofContents;
};

/// Locations that are pairwise apart in every call.
struct Separation {
  enum class Kind : uint8_t {
    Disjoint,
    EqOrDisjoint,
    /// `separate`, of paths: two are apart if the call may write or free through either.
    WhereWritten,
  };
  Kind kind;
  llvm::ArrayRef<Expr *> locations;
  Range clause;
};

struct FreshPointer {
  /// A path.
  Expr *pointer;
  Guard guard;
};

/// What the clauses say about pointers in one state. All of it but WhereWritten and the extents of
/// `ref` parameters follows from the formulas. Its expressions are closed: they name only
/// parameters, the result and globals. They share nodes with the clauses, so nothing may edit them.
struct PointerClaims {
  llvm::ArrayRef<StatedExtent> extents;
  llvm::ArrayRef<UnstatedExtent> unstatedExtents;
  llvm::ArrayRef<Separation> separations;
  llvm::ArrayRef<FreshPointer> fresh;
};

struct NormalContract {
  PointerClaims onEntry;
  PointerClaims onExit;
  /// The parameters that the contract compares with null. Any other `ref` is not null.
  llvm::ArrayRef<LocalId> nullable;
};
inline constexpr NormalContract noClaims{};

/// The clauses of a function or a loop.
struct Contract {
  llvm::ArrayRef<Clause> preconditions;
  llvm::ArrayRef<Clause> postconditions;
  llvm::ArrayRef<Clause> invariants;
  /// Locations. Empty both for `modifies none` and with no clause, which modifiesClause tells
  /// apart.
  llvm::ArrayRef<Clause> modifies;
  llvm::ArrayRef<Clause> frees;
  /// At most one, an `int`.
  llvm::ArrayRef<Clause> decreases;
  std::optional<Range> modifiesClause;
  std::optional<Range> separateClause;
  /// Never null. A loop has no claims.
  const NormalContract *normal = &noClaims;
};

} // namespace kc::core
