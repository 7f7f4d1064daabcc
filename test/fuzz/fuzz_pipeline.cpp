// A libFuzzer target: any bytes, through a reader and every pass behind it, must not crash, hang or
// trip a sanitizer.
#include "ast/ir/printer.h"
#include "driver/command/command_line.h"
#include "driver/explain/explain.h"
#include "driver/explain/suggest.h"
#include "driver/output/diagnostic_printer.h"
#include "test/fuzz/format.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace {

using namespace kc;
using driver::Action;

/// The input's length chooses among these, so that every seed and finding is a plain input file.
constexpr std::array commandLines{
    "kc --emit-c",
    "kc --emit-c -O0",
    "kc --emit-c --runtime-checks",
    "kc --emit-c --dialect checked-c",
    "kc --emit-c --c89 --alloca",
    "kc --emit-c --c++17 --bundle *",
    "kc --explain",
    "kc --explain=M --format=json",
    "kc --suggest-contracts",
    "kc --verify --emit-c --resource-limit 1 --time-limit 1",
    "kc-krml",
    "kc-krml -fnostruct-passing -goto_for_early_return -fmicrosoft -d c-calls",
    "kc-krml -fnocompound-literals -fnoanonymous-unions -static-header * -no-prefix *",
};

driver::Invocation invocationFor(size_t size, llvm::StringRef path) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(commandLines[size % commandLines.size()], words);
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

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const std::string path = fmt::format("input.{}", fuzz::inputFormat());
  const driver::Invocation invocation = invocationFor(size, path);
  driver::Compilation compilation(invocation.compile);
  compilation.addInput(
      path, llvm::MemoryBuffer::getMemBufferCopy({reinterpret_cast<const char *>(data), size}));
  compile(compilation, invocation);
  driver::printDiagnostics(compilation.context.sources, compilation.context.diagnostics.sorted(),
                           llvm::nulls());
  return 0;
}
