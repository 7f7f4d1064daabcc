#include "ast/support/arena.h"

#include "ast/support/heap.h"

#include <new>
#include <sys/mman.h>

namespace kc {
namespace {

constexpr size_t hugePage = size_t{2} << 20;

/// llvm::allocate_buffer would not do: a build of LLVM as C++14 ignores the alignment.
std::align_val_t slabAlignment(size_t size, size_t alignment) {
  return std::align_val_t{size >= hugePage ? hugePage : alignment};
}

} // namespace

void *SlabSource::Allocate(size_t size, size_t alignment) {
  void *slab = ::operator new(size, slabAlignment(size, alignment));
#ifdef MADV_HUGEPAGE
  if (size >= hugePage)
    madvise(slab, size, MADV_HUGEPAGE);
#endif
  // The rest of the heap grows with the arenas.
  if (size >= hugePage / 2)
    preferHugePages();
  return slab;
}

void SlabSource::Deallocate(const void *slab, size_t size, size_t alignment) {
  ::operator delete(const_cast<void *>(slab), slabAlignment(size, alignment));
}

void *Arena::allocateFromNewRun(size_t size, size_t alignment) {
  constexpr size_t runBytes = 4096;
  if (size + alignment > runBytes / 8)
    return slabs_.Allocate(size, alignment);
  next_ = static_cast<char *>(slabs_.Allocate(runBytes, alignof(std::max_align_t)));
  end_ = next_ + runBytes;
  return allocate(size, alignment);
}

} // namespace kc
