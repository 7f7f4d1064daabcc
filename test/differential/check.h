// Puts one program through kc and the evaluator.
#pragma once

#include "driver/command/invocation.h"
#include "test/differential/file_layout.h"
#include "test/differential/monitor.h"

#include <bitset>

namespace kc::differential {

/// A wrong claim that the harness makes on kc's behalf, to show that it would notice.
enum class Sabotage : uint8_t { None, Const, Restrict, Extent, Effects, Finding, Lifetime };

/// A rewrite, by a mark that it leaves in the C. A run counts them, to show that they are tested.
struct Rewrite {
  const char *name;
  const char *mark;
};
constexpr Rewrite rewrites[] = {{"whole blocks", "Whole blocks"},
                                {"a worker", "_apart"},
                                {"a worker in place", "_in_place"},
                                {"an overlap test", "KC_APART"},
                                {"scalar promotion", "kept in locals"},
                                {"periods", "whole period"},
                                {"calls or loops written out", "are written out"},
                                {"one copy", "only copies"},
                                {"runs", "Whole runs"},
                                {"narrow runs", "narrow vectors"},
                                {"a test that nothing wraps", " not wrap."},
                                {"size_t indices", "they are size_t"},
                                {"an inline clone", "_inline("},
                                {"an unrolling hint", "KC_UNROLL"}};

struct Settings {
  /// Of kc, between spaces.
  std::string flags;
  const FileLayout *layout;
  /// What every AnalysisLimit is lowered to, or 0 to leave them.
  unsigned analysisLimit = 0;
  /// Of a program that is to be verified, first drop the lines that the verifier refuses.
  bool prunes = false;
  bool checksFolding = false;
  bool checksExplaining = false;
  Sabotage sabotage = Sabotage::None;
  driver::Command command = driver::Command::Kc;
};

struct Verdict {
  enum class Status : uint8_t {
    /// It returned, and everything agreed.
    Passed,
    /// The same, but it ends in an abort.
    Aborted,
    /// The same, but it never ends.
    Endless,
    /// It is proved, and only the C can run it to its end, so its trace is unknown.
    Unfinished,
    /// It has a fault, and no finding is false.
    Faulted,
    /// It was not meant to be valid, and kc reports an error.
    Refused,
    /// It is not a valid program, or runs too long.
    Rejected,
    /// The verifier refuses it, so nothing is promised.
    Unproved,
    Failed,
  };
  /// What can be copied between processes as bytes.
  struct Summary {
    Status status = Status::Passed;
    uint64_t trace = 0;
    /// Whether its C can be run in a batch.
    bool runsAsC = false;
    bool isProved = false;
    uint64_t knownWarnings = 0;
    ClaimCounts claims;
    uint64_t confirmedFindings = 0;
    /// In a program with no planted fault, so probably in dead code.
    uint64_t unreachedFindings = 0;
    std::bitset<std::size(rewrites)> rewritten;
  };

  Summary summary;
  /// Its first word is the kind of failure, which shrinking preserves.
  std::string message;
  /// The program that it is about, which pruning may have shortened.
  std::string program;

  static Verdict failure(std::string message) { return {{Status::Failed}, std::move(message)}; }
  bool failed() const { return summary.status == Status::Failed; }
  llvm::StringRef kind() const { return llvm::StringRef(message).split(' ').first; }
};

/// Also sets the limits of the analyses, for the whole process.
driver::CompileOptions optionsOf(const Settings &settings, llvm::ArrayRef<std::string> programs);
/// Adds world.ir and the programs, and analyses them.
void analyse(driver::Compilation &compilation, llvm::ArrayRef<std::string> programs);
/// The first error, or nothing.
std::string describeErrors(const Context &context);

/// Runs it as written, with its contracts checked; then as transformed, both left to right and
/// with C's liberties. The traces must agree, and no claim or finding may be contradicted.
/// The program's first line says what else is expected of it (see families/README.md).
Verdict checkProgram(const std::string &program, Settings settings);

} // namespace kc::differential
