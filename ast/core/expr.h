// Core expressions: typed trees with no statements inside. Each node has one parent.
// Operands are evaluated left to right; only a call can have an effect.
// A pointer may stand where one of another kind with the same element is expected, with no Cast.
#pragma once

#include "ast/common/operator.h"
#include "ast/core/type.h"

namespace kc::core {

struct Function;
struct Global;

/// An index in Function::locals.
enum class LocalId : uint32_t {};
constexpr uint32_t indexOf(LocalId id) { return static_cast<uint32_t>(id); }

/// Each comment gives the operands in brackets, then the payload.
enum class ExprKind : uint8_t {
  Integer,   ///< bits(); also `bool`, as 0 or 1
  Float,     ///< real
  String,    ///< text
  Null,      ///< of a pointer, function or string type
  Undefined, ///< some value, which nothing depends on; reading it is no fault
  SizeOf,    ///< measured

  // Places. Anywhere but as the target of an Assign, AddressOf or Decay, a place is read.
  Local,  ///< local
  Global, ///< global; one that isArray gives the address of its first element instead
  Index,  ///< [pointer, index of any integer type]
  Field,  ///< [value of a data type] member: a field. Of a variant, only of its current case

  FunctionAddress, ///< function
  Unary,           ///< [operand] op
  /// [lhs, rhs] op. Both have one type, but a shift count is a u32. No data type is compared.
  /// Strings compare by their text.
  Binary,
  Conditional, ///< [condition, then, else]
  /// [operand] Between scalars, where integers wrap; or between pointers, strings, function
  /// pointers and usize. From cbuf to buf, it is `unconst`.
  Cast,
  AddressOf,    ///< [place]
  Decay,        ///< [place of array type] a pointer to its first element
  Offset,       ///< [pointer, index]
  Slice,        ///< [pointer, index, count] an Offset whose extent is `count`, which has no effect
  Difference,   ///< [pointer, pointer]
  Call,         ///< [arguments] function
  CallIndirect, ///< [function pointer, arguments]
  IsCase,       ///< [variant] member: a case
  Construct,    ///< [the case's fields, in declared order] member: a case

  // The only values of array type. They stand only in a Construct, a Declare, a global's value or
  // each other.
  ArrayValue,  ///< [every element]
  ArrayRepeat, ///< [element: a constant, or free of calls]

  // In formulas only. There, arithmetic is of type `int`, with a Cast around each machine operand,
  // and division truncates. A location is a pointer or a Span.
  Span,         ///< [pointer, start, length]
  Valid,        ///< [pointer, count]
  ValidBytes,   ///< [pointer, count]
  Disjoint,     ///< [locations]
  EqOrDisjoint, ///< [location, location]
  Fresh,        ///< [pointer]
  Old,          ///< [operand]
  Forall,       ///< [from, to, body] local, an `int`
  Exists,       ///< [from, to, body] local, an `int`
  Bind,         ///< [value, body] local
  Self,         ///< in a field's Extent, the record that holds the field
};

/// Built by Builder. The operands follow the node in memory.
struct Expr {
  ExprKind kind;
  /// On a Cast, Equal marks a formula's implicit conversion. Where the number does not fit, a proof
  /// holds whatever the result is, so other passes may wrap it.
  Operator op;
  /// An Integer that is written in hexadecimal; an Index that is written `*p`.
  bool alternateSpelling;
  /// An Integer whose payload is `wide`.
  bool isWide;
  uint32_t operandCount;
  const Type *type;
  Range range;
  union {
    int64_t narrow;
    const Bits *wide;
    double real;
    Symbol text;
    const Type *measured;
    LocalId local;
    Global *global;
    Function *function;
    uint32_t member;
  };

  Expr(ExprKind kind, const Type *type, Range range, uint32_t operandCount)
      : kind(kind), op(Operator::Add), alternateSpelling(false), isWide(false),
        operandCount(operandCount), type(type), range(range), narrow(0) {}

  llvm::MutableArrayRef<Expr *> operands() {
    return {reinterpret_cast<Expr **>(this + 1), operandCount};
  }
  llvm::ArrayRef<Expr *> operands() const {
    return {reinterpret_cast<Expr *const *>(this + 1), operandCount};
  }
  Expr *operand(size_t i) const { return operands()[i]; }

  /// An Integer's value, in the form of wrapTo.
  Bits bits() const { return isWide ? *wide : static_cast<Bits>(static_cast<SignedBits>(narrow)); }
  bool isInteger(Bits value) const { return kind == ExprKind::Integer && bits() == value; }
  bool isLocal(LocalId id) const { return kind == ExprKind::Local && local == id; }
  bool isBinary(Operator wanted) const { return kind == ExprKind::Binary && op == wanted; }
  bool isCall() const { return kind == ExprKind::Call || kind == ExprKind::CallIndirect; }
  /// The declaration that a Field selects.
  Variable &field() const { return operand(0)->type->data->fields[member]; }
};
static_assert(sizeof(Expr) == 32);

} // namespace kc::core
