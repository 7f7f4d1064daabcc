/* Copying, wiping and stack memory. Freestanding, but for what C compilers always assume. */
#ifndef KC_MEMORY_H
#define KC_MEMORY_H

#include "kc.h"

#if __STDC_HOSTED__ || defined(__cplusplus) || defined(_MSC_VER)
#include <string.h>
#else
void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
#endif

/* Unlike memcpy's, its pointers may be null with a size of 0, and promise no alignment. It may stand
   behind an overlap test that gcc cannot follow, where gcc would warn of memcpy. */
static KC_INLINE void kc_copy(void *to, const void *from, size_t bytes) {
  if (to != NULL && from != NULL)
    memmove(to, from, bytes);
}

/* `p + count` and `p - q`, for pointers that may be null. C leaves even `null + 0` undefined. */
static KC_INLINE void *kc_offset(const void *p, ptrdiff_t count, size_t size) {
  return kc_again(count == 0 ? p : (const char *)p + count * (ptrdiff_t)size);
}
static KC_INLINE ptrdiff_t kc_difference(const void *p, const void *q, size_t size) {
  return p == q ? 0 : ((const char *)p - (const char *)q) / (ptrdiff_t)size;
}

/* Copies the first element of an array to the rest. */
static KC_INLINE void kc_repeat(void *array, size_t element, size_t bytes) {
  size_t at;
  for (at = element; at < bytes; at += element)
    memcpy((char *)array + at, array, element);
}

/* Zeroes memory in a way that no compiler removes, even where nothing reads it again. */
static KC_INLINE void kc_wipe(void *secret, size_t bytes) {
#if defined(__GNUC__) || defined(__clang__)
  if (secret != NULL)
    memset(secret, 0, bytes);
  __asm__ __volatile__("" : : "r"(secret) : "memory");
#else
  volatile unsigned char *next = (volatile unsigned char *)secret;
  for (; bytes != 0; bytes--)
    *next++ = 0;
#endif
}

static KC_INLINE bool kc_same_text(const char *a, const char *b) {
  if (a == NULL || b == NULL)
    return a == b;
  for (; *a == *b; a++, b++)
    if (*a == '\0')
      return true;
  return false;
}

#if defined(__GNUC__) || defined(__clang__)
#define KC_ALIGNOF(type) __alignof__(type)
#elif defined(_MSC_VER)
#define KC_ALIGNOF(type) __alignof(type)
#else
#define KC_ALIGNOF(type) offsetof(struct { char before; type member; }, member)
#endif

/* The first address from `memory` on that is a multiple of `alignment`. */
static KC_INLINE void *kc_align(void *memory, size_t alignment) {
  return (char *)memory + (alignment - (uintptr_t)memory % alignment) % alignment;
}

#if defined(__GNUC__) || defined(__clang__)
#define KC_ALLOCA(bytes) __builtin_alloca(bytes)
#elif defined(_MSC_VER)
#include <malloc.h>
#define KC_ALLOCA(bytes) _alloca(bytes)
#else
#define KC_ALLOCA(bytes) alloca(bytes)
#endif

/*
 * Stack memory for a buffer in a loop. An iteration takes the room of the last one where that is
 * enough, and otherwise at least doubles it, so all together take under four times the largest.
 */
typedef struct {
  void *memory;
  size_t size;
} kc_room;

static KC_INLINE void kc_grow_room(kc_room *room, size_t bytes) {
  room->size = bytes > 2 * room->size ? bytes : 2 * room->size;
}

#define KC_REUSE_STACK(room, bytes)                                                                \
  ((room).size >= (bytes)                                                                          \
       ? (room).memory                                                                             \
       : (kc_grow_room(&(room), bytes), (room).memory = KC_ALLOCA((room).size)))

#endif
