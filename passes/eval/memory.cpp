#include "passes/eval/memory.h"

#include <fmt/format.h>

namespace kc::eval {

/// About what the records of one allocation take, so that many small ones meet the limit too.
static constexpr uint64_t overhead = 128;

void Memory::requireRoom(uint64_t size, Range range) const {
  if (size > limit_ || used_ + size > limit_)
    throw Fault::limit(range, fmt::format("it needs more than {} MiB of memory", limit_ >> 20));
}

Pointer Memory::allocate(Allocation allocation, uint64_t size) {
  requireRoom(size, allocation.range);
  used_ += size + overhead;
  allocation.serial = nextSerial_++;
  allocation.bytes = std::make_shared<Bytes>(size);
  if (freeSlots_.empty()) {
    freeSlots_.push_back(static_cast<uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  const uint32_t slot = freeSlots_.back();
  freeSlots_.pop_back();
  slots_[slot] = std::move(allocation);
  return {.slot = slot, .serial = slots_[slot].serial, .end = static_cast<uint32_t>(size)};
}

void Memory::release(Pointer pointer) {
  Allocation &allocation = slots_[pointer.slot];
  used_ -= allocation.bytes->size() + overhead;
  allocation = {};
  freeSlots_.push_back(pointer.slot);
}

const Allocation *Memory::find(Pointer pointer) const {
  if (pointer.isNull() || pointer.slot >= slots_.size())
    return nullptr;
  const Allocation &allocation = slots_[pointer.slot];
  return allocation.serial == pointer.serial ? &allocation : nullptr;
}

const Allocation &Memory::live(Pointer pointer, Range range) const {
  if (const Allocation *allocation = find(pointer))
    return *allocation;
  if (pointer.isNull())
    throw Fault::error(DiagnosticKind::Null, range, "the pointer is null");
  throw Fault::error(DiagnosticKind::Lifetime, range, "the life of this memory has ended");
}

const Bytes &Memory::readable(Pointer pointer, uint64_t size, Range range) const {
  const Allocation &allocation = live(pointer, range);
  if (size > pointer.end - pointer.offset)
    throw Fault::error(DiagnosticKind::Bounds, range, "the access is past the end of the buffer");
  return *allocation.bytes;
}

Bytes &Memory::writable(Pointer pointer, uint64_t size, Range range) {
  readable(pointer, size, range);
  std::shared_ptr<Bytes> &bytes = slots_[pointer.slot].bytes;
  if (bytes.use_count() > 1)
    bytes = std::make_shared<Bytes>(*bytes);
  return *bytes;
}

} // namespace kc::eval
