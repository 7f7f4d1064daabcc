#include "Round.h"

uint64_t Round_lend(uint64_t *p, float *q) { return Round_clear_floats(p, q); }
uint32_t *Round_half_of(Round_words *w) { return &w->low; }

int main(void) {
  uint64_t word = 0;
  int faults = Round_clear_words(&word, Round_as_words(&word)) != 0;
  faults += 2 * (Round_clear_shorts(&word, Round_as_view(&word).shorts) != 0);
  faults += 4 * (Round_via_external(&word) != 0);
  faults += 8 * (Round_via_field(&word) == 0x100000001);
  return faults;
}
