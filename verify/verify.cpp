// Proves the functions in parallel, and gathers their reports in source order.
#include "verify/verify.h"

#include "ast/support/parallel.h"
#include "verify/symbolic/report.h"

#include <fmt/format.h>

#include <set>

namespace kc::verify {
namespace {

using namespace core;

std::string nameOf(const Function &function) {
  if (function.kind == FunctionKind::Initializer)
    return "the initialisation of " +
           (function.name.name.empty() ? "globals" : function.name.str());
  std::vector<std::string> arguments;
  for (const Type *type : function.typeArguments)
    arguments.push_back(toString(*type));
  return function.name.str() +
         (arguments.empty() ? "" : fmt::format("<{}>", fmt::join(arguments, ", ")));
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

class Summary {
public:
  Summary(const Job &job, Diagnostics &diagnostics)
      : job_(job), diagnostics_(diagnostics), standings_(job.program.functions.size()) {}

  void add(const Function &function, Report &report) {
    if (!report.isFinished)
      return;
    standings_[function.id].isChecked = true;
    standings_[function.id].add(report);
    for (const Function *inlined : report.inlined) {
      standings_[inlined->id].isCheckedAtCalls = true;
      standings_[inlined->id].add(report);
    }
    for (const Function *trusted : report.trusted)
      standings_[trusted->id].isTrusted = true;
    addAll(assumptions_, report.assumptions);
    addAll(callbacks_, report.callbacks);
    addAll(unmeasured_, report.unmeasured);
    // A function with no contract is checked in each of its callers, but a site fails once.
    for (Diagnostic &diagnostic : report.diagnostics)
      if (job_.plan.isExtracted(diagnostic.range) ||
          sites_.emplace(diagnostic.range.begin, diagnostic.range.end).second)
        diagnostics_.report(std::move(diagnostic));
  }

  std::string text() {
    for (const auto &function : job_.program.functions)
      if (!job_.plan.isBuiltIn(function->range) && !function->name.module.empty())
        addVerdict(*function, standings_[function->id]);
    for (const auto &function : job_.program.functions)
      if (standings_[function->id].isTrusted && !job_.plan.isBuiltIn(function->range))
        text_ += fmt::format("Trusted: {} ({})\n", nameOf(*function),
                             function->hasBody() ? "extracted, with no contract" : "external");
    addPlaces("Trusted: `assume` at", assumptions_);
    addPlaces("Trusted: the C function called at", callbacks_);
    addPlaces("Termination not checked:", unmeasured_);
    text_ += fmt::format("{} verified", counted(verified_, "function"));
    if (job_.options.unroll > 0)
      text_ += fmt::format(" ({} only in a bounded check)", bounded_);
    return text_ + fmt::format(", {} failed\n", failed_);
  }

private:
  struct Standing {
    bool isChecked = false, isCheckedAtCalls = false, isTrusted = false;
    bool failed = false, isBounded = false;

    void add(const Report &report) {
      failed |= report.hasErrors();
      isBounded |= report.isBounded;
    }
  };
  using Places = std::set<std::pair<uint32_t, uint32_t>>;

  void addAll(Places &places, llvm::ArrayRef<Range> ranges) {
    for (const Range range : ranges)
      if (!job_.plan.isBuiltIn(range))
        places.emplace(range.begin, range.end);
  }

  void addPlaces(std::string_view heading, const Places &places) {
    for (const auto &[begin, end] : places)
      text_ += fmt::format("{} {}\n", heading, job_.sources.describe({begin, end}));
  }

  void addVerdict(const Function &function, const Standing &standing) {
    const std::string name = nameOf(function);
    if (!standing.isChecked) {
      if (!job_.plan[function].isInlined || job_.plan.isExtracted(function.range) ||
          function.generated || job_.options.only)
        return;
      if (!standing.isCheckedAtCalls)
        text_ +=
            fmt::format("Not checked: {} (it has no contract, and no call reaches it)\n", name);
      // The verdict on a function with no contract is part of its callers'.
      if (!standing.isCheckedAtCalls || standing.failed)
        return;
    }
    if (standing.failed) {
      ++failed_;
      text_ += fmt::format("Failed: {}\n", name);
      return;
    }
    ++verified_;
    bounded_ += standing.isBounded ? 1 : 0;
    text_ +=
        fmt::format("Verified: {}{}{}\n", name, standing.isChecked ? "" : " (where it is called)",
                    standing.isBounded ? fmt::format(" (bounded: only up to {} of a loop)",
                                                     counted(job_.options.unroll, "turn"))
                                       : "");
  }

  const Job &job_;
  Diagnostics &diagnostics_;
  std::vector<Standing> standings_;
  Places sites_, assumptions_, callbacks_, unmeasured_;
  size_t verified_ = 0, bounded_ = 0, failed_ = 0;
  std::string text_;
};

} // namespace

std::string verifyProgram(const Program &program, const Facts &facts, const Options &options,
                          Context &context) {
  const Plan plan(program, context.sources);
  std::vector<const Function *> functions;
  for (const auto &function : program.functions)
    if (plan[*function].isProved &&
        (function->kind == FunctionKind::Defined || !function->body.empty()) &&
        (!options.only || options.only(*function)))
      functions.push_back(function.get());

  Watchdog watchdog(options.cancelled);
  const Job job{program, facts, plan, context.sources, options, watchdog};
  std::vector<Report> reports(functions.size());
  std::mutex progressMutex;
  std::atomic<size_t> finished = 0;
  forEachInParallel(functions.size(), 2, [&](size_t i, unsigned) {
    if (watchdog.isCancelled())
      return;
    if (options.progress) {
      const std::lock_guard lock(progressMutex);
      options.progress(finished, functions.size(), *functions[i]);
    }
    reports[i] = proveFunction(*functions[i], job);
    ++finished;
  });

  Summary summary(job, context.diagnostics);
  for (size_t i = 0; i < functions.size(); ++i)
    summary.add(*functions[i], reports[i]);
  return summary.text();
}

} // namespace kc::verify
