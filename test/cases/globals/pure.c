#include "Pure.h"

int main(void) {
  if (Pure_entry_bytes != (int32_t)sizeof(Pure_entry) || Pure_packed_bits != 64)
    return 1;
  if (Pure_parts[1].Part != 2 || Pure_total() != 6)
    return 2;
  return Pure_remainder == Pure_modulo(INT32_MIN, -1) && Pure_magic == 0x04030201 ? 0 : 3;
}
