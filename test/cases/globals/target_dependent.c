#include "TargetDependent.h"
#include "krmlinit.h"

int main(void) {
  const uint32_t one = 1;
  krmlinit_globals();
  return TargetDependent_first_byte != *(const uint8_t *)&one ||
         TargetDependent_word_bits != 8 * sizeof(size_t);
}
