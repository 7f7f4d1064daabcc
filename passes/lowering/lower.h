// Types the surface program and lowers it to the core.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"
#include "ast/surface/program.h"
#include "passes/typing/references.h"

namespace kc {

struct LoweringOptions {
  /// Where to record what each name refers to, for the editor.
  std::vector<Reference> *references = nullptr;
  /// An extracted declaration that has an error, and that nothing uses, is left out with a warning.
  bool skipUnusedErrors = false;
};

/// After an error the core is still well formed: a function whose body is at fault is External.
void lowerProgram(const surface::Program &source, core::Program &core,
                  const LoweringOptions &options, Context &context);

} // namespace kc
