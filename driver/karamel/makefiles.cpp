#include "driver/karamel/makefiles.h"

#include "driver/karamel/c_constants.h"
#include "passes/eval/fold_globals.h"
#include "runtime/embedded.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace kc::driver {
namespace {

/// Means only itself to the shell, and in the value of a variable to make.
bool isPlain(llvm::StringRef word, llvm::StringRef punctuation) {
  return llvm::all_of(word, [&](char c) {
    return llvm::isAlnum(c) || !llvm::isASCII(c) || punctuation.contains(c);
  });
}

/// A makefile with a word that make cannot hold stops with an error. The run itself goes on, since
/// few builds read the file.
std::string refusal(std::string_view variable) {
  return fmt::format("$(error A word of {} has a character that make cannot hold)\n", variable);
}

std::string fileList(std::string_view variable, std::vector<std::string> files) {
  if (!llvm::all_of(files, [](const std::string &file) { return isPlain(file, "+,-./@_"); }))
    return refusal(variable);
  llvm::sort(files);
  return fmt::format("{}={}\n", variable, llvm::join(files, " "));
}

std::string flagList(std::string_view variable, llvm::ArrayRef<std::string> flags) {
  const std::string words = llvm::join(llvm::map_range(flags, quoteForShell), " ");
  if (words.find('\n') != std::string::npos || words.find("\\#") != std::string::npos)
    return refusal(variable);
  std::string line = fmt::format("{}=", variable);
  for (const char c : words)
    line += c == '$' ? "$$" : c == '#' ? "\\#" : std::string(1, c);
  return line + "\n";
}

std::string makefileInclude(const BuildOptions &build, llvm::ArrayRef<codegen::OutputFile> files) {
  std::vector<std::string> sources;
  std::vector<std::string> headers;
  for (const codegen::OutputFile &file : files)
    if (file.path.ends_with(".c"))
      sources.push_back(file.path);
    else if (file.path.ends_with(".h"))
      headers.push_back(file.path);
  return fileList("USER_TARGET", {build.target}) + flagList("USER_CFLAGS", build.compilerFlags) +
         fileList("USER_C_FILES", build.sources) + fileList("ALL_C_FILES", std::move(sources)) +
         fileList("ALL_H_FILES", std::move(headers));
}

void addEmbedded(const std::string &name, std::vector<codegen::OutputFile> &files) {
  const auto embedded = runtime::files();
  const auto file = std::ranges::find(embedded, "make/" + name, &runtime::File::path);
  files.push_back({name, std::string(file->text)});
}

} // namespace

void addIdleStartUp(const Compilation &compilation, std::vector<codegen::OutputFile> &files) {
  if (findStartUp(compilation.core) || !karamelNeedsStartUp(compilation.surface, compilation.core))
    return;
  addEmbedded("krmlinit.h", files);
  addEmbedded("krmlinit.c", files);
}

void addBuildFiles(const BuildOptions &build, std::vector<codegen::OutputFile> &files) {
  if (build.makefiles) {
    files.push_back({"Makefile.include", makefileInclude(build, files)});
    addEmbedded("Makefile.basic", files);
  }
}

std::string quoteForShell(llvm::StringRef word) {
  if (!word.empty() && isPlain(word, "%+,-./:=@_"))
    return word.str();
  return "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

} // namespace kc::driver
