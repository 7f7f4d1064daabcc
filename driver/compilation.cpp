#include "driver/compilation.h"

#include "ast/core/printer.h"
#include "ast/ir/parser.h"
#include "ast/krml/reader.h"
#include "ast/support/limits.h"
#include "ast/support/parallel.h"
#include "driver/prelude.h"
#include "passes/checks/pure_formulas.h"
#include "passes/checks/runtime_checks.h"
#include "passes/contracts/normalise.h"
#include "passes/eval/fold_globals.h"
#include "passes/link/placement.h"
#include "passes/optimise/optimise.h"
#include "passes/qualifiers/const_placement.h"
#include "passes/qualifiers/restrict_inference.h"
#include "passes/tidy/tail_calls.h"
#include "passes/tidy/tidy.h"
#include "passes/trace/call_trace.h"

#include <fmt/format.h>
#include <llvm/Support/TimeProfiler.h>

namespace kc::driver {
namespace {

template <typename Pass>
auto timed(llvm::StringRef name, Pass &&pass) {
  const llvm::TimeTraceScope scope(name);
  return pass();
}

} // namespace

bool losesCode(const Diagnostic &diagnostic) {
  return diagnostic.severity == Severity::Error && diagnostic.kind != DiagnosticKind::Modifies &&
         diagnostic.kind != DiagnosticKind::Aliasing;
}

void Compilation::addFile(const std::string &path) {
  auto contents = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (contents)
    return addInput(path == "-" ? "<stdin>" : path, std::move(*contents));
  context.diagnostics.error(DiagnosticKind::Input, {},
                            fmt::format("cannot read {}: {}", path, contents.getError().message()));
}

void Compilation::addInput(const std::string &path, std::unique_ptr<llvm::MemoryBuffer> contents) {
  if (SourceFile *file = context.sources.add(path, std::move(contents)))
    return inputs_.push_back(file);
  context.diagnostics.error(DiagnosticKind::Limit, {},
                            fmt::format("with {}, the input passes the limit of {} MiB", path,
                                        limits::totalInputBytes >> 20));
}

void Compilation::read() {
  const llvm::TimeTraceScope scope("read");
  size_t bytes = 0;
  for (const SourceFile *input : inputs_)
    bytes += input->text().size();

  constexpr size_t worthThreads = 200'000;
  std::vector<std::vector<surface::Module>> modules(inputs_.size());
  forEachInParallel(inputs_.size(), bytes < worthThreads ? SIZE_MAX : 2, [&](size_t i, unsigned) {
    SourceFile &file = *inputs_[i];
    const bool extracted = file.path().ends_with(".krml") || file.path().ends_with(".json");
    modules[i] = extracted ? krml::read(file, context, surface.arenas)
                           : ir::parse(file, context, surface.arenas);
  });
  for (std::vector<surface::Module> &ofFile : modules)
    std::ranges::move(ofFile, std::back_inserter(surface.modules));
  addPrelude(surface, context);
}

void Compilation::analyse() {
  timed("bundle", [&] { applyBundles(surface, options.link, context); });
  timed("type and lower", [&] { lowerProgram(surface, core, options.lowering, context); });
  finished(Pass::Lower);
  timed("normalise contracts", [&] { normaliseContracts(core, context); });
  finished(Pass::Contracts);
  timed("fold globals", [&] { foldGlobals(core, context, options.verify.has_value()); });
  finished(Pass::Fold);
  if (options.traceCalls)
    traceCalls(core, context);
  timed("place", [&] { placeDeclarations(core); });
  facts = timed("analyse pointers", [&] { return analysePointers(core, context, options.facts); });
  checkFormulasArePure(core, context);
  finished(Pass::Facts);
}

bool Compilation::canProve() const {
  return llvm::none_of(context.diagnostics.sorted(), losesCode);
}

std::string Compilation::prove() {
  verify::Result result =
      timed("verify", [&] { return verify::verifyProgram(core, facts, *options.verify, context); });
  options.codegen.assumes64Bits = result.assumes64Bits || !result.measuredTypes.empty();
  options.codegen.measuredTypes = std::move(result.measuredTypes);
  return std::move(result.summary);
}

void Compilation::transform() {
  qualify();
  finish();
}

void Compilation::qualify() {
  timed("tail calls", [&] { turnTailCallsIntoLoops(core, facts); });
  finished(Pass::TailCalls);
  if (options.inferRestrict)
    timed("infer restrict", [&] { inferRestrict(core, facts); });
  finished(Pass::Restrict);
}

void Compilation::finish() {
  if (options.runtimeChecks)
    timed("runtime checks", [&] { addRuntimeChecks(core, facts, context); });
  finished(Pass::Checks);
  timed("tidy", [&] { tidy(core); });
  finished(Pass::Tidy);
  if (options.optimise)
    timed("optimise", [&] { optimise(core, facts, context, options.inferRestrict); });
  finished(Pass::Optimise);
  timed("place", [&] { placeDeclarations(core); });
  timed("place const", [&] { placeConst(core, options.inferConst); });
  finished(Pass::Const);
}

void Compilation::finished(Pass pass) {
  if (options.dumpAfter == pass)
    dump = core::dump(core);
  if (!options.checkCore || context.diagnostics.hasErrors())
    return;
  if (const auto found =
          timed("check core", [&] { return findMalformation(core, stageAfter(pass)); }))
    context.diagnostics.error(DiagnosticKind::Internal, found->range,
                              fmt::format("kc's pass `{}` left the program malformed: {}",
                                          passNames[static_cast<size_t>(pass)].str(),
                                          found->message));
}

std::vector<codegen::OutputFile> Compilation::emit() {
  return timed("emit C", [&] { return codegen::emit(core, facts, options.codegen, context); });
}

} // namespace kc::driver
