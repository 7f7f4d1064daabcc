// The values of the evaluator, and the bytes that hold them.
#pragma once

#include "ast/core/layout.h"
#include "ast/core/program.h"

#include <memory>
#include <vector>

namespace kc::eval {

/// All positions are in bytes from the start of the allocation.
struct Pointer {
  uint32_t slot;
  /// Numbers the allocations in order from 1, so that a reused slot is told apart. 0 for null.
  uint32_t serial;
  uint32_t offset;
  /// What it may reach: the allocation, or a `sub`, array or field inside it.
  uint32_t begin;
  uint32_t end;
  /// For an Observer's use. Every pointer computed from this one inherits it.
  uint32_t tag;

  bool isNull() const { return serial == 0; }
};

class Bytes;

struct Value {
  /// Unit and unset memory are Undefined. Null is a Pointer, also as a string or function.
  enum class Kind : uint8_t { Undefined, Integer, Float, Pointer, String, Function, Aggregate };

  union {
    /// In the form of wrapTo; also a `bool`.
    Bits bits = 0;
    double real;
    Pointer pointer;
    Symbol text;
    const core::Function *function;
  };
  Kind kind = Kind::Undefined;
  /// An integer that is a copy of a hexadecimal literal.
  bool hexadecimal = false;
  /// A record, tuple, variant or array, as Layout places it.
  std::shared_ptr<const Bytes> parts;

  Value() {} // NOLINT(modernize-use-equals-default): the union has no default of its own
  static Value ofInteger(Bits bits);
  static Value ofFloat(double real);
  static Value ofPointer(Pointer pointer);
  static Value ofString(Symbol text);
  static Value ofFunction(const core::Function &function);
  static Value ofParts(Bytes parts);
  static Value null() { return ofPointer({}); }

  bool isNull() const { return kind == Kind::Pointer && pointer.isNull(); }
};

/// Little-endian storage that knows which bytes are set, and keeps addresses apart from numbers.
class Bytes {
public:
  static constexpr uint32_t addressSize = core::Layout::pointerSize;

  explicit Bytes(size_t size) : data_(size), states_(size, State::Unset) {}

  size_t size() const { return data_.size(); }
  /// Whether they hold no address, and repeat every `stride` bytes. There must be that many.
  bool repeats(uint32_t stride) const;
  /// Undefined where the bytes are unset, or do not hold a value of that type.
  Value read(uint32_t offset, const core::Type &type, uint32_t size) const;
  void write(uint32_t offset, const core::Type &type, uint32_t size, const Value &value);
  void copy(uint32_t offset, const Bytes &source, uint32_t sourceOffset, uint32_t size);
  void zero(uint32_t offset, uint32_t size);

private:
  enum class State : uint8_t { Unset, Number, Hexadecimal, Address };

  Value readScalar(uint32_t offset, Scalar scalar, uint32_t size) const;
  Value readAddress(uint32_t offset) const;
  void writeAddress(uint32_t offset, const Value &value);
  void mark(uint32_t offset, uint32_t size, State state);

  std::vector<uint8_t> data_;
  std::vector<State> states_;
  /// One for each aligned word, once any holds an address.
  std::vector<Value> addresses_;
};

} // namespace kc::eval
