#include "test/differential/proofs.h"

#include "ast/support/text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace kc::differential {
namespace {

/// The verifier assumes an obligation that has failed, which can hide the next one.
constexpr unsigned mostRoundsOfPruning = 8;

/// The rest is still well typed without it.
bool isOptional(llvm::StringRef line) {
  line = line.trim();
  return startsWith(line, "ensures ") || startsWith(line, "invariant ") ||
         startsWith(line, "decreases ") || (endsWith(line, ";") && !startsWith(line, "let "));
}

/// For each error, empties its line if that is optional, or else that of a call that leads there.
std::string withoutRefused(llvm::StringRef program, const Context &context) {
  llvm::SmallVector<llvm::StringRef> lines;
  program.split(lines, '\n');
  llvm::SmallVector<llvm::StringRef> kept = lines;
  const auto drop = [&](Range range) {
    const std::string place = context.sources.describe(range);
    llvm::StringRef rest = place;
    size_t number = 0;
    if (!rest.consume_front("program.ir:") || rest.consumeInteger(10, number) ||
        !isOptional(lines[number - 1]))
      return false;
    kept[number - 1] = "";
    return true;
  };
  for (const Diagnostic &diagnostic : context.diagnostics.sorted())
    if (diagnostic.severity == Severity::Error && !drop(diagnostic.range))
      for (const Note &note : diagnostic.notes)
        if (drop(note.range))
          break;
  return llvm::join(kept, "\n");
}

/// The first exported function that the verdicts pass over in silence.
llvm::StringRef firstUnmentioned(llvm::StringRef program, llvm::StringRef verdicts) {
  static const llvm::Regex exported("^fn ([a-z_0-9]+)");
  llvm::SmallVector<llvm::StringRef> groups;
  for (const llvm::StringRef line : llvm::split(program, '\n'))
    if (exported.match(line, &groups) && !verdicts.contains(("." + groups[1]).str()))
      return groups[1];
  return "";
}

} // namespace

Verdict prove(const std::string &program, const Settings &settings) {
  Verdict verdict{{Verdict::Status::Unproved}, "", program};
  for (unsigned round = 0; round < mostRoundsOfPruning; ++round) {
    driver::Compilation compilation(optionsOf(settings, verdict.program));
    compilation.options.verify = verify::Options{.resourceLimit = 1'000'000};
    analyse(compilation, verdict.program);
    if (!compilation.canProve())
      return {{Verdict::Status::Rejected}, describeErrors(compilation.context)};
    const std::string verdicts = compilation.prove();
    if (llvm::StringRef(verdicts).contains(" 0 failed")) {
      const llvm::StringRef silent = firstUnmentioned(verdict.program, verdicts);
      verdict.summary.status = silent.empty() ? Verdict::Status::Passed : Verdict::Status::Failed;
      verdict.message = silent.empty() ? "" : fmt::format("silent on `{}`", silent.str());
      break;
    }
    verdict.message = describeErrors(compilation.context);
    std::string pruned = withoutRefused(verdict.program, compilation.context);
    if (!settings.prunes || pruned == verdict.program)
      break;
    verdict.program = std::move(pruned);
  }
  return verdict;
}

} // namespace kc::differential
