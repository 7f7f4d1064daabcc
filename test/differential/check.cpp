#include "test/differential/check.h"

#include "driver/command/command_line.h"
#include "passes/eval/fold_globals.h"
#include "test/differential/generator/generate.h"
#include "test/differential/sabotage.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::differential {
namespace {

using eval::Fault;
using Status = Verdict::Status;

constexpr uint64_t stepsAsWritten = 400'000;

struct Run {
  uint64_t trace;
  std::optional<Fault> fault;
};

/// What the start-up function shows is not in the trace, since a batch of programs shares it.
Run run(const core::Program &program, World &world) {
  const core::Function *entry = nullptr;
  for (const auto &function : program.functions)
    if (function->name.name.str() == "run")
      entry = function.get();
  if (!entry || entry->parameterCount != 0)
    return {0, Fault::undecided({}, "there is no `run`")};
  std::optional<Fault> fault;
  if (const core::Function *startUp = findStartUp(program))
    fault = world.evaluator.call(*startUp).fault;
  world.trace = 0;
  if (!fault)
    fault = world.evaluator.call(*entry).fault;
  return {world.trace, std::move(fault)};
}

/// Gives the globals their values by running each initialiser in turn, with none folded.
class UnfoldedWorld : public World {
public:
  UnfoldedWorld(core::Program &program, const eval::Options &options) : World(program, options) {
    for (const auto &global : program.globals)
      waiting_[global.get()] = std::exchange(global->initializer, nullptr);
  }

  void needing(const core::Global &global, Range) override {
    const core::Function *initializer = std::exchange(waiting_[&global], nullptr);
    if (!initializer)
      return;
    const eval::Outcome outcome = evaluator.call(*initializer);
    if (outcome.fault)
      throw Fault(*outcome.fault);
    evaluator.store(evaluator.addressOf(global), *global.variable.type, outcome.value);
  }

private:
  llvm::DenseMap<const core::Global *, const core::Function *> waiting_;
};

Run runUnfolded(core::Program &program) {
  UnfoldedWorld world(program, {.steps = 10 * stepsAsWritten});
  try {
    for (const auto &global : program.globals)
      world.needing(*global, {});
  } catch (Fault &fault) {
    return {0, std::move(fault)};
  }
  return run(program, world);
}

void read(driver::Compilation &compilation, llvm::ArrayRef<std::string> programs) {
  compilation.addFile(KC_DIFFERENTIAL_DIR "/world.ir");
  for (const std::string &program : programs)
    compilation.addInput("program.ir", llvm::MemoryBuffer::getMemBuffer(program));
  compilation.read();
}

class Checker {
public:
  Checker(const std::string &program, const Settings &settings)
      : program_(program), settings_(settings), compilation_(optionsOf(settings, program)) {
    compilation_.options.facts.localExtents = true;
  }

  Verdict check() {
    analyse(compilation_, program_);
    if (compilation_.context.diagnostics.hasErrors())
      return {{Status::Rejected}, describeErrors(compilation_.context)};
    sabotageAnalysis(settings_.sabotage, compilation_);
    checkAsWritten();
    if (verdict_.summary.status != Status::Passed && verdict_.summary.status != Status::Aborted)
      return verdict_;

    if (settings_.checksFolding)
      checkFolding();
    compilation_.transform();
    sabotageTransformation(settings_.sabotage, compilation_);
    checkTransformed();
    countRewrites(compilation_.emit());
    if (compilation_.context.diagnostics.hasErrors())
      fail("emit " + describeErrors(compilation_.context));
    return verdict_;
  }

private:
  std::string at(Range range, const std::string &message) const {
    return fmt::format("{}: {}", compilation_.context.sources.describe(range), message);
  }

  void fail(std::string message) {
    if (!verdict_.failed())
      verdict_ = Verdict::failure(std::move(message));
  }

  void countRewrites(const std::vector<codegen::OutputFile> &files) {
    for (const codegen::OutputFile &file : files)
      for (size_t i = 0; i < std::size(rewrites) && file.path.ends_with(".c"); ++i)
        if (file.text.find(rewrites[i].mark) != std::string::npos)
          verdict_.summary.rewritten.set(i);
  }

  void checkClaims(Monitor &monitor, const Run &result) {
    if (result.fault && result.fault->cause == Fault::Cause::Abort)
      monitor.aborted(result.fault->range);
    if (const std::optional<Violation> &violation = monitor.violation)
      fail(fmt::format("{} {}", violation->kind, at(violation->range, violation->message)));
    verdict_.summary.claims += monitor.counts;
  }

