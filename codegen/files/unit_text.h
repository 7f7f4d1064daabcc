// The text of a header or a `.c`: its banner, guard and includes around what was arranged for it.
#pragma once

#include "codegen/files/arrangement.h"

namespace kc::codegen {

/// Relative to the output folder.
std::string pathOf(const Target &target, Unit unit);

std::string textOf(const Target &target, Unit unit, const UnitContents &contents);

} // namespace kc::codegen
