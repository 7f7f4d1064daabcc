// Gives each declaration its file, prefix and visibility, as KaRaMeL's bundles do.
#pragma once

#include "ast/support/context.h"
#include "ast/surface/program.h"

#include <optional>

namespace kc {

/// Each text is one argument, as written after the flag of KaRaMeL's that the field is named for.
struct LinkOptions {
  std::vector<std::string> bundles;
  std::vector<std::string> noPrefix;
  std::vector<std::string> staticHeader;
  std::vector<std::string> library;
  std::vector<std::string> handWritten;
  std::vector<std::string> drop;
  /// F*'s library is bundled away after the user's bundles. Off for -minimal.
  bool defaultBundles = true;
  /// An extracted `M.main` is C's `main` only by -no-prefix, as in KaRaMeL.
  bool prefixMain = false;
  /// The user vouches that a library defines each buffer that it computes as a pointer, as KaRaMeL
  /// does. kc would define an array.
  bool computedBuffersArePointers = false;
};

/// What is wrong with the argument of -bundle, if anything.
std::optional<std::string> checkBundle(llvm::StringRef text);
/// The same for the flags that take a list of patterns.
std::optional<std::string> checkPatterns(llvm::StringRef text);

void applyBundles(surface::Program &program, const LinkOptions &options, Context &context);

} // namespace kc
