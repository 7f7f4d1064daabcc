#include "Kept.h"

static uint32_t **table;

void Kept_keep(uint32_t **p) { table = p; }
uint8_t *Kept_kept(void) { return (uint8_t *)table; }
