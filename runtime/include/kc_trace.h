/* Printing for kc-krml's `-d c-calls`. */
#ifndef KC_TRACE_H
#define KC_TRACE_H

#include <inttypes.h>
#include <stdio.h>

#ifdef KRML_HOST_PRINTF
#define KC_TRACE_PRINTF KRML_HOST_PRINTF
#else
#define KC_TRACE_PRINTF printf
#endif

#define kc_trace_text(text) ((void)KC_TRACE_PRINTF("%s", (text)))
#define kc_trace_number(number) ((void)KC_TRACE_PRINTF("0x%08" PRIx64, (uint64_t)(number)))

#endif
