#include "kc_print.h"

#include "kc_hooks.h"

#include <inttypes.h>

KC_REPLACEABLE void portable_exit(int32_t status) {
  KRML_HOST_EXIT(status);
  /* A replacement for exit need not be marked as one that never returns. */
  for (;;) {
  }
}

KC_REPLACEABLE int32_t FStar_Date_secondsFromDawn(void) { return KRML_HOST_TIME(); }

KC_REPLACEABLE void C_String_print(const char *s) { KRML_HOST_PRINTF("%s", s); }

KC_REPLACEABLE void FStar_HyperStack_IO_print_string(const char *s) { C_String_print(s); }

KC_REPLACEABLE bool FStar_IO_debug_print_string(const char *s) {
  C_String_print(s);
  return false;
}

KC_REPLACEABLE void print_bytes(const uint8_t *b, uint32_t len) {
  uint32_t i;
  for (i = 0; i < len; i++)
    KRML_HOST_PRINTF("%02x", (unsigned)b[i]);
  KRML_HOST_PRINTF("\n");
}

KC_REPLACEABLE void LowStar_Printf_print_string(const char *x) { C_String_print(x); }

KC_REPLACEABLE void LowStar_Printf_print_lmbuffer_string(uint32_t n, const char *const *b) {
  uint32_t i;
  for (i = 0; i < n; i++)
    KRML_HOST_PRINTF("%s ", b[i]);
}

KC_REPLACEABLE void LowStar_Printf_print_bool(bool x) { C_String_print(x ? "true" : "false"); }

KC_REPLACEABLE void LowStar_Printf_print_lmbuffer_bool(uint32_t n, const bool *b) {
  uint32_t i;
  for (i = 0; i < n; i++)
    C_String_print(b[i] ? "true " : "false ");
}

#define DEFINE_PRINTERS(name, type, bits, decimal)                                                 \
  KC_REPLACEABLE void LowStar_Printf_print_##name(type x) { KRML_HOST_PRINTF("%" decimal, x); }    \
  KC_REPLACEABLE void LowStar_Printf_print_lmbuffer_##name(uint32_t n, const type *b) {            \
    uint32_t i;                                                                                    \
    for (i = 0; i < n; i++)                                                                        \
      KRML_HOST_PRINTF("%" PRIx##bits " ", (uint##bits##_t)b[i]);                                  \
  }

DEFINE_PRINTERS(char, uint32_t, 32, PRIu32)
DEFINE_PRINTERS(u8, uint8_t, 8, PRIu8)
DEFINE_PRINTERS(u16, uint16_t, 16, PRIu16)
DEFINE_PRINTERS(u32, uint32_t, 32, PRIu32)
DEFINE_PRINTERS(u64, uint64_t, 64, PRIu64)
DEFINE_PRINTERS(i8, int8_t, 8, PRId8)
DEFINE_PRINTERS(i16, int16_t, 16, PRId16)
DEFINE_PRINTERS(i32, int32_t, 32, PRId32)
DEFINE_PRINTERS(i64, int64_t, 64, PRId64)
