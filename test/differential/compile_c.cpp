#include "test/differential/compile_c.h"

#include "ast/support/text.h"
#include "passes/eval/fold_globals.h"
#include "test/differential/families.h"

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
constexpr unsigned millisecondsToRun = 5000;
constexpr unsigned millisecondsIfEndless = 20;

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

/// The lines of the file that a diagnostic is in, up to its own. None if that is not kc's.
llvm::SmallVector<llvm::StringRef> linesUpTo(llvm::StringRef diagnostic, const Folder &folder,
                                             llvm::ArrayRef<codegen::OutputFile> files) {
  llvm::SmallVector<llvm::StringRef> lines;
  unsigned number = 0;
  for (const codegen::OutputFile &file : files)
    if (diagnostic.consume_front(folder.path(file.path) + ":") &&
        !diagnostic.consumeInteger(10, number))
      llvm::StringRef(file.text).split(lines, '\n');
  lines.resize(number);
  return lines;
}

/// Whether docs/generated-c.md lists it among the warnings that right code can draw.
bool isKnownWarning(llvm::StringRef flag, llvm::StringRef message, llvm::StringRef code,
                    const Toolchain &toolchain) {
  flag = flag.rtrim('=');
  // An overlap test guards the call of such a worker.
  if (flag == "restrict")
    return code.contains("_apart(");
  if (flag == "array-bounds" && message.contains("past the last possible element"))
    return true;
  if (startsWith(flag, "tautological-") || flag == "type-limits" || flag == "bool-compare")
    return true;
  constexpr llvm::StringLiteral ofGcc[] = {"array-bounds",      "maybe-uninitialized",
                                           "stringop-overflow", "conversion",
                                           "sign-conversion",   "dangling-pointer"};
  return llvm::StringRef(toolchain.compiler) == "gcc" && llvm::is_contained(ofGcc, flag);
}

/// A line for each diagnostic but the known warnings, which it counts. It starts with the flag, so
/// that shrinking keeps to one warning.
std::string describeDiagnostics(llvm::StringRef output, const Folder &folder,
                                llvm::ArrayRef<codegen::OutputFile> files,
                                const Toolchain &toolchain, uint64_t &knownWarnings) {
  std::string text;
  for (const llvm::StringRef line : llvm::split(output, '\n')) {
    if (!line.contains("warning: ") && !line.contains("error: ") &&
        !line.contains("undefined reference"))
      continue;
    const llvm::SmallVector<llvm::StringRef> source = linesUpTo(line, folder, files);
    const auto [place, message] = line.split(": ");
    const llvm::StringRef flag = line.rsplit(" [-W").second.split(']').first;
    if (isKnownWarning(flag, message, source.empty() ? "" : source.back(), toolchain)) {
      ++knownWarnings;
      continue;
    }
    text += fmt::format("c-{} {} in `{}` of {}\n", flag.empty() ? "refused" : flag.str(),
                        message.str(), (source.empty() ? place : source.back().trim()).str(),
                        lastModuleIn(source).str());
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
                                topModuleOf(sample.program));
    if (sample.trace && trace != *sample.trace)
      text +=
          fmt::format("c-result differs from the evaluator's in {}\n", topModuleOf(sample.program));
    output = rest;
  }
  return text;
}

/// All of the compiler's command but its files.
std::vector<std::string> compilerFor(const Build &build) {
  const bool isCxx = llvm::StringRef(build.flavour.language).contains("c++");
  const char *compiler = build.toolchain.compiler;
  if (isCxx)
    compiler = llvm::StringRef(compiler) == "gcc" ? "g++" : "clang++";
  llvm::SmallVector<llvm::StringRef> words;
  for (const char *some :
       {compiler, build.toolchain.flags, warnings, build.flavour.language, "-DWORLD_IS_ON=1"})
    llvm::SplitString(some, words);
  return {words.begin(), words.end()};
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

Verdict checkC(llvm::ArrayRef<Sample> samples, const Build &build) {
  std::vector<std::string> programs;
  for (const Sample &sample : samples)
    programs.push_back(sample.program);
  const bool isKaramel = startsWith(build.flavour.kcFlags, "-f");
  driver::Compilation compilation(
      optionsOf({.flags = build.flavour.kcFlags,
                 .layout = &build.layout,
                 .analysisLimit = build.analysisLimit,
                 .command = isKaramel ? driver::Command::Karamel : driver::Command::Kc},
                programs));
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
  for (const std::string &program : programs)
    calls += fmt::format("run({}_run, {});\n", topModuleOf(program),
                         expects(program, "endless") ? millisecondsIfEndless : millisecondsToRun);
  folder.write("calls.h", calls);
  std::vector<std::string> command = compilerFor(build);
  command.insert(command.end(),
                 {"-include", std::string(KC_DIFFERENTIAL_DIR) + "/host.h", "-I", folder.path(),
                  "-o", folder.path("run"), std::string(KC_DIFFERENTIAL_DIR) + "/world.c"});
  if (expects(programs[0], "main"))
    command.emplace_back("-DWORLD_HAS_MAIN");
  for (const codegen::OutputFile &file : files) {
    folder.write(file.path, file.text);
    if (file.path.ends_with(".c") && file.path != "World.c")
      command.push_back(folder.path(file.path));
  }

  std::string output;
  const bool isBuilt = folder.execute(command, output);
  uint64_t knownWarnings = 0;
  std::string faults = describeDiagnostics(output, folder, files, build.toolchain, knownWarnings);
  if (!isBuilt)
    return Verdict::failure(faults.empty() ? "c-refused " + output : faults);
  // An early return may leave a heap buffer behind.
  folder.execute({"env", "ASAN_OPTIONS=detect_leaks=0", "timeout", "60", folder.path("run")},
                 output);
  faults.insert(0, compareTraces(samples, output));
  Verdict verdict = faults.empty() ? Verdict() : Verdict::failure(faults);
  verdict.summary.knownWarnings = knownWarnings;
  return verdict;
}

} // namespace kc::differential
