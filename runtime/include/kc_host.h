/*
 * How a program stops. To replace that, define KC_ABORT(message) beforehand, or KaRaMeL's
 * KRML_HOST_EPRINTF and KRML_HOST_EXIT.
 */
#ifndef KC_HOST_H
#define KC_HOST_H

#include "kc.h"

#if !defined(KC_ABORT) && (__STDC_HOSTED__ || defined(_MSC_VER))
#define KC_HAS_C_LIBRARY
#include <stdio.h>
#include <stdlib.h>
#endif

KC_NORETURN static KC_INLINE void kc_abort(const char *message) {
  (void)message;
#if defined(KC_ABORT)
  KC_ABORT(message);
#elif defined(KRML_HOST_EPRINTF)
  KRML_HOST_EPRINTF("%s\n", message);
#elif defined(KC_HAS_C_LIBRARY)
  fflush(stdout);
  fprintf(stderr, "%s\n", message);
#endif
#if !defined(KC_ABORT) && defined(KRML_HOST_EXIT)
  KRML_HOST_EXIT(255);
#elif defined(KC_HAS_C_LIBRARY)
  abort();
#endif
  /* Not even a hook that returns lets the program go on. */
  for (;;) {
#if defined(__GNUC__) || defined(__clang__)
    __builtin_trap();
#endif
  }
}

static KC_INLINE void kc_check_size(uint64_t count, size_t size) {
  if (count > (size_t)PTRDIFF_MAX / size)
    kc_abort("this stack buffer is too large");
}

static KC_INLINE void kc_check_started(bool started) {
  if (!started)
    kc_abort("a global has no value yet: call krmlinit_globals first");
}

/* The result of arithmetic on F*'s mathematical integers, which have 32 bits in C. */
static KC_INLINE int32_t kc_checked(int64_t exact) {
  if (exact < INT32_MIN || exact > INT32_MAX)
    kc_abort("integer overflow");
  return (int32_t)exact;
}

static KC_INLINE int32_t kc_checked_real(double exact) {
  return kc_checked(exact > -2147483649.0 && exact < 2147483648.0 ? (int64_t)exact : INT64_MAX);
}

static KC_INLINE int32_t kc_checked_unsigned(uint64_t exact) {
  return kc_checked(exact > INT32_MAX ? INT64_MAX : (int64_t)exact);
}

#endif
