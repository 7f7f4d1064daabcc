/* The helpers of F* test programs. A failed check prints its values, and exits. */
#ifndef KC_TESTLIB_H
#define KC_TESTLIB_H

#include "kc.h"

#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A vendored copy of KaRaMeL's types.h has the same type. */
#ifndef KRML_TYPES_H
typedef uint64_t TestLib_cycles;
#endif

void TestLib_touch(int32_t x);
void TestLib_check(bool holds);
void TestLib_checku8(uint8_t x, uint8_t y);
void TestLib_checku16(uint16_t x, uint16_t y);
void TestLib_checku32(uint32_t x, uint32_t y);
void TestLib_checku64(uint64_t x, uint64_t y);
void TestLib_check8(int8_t x, int8_t y);
void TestLib_check16(int16_t x, int16_t y);
void TestLib_check32(int32_t x, int32_t y);
void TestLib_check64(int64_t x, int64_t y);
void TestLib_compare_and_print(const char *title, const uint8_t *expected, const uint8_t *computed,
                               uint32_t len);

/* Never null. */
uint8_t *TestLib_unsafe_malloc(uint32_t len);
void TestLib_perr(uint32_t code);

void TestLib_print_clock_diff(clock_t start, clock_t finish);
/* The time stamp counter on x86, and elsewhere the processor time in clock ticks. */
TestLib_cycles TestLib_cpucycles(void);
void TestLib_print_cycles_per_round(TestLib_cycles start, TestLib_cycles finish, uint32_t rounds);

#ifdef __cplusplus
}
#endif

#endif
