/* Printing, the time and exit, under the names of F*'s library. */
#ifndef KC_PRINT_H
#define KC_PRINT_H

#include "kc.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef FILE *kc_channel;

KC_NORETURN void portable_exit(int32_t status);
int32_t FStar_Date_secondsFromDawn(void);

void C_String_print(const char *s);
void FStar_HyperStack_IO_print_string(const char *s);
/* Always false. */
bool FStar_IO_debug_print_string(const char *s);
/* In hexadecimal, then a new line. */
void print_bytes(const uint8_t *b, uint32_t len);

/* Numbers are printed in decimal. */
void LowStar_Printf_print_string(const char *x);
void LowStar_Printf_print_bool(bool x);
void LowStar_Printf_print_char(uint32_t x);
void LowStar_Printf_print_u8(uint8_t x);
void LowStar_Printf_print_u16(uint16_t x);
void LowStar_Printf_print_u32(uint32_t x);
void LowStar_Printf_print_u64(uint64_t x);
void LowStar_Printf_print_i8(int8_t x);
void LowStar_Printf_print_i16(int16_t x);
void LowStar_Printf_print_i32(int32_t x);
void LowStar_Printf_print_i64(int64_t x);

/* A space follows each element, and numbers are printed in hexadecimal. */
void LowStar_Printf_print_lmbuffer_string(uint32_t n, const char *const *b);
void LowStar_Printf_print_lmbuffer_bool(uint32_t n, const bool *b);
void LowStar_Printf_print_lmbuffer_char(uint32_t n, const uint32_t *b);
void LowStar_Printf_print_lmbuffer_u8(uint32_t n, const uint8_t *b);
void LowStar_Printf_print_lmbuffer_u16(uint32_t n, const uint16_t *b);
void LowStar_Printf_print_lmbuffer_u32(uint32_t n, const uint32_t *b);
void LowStar_Printf_print_lmbuffer_u64(uint32_t n, const uint64_t *b);
void LowStar_Printf_print_lmbuffer_i8(uint32_t n, const int8_t *b);
void LowStar_Printf_print_lmbuffer_i16(uint32_t n, const int16_t *b);
void LowStar_Printf_print_lmbuffer_i32(uint32_t n, const int32_t *b);
void LowStar_Printf_print_lmbuffer_i64(uint32_t n, const int64_t *b);

#ifdef __cplusplus
}
#endif

#endif
