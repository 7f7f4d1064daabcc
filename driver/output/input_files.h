// Keeps a run from writing over a file that it reads.
#pragma once

#include "ast/support/diagnostic.h"

#include <llvm/Support/FileSystem/UniqueID.h>

#include <set>

namespace kc::driver {

/// Files are told apart by their identity, so another spelling of a path, or a link, is found too.
class InputFiles {
public:
  /// `-` is standard input.
  explicit InputFiles(llvm::ArrayRef<std::string> paths);

  /// Reports an error if `output` is one of them.
  bool refuse(const std::string &output, Diagnostics &diagnostics) const;

private:
  std::set<llvm::sys::fs::UniqueID> files_;
};

} // namespace kc::driver
