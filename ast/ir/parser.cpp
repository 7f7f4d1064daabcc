#include "ast/ir/parser.h"

namespace kc::ir {

std::vector<surface::Module> parse(const SourceFile &, Context &, ArenaPool &) { return {}; }

} // namespace kc::ir
