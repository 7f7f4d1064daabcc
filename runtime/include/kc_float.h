/* What floating point needs beyond C's operators, with no mathematics library. Freestanding. */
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

/* As fmod. Each subtraction is of a number within a factor of two, and so is exact. */
static KC_INLINE double kc_remainder(double x, double y) {
  const double divisor = y < 0 ? -y : y;
  double rest = x < 0 ? -x : x;
  double step = divisor;
  if (!(divisor > 0 && rest < KC_INFINITY))
    return KC_NAN;
  if (rest < divisor)
    return x;
  while (step + step <= rest)
    step += step;
  for (; step > divisor; step /= 2)
    if (rest >= step)
      rest -= step;
  if (rest >= divisor)
    rest -= divisor;
  return x < 0 ? -rest : rest;
}

#endif
