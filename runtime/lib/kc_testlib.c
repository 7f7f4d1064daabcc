#include "kc_testlib.h"

#include "kc_text.h"

#include <inttypes.h>

/* Test drivers read these messages and this status, so they are the ones that KaRaMeL gives. */
enum { failed_check = 253 };

KC_REPLACEABLE void TestLib_touch(int32_t x) { (void)x; }

KC_REPLACEABLE void TestLib_check(bool holds) {
  if (holds)
    return;
  KRML_HOST_PRINTF("Test check failure!\n");
  KRML_HOST_EXIT(failed_check);
}

#define DEFINE_CHECK(suffix, type, format)                                                         \
  KC_REPLACEABLE void TestLib_check##suffix(type x, type y) {                                      \
    if (x == y)                                                                                    \
      return;                                                                                      \
    KRML_HOST_PRINTF("Test check failure: %" format " != %" format "\n", x, y);                    \
    KRML_HOST_EXIT(failed_check);                                                                  \
  }

DEFINE_CHECK(8, int8_t, PRId8)
DEFINE_CHECK(16, int16_t, PRId16)
DEFINE_CHECK(32, int32_t, PRId32)
DEFINE_CHECK(64, int64_t, PRId64)
DEFINE_CHECK(u8, uint8_t, PRIu8)
DEFINE_CHECK(u16, uint16_t, PRIu16)
DEFINE_CHECK(u32, uint32_t, PRIu32)
DEFINE_CHECK(u64, uint64_t, PRIu64)

static void print_output(const char *which, const char *title, const uint8_t *b, uint32_t len) {
  uint32_t i;
  KRML_HOST_PRINTF("[test] %s output %s is ", which, title);
  for (i = 0; i < len; i++)
    KRML_HOST_PRINTF("%02x", (unsigned)b[i]);
  KRML_HOST_PRINTF("\n");
}

KC_REPLACEABLE void TestLib_compare_and_print(const char *title, const uint8_t *expected,
                                              const uint8_t *computed, uint32_t len) {
  uint32_t i;
  print_output("expected", title, expected, len);
  print_output("computed", title, computed, len);
  for (i = 0; i < len; i++) {
    if (expected[i] != computed[i]) {
      KRML_HOST_PRINTF("[test] %s differs at byte %" PRIu32 "\n", title, i);
      KRML_HOST_EXIT(EXIT_FAILURE);
    }
  }
  KRML_HOST_PRINTF("[test] %s is a success\n", title);
}

/* It gives zeros, since a proof takes the memory that an external returns to be set. */
KC_REPLACEABLE uint8_t *TestLib_unsafe_malloc(uint32_t len) {
  return (uint8_t *)memset(kc_new_text(len), 0, len);
}

KC_REPLACEABLE void TestLib_perr(uint32_t code) {
  KRML_HOST_PRINTF("Got error code %" PRIu32 ".\n", code);
}

KC_REPLACEABLE void TestLib_print_clock_diff(clock_t start, clock_t finish) {
  KRML_HOST_PRINTF("User time: %f\n", (double)(finish - start) / (double)CLOCKS_PER_SEC);
}

KC_REPLACEABLE TestLib_cycles TestLib_cpucycles(void) {
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
  return __builtin_ia32_rdtsc();
#else
  return (TestLib_cycles)clock();
#endif
}

KC_REPLACEABLE void TestLib_print_cycles_per_round(TestLib_cycles start, TestLib_cycles finish,
                                                   uint32_t rounds) {
  KRML_HOST_PRINTF("[perf] cpu cycles per round (averaged over %" PRIu32 ") is %f\n", rounds,
                   (double)(finish - start) / rounds);
}
