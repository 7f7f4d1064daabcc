// Prints a surface program as .ir text that compiles to the same C.
#pragma once

#include "ast/surface/program.h"

namespace kc::ir {

std::string print(const surface::Program &program);

} // namespace kc::ir
