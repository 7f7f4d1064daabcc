#include "ast/ir/printer.h"
#include "ast/support/parallel.h"
#include "driver/compilation.h"
#include "driver/diagnostic_printer.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

using namespace kc;

static int run(llvm::ArrayRef<const char *> words) {
  driver::Compilation compilation({});
  driver::CompileOptions &options = compilation.options;
  std::set<llvm::StringRef> flags;
  std::string folder = "out";
  unsigned unroll = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const llvm::StringRef word = words[i];
    if (word == "-o")
      folder = words[++i];
    else if (word == "--bundle")
      options.link.bundles.emplace_back(words[++i]);
    else if (word == "--unroll")
      unroll = std::stoi(words[++i]);
    else if (word.startswith("-"))
      flags.insert(word);
    else
      compilation.addFile(word.str());
  }
  options.inferConst = !flags.contains("--no-const");
  options.inferRestrict = !flags.contains("--no-restrict");
  options.optimise = !flags.contains("-O0");
  options.runtimeChecks = flags.contains("--runtime-checks");
  if (flags.contains("--dialect=checked-c"))
    options.codegen.dialect = codegen::Dialect::CheckedC;
  if (flags.contains("--verify"))
    options.verify.emplace().unroll = unroll;
  const auto good = [&] { return !compilation.context.diagnostics.hasErrors(); };
  compilation.read();
  if (good() && flags.contains("--emit-ir"))
    llvm::outs() << ir::print(compilation.surface);
  else if (good())
    compilation.analyse();
  if (good() && options.verify)
    llvm::outs() << compilation.prove();
  if (good() && flags.contains("--emit-c")) {
    compilation.transform();
    for (const codegen::OutputFile &file : compilation.emit()) {
      const std::string path = folder + "/" + file.path;
      std::error_code error = llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path));
      if (good())
        llvm::raw_fd_ostream(path, error) << file.text;
    }
  }
  driver::printDiagnostics(compilation.context, llvm::errs());
  return good() ? 0 : 1;
}

int main(int argc, const char **argv) {
  int status = 0;
  runOnLargeStack([&] { status = run({argv + 1, argv + argc}); });
  return status;
}
