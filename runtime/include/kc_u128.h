/*
 * Unsigned integers of 128 bits: the compiler's own, or a pair of words where it has none or
 * KRML_VERIFIED_UINT128 is defined. All but division, saturation and the conversions of floats run
 * in constant time for a given shift count. Freestanding.
 */
#ifndef KC_U128_H
#define KC_U128_H

#include "kc.h"

#if defined(__SIZEOF_INT128__) && !defined(KRML_VERIFIED_UINT128)

KC_EXTENSION typedef unsigned __int128 kc_u128;

/* As an initialiser. */
#define KC_U128(high, low) ((kc_u128)(high) << 64 | (low))

static KC_INLINE kc_u128 kc_u128_make(uint64_t high, uint64_t low) { return KC_U128(high, low); }
static KC_INLINE uint64_t kc_u128_low(kc_u128 x) { return (uint64_t)x; }
static KC_INLINE uint64_t kc_u128_high(kc_u128 x) { return (uint64_t)(x >> 64); }
static KC_INLINE kc_u128 kc_u128_from(uint64_t x) { return x; }
static KC_INLINE kc_u128 kc_u128_add(kc_u128 x, kc_u128 y) { return x + y; }
static KC_INLINE kc_u128 kc_u128_sub(kc_u128 x, kc_u128 y) { return x - y; }
static KC_INLINE kc_u128 kc_u128_mul(kc_u128 x, kc_u128 y) { return x * y; }
static KC_INLINE kc_u128 kc_u128_mul_wide(uint64_t x, uint64_t y) { return (kc_u128)x * y; }
static KC_INLINE kc_u128 kc_u128_div(kc_u128 x, kc_u128 y) { return x / y; }
static KC_INLINE kc_u128 kc_u128_rem(kc_u128 x, kc_u128 y) { return x % y; }
static KC_INLINE kc_u128 kc_u128_and(kc_u128 x, kc_u128 y) { return x & y; }
static KC_INLINE kc_u128 kc_u128_or(kc_u128 x, kc_u128 y) { return x | y; }
static KC_INLINE kc_u128 kc_u128_xor(kc_u128 x, kc_u128 y) { return x ^ y; }
static KC_INLINE kc_u128 kc_u128_not(kc_u128 x) { return ~x; }
static KC_INLINE kc_u128 kc_u128_shl(kc_u128 x, uint32_t count) { return x << count; }
static KC_INLINE kc_u128 kc_u128_shr(kc_u128 x, uint32_t count) { return x >> count; }
static KC_INLINE bool kc_u128_eq(kc_u128 x, kc_u128 y) { return x == y; }
static KC_INLINE bool kc_u128_lt(kc_u128 x, kc_u128 y) { return x < y; }
static KC_INLINE double kc_u128_to_f64(kc_u128 x) { return (double)x; }
static KC_INLINE float kc_u128_to_f32(kc_u128 x) { return (float)x; }
static KC_INLINE kc_u128 kc_u128_from_f64(double x) { return (kc_u128)x; }

#else
#include "kc_u128_pair.h"
#endif

static KC_INLINE bool kc_u128_le(kc_u128 x, kc_u128 y) { return !kc_u128_lt(y, x); }

static KC_INLINE uint64_t kc_u128_saturated(kc_u128 x) {
  return kc_u128_high(x) != 0 ? UINT64_MAX : kc_u128_low(x);
}

static KC_INLINE kc_u128 kc_u128_from_signed(int64_t x) {
  return kc_u128_make(0 - ((uint64_t)x >> 63), (uint64_t)x);
}

#endif
