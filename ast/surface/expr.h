// Expressions and patterns as they are written. Each node has one parent, since typing annotates
// it.
#pragma once

#include "ast/common/operator.h"
#include "ast/surface/type.h"

#include <optional>

namespace kc::surface {

enum class ExprKind : uint8_t {
  Unit,
  Bool,
  Integer,
  Float,
  String,
  Null,
  Name,
  Unary,
  Binary,
  Cast,
  Ascribe,
  Deref,
  AddressOf,
  Index,
  Span,
  Field,
  Call,
  Tuple,
  Construct,
  Record,
  List,
  Repeat,
  Lambda,
  Block,
  Let,
  Assign,
  If,
  Match,
  While,
  For,
  Scope,
  Return,
  Break,
  Continue,
  Assert,
  Assume,
  Abort,
  Comment,
  Quantifier,
};

struct Expr {
  ExprKind kind;
  /// Typing's own numbering of the nodes in a declaration.
  mutable uint32_t annotation = 0;
  Range range;

  /// For the kinds with no parts: Unit, Null, Break and Continue.
  Expr(ExprKind kind, Range range) : kind(kind), range(range) {}

  template <typename Node>
  const Node &as() const {
    assert(kind == Node::nodeKind);
    return static_cast<const Node &>(*this);
  }
  template <typename Node>
  const Node *dynCast() const {
    return kind == Node::nodeKind ? &as<Node>() : nullptr;
  }
};

using Exprs = llvm::ArrayRef<const Expr *>;

/// Nodes are aggregates: `arena.make<Index>(Index{range, base, index})`.
template <ExprKind K>
struct Node : Expr {
  static constexpr ExprKind nodeKind = K;
  Node(Range range) : Expr(K, range) {}
};

enum class PatternKind : uint8_t { Wildcard, Variable, Literal, Tuple, Construct, Record };

struct Identifier {
  Symbol name;
  Range range;
};

struct Pattern {
  PatternKind kind = PatternKind::Wildcard;
  mutable uint32_t annotation = 0;
  Range range;
  /// The variable, constructor or record type. A record pattern may leave it empty, as `_ { ... }`.
  QualifiedName name;
  /// Unit, Bool, Integer, Float, String or Null.
  const Expr *literal = nullptr;
  llvm::ArrayRef<const Pattern *> parts;
  /// For a record, one for each part.
  const Identifier *fields = nullptr;
};

struct Parameter {
  /// `_` where it has none.
  Symbol name;
  Range range;
  /// Null in a `contract`.
  const Type *type = nullptr;
};

enum class ClauseKind : uint8_t {
  Requires,
  Ensures,
  Modifies,
  Frees,
  Separate,
  Decreases,
  Invariant
};

struct Clause {
  ClauseKind kind;
  Range range;
  /// One, but none for `separate` and `modifies none`, and one for each location of `modifies`.
  Exprs operands;
};

struct Bool : Node<ExprKind::Bool> {
  bool value;
};
struct Integer : Node<ExprKind::Integer> {
  uint64_t low;
  uint64_t high = 0;
  bool negative = false;
  bool hexadecimal = false;
  std::optional<Scalar> suffix;

