// What the proof of one function takes and gives.
#pragma once

#include "verify/plan.h"
#include "verify/solver/watchdog.h"
#include "verify/state/target.h"
#include "verify/symbolic/summaries.h"
#include "verify/verify.h"

namespace kc::verify {

struct Job {
  const core::Program &program;
  const Facts &facts;
  const Plan &plan;
  const SourceSet &sources;
  const Options &options;
  Watchdog &watchdog;
  Summaries &summaries;
};

struct Report {
  /// Null if its proof was cancelled.
  const core::Function *function = nullptr;
  std::vector<Diagnostic> diagnostics;
  /// Some loop was cut off by `--unroll`.
  bool isBounded = false;
  /// The functions whose bodies were checked as part of this one.
  std::vector<const core::Function *> inlined;
  /// The functions with no proof whose contracts were used.
  std::vector<const core::Function *> trusted;
  std::vector<Range> assumptions;
  /// Calls through function pointers that C code may supply.
  std::vector<Range> callbacks;
  /// Loops and recursive calls with no `decreases`.
  std::vector<Range> unmeasured;
  Target::Needs target;

  bool hasErrors() const {
    return llvm::any_of(diagnostics,
                        [](const Diagnostic &each) { return each.severity == Severity::Error; });
  }
};

Report proveFunction(const core::Function &function, const Job &job);

} // namespace kc::verify
