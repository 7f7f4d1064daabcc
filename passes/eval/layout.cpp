#include "passes/eval/layout.h"

namespace kc::eval {

using namespace core;

static constexpr Type tagType{.kind = TypeKind::Scalar, .scalar = Scalar::U32};

Value Layout::construct(const Type &type, uint32_t caseIndex, llvm::ArrayRef<Value> fields) {
  const DataType &data = *type.data;
  Bytes parts(sizeOf(type));
  parts.write(0, tagType, exact.tagSizeOf(data), Value::ofInteger(caseIndex));
  uint32_t field = data.cases[caseIndex].firstField;
  for (const Value &value : fields) {
    const Type &fieldType = *data.fields[field].type;
    parts.write(offsetOf(data, field++), fieldType, sizeOf(fieldType), value);
  }
  return Value::ofParts(std::move(parts));
}

std::optional<uint32_t> Layout::caseOf(const Bytes &bytes, uint32_t offset, const DataType &data) {
  if (data.cases.size() <= 1)
    return 0;
  const uint32_t tagSize = exact.tagSizeOf(data);
  if (tagSize == 0)
    return std::nullopt;
  const Value tag = bytes.read(offset, tagType, tagSize);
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

} // namespace kc::eval
