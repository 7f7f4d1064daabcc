// What the samples' clients share.
#ifndef SAMPLES_CHECK_H
#define SAMPLES_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))

/// Whether `bytes` starts with the bytes that `hex` spells in lower case.
static inline int matches_hex(const uint8_t *bytes, const char *hex)
{
  static const char digits[] = "0123456789abcdef";
  for (; *hex; hex += 2, bytes++)
    if (hex[0] != digits[*bytes >> 4] || hex[1] != digits[*bytes & 15])
      return 0;
  return 1;
}

#endif
