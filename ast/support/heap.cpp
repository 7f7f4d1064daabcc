#include "ast/support/heap.h"

#include <cstdint>
#include <cstdlib>
#include <limits>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

namespace kc {

#ifdef __GLIBC__

/// glibc serves each thread but the first from regions of this size and alignment.
static constexpr int regionBytes = 64 << 20;

void keepFreedMemory() {
  mallopt(M_TOP_PAD, regionBytes);
  mallopt(M_MMAP_THRESHOLD, regionBytes / 2);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
}

void preferHugePages() {
  // Too large for the thread's cache, which may hold blocks of other regions.
  constexpr size_t probeBytes = 1 << 16;
  char *probe = static_cast<char *>(std::malloc(probeBytes));
  madvise(probe - reinterpret_cast<uintptr_t>(probe) % regionBytes, regionBytes, MADV_HUGEPAGE);
  std::free(probe);
}

#else

void keepFreedMemory() {}
void preferHugePages() {}

#endif

} // namespace kc
