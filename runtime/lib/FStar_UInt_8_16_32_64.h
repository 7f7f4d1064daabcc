/* The name under which hand-written C includes this part of the library. */
#include "kc_strings.h"
#include "krml/internal/compat.h"
#include "krml/internal/types.h"

#define FStar_UInt8_uint_to_t(x) ((uint8_t)(x))
#define FStar_UInt16_uint_to_t(x) ((uint16_t)(x))
#define FStar_UInt32_uint_to_t(x) ((uint32_t)(x))
#define FStar_UInt64_uint_to_t(x) ((uint64_t)(x))
#define FStar_UInt8_v(x) kc_checked(x)
#define FStar_UInt16_v(x) kc_checked(x)
#define FStar_UInt32_v(x) kc_checked(x)
#define FStar_UInt64_v(x) kc_checked_unsigned(x)
