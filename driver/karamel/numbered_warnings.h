// Raises the warnings that KaRaMeL's users select by number with -warn-error.
#pragma once

#include "ast/core/program.h"
#include "ast/support/diagnostic.h"
#include "driver/command/warning_levels.h"

namespace kc::driver {

/// Reports at the warning's level, with its number.
void raise(Warning warning, const WarningLevels &levels, Range range, const std::string &message,
           Diagnostics &diagnostics);

/// Whether it tells of an unused declaration that was left out, which is KaRaMeL's warning 4.
bool isIllTypedWarning(const Diagnostic &diagnostic);

/// Looks through the finished program for what a project may have forbidden.
void raiseNumberedWarnings(const core::Program &program, const WarningLevels &levels,
                           Diagnostics &diagnostics);

} // namespace kc::driver
