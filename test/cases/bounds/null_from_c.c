#include "Empty.h"

uint8_t *Empty_kept(void) { return NULL; }

int main(void) {
  Empty_span none = {NULL, 0};
  return Empty_end_of(NULL, 0) || Empty_end_of_span(&none) || Empty_in_kept(0);
}
