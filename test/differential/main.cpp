// kc_differential: tests kc on random programs. docs/testing.md describes its use.
#include "test/differential/compile_c.h"
#include "test/differential/families.h"
#include "test/differential/isolation.h"
#include "test/differential/shrink.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>

#include <fstream>
#include <map>

namespace kc::differential {
namespace {

namespace cl = llvm::cl;
using Status = Verdict::Status;

constexpr unsigned secondsToEvaluate = 60;
constexpr unsigned secondsToCompile = 1200;
constexpr uint64_t programsPerProcess = 50;

struct Flags {
  cl::OptionCategory group{"Options"};
  cl::opt<uint64_t> first{"first", cl::desc("The first seed"), cl::init(1), cl::cat(group)};
  cl::opt<uint64_t> count{"count", cl::desc("How many programs"), cl::init(100), cl::cat(group)};
  cl::opt<std::string> family{"family", cl::desc("Write programs of this family, not of all"),
                              cl::cat(group)};
  cl::opt<unsigned> analysisLimit{
      "analysis-limit",
      cl::desc("Lower the analyses' limits to this, not each in turn; 0 for none"), cl::cat(group)};
  cl::opt<bool> print{"print", cl::desc("Only print the programs"), cl::cat(group)};
  cl::opt<std::string> file{"file", cl::desc("Take this program in place of the first seed's"),
                            cl::cat(group)};
  cl::opt<unsigned> batch{"batch", cl::desc("Also run the C, this many programs at a time"),
                          cl::cat(group)};
  cl::opt<std::string> toolchain{"toolchain", cl::desc("Use this one, not each in turn"),
                                 cl::cat(group)};
  cl::opt<std::string> flavour{"flavour", cl::desc("Write this kind of C, not each in turn"),
                               cl::cat(group)};
  cl::opt<std::string> layout{
      "layout", cl::desc("Divide the modules among files in this way, not each in turn"),
      cl::cat(group)};
  cl::opt<std::string> shrinkInto{"shrink", cl::desc("Shrink each failure into this folder"),
                                  cl::cat(group)};
  cl::opt<std::string> saveInto{"save", cl::desc("Write each failure to this folder, as it is"),
                                cl::cat(group)};
  cl::opt<bool> verbose{"verbose", cl::desc("Say why each program is rejected"), cl::cat(group)};
  cl::opt<bool> stop{"stop", cl::desc("Stop soon after the first failure"), cl::cat(group)};
  cl::opt<Sabotage> sabotage{
      "sabotage", cl::desc("Make a wrong claim, and succeed only if it is noticed"), cl::cat(group),
      cl::values(clEnumValN(Sabotage::Const, "const", "every pointer parameter is const"),
                 clEnumValN(Sabotage::Restrict, "restrict", "every pointer parameter is restrict"),
                 clEnumValN(Sabotage::Extent, "extent", "inferred extents are one short"),
                 clEnumValN(Sabotage::Effects, "effects", "a function that writes is said not to"),
                 clEnumValN(Sabotage::Finding, "finding", "index 3 is out of bounds"),
                 clEnumValN(Sabotage::Lifetime, "lifetime", "buffers sink into branches"))};
};

/// Of kc, for the evaluator's checks.
const char *flagsFor(uint64_t seed) {
  switch (seed % 16) {
  case 0:
  case 8: return "-O0";
  case 4:
  case 12: return "--runtime-checks";
  case 6: return "--no-restrict --no-const";
  case 10: return "--dialect checked-c";
  default: return "";
  }
}

Verdict compile(llvm::ArrayRef<Sample> samples, const Build &build) {
  return isolated(1, secondsToCompile, [&](size_t) { return checkC(samples, build); })[0];
}

Sample sampleOf(uint64_t seed, const Verdict &verdict) {
  Sample sample{seed, verdict.program};
  if (verdict.summary.status != Status::Unfinished)
    sample.trace = verdict.summary.trace;
  return sample;
}

template <typename Choice>
const Choice &namedOrInTurn(llvm::ArrayRef<Choice> choices, llvm::StringRef name, uint64_t turn) {
  const auto *named =
      llvm::find_if(choices, [&](const Choice &choice) { return choice.name == name; });
  if (named == choices.end() && !name.empty())
    llvm::report_fatal_error("there is no toolchain, flavour or layout `" + name + "`", false);
  return named == choices.end() ? choices[turn % choices.size()] : *named;
}

class Campaign {
public:
  explicit Campaign(const Flags &flags)
      : flags_(flags), families_(flags.family), turn_(flags.first - 1) {}

