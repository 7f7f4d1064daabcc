/* What is not Low*: mathematical integers, in 32 checked bits, and byte strings. */
#ifndef KC_KRML_COMPAT_H
#define KC_KRML_COMPAT_H

#include "kc_bytes.h"
#include "kc_host.h"

typedef int32_t krml_checked_int_t, Prims_int, Prims_nat, Prims_pos, Prims_nonzero;

static KC_INLINE int32_t kc_checked_int(int64_t x) {
  if (x < INT32_MIN || x > INT32_MAX)
    kc_abort("integer overflow");
  return (int32_t)x;
}

#define RETURN_OR(x) return kc_checked_int(x)

#endif
