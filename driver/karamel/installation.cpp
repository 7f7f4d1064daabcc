#include "driver/karamel/installation.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

namespace kc::driver {
namespace {

std::string locate(llvm::StringRef program, const char *variable, llvm::StringRef name) {
  if (std::string chosen = environmentVariable(variable); !chosen.empty())
    return chosen;
  // The build folder has lib/ beside the program, and a prefix has it beside bin/.
  const llvm::StringRef beside = llvm::sys::path::parent_path(program);
  for (const llvm::StringRef root : {beside, llvm::sys::path::parent_path(beside)})
    if (std::string folder = (root + "/lib/kc/" + name).str(); llvm::sys::fs::is_directory(folder))
      return folder;
  return "";
}

} // namespace

Installation locateInstallation(llvm::StringRef program) {
  return {locate(program, "KRML_INCLUDEDIR", "include"), locate(program, "KRML_LIBDIR", "krmllib")};
}

std::string environmentVariable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

} // namespace kc::driver
