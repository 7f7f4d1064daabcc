/* Comparisons of 128-bit integers in constant time. Freestanding. */
#ifndef KC_MASKS128_H
#define KC_MASKS128_H

#include "kc_masks.h"
#include "kc_u128.h"

static KC_INLINE kc_u128 kc_eq_mask128(kc_u128 x, kc_u128 y) {
  const uint64_t mask =
      kc_eq_mask64(kc_u128_high(x), kc_u128_high(y)) & kc_eq_mask64(kc_u128_low(x), kc_u128_low(y));
  return kc_u128_make(mask, mask);
}

static KC_INLINE kc_u128 kc_gte_mask128(kc_u128 x, kc_u128 y) {
  const uint64_t tied = kc_eq_mask64(kc_u128_high(x), kc_u128_high(y));
  const uint64_t mask = (~tied & kc_gte_mask64(kc_u128_high(x), kc_u128_high(y))) |
                        (tied & kc_gte_mask64(kc_u128_low(x), kc_u128_low(y)));
  return kc_u128_make(mask, mask);
}

#endif
