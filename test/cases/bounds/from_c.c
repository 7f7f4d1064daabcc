#include "FromC.h"
#include "kc_lengths.h"

#include <stdlib.h>
#include <string.h>

int main(void) {
  uint8_t *const old = kc_note_bytes(malloc(6), 6);
  if (old == NULL)
    return 1;
  memset(old, 7, 6);
  uint8_t *const grown = FromC_grow(old, 2, 3);
  const int is_right = grown != NULL && grown[5] == 7 && grown[6] == 9;
  (void)kc_forget_bytes(grown);
  free(grown);
  return is_right ? 0 : 1;
}
