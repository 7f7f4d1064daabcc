#include "MacroOrder.h"

uint32_t MacroOrder_level;
uint32_t MacroOrder_poke(void) { return ++MacroOrder_level; }
