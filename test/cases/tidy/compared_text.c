#include "Text.h"

const char *Text_view(uint8_t *p) { return (const char *)p; }

int main(void)
{
  uint8_t text[] = "a";
  return Text_compare(text) ? 0 : 1;
}
