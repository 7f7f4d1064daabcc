/* The sizes of buffers from kc_aligned_heap.h. */
#ifndef KC_ALIGNED_LENGTHS_H
#define KC_ALIGNED_LENGTHS_H

#include "kc_aligned_heap.h"
#include "kc_lengths.h"

/* As kc_note_bytes, for a buffer from kc_aligned_calloc. */
static KC_INLINE void *kc_note_aligned(void *buffer, size_t bytes, size_t alignment) {
  if (buffer == NULL || kc_add_note(buffer, bytes))
    return buffer;
  kc_aligned_free(buffer, alignment);
  return NULL;
}

#endif
