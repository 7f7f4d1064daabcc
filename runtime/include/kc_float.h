/* The floating-point values that have no literal, with no mathematics library. Freestanding. */
#ifndef KC_FLOAT_H
#define KC_FLOAT_H

#include "kc.h"

#if defined(__GNUC__) || defined(__clang__)
#define KC_INFINITY __builtin_inf()
#define KC_NAN __builtin_nan("")
#else
#define KC_INFINITY (1e300 * 1e300)
#define KC_NAN (KC_INFINITY * 0.0)
#endif

#endif
