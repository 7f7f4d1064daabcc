// A symbolic value is a flat list of terms, one for each leaf of its type:
//   an integer or a Boolean is itself, and a float is its bit pattern;
//   a pointer is three, its Region; a string or function is a number, with 0 for null;
//   a record is its fields, and a variant is its case and then the fields of all its cases;
//   a union is one more than its last written case, or 0 if all its bytes were cleared, which the
//   program cannot see, and then the fields of all its cases, each as C would read it;
//   an array is the number of a block of constants that holds its elements.
#pragma once

#include "ast/core/layout.h"
#include "verify/logic/give_up.h"
#include "verify/logic/term.h"

#include <map>

namespace kc::verify {

using Value = llvm::ArrayRef<Term>;

/// Bytes of one allocation. A pointer is the region that it may reach, and points to `begin`.
/// Null has block 0 and reaches nothing.
struct Region {
  Term block = nullptr;
  Term begin = nullptr;
  Term end = nullptr;

  static Region of(Value pointer) { return {pointer[0], pointer[1], pointer[2]}; }
  bool operator==(const Region &) const = default;
};

/// No offset in a block is larger.
inline Number endOfAddresses() { return Number::powerOfTwo(80); }

/// A kind of leaf. Memory that was written as one kind has an unknown value as any other.
struct LeafKind {
  /// IsValue is in no shape. It asks whether the bytes hold a value of the type.
  enum class Part : uint8_t { Whole, Block, Begin, End, IsValue };
  /// The leaf that tells a variant's case has the variant's type.
  const core::Type *type;
  Part part = Part::Whole;

  bool isBlock() const { return part == Part::Block || type->isArray(); }

  auto
  operator<=>(const LeafKind &) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

struct Leaf {
  LeafKind kind;
  uint32_t offset = 0;
  uint32_t size = 0;
  /// The leaves that hold the cases of the variants around it, each with the case that it is in.
  llvm::SmallVector<std::pair<uint32_t, uint32_t>, 1> cases;
};

struct Shape {
  std::vector<Leaf> leaves;
  /// For each field, its first leaf.
  std::vector<uint32_t> firstLeaves;
  uint32_t size = 0;
  uint32_t alignment = 1;
  bool hasPointers = false;
  bool hasUnions = false;
  /// Each of its bytes holds data, whatever its value.
  bool isDense = true;
  /// Each of its leaves does.
  bool takesAnyBytes = true;
};

class Shapes {
public:
  const Shape &of(const core::Type &type);
  uint32_t sizeOf(const core::Type &type) { return of(type).size; }
  uint32_t offsetOf(const core::DataType &data, uint32_t field) {
    return static_cast<uint32_t>(layout_.offsetOf(data, field));
  }
  core::Layout &layout() { return layout_; }
  Value fieldOf(Value record, const core::Type &type, uint32_t field);
  /// Whether each of these bytes holds data where the type's value is of that case.
  bool holdsData(const core::Type &type, uint32_t itsCase, uint32_t begin, uint32_t end);

  /// Keeps the terms for as long as the proof lasts.
  Value keep(llvm::ArrayRef<Term> leaves) { return arena_.copy(leaves); }
  Value keep(const Region &pointer) {
    return keep(Value{pointer.block, pointer.begin, pointer.end});
  }

private:
  void addFields(Shape &shape, const core::Type &type);

  core::Layout layout_;
  std::map<const core::Type *, Shape> shapes_;
  Arena arena_;
};

/// Whether its first leaf tells its case.
inline bool hasCases(const core::Type &type) {
  return type.data && type.data->cases.size() > 1 && !type.isUnion();
}

/// Whether its first leaf tells which case was written.
inline bool overlaysCases(const core::Type &type) {
  return type.isUnion() && type.data->cases.size() > 1;
}

/// Of the type of a leaf. Not all bytes are a Boolean, a tag, a function or a string. A pointer
/// may be made of any, since it then reaches nothing.
inline bool takesAnyBytes(const core::Type &type) {
  return !type.is(Scalar::Bool) && !hasCases(type) && type.kind != core::TypeKind::Function &&
         type.kind != core::TypeKind::String;
}

} // namespace kc::verify
