#include "Shared.h"

static uint32_t memory;

void *Shared_scratch(void) { return &memory; }

int main(void) { return Shared_overwrite() != 0x02020202; }