  void checkAsWritten() {
    Monitor monitor(compilation_.core, {.steps = stepsAsWritten, .checkContracts = true});
    monitor.isAsWritten = true;
    expected_ = run(compilation_.core, monitor);
    verdict_.summary.trace = expected_.trace;
    const std::optional<Fault> &fault = expected_.fault;
    const bool isPlanted = program_.find(plantedMark) != std::string::npos;
    if (!fault || fault->cause == Fault::Cause::Abort) {
      verdict_.summary.status = fault ? Status::Aborted : Status::Passed;
      // A planted access can pass the extent in a contract, and yet stay within the buffer.
      if (isPlanted)
        verdict_.summary.status = Status::Faulted;
      else
        checkClaims(monitor, expected_);
    } else if (isPlanted && fault->cause == Fault::Cause::Error) {
      verdict_.summary.status = Status::Faulted;
    } else {
      verdict_ = {{Status::Rejected}, at(fault->range, fault->message)};
      return;
    }
    checkFindings(monitor, isPlanted);
  }

  void checkFindings(const Monitor &monitor, bool isPlanted) {
    for (const Diagnostic &finding : compilation_.context.diagnostics.sorted()) {
      if (finding.kind != DiagnosticKind::Bounds && finding.kind != DiagnosticKind::Lifetime &&
          finding.kind != DiagnosticKind::Null)
        continue;
      if (expected_.fault && expected_.fault->range == finding.range)
        ++verdict_.summary.confirmedFindings;
      else if (isPlanted ? monitor.passed(finding.range) : monitor.reached(finding.range))
        fail("finding " + at(finding.range, finding.message + ", yet it ran well"));
      else if (!isPlanted)
        ++verdict_.summary.unreachedFindings;
    }
  }

  void compare(const char *kind, const Run &result) {
    const bool endsAlike = result.fault.has_value() == expected_.fault.has_value() &&
                           (!result.fault || result.fault->message == expected_.fault->message);
    if (!endsAlike && result.fault)
      fail(fmt::format("{}-fault {}", kind, at(result.fault->range, result.fault->message)));
    else if (!endsAlike || result.trace != expected_.trace)
      fail(fmt::format("{} differs from the run as written", kind));
  }

  /// The run as written already has its globals folded, so this lowers the program again.
  void checkFolding() {
    driver::Compilation again(compilation_.options);
    read(again, program_);
    applyBundles(again.surface, again.options.link, again.context);
    lowerProgram(again.surface, again.core, again.options.lowering, again.context);
    compare("unfolded", runUnfolded(again.core));
  }

  void checkTransformed() {
    Monitor monitor(compilation_.core, {.steps = 10 * stepsAsWritten});
    const Run result = run(compilation_.core, monitor);
    checkClaims(monitor, result);
    compare("result", result);
    World likeC(compilation_.core, {.steps = 10 * stepsAsWritten, .behaveAsC = true});
    compare("liberties", run(compilation_.core, likeC));
  }

  const std::string &program_;
  Settings settings_;
  driver::Compilation compilation_;
  Run expected_;
  Verdict verdict_;
};

} // namespace

driver::CompileOptions optionsOf(const Settings &settings, llvm::ArrayRef<std::string> programs) {
  llvm::SmallVector<llvm::StringRef> words{"program.ir"};
  if (settings.command == driver::Command::Kc)
    words.push_back("--emit-c");
  llvm::SplitString(settings.flags, words);
  driver::Invocation invocation = driver::parseCommandLine(settings.command, words);
  if (!invocation.errors.empty())
    llvm::report_fatal_error(llvm::Twine(invocation.errors.front()));
  invocation.compile.codegen.krmlHeaders = codegen::KrmlHeaders::Copied;
  arrangeFiles(programs, *settings.layout, invocation.compile.link);
  return std::move(invocation.compile);
}

void analyse(driver::Compilation &compilation, llvm::ArrayRef<std::string> programs) {
  read(compilation, programs);
  compilation.analyse();
}

std::string describeErrors(const Context &context) {
  for (const Diagnostic &diagnostic : context.diagnostics.sorted())
    if (diagnostic.severity == Severity::Error)
      return fmt::format("{}: {} [{}]", context.sources.describe(diagnostic.range),
                         diagnostic.message, nameOf(diagnostic.kind));
  return "";
}

Verdict checkProgram(const std::string &program, const Settings &settings) {
  return Checker(program, settings).check();
}

} // namespace kc::differential
