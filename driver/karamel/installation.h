// Finds the KaRaMeL-compatible runtime from where the program is, so that a prefix can move.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace kc::driver {

/// A folder is empty where it was not found.
struct Installation {
  /// Holds krmllib.h. $KRML_INCLUDEDIR overrides it.
  std::string include;
  /// Holds dist/minimal and dist/generic. $KRML_LIBDIR overrides it.
  std::string library;
};

Installation locateInstallation(llvm::StringRef program);

constexpr std::string_view missingInstallation =
    "cannot find the runtime in lib/kc beside or above the program; install it, or set "
    "KRML_INCLUDEDIR and KRML_LIBDIR";

/// Empty where the variable is not set.
std::string environmentVariable(const char *name);

} // namespace kc::driver
