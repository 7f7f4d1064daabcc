// Finds the pointers that may come from a cast to another element type or point into a union, and
// the heap buffers whose lengths must be recorded.
//
// C lets a compiler assume that accesses of different types never meet, and that each is aligned.
// Accesses through cast pointers are printed so that it assumes neither. One side is enough: such
// an access may alias any other.
#pragma once

#include "ast/core/program.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::codegen {

/// What only a look at every function can tell about the program's memory.
class MemoryUse {
public:
  explicit MemoryUse(const core::Program &program);

  /// `function` is null in a global's value.
  bool isReinterpreted(const core::Function *function, const core::Expr &pointer) const {
    return reinterprets_ && holdsCast(function, pointer);
  }

  /// Whether heap buffers of this element need their lengths recorded at run time, for the sake of
  /// a `realloc` that does not know how long its buffer is.
  bool recordsLengths(const core::Type &element) const;

private:
  friend class CastFlow;

  /// A variable, or an element type for all the pointers to it that are kept in memory.
  using Holder = const void *;

  bool holdsCast(const core::Function *function, const core::Expr &pointer) const;
  /// Whether the cast may give memory a second type, even if that is bytes or `any`.
  bool mixesTypes(const core::Expr &cast) const;
  /// Whether an access through the result of a cast, or through an address within a union, may
  /// break C's rules of aliasing or alignment.
  bool reinterprets(const core::Expr &cast) const;

  llvm::DenseSet<Holder> holders_;
  llvm::DenseSet<const core::Type *> resized_;
  /// Memory of more than one element type may stand behind an `any`.
  bool anyHasManyTypes_ = false;
  bool castsPointers_ = false;
  bool reinterprets_ = false;
};

} // namespace kc::codegen
