/* Printing for kc-krml's `-d c-calls`. */
#ifndef KC_TRACE_H
#define KC_TRACE_H

#include "kc.h"

#include <inttypes.h>
#include <stdio.h>

#ifdef KRML_HOST_PRINTF
#define KC_TRACE_PRINTF KRML_HOST_PRINTF
#else
#define KC_TRACE_PRINTF printf
#endif

static KC_INLINE void kc_trace_text(const char *text) { KC_TRACE_PRINTF("%s", text); }
static KC_INLINE void kc_trace_number(uint64_t number) { KC_TRACE_PRINTF("0x%08" PRIx64, number); }

#endif
