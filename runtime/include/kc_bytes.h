/* F*'s immutable byte strings. Their memory is never freed. */
#ifndef KC_BYTES_H
#define KC_BYTES_H

#include "kc.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A vendored copy of KaRaMeL's compat.h has the same type. */
#ifndef KRML_COMPAT_H
typedef struct {
  uint32_t length;
  const char *data;
} FStar_Bytes_bytes;
#endif

extern const FStar_Bytes_bytes FStar_Bytes_empty_bytes;

bool __eq__FStar_Bytes_bytes(FStar_Bytes_bytes left, FStar_Bytes_bytes right);
uint32_t FStar_Bytes_len(FStar_Bytes_bytes b);
uint8_t FStar_Bytes_get(FStar_Bytes_bytes b, uint32_t i);

FStar_Bytes_bytes FStar_Bytes_create(uint32_t n, uint8_t x);
FStar_Bytes_bytes FStar_Bytes_init(uint32_t n, uint8_t (*element)(uint32_t i));
FStar_Bytes_bytes FStar_Bytes_abyte(uint8_t x);
FStar_Bytes_bytes FStar_Bytes_set_byte(FStar_Bytes_bytes b, uint32_t i, uint8_t x);
FStar_Bytes_bytes FStar_Bytes_append(FStar_Bytes_bytes left, FStar_Bytes_bytes right);
FStar_Bytes_bytes FStar_Bytes_slice(FStar_Bytes_bytes b, uint32_t start, uint32_t finish);
FStar_Bytes_bytes FStar_Bytes_sub(FStar_Bytes_bytes b, uint32_t start, uint32_t n);
FStar_Bytes_bytes FStar_Bytes_xor(uint32_t n, FStar_Bytes_bytes left, FStar_Bytes_bytes right);

/* Both copy. */
FStar_Bytes_bytes FStar_Bytes_of_buffer(uint32_t n, const uint8_t *src);
void FStar_Bytes_store_bytes(FStar_Bytes_bytes src, uint8_t *dst);

/* Numbers are big-endian. repr_bytes is how many bytes a number needs. */
int32_t FStar_Bytes_repr_bytes(int32_t x);
int32_t FStar_Bytes_int_of_bytes(FStar_Bytes_bytes b);
uint8_t FStar_Bytes_int8_of_bytes(FStar_Bytes_bytes b);
uint16_t FStar_Bytes_int16_of_bytes(FStar_Bytes_bytes b);
uint32_t FStar_Bytes_int32_of_bytes(FStar_Bytes_bytes b);
FStar_Bytes_bytes FStar_Bytes_bytes_of_int(int32_t n, int32_t x);
FStar_Bytes_bytes FStar_Bytes_bytes_of_int8(uint8_t x);
FStar_Bytes_bytes FStar_Bytes_bytes_of_int16(uint16_t x);
FStar_Bytes_bytes FStar_Bytes_bytes_of_int32(uint32_t x);

FStar_Bytes_bytes FStar_Bytes_utf8_encode(const char *s);
/* Empty unless `s` is pairs of hexadecimal digits. */
FStar_Bytes_bytes FStar_Bytes_bytes_of_hex(const char *s);
const char *FStar_Bytes_hex_of_bytes(FStar_Bytes_bytes b);
/* Whether a string can hold these bytes: they are well-formed UTF-8, and none is zero. */
bool kc_bytes_are_text(FStar_Bytes_bytes b);
const char *kc_bytes_to_string(FStar_Bytes_bytes b);

#ifdef __cplusplus
}
#endif

#endif
