#include "ast/support/arena.h"

#include <llvm/Support/MemAlloc.h>

#include <sys/mman.h>

namespace kc {
namespace {

constexpr size_t hugePage = size_t{2} << 20;

size_t slabAlignment(size_t size, size_t alignment) {
  return size >= hugePage ? hugePage : alignment;
}

} // namespace

void *SlabSource::Allocate(size_t size, size_t alignment) {
  void *slab = llvm::allocate_buffer(size, slabAlignment(size, alignment));
#ifdef MADV_HUGEPAGE
  if (size >= hugePage)
    madvise(slab, size, MADV_HUGEPAGE);
#endif
  return slab;
}

void SlabSource::Deallocate(const void *slab, size_t size, size_t alignment) {
  llvm::deallocate_buffer(const_cast<void *>(slab), size, slabAlignment(size, alignment));
}

} // namespace kc
