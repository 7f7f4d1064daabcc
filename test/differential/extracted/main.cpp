// kc_monitor FLAG... FILE...: takes kc-krml's command line, and runs the program's `main` (or else
// its `run`) in the evaluator, with each claim of const, restrict, extent and effect checked. It
// runs it as written, as transformed, and as transformed with C's liberties.
//
// The exit status is 0 if the runs agree, no claim is contradicted and the program's own status is
// 0; 1 if not; 2 for errors in the input; and 3 if the evaluator cannot finish the program.
#include "ast/support/analysis_limit.h"
#include "ast/support/parallel.h"
#include "driver/command/command_line.h"
#include "driver/output/diagnostic_printer.h"
#include "test/differential/extracted/hosted_monitor.h"

#include <fmt/format.h>

namespace kc::differential {
namespace {

enum Ending : uint8_t { Clean = 0, Wrong = 1, Refused = 2, Unfinished = 3 };

constexpr uint64_t mostSteps = 4'000'000'000;

class Session {
public:
  explicit Session(const driver::Invocation &invocation) : compilation_(invocation.compile) {
    compilation_.options.facts.localExtents = true;
    compilation_.options.checkCore = true;
    for (const std::string &input : invocation.inputs)
      compilation_.addFile(input);
  }

  Ending check() {
    compilation_.read();
    compilation_.analyse();
    if (reportErrors())
      return Refused;
    if (const Ending ending = run("as written", {.steps = mostSteps, .checkContracts = true}))
      return ending;
    compilation_.transform();
    if (reportErrors())
      return Refused;
    if (const Ending ending = run("transformed", {.steps = mostSteps}))
      return ending;
    if (const Ending ending = run("as C", {.steps = mostSteps, .behaveAsC = true}))
      return ending;
    fmt::print("{}", expected_->output);
    return expected_->status == 0
               ? Clean
               : stop(Wrong, fmt::format("the program's status is {}", expected_->status));
  }

private:
  struct Behaviour {
    std::string output;
    int status;
    bool operator==(const Behaviour &) const = default;
  };

  static Ending stop(Ending ending, const std::string &message) {
    fmt::print(stderr, "kc_monitor: {}\n", message);
    return ending;
  }

  bool reportErrors() const {
    const Context &context = compilation_.context;
    if (context.diagnostics.hasErrors())
      driver::printDiagnostics(context.sources, context.diagnostics.sorted(), llvm::errs());
    return context.diagnostics.hasErrors();
  }

  const core::Function *findEntry() const {
    for (const llvm::StringRef name : {"main", "run"})
      for (const auto &function : compilation_.core.functions)
        if (function->name.name.str() == name)
          return function.get();
    return nullptr;
  }

  Ending run(const char *stage, const eval::Options &options) {
    const core::Function *entry = findEntry();
    if (!entry)
      return stop(Refused, "there is no `main` or `run`");
    HostedMonitor monitor(compilation_.core, compilation_.context, options);
    monitor.isAsWritten = !expected_;
    const std::optional<eval::Fault> fault = monitor.run(*entry);

    const auto at = [&](Range range, const std::string &message) {
      return fmt::format("{}: {}: {}", stage, compilation_.context.sources.describe(range),
                         message);
    };
    if (const std::optional<Violation> &violation = monitor.violation)
      return stop(Wrong, at(violation->range, violation->kind + ": " + violation->message));
    if (fault) {
      // What the source could do, the transformed program must do too.
      const bool isUnfinished = !expected_ && (fault->cause == eval::Fault::Cause::Undecided ||
                                               fault->cause == eval::Fault::Cause::Limit);
      return stop(isUnfinished ? Unfinished : Wrong, at(fault->range, fault->message));
    }
    const Behaviour behaviour{monitor.output, monitor.status};
    if (expected_ && behaviour != *expected_)
      return stop(Wrong,
                  fmt::format("{}: the output or status differs from that as written", stage));
    expected_ = behaviour;
    const ClaimCounts &counts = monitor.counts;
    fmt::print(stderr, "{}: checked {} const, {} restrict and {} extents\n", stage,
               counts.constPointers, counts.restricted, counts.extents + counts.fieldExtents);
    return Clean;
  }

  driver::Compilation compilation_;
  std::optional<Behaviour> expected_;
};

Ending monitorProgram(llvm::ArrayRef<llvm::StringRef> words) {
  const driver::Invocation invocation = driver::parseCommandLine(driver::Command::Karamel, words);
  for (const std::string &error : invocation.errors)
    fmt::print(stderr, "kc_monitor: {}\n", error);
  if (!invocation.errors.empty())
    return Refused;
  if (invocation.analysisLimit)
    AnalysisLimit::cap = *invocation.analysisLimit;
  return Session(invocation).check();
}

} // namespace
} // namespace kc::differential

int main(int argc, char **argv) {
  const std::vector<llvm::StringRef> words(argv + 1, argv + argc);
  int status = 0;
  kc::runOnLargeStack([&] { status = kc::differential::monitorProgram(words); });
  return status;
}
