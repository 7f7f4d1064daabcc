/* Characters and strings, under the names of F*'s library. No new string is ever freed. */
#ifndef KC_STRINGS_H
#define KC_STRINGS_H

#include "kc.h"

#ifdef __cplusplus
extern "C" {
#endif

char char_of_uint8(uint8_t x);
uint8_t uint8_of_char(char c);
bool __eq__C_char(char left, char right);

/* These count in bytes. */
char C_String_get(const char *s, uint32_t i);
uint32_t C_String_strlen(const char *s);
void C_String_memcpy(uint8_t *dst, const char *src, uint32_t len);

/* These count in the code points of UTF-8. */
int32_t FStar_String_strlen(const char *s);
/* -1 if the character does not occur. */
int32_t FStar_String_index_of(const char *s, uint32_t c);
const char *FStar_String_substring(const char *s, int32_t start, int32_t count);

bool __eq__Prims_string(const char *left, const char *right);
const char *Prims_strcat(const char *left, const char *right);
const char *Prims_string_of_int(int32_t x);
const char *FStar_UInt8_to_string(uint8_t x);
const char *FStar_UInt16_to_string(uint16_t x);
const char *FStar_UInt32_to_string(uint32_t x);
const char *FStar_UInt64_to_string(uint64_t x);
const char *FStar_Int8_to_string(int8_t x);
const char *FStar_Int16_to_string(int16_t x);
const char *FStar_Int32_to_string(int32_t x);
const char *FStar_Int64_to_string(int64_t x);

#ifdef __cplusplus
}
#endif

#endif
