#include "test/differential/compile_c.h"

#include "ast/support/text.h"
#include "passes/eval/fold_globals.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include <fstream>

namespace kc::differential {
namespace {

constexpr const char *warnings = "-Wall -Wextra -Wpedantic -Wcast-qual -Wshadow -Wconversion";

std::string moduleOf(const Sample &sample) {
  return llvm::StringRef(sample.program).split("module ").second.split('\n').first.trim().str();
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

/// The module of the last definition that starts in these lines of C.
llvm::StringRef lastModuleIn(llvm::ArrayRef<llvm::StringRef> lines) {
  static const llvm::Regex definition("^[A-Za-z][^(]*(P[0-9]+)_[^ ]*\\(");
  llvm::SmallVector<llvm::StringRef> groups;
  for (const llvm::StringRef line : llvm::reverse(lines))
    if (definition.match(line, &groups))
      return groups[1];
  return "?";
}

/// A line for each diagnostic. It starts with the flag, so that shrinking keeps to one warning.
std::string describeDiagnostics(llvm::StringRef output, llvm::StringRef source) {
  llvm::SmallVector<llvm::StringRef> sourceLines;
  source.split(sourceLines, '\n');
  std::string text;
  for (const llvm::StringRef line : llvm::split(output, '\n')) {
    if (!line.contains("warning: ") && !line.contains("error: "))
      continue;
    unsigned number = 0;
    line.split("Programs.c:").second.consumeInteger(10, number);
    const llvm::StringRef flag = line.rsplit(" [-W").second.split(']').first;
    text += fmt::format(
        "c-{} {} in `{}` of {}\n", flag.empty() ? "refused" : flag.str(),
        line.split(": ").second.str(),
        number ? sourceLines[number - 1].trim().str() : line.split(": ").first.str(),
        lastModuleIn(llvm::ArrayRef<llvm::StringRef>(sourceLines).take_front(number)).str());
  }
  return text;
}

std::string compareTraces(llvm::ArrayRef<Sample> samples, llvm::StringRef output) {
  std::string text;
  for (const Sample &sample : samples) {
    const auto [line, rest] = output.split('\n');
    uint64_t trace = 0;
    if (line.getAsInteger(10, trace))
      return text + fmt::format("c-crash `{}` in {}\n", output.ltrim("=\n").split('\n').first.str(),
                                moduleOf(sample));
    if (trace != sample.trace)
      text += fmt::format("c-result differs from the evaluator's in {}\n", moduleOf(sample));
    output = rest;
  }
  return text;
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

llvm::ArrayRef<Flavour> flavours() {
  static constexpr Flavour all[] = {
      {"default", ""},
      // Even in this C, kc needs `bool` and 64-bit literals.
      {"c89", "--c89", "-std=c89 -Wno-long-long -Wno-c99-extensions"},
      {"O0", "-O0"},
      {"c++20", "--c++", "-xc++ -std=c++20"},
      {"default", ""},
      {"by-reference", "-fnostruct-passing -falloca -fnoshort-names"},
      {"one-return", "-fnoshort-enums -goto_for_early_return -finitialize-locals -fnoshort-names"},
      {"checked", "--runtime-checks"},
      {"default", ""},
      {"hoisted", "-fnocompound-literals -fhoist-locals -fnoanonymous-unions", "-std=c99"},
      {"c++17", "-fc++17-compat -fnostruct-passing -goto_for_early_return -fnoshort-names",
       "-xc++ -std=c++17"},
      {"builtin-u128", "-fbuiltin-uint128 -fcast-allocations -fnoshort-names"},
      {"unqualified", "--no-const --no-restrict", "-std=c11 -DKRML_VERIFIED_UINT128"},
  };
  return all;
}

Verdict checkC(llvm::ArrayRef<Sample> samples, const Flavour &flavour, const Toolchain &toolchain) {
  std::vector<std::string> programs;
  std::vector<std::string> modules;
  for (const Sample &sample : samples) {
    programs.push_back(sample.program);
    modules.push_back(moduleOf(sample));
  }
  const bool isKaramel = startsWith(llvm::StringRef(flavour.kcFlags), "-f");
  driver::Compilation compilation(
      optionsOf({.flags = fmt::format("{} {} {}=[rename=Programs]", flavour.kcFlags,
                                      isKaramel ? "-bundle" : "--bundle", llvm::join(modules, "+")),
                 .command = isKaramel ? driver::Command::Karamel : driver::Command::Kc}));
  analyse(compilation, programs);
  std::vector<codegen::OutputFile> files;
  if (!compilation.context.diagnostics.hasErrors()) {
    compilation.transform();
    files = compilation.emit();
  }
  if (compilation.context.diagnostics.hasErrors())
    return Verdict::failure("together " + describeErrors(compilation.context));

  const Folder folder;
  std::string calls = findStartUp(compilation.core) ? "krmlinit_globals();\n" : "";
  folder.write("krmlinit.h", "");
  for (const std::string &module : modules)
    calls += fmt::format("run({}_run);\n", module);
  folder.write("calls.h", calls);
  const bool isCxx = llvm::StringRef(flavour.language).contains("c++");
  const char *cxxCompiler = llvm::StringRef(toolchain.compiler) == "gcc" ? "g++" : "clang++";
  llvm::SmallVector<llvm::StringRef> flags;
  for (const char *some :
       {isCxx ? cxxCompiler : toolchain.compiler, toolchain.flags, warnings, flavour.language})
    llvm::SplitString(some, flags);
  std::vector<std::string> command(flags.begin(), flags.end());
  command.insert(command.end(), {"-I", folder.path(), "-o", folder.path("run"),
                                 std::string(KC_DIFFERENTIAL_DIR) + "/world.c"});
  llvm::StringRef source;
  for (const codegen::OutputFile &file : files) {
    folder.write(file.path, file.text);
    if (file.path.ends_with(".c") && file.path != "World.c")
      command.push_back(folder.path(file.path));
    if (file.path == "Programs.c")
      source = file.text;
  }

  std::string output;
  const bool isBuilt = folder.execute(command, output);
  std::string faults = describeDiagnostics(output, source);
  if (!isBuilt)
    return Verdict::failure(faults.empty() ? "c-refused " + output : faults);
  // An early return may leave a heap buffer behind.
  folder.execute({"env", "ASAN_OPTIONS=detect_leaks=0", "timeout", "60", folder.path("run")},
                 output);
  faults.insert(0, compareTraces(samples, output));
  return faults.empty() ? Verdict() : Verdict::failure(faults);
}

} // namespace kc::differential
