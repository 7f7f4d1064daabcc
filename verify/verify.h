// Proves each function against its contract.
#pragma once

#include "passes/facts/facts.h"

#include <atomic>
#include <functional>

namespace kc::verify {

struct Options {
  /// Iterations to check of a loop with no invariant; 0 asks for a full proof.
  unsigned unroll = 0;
  /// Otherwise a loop that may run for more iterations than that is an error.
  bool acceptsBounded = true;
  /// The solver's work on one question, in Z3's units, which are the same on every run.
  unsigned resourceLimit = 10'000'000;
  /// Processor seconds for one obligation. The resource limit does not bound nonlinear arithmetic.
  unsigned timeLimit = 10;
  /// Which functions to prove; empty for all.
  std::function<bool(const core::Function &)> only;
  /// Called as each function's proof starts, from any thread but never from two at once.
  std::function<void(size_t finished, size_t total, const core::Function &)> progress;
  /// Soon after this is set, verifyProgram returns, with no verdict on what it had not finished.
  const std::atomic<bool> *cancelled = nullptr;
};

struct Result {
  /// The verdicts and what they rest on, as the user sees them.
  std::string summary;
  /// Some proof may hold only where pointers and `usize` have 64 bits.
  bool assumes64Bits = false;
  /// Some proof may hold only where these have the sizes that core::Layout gives them.
  std::vector<const core::Type *> measuredTypes;
};

/// Failures go to the diagnostics.
Result verifyProgram(const core::Program &program, const Facts &facts, const Options &options,
                     Context &context);

} // namespace kc::verify
