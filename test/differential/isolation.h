// Keeps a crash or a hang of kc from ending the run.
#pragma once

#include "test/differential/check.h"

namespace kc::differential {

/// Runs each job on a large stack in another process. One that crashes or takes too long fails.
std::vector<Verdict> isolated(size_t count, unsigned secondsEach,
                              llvm::function_ref<Verdict(size_t job)> run);

} // namespace kc::differential
