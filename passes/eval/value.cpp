#include "passes/eval/value.h"

#include <llvm/ADT/bit.h>

#include <algorithm>

namespace kc::eval {

using core::Type;
using core::TypeKind;

Value Value::ofInteger(Bits bits) {
  Value value;
  value.kind = Kind::Integer;
  value.bits = bits;
  return value;
}

Value Value::ofFloat(double real) {
  Value value;
  value.kind = Kind::Float;
  value.real = real;
  return value;
}

Value Value::ofPointer(Pointer pointer) {
  Value value;
  value.kind = Kind::Pointer;
  value.pointer = pointer;
  return value;
}

Value Value::ofString(Symbol text) {
  Value value;
  value.kind = Kind::String;
  new (&value.text) Symbol(text);
  return value;
}

Value Value::ofFunction(const core::Function &function) {
  Value value;
  value.kind = Kind::Function;
  value.function = &function;
  return value;
}

Value Value::ofParts(Bytes parts) {
  Value value;
  value.kind = Kind::Aggregate;
  value.parts = std::make_shared<const Bytes>(std::move(parts));
  return value;
}

bool Bytes::repeats(uint32_t stride) const {
  const auto isPeriodic = [&](const auto &all) {
    return std::equal(all.begin() + stride, all.end(), all.begin());
  };
  return std::count(states_.begin(), states_.begin() + stride, State::Address) == 0 &&
         isPeriodic(data_) && isPeriodic(states_);
}

Value Bytes::read(uint32_t offset, const Type &type, uint32_t size) const {
  if (type.kind == TypeKind::Scalar)
    return readScalar(offset, type.scalar, size);
  if (type.kind != TypeKind::Data && type.kind != TypeKind::Array)
    return readAddress(offset);
  Bytes parts(size);
  parts.copy(0, *this, offset, size);
  return Value::ofParts(std::move(parts));
}

Value Bytes::readScalar(uint32_t offset, Scalar scalar, uint32_t size) const {
  const State *states = states_.data() + offset;
  const uint8_t *data = data_.data() + offset;
  Bits bits = 0;
  for (uint32_t i = size; i-- > 0;) {
    if (states[i] == State::Unset || states[i] == State::Address)
      return {};
    bits = bits << 8 | data[i];
  }
  if (scalar == Scalar::Bool && bits > 1)
    return {};
  if (scalar == Scalar::F32)
    return Value::ofFloat(llvm::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (scalar == Scalar::F64)
    return Value::ofFloat(llvm::bit_cast<double>(static_cast<uint64_t>(bits)));
  Value value = Value::ofInteger(wrapTo(scalar, bits));
  value.hexadecimal = states[0] == State::Hexadecimal;
  return value;
}

Value Bytes::readAddress(uint32_t offset) const {
  const auto first = states_.begin() + offset;
  if (std::count(first, first + addressSize, State::Address) == addressSize)
    return offset % addressSize == 0 ? addresses_[offset / addressSize] : Value();
  const Value number = readScalar(offset, Scalar::U64, addressSize);
  return number.kind == Value::Kind::Integer && number.bits == 0 ? Value::null() : Value();
}

void Bytes::write(uint32_t offset, const Type &type, uint32_t size, const Value &value) {
  Bits bits = 0;
  switch (value.kind) {
  case Value::Kind::Undefined: return mark(offset, size, State::Unset);
  case Value::Kind::Aggregate: return copy(offset, *value.parts, 0, size);
  case Value::Kind::Pointer:
  case Value::Kind::String:
  case Value::Kind::Function: return writeAddress(offset, value);
  case Value::Kind::Integer: bits = value.bits; break;
  case Value::Kind::Float:
    bits = type.is(Scalar::F32) ? llvm::bit_cast<uint32_t>(static_cast<float>(value.real))
                                : llvm::bit_cast<uint64_t>(value.real);
    break;
  }
  uint8_t *data = data_.data() + offset;
  for (uint32_t i = 0; i < size; ++i, bits >>= 8)
    data[i] = static_cast<uint8_t>(bits);
  mark(offset, size, value.hexadecimal ? State::Hexadecimal : State::Number);
}

void Bytes::writeAddress(uint32_t offset, const Value &value) {
  if (value.isNull())
    return zero(offset, addressSize);
  if (offset % addressSize != 0)
    return mark(offset, addressSize, State::Unset);
  addresses_.resize(size() / addressSize);
  addresses_[offset / addressSize] = value;
  mark(offset, addressSize, State::Address);
}

void Bytes::copy(uint32_t offset, const Bytes &source, uint32_t sourceOffset, uint32_t size) {
  std::copy_n(source.data_.begin() + sourceOffset, size, data_.begin() + offset);
  std::copy_n(source.states_.begin() + sourceOffset, size, states_.begin() + offset);
  if (source.addresses_.empty())
    return;
  // Only an address that is copied whole remains one.
  std::replace(states_.begin() + offset, states_.begin() + offset + size, State::Address,
               State::Unset);
  const uint32_t skipped = (addressSize - sourceOffset % addressSize) % addressSize;
  for (uint32_t at = skipped; at + addressSize <= size; at += addressSize)
    if (source.states_[sourceOffset + at] == State::Address)
      write(offset + at, Type(), addressSize, source.readAddress(sourceOffset + at));
}

void Bytes::zero(uint32_t offset, uint32_t size) {
  std::fill_n(data_.data() + offset, size, 0);
  mark(offset, size, State::Number);
}

void Bytes::mark(uint32_t offset, uint32_t size, State state) {
  std::fill_n(states_.data() + offset, size, state);
}

} // namespace kc::eval
