// Core statements. A statement evaluates its expressions in the order of its members, then acts.
//
// A local is visible from its declaration to the end of its Block. Memory is another matter: a
// stack buffer, or a local whose address is taken, lives until the innermost Scope, loop body or
// function ends, so it outlives the branch of an If that made it.
#pragma once

#include "ast/core/contract.h"

namespace kc::core {

enum class StmtKind : uint8_t {
  Declare,
  Assign,
  Evaluate,
  Allocate,
  Reallocate,
  Free,
  Blit,
  Fill,
  Wipe,
  If,
  While,
  For,
  Scope,
  Return,
  Restart,
  Break,
  Continue,
  Abort,
  Assert,
  Assume,
  Comment,
};

struct Stmt {
  StmtKind kind;
  Range range;

  /// For the kinds with no parts: Break and Continue, which act on the innermost loop.
  Stmt(StmtKind kind, Range range) : kind(kind), range(range) {}

  template <typename Node>
  Node &as() {
    assert(kind == Node::nodeKind);
    return static_cast<Node &>(*this);
  }
  template <typename Node>
  const Node &as() const {
    return const_cast<Stmt *>(this)->as<Node>();
  }
  template <typename Node>
  Node *dynCast() {
    return kind == Node::nodeKind ? &as<Node>() : nullptr;
  }
  template <typename Node>
  const Node *dynCast() const {
    return const_cast<Stmt *>(this)->dynCast<Node>();
  }
};

using Block = llvm::MutableArrayRef<Stmt *>;

/// Statements are aggregates: `builder.stmt(Assign{range, place, value})`.
template <StmtKind K>
struct Node : Stmt {
  static constexpr StmtKind nodeKind = K;
  Node(Range range) : Stmt(K, range) {}
};

/// With no value, the local is assigned before it is read.
struct Declare : Node<StmtKind::Declare> {
  LocalId local;
  Expr *value = nullptr;
};
/// The place's own operands are evaluated before the value. The place is never an array.
struct Assign : Node<StmtKind::Assign> {
  Expr *place;
  Expr *value;
};
/// For the effects of the calls in it.
struct Evaluate : Node<StmtKind::Evaluate> {
  Expr *expr;
};

enum class Storage : uint8_t {
  Stack,
  /// The local is null when memory runs out.
  Heap,
  /// One buffer for the whole run, of constant length: an `ibuf` of literals, a buffer in a
  /// global's initialiser, or a constant stack buffer that const placement has promoted.
  Static,
};

/// Declares `local`, which is never assigned again, as a pointer to a new buffer. The contents are
/// `elements` if there are any, else `fill` in every element, else uninitialised.
struct Allocate : Node<StmtKind::Allocate> {
  LocalId local;
  Storage storage;
  Expr *fill;
  llvm::MutableArrayRef<Expr *> elements;
  Expr *count;
  /// It is static only by const placement's choice, so the stack would do as well.
  bool isPromoted = false;
};
/// Declares `local`. The pointer analysis sets `oldCount` where it knows the pointer's extent.
struct Reallocate : Node<StmtKind::Reallocate> {
  LocalId local;
  Expr *pointer;
  Expr *fill;
  Expr *count;
  Expr *oldCount = nullptr;
  /// Otherwise `oldCount` is only what a contract states, and is used for a buffer that C
  /// allocated.
  bool oldCountIsExact = false;
};
struct Free : Node<StmtKind::Free> {
  Expr *pointer;
};
/// In Blit, Fill and Wipe, the pointers may be null when the count is 0.
struct Blit : Node<StmtKind::Blit> {
  Expr *source;
  Expr *sourceIndex;
  Expr *target;
  Expr *targetIndex;
  Expr *count;
  /// Only a test at run time keeps the two ranges apart, which a C compiler cannot follow.
  bool followsOverlapTest = false;
};
struct Fill : Node<StmtKind::Fill> {
  Expr *target;
  Expr *value;
  Expr *count;
};
struct Wipe : Node<StmtKind::Wipe> {
  Expr *target;
  Expr *count;
};

struct Branch {
  Expr *condition;
  Block body;
};
/// The first branch whose condition holds. A match becomes one of these.
struct If : Node<StmtKind::If> {
  llvm::MutableArrayRef<Branch> branches;
  Block otherwise;
};
/// Each turn runs `header`, tests `condition`, and runs `body`; both see the header's locals.
/// Invariants hold before the header. `contract` may be null.
struct While : Node<StmtKind::While> {
  Block header;
  Expr *condition;
  Block body;
  const Contract *contract = nullptr;
  /// Its contract had a `decreases` clause. Set by tidying, which drops the contract.
  bool hasMeasure = false;
};
/// Declares `index`, which nothing assigns. Both bounds have its type and are evaluated once.
struct For : Node<StmtKind::For> {
  LocalId index;
  Expr *from;
  Expr *to;
  Block body;
  const Contract *contract = nullptr;
  /// How many turns the C compiler is asked to unroll. With any, `to` is a literal or a local.
  uint8_t unroll = 0;
};
struct Scope : Node<StmtKind::Scope> {
  Block body;
};

/// In a unit function the value is null, or a call in tail position. Such a function may also run
/// off its end; any other ends every path with a Return, a Restart or an Abort.
struct Return : Node<StmtKind::Return> {
  Expr *value = nullptr;
};
/// A tail call of the function to itself: assigns all parameters at once, and starts again.
/// Only the tail-call pass makes it, after proofs and findings.
struct Restart : Node<StmtKind::Restart> {
  llvm::MutableArrayRef<Expr *> arguments;
};
/// `unreachable` marks the end of a match that F* has proved exhaustive.
struct Abort : Node<StmtKind::Abort> {
  llvm::StringRef message;
  bool unreachable = false;
};
/// Formulas are not evaluated by the C.
struct Assert : Node<StmtKind::Assert> {
  Expr *formula;
};
struct Assume : Node<StmtKind::Assume> {
  Expr *formula;
};
struct Comment : Node<StmtKind::Comment> {
  llvm::StringRef text;
};

} // namespace kc::core
