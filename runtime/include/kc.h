/* What all of kc's output includes. Freestanding, and valid as C89, C11 and C++. */
#ifndef KC_H
#define KC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The generated arithmetic relies on these three choices, which C leaves to the compiler. */
typedef char kc_int_has_32_bits[(unsigned)-1 == 0xffffffffU ? 1 : -1];
typedef char kc_conversions_wrap[(int8_t)(uint8_t)0x80 == -128 ? 1 : -1];
typedef char kc_shifts_keep_the_sign[(-8 >> 1) == -4 ? 1 : -1];

#if defined(__GNUC__) || defined(__clang__)
#define KC_GNU(attribute) __attribute__(attribute)
#define KC_EXTENSION __extension__
#else
#define KC_GNU(attribute)
#define KC_EXTENSION
#endif
#if defined(__GNUC__) && !defined(__clang__)
#define KC_GCC __GNUC__
#else
#define KC_GCC 0
#endif

/* Keywords. */
#if !defined(__cplusplus) && defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L
#define KC_RESTRICT restrict
#define KC_INLINE inline
#elif defined(__GNUC__) || defined(__clang__) || defined(_MSC_VER)
#define KC_RESTRICT __restrict
#define KC_INLINE __inline
#else
#define KC_RESTRICT
#define KC_INLINE
#endif

#ifdef __cplusplus
#define KC_ZERO {}
#else
#define KC_ZERO {0}
#endif

/* Functions. */
#define KC_PURE KC_GNU((__pure__))
#define KC_CONST KC_GNU((__const__))
#define KC_MAYBE_UNUSED KC_GNU((__unused__))
#define KC_TARGET(name) KC_GNU((__target__(name)))
#if defined(_MSC_VER) && !defined(__clang__)
#define KC_NORETURN __declspec(noreturn)
#define KC_NOINLINE __declspec(noinline)
#else
#define KC_NORETURN KC_GNU((__noreturn__))
#define KC_NOINLINE KC_GNU((__noinline__, __unused__))
#endif
#ifdef KC_GENERATED_SOURCE
#define KC_DEPRECATED(why)
#else
#define KC_DEPRECATED(why) KC_GNU((__deprecated__(why)))
#endif
#ifdef _WIN32
#define KC_CDECL __cdecl
#define KC_STDCALL __stdcall
#define KC_FASTCALL __fastcall
#else
#define KC_CDECL
#define KC_STDCALL
#define KC_FASTCALL
#endif

/* The function runs when the program or library is loaded; with ELF, before the client's own. */
#if defined(__GNUC__) && defined(__ELF__)
#define KC_AT_LOAD __attribute__((__constructor__(101)))
#elif defined(__GNUC__) || defined(__clang__)
#define KC_AT_LOAD __attribute__((__constructor__))
#endif

/* A function of the library gives way to the project's own, and to the copy in another output. */
#if defined(__GNUC__) && (defined(__ELF__) || defined(__APPLE__))
#define KC_REPLACEABLE __attribute__((weak))
#else
#define KC_REPLACEABLE
#endif

/*
 * Extents, for the compiler of a caller to check. Generated sources leave them out, as does any
 * file that defines KC_NO_ANNOTATIONS. None says that a pointer is not null.
 *
 * KC_READS(p, 1, n, 2): parameter 1, `p`, has as many elements as parameter 2, `n`, says, and is
 * only read. KC_WRITES: it is only written. KC_HOLDS says nothing but its length, since gcc would
 * take "read and written" to mean that the caller must initialise it.
 */
#if defined(KC_GENERATED_SOURCE) || defined(KC_NO_ANNOTATIONS)
#define KC_CHECKS_CALLERS 0
#else
#define KC_CHECKS_CALLERS 1
#endif

#if KC_CHECKS_CALLERS && KC_GCC >= 11
#define KC_READS(p, i, n, j) __attribute__((__access__(__read_only__, i, j)))
#define KC_WRITES(p, i, n, j) __attribute__((__access__(__write_only__, i, j)))
#define KC_HOLDS(p, i, n, j) __attribute__((__access__(__none__, i, j)))
#elif KC_CHECKS_CALLERS && defined(_MSC_VER)
#include <sal.h>
#define KC_READS(p, i, n, j) _At_(p, _Pre_readable_size_(n))
#define KC_WRITES(p, i, n, j) _At_(p, _Pre_writable_size_(n))
#define KC_HOLDS(p, i, n, j) _At_(p, _Pre_writable_size_(n))
#else
#define KC_READS(p, i, n, j)
#define KC_WRITES(p, i, n, j)
#define KC_HOLDS(p, i, n, j)
#endif

