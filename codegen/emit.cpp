#include "codegen/emit.h"

namespace kc::codegen {

std::vector<OutputFile> emit(const core::Program &, const Options &, Context &) { return {}; }

} // namespace kc::codegen
