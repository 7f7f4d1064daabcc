#include "ast/krml/reader.h"

namespace kc::krml {

std::vector<surface::Module> read(SourceFile &, Context &, ArenaPool &) { return {}; }

} // namespace kc::krml
