#include "Pure.h"

int main(void) {
  if (Pure_is_wide != (sizeof(size_t) == 8) || Pure_is_narrow == Pure_is_wide)
    return 1;
  if (Pure_entry_bytes != (int32_t)sizeof(Pure_entry) || Pure_packed_bits != 64)
    return 2;
  if (Pure_parts[1].Part != 2 || Pure_total() != 6)
    return 3;
  return Pure_remainder == Pure_modulo(INT32_MIN, -1) && Pure_magic == 0x04030201 ? 0 : 4;
}
