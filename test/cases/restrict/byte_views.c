#include "Views.h"

uint8_t *Views_returned(uint32_t **p) { return (uint8_t *)p; }
void Views_stored(uint32_t **p, uint8_t **out) { *out = Views_returned(p); }
