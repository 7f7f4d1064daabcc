#include "Afar.h"

static uint16_t *nothing(void) { return NULL; }
static void clear(uint32_t **out) { *out = NULL; }

int main(void) {
  Afar_context context = {NULL, 0};
  Afar_slots[0] = NULL;
  Afar_shared()->name = NULL;
  return !(Afar_in_result(nothing, 0) && Afar_in_out_parameter(clear, 0) &&
           Afar_in_context(&context, 0) && Afar_in_slot(0) && Afar_in_shared(0) &&
           Afar_in_number(0, 0) && Afar_in_wiped(0));
}
