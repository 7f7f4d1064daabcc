/* Loads and stores of integers in either byte order, at any alignment. Freestanding. */
#ifndef KC_ENDIAN_H
#define KC_ENDIAN_H

#include "kc.h"

/* kc_le32 and kc_be32 convert between that order and the host's, in either direction. */
#if defined(__GNUC__) && defined(__BYTE_ORDER__)

/* Compilers vectorise and merge these more reliably than they do shifts of single bytes. */
#define KC_DEFINE_BYTE_ORDER(bits, order, host_order)                                              \
  static KC_INLINE uint##bits##_t kc_##order##bits(uint##bits##_t x) {                             \
    return __BYTE_ORDER__ == host_order ? x : __builtin_bswap##bits(x);                            \
  }                                                                                                \
  static KC_INLINE uint##bits##_t kc_load##bits##_##order(const uint8_t *b) {                      \
    uint##bits##_t x;                                                                              \
    __builtin_memcpy(&x, b, sizeof x);                                                             \
    return kc_##order##bits(x);                                                                    \
  }                                                                                                \
  static KC_INLINE void kc_store##bits##_##order(uint8_t *b, uint##bits##_t x) {                   \
    const uint##bits##_t ordered = kc_##order##bits(x);                                            \
    __builtin_memcpy(b, &ordered, sizeof ordered);                                                 \
  }

#else

#define KC_SHIFT_le(i, size) (8 * (i))
#define KC_SHIFT_be(i, size) (8 * ((size)-1 - (i)))
#define KC_DEFINE_BYTE_ORDER(bits, order, host_order)                                              \
  static KC_INLINE uint##bits##_t kc_load##bits##_##order(const uint8_t *b) {                      \
    uint64_t x = 0;                                                                                \
    size_t i;                                                                                      \
    for (i = 0; i < bits / 8; i++)                                                                 \
      x |= (uint64_t)b[i] << KC_SHIFT_##order(i, bits / 8);                                        \
    return (uint##bits##_t)x;                                                                      \
  }                                                                                                \
  static KC_INLINE void kc_store##bits##_##order(uint8_t *b, uint##bits##_t x) {                   \
    size_t i;                                                                                      \
    for (i = 0; i < bits / 8; i++)                                                                 \
      b[i] = (uint8_t)(x >> KC_SHIFT_##order(i, bits / 8));                                        \
  }                                                                                                \
  static KC_INLINE uint##bits##_t kc_##order##bits(uint##bits##_t x) {                             \
    return kc_load##bits##_##order((const uint8_t *)&x);                                           \
  }

#endif

KC_DEFINE_BYTE_ORDER(16, le, __ORDER_LITTLE_ENDIAN__)
KC_DEFINE_BYTE_ORDER(32, le, __ORDER_LITTLE_ENDIAN__)
KC_DEFINE_BYTE_ORDER(64, le, __ORDER_LITTLE_ENDIAN__)
KC_DEFINE_BYTE_ORDER(16, be, __ORDER_BIG_ENDIAN__)
KC_DEFINE_BYTE_ORDER(32, be, __ORDER_BIG_ENDIAN__)
KC_DEFINE_BYTE_ORDER(64, be, __ORDER_BIG_ENDIAN__)

#endif
