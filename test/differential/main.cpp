// kc_differential: tests kc on random programs. docs/testing.md describes its use.
#include "test/differential/compile_c.h"
#include "test/differential/generator/generate.h"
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
  explicit Campaign(const Flags &flags) : flags_(flags), turn_(flags.first - 1) {}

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
    compileBatch();
    for (const auto &[name, number] : counts_)
      fmt::print("{:>10} {}\n", number, name);
    if (flags_.batch > 0)
      fmt::print("{:>10} warnings from the C compilers\n", warnings_);
    fmt::print("{:>10} failures\n", failures_);
    // If many are rejected, then kc or the generator is broken, and little is being tested.
    const bool testsEnough = counts_["programs rejected"] * 10 <= count;
    return testsEnough && warnings_ == 0 && (failures_ > 0) == isSabotaged ? 0 : 1;
  }

private:
  std::string programOf(uint64_t seed) const {
    if (flags_.file.empty())
      return generateProgram(seed);
    const auto contents = llvm::MemoryBuffer::getFile(flags_.file);
    if (!contents)
      llvm::report_fatal_error("cannot read " + llvm::Twine(flags_.file), false);
    return (*contents)->getBuffer().str();
  }

  Settings settingsOf(uint64_t seed) const {
    return {.flags = flagsFor(seed),
            .layout = &namedOrInTurn(fileLayouts(), flags_.layout, seed / 16),
            .checksFolding = seed % 2 == 1,
            .sabotage = flags_.sabotage};
  }

  Verdict evaluate(uint64_t seed, const std::string &program) const {
    return isolated(1, secondsToEvaluate,
                    [&](size_t) { return checkProgram(program, settingsOf(seed)); })[0];
  }

  void record(uint64_t seed, const Verdict &verdict) {
    if (verdict.failed()) {
      report(fmt::format("seed {}", seed), verdict);
      return shrinkFailure(seed, verdict,
                           [&](const std::string &text) { return evaluate(seed, text); });
    }
    const Verdict::Summary &summary = verdict.summary;
    constexpr const char *names[] = {"passed", "passed, ending in an abort",
                                     "passed, with a planted fault", "rejected"};
    ++counts_[fmt::format("programs {}", names[static_cast<size_t>(summary.status)])];
    counts_["checks of const"] += summary.claims.constPointers;
    counts_["checks of restrict"] += summary.claims.restricted;
    counts_["checks of extents"] += summary.claims.extents;
    counts_["checks of fields' extents"] += summary.claims.fieldExtents;
    counts_["findings confirmed"] += summary.confirmedFindings;
    counts_["findings in code that did not run"] += summary.unreachedFindings;
    for (size_t i = 0; i < std::size(rewrites); ++i)
      counts_[fmt::format("rewritten with {}", rewrites[i].name)] += summary.rewritten[i] ? 1 : 0;
    if (summary.status == Status::Rejected && flags_.verbose)
      fmt::print("seed {}: rejected: {}\n", seed, verdict.message);
    if (summary.status != Status::Passed || flags_.batch == 0)
      return;
    batch_.push_back({seed, programOf(seed), summary.trace});
    if (batch_.size() == flags_.batch)
      compileBatch();
  }

  void compileBatch() {
    const std::vector<Sample> samples = std::exchange(batch_, {});
    if (samples.empty())
      return;
    const Build build{namedOrInTurn(toolchains(), flags_.toolchain, turn_),
                      namedOrInTurn(flavours(), flags_.flavour, turn_),
                      namedOrInTurn(fileLayouts(), flags_.layout, turn_)};
    ++turn_;
    const Verdict verdict = compile(samples, build);
    counts_[fmt::format("compiled with {}", build.toolchain.name)] += samples.size();
    counts_[fmt::format("written as {}", build.flavour.name)] += samples.size();
    if (!verdict.failed())
      return;
    report(fmt::format("seeds {} to {}, {}, {}, {}", samples.front().seed, samples.back().seed,
                       build.toolchain.name, build.flavour.name, build.layout.name),
           verdict);
    if (samples.size() == 1)
      shrinkFailure(samples[0].seed, verdict, [&](const std::string &text) {
        const Verdict evaluated = evaluate(samples[0].seed, text);
        if (evaluated.summary.status != Status::Passed)
          return Verdict();
        return compile(Sample{samples[0].seed, text, evaluated.summary.trace}, build);
      });
  }

  void report(const std::string &where, const Verdict &verdict) {
    for (const llvm::StringRef line : llvm::split(llvm::StringRef(verdict.message).trim(), '\n')) {
      ++(line.contains(" warning: ") ? warnings_ : failures_);
      fmt::print("{}: {}\n", where, line.str());
    }
  }

  void shrinkFailure(uint64_t seed, const Verdict &verdict,
                     llvm::function_ref<Verdict(const std::string &)> check) const {
    if (flags_.shrinkInto.empty())
      return;
    const std::string small = shrink(programOf(seed), [&](const std::string &text) {
      const Verdict now = check(text);
      return now.failed() && now.kind() == verdict.kind();
    });
    const std::string path = fmt::format("{}/{}.ir", flags_.shrinkInto.getValue(), seed);
    std::ofstream(path) << small;
    fmt::print("  shrunk to {}: {}\n", path, check(small).message);
  }

  const Flags &flags_;
  std::vector<Sample> batch_;
  /// Chooses the next batch's build.
  uint64_t turn_;
  uint64_t failures_ = 0;
  uint64_t warnings_ = 0;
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
  for (uint64_t seed = flags.first; seed < flags.first + flags.count; ++seed)
    fmt::print("{}", generateProgram(seed));
  return 0;
}
