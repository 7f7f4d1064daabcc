#include "Nulls.h"

#include <stdlib.h>

uint8_t *Nulls_reserve(uint32_t n) { return n == 0 ? NULL : malloc(n); }
