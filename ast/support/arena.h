// Bump allocation for tree nodes, which live until their program is dropped.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Allocator.h>

#include <deque>
#include <memory>
#include <mutex>
#include <type_traits>

namespace kc {

/// Backs large slabs with huge pages: page faults would otherwise dominate a large run.
struct SlabSource : llvm::AllocatorBase<SlabSource> {
  static void *Allocate(size_t size, size_t alignment);
  static void Deallocate(const void *slab, size_t size, size_t alignment);
};

/// For one thread at a time. Runs no destructors.
class Arena {
public:
  void *allocate(size_t size, size_t alignment) {
    const size_t padding = -reinterpret_cast<uintptr_t>(next_) & (alignment - 1);
    if (padding + size >= static_cast<size_t>(end_ - next_)) [[unlikely]]
      return allocateFromNewRun(size, alignment);
    char *start = next_ + padding;
    next_ = start + size;
    return start;
  }

  template <typename T, typename... Args>
  T *make(Args &&...args) {
    static_assert(std::is_trivially_destructible_v<T>);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    return new (allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
  }

  template <typename T>
  llvm::MutableArrayRef<T> array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    auto *items = static_cast<T *>(allocate(count * sizeof(T), alignof(T))); // NOLINT(bugprone-*)
    std::uninitialized_value_construct_n(items, count);
    return {items, count};
  }

  template <typename Items>
  auto copy(const Items &items) {
    using T = std::remove_cvref_t<decltype(*items.begin())>;
    static_assert(std::is_trivially_destructible_v<T>);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    auto *copied = static_cast<T *>(allocate(items.size() * sizeof(T), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), copied);
    return llvm::MutableArrayRef<T>(copied, items.size());
  }

  llvm::StringRef save(llvm::StringRef text) { return text.copy(slabs_); }

private:
  void *allocateFromNewRun(size_t size, size_t alignment);

  /// What is left of a run that `slabs_` gave out, whose own Allocate is too large to be inlined.
  char *next_ = nullptr;
  char *end_ = nullptr;
  static constexpr size_t firstSlab = size_t{1} << 15;
  llvm::BumpPtrAllocatorImpl<SlabSource, firstSlab, firstSlab, /*GrowthDelay=*/1> slabs_;
};

/// Owns the arenas of one tree, so that each thread can fill its own.
class ArenaPool {
public:
  Arena &add() {
    const std::lock_guard lock(mutex_);
    return arenas_.emplace_back();
  }

private:
  std::mutex mutex_;
  std::deque<Arena> arenas_;
};

} // namespace kc
