/* The name that this header had until KreMLin became KaRaMeL. */
#include "krml/lowstar_endianness.h"
