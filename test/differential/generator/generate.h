// Writes random programs that are well typed, keep their contracts and have no fault, but for a few
// that are planted on purpose. They lean on aliasing, and on the loops that kc rewrites.
#pragma once

#include <cstdint>
#include <string>

namespace kc::differential {

/// In the comment on the line of a planted fault.
constexpr const char *plantedMark = "// planted";

/// A module `P<seed>` that exports `run()`. It uses World, and may come with `P<seed>.Lib` and
/// `P<seed>.Base`. The same on every machine.
std::string generateProgram(uint64_t seed);

} // namespace kc::differential
