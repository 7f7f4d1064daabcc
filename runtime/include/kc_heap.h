/*
 * The heap. To replace the C library's, define KRML_HOST_MALLOC, KRML_HOST_CALLOC and
 * KRML_HOST_FREE beforehand.
 */
#ifndef KC_HEAP_H
#define KC_HEAP_H

#include "kc_memory.h"

#if __STDC_HOSTED__ || defined(_MSC_VER)
#include <stdlib.h>
#endif

/* Null means only that memory ran out, so an empty buffer takes one byte. 0 if it cannot fit. */
static KC_INLINE size_t kc_heap_bytes(uint64_t count, size_t size) {
  if (count == 0 || size == 0)
    return 1;
  return count > (size_t)PTRDIFF_MAX / size ? 0 : (size_t)count * size;
}

static KC_INLINE void *kc_malloc(uint64_t count, size_t size) {
  const size_t bytes = kc_heap_bytes(count, size);
#ifdef KRML_HOST_MALLOC
  return bytes == 0 ? NULL : KRML_HOST_MALLOC(bytes);
#else
  return bytes == 0 ? NULL : malloc(bytes);
#endif
}

static KC_INLINE void *kc_calloc(uint64_t count, size_t size) {
  const size_t bytes = kc_heap_bytes(count, size);
#if defined(KRML_HOST_CALLOC)
  return bytes == 0 ? NULL : KRML_HOST_CALLOC(bytes, 1);
#elif defined(KRML_HOST_MALLOC)
  void *const memory = kc_malloc(count, size);
  return memory == NULL ? NULL : memset(memory, 0, bytes);
#else
  return bytes == 0 ? NULL : calloc(bytes, 1);
#endif
}

static KC_INLINE void kc_free(const void *memory) {
#ifdef KRML_HOST_FREE
  KRML_HOST_FREE((void *)(uintptr_t)memory);
#else
  free((void *)(uintptr_t)memory);
#endif
}

/* Copies what fits of an old buffer, which may be null, to the one that replaces it. */
static KC_INLINE void kc_carry_over(void *to, size_t room, const void *from, size_t bytes) {
  kc_copy(to, from, bytes < room ? bytes : room);
}

#endif
