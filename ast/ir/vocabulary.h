// The words for built-in types and clauses, which the parser and the printer share.
#pragma once

#include "ast/ir/token.h"
#include "ast/surface/expr.h"

namespace kc::ir {

/// Without its arguments.
inline std::optional<surface::Type> builtInTypeNamed(std::string_view name) {
  using surface::Type;
  using surface::TypeKind;
  using enum PointerKind;
  for (const PointerKind pointer : {Buffer, Reference, ReadOnly, Immutable})
    if (name == nameOf(pointer))
      return Type{.kind = TypeKind::Pointer, .pointer = pointer};
  if (name == "unit")
    return Type{.kind = TypeKind::Unit};
  if (const std::optional<Scalar> scalar = scalarNamed(name))
    return Type{.kind = TypeKind::Scalar, .scalar = *scalar};
  if (name == "string")
    return Type{.kind = TypeKind::String};
  if (name == "any")
    return Type{.kind = TypeKind::Any};
  if (name == "array")
    return Type{.kind = TypeKind::Array};
  return std::nullopt;
}

// The clause keywords stand in the order of their kinds.
constexpr surface::ClauseKind clauseKindOf(TokenKind keyword) {
  return static_cast<surface::ClauseKind>(static_cast<int>(keyword) -
                                          static_cast<int>(TokenKind::Requires));
}
constexpr TokenKind keywordOf(surface::ClauseKind kind) {
  return static_cast<TokenKind>(static_cast<int>(kind) + static_cast<int>(TokenKind::Requires));
}
static_assert(keywordOf(surface::ClauseKind::Invariant) == TokenKind::Invariant);

} // namespace kc::ir
