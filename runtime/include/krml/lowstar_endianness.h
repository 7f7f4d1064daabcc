/* Byte order, under the names of LowStar.Endianness. */
#ifndef KC_KRML_LOWSTAR_ENDIANNESS_H
#define KC_KRML_LOWSTAR_ENDIANNESS_H

#include "kc_endian128.h"

#include <string.h>

#define load16_le kc_load16_le
#define store16_le kc_store16_le
#define load16_be kc_load16_be
#define store16_be kc_store16_be
#define load32_le kc_load32_le
#define store32_le kc_store32_le
#define load32_be kc_load32_be
#define store32_be kc_store32_be
#define load64_le kc_load64_le
#define store64_le kc_store64_le
#define load64_be kc_load64_be
#define store64_be kc_store64_be
#define load128_le kc_load128_le
#define store128_le kc_store128_le
#define load128_be kc_load128_be
#define store128_be kc_store128_be

/* In the host's order. */
#define load16(b) kc_le16(kc_load16_le(b))
#define store16(b, x) kc_store16_le(b, kc_le16(x))
#define load32(b) kc_le32(kc_load32_le(b))
#define store32(b, x) kc_store32_le(b, kc_le32(x))
#define load64(b) kc_le64(kc_load64_le(b))
#define store64(b, x) kc_store64_le(b, kc_le64(x))

/* The system's own come first, so that including them later redefines nothing. */
#if defined(__linux__) || defined(__CYGWIN__)
#include <endian.h>
#elif defined(__FreeBSD__) || defined(__NetBSD__) || defined(__OpenBSD__) || defined(__DragonFly__)
#include <sys/endian.h>
#endif

#ifndef le64toh
#define htole16(x) kc_le16(x)
#define le16toh(x) kc_le16(x)
#define htobe16(x) kc_be16(x)
#define be16toh(x) kc_be16(x)
#define htole32(x) kc_le32(x)
#define le32toh(x) kc_le32(x)
#define htobe32(x) kc_be32(x)
#define be32toh(x) kc_be32(x)
#define htole64(x) kc_le64(x)
#define le64toh(x) kc_le64(x)
#define htobe64(x) kc_be64(x)
#define be64toh(x) kc_be64(x)
#endif

#endif
