// Sizes and field positions in bytes, copied from core::Layout so that threads can share them.
// Another target may have other numbers, but the same order. So they compare the parts of one
// buffer rightly, unless a cast reinterprets it.
#pragma once

#include "ast/core/layout.h"
#include "ast/core/program.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace kc::facts {

using TypeTest = llvm::function_ref<bool(const core::Type &)>;
/// Whether the test holds of the type, or of one that a value of it has inside.
bool contains(const core::Type &type, TypeTest holds);
/// The same, also through any number of pointers.
bool leadsTo(const core::Type &type, TypeTest holds);

/// The type says that the pointer has one element.
inline bool pointsToOne(const core::Type &type) {
  return type.isPointer() && type.pointer == PointerKind::Reference &&
         type.element->kind != core::TypeKind::Any;
}

/// C code defines it, so it may hold pointers that the analysis cannot see.
inline bool isForeign(const core::Type &type) {
  return type.kind == core::TypeKind::Data &&
         (type.data->kind == core::DataKind::Foreign || type.data->kind == core::DataKind::Opaque);
}

/// C lets such a pointer reach into memory of any type.
inline bool pointsToBytes(const core::Type &type) {
  return type.isPointer() && (type.element->kind == core::TypeKind::Any ||
                              (type.element->isInteger() && widthOf(type.element->scalar) == 8));
}

class Layouts {
public:
  explicit Layouts(const core::Program &program);

  /// At least 1. `any` counts as a byte.
  int64_t sizeOf(const core::Type &type) const {
    return type.kind == core::TypeKind::Scalar ? (widthOf(type.scalar) + 7) / 8
                                               : layoutOf(type).size;
  }
  /// Of a record's or tuple's field.
  int64_t positionOf(const core::DataType &record, uint32_t field) const {
    return positions_[record.id][field];
  }
  /// The field that holds the byte at `position`.
  uint32_t fieldAt(const core::DataType &record, int64_t position) const;

  /// A value of the type is a pointer or has one inside.
  bool carriesPointers(const core::Type &type) const {
    return type.kind != core::TypeKind::Scalar && layoutOf(type).pointers;
  }
  /// A data type with so few scalars and pointers inside that each is followed by itself.
  bool isSmall(const core::Type &type) const;
  bool isSmallRecord(const core::Type &type) const {
    return type.isRecordOrTuple() && isSmall(type);
  }

  /// A record with a pointer field of its own.
  bool describesBuffers(const core::Type &type) const {
    return type.kind == core::TypeKind::Data && layoutOf(type).pointerFields;
  }

  /// A number of fixed width, or `any`: its size is the same on every target.
  static bool hasExactSize(const core::Type &type);

private:
  struct Layout {
    int64_t size = 0;
    int64_t leaves = 1;
    bool pointers = false;
    bool pointerFields = false;
  };
  Layout layoutOf(const core::Type &type) const;
  void measure(const core::Type &type, core::Layout &bytes);

  std::vector<Layout> data_;
  std::vector<std::vector<int64_t>> positions_;
};

} // namespace kc::facts