/* A pointer parameter with a constant number of elements. */
#if KC_CHECKS_CALLERS && KC_GCC >= 11 && defined(__STDC_VERSION__) && !defined(__cplusplus)
#define KC_ARRAY(p, n) p[n]
#define KC_RESTRICT_ARRAY(p, n) p[KC_RESTRICT n]
#else
#define KC_ARRAY(p, n) *p
#define KC_RESTRICT_ARRAY(p, n) *KC_RESTRICT p
#endif

/* A pointer field with as many elements as an earlier field says. */
#if KC_CHECKS_CALLERS && !defined(__cplusplus) && \
    (KC_GCC >= 16 || (defined(__clang__) && !defined(__APPLE__) && __clang_major__ >= 19))
#define KC_COUNTED_BY(n) __attribute__((__counted_by__(n)))
#else
#define KC_COUNTED_BY(n)
#endif

/* A struct through which memory of any type and alignment may be accessed. */
#define KC_LOOSE KC_GNU((__packed__, __may_alias__))

/* These keep gcc from warning of right code: `(uint8_t)~x == y`, `x + (uint32_t)y` for a narrow
   signed `y`, `(ptrdiff_t)x < 0` for a 32-bit `x`, and a pointer that a call is given twice. */
static KC_INLINE uint8_t kc_not8(uint8_t x) { return (uint8_t)~x; }
static KC_INLINE uint16_t kc_not16(uint16_t x) { return (uint16_t)~x; }
static KC_INLINE uint32_t kc_not32(uint32_t x) { return ~x; }
static KC_INLINE uint64_t kc_not64(uint64_t x) { return ~x; }
static KC_INLINE uint32_t kc_extend(int32_t x) { return (uint32_t)x; }
static KC_INLINE ptrdiff_t kc_isize(uint32_t x) { return (ptrdiff_t)x; }
static KC_INLINE void *kc_again(const void *p) { return (void *)(uintptr_t)p; }

/* A declaration that stops the compiler unless the type is a pointer. */
#define KC_REQUIRE_POINTER(type)                                                                   \
  typedef char kc_is_a_pointer_##type[                                                             \
      sizeof(*(type *)1 == (void *)0) != 0 && sizeof(type) == sizeof(void *) ? 1 : -1]

/* C has no empty array. */
#define KC_AT_LEAST_1(n) ((n) != 0 ? (n) : 1)

/* Hides a divisor of 0 or too large a shift, which compilers warn of in code that never runs. */
static KC_INLINE uint64_t kc_hide(uint64_t x) { return x; }

/* A side effect that costs next to nothing. Compilers may assume that a loop without one ends. */
#if KC_GCC
#define KC_MAY_NOT_END() __asm__ __volatile__("" : :)
#else
static KC_INLINE void kc_side_effect(void) {
  volatile char byte = 0;
  (void)byte;
}
#define KC_MAY_NOT_END() kc_side_effect()
#endif

#include "kc_speed.h"

/*
 * gcc 12 may rewrite an address in a loop to start from null, and then drop what follows it. The
 * option that prevents this is set for the whole of a generated source, below. In any other file,
 * it is set only for the functions of kc's headers that have loops, which then stay out of line.
 */
#if KC_GCC == 12 && defined(__OPTIMIZE__)
#define KC_LOOPS __attribute__((__optimize__("no-delete-null-pointer-checks")))
#else
#define KC_LOOPS
#endif
#if KC_GCC == 12 && !defined(KC_GENERATED_SOURCE)
#define KC_INLINE_LOOPS KC_INLINE
#else
#define KC_INLINE_LOOPS KC_ALWAYS_INLINE
#endif

#endif

/* This stands outside the guard, since `-include` may bring in kc.h before the source starts. */
#if defined(KC_GENERATED_SOURCE) && KC_GCC == 12 && defined(__OPTIMIZE__)
#pragma GCC optimize("no-delete-null-pointer-checks")
#endif