  /// Returns the exit status.
  int run() {
    const bool isSabotaged = flags_.sabotage != Sabotage::None;
    const uint64_t count = flags_.file.empty() ? flags_.count.getValue() : 1;
    for (uint64_t done = 0; done < count && !(failures_ > 0 && (isSabotaged || flags_.stop));
         done += programsPerProcess) {
      const uint64_t first = flags_.first + done;
      const std::vector<Verdict> verdicts =
          isolated(std::min(programsPerProcess, count - done), secondsToEvaluate, [&](size_t i) {
            return checkProgram(programOf(first + i), settingsOf(first + i));
          });
      for (size_t i = 0; i < verdicts.size(); ++i)
        record(first + i, verdicts[i]);
    }
    compileBatch(std::exchange(batch_, {}));
    for (const auto &[name, number] : counts_)
      fmt::print("{:>10} {}\n", number, name);
    fmt::print("{:>10} failures\n", failures_);
    // If many are rejected, then kc or the generator is broken, and little is being tested.
    const bool testsEnough =
        (counts_["programs rejected"] * 10 + counts_["programs not proved"] * 2 <= count) ||
        count < programsPerProcess;
    return testsEnough && (failures_ > 0) == isSabotaged ? 0 : 1;
  }

private:
  std::string programOf(uint64_t seed) const {
    if (flags_.file.empty())
      return families_.generate(seed);
    const auto contents = llvm::MemoryBuffer::getFile(flags_.file);
    if (!contents)
      llvm::report_fatal_error("cannot read " + llvm::Twine(flags_.file), false);
    return (*contents)->getBuffer().str();
  }

  /// About half of the turns lower the limits. Their number has no factor in common with that of
  /// the toolchains, flavours or layouts.
  unsigned analysisLimitFor(uint64_t turn) const {
    constexpr unsigned limits[] = {0, 1, 0, 2, 0, 3, 0, 1, 0, 2, 3};
    return flags_.analysisLimit.getNumOccurrences() > 0 ? flags_.analysisLimit.getValue()
                                                        : limits[turn % std::size(limits)];
  }

  Settings settingsOf(uint64_t seed) const {
    return {.flags = flagsFor(seed),
            .layout = &namedOrInTurn(fileLayouts(), flags_.layout, seed / 16),
            .analysisLimit = analysisLimitFor(seed),
            .prunes = flags_.file.empty(),
            .checksFolding = seed % 2 == 1,
            .checksExplaining = seed % 3 == 0,
            .sabotage = flags_.sabotage};
  }

  Verdict evaluate(uint64_t seed, const std::string &program) const {
    Settings settings = settingsOf(seed);
    settings.prunes = false;
    return isolated(1, secondsToEvaluate,
                    [&](size_t) { return checkProgram(program, settings); })[0];
  }

  void record(uint64_t seed, const Verdict &verdict) {
    if (verdict.failed()) {
      report(fmt::format("seed {}, {}, limit {}", seed,
                         flags_.file.empty() ? families_.nameFor(seed) : flags_.file.getValue(),
                         analysisLimitFor(seed)),
             verdict);
      return shrinkFailure(seed, verdict.program.empty() ? programOf(seed) : verdict.program,
                           verdict, [&](const std::string &text) { return evaluate(seed, text); });
    }
    const Verdict::Summary &summary = verdict.summary;
    constexpr const char *names[] = {"passed",
                                     "passed, ending in an abort",
                                     "passed, with an endless loop",
                                     "left to the C",
                                     "passed, with a planted fault",
                                     "refused, as they may be",
                                     "rejected",
                                     "not proved"};
    ++counts_[fmt::format("programs {}", names[static_cast<size_t>(summary.status)])];
    counts_["programs proved"] += summary.isProved ? 1 : 0;
    counts_["checks of const"] += summary.claims.constPointers;
    counts_["checks of restrict"] += summary.claims.restricted;
    counts_["checks of extents"] += summary.claims.extents;
    counts_["checks of fields' extents"] += summary.claims.fieldExtents;
    counts_["findings confirmed"] += summary.confirmedFindings;
    counts_["findings in code that did not run"] += summary.unreachedFindings;
    for (size_t i = 0; i < std::size(rewrites); ++i)
      counts_[fmt::format("rewritten with {}", rewrites[i].name)] += summary.rewritten[i] ? 1 : 0;
    if (summary.status >= Status::Refused && flags_.verbose)
      fmt::print("seed {}: rejected: {}\n", seed, verdict.message);
    if (!summary.runsAsC || flags_.batch == 0)
      return;
    if (expects(verdict.program, "main"))
      return compileBatch({sampleOf(seed, verdict)});
    batch_.push_back(sampleOf(seed, verdict));
    if (batch_.size() == flags_.batch)
      compileBatch(std::exchange(batch_, {}));
  }

