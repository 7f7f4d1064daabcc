#include "Floats.h"

#include <math.h>

int main(void) {
  if (Floats_clamp(2.5) != 2.5 || !isinf(Floats_infinity) || !isnan(Floats_not_a_number))
    return 1;
  if (!signbit(Floats_minus_zero) || !signbit(Floats_minus_zeros[2]))
    return 2;
  if (Floats_everything.low != -INFINITY || Floats_everything.high != (double)INFINITY)
    return 3;
  if (Floats_table[0] != -(double)INFINITY || !isnan(Floats_table[1]))
    return 4;
  return Floats_rounded == 16777216.0f && Floats_rounded_once == 0x1.000002p63f ? 0 : 5;
}
