/* The C types of F*'s library. */
#ifndef KC_KRML_TYPES_H
#define KC_KRML_TYPES_H

#include "kc_testlib.h"
#include "kc_u128.h"
#include "krml/fstar_int.h"
#include "krml/lowstar_endianness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint8_t FStar_UInt8_t;
typedef uint16_t FStar_UInt16_t;
typedef uint32_t FStar_UInt32_t;
typedef uint64_t FStar_UInt64_t;
typedef int8_t FStar_Int8_t;
typedef int16_t FStar_Int16_t;
typedef int32_t FStar_Int32_t;
typedef int64_t FStar_Int64_t;
typedef kc_u128 FStar_UInt128_uint128, FStar_UInt128_t, uint128_t;
typedef double FStar_Float_float;
typedef uint32_t FStar_Char_char;
typedef uint64_t FStar_Date_dateTime, FStar_Date_timeSpan;
typedef const char *Prims_string, *C_String_t, *C_Compat_String_t;
typedef void *FStar_Dyn_dyn;
typedef FILE *channel, *FStar_IO_fd_read, *FStar_IO_fd_write;
typedef int exit_code;

#endif
