// Writes a set of files so that a full disk or a killed run leaves each earlier file whole.
#pragma once

#include "ast/support/diagnostic.h"
#include "driver/output/input_files.h"

#include <llvm/ADT/StringSet.h>

namespace kc::driver {

/// Every file is first written in full under a hidden name, and only then are they all renamed.
/// One that already has the right contents is not touched.
class FileBatch {
public:
  FileBatch(const InputFiles &inputs, Diagnostics &diagnostics)
      : inputs_(inputs), diagnostics_(diagnostics) {}

  /// For a path that the user chose.
  void add(std::string path, std::string text);
  /// For a name that came from the input, and so must be kept inside the folder.
  void addInside(llvm::StringRef folder, llvm::StringRef name, std::string text);
  std::vector<std::string> paths() const;

  /// Writes nothing if there has been an error. Reports its own failures.
  void commit();

private:
  struct File {
    std::string path;
    std::string text;
    /// Where the new contents wait, if they differ from the old.
    std::string draft;
  };
  void writeDraft(File &file, size_t index);
  void fail(llvm::StringRef path, llvm::StringRef reason);

  const InputFiles &inputs_;
  Diagnostics &diagnostics_;
  std::vector<File> files_;
  llvm::StringSet<> taken_;
};

} // namespace kc::driver
