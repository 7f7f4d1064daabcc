// Makes the core wrong in the ways that a faulty pass would, so that the tests can show that the
// harness notices.
#pragma once

#include "test/differential/check.h"

namespace kc::differential {

void sabotageAnalysis(Sabotage sabotage, driver::Compilation &compilation);
void sabotageTransformation(Sabotage sabotage, driver::Compilation &compilation);

} // namespace kc::differential
