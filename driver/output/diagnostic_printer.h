// Diagnostics as a terminal shows them: `file:line:column: error: message [kind]`, then the source
// line and a caret.
#pragma once

#include "ast/support/diagnostic.h"

#include <llvm/Support/raw_ostream.h>

namespace kc::driver {

struct DiagnosticStyle {
  bool colour = false;
  /// The most diagnostics to show, errors before warnings; 0 shows all.
  size_t limit = 100;
};

void printDiagnostics(const SourceSet &sources, std::vector<Diagnostic> diagnostics,
                      llvm::raw_ostream &out, const DiagnosticStyle &style = {});

/// Each at the place to mark: a fault of arithmetic sits on its operator.
std::vector<Diagnostic> movedToOperators(const SourceSet &sources,
                                         std::vector<Diagnostic> diagnostics);

/// `text` on one line, with whatever a terminal would act on or hide written as `<U+001B>`.
std::string escapeControls(llvm::StringRef text);

/// The number of Unicode characters in UTF-8 text.
size_t countCharacters(llvm::StringRef text);

} // namespace kc::driver
