#include "kc_bytes.h"

#include "kc_text.h"

typedef FStar_Bytes_bytes bytes;

KC_REPLACEABLE extern const bytes FStar_Bytes_empty_bytes;
const bytes FStar_Bytes_empty_bytes = {0, NULL};

static bytes bytes_at(const char *data, uint64_t length) {
  bytes b;
  b.length = (uint32_t)length;
  b.data = data;
  if (b.length != length)
    kc_abort("this byte string is too long");
  return b;
}

KC_REPLACEABLE bool __eq__FStar_Bytes_bytes(bytes left, bytes right) {
  return left.length == right.length &&
         (left.length == 0 || memcmp(left.data, right.data, left.length) == 0);
}

KC_REPLACEABLE uint32_t FStar_Bytes_len(bytes b) { return b.length; }

KC_REPLACEABLE uint8_t FStar_Bytes_get(bytes b, uint32_t i) { return (uint8_t)b.data[i]; }

KC_REPLACEABLE bytes FStar_Bytes_create(uint32_t n, uint8_t x) {
  return bytes_at((char *)memset(kc_new_text(n), x, n), n);
}

KC_REPLACEABLE bytes FStar_Bytes_init(uint32_t n, uint8_t (*element)(uint32_t i)) {
  char *const data = kc_new_text(n);
  uint32_t i;
  for (i = 0; i < n; i++)
    data[i] = (char)element(i);
  return bytes_at(data, n);
}

KC_REPLACEABLE bytes FStar_Bytes_abyte(uint8_t x) { return FStar_Bytes_create(1, x); }

KC_REPLACEABLE bytes FStar_Bytes_set_byte(bytes b, uint32_t i, uint8_t x) {
  char *const data = kc_copied_text(b.data, b.length);
  data[i] = (char)x;
  return bytes_at(data, b.length);
}

KC_REPLACEABLE bytes FStar_Bytes_append(bytes left, bytes right) {
  const uint32_t length = bytes_at(NULL, (uint64_t)left.length + right.length).length;
  char *const data = kc_new_text(length);
  kc_copy_text(data, left.data, left.length);
  kc_copy_text(data + left.length, right.data, right.length);
  return bytes_at(data, length);
}

/* It copies, since C code may have made `b` of memory that it goes on to reuse. */
KC_REPLACEABLE bytes FStar_Bytes_sub(bytes b, uint32_t start, uint32_t n) {
  if (start > b.length || n > b.length - start)
    kc_abort("this slice is outside its byte string");
  return n == 0 ? FStar_Bytes_empty_bytes : bytes_at(kc_copied_text(b.data + start, n), n);
}

KC_REPLACEABLE bytes FStar_Bytes_slice(bytes b, uint32_t start, uint32_t finish) {
  return FStar_Bytes_sub(b, start, finish - start);
}

KC_REPLACEABLE bytes FStar_Bytes_xor(uint32_t n, bytes left, bytes right) {
  char *const data = kc_new_text(n);
  uint32_t i;
  for (i = 0; i < n; i++)
    data[i] = (char)(left.data[i] ^ right.data[i]);
  return bytes_at(data, n);
}

KC_REPLACEABLE bytes FStar_Bytes_of_buffer(uint32_t n, const uint8_t *src) {
  return bytes_at(kc_copied_text(src, n), n);
}

KC_REPLACEABLE void FStar_Bytes_store_bytes(bytes src, uint8_t *dst) {
  kc_copy_text(dst, src.data, src.length);
}

static uint32_t number_of(bytes b, uint32_t largest) {
  uint64_t x = 0;
  uint32_t i;
  for (i = 0; i < b.length; i++) {
    x = x << 8 | FStar_Bytes_get(b, i);
    if (x > largest)
      kc_abort("integer overflow");
  }
  return (uint32_t)x;
}

static bytes bytes_of(uint32_t n, uint32_t x) {
  char *const data = kc_new_text(n);
  uint32_t i;
  for (i = n; i > 0; i--, x >>= 8)
    data[i - 1] = (char)(x & 0xff);
  return bytes_at(data, n);
}

KC_REPLACEABLE int32_t FStar_Bytes_repr_bytes(int32_t x) {
  return 1 + (x > 0xff) + (x > 0xffff) + (x > 0xffffff);
}

KC_REPLACEABLE int32_t FStar_Bytes_int_of_bytes(bytes b) {
  return (int32_t)number_of(b, INT32_MAX);
}

KC_REPLACEABLE uint8_t FStar_Bytes_int8_of_bytes(bytes b) {
  return (uint8_t)number_of(b, UINT8_MAX);
}

KC_REPLACEABLE uint16_t FStar_Bytes_int16_of_bytes(bytes b) {
  return (uint16_t)number_of(b, UINT16_MAX);
}

KC_REPLACEABLE uint32_t FStar_Bytes_int32_of_bytes(bytes b) { return number_of(b, UINT32_MAX); }

KC_REPLACEABLE bytes FStar_Bytes_bytes_of_int(int32_t n, int32_t x) {
  return bytes_of((uint32_t)n, (uint32_t)x);
}

KC_REPLACEABLE bytes FStar_Bytes_bytes_of_int8(uint8_t x) { return bytes_of(1, x); }

KC_REPLACEABLE bytes FStar_Bytes_bytes_of_int16(uint16_t x) { return bytes_of(2, x); }

KC_REPLACEABLE bytes FStar_Bytes_bytes_of_int32(uint32_t x) { return bytes_of(4, x); }

KC_REPLACEABLE bytes FStar_Bytes_utf8_encode(const char *s) { return bytes_at(s, strlen(s)); }

static int digit_value(char digit) {
  return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10;
}

KC_REPLACEABLE bytes FStar_Bytes_bytes_of_hex(const char *s) {
  const size_t digits = strspn(s, "0123456789abcdefABCDEF");
  char *data;
  size_t i;
  if (s[digits] != '\0' || digits % 2 != 0)
    return FStar_Bytes_empty_bytes;
  data = kc_new_text(digits / 2);
  for (i = 0; i < digits / 2; i++)
    data[i] = (char)(digit_value(s[2 * i]) << 4 | digit_value(s[2 * i + 1]));
  return bytes_at(data, digits / 2);
}

KC_REPLACEABLE const char *FStar_Bytes_hex_of_bytes(bytes b) {
  const uint32_t digits = bytes_at(NULL, 2 * (uint64_t)b.length).length;
  char *const text = kc_new_text(digits);
  uint32_t i;
  for (i = 0; i < digits; i++)
    text[i] = "0123456789abcdef"[FStar_Bytes_get(b, i / 2) >> (i % 2 == 0 ? 4 : 0) & 15];
  return text;
}

KC_REPLACEABLE bool kc_bytes_are_text(bytes b) {
  size_t i;
  for (i = 0; i < b.length;) {
    uint32_t code;
    const size_t length = kc_decode_utf8(b.data + i, b.length - i, &code);
    if (length == 0 || code == 0)
      return false;
    i += length;
  }
  return true;
}

KC_REPLACEABLE const char *kc_bytes_to_string(bytes b) { return kc_copied_text(b.data, b.length); }
