#include "test/differential/compile_c.h"

#include "passes/eval/fold_globals.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <fstream>

namespace kc::differential {
namespace {

constexpr const char *warnings =
    "-std=c11 -Wall -Wextra -Wpedantic -Wcast-qual -Wshadow -Wconversion -Werror";

std::string moduleOf(llvm::StringRef program) {
  return program.split("module ").second.split('\n').first.trim().str();
}

/// What world.c needs to find the programs.
std::string programList(llvm::ArrayRef<std::string> modules, bool hasStartUp) {
  std::string declarations = hasStartUp ? "void krmlinit_globals(void);\n" : "";
  std::string entries;
  for (const std::string &module : modules) {
    declarations += fmt::format("void {}_run(void);\n", module);
    entries += fmt::format("{}_run, ", module);
  }
  return fmt::format("#include \"" KC_DIFFERENTIAL_DIR "/world.c\"\n{}"
                     "void start_up(void) {{ {} }}\nvoid (*const programs[])(void) = {{ {}0 }};\n",
                     declarations, hasStartUp ? "krmlinit_globals();" : "", entries);
}

class Folder {
public:
  Folder() { llvm::sys::fs::createUniqueDirectory("kc-differential", path_); }
  ~Folder() { llvm::sys::fs::remove_directories(path_); }

  std::string path(llvm::StringRef name = "") const { return (path_ + "/" + name).str(); }

  void write(llvm::StringRef name, const std::string &text) const {
    llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path(name)));
    std::ofstream(path(name)) << text;
  }

  /// Returns whether it succeeded. `output` gets all that it printed.
  bool execute(const std::vector<std::string> &command, std::string &output) const {
    const std::string log = path("log");
    llvm::sys::fs::remove(log);
    const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command[0]);
    const std::vector<llvm::StringRef> words(command.begin(), command.end());
    output = "cannot find " + command[0];
    if (!program)
      return false;
    const int status = llvm::sys::ExecuteAndWait(
        *program, words, {}, {llvm::StringRef(), llvm::StringRef(log), llvm::StringRef(log)});
    if (const auto printed = llvm::MemoryBuffer::getFile(log))
      output = (*printed)->getBuffer().str();
    return status == 0;
  }

private:
  llvm::SmallString<64> path_;
};

/// Named after its flag, so that shrinking keeps to one warning.
Verdict refusal(llvm::StringRef output) {
  const llvm::StringRef error = output.substr(output.find("error"));
  const llvm::StringRef flag = error.split('\n').first.rsplit('[').second.split(']').first;
  return Verdict::failure(fmt::format("c-refused{} {}", flag.str(), error.take_front(600).str()));
}

} // namespace

llvm::ArrayRef<Toolchain> toolchains() {
  static constexpr Toolchain all[] = {
      {"gcc-O0", "gcc", "-O0"},
      {"clang-O3", "clang", "-O3"},
      {"clang-sanitized", "clang", "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"},
      {"gcc-O3", "gcc", "-O3"},
      {"clang-O0", "clang", "-O0"},
      {"gcc-sanitized", "gcc", "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"},
      {"gcc-O2", "gcc", "-O2"},
  };
  return all;
}

Verdict checkC(llvm::ArrayRef<Sample> samples, const Settings &settings,
               const Toolchain &toolchain) {
  std::vector<std::string> programs;
  std::vector<std::string> modules;
  for (const Sample &sample : samples) {
    programs.push_back(sample.program);
    modules.push_back(moduleOf(sample.program));
  }
  driver::CompileOptions options{.optimise = settings.optimise};
  options.link.bundles.push_back(llvm::join(modules, "+") + "=[rename=Programs]");
  options.codegen.purityAttributes = settings.optimise;
  driver::Compilation compilation(options);
  analyse(compilation, programs);
  if (compilation.context.diagnostics.hasErrors())
    return Verdict::failure("together " + describeErrors(compilation.context));
  compilation.transform();

  const Folder folder;
  std::vector<std::string> command{
      toolchain.compiler, "-I", folder.path(), "-o", folder.path("run"), folder.path("main.c")};
  folder.write("main.c", programList(modules, findStartUp(compilation.core) != nullptr));
  for (const codegen::OutputFile &file : compilation.emit()) {
    folder.write(file.path, file.text);
    if (file.path.ends_with(".c"))
      command.push_back(folder.path(file.path));
  }
  for (const char *flags : {warnings, toolchain.flags})
    for (const llvm::StringRef flag : llvm::split(flags, ' '))
      command.push_back(flag.str());

  std::string output;
  if (!folder.execute(command, output))
    return refusal(output);
  // An early return may leave a heap buffer behind.
  if (!folder.execute({"env", "ASAN_OPTIONS=detect_leaks=0", "timeout", "60", folder.path("run")},
                      output))
    return Verdict::failure("c-crash " +
                            llvm::StringRef(output).ltrim("0123456789\n").take_front(600).str());
  llvm::StringRef lines = output;
  for (size_t i = 0; i < samples.size(); ++i) {
    const auto [line, rest] = lines.split('\n');
    if (line != std::to_string(samples[i].trace))
      return Verdict::failure(
          fmt::format("c-result of {} differs from the evaluator's", modules[i]));
    lines = rest;
  }
  return {};
}

} // namespace kc::differential
