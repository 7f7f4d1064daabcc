/*
 * The sizes of heap buffers, for a `realloc` whose old length kc cannot work out. It must know
 * where the new elements start, and C's heap does not say. Safe to use from several threads.
 */
#ifndef KC_LENGTHS_H
#define KC_LENGTHS_H

#include "kc.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the buffer. If there is no room for the note, frees it and returns null. */
void *kc_note_bytes(void *buffer, size_t bytes);
/* 0 for null. Aborts for a buffer that has no note. */
size_t kc_noted_bytes(const void *buffer);
/* The same, but a buffer that has no note has the size that its owner's contract states. */
size_t kc_noted_bytes_or(const void *buffer, size_t stated);
/* Returns the buffer. */
const void *kc_forget_bytes(const void *buffer);

#ifdef __cplusplus
}
#endif

#endif
