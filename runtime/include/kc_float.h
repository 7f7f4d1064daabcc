/* Floats as IEEE 754 has them, with no mathematics library. Freestanding. */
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

/*
 * Each operation is rounded by itself. Left alone, compilers fuse `a * b + c`, and keep more bits in
 * the x87's registers. A function that computes with floats therefore has KC_FLOATS before it, and
 * KC_NO_FUSING at the start of its body. Neither changes the options of any other code.
 */
#if (defined(__GNUC__) || defined(__clang__)) && defined(__i386__) && !defined(__SSE2_MATH__)
#if KC_GCC
/* gcc cannot call a static function with this target unless it is `used`. */
#define KC_NO_X87 __attribute__((__target__("sse2,fpmath=sse"), __used__))
#else
#define KC_NO_X87 __attribute__((__target__("sse2")))
#endif
#define KC_FLOATS_HAVE_OPTIONS
#elif defined(__FLT_EVAL_METHOD__) && (__FLT_EVAL_METHOD__ == 1 || __FLT_EVAL_METHOD__ == 2)
#error "this code needs each float operation to be rounded to its own type"
#else
#define KC_NO_X87
#endif

/* In a program with `@target`, the command line does not show whether gcc can fuse. */
#if KC_GCC
#define KC_FLOATS_ON_ANY_TARGET KC_NO_X87 __attribute__((__optimize__("fp-contract=off")))
#else
#define KC_FLOATS_ON_ANY_TARGET KC_NO_X87
#endif
#if KC_GCC && (defined(__FP_FAST_FMA) || defined(__FP_FAST_FMAF))
#define KC_FLOATS KC_FLOATS_ON_ANY_TARGET
#define KC_FLOATS_HAVE_OPTIONS
#else
#define KC_FLOATS KC_NO_X87
#endif

#if defined(__clang__)
#define KC_NO_FUSING _Pragma("STDC FP_CONTRACT OFF")
#else
#define KC_NO_FUSING
#endif

/* A function that is forced inline would take the options of its caller. */
#ifdef KC_FLOATS_HAVE_OPTIONS
#define KC_INLINE_FLOATS KC_INLINE
#else
#define KC_INLINE_FLOATS KC_ALWAYS_INLINE
#endif

#endif
