/* The older name of this header. */
#include "krml/lowstar_endianness.h"