  Bits magnitude() const { return Bits{high} << 64 | low; }
};
struct Float : Node<ExprKind::Float> {
  /// As strtod reads it, with its sign; kept as text so that an f32 is rounded once.
  llvm::StringRef text;
  std::optional<Scalar> suffix;
};
struct String : Node<ExprKind::String> {
  llvm::StringRef bytes;
};
/// A local, else a declaration of this module, else a built-in (see builtin.h).
struct Name : Node<ExprKind::Name> {
  QualifiedName name;
  /// Null unless written `f::<...>`.
  const llvm::ArrayRef<const Type *> *typeArguments = nullptr;
};
struct Unary : Node<ExprKind::Unary> {
  Operator op;
  const Expr *operand;
};
struct Binary : Node<ExprKind::Binary> {
  Operator op;
  const Expr *lhs;
  const Expr *rhs;
};
/// `e as t`. Besides numbers and pointers, it takes any value to its own type, `unit` or `any`.
struct Cast : Node<ExprKind::Cast> {
  const Expr *operand;
  const Type *type;
};
/// `(e : t)`
struct Ascribe : Node<ExprKind::Ascribe> {
  const Expr *operand;
  const Type *type;
};
/// `*e`. `e->f` is a Field of a Deref.
struct Deref : Node<ExprKind::Deref> {
  const Expr *pointer;
};
struct AddressOf : Node<ExprKind::AddressOf> {
  const Expr *place;
};
struct Index : Node<ExprKind::Index> {
  const Expr *base;
  const Expr *index;
};
/// `e[start : length]`, a location in a contract.
struct Span : Node<ExprKind::Span> {
  const Expr *base;
  const Expr *start;
  const Expr *length;
};
/// A field of a record, or `fst`, `snd`, `thd`, `f3`, ... of a tuple.
struct Field : Node<ExprKind::Field> {
  const Expr *base;
  Identifier field;
};
struct Call : Node<ExprKind::Call> {
  const Expr *callee;
  Exprs arguments;
};
struct Tuple : Node<ExprKind::Tuple> {
  Exprs parts;
};
/// Looked up in the type that the context expects, else by name.
struct Construct : Node<ExprKind::Construct> {
  QualifiedName constructor;
  Exprs arguments;
};
struct FieldValue {
  Identifier field;
  const Expr *value;
};
/// The type's arguments may be left out.
struct Record : Node<ExprKind::Record> {
  const Type *type;
  llvm::ArrayRef<FieldValue> fields;
};
enum class ListKind : uint8_t {
  Array,     ///< [a, b]
  Stack,     ///< createL[a, b]
  Immutable, ///< icreateL[a, b]
  Heap,      ///< mallocL[a, b]
};
struct List : Node<ExprKind::List> {
  ListKind listKind;
  Exprs elements;
};
/// `[v; 16]`
struct Repeat : Node<ExprKind::Repeat> {
  const Expr *value;
  uint64_t count;
};
struct Lambda : Node<ExprKind::Lambda> {
  llvm::ArrayRef<Parameter> parameters;
  const Type *result;
  const Expr *body;
};
/// A whole chain of `let` and `;`. The last item, which is never a Let, gives the value.
struct Block : Node<ExprKind::Block> {
  Exprs items;
};
/// Only as an item of a Block, for the items after it.
struct Let : Node<ExprKind::Let> {
  bool isMutable;
  const Pattern *pattern;
  /// May be null.
  const Type *type;
  const Expr *value;
};
struct Assign : Node<ExprKind::Assign> {
  const Expr *place;
  const Expr *value;
};
struct Branch {
  const Expr *condition;
  const Expr *body;
};
/// `otherwise` may be null.
struct If : Node<ExprKind::If> {
  llvm::ArrayRef<Branch> branches;
  const Expr *otherwise;
};
struct Arm {
  const Pattern *pattern;
  const Expr *body;
};
struct Match : Node<ExprKind::Match> {
  const Expr *subject;
  llvm::ArrayRef<Arm> arms;
};
struct While : Node<ExprKind::While> {
  const Expr *condition;
  llvm::ArrayRef<Clause> clauses;
  const Expr *body;
};
struct For : Node<ExprKind::For> {
  Identifier index;
  const Expr *from;
  const Expr *to;
  llvm::ArrayRef<Clause> clauses;
  const Expr *body;
};
struct Scope : Node<ExprKind::Scope> {
  const Expr *body;
};
struct Return : Node<ExprKind::Return> {
  const Expr *value;
};
struct Assert : Node<ExprKind::Assert> {
  const Expr *formula;
};
struct Assume : Node<ExprKind::Assume> {
  const Expr *formula;
};
struct Abort : Node<ExprKind::Abort> {
  llvm::StringRef message;
};
/// `comment "text"`: a unit that becomes a comment in the C.
struct Comment : Node<ExprKind::Comment> {
  llvm::StringRef text;
};
struct Quantifier : Node<ExprKind::Quantifier> {
  bool universal;
  Identifier variable;
  const Expr *from;
  const Expr *to;
  const Expr *body;
};

} // namespace kc::surface
