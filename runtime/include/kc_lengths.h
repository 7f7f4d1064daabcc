/*
 * The sizes of heap buffers, for a `realloc` whose old length kc cannot work out. It must know
 * where the new elements start, and C's heap does not say. Safe to use from several threads.
 */
#ifndef KC_LENGTHS_H
#define KC_LENGTHS_H

#include "kc_host.h"

#ifdef __cplusplus
extern "C" {
#endif

/* False if there is no room for the note. The buffer is not null. */
bool kc_add_note(void *buffer, size_t bytes);
/* Returns the buffer. If there is no room for the note, frees it and returns null. */
void *kc_note_bytes(void *buffer, size_t bytes);
/* 0 for null. Aborts for a buffer that has no note. */
size_t kc_noted_bytes(const void *buffer);
/* The same, but gives `otherwise` for a buffer that has no note. */
size_t kc_noted_bytes_or(const void *buffer, size_t otherwise);
/* Returns the buffer. */
const void *kc_forget_bytes(const void *buffer);

#ifdef __cplusplus
}
#endif

/*
 * How much to copy from a buffer of at least `stated` bytes to a new one of `room`. With no note, a
 * lower bound is enough only if it fills the new buffer, or the rest of the old one would be lost.
 */
static KC_INLINE size_t kc_bytes_to_keep(const void *buffer, size_t stated, size_t room) {
  const size_t noted = stated >= room ? stated : kc_noted_bytes_or(buffer, (size_t)-1);
  if (noted != (size_t)-1)
    return noted > stated ? noted : stated;
#ifndef KC_VALID_IS_WHOLE_LENGTH
  kc_abort("realloc needs the length of a buffer that C allocated: call kc_note_bytes, or compile "
           "with -DKC_VALID_IS_WHOLE_LENGTH if `valid` states all of it");
#else
  return stated;
#endif
}

#endif
