// Anything that holds a value and has a C declaration: a parameter, local, result, field or global.
#pragma once

#include "ast/support/source.h"
#include "ast/support/symbol.h"

namespace kc::core {

struct Type;
struct Expr;

/// How far a pointer reaches. For a field, the expressions name sibling fields as a Field of Self.
struct Extent {
  enum class Kind : uint8_t {
    Single,    ///< one element, or null
    Count,     ///< `size` elements
    ByteCount, ///< `size` bytes
    Bounds,    ///< somewhere in the `size` elements that start at `base`
  };
  enum class Basis : uint8_t { Contract, Type, Allocation, Uses };

  Kind kind = Kind::Single;
  Basis basis = Basis::Contract;
  /// From the uses: every call that returns touches the last element, so less is certainly a fault.
  /// Otherwise the extent is only enough.
  bool required = true;
  bool mayBeNull = true;
  Expr *base = nullptr;
  Expr *size = nullptr;
  Range reason;
};

struct Variable {
  /// Empty for a temporary.
  Symbol name;
  const Type *type = nullptr;
  Range range;
  /// Set by the pointer analysis where it is known.
  const Extent *extent = nullptr;
  /// Set by const placement: `type`, with ReadOnly for each pointer to const.
  const Type *qualifiedType = nullptr;

  /// Declared `mutable`, or a temporary that is assigned after its declaration.
  bool isMutable : 1 = false;
  /// A pointer to it, or to an array or field inside it, is made.
  bool addressTaken : 1 = false;
  /// Set by const placement: the variable itself is const.
  bool fixed : 1 = false;
  /// Set by restrict inference, on parameters.
  bool restricted : 1 = false;

  const Type *cType() const { return qualifiedType ? qualifiedType : type; }
};

} // namespace kc::core
