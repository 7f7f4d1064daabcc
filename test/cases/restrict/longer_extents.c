#include "Longer.h"

uint32_t Longer_measure(const uint32_t *p) { return p ? 8 : 0; }
uint32_t Longer_peek(const uint32_t *p) { return p[1]; }
