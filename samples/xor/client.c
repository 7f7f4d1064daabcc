// Masks a text, and unmasks it again.
#include "Xor.h"

#include <stdio.h>
#include <string.h>

int main(void)
{
  static const uint8_t text[] = "verified";
  uint8_t masked[sizeof text], again[sizeof text];
  Xor_apply(masked, text, sizeof text, 0);
  Xor_apply(again, masked, sizeof text, 0);
  printf("%s -> %.8s -> %s\n", (const char *)text, (const char *)masked, (const char *)again);
  return memcmp(masked, "@SD_P_SR6", sizeof text) != 0 || memcmp(again, text, sizeof text) != 0;
}
