// From the finished core to the text of each C file.
#pragma once

#include "ast/core/program.h"
#include "ast/support/context.h"
#include "codegen/options.h"
#include "passes/facts/facts.h"

namespace kc::codegen {

struct OutputFile {
  /// Relative to the output folder.
  std::string path;
  std::string text;
};

/// Includes the runtime files that the code needs.
std::vector<OutputFile> emit(const core::Program &program, const Facts &facts,
                             const Options &options, Context &context);

} // namespace kc::codegen
