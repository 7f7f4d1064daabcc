#include "verify/state/shape.h"

#include <fmt/format.h>

namespace kc::verify {

using namespace core;

constexpr size_t mostLeaves = 100'000;
constexpr uint64_t largestSize = uint64_t{1} << 31;

const Shape &Shapes::of(const Type &type) {
  if (const auto found = shapes_.find(&type); found != shapes_.end())
    return found->second;
  Shape shape;
  shape.size = type.isUnit() ? 0 : std::min(layout_.sizeOf(type), largestSize);
  shape.alignment = layout_.alignmentOf(type);
  shape.hasUnions = type.isUnion();
  if (type.data && !type.data->cases.empty()) {
    addFields(shape, type);
  } else if (type.isPointer()) {
    for (const LeafKind::Part part :
         {LeafKind::Part::Block, LeafKind::Part::Begin, LeafKind::Part::End})
      shape.leaves.push_back({{&type, part}, 0, shape.size});
    shape.hasPointers = true;
  } else if (!type.isUnit()) {
    shape.leaves.push_back({{&type}, 0, shape.size});
    shape.isDense = !type.isArray() || of(*type.element).isDense;
    shape.takesAnyBytes = type.isArray() ? of(*type.element).takesAnyBytes : takesAnyBytes(type);
    // What C code defines may hold anything.
    shape.hasPointers =
        type.isArray() ? of(*type.element).hasPointers : type.data || type.kind == TypeKind::Any;
  }
  if (shape.size == largestSize || shape.leaves.size() > mostLeaves)
    throw GiveUp{fmt::format("the type `{}` is too large", toString(type))};
  return shapes_[&type] = std::move(shape);
}

void Shapes::addFields(Shape &shape, const Type &type) {
  const DataType &data = *type.data;
  if (hasCases(type))
    shape.leaves.push_back({{&type}, 0, tagSizeOf(data)});
  else if (overlaysCases(type))
    shape.leaves.push_back({{&type}, 0, 1});
  shape.takesAnyBytes = !hasCases(type);
  for (uint32_t each = 0; each < data.cases.size(); ++each)
    shape.isDense &= holdsData(type, each, 0, shape.size);
  for (uint32_t field = 0; field < data.fields.size(); ++field) {
    const Shape &inner = of(*data.fields[field].type);
    const auto first = static_cast<uint32_t>(shape.leaves.size());
    shape.firstLeaves.push_back(first);
    shape.hasUnions |= inner.hasUnions;
    shape.hasPointers |= inner.hasPointers;
    shape.takesAnyBytes &= inner.takesAnyBytes;
    for (Leaf leaf : inner.leaves) {
      leaf.offset += offsetOf(data, field);
      for (auto &enclosing : leaf.cases)
        enclosing.first += first;
      if (hasCases(type))
        leaf.cases.emplace_back(0, data.caseOfField(field));
      shape.leaves.push_back(std::move(leaf));
    }
  }
}

bool Shapes::holdsData(const Type &type, uint32_t itsCase, uint32_t begin, uint32_t end) {
  const DataType &data = *type.data;
  begin = std::max(begin, tagSizeOf(data));
  for (uint32_t i = 0; i < data.cases[itsCase].fieldCount && begin < end; ++i) {
    const uint32_t field = data.cases[itsCase].firstField + i;
    const Type &part = *data.fields[field].type;
    const uint32_t offset = offsetOf(data, field);
    const uint32_t upTo = std::min(end, offset + sizeOf(part));
    if (offset <= begin && begin < upTo &&
        (of(part).isDense ||
         (part.isRecordOrTuple() && holdsData(part, 0, begin - offset, upTo - offset))))
      begin = upTo;
  }
  return begin >= end;
}

Value Shapes::fieldOf(Value record, const Type &type, uint32_t field) {
  return record.slice(of(type).firstLeaves[field],
                      of(*type.data->fields[field].type).leaves.size());
}

} // namespace kc::verify
