/* The name under which hand-written C includes this part of the library. */
#include "kc_print.h"
#include "krmllib.h"
