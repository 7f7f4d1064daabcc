#include "CastByC.h"

void *CastByC_erase(uint64_t *p) { return p; }
uint16_t *CastByC_halves(uint64_t *p) { return (uint16_t *)p; }

int main(void) {
  uint64_t word = 0;
  return CastByC_run() != 0 || CastByC_by_caller(&word, &word) != 0;
}
