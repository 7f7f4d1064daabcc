/* What Steel programs assume of the target. Each stops the C compiler where it does not hold. */
#ifndef KC_SIZES_H
#define KC_SIZES_H

#include "kc.h"

#define KC_REQUIRE_SIZE(type, bytes) ((void)sizeof(char[sizeof(type) >= (bytes) ? 1 : -1]))

#define KC_FITS_U32() KC_REQUIRE_SIZE(size_t, 4)
#define KC_FITS_U64() KC_REQUIRE_SIZE(size_t, 8)
#define KC_FITS_PTRDIFF32() KC_REQUIRE_SIZE(ptrdiff_t, 4)
#define KC_FITS_PTRDIFF64() KC_REQUIRE_SIZE(ptrdiff_t, 8)

#endif
