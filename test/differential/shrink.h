// Makes a failing program smaller, by its text alone.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace kc::differential {

/// Drops declarations, blocks and lines, and replaces expressions by their parts, for as long as
/// `stillFails` holds. Most attempts do not type, and so do not fail.
std::string shrink(const std::string &program,
                   llvm::function_ref<bool(const std::string &)> stillFails);

} // namespace kc::differential
