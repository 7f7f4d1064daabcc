// Where the evaluator puts the parts of a value: as C does on a 64-bit target.
#pragma once

#include "passes/eval/value.h"

#include <llvm/ADT/DenseMap.h>

#include <optional>

namespace kc::eval {

class Layout {
public:
  /// Sizes stop growing here, which is past any limit on memory.
  static constexpr uint32_t tooLarge = uint32_t{1} << 31;

  /// `any` counts as one byte, and so does a type whose fields are unknown.
  uint32_t sizeOf(const core::Type &type);
  uint32_t offsetOf(const core::DataType &data, uint32_t field);
  /// The bytes that hold the case, at offset 0. None where there is only one case.
  static uint32_t tagSizeOf(const core::DataType &data);

  Value construct(const core::Type &type, uint32_t caseIndex, llvm::ArrayRef<Value> fields);
  /// Of a value that lies at `offset`. Nothing if it is unset.
  static std::optional<uint32_t> caseOf(const Bytes &bytes, uint32_t offset,
                                        const core::DataType &data);
  Value fieldOf(const Value &value, const core::DataType &data, uint32_t field);

  /// Whether, in an array of `outer`, the `size` bytes at `offset` are neighbouring elements of
  /// type `inner`. If not, what lies there depends on the target.
  bool hasElementsAt(const core::Type &outer, uint32_t offset, uint64_t size,
                     const core::Type &inner);

private:
  struct Shape {
    uint32_t size = 0;
    uint32_t alignment = 1;
    std::vector<uint32_t> offsets;
  };
  const Shape &shapeOf(const core::DataType &data);
  Shape computeShape(const core::DataType &data);
  uint32_t alignmentOf(const core::Type &type);

  llvm::DenseMap<const core::DataType *, std::unique_ptr<Shape>> shapes_;
};

/// Whether it has the same number of bytes on every target.
bool hasPortableSize(const core::Type &type);

/// Equal but for the kinds of pointers, so that one is stored exactly as the other.
bool sameRepresentation(const core::Type &a, const core::Type &b);

} // namespace kc::eval
