#include "driver/diagnostic_printer.h"

namespace kc::driver {

void printDiagnostics(const Context &context, llvm::raw_ostream &out) {
  for (const Diagnostic &d : context.diagnostics.sorted())
    out << context.sources.describe(d.range)
        << (d.severity == Severity::Error ? ": error: " : ": warning: ") << d.message << " ["
        << nameOf(d.kind) << "]\n";
}

} // namespace kc::driver
