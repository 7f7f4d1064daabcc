/* The KRML_* macros that hand-written C uses. Define one beforehand to replace it. */
#ifndef KC_KRML_TARGET_H
#define KC_KRML_TARGET_H

#include "kc.h"
#include "kc_aligned.h"
#include "kc_hooks.h"

#include <assert.h>
#include <inttypes.h>
#include <limits.h>

#if defined(__GNUC__) || defined(__clang__)
#define KC_GNU_OR_MSVC(gnu, msvc) __attribute__(gnu)
#elif defined(_MSC_VER)
#define KC_GNU_OR_MSVC(gnu, msvc) msvc
#else
#define KC_GNU_OR_MSVC(gnu, msvc)
#endif
#define KC_NOTHING

#ifndef KRML_HOST_IGNORE
#define KRML_HOST_IGNORE(x) (void)(x)
#endif
#ifndef KRML_MAYBE_UNUSED_VAR
#define KRML_MAYBE_UNUSED_VAR(x) KRML_HOST_IGNORE(x)
#endif
#ifndef KRML_MAYBE_UNUSED
#define KRML_MAYBE_UNUSED KC_GNU_OR_MSVC((unused), KC_NOTHING)
#endif
#ifndef KRML_NOINLINE
#define KRML_NOINLINE KC_GNU_OR_MSVC((noinline, unused), __declspec(noinline))
#endif
#ifndef KRML_MUSTINLINE
#define KRML_MUSTINLINE KC_INLINE KC_GNU_OR_MSVC((always_inline), __forceinline)
#endif
#ifndef KRML_DEPRECATED
#define KRML_DEPRECATED(why) KC_GNU_OR_MSVC((deprecated(why)), __declspec(deprecated(why)))
#endif
#ifndef KRML_ATTRIBUTE_TARGET
#define KRML_ATTRIBUTE_TARGET(name) KC_GNU_OR_MSVC((target(name)), KC_NOTHING)
#endif
#ifndef KRML_PRE_ALIGN
#define KRML_PRE_ALIGN(bytes) KC_GNU_OR_MSVC((), __declspec(align(bytes)))
#endif
#ifndef KRML_POST_ALIGN
#define KRML_POST_ALIGN(bytes) KC_GNU_OR_MSVC((aligned(bytes)), KC_NOTHING)
#endif

#ifdef __cplusplus
#define KRML_CLITERAL(type) type
#else
#define KRML_CLITERAL(type) (type)
#endif

#define KC_STOP(status, why) \
  (KRML_HOST_PRINTF("%s:%d: %s\n", __FILE__, __LINE__, why), KRML_HOST_EXIT(status))

#define KRML_EXIT KC_STOP(254, "this function is not implemented")
/* An expression of any type that stops the program. */
#define KRML_EABORT(type, why) (KC_STOP(255, why), *(type *)KRML_HOST_MALLOC(sizeof(type)))

static KC_INLINE bool kc_size_overflows(size_t element, size_t count) {
  return element != 0 && count > SIZE_MAX / element;
}
#define KRML_CHECK_SIZE(element, count) \
  (kc_size_overflows(element, count) ? KC_STOP(253, "this allocation is too large") : (void)0)

/* The number in each name is the count of turns. Unrolling is left to the C compiler. */
#define KRML_ACTUAL_FOR(i, start, finish, step, body) \
  do { \
    uint32_t i; \
    for (i = (start); i < (finish); i += (step)) { \
      body \
    } \
  } while (0)
#define KRML_UNROLL_FOR KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR0(i, start, finish, step, body)
#define KRML_MAYBE_FOR1 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR2 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR3 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR4 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR5 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR6 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR7 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR8 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR9 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR10 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR11 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR12 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR13 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR14 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR15 KRML_ACTUAL_FOR
#define KRML_MAYBE_FOR16 KRML_ACTUAL_FOR

#endif
