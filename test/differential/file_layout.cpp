#include "test/differential/file_layout.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace kc::differential {
namespace {

/// The modules' names, by what follows the first dot.
using Layers = std::map<std::string, std::vector<std::string>>;

void addModules(llvm::StringRef program, Layers &layers) {
  for (llvm::StringRef line : llvm::split(program, '\n')) {
    line.consume_front("@extracted ");
    if (line.consume_front("module "))
      layers[line.trim().split('.').second.str()].push_back(line.trim().str());
  }
}

} // namespace

llvm::ArrayRef<FileLayout> fileLayouts() {
  static constexpr FileLayout all[] = {{"exported", true},
                                       {"internal", false},
                                       {"merged", false, true},
                                       {"static-header", true, false, true}};
  return all;
}

std::string topModuleOf(llvm::StringRef program) {
  Layers layers;
  addModules(program, layers);
  return llvm::join(layers[""], "");
}

void arrangeFiles(llvm::ArrayRef<std::string> programs, const FileLayout &layout,
                  LinkOptions &options) {
  Layers layers;
  for (const std::string &program : programs)
    addModules(program, layers);
  for (const auto &[layer, modules] : layers) {
    const bool isTop = layer.empty();
    const std::string all = llvm::join(modules, ",");
    options.bundles.push_back(
        fmt::format("{}[rename={}]", isTop || layout.exports ? llvm::join(modules, "+") + "=" : all,
                    isTop || layout.isMerged ? "Programs" : layer));
    if (layout.hasStaticHeader && layer == "Base")
      options.staticHeader.push_back(all);
  }
}

} // namespace kc::differential