  void compileBatch(std::vector<Sample> samples) {
    if (samples.empty())
      return;
    const Build build{namedOrInTurn(toolchains(), flags_.toolchain, turn_),
                      namedOrInTurn(flavours(), flags_.flavour, turn_),
                      namedOrInTurn(fileLayouts(), flags_.layout, turn_), analysisLimitFor(turn_)};
    ++turn_;
    if (build.flavour.changesSizes())
      std::erase_if(samples, [](const Sample &sample) { return expects(sample.program, "sizes"); });
    if (samples.empty())
      return;
    const Verdict verdict = compile(samples, build);
    counts_[fmt::format("compiled with {}", build.toolchain.name)] += samples.size();
    counts_[fmt::format("written as {}", build.flavour.name)] += samples.size();
    counts_["known warnings from the C compilers"] += verdict.summary.knownWarnings;
    if (!verdict.failed())
      return;
    const Sample &first = samples.front();
    report(fmt::format("seeds {} to {}, {}, {}, {}, limit {}", first.seed, samples.back().seed,
                       build.toolchain.name, build.flavour.name, build.layout.name,
                       build.analysisLimit),
           verdict);
    if (samples.size() == 1)
      shrinkFailure(first.seed, first.program, verdict, [&](const std::string &text) {
        const Verdict evaluated = evaluate(first.seed, text);
        if (!evaluated.summary.runsAsC || evaluated.failed())
          return Verdict();
        return compile(sampleOf(first.seed, evaluated), build);
      });
  }

  void report(const std::string &where, const Verdict &verdict) {
    for (const llvm::StringRef line : llvm::split(llvm::StringRef(verdict.message).trim(), '\n')) {
      ++failures_;
      fmt::print("{}: {}\n", where, line.str());
    }
  }

  void shrinkFailure(uint64_t seed, const std::string &program, const Verdict &verdict,
                     llvm::function_ref<Verdict(const std::string &)> check) const {
    if (!flags_.saveInto.empty())
      std::ofstream(fmt::format("{}/{}.ir", flags_.saveInto.getValue(), seed)) << program;
    if (flags_.shrinkInto.empty())
      return;
    const std::string small = shrink(program, [&](const std::string &text) {
      const Verdict now = check(text);
      return now.failed() && now.kind() == verdict.kind();
    });
    const std::string path = fmt::format("{}/{}.ir", flags_.shrinkInto.getValue(), seed);
    std::ofstream(path) << small;
    fmt::print("  shrunk to {}: {}\n", path, check(small).message);
  }

  const Flags &flags_;
  Families families_;
  std::vector<Sample> batch_;
  /// Chooses the next batch's build.
  uint64_t turn_;
  uint64_t failures_ = 0;
  std::map<std::string, uint64_t> counts_;
};

} // namespace
} // namespace kc::differential

int main(int argc, char **argv) {
  using namespace kc::differential;
  Flags flags;
  cl::HideUnrelatedOptions(flags.group);
  cl::ParseCommandLineOptions(argc, argv, "Tests kc on random programs.\n");
  if (!flags.print)
    return Campaign(flags).run();
  const Families families(flags.family);
  for (uint64_t seed = flags.first; seed < flags.first + flags.count; ++seed)
    fmt::print("{}", families.generate(seed));
  return 0;
}
