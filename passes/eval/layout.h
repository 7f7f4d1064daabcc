// Builds the evaluator's records and variants and takes them apart, by the core's layout.
#pragma once

#include "ast/core/layout.h"
#include "passes/eval/value.h"

#include <optional>

namespace kc::eval {

class Layout {
public:
  /// Sizes stop growing here, which is past any limit on memory.
  static constexpr uint32_t tooLarge = uint32_t{1} << 31;

  explicit Layout(core::Layout::Unions unions = core::Layout::Unions::AsInC) : exact(unions) {}

  core::Layout exact;

  uint32_t sizeOf(const core::Type &type) { return capped(exact.sizeOf(type)); }
  uint32_t offsetOf(const core::DataType &data, uint32_t field) {
    return capped(exact.offsetOf(data, field));
  }

  Value construct(const core::Type &type, uint32_t caseIndex, llvm::ArrayRef<Value> fields);
  /// Of a value that lies at `offset`. Nothing if it is unset, or has several cases and no tag.
  std::optional<uint32_t> caseOf(const Bytes &bytes, uint32_t offset, const core::DataType &data);
  Value fieldOf(const Value &value, const core::DataType &data, uint32_t field);

  /// Whether, in an array of `outer`, the `size` bytes at `offset` are neighbouring elements of
  /// type `inner`. If not, what lies there depends on the target.
  bool hasElementsAt(const core::Type &outer, uint32_t offset, uint64_t size,
                     const core::Type &inner);

private:
  static uint32_t capped(uint64_t size) {
    return size < tooLarge ? static_cast<uint32_t>(size) : tooLarge;
  }
};

} // namespace kc::eval
