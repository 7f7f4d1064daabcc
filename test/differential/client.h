// Stands for C code that calls a program's exported functions, with arguments that kc never saw.
#pragma once

#include "test/differential/world.h"

namespace kc::differential {

/// Calls each function whose name starts with `api` a few times, and shows its integer results.
/// Each integer that it passes is below 16, and each buffer has 16 elements or more and may overlap
/// the others of its type. Records, and references to them, are made of the same.
std::optional<eval::Fault> callAsClient(const core::Program &program, World &world);

} // namespace kc::differential
