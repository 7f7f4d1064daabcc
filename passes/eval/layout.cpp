#include "passes/eval/layout.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace kc::eval {

using namespace core;

namespace {

constexpr Type tagType{.kind = TypeKind::Scalar, .scalar = Scalar::U32};

uint32_t capped(uint64_t size) {
  return static_cast<uint32_t>(std::min<uint64_t>(size, Layout::tooLarge));
}

} // namespace

bool sameRepresentation(const Type &a, const Type &b) {
  return &a == &b || (a.isPointer() && b.isPointer() && sameRepresentation(*a.element, *b.element));
}

uint32_t Layout::sizeOf(const Type &type) {
  switch (type.kind) {
  case TypeKind::Scalar: return (widthOf(type.scalar) + 7) / 8;
  case TypeKind::Unit:
  case TypeKind::Any: return 1;
  case TypeKind::Array: return capped(uint64_t{capped(type.length)} * sizeOf(*type.element));
  case TypeKind::Data: return shapeOf(*type.data).size;
  default: return Bytes::addressSize;
  }
}

uint32_t Layout::alignmentOf(const Type &type) {
  if (type.isArray())
    return alignmentOf(*type.element);
  return type.kind == TypeKind::Data ? shapeOf(*type.data).alignment : sizeOf(type);
}

uint32_t Layout::offsetOf(const DataType &data, uint32_t field) {
  return shapeOf(data).offsets[field];
}

uint32_t Layout::tagSizeOf(const DataType &data) {
  if (data.cases.size() <= 1)
    return 0;
  return data.cases.size() <= 256 ? 1 : 4;
}

const Layout::Shape &Layout::shapeOf(const DataType &data) {
  if (const auto found = shapes_.find(&data); found != shapes_.end())
    return *found->second;
  auto shape = std::make_unique<Shape>(computeShape(data));
  return *(shapes_[&data] = std::move(shape));
}

Layout::Shape Layout::computeShape(const DataType &data) {
  Shape shape;
  for (const Variable &field : data.fields)
    shape.alignment = std::max(shape.alignment, alignmentOf(*field.type));
  const uint64_t start = llvm::alignTo(tagSizeOf(data), shape.alignment);
  uint64_t size = std::max<uint64_t>(start, 1);
  for (uint32_t caseIndex = 0; caseIndex < data.cases.size(); ++caseIndex) {
    uint64_t end = start;
    for (const Variable &field : data.fieldsOf(caseIndex)) {
      end = llvm::alignTo(end, alignmentOf(*field.type));
      shape.offsets.push_back(capped(end));
      end += sizeOf(*field.type);
    }
    size = std::max(size, end);
  }
  shape.alignment = std::max(shape.alignment, tagSizeOf(data));
  shape.size = capped(llvm::alignTo(size, shape.alignment));
  return shape;
}

Value Layout::construct(const Type &type, uint32_t caseIndex, llvm::ArrayRef<Value> fields) {
  const DataType &data = *type.data;
  Bytes parts(sizeOf(type));
  parts.write(0, tagType, tagSizeOf(data), Value::ofInteger(caseIndex));
  uint32_t field = data.cases[caseIndex].firstField;
  for (const Value &value : fields) {
    const Type &fieldType = *data.fields[field].type;
    parts.write(offsetOf(data, field++), fieldType, sizeOf(fieldType), value);
  }
  return Value::ofParts(std::move(parts));
}

std::optional<uint32_t> Layout::caseOf(const Bytes &bytes, uint32_t offset, const DataType &data) {
  if (tagSizeOf(data) == 0)
    return 0;
  const Value tag = bytes.read(offset, tagType, tagSizeOf(data));
  if (tag.kind != Value::Kind::Integer || tag.bits >= data.cases.size())
    return std::nullopt;
  return static_cast<uint32_t>(tag.bits);
}

Value Layout::fieldOf(const Value &value, const DataType &data, uint32_t field) {
  if (value.kind != Value::Kind::Aggregate)
    return {};
  const Type &type = *data.fields[field].type;
  return value.parts->read(offsetOf(data, field), type, sizeOf(type));
}

bool Layout::hasElementsAt(const Type &outer, uint32_t offset, uint64_t size, const Type &inner) {
  offset %= sizeOf(outer);
  if (sameRepresentation(outer, inner))
    return offset == 0;
  if (outer.isArray())
    return hasElementsAt(*outer.element, offset, size, inner);
  if (outer.kind != TypeKind::Data)
    return false;
  for (uint32_t field = 0; field < outer.data->fields.size(); ++field) {
    const Type &type = *outer.data->fields[field].type;
    const uint32_t start = offsetOf(*outer.data, field);
    if (offset >= start && offset - start + size <= sizeOf(type) &&
        hasElementsAt(type, offset - start, size, inner))
      return true;
  }
  return false;
}

bool hasPortableSize(const Type &type) {
  return type.isInteger() && !type.is(Scalar::USize) && !type.is(Scalar::ISize);
}

} // namespace kc::eval
