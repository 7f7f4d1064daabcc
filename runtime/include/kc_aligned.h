/* The host's allocator of memory that is more aligned than malloc's, in every flavour of C. */
#ifndef KC_ALIGNED_H
#define KC_ALIGNED_H

#include "kc.h"

#if defined(_WIN32)
#include <malloc.h>
#define KC_HOST_ALIGNED_MALLOC(alignment, bytes) _aligned_malloc(bytes, alignment)
#define KC_HOST_ALIGNED_FREE(memory) _aligned_free(memory)

#elif __STDC_HOSTED__ &&                                                                           \
    (defined(__cplusplus) || (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L))
#include <stdlib.h>
#define KC_HOST_ALIGNED_MALLOC(alignment, bytes) aligned_alloc(alignment, bytes)
#define KC_HOST_ALIGNED_FREE(memory) free(memory)

#elif __STDC_HOSTED__ && (defined(__unix__) || defined(__APPLE__))
#include <stdlib.h>
/* Strict C89 and C99 hide its declaration. */
int posix_memalign(void **, size_t, size_t);

static KC_INLINE void *kc_posix_aligned(size_t alignment, size_t bytes) {
  void *memory = NULL;
  if (alignment < sizeof memory)
    alignment = sizeof memory;
  return posix_memalign(&memory, alignment, bytes) == 0 ? memory : NULL;
}
#define KC_HOST_ALIGNED_MALLOC(alignment, bytes) kc_posix_aligned(alignment, bytes)
#define KC_HOST_ALIGNED_FREE(memory) free(memory)
#endif

#ifdef KC_HOST_ALIGNED_MALLOC
#ifndef KRML_ALIGNED_MALLOC
#define KRML_ALIGNED_MALLOC(alignment, bytes) KC_HOST_ALIGNED_MALLOC(alignment, bytes)
#endif
#ifndef KRML_ALIGNED_FREE
#define KRML_ALIGNED_FREE(memory) KC_HOST_ALIGNED_FREE(memory)
#endif
#endif

#endif
