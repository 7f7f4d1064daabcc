// Lets the verifier decide whether a program with arbitrary contracts is correct.
#pragma once

#include "test/differential/check.h"

namespace kc::differential {

/// Passed if the verifier accepts the verdict's program. With `settings.prunes`, that is what is
/// left after the clauses and statements that it refuses are dropped. So most random programs lead
/// to one that is only just provable, which is where a false proof would be.
Verdict prove(const std::string &program, const Settings &settings);

} // namespace kc::differential
