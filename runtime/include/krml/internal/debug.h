/* KaRaMeL keeps the printing of `-d c-calls` here. */
#include "kc_trace.h"
