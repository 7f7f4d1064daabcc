/* The name that this header had until KreMLin became KaRaMeL. */
#include "krml/internal/types.h"
