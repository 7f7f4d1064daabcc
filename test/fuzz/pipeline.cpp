#include "test/fuzz/pipeline.h"

#include "ast/ir/printer.h"
#include "driver/command/command_line.h"
#include "driver/explain/explain.h"
#include "driver/explain/suggest.h"
#include "driver/output/diagnostic_printer.h"

#include <llvm/ADT/StringExtras.h>

namespace kc::fuzz {
namespace {

using driver::Action;

driver::Invocation invocationFor(llvm::StringRef commandLine, llvm::StringRef path) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(commandLine, words);
  words.push_back(path);
  const driver::Command command = driver::commandNamed(words.front());
  words.erase(words.begin());
  driver::Invocation invocation = driver::parseCommandLine(command, words);
  assert(invocation.errors.empty());
  return invocation;
}

void compile(driver::Compilation &compilation, const driver::Invocation &invocation) {
  const Diagnostics &diagnostics = compilation.context.diagnostics;
  compilation.read();
  if (!diagnostics.hasErrors())
    ir::print(compilation.surface);
  // The language server goes on after a syntax error.
  compilation.analyse();
  if (compilation.options.verify && compilation.canProve())
    compilation.prove();
  if (diagnostics.hasErrors())
    return;
  if (invocation.action == Action::Explain) {
    driver::explain(compilation, invocation.explainName, invocation.format == driver::Format::Json);
  } else if (invocation.action == Action::SuggestContracts) {
    driver::suggestContracts(compilation);
  } else {
    compilation.transform();
    if (!diagnostics.hasErrors())
      compilation.emit();
  }
}

} // namespace

bool compiles(llvm::StringRef commandLine, llvm::StringRef bytes, llvm::StringRef suffix) {
  const std::string path = "input." + suffix.str();
  const driver::Invocation invocation = invocationFor(commandLine, path);
  driver::Compilation compilation(invocation.compile);
  compilation.addInput(path, llvm::MemoryBuffer::getMemBufferCopy(bytes));
  compile(compilation, invocation);
  driver::printDiagnostics(compilation.context.sources, compilation.context.diagnostics.sorted(),
                           llvm::nulls());
  return !compilation.context.diagnostics.hasErrors();
}

} // namespace kc::fuzz
