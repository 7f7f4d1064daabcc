/* Loads and stores of 128-bit integers in either byte order. Freestanding. */
#ifndef KC_ENDIAN128_H
#define KC_ENDIAN128_H

#include "kc_endian.h"
#include "kc_u128.h"

static KC_INLINE kc_u128 kc_load128_le(const uint8_t *b) {
  return kc_u128_make(kc_load64_le(b + 8), kc_load64_le(b));
}

static KC_INLINE kc_u128 kc_load128_be(const uint8_t *b) {
  return kc_u128_make(kc_load64_be(b), kc_load64_be(b + 8));
}

static KC_INLINE void kc_store128_le(uint8_t *b, kc_u128 x) {
  kc_store64_le(b, kc_u128_low(x));
  kc_store64_le(b + 8, kc_u128_high(x));
}

static KC_INLINE void kc_store128_be(uint8_t *b, kc_u128 x) {
  kc_store64_be(b, kc_u128_high(x));
  kc_store64_be(b + 8, kc_u128_low(x));
}

#endif
