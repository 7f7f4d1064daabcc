#include "Hidden.h"

const char *Hidden_as_text(const uint8_t *p) { return (const char *)p; }
size_t Hidden_address(const uint8_t *p) { return (size_t)(uintptr_t)p; }
