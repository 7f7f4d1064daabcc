/* The part of kc_u128.h for compilers with no integers of 128 bits. */
#ifndef KC_U128_PAIR_H
#define KC_U128_PAIR_H

/* A vendored copy of KaRaMeL's types.h has this struct, unless it uses MSVC's vectors. */
#if defined(KRML_TYPES_H) && (!defined(_MSC_VER) || defined(KRML_VERIFIED_UINT128))
typedef FStar_UInt128_uint128 kc_u128;
#else
typedef struct {
  uint64_t low;
  uint64_t high;
} kc_u128;
#endif

#define KC_U128(high, low) {low, high}

static KC_INLINE kc_u128 kc_u128_make(uint64_t high, uint64_t low) {
  kc_u128 x;
  x.low = low;
  x.high = high;
  return x;
}

static KC_INLINE uint64_t kc_u128_low(kc_u128 x) { return x.low; }
static KC_INLINE uint64_t kc_u128_high(kc_u128 x) { return x.high; }
static KC_INLINE kc_u128 kc_u128_from(uint64_t x) { return kc_u128_make(0, x); }

/* The borrow out of a subtraction whose result is `difference`, with no comparison. */
static KC_INLINE uint64_t kc_borrow(uint64_t x, uint64_t y, uint64_t difference) {
  return ((~x & y) | ((~x | y) & difference)) >> 63;
}

static KC_INLINE kc_u128 kc_u128_add(kc_u128 x, kc_u128 y) {
  const uint64_t low = x.low + y.low;
  return kc_u128_make(x.high + y.high + kc_borrow(low, y.low, x.low), low);
}

static KC_INLINE kc_u128 kc_u128_sub(kc_u128 x, kc_u128 y) {
  const uint64_t low = x.low - y.low;
  return kc_u128_make(x.high - y.high - kc_borrow(x.low, y.low, low), low);
}

static KC_INLINE kc_u128 kc_u128_mul_wide(uint64_t x, uint64_t y) {
  const uint64_t x0 = (uint32_t)x, x1 = x >> 32, y0 = (uint32_t)y, y1 = y >> 32;
  const uint64_t lowest = x0 * y0;
  const uint64_t first = x1 * y0 + (lowest >> 32);
  const uint64_t second = x0 * y1 + (uint32_t)first;
  return kc_u128_make(x1 * y1 + (first >> 32) + (second >> 32), second << 32 | (uint32_t)lowest);
}

static KC_INLINE kc_u128 kc_u128_mul(kc_u128 x, kc_u128 y) {
  const kc_u128 product = kc_u128_mul_wide(x.low, y.low);
  return kc_u128_make(product.high + x.low * y.high + x.high * y.low, product.low);
}

static KC_INLINE kc_u128 kc_u128_and(kc_u128 x, kc_u128 y) {
  return kc_u128_make(x.high & y.high, x.low & y.low);
}

static KC_INLINE kc_u128 kc_u128_or(kc_u128 x, kc_u128 y) {
  return kc_u128_make(x.high | y.high, x.low | y.low);
}

static KC_INLINE kc_u128 kc_u128_xor(kc_u128 x, kc_u128 y) {
  return kc_u128_make(x.high ^ y.high, x.low ^ y.low);
}

static KC_INLINE kc_u128 kc_u128_not(kc_u128 x) { return kc_u128_make(~x.high, ~x.low); }

static KC_INLINE kc_u128 kc_u128_shl(kc_u128 x, uint32_t count) {
  const uint32_t within = count & 63;
  if (count >= 64)
    return kc_u128_make(x.low << within, 0);
  return kc_u128_make(x.high << within | x.low >> 1 >> (63 - within), x.low << within);
}

static KC_INLINE kc_u128 kc_u128_shr(kc_u128 x, uint32_t count) {
  const uint32_t within = count & 63;
  if (count >= 64)
    return kc_u128_make(0, x.high >> within);
  return kc_u128_make(x.high >> within, x.low >> within | x.high << 1 << (63 - within));
}

static KC_INLINE bool kc_u128_eq(kc_u128 x, kc_u128 y) {
  return ((x.low ^ y.low) | (x.high ^ y.high)) == 0;
}

static KC_INLINE bool kc_u128_lt(kc_u128 x, kc_u128 y) {
  return kc_borrow(x.high, y.high, kc_u128_sub(x, y).high) != 0;
}

static KC_INLINE kc_u128 kc_u128_div(kc_u128 x, kc_u128 y) {
  kc_u128 quotient = kc_u128_from(0);
  uint32_t bit;
  for (bit = 128; bit-- > 0;)
    if (!kc_u128_lt(kc_u128_shr(x, bit), y)) {
      x = kc_u128_sub(x, kc_u128_shl(y, bit));
      quotient = kc_u128_or(quotient, kc_u128_shl(kc_u128_from(1), bit));
    }
  return quotient;
}

static KC_INLINE kc_u128 kc_u128_rem(kc_u128 x, kc_u128 y) {
  return kc_u128_sub(x, kc_u128_mul(kc_u128_div(x, y), y));
}

/* The top 64 bits, of which the last also tells whether a lower one is set, so that they round as
   the whole would. `scale` receives the power of two that makes up for the shift. */
static KC_INLINE uint64_t kc_u128_top(kc_u128 x, double *scale) {
  for (*scale = 1; x.high != 0; *scale *= 2)
    x = kc_u128_or(kc_u128_shr(x, 1), kc_u128_from(x.low & 1));
  return x.low;
}

static KC_INLINE double kc_u128_to_f64(kc_u128 x) {
  double scale;
  const double top = (double)kc_u128_top(x, &scale);
  return top * scale;
}

static KC_INLINE float kc_u128_to_f32(kc_u128 x) {
  double scale;
  const float top = (float)kc_u128_top(x, &scale);
  return top * (float)scale;
}

static KC_INLINE kc_u128 kc_u128_from_f64(double x) {
  const double word = 18446744073709551616.0;
  const uint64_t high = (uint64_t)(x / word);
  return kc_u128_make(high, (uint64_t)(x - (double)high * word));
}

#endif
