#include "kc_strings.h"

#include "kc_text.h"

#include <inttypes.h>

KC_REPLACEABLE char char_of_uint8(uint8_t x) { return (char)x; }

KC_REPLACEABLE uint8_t uint8_of_char(char c) { return (uint8_t)c; }

KC_REPLACEABLE bool __eq__C_char(char left, char right) { return left == right; }

KC_REPLACEABLE char C_String_get(const char *s, uint32_t i) { return s[i]; }

KC_REPLACEABLE uint32_t C_String_strlen(const char *s) {
  const size_t length = strlen(s);
  if (length != (uint32_t)length)
    kc_abort("this string is too long");
  return (uint32_t)length;
}

KC_REPLACEABLE void C_String_memcpy(uint8_t *dst, const char *src, uint32_t len) {
  kc_copy_text(dst, src, len);
}

/* A byte that is not well-formed UTF-8 counts as one character. */
static const char *read_character(const char *s, uint32_t *code) {
  const size_t length = kc_decode_utf8(s, SIZE_MAX, code);
  if (length == 0)
    *code = (uint8_t)*s;
  return s + (length == 0 ? 1 : length);
}

static const char *skip_characters(const char *s, int32_t count) {
  uint32_t code;
  for (; count > 0 && *s != '\0'; count--)
    s = read_character(s, &code);
  return s;
}

static int32_t one_more(int32_t count) {
  if (count == INT32_MAX)
    kc_abort("integer overflow");
  return count + 1;
}

KC_REPLACEABLE int32_t FStar_String_strlen(const char *s) {
  int32_t count = 0;
  for (; *s != '\0'; s = skip_characters(s, 1))
    count = one_more(count);
  return count;
}

KC_REPLACEABLE int32_t FStar_String_index_of(const char *s, uint32_t c) {
  int32_t i;
  for (i = 0; *s != '\0'; i = one_more(i)) {
    uint32_t code;
    s = read_character(s, &code);
    if (code == c)
      return i;
  }
  return -1;
}

KC_REPLACEABLE const char *FStar_String_substring(const char *s, int32_t start, int32_t count) {
  const char *const first = skip_characters(s, start);
  return kc_copied_text(first, (size_t)(skip_characters(first, count) - first));
}

KC_REPLACEABLE bool __eq__Prims_string(const char *left, const char *right) {
  return left == right || (left != NULL && right != NULL && strcmp(left, right) == 0);
}

KC_REPLACEABLE const char *Prims_strcat(const char *left, const char *right) {
  const size_t left_length = strlen(left);
  const size_t right_length = strlen(right);
  char *const both = kc_new_text(left_length + right_length);
  kc_copy_text(both, left, left_length);
  kc_copy_text(both + left_length, right, right_length);
  return both;
}

#define DEFINE_TO_STRING(module, type, format)                                                     \
  KC_REPLACEABLE const char *FStar_##module##_to_string(type x) {                                  \
    char digits[sizeof "-9223372036854775808"];                                                    \
    KRML_HOST_SNPRINTF(digits, sizeof digits, "%" format, x);                                      \
    return kc_copied_text(digits, strlen(digits));                                                 \
  }

DEFINE_TO_STRING(UInt8, uint8_t, PRIu8)
DEFINE_TO_STRING(UInt16, uint16_t, PRIu16)
DEFINE_TO_STRING(UInt32, uint32_t, PRIu32)
DEFINE_TO_STRING(UInt64, uint64_t, PRIu64)
DEFINE_TO_STRING(Int8, int8_t, PRId8)
DEFINE_TO_STRING(Int16, int16_t, PRId16)
DEFINE_TO_STRING(Int32, int32_t, PRId32)
DEFINE_TO_STRING(Int64, int64_t, PRId64)

KC_REPLACEABLE const char *Prims_string_of_int(int32_t x) { return FStar_Int32_to_string(x); }
