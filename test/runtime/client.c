/* Hand-written C in KaRaMeL's names, checked against plain arithmetic and known values. */
#include <stddef.h>

#include "C.h"
#include "FStar_Bytes.h"
#include "FStar_UInt128.h"
#include "FStar_UInt_8_16_32_64.h"
#include "LowStar_Printf.h"
#include "Prims.h"
#include "TestLib.h"
#include "krmllib.h"

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "failed: %s\n", #holds), exit(1)))
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static const uint64_t edges[] = {0, 1, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 0x7fffffff, 0x80000000,
                                 0xffffffff, UINT64_MAX / 2, UINT64_MAX / 2 + 1, UINT64_MAX};

static FStar_UInt128_t wide(uint64_t high, uint64_t low) {
  return FStar_UInt128_logor(FStar_UInt128_shift_left(FStar_UInt128_uint64_to_uint128(high), 64),
                             FStar_UInt128_uint64_to_uint128(low));
}

#define CHECK_MASKS(bits, x, y)                                                                    \
  CHECK(FStar_UInt##bits##_eq_mask(x, y) == (x == y ? UINT##bits##_MAX : 0) &&                     \
        FStar_UInt##bits##_gte_mask(x, y) == (x >= y ? UINT##bits##_MAX : 0))

static void masks(uint64_t x, uint64_t y) {
  const FStar_UInt128_t a = wide(x, y), b = wide(y, x), c = wide(x, x);
  const uint64_t atLeast = x >= y ? UINT64_MAX : 0, same = x == y ? UINT64_MAX : 0;
  CHECK_MASKS(8, (uint8_t)x, (uint8_t)y);
  CHECK_MASKS(16, (uint16_t)x, (uint16_t)y);
  CHECK_MASKS(32, (uint32_t)x, (uint32_t)y);
  CHECK_MASKS(64, x, y);
  CHECK(FStar_UInt128_eq(FStar_UInt128_gte_mask(a, b), wide(atLeast, atLeast)));
  CHECK(FStar_UInt128_eq(FStar_UInt128_gte_mask(c, a), wide(atLeast, atLeast)));
  CHECK(FStar_UInt128_eq(FStar_UInt128_eq_mask(a, c), wide(same, same)));
  CHECK(FStar_UInt128_gt(a, b) == (x > y) && FStar_UInt128_gte(c, a) == (x >= y));
}

static void byte_order(void) {
  static const uint8_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  uint8_t b[17];
  CHECK(load16_le(counting + 1) == 0x0201 && load16_be(counting + 1) == 0x0102);
  CHECK(load32_le(counting + 1) == 0x04030201 && load32_be(counting + 1) == 0x01020304);
  store128_be(b + 1, load128_le(counting + 1));
  CHECK(b[1] == 16 && b[16] == 1 && load64_be(b + 1) == load64_le(counting + 9));
  store32(b + 1, htobe32(0x01020304));
  CHECK(memcmp(b + 1, counting + 1, 4) == 0 && be32toh(load32(counting + 1)) == 0x01020304);
}

static void integers(void) {
  uint32_t sum = 0;
  KRML_PRE_ALIGN(32) uint8_t aligned[4] KRML_POST_ALIGN(32) = {0};
  CHECK((uintptr_t)aligned % 32 == 0);
  KRML_CHECK_SIZE(sizeof(uint64_t), 4U);
  KRML_MAYBE_FOR3(i, 2U, 8U, 2U, sum += i;);
  CHECK(sum == 12 && FStar_UInt64_v(FStar_UInt64_uint_to_t(INT32_MAX)) == INT32_MAX);
  CHECK(FStar_Int8_shift_arithmetic_right(-128, 6) == -2 && FStar_Int64_shift_arithmetic_right(9, 1) == 4);
  CHECK(Prims_op_Division(-7, 2) == -4 && Prims_op_Modulus(-7, -2) == 1 && Prims_pow2(4) == 16);
}

static uint8_t doubled(uint32_t i) { return (uint8_t)(2 * i); }

static bool spells(FStar_Bytes_bytes b, const char *hex) {
  return __eq__Prims_string(FStar_Bytes_hex_of_bytes(b), hex);
}

static void strings(void) {
  static const char *const notText[] = {"80", "c0af", "e080af", "eda080", "f4908080", "e282", "6100", "f8"};
  const char *const s = "a\303\251\342\202\254z";
  const FStar_Bytes_bytes b = FStar_Bytes_init(4, doubled), none = FStar_Bytes_empty_bytes;
  size_t i;
  CHECK(FStar_String_strlen(s) == 4 && C_String_strlen(s) == 7);
  CHECK(FStar_String_index_of(s, 0x20ac) == 2 && FStar_String_index_of(s, 'b') == -1);
  CHECK(strcmp(FStar_String_substring(s, 2, 9), "\342\202\254z") == 0);
  CHECK(strcmp(FStar_Int64_to_string(INT64_MIN), "-9223372036854775808") == 0);
  CHECK(strcmp(FStar_UInt64_to_string(UINT64_MAX), "18446744073709551615") == 0);
  CHECK(spells(FStar_Bytes_set_byte(b, 1, 0xfe), "00fe0406") && spells(b, "00020406"));
  CHECK(spells(FStar_Bytes_xor(2, FStar_Bytes_sub(b, 2, 2), FStar_Bytes_create(2, 1)), "0507"));
  CHECK(spells(FStar_Bytes_append(none, none), "") && spells(FStar_Bytes_bytes_of_hex("1g"), ""));
  CHECK(spells(FStar_Bytes_bytes_of_int(6, 0x10203), "000000010203") && FStar_Bytes_repr_bytes(0x100) == 2);
  CHECK(FStar_Bytes_int_of_bytes(FStar_Bytes_bytes_of_hex("007fFFffff")) == INT32_MAX);
  CHECK(FStar_Bytes_length(FStar_Bytes_bytes_of_string(s)) == 7);
  CHECK(kc_bytes_are_text(FStar_Bytes_utf8_encode(s)) && kc_bytes_are_text(none));
  for (i = 0; i < COUNT(notText); i++)
    CHECK(!kc_bytes_are_text(FStar_Bytes_bytes_of_hex(notText[i])));
}

int main(int argc, char **argv) {
  static const int8_t negative[] = {-1, 16};
  size_t i, j;
  KRML_MAYBE_UNUSED_VAR(argv);
  for (i = 0; i < COUNT(edges); i++)
    for (j = 0; j < COUNT(edges); j++)
      masks(edges[i], edges[j]);
  byte_order();
  integers();
  strings();
  LowStar_Printf_print_i8(-1);
  LowStar_Printf_print_lmbuffer_i8(2, negative);
  LowStar_Printf_print_bool(true);
  TestLib_check32(argc, 1);
  return 0;
}
