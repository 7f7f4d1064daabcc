/* Comparisons in constant time. Each gives all ones or all zeros. Freestanding. */
#ifndef KC_MASKS_H
#define KC_MASKS_H

#include "kc.h"

/* Hides from the compiler that a mask has only two values, so that it cannot branch on which. */
static KC_INLINE uint64_t kc_opaque(uint64_t x) {
#if defined(__GNUC__) && UINTPTR_MAX > UINT32_MAX
  __asm__("" : "+r"(x));
  return x;
#else
  volatile uint64_t hidden = x;
  return hidden;
#endif
}

/* All ones if the top bit is clear. */
static KC_INLINE uint64_t kc_mask_unless_top(uint64_t x) {
  return kc_opaque((kc_opaque(x) >> 63) - 1);
}

static KC_INLINE uint64_t kc_eq_mask64(uint64_t x, uint64_t y) {
  const uint64_t difference = x ^ y;
  return kc_mask_unless_top(difference | (0 - difference));
}

/* The top bit of the argument is the borrow out of x - y. */
static KC_INLINE uint64_t kc_gte_mask64(uint64_t x, uint64_t y) {
  return kc_mask_unless_top((~x & y) | ((~x | y) & (x - y)));
}

#define KC_DEFINE_NARROW_MASKS(bits)                                                               \
  static KC_INLINE uint##bits##_t kc_eq_mask##bits(uint##bits##_t x, uint##bits##_t y) {           \
    return (uint##bits##_t)kc_mask_unless_top(0 - (uint64_t)(x ^ y));                              \
  }                                                                                                \
  static KC_INLINE uint##bits##_t kc_gte_mask##bits(uint##bits##_t x, uint##bits##_t y) {          \
    return (uint##bits##_t)kc_mask_unless_top((uint64_t)x - y);                                    \
  }

KC_DEFINE_NARROW_MASKS(8)
KC_DEFINE_NARROW_MASKS(16)
KC_DEFINE_NARROW_MASKS(32)

#endif
