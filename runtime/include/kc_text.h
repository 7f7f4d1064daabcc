/* What the library's strings and byte strings share: their memory, and UTF-8. */
#ifndef KC_TEXT_H
#define KC_TEXT_H

#include "kc_hooks.h"
#include "kc_host.h"

#include <string.h>

/* Room for `length` bytes and the zero that is put after them. Never null. */
static KC_INLINE char *kc_new_text(size_t length) {
  char *const text = length < SIZE_MAX ? (char *)KRML_HOST_MALLOC(length + 1) : NULL;
  if (text == NULL)
    kc_abort("out of memory");
  text[length] = '\0';
  return text;
}

/* Unlike memcpy, it takes a null pointer with a length of 0. */
static KC_INLINE void kc_copy_text(void *to, const void *from, size_t length) {
  if (length != 0)
    memcpy(to, from, length);
}

static KC_INLINE char *kc_copied_text(const void *from, size_t length) {
  char *const text = kc_new_text(length);
  kc_copy_text(text, from, length);
  return text;
}

/* Reads the code point that starts `text`, of which at most `room` bytes may be looked at.
   Returns its length in bytes, or 0 if it is not well-formed UTF-8. */
static KC_INLINE size_t kc_decode_utf8(const char *text, size_t room, uint32_t *code) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const uint8_t first = (uint8_t)text[0];
  const size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  size_t i;
  *code = length == 1 ? first : first & (0x7fU >> length);
  if (length > room || (first & 0xc0) == 0x80 || first >= 0xf8)
    return 0;
  for (i = 1; i < length; i++) {
    if (((uint8_t)text[i] & 0xc0) != 0x80)
      return 0;
    *code = *code << 6 | ((uint8_t)text[i] & 0x3fU);
  }
  if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
    return 0;
  return length;
}

#endif
