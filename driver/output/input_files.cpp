#include "driver/output/input_files.h"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>

namespace kc::driver {

InputFiles::InputFiles(llvm::ArrayRef<std::string> paths) {
  for (const std::string &path : paths) {
    llvm::sys::fs::file_status status;
    const std::error_code error =
        path == "-" ? llvm::sys::fs::status(0, status) : llvm::sys::fs::status(path, status);
    // A terminal may well be both read and written.
    if (!error && llvm::sys::fs::is_regular_file(status))
      files_.insert(status.getUniqueID());
  }
}

bool InputFiles::refuse(const std::string &output, Diagnostics &diagnostics) const {
  llvm::sys::fs::UniqueID file;
  if (llvm::sys::fs::getUniqueID(output, file) || !files_.contains(file))
    return false;
  diagnostics.error(DiagnosticKind::Output, {},
                    fmt::format("cannot write {}: it is an input of this run", output));
  return true;
}

} // namespace kc::driver
