#include "KeptView.h"

static uint8_t *kept;

void KeptView_keep(const uint8_t *p) { kept = (uint8_t *)(uintptr_t)p; }
void KeptView_poke(void) { kept[0] = 0; }

int main(void) { return KeptView_run(); }
