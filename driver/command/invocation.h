// What a command line asks for, once it is parsed.
#pragma once

#include "driver/command/warning_levels.h"
#include "driver/compilation.h"

#include <optional>
#include <string>
#include <vector>

namespace kc::driver {

/// The name that the program runs under.
enum class Command : uint8_t { Kc, Karamel };

constexpr std::string_view nameOf(Command command) {
  return command == Command::Kc ? "kc" : "kc-krml";
}

enum class Action : uint8_t {
  EmitC,
  Check,
  EmitIr,
  Dump,
  Explain,
  SuggestContracts,
  LanguageServer,
  // These answer at once, whatever else is asked.
  Help,
  Version,
  LocateInclude,
  LocateLibrary,
};

constexpr bool isQuery(Action action) { return action >= Action::Help; }

enum class Format : uint8_t { Text, Json, Sarif };
enum class Colour : uint8_t { Auto, Always, Never };

enum ExitStatus : uint8_t { Success = 0, InputError = 1, UsageError = 2 };

/// What kc-krml does with the C once it is written.
struct BuildOptions {
  bool makefiles = true;
  bool compile = true;
  bool link = true;
  bool silent = false;
  bool verbose = false;
  /// Empty for $CC, or else `cc`.
  std::string compiler;
  /// Empty where the compiler's name is to tell.
  std::string flavour;
  std::string target;
  bool thirtyTwoBits = false;
  std::vector<std::string> includeFolders;
  std::vector<std::string> compilerFlags;
  std::vector<std::string> linkerFlags;
  std::vector<std::string> sources;
  std::vector<std::string> objects;
};

struct Invocation {
  Command command = Command::Kc;
  /// The path of the running program.
  std::string program;
  std::optional<Action> action;
  /// The .ir and .krml files.
  std::vector<std::string> inputs;
  /// Read along with the command line: response files, and the banner.
  std::vector<std::string> otherInputs;
  /// A folder for C; a file for what is otherwise printed.
  std::optional<std::string> output;

  CompileOptions compile;
  std::optional<unsigned> analysisLimit;
  std::optional<unsigned> unroll;
  std::optional<unsigned> resourceLimit;
  std::optional<unsigned> timeLimit;
  std::string explainName;
  Format format = Format::Text;
  Colour colour = Colour::Auto;
  bool warningsAreErrors = false;
  unsigned diagnosticLimit = 100;
  /// An empty name asks for a table on standard error.
  std::optional<std::string> timeTrace;
  std::optional<std::string> depfile;
  std::vector<std::string> depfileTargets;
  bool listOutputs = false;

  BuildOptions build;
  WarningLevels warnings;
  /// -wasm and `-d force-c`, which ask for C only when they come together.
  bool wasm = false;
  bool forceC = false;

  /// What is wrong with the command line. Nothing runs unless it is empty.
  std::vector<std::string> errors;
};

} // namespace kc::driver
