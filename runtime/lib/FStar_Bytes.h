/* The name under which hand-written C includes this part of the library. */
#include "krml/internal/compat.h"
#include "krmllib.h"

#define FStar_Bytes_length(b) kc_checked(FStar_Bytes_len(b))
#define FStar_Bytes_copy(b) (b)
#define FStar_Bytes_bytes_of_string FStar_Bytes_utf8_encode
#define FStar_Bytes_print_bytes FStar_Bytes_hex_of_bytes
