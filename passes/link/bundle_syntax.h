// The arguments of -bundle and of the flags that take patterns.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace kc::link {

/// `A.B` as it stands in the names of files and in C.
std::string underscored(llvm::StringRef module);

/// `A.B`, `A.*`, `*` or `A.B.f`.
struct Pattern {
  /// With its dots; empty for `*`.
  std::string module;
  /// The same, underscored.
  std::string file;
  bool endsInStar = false;
  /// Empty unless it names one declaration.
  std::string declaration;

  /// For -bundle and -library, where `A.*` leaves out `A`.
  bool matchesFile(llvm::StringRef name) const;
  /// For -no-prefix and -static-header, where `A.*` takes in `A`.
  bool matchesPath(llvm::StringRef path) const;
};
using Patterns = std::vector<Pattern>;

/// `[Api1+Api2=]pattern,...[[attribute,...]]`
struct Bundle {
  std::string text;
  Patterns apis;
  Patterns patterns;
  std::string file;
  bool renamesPrefix = false;
};

llvm::Expected<Patterns> parsePatterns(llvm::StringRef text);
llvm::Expected<Bundle> parseBundle(llvm::StringRef text);

} // namespace kc::link
