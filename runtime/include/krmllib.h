/* All that hand-written C expects of KaRaMeL's runtime. kc's own output needs none of it. */
#ifndef KC_KRMLLIB_H
#define KC_KRMLLIB_H

#include "krml/fstar_int.h"
#include "krml/internal/builtin.h"
#include "krml/internal/callconv.h"
#include "krml/internal/target.h"
#include "krml/internal/types.h"
#include "krml/lowstar_endianness.h"

#endif
