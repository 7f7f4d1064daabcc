// Types as they are written.
#pragma once

#include "ast/common/declaration.h"
#include "ast/common/scalar.h"

namespace kc::surface {

enum class TypeKind : uint8_t {
  Scalar,
  Unit,
  String,
  /// Behind a pointer, an opaque element. On its own, a `void *` that converts to and from the
  /// rest.
  Any,
  /// `_`: left to inference.
  Inferred,
  Pointer,  ///< arguments: the element
  Array,    ///< arguments: the element
  Tuple,    ///< arguments: two or more components
  Function, ///< arguments: the parameters, then the result
  /// A declared type with its arguments, or a type parameter.
  Named,
};

/// Never changed once built, so a reader may share one node among many uses.
struct Type {
  TypeKind kind = TypeKind::Unit;
  Scalar scalar = Scalar::U32;
  PointerKind pointer = PointerKind::Buffer;
  Range range;
  QualifiedName name;
  llvm::ArrayRef<const Type *> arguments;
  uint64_t length = 0;
};

} // namespace kc::surface
