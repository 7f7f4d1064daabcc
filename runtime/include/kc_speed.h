/* What optimised loops and calls ask of the C compiler. Part of kc.h. */
#ifndef KC_SPEED_H
#define KC_SPEED_H

#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define KC_FOR_SPEED 1
#else
#define KC_FOR_SPEED 0
#endif

#if KC_FOR_SPEED
#define KC_ALWAYS_INLINE KC_INLINE KC_GNU((__always_inline__))
#else
#define KC_ALWAYS_INLINE KC_INLINE
#endif

#if KC_FOR_SPEED && KC_GCC >= 8
#define KC_PRAGMA(words) _Pragma(#words)
#define KC_UNROLL(n) KC_PRAGMA(GCC unroll n)
/* gcc would vectorise look-ups in a table lane by lane, which is slower. */
#define KC_KEEP_SCALAR() __asm__ __volatile__("" : :)
#else
#define KC_UNROLL(n)
#define KC_KEEP_SCALAR() ((void)0)
#endif

/* Marks a loop that hardly ever runs, so that no compiler spends code on vectorising it. gcc also
   learns to give its registers to the other loop. */
#if KC_FOR_SPEED && KC_GCC >= 8
#define KC_RARE_LOOP()                                                                             \
  __extension__({                                                                                  \
    __label__ kc_rare;                                                                             \
  kc_rare:                                                                                         \
    __attribute__((__cold__, __unused__));                                                         \
    __asm__ __volatile__("" : :);                                                                  \
  })
#elif KC_FOR_SPEED && defined(__GNUC__)
#define KC_RARE_LOOP() __asm__ __volatile__("" : :)
#else
#define KC_RARE_LOOP() ((void)0)
#endif

/* Whether n elements at p and m elements at q do not overlap. Neither count is 0. It measures from p
   to the last byte at q, so that one comparison covers both orders. */
#define KC_APART(p, n, q, m)                                                                       \
  ((uintptr_t)(q) + ((m) * sizeof *(q) - 1) - (uintptr_t)(p) >=                                    \
   (n) * sizeof *(p) + ((m) * sizeof *(q) - 1))

#endif
