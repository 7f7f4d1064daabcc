/* The name under which hand-written C includes this part of the library. */
#include "krml/lowstar_endianness.h"
