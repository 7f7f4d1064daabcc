#include "ast/ir/printer.h"

namespace kc::ir {

std::string print(const surface::Program &) { return {}; }

} // namespace kc::ir
