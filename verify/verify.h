// Proves each function against its contract.
#pragma once

#include "passes/facts/facts.h"

namespace kc::verify {

struct Options {
  /// Turns to check of a loop with no invariant; 0 asks for a full proof.
  unsigned unroll = 0;
};

/// Failures go to the diagnostics. Returns the verdicts and the summary, as the user sees them.
std::string verifyProgram(const core::Program &program, const Facts &facts, const Options &options,
                          Context &context);

} // namespace kc::verify
