#include "driver/run.h"

#include "ast/ir/printer.h"
#include "ast/support/analysis_limit.h"
#include "driver/command/help.h"
#include "driver/explain/explain.h"
#include "driver/explain/suggest.h"
#include "driver/karamel/c_compiler.h"
#include "driver/karamel/installation.h"
#include "driver/karamel/makefiles.h"
#include "driver/karamel/numbered_warnings.h"
#include "driver/lsp/server.h"
#include "driver/output/depfile.h"
#include "driver/output/diagnostic_printer.h"
#include "driver/output/file_batch.h"
#include "driver/output/sarif.h"
#include "driver/output/time_trace.h"

#include <fmt/format.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/TimeProfiler.h>

namespace kc::driver {
namespace {

bool isOnTerminal() {
  return llvm::sys::Process::StandardErrIsDisplayed() && environmentVariable("TERM") != "dumb";
}

std::vector<std::string> filesReadBy(const Invocation &invocation) {
  std::vector<std::string> all;
  for (const auto *paths : {&invocation.inputs, &invocation.otherInputs, &invocation.build.sources,
                            &invocation.build.objects})
    llvm::append_range(all, *paths);
  return all;
}

/// One run over input files.
class Job {
public:
  explicit Job(const Invocation &invocation)
      : invocation_(invocation), compilation_(invocation.compile),
        diagnostics_(compilation_.context.diagnostics), inputs_(filesReadBy(invocation)) {}

  int run() {
    // The trace is written last, when it would be too late to hold the other outputs back.
    if (invocation_.timeTrace && inputs_.refuse(*invocation_.timeTrace, diagnostics_)) {
      reportDiagnostics();
      return InputError;
    }
    if (invocation_.timeTrace)
      startTimeTrace();
    compile();
    const bool failed = !succeeding();
    const bool traced = !invocation_.timeTrace || reportTimes();
    llvm::outs().flush();
    reportDiagnostics();
    return failed || !traced ? InputError : Success;
  }

private:
  void compile() {
    const llvm::TimeTraceScope scope("total");
    for (const std::string &input : invocation_.inputs)
      compilation_.addFile(input);
    compilation_.read();
    if (diagnostics_.hasErrors())
      return;
    if (invocation_.action == Action::EmitIr)
      return deliver(ir::print(compilation_.surface));

    compilation_.analyse();
    if (compilation_.options.verify && compilation_.canProve())
      prove();
    if (succeeding() && invocation_.action == Action::EmitC)
      emitC();
    if (succeeding() && invocation_.action == Action::Dump) {
      compilation_.transform();
      deliver(std::move(compilation_.dump));
    }
    if (succeeding() && invocation_.action == Action::Explain)
      deliver(explain(compilation_, invocation_.explainName, invocation_.format == Format::Json));
    if (succeeding() && invocation_.action == Action::SuggestContracts)
      deliver(suggestContracts(compilation_));
  }

  void prove() {
    constexpr std::string_view clearLine = "\r\x1b[K";
    const bool showsProgress = isOnTerminal() && !invocation_.build.silent;
    if (showsProgress)
      compilation_.options.verify->progress = [&](size_t finished, size_t total,
                                                  const core::Function &function) {
        // A line that wraps could not be cleared.
        constexpr size_t longestName = 56;
        llvm::errs() << fmt::format("{}[{}/{}] Proving {:.{}}", clearLine, finished, total,
                                    escapeControls(function.name.str()), longestName);
      };
    const std::string verdicts = compilation_.prove();
    if (showsProgress)
      llvm::errs() << clearLine;
    progress() << verdicts;
  }

  void emitC() {
    const bool asKaramel = invocation_.command == Command::Karamel;
    compilation_.transform();
    if (asKaramel)
      raiseNumberedWarnings(compilation_.core, invocation_.warnings, diagnostics_);
    if (!succeeding())
      return;
    std::vector<codegen::OutputFile> files = compilation_.emit();
    if (asKaramel) {
      addIdleStartUp(compilation_, files);
      addBuildFiles(invocation_.build, files);
    }
    if (!succeeding())
      return;

    const std::vector<std::string> written = write(std::move(files));
    if (!succeeding())
      return;
    if (invocation_.listOutputs)
      for (const std::string &path : written)
        progress() << path << "\n";
    else if (asKaramel && !invocation_.build.silent)
      progress() << fmt::format("kc-krml: wrote {} files in {}\n", written.size(),
                                *invocation_.output);
    if (asKaramel && invocation_.build.compile) {
      const llvm::TimeTraceScope scope("C compiler");
      llvm::outs().flush();
      compileAndLink(invocation_, inputs_, written, diagnostics_);
    }
  }

