/* The name under which hand-written C includes this part of the library. */
#include "kc_testlib.h"
#include "krmllib.h"

#define TestLib_cpucycles_begin TestLib_cpucycles
#define TestLib_cpucycles_end TestLib_cpucycles
