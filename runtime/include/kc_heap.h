/*
 * The heap. To replace the C library's, define KRML_HOST_MALLOC, KRML_HOST_CALLOC and
 * KRML_HOST_FREE beforehand; for types that need more alignment than those give, also
 * KRML_ALIGNED_MALLOC and KRML_ALIGNED_FREE.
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

/* For element types that the user's C defines, such as vectors. */
#if defined(__GNUC__) || defined(__clang__)
#define KC_ALIGNOF(type) __alignof__(type)
#elif defined(_MSC_VER)
#define KC_ALIGNOF(type) __alignof(type)
#else
#define KC_ALIGNOF(type) offsetof(struct { char before; type member; }, member)
#endif

#define KC_HEAP_ALIGNMENT (2 * sizeof(void *))
#if __STDC_HOSTED__ && \
    (defined(__cplusplus) || (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L))
#define KC_HAS_ALIGNED_ALLOC 1
#else
#define KC_HAS_ALIGNED_ALLOC 0
#endif

static KC_INLINE void *kc_aligned_calloc(uint64_t count, size_t size, size_t alignment) {
  const size_t bytes = kc_heap_bytes(KC_AT_LEAST_1(count), size);
  void *memory = NULL;
  if (alignment <= KC_HEAP_ALIGNMENT || bytes == 0)
    return kc_calloc(count, size);
#if defined(KRML_ALIGNED_MALLOC) && (KC_HAS_ALIGNED_ALLOC || defined(_WIN32) || !__STDC_HOSTED__)
  memory = KRML_ALIGNED_MALLOC(alignment, bytes);
#elif defined(_WIN32)
  memory = _aligned_malloc(bytes, alignment);
#elif KC_HAS_ALIGNED_ALLOC
  memory = aligned_alloc(alignment, bytes);
#endif
  return memory == NULL ? NULL : memset(memory, 0, bytes);
}

static KC_INLINE void kc_aligned_free(const void *memory, size_t alignment) {
  if (alignment <= KC_HEAP_ALIGNMENT) {
    kc_free(memory);
    return;
  }
#if defined(KRML_ALIGNED_FREE)
  KRML_ALIGNED_FREE((void *)(uintptr_t)memory);
#elif defined(_WIN32)
  _aligned_free((void *)(uintptr_t)memory);
#elif __STDC_HOSTED__
  free((void *)(uintptr_t)memory);
#endif
}

#endif
