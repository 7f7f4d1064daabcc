/* The tests that --runtime-checks makes. */
#ifndef KC_CHECKS_H
#define KC_CHECKS_H

#include "kc_host.h"

/* Whether two ranges share a byte. Null overlaps nothing. C orders only pointers into one object,
   so the addresses are compared as integers. */
static KC_INLINE int kc_overlap(const void *a, uint64_t a_bytes, const void *b, uint64_t b_bytes) {
  const uintptr_t x = (uintptr_t)a;
  const uintptr_t y = (uintptr_t)b;
  if (x == 0 || y == 0 || a_bytes == 0 || b_bytes == 0)
    return 0;
  return x <= y ? y - x < a_bytes : x - y < b_bytes;
}

/* Gives back `index`, if the `length` elements from there on are among the first `count`. */
static KC_INLINE size_t kc_checked_index(uint64_t index, uint64_t length, uint64_t count,
                                         const char *failure) {
  if (length != 0 && (index > count || length > count - index))
    kc_abort(failure);
  return (size_t)index;
}

#endif
