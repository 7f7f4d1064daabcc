/* How the library reaches its host. Define any of these beforehand to replace it. */
#ifndef KC_HOOKS_H
#define KC_HOOKS_H

#include "kc.h"

#include <stdio.h>
#include <stdlib.h>

#ifndef KRML_HOST_PRINTF
#define KRML_HOST_PRINTF printf
#endif

/* C89 has no macros with variable arguments, and no snprintf. */
#if defined(__STDC_VERSION__) || defined(__cplusplus) || defined(_MSC_VER)
#ifndef KRML_HOST_EPRINTF
#define KRML_HOST_EPRINTF(...) fprintf(stderr, __VA_ARGS__)
#endif
#ifndef KRML_HOST_SNPRINTF
#define KRML_HOST_SNPRINTF(buffer, size, format, value) snprintf(buffer, size, format, value)
#endif
#elif !defined(KRML_HOST_SNPRINTF)
#define KRML_HOST_SNPRINTF(buffer, size, format, value) sprintf(buffer, format, value)
#endif

#ifndef KRML_HOST_EXIT
#define KRML_HOST_EXIT exit
#endif

#ifndef KRML_HOST_MALLOC
#define KRML_HOST_MALLOC malloc
#endif

#ifndef KRML_HOST_CALLOC
#define KRML_HOST_CALLOC calloc
#endif

#ifndef KRML_HOST_FREE
#define KRML_HOST_FREE free
#endif

#ifndef KRML_HOST_TIME
#include <time.h>
#define KRML_HOST_TIME() ((int32_t)time(NULL))
#endif

#endif
