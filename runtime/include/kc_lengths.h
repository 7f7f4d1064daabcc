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
/* 0 for null. Aborts for a buffer that generated code did not allocate. */
size_t kc_noted_bytes(const void *buffer);
/* Returns the buffer. */
const void *kc_forget_bytes(const void *buffer);

#ifdef __cplusplus
}
#endif

#endif
