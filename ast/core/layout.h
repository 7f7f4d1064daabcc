// How values lie in memory. The back end writes its typedefs from this, and the evaluator, the
// pointer analysis and the verifier take their sizes and offsets from it.
//
// The numbers are those of the reference target: 64-bit pointers and sizes, each scalar aligned to
// its size, and tags of one byte where they fit. Another target, or -fnoshort-enums, may change
// them unless `isPortable` holds. Byte order is never portable.
#pragma once

#include "ast/core/type.h"

#include <llvm/ADT/DenseMap.h>

#include <memory>

namespace kc::core {

/// What a data type is in C. These are KaRaMeL's choices, so that the two can be linked together.
enum class Representation : uint8_t {
  /// Never defined by kc: an opaque struct, or a type of the user's C.
  Unknown,
  /// No case has a field. The value is its tag.
  Enum,
  /// The fields of the only case, with no tag. C may spell a struct of one field as that field.
  Struct,
  /// A tag, then the fields of the only case that has any.
  TaggedStruct,
  /// A tag, then a union of the cases that have fields.
  TaggedUnion,
  /// A union of the cases, with no tag.
  Union,
};

Representation representationOf(const DataType &data);

constexpr bool hasTag(Representation r) {
  return r == Representation::Enum || r == Representation::TaggedStruct ||
         r == Representation::TaggedUnion;
}

/// The bytes of the tag, which lies at offset 0: none, 1, or 4 where it needs a C `enum`.
uint32_t tagSizeOf(const DataType &data);

/// The elements that C stores for an array type. It has no empty arrays.
inline uint64_t storedLength(const Type &array) { return array.length == 0 ? 1 : array.length; }

/// Equal but for the kinds of pointers, so that one is stored exactly as the other.
bool sameRepresentation(const Type &a, const Type &b);

/// Measures each data type once, when it is first asked about. So two threads cannot share one.
class Layout {
public:
  static constexpr uint32_t pointerSize = 8;
  /// Sizes and offsets stop growing here. No C compiler accepts a type that is larger.
  static constexpr uint64_t tooLarge = uint64_t{1} << 61;

  /// Where the unions have tags, as they do not in C, none of them counts as portable. That serves
  /// constant folding, which must know the case that each holds and shows only portable sizes.
  enum class Unions : bool { AsInC, Tagged };
  explicit Layout(Unions unions = Unions::AsInC) : unions_(unions) {}

  /// At least 1. `unit` and `any` count as one byte, and so does a type that kc does not define.
  uint64_t sizeOf(const Type &type) { return measure(type).size; }
  uint32_t alignmentOf(const Type &type) { return measure(type).alignment; }
  uint64_t offsetOf(const DataType &data, uint32_t field) { return recordOf(data).offsets[field]; }
  uint32_t tagSizeOf(const DataType &data) { return recordOf(data).tagSize; }

  /// Whether its size, and the offset of each of its parts, are the same on every target and under
  /// every flag. That holds of fixed-width numbers, and of what is made of them with no padding.
  bool isPortable(const Type &type) { return measure(type).isPortable; }
  /// Whether kc defines all of it, so that the numbers are right on the reference target at least.
  bool isKnown(const Type &type) { return measure(type).isKnown; }

private:
  struct Measure {
    uint64_t size = 1;
    uint32_t alignment = 1;
    bool isPortable = false;
    bool isKnown = true;
  };
  struct Record {
    Measure whole;
    uint32_t tagSize = 0;
    std::vector<uint64_t> offsets;
  };
  Measure measure(const Type &type);
  const Record &recordOf(const DataType &data);
  Record placeFields(const DataType &data);

  Unions unions_;
  llvm::DenseMap<const DataType *, std::unique_ptr<Record>> records_;
};

} // namespace kc::core
