/*
 * The heap, for element types that the user's C defines, such as vectors. To replace the host's
 * allocator for those that malloc does not align, define KRML_ALIGNED_MALLOC and KRML_ALIGNED_FREE
 * beforehand.
 */
#ifndef KC_ALIGNED_HEAP_H
#define KC_ALIGNED_HEAP_H

#include "kc_aligned.h"
#include "kc_heap.h"

#define KC_HEAP_ALIGNMENT (2 * sizeof(void *))

static KC_INLINE void *kc_aligned_calloc(uint64_t count, size_t size, size_t alignment) {
  const size_t bytes = kc_heap_bytes(KC_AT_LEAST_1(count), size);
  void *memory;
  if (alignment <= KC_HEAP_ALIGNMENT || bytes == 0)
    return kc_calloc(count, size);
#ifdef KRML_ALIGNED_MALLOC
  memory = KRML_ALIGNED_MALLOC(alignment, bytes);
#else
  /* With no such allocator, take more, and keep the block's address just before the buffer. */
  memory = kc_malloc(bytes + sizeof memory + alignment, 1);
  if (memory != NULL) {
    void *const block = memory;
    memory = kc_align((char *)block + sizeof block, alignment);
    memcpy((char *)memory - sizeof block, &block, sizeof block);
  }
#endif
  return memory == NULL ? NULL : memset(memory, 0, bytes);
}

static KC_INLINE void kc_aligned_free(const void *memory, size_t alignment) {
  if (alignment <= KC_HEAP_ALIGNMENT || memory == NULL) {
    kc_free(memory);
  } else {
#ifdef KRML_ALIGNED_MALLOC
    KRML_ALIGNED_FREE((void *)(uintptr_t)memory);
#else
    void *block;
    memcpy(&block, (const char *)memory - sizeof block, sizeof block);
    kc_free(block);
#endif
  }
}

#endif
