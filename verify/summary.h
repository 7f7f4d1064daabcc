// Turns the reports of all the proofs into what the user sees.
#pragma once

#include "verify/symbolic/report.h"

namespace kc::verify {

/// Reports the failures, in place of the findings about the same code. Returns the verdicts in
/// source order, what was trusted, and the closing count.
std::string summarise(const Job &job, llvm::ArrayRef<Report> reports, Diagnostics &diagnostics);

} // namespace kc::verify
