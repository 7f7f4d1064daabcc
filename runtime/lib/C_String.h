/* The name under which hand-written C includes this part of the library. */
#include "kc_print.h"
#include "kc_strings.h"
#include "krmllib.h"

#define C_String_of_literal(s) (s)
