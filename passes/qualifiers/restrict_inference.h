// Sets Variable::restricted.
#pragma once

#include "passes/facts/facts.h"

namespace kc {

void inferRestrict(core::Program &program, Facts &facts);

} // namespace kc
