// Reads a .krml file, in either encoding.
#pragma once

#include "ast/support/context.h"
#include "ast/surface/program.h"

namespace kc::krml {

std::vector<surface::Module> read(SourceFile &file, Context &context, ArenaPool &arenas);

} // namespace kc::krml
