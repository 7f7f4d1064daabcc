// The files of this folder, as they are built into the binary.
#pragma once

#include <span>
#include <string_view>

namespace kc::runtime {

struct File {
  /// Relative to runtime/, as in `prelude/option.ir`.
  std::string_view path;
  /// Followed by a NUL.
  std::string_view text;
};

/// Sorted by path.
std::span<const File> files();

} // namespace kc::runtime
