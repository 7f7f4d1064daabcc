#include "codegen/runtime_files.h"

#include "ast/support/text.h"
#include "runtime/embedded.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace kc::codegen {
namespace {

const runtime::File *findEmbedded(llvm::StringRef folder, llvm::StringRef name) {
  const std::string path = (folder + name).str();
  for (const runtime::File &file : runtime::files())
    if (file.path == path)
      return &file;
  return nullptr;
}

void addIncluded(llvm::StringRef text, std::vector<llvm::StringRef> &headers) {
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (!line.consume_front("#"))
      continue;
    line = line.ltrim();
    if (line.consume_front("include \""))
      headers.push_back(line.split('"').first);
  }
}

} // namespace

bool isRuntimeStem(llvm::StringRef stem) {
  const std::string name = stem.lower() + ".h";
  return (startsWith(name, "kc") || name == "krmllib.h") && findEmbedded("include/", name);
}

std::vector<OutputFile> runtimeFilesFor(std::vector<llvm::StringRef> headers) {
  std::vector<OutputFile> files;
  const auto add = [&](llvm::StringRef folder, const std::string &name) {
    if (const runtime::File *file = findEmbedded(folder, name)) {
      files.push_back({name, std::string(file->text)});
      addIncluded(file->text, headers);
    }
  };
  llvm::StringSet<> seen;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (size_t i = 0; i < headers.size(); ++i) {
    const llvm::StringRef header = headers[i];
    if (!seen.insert(header).second)
      continue;
    add("include/", header.str());
    add("lib/", header.rsplit('.').first.str() + ".c");
  }
  return files;
}

} // namespace kc::codegen
