#include "test/differential/check.h"

#include "ast/support/analysis_limit.h"
#include "driver/command/command_line.h"
#include "driver/explain/explain.h"
#include "passes/contracts/normalise.h"
#include "passes/eval/fold_globals.h"
#include "test/differential/client.h"
#include "test/differential/families.h"
#include "test/differential/generator/generate.h"
#include "test/differential/proofs.h"
#include "test/differential/sabotage.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::differential {
namespace {

using eval::Fault;
using Status = Verdict::Status;

constexpr uint64_t stepsAsWritten = 400'000;
/// Enough to reach the loop in a program that is meant to have an endless one.
constexpr uint64_t stepsIfEndless = 5'000;

struct Run {
  uint64_t trace = 0;
  std::optional<Fault> fault;
  bool hasStarted = false;
  /// Of the calls that follow the entry's, which the C does not make.
  uint64_t traceOfCallers = 0;
};

const core::Function *findFunction(const core::Program &program, llvm::StringRef name) {
  for (const auto &function : program.functions)
    if (function->name.name.str() == name)
      return function.get();
  return nullptr;
}

/// For a `main` that takes them: a count of 1, and pointers that it does not follow.
llvm::SmallVector<eval::Value> argumentsOf(const core::Function &entry) {
  llvm::SmallVector<eval::Value> arguments;
  for (const core::Variable &parameter : entry.parameters())
    arguments.push_back(parameter.type->isPointer() ? eval::Value::ofPointer({})
                                                    : eval::Value::ofInteger(1));
  return arguments;
}

/// What the start-up function shows is not in the trace, since a batch of programs shares it. A
/// program with a `main` is in no batch, and calls it itself.
Run run(const core::Program &program, World &world) {
  const core::Function *main = findFunction(program, "main");
  const core::Function *entry = main ? main : findFunction(program, "run");
  if (!entry)
    return {.fault = Fault::undecided({}, "there is no `run`")};
  Run result;
  if (const core::Function *startUp = main ? nullptr : findStartUp(program))
    result.fault = world.evaluator.call(*startUp).fault;
  if (!main)
    world.trace = 0;
  result.hasStarted = !result.fault;
  if (!result.fault)
    result.fault = world.evaluator.call(*entry, argumentsOf(*entry)).fault;
  if (result.fault)
    world.show(result.fault->cause == Fault::Cause::Limit ? World::endlessMark : World::abortMark);
  result.trace = world.trace;
  if (!result.fault)
    result.fault = callAsClient(program, world);
  result.traceOfCallers = world.trace;
  return result;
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

Run runUnfolded(core::Program &program, uint64_t steps) {
  UnfoldedWorld world(program, {.steps = steps});
  try {
    for (const auto &global : program.globals)
      world.needing(*global, {});
  } catch (Fault &fault) {
    return {.fault = std::move(fault)};
  }
  return run(program, world);
}

void read(driver::Compilation &compilation, llvm::ArrayRef<std::string> programs) {
  compilation.addFile(KC_DIFFERENTIAL_DIR "/world.ir");
  for (const std::string &program : programs)
    compilation.addInput("program.ir", llvm::MemoryBuffer::getMemBuffer(program));
  compilation.read();
}

bool expectsError(const std::string &program) { return program.starts_with("// expect: error["); }

class Checker {
public:
  Checker(const std::string &program, const Settings &settings)
      : program_(program), settings_(settings), compilation_(optionsOf(settings, program)),
        isCorrect_(expects(program, "correct") || expects(program, "proof")),
        steps_(expects(program, "endless") ? stepsIfEndless : stepsAsWritten) {
    compilation_.options.facts.localExtents = true;
  }

  Verdict check() {
    analyse(compilation_, program_);
    if (expectsError(program_))
      return checkRefusal();
    if (compilation_.context.diagnostics.hasErrors()) {
      const std::string error = describeErrors(compilation_.context);
      return isCorrect_
                 ? Verdict::failure(fmt::format(
                       "refused-{} {}", llvm::StringRef(error).rsplit('[').second.drop_back().str(),
                       error))
                 : Verdict{{expects(program_, "anything") ? Status::Refused : Status::Rejected},
                           error};
    }
    if (expects(program_, "constant") && findStartUp(compilation_.core))
      fail("start-up code computes a global whose initialiser is pure");
    sabotageAnalysis(settings_.sabotage, compilation_);
    checkAsWritten();
    if (verdict_.summary.status > Status::Endless)
      return verdict_;

    if (settings_.checksFolding)
      checkFolding();
    compilation_.transform();
    sabotageTransformation(settings_.sabotage, compilation_);
    checkTransformed();
    countRewrites(compilation_.emit());
    if (settings_.checksExplaining)
      checkExplaining();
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

  Verdict checkRefusal() const {
    for (const Diagnostic &diagnostic : compilation_.context.diagnostics.sorted())
      if (diagnostic.severity == Severity::Error &&
          expects(program_, fmt::format("error[{}]", nameOf(diagnostic.kind))))
        return {{Status::Refused}, diagnostic.message};
    return Verdict::failure("unreported is the error that was planted. " +
                            describeErrors(compilation_.context));
  }

  void countRewrites(const std::vector<codegen::OutputFile> &files) {
    for (const codegen::OutputFile &file : files)
      for (size_t i = 0; i < std::size(rewrites) && file.path.ends_with(".c"); ++i)
        if (file.text.find(rewrites[i].mark) != std::string::npos)
          verdict_.summary.rewritten.set(i);
  }

  bool isEndless(const Fault &fault) const {
    return fault.cause == Fault::Cause::Limit && expects(program_, "endless");
  }

  void checkClaims(Monitor &monitor, const Run &result) {
    if (result.fault && result.fault->cause == Fault::Cause::Abort)
      monitor.aborted(result.fault->range);
    if (const std::optional<Violation> &violation = monitor.violation)
      fail(fmt::format("{} {}", violation->kind, at(violation->range, violation->message)));
    verdict_.summary.claims += monitor.counts;
  }

  Status statusAfter(const Fault &fault) const {
    if (fault.cause == Fault::Cause::Abort)
      return Status::Aborted;
    if (fault.cause == Fault::Cause::Limit)
      return isEndless(fault) ? Status::Endless : Status::Rejected;
    if (fault.cause == Fault::Cause::Error)
      return isCorrect_ ? Status::Failed : Status::Faulted;
    if (!expects(program_, "proof"))
      return Status::Rejected;
    return llvm::StringRef(fault.message).contains("not set") ? Status::Failed : Status::Unfinished;
  }

  void checkAsWritten() {
    Monitor monitor(compilation_.core, {.steps = steps_, .checkContracts = true});
    monitor.isAsWritten = true;
    expected_ = run(compilation_.core, monitor);
    const std::optional<Fault> &fault = expected_.fault;
    const bool isPlanted = program_.find(plantedMark) != std::string::npos;
    Status status = fault ? statusAfter(*fault) : Status::Passed;
    if (status == Status::Failed)
      return fail(fmt::format("{}-{} {}", expects(program_, "proof") ? "proved" : "written",
                              nameOf(fault->kind), at(fault->range, fault->message)));
    if (verdict_.failed())
      return;
    if (status == Status::Rejected || (status == Status::Faulted && !isPlanted)) {
      verdict_ = {{Status::Rejected}, at(fault->range, fault->message)};
      return;
    }
    // A planted access can pass the extent in a contract, and yet stay within the buffer.
    if (isPlanted)
      status = Status::Faulted;
    verdict_.summary = {status, expected_.trace, expected_.hasStarted && !isPlanted};
    if (!isPlanted)
      checkClaims(monitor, expected_);
    checkFindings(monitor, isPlanted);
  }

  void checkFindings(const Monitor &monitor, bool isPlanted) {
    for (const Diagnostic &finding : compilation_.context.diagnostics.sorted()) {
      if (finding.kind != DiagnosticKind::Bounds && finding.kind != DiagnosticKind::Lifetime &&
          finding.kind != DiagnosticKind::Null)
        continue;
      // The fault may come in a part of the access, as when its index overflows.
      if (expected_.fault && finding.range.contains(expected_.fault->range.begin))
        ++verdict_.summary.confirmedFindings;
      else if (isPlanted ? monitor.passed(finding.range) : monitor.reached(finding.range))
        fail("finding " + at(finding.range, finding.message + ", yet it ran well"));
      else if (expects(program_, "quiet"))
        fail("finding " + at(finding.range, finding.message + ", in a correct program"));
      else if (!isPlanted)
        ++verdict_.summary.unreachedFindings;
    }
  }

  void compare(const char *kind, const Run &result) {
    // The check of `eq_or_disjoint` compares even empty buffers, for which either answer will do.
    if (compilation_.options.runtimeChecks && result.fault &&
        llvm::StringRef(result.fault->message).contains("whether these addresses are equal"))
      return;
    const bool endsAlike = result.fault.has_value() == expected_.fault.has_value() &&
                           (!result.fault || result.fault->message == expected_.fault->message ||
                            (isEndless(*result.fault) && isEndless(*expected_.fault)));
    if (!endsAlike && result.fault)
      fail(fmt::format("{}-fault {}", kind, at(result.fault->range, result.fault->message)));
    else if (!endsAlike || result.trace != expected_.trace ||
             result.traceOfCallers != expected_.traceOfCallers)
      fail(fmt::format("{} differs from the run as written", kind));
  }

  /// The run as written already has its globals folded, so this lowers the program again.
  void checkFolding() {
    driver::Compilation again(compilation_.options);
    read(again, program_);
    applyBundles(again.surface, again.options.link, again.context);
    lowerProgram(again.surface, again.core, again.options.lowering, again.context);
    normaliseContracts(again.core, again.context);
    compare("unfolded", runUnfolded(again.core, 10 * steps_));
  }

  /// Each decision has a reason, which `--explain` and the editor ask for.
  void checkExplaining() {
    driver::Compilation again(compilation_.options);
    std::vector<Reference> references;
    again.options.lowering.references = &references;
    again.options.facts.references = true;
    analyse(again, program_);
    if (driver::explain(again, topModuleOf(program_), false).empty())
      fail("explain " + describeErrors(again.context));
  }

  void checkTransformed() {
    Monitor monitor(compilation_.core, {.steps = 10 * steps_});
    const Run result = run(compilation_.core, monitor);
    checkClaims(monitor, result);
    compare("result", result);
    World likeC(compilation_.core, {.steps = 10 * steps_, .behaveAsC = true});
    compare("liberties", run(compilation_.core, likeC));
  }

  const std::string &program_;
  Settings settings_;
  driver::Compilation compilation_;
  /// It has no fault and keeps its contracts, by construction or by a proof.
  bool isCorrect_;
  uint64_t steps_;
  Run expected_;
  Verdict verdict_;
};

} // namespace

driver::CompileOptions optionsOf(const Settings &settings, llvm::ArrayRef<std::string> programs) {
  AnalysisLimit::cap = settings.analysisLimit == 0 ? SIZE_MAX : settings.analysisLimit;
  llvm::SmallVector<llvm::StringRef> words{"program.ir"};
  if (settings.command == driver::Command::Kc)
    words.push_back("--emit-c");
  llvm::SplitString(settings.flags, words);
  driver::Invocation invocation = driver::parseCommandLine(settings.command, words);
  if (!invocation.errors.empty())
    llvm::report_fatal_error(llvm::Twine(invocation.errors.front()));
  invocation.compile.checkCore = true;
  invocation.compile.lowering.skipUnusedErrors |=
      llvm::any_of(programs, [](const std::string &text) { return expects(text, "lenient"); });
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

Verdict checkProgram(const std::string &program, Settings settings) {
  // A lowered limit may cost the precision that finds the error.
  if (expectsError(program))
    settings.analysisLimit = 0;
  const bool needsProof = expects(program, "proof");
  Verdict proof = needsProof ? prove(program, settings) : Verdict{.program = program};
  if (proof.summary.status != Status::Passed)
    return proof;
  Verdict verdict = Checker(proof.program, settings).check();
  verdict.summary.isProved = needsProof;
  verdict.program = std::move(proof.program);
  return verdict;
}

} // namespace kc::differential
