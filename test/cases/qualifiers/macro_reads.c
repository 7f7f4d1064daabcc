#include "MacroReads.h"

uint32_t MacroReads_level;
void MacroReads_poke(void) { MacroReads_level++; }
