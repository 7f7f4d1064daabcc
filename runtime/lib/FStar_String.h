/* The name under which hand-written C includes this part of the library. */
#include "kc_strings.h"
#include "krmllib.h"

#define FStar_String_strcat Prims_strcat