  /// Returns their paths.
  std::vector<std::string> write(std::vector<codegen::OutputFile> files) {
    const llvm::TimeTraceScope scope("write");
    FileBatch batch(inputs_, diagnostics_);
    for (codegen::OutputFile &file : files)
      batch.addInside(*invocation_.output, file.path, std::move(file.text));
    std::vector<std::string> paths = batch.paths();
    if (invocation_.depfile) {
      std::vector<std::string> inputs = invocation_.inputs;
      std::erase(inputs, "-");
      llvm::append_range(inputs, invocation_.otherInputs);
      const auto &targets = invocation_.depfileTargets.empty() ? paths : invocation_.depfileTargets;
      batch.add(*invocation_.depfile, depfileText(targets, inputs, diagnostics_));
    }
    batch.commit();
    return paths;
  }

  /// The result of an action that prints.
  void deliver(std::string text) {
    if (!succeeding())
      return;
    if (invocation_.output.value_or("-") == "-")
      llvm::outs() << text;
    else
      writeFile(*invocation_.output, std::move(text));
  }

  bool writeFile(const std::string &path, std::string text) {
    Diagnostics failures;
    FileBatch batch(inputs_, failures);
    batch.add(path, std::move(text));
    batch.commit();
    for (Diagnostic &failure : failures.sorted())
      diagnostics_.report(std::move(failure));
    return !failures.hasErrors();
  }

  bool reportTimes() {
    std::string trace = finishTimeTrace();
    if (!invocation_.timeTrace->empty())
      return writeFile(*invocation_.timeTrace, std::move(trace));
    llvm::errs() << tabulateTimeTrace(trace);
    return true;
  }

  /// The diagnostics as --werror and -warn-error would have them.
  std::vector<Diagnostic> judged() const {
    std::vector<Diagnostic> all = diagnostics_.sorted();
    if (invocation_.warnings[Warning::IllTyped] == Level::Silent)
      std::erase_if(all, isIllTypedWarning);
    if (invocation_.warningsAreErrors)
      for (Diagnostic &diagnostic : all)
        diagnostic.severity = Severity::Error;
    return all;
  }

  bool succeeding() const {
    return !diagnostics_.hasErrors() && (!invocation_.warningsAreErrors || judged().empty());
  }

  void reportDiagnostics() const {
    const SourceSet &sources = compilation_.context.sources;
    if (invocation_.format == Format::Sarif)
      printSarif(sources, judged(), llvm::outs());
    else
      printDiagnostics(sources, judged(), llvm::errs(),
                       {usesColour(), invocation_.diagnosticLimit});
  }

  bool usesColour() const {
    if (invocation_.colour != Colour::Auto)
      return invocation_.colour == Colour::Always;
    return isOnTerminal() && environmentVariable("NO_COLOR").empty();
  }

  llvm::raw_ostream &progress() const {
    return invocation_.format == Format::Sarif ? llvm::errs() : llvm::outs();
  }

  const Invocation &invocation_;
  Compilation compilation_;
  Diagnostics &diagnostics_;
  const InputFiles inputs_;
};

void complain(const Invocation &invocation, std::string_view message) {
  llvm::errs() << fmt::format("{}: error: {}\n", nameOf(invocation.command),
                              escapeControls(message));
}

int printFolder(const Invocation &invocation, const std::string &folder) {
  if (folder.empty()) {
    complain(invocation, missingInstallation);
    return InputError;
  }
  llvm::outs() << folder << "\n";
  return Success;
}

int dispatch(const Invocation &invocation) {
  switch (*invocation.action) {
  case Action::Help: llvm::outs() << helpText(invocation.command); return Success;
  case Action::Version:
    llvm::outs() << nameOf(invocation.command) << " " KC_VERSION "\n";
    return Success;
  case Action::LocateInclude:
    return printFolder(invocation, locateInstallation(invocation.program).include);
  case Action::LocateLibrary:
    return printFolder(invocation, locateInstallation(invocation.program).library);
  case Action::LanguageServer: return lsp::serve(invocation.compile);
  default: break;
  }
  auto job = std::make_unique<Job>(invocation);
  const int status = job->run();
  llvm::BuryPointer(std::move(job));
  return status;
}

} // namespace

int run(const Invocation &invocation) {
  if (!invocation.errors.empty()) {
    for (const std::string &error : invocation.errors)
      complain(invocation, error);
    llvm::errs() << fmt::format("Run `{} --help` for the options.\n", nameOf(invocation.command));
    return UsageError;
  }
  if (invocation.analysisLimit)
    AnalysisLimit::cap = *invocation.analysisLimit;
  const int status = dispatch(invocation);
  llvm::outs().flush();
  if (!llvm::outs().has_error())
    return status;
  complain(invocation, "cannot write to standard output: " + llvm::outs().error().message());
  llvm::outs().clear_error();
  return InputError;
}

} // namespace kc::driver
