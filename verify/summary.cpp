#include "verify/summary.h"

#include <fmt/format.h>

#include <set>

namespace kc::verify {
namespace {

using namespace core;

std::string titleOf(const Function &function) {
  if (function.name.module.empty())
    return "the initialisers of globals";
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
  explicit Summary(const Job &job) : job_(job), standings_(job.program.functions.size()) {}

  void add(const Report &report) {
    const Function &function = *report.function;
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
    for (const Diagnostic &diagnostic : report.diagnostics)
      if (job_.plan.isExtracted(diagnostic.range) ||
          sites_.emplace(diagnostic.range.begin, diagnostic.range.end).second)
        failures_.push_back(&diagnostic);
  }

  void reportTo(Diagnostics &diagnostics) {
    diagnostics.withdraw([&](const Diagnostic &finding) { return absorb(finding); });
    for (const Diagnostic *failure : failures_)
      diagnostics.report(*failure);
  }

  std::string text() {
    for (const auto &function : job_.program.functions)
      if (job_.plan.isStartUp(*function) ||
          (!job_.plan.isBuiltIn(function->range) && !function->name.module.empty()))
        addVerdict(*function, standings_[function->id]);
    for (const Declaration &unused : job_.program.unusedFunctions)
      if (!job_.options.only)
        text_ += fmt::format("Not checked: {} (it is checked only where it is used)\n",
                             unused.name.str());
    for (const auto &function : job_.program.functions)
      if (standings_[function->id].isTrusted && !function->name.module.empty())
        text_ += fmt::format("Trusted: {} ({})\n", titleOf(*function),
                             job_.plan.isBuiltIn(function->range) ? "built in"
                             : function->hasBody()                ? "extracted, with no contract"
                                                                  : "external");
    addPlaces("Trusted: `assume` at", assumptions_);
    addPlaces("Trusted: the C function called at", callbacks_);
    addPlaces("Termination not checked:", unmeasured_);
    if (unspecified_ > 0 && !job_.options.only)
      text_ += fmt::format("Not checked: {} with no `contract`\n",
                           counted(unspecified_, "extracted function"));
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

  /// Whether the proofs say all that an earlier diagnostic does. A certain fault may show at a call
  /// where its proof fails at an access, so a warning gives way to any failure of its function.
  bool absorb(const Diagnostic &finding) {
    if (finding.kind < DiagnosticKind::Null)
      return false;
    const bool isError = finding.severity == Severity::Error;
    bool hasFailed = false;
    for (const auto &function : job_.program.functions)
      if (function->range.contains(finding.range.begin)) {
        hasFailed |= standings_[function->id].failed;
        standings_[function->id].failed |= isError;
      }
    if (!isError)
      return hasFailed;
    return llvm::any_of(failures_, [&](const Diagnostic *failure) {
      return failure->severity == Severity::Error && failure->kind <= DiagnosticKind::Modifies &&
             failure->range.begin < finding.range.end && finding.range.begin < failure->range.end;
    });
  }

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
    const std::string name = titleOf(function);
    if (!standing.isChecked) {
      if (function.kind == FunctionKind::Defined && !function.generated &&
          function.placement.needed && job_.plan.isExtracted(function.range) &&
          !hasContract(function) && !standing.isCheckedAtCalls && !standing.isTrusted)
        ++unspecified_;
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
                                                     counted(job_.options.unroll, "iteration"))
                                       : "");
  }

  const Job &job_;
  std::vector<const Diagnostic *> failures_;
  std::vector<Standing> standings_;
  Places sites_, assumptions_, callbacks_, unmeasured_;
  size_t verified_ = 0, bounded_ = 0, failed_ = 0, unspecified_ = 0;
  std::string text_;
};

} // namespace

std::string summarise(const Job &job, llvm::ArrayRef<Report> reports, Diagnostics &diagnostics) {
  Summary summary(job);
  for (const Report &report : reports)
    if (report.function)
      summary.add(report);
  summary.reportTo(diagnostics);
  return summary.text();
}

} // namespace kc::verify
