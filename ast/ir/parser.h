// Reads .ir text.
#pragma once

#include "ast/support/context.h"
#include "ast/surface/program.h"

namespace kc::ir {

std::vector<surface::Module> parse(const SourceFile &file, Context &context, ArenaPool &arenas);

} // namespace kc::ir
