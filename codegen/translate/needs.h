// What a piece of C names, so that its file can declare or include that first.
#pragma once

#include "ast/core/program.h"

#include <llvm/ADT/SmallVector.h>

namespace kc::codegen {

/// The parts of the runtime beyond `kc.h`.
enum class Helper : uint8_t {
  Memory,
  Host,
  Heap,
  AlignedHeap,
  Lengths,
  AlignedLengths,
  Wide,
  Float
};
constexpr llvm::StringLiteral helperHeaders[] = {
    "kc_memory.h",          "kc_host.h", "kc_heap.h", "kc_aligned_heap.h", "kc_lengths.h",
    "kc_aligned_lengths.h", "kc_u128.h", "kc_float.h"};

/// Numbers all that a piece of C can need, from 0.
enum class ItemId : uint32_t {};
constexpr uint32_t indexOf(ItemId id) { return static_cast<uint32_t>(id); }

class ItemIds {
public:
  ItemIds(const core::Program &program, size_t tagSets)
      : firstName_(firstTagSet + tagSets), firstType_(firstName_ + program.dataTypes.size()),
        firstAlias_(firstType_ + program.dataTypes.size()),
        firstGlobal_(firstAlias_ + program.aliases.size()),
        firstFunction_(firstGlobal_ + program.globals.size()),
        size_(firstFunction_ + program.functions.size()) {}

  size_t size() const { return size_; }
  static ItemId of(Helper helper) { return at(static_cast<size_t>(helper)); }
  static ItemId ofTagSet(size_t index) { return at(firstTagSet + index); }
  /// The `typedef` of a type that has it apart from its fields.
  ItemId ofName(const core::DataType &data) const { return at(firstName_ + data.id); }
  ItemId of(const core::DataType &data) const { return at(firstType_ + data.id); }
  ItemId ofAlias(size_t index) const { return at(firstAlias_ + index); }
  ItemId of(const core::Global &global) const { return at(firstGlobal_ + global.id); }
  ItemId of(const core::Function &function) const { return at(firstFunction_ + function.id); }

private:
  static ItemId at(size_t index) { return ItemId{static_cast<uint32_t>(index)}; }

  static constexpr size_t firstTagSet = std::size(helperHeaders);
  size_t firstName_, firstType_, firstAlias_, firstGlobal_, firstFunction_, size_;
};

/// Whole lines of C.
struct Fragment {
  llvm::StringRef text;
  llvm::ArrayRef<ItemId> needs;
};

/// Gathers the needs of one fragment after another, each once and in the order of first use.
class NeedSet {
public:
  explicit NeedSet(size_t items) : seen_(items) {}

  void add(ItemId id) {
    if (!seen_[indexOf(id)])
      found_.push_back(id);
    seen_[indexOf(id)] = true;
  }
  void add(Helper helper) { add(ItemIds::of(helper)); }

  llvm::ArrayRef<ItemId> take(Arena &arena) {
    const llvm::ArrayRef<ItemId> kept = arena.copy(found_);
    for (const ItemId id : found_)
      seen_[indexOf(id)] = false;
    found_.clear();
    return kept;
  }

private:
  std::vector<bool> seen_;
  llvm::SmallVector<ItemId, 16> found_;
};

} // namespace kc::codegen
