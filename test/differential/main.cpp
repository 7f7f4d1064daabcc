// kc_differential: tests kc on random programs. docs/testing.md describes its use.
#include "test/differential/compile_c.h"
#include "test/differential/generator/generate.h"
#include "test/differential/shrink.h"

#include <fmt/format.h>
#include <llvm/Support/CommandLine.h>

#include <fstream>
#include <map>

namespace kc::differential {
namespace {

namespace cl = llvm::cl;
using Status = Verdict::Status;

constexpr unsigned secondsToEvaluate = 60;
constexpr unsigned secondsToCompile = 1200;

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
  cl::opt<std::string> shrinkInto{"shrink", cl::desc("Shrink each failure into this folder"),
                                  cl::cat(group)};
  cl::opt<bool> verbose{"verbose", cl::desc("Say why each program is rejected"), cl::cat(group)};
  cl::opt<bool> stop{"stop", cl::desc("Stop at the first failure"), cl::cat(group)};
  cl::opt<Sabotage> sabotage{
      "sabotage", cl::desc("Make a wrong claim, and succeed only if it is noticed"), cl::cat(group),
      cl::values(clEnumValN(Sabotage::Const, "const", "every pointer parameter is const"),
                 clEnumValN(Sabotage::Restrict, "restrict", "every pointer parameter is restrict"),
                 clEnumValN(Sabotage::Extent, "extent", "inferred extents are one short"),
                 clEnumValN(Sabotage::Effects, "effects", "a function that writes is said not to"),
                 clEnumValN(Sabotage::Finding, "finding", "index 3 is out of bounds"),
                 clEnumValN(Sabotage::Lifetime, "lifetime", "buffers sink into branches"))};
};

Verdict evaluate(const std::string &program, const Settings &settings) {
  return isolated(secondsToEvaluate, [&] { return checkProgram(program, settings); });
}

Verdict compile(llvm::ArrayRef<Sample> samples, const Settings &settings,
                const Toolchain &toolchain) {
  return isolated(secondsToCompile, [&] { return checkC(samples, settings, toolchain); });
}

class Campaign {
public:
  explicit Campaign(const Flags &flags) : flags_(flags) {}

  /// Returns the exit status.
  int run() {
    const bool isSabotaged = flags_.sabotage != Sabotage::None;
    const uint64_t count = flags_.file.empty() ? flags_.count.getValue() : 1;
    for (uint64_t seed = flags_.first; seed < flags_.first + count; ++seed)
      if (counts_["failures"] == 0 || !(isSabotaged || flags_.stop))
        test(seed);
    for (const bool optimise : {true, false})
      flush(optimise);
    for (const auto &[name, number] : counts_)
      fmt::print("{:>10} {}\n", number, name);
    // If many are rejected, then kc or the generator is broken, and little is being tested.
    const bool testsEnough = counts_["rejected"] * 10 <= count;
    return testsEnough && (counts_["failures"] > 0) == isSabotaged ? 0 : 1;
  }

private:
  std::string programOf(uint64_t seed) const {
    if (flags_.file.empty())
      return generateProgram(seed);
    const auto contents = llvm::MemoryBuffer::getFile(flags_.file);
    return contents ? (*contents)->getBuffer().str() : "";
  }

  void test(uint64_t seed) {
    const std::string program = programOf(seed);
    const Settings settings{.optimise = seed % 4 != 0, .sabotage = flags_.sabotage};
    const Verdict verdict = evaluate(program, settings);
    const Verdict::Summary &summary = verdict.summary;
    constexpr const char *names[] = {"passed", "passed, ending in an abort", "with a planted fault",
                                     "rejected"};
    if (verdict.failed())
      return report(seed, program, verdict,
                    [&](const std::string &text) { return evaluate(text, settings); });
    ++counts_[names[static_cast<size_t>(summary.status)]];
    counts_["checks of const"] += summary.claims.constPointers;
    counts_["checks of restrict"] += summary.claims.restricted;
    counts_["checks of extents"] += summary.claims.extents;
    counts_["findings confirmed"] += summary.confirmedFindings;
    if (summary.status == Status::Rejected && flags_.verbose)
      fmt::print("seed {}: rejected: {}\n", seed, verdict.message);
    if (summary.status != Status::Passed || flags_.batch == 0)
      return;
    Batch &batch = batches_[settings.optimise];
    batch.seeds.push_back(seed);
    batch.samples.push_back({program, summary.trace});
    if (batch.samples.size() == flags_.batch)
      flush(settings.optimise);
  }

  const Toolchain &nextToolchain(size_t turn) const {
    for (const Toolchain &toolchain : toolchains())
      if (toolchain.name == flags_.toolchain)
        return toolchain;
    return toolchains()[turn % toolchains().size()];
  }

  void flush(bool optimise) {
    Batch &batch = batches_[optimise];
    if (batch.samples.empty())
      return;
    const Toolchain &toolchain = nextToolchain(batch.turn++);
    counts_[fmt::format("compiled with {}", toolchain.name)] += batch.samples.size();
    bisect(batch.seeds, batch.samples, {optimise}, toolchain);
    batch.seeds.clear();
    batch.samples.clear();
  }

  /// Reports the programs that fail by themselves, and returns whether the samples fail together.
  bool bisect(llvm::ArrayRef<uint64_t> seeds, llvm::ArrayRef<Sample> samples,
              const Settings &settings, const Toolchain &toolchain) {
    Verdict verdict = compile(samples, settings, toolchain);
    if (!verdict.failed())
      return false;
    const size_t half = samples.size() / 2;
    if (half > 0) {
      const bool first =
          bisect(seeds.take_front(half), samples.take_front(half), settings, toolchain);
      if (bisect(seeds.drop_front(half), samples.drop_front(half), settings, toolchain) || first)
        return true;
    }
    verdict.message += fmt::format(" ({}, {} together)", toolchain.name, samples.size());
    report(seeds[0], samples[0].program, verdict, [&](const std::string &text) {
      const Verdict evaluated = evaluate(text, settings);
      if (evaluated.summary.status != Status::Passed)
        return Verdict();
      return compile(Sample{text, evaluated.summary.trace}, settings, toolchain);
    });
    return true;
  }

  void report(uint64_t seed, const std::string &program, const Verdict &verdict,
              llvm::function_ref<Verdict(const std::string &)> check) {
    ++counts_["failures"];
    fmt::print("seed {}: {}\n", seed, verdict.message);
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

  struct Batch {
    std::vector<uint64_t> seeds;
    std::vector<Sample> samples;
    size_t turn = 0;
  };

  const Flags &flags_;
  /// By whether kc optimises.
  Batch batches_[2];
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
