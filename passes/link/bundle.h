// Gives each declaration its file, prefix and visibility, as KaRaMeL's bundles do.
#pragma once

#include "ast/support/context.h"
#include "ast/surface/program.h"

namespace kc {

struct LinkOptions {
  /// As written after `--bundle`.
  std::vector<std::string> bundles;
};

void applyBundles(surface::Program &program, const LinkOptions &options, Context &context);

} // namespace kc
