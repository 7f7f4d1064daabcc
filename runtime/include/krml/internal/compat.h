/* What is not Low*: mathematical integers, in 32 checked bits, and byte strings. */
#ifndef KC_KRML_COMPAT_H
#define KC_KRML_COMPAT_H

#include "kc_bytes.h"
#include "kc_host.h"

typedef int32_t krml_checked_int_t, Prims_int, Prims_nat, Prims_pos, Prims_nonzero;

#define RETURN_OR(x) return kc_checked(x)

#endif
