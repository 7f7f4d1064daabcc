/*
 * This code was proved for a target with 64-bit sizes and pointers, on which each scalar is aligned
 * to its size. The proofs do not hold on any other, so each declaration here stops the compiler.
 */
#ifndef KC_64_BITS_H
#define KC_64_BITS_H

#include "kc.h"

#define KC_REQUIRE_LAYOUT(name, type, bytes)                                                       \
  struct kc_after_a_byte_##name {                                                                  \
    char before;                                                                                   \
    type member;                                                                                   \
  };                                                                                               \
  typedef char kc_the_proofs_need_a_64_bit_layout_of_##name                                        \
      [sizeof(type) == (bytes) && offsetof(struct kc_after_a_byte_##name, member) == (bytes) ? 1 : -1]

typedef void (*kc_any_function)(void);
typedef enum { kc_first_tag, kc_last_tag = 256 } kc_wide_tag;

KC_REQUIRE_LAYOUT(size_t, size_t, 8);
KC_REQUIRE_LAYOUT(ptrdiff_t, ptrdiff_t, 8);
KC_REQUIRE_LAYOUT(pointers, void *, 8);
KC_REQUIRE_LAYOUT(function_pointers, kc_any_function, 8);
KC_REQUIRE_LAYOUT(booleans, bool, 1);
KC_REQUIRE_LAYOUT(uint16_t, uint16_t, 2);
KC_REQUIRE_LAYOUT(uint32_t, uint32_t, 4);
KC_REQUIRE_LAYOUT(uint64_t, uint64_t, 8);
KC_REQUIRE_LAYOUT(float, float, 4);
KC_REQUIRE_LAYOUT(double, double, 8);
KC_REQUIRE_LAYOUT(enums, kc_wide_tag, 4);

#endif
