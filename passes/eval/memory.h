// The evaluator's allocations, with their bounds and lifetimes. Misuse throws a Fault.
#pragma once

#include "passes/eval/fault.h"
#include "passes/eval/value.h"

namespace kc::eval {

struct Allocation {
  core::Storage storage = core::Storage::Stack;
  const core::Type *element = nullptr;
  /// What made it, where that is known: a global, or a local of a function. The allocation is the
  /// variable itself, or else the buffer that the variable was declared to point to.
  const core::Global *global = nullptr;
  const core::Function *function = nullptr;
  core::LocalId local{};
  bool isVariable = false;
  Range range;

  /// 0 once its life has ended.
  uint32_t serial = 0;
  /// Shared with the copies of the Memory, until one of them writes.
  std::shared_ptr<Bytes> bytes;
};

/// A copy is a cheap snapshot.
class Memory {
public:
  explicit Memory(uint64_t limit) : limit_(limit) {}

  Pointer allocate(Allocation allocation, uint64_t size);
  void release(Pointer pointer);
  void setGlobal(Pointer pointer, const core::Global &global) {
    slots_[pointer.slot].global = &global;
  }
  /// Throws unless `size` more bytes are within the limit.
  void requireRoom(uint64_t size, Range range) const;

  /// Null for a null or dangling pointer. Valid until the next allocation.
  const Allocation *find(Pointer pointer) const;
  const Allocation &live(Pointer pointer, Range range) const;
  /// Both check that the pointer reaches `size` bytes.
  const Bytes &readable(Pointer pointer, uint64_t size, Range range) const;
  Bytes &writable(Pointer pointer, uint64_t size, Range range);

  /// Every later allocation has a serial of at least this.
  uint32_t nextSerial() const { return nextSerial_; }
  size_t slotCount() const { return slots_.size(); }

private:
  std::vector<Allocation> slots_;
  std::vector<uint32_t> freeSlots_;
  uint32_t nextSerial_ = 1;
  uint64_t used_ = 0;
  uint64_t limit_;
};

} // namespace kc::eval
