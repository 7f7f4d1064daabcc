/* The functions of F*'s machine integers that are no operator of C. */
#ifndef KC_KRML_FSTAR_INT_H
#define KC_KRML_FSTAR_INT_H

#include "kc_masks128.h"

#define FStar_UInt8_eq_mask kc_eq_mask8
#define FStar_UInt8_gte_mask kc_gte_mask8
#define FStar_UInt16_eq_mask kc_eq_mask16
#define FStar_UInt16_gte_mask kc_gte_mask16
#define FStar_UInt32_eq_mask kc_eq_mask32
#define FStar_UInt32_gte_mask kc_gte_mask32
#define FStar_UInt64_eq_mask kc_eq_mask64
#define FStar_UInt64_gte_mask kc_gte_mask64
#define FStar_UInt128_eq_mask kc_eq_mask128
#define FStar_UInt128_gte_mask kc_gte_mask128

/* Written so that no negative value is shifted, which C leaves to the compiler. */
#define KC_DEFINE_ARITHMETIC_SHIFT(bits) \
  static KC_INLINE int##bits##_t FStar_Int##bits##_shift_arithmetic_right(int##bits##_t x, uint32_t count) { \
    const int##bits##_t sign = (int##bits##_t)(0 - (x < 0)); \
    return (int##bits##_t)(((x ^ sign) >> count) ^ sign); \
  }

KC_DEFINE_ARITHMETIC_SHIFT(8)
KC_DEFINE_ARITHMETIC_SHIFT(16)
KC_DEFINE_ARITHMETIC_SHIFT(32)
KC_DEFINE_ARITHMETIC_SHIFT(64)

#define FStar_UInt128_add kc_u128_add
#define FStar_UInt128_add_mod kc_u128_add
#define FStar_UInt128_add_underspec kc_u128_add
#define FStar_UInt128_sub kc_u128_sub
#define FStar_UInt128_sub_mod kc_u128_sub
#define FStar_UInt128_sub_underspec kc_u128_sub
#define FStar_UInt128_mul_wide kc_u128_mul_wide
#define FStar_UInt128_mul32 kc_u128_mul_wide
#define FStar_UInt128_logand kc_u128_and
#define FStar_UInt128_logor kc_u128_or
#define FStar_UInt128_logxor kc_u128_xor
#define FStar_UInt128_lognot kc_u128_not
#define FStar_UInt128_shift_left kc_u128_shl
#define FStar_UInt128_shift_right kc_u128_shr
#define FStar_UInt128_eq kc_u128_eq
#define FStar_UInt128_lt kc_u128_lt
#define FStar_UInt128_lte kc_u128_le
#define FStar_UInt128_uint64_to_uint128 kc_u128_from
#define FStar_UInt128_uint128_to_uint64 kc_u128_low
#define FStar_UInt128_gt(x, y) kc_u128_lt(y, x)
#define FStar_UInt128_gte(x, y) kc_u128_le(y, x)

#endif
