/* F*'s mathematical integers for hand-written C. Each stops the program on overflow. */
#ifndef KC_PRIMS_H
#define KC_PRIMS_H

#include "kc_strings.h"
#include "krml/internal/compat.h"
#include "krmllib.h"

#define Prims_op_Addition(x, y) kc_checked((int64_t)(x) + (y))
#define Prims_op_Subtraction(x, y) kc_checked((int64_t)(x) - (y))
#define Prims_op_Multiply(x, y) kc_checked((int64_t)(x) * (y))
#define Prims_op_Minus(x) kc_checked(-(int64_t)(x))
#define Prims_op_LessThan(x, y) ((x) < (y))
#define Prims_op_LessThanOrEqual(x, y) ((x) <= (y))
#define Prims_op_GreaterThan(x, y) ((x) > (y))
#define Prims_op_GreaterThanOrEqual(x, y) ((x) >= (y))

/* As in F*, the remainder is never negative. */
static KC_INLINE int32_t Prims_op_Modulus(int32_t x, int32_t y) {
  const int64_t remainder = (int64_t)x % y;
  return (int32_t)(remainder >= 0 ? remainder : y > 0 ? remainder + y : remainder - y);
}

static KC_INLINE int32_t Prims_op_Division(int32_t x, int32_t y) {
  return kc_checked(((int64_t)x - Prims_op_Modulus(x, y)) / y);
}

static KC_INLINE int32_t Prims_pow2(int32_t n) {
  return kc_checked(n < 0 || n > 31 ? INT64_MAX : (int64_t)1 << n);
}

#endif
