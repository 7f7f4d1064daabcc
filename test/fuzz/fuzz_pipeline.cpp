// A libFuzzer target: any bytes, through a reader and every pass behind it, must not crash, hang or
// trip a sanitizer. $KC_FUZZ_FORMAT chooses the reader: ir (the default), krml or json.
#include "ast/ir/printer.h"
#include "driver/compilation.h"
#include "driver/output/diagnostic_printer.h"

#include <cstdlib>

namespace {

using namespace kc;

/// The options follow from the length, so that every seed is a plain input file.
driver::CompileOptions optionsFor(size_t size) {
  driver::CompileOptions options;
  switch (size % 8) {
  case 0: options.optimise = false; break;
  case 1: options.runtimeChecks = options.facts.accessBounds = true; break;
  case 2:
    options.codegen.dialect = codegen::Dialect::CheckedC;
    options.facts.localExtents = true;
    break;
  case 3: options.lowering.skipUnusedErrors = true; break;
  case 4: options.codegen.passStructs = options.codegen.compoundLiterals = false; break;
  default: break;
  }
  return options;
}

void compile(driver::Compilation &compilation) {
  const Diagnostics &diagnostics = compilation.context.diagnostics;
  compilation.read();
  if (!diagnostics.hasErrors())
    ir::print(compilation.surface);
  // The language server goes on after a syntax error.
  compilation.analyse();
  if (diagnostics.hasErrors())
    return;
  compilation.transform();
  if (!diagnostics.hasErrors())
    compilation.emit();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *format = std::getenv("KC_FUZZ_FORMAT");
  const llvm::StringRef bytes(reinterpret_cast<const char *>(data), size);
  driver::Compilation compilation(optionsFor(size));
  compilation.addInput(std::string("input.") + (format ? format : "ir"),
                       llvm::MemoryBuffer::getMemBufferCopy(bytes));
  compile(compilation);
  driver::printDiagnostics(compilation.context.sources, compilation.context.diagnostics.sorted(),
                           llvm::nulls());
  return 0;
}
