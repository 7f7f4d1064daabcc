// Says why an obligation failed: on what inputs, by what path, and whether a run agrees.
#include "verify/symbolic/executor.h"

#include <fmt/format.h>

namespace kc::verify {

using namespace core;

namespace {

constexpr size_t longestQuotation = 60;
constexpr size_t shownSteps = 8;
constexpr size_t mostBuffersKeptApart = 8;
/// Inputs this large make a loop run, where the smallest counterexample only forgets what it did.
constexpr std::array<int, 2> longerRuns = {2, 9};

std::string_view adviceFor(Verdict::Kind kind) {
  switch (kind) {
  case Verdict::Kind::TooHard:
    return "the solver reached its resource limit; try an `assert` for each step of the argument, "
           "tighter bounds on what is multiplied, or a higher --resource-limit";
  case Verdict::Kind::TimedOut:
    return "the solver reached its time limit; try an `assert` for each step of the argument, "
           "tighter bounds on what is multiplied, or a higher --time-limit";
  default:
    return "the solver found neither a proof nor a counterexample that stands up; try an `assert` "
           "for the instance of a quantifier or spec that is needed, or a recursive function with "
           "`decreases` where the argument is by induction";
  }
}

bool failsAt(const std::optional<eval::Outcome> &outcome, Range site) {
  return outcome && outcome->fault && outcome->fault->cause == eval::Fault::Cause::Error &&
         (outcome->fault->range == site || llvm::is_contained(outcome->calls, site));
}

} // namespace

/// Null and overlap should appear in a counterexample only where they are its point.
TermList Executor::plainInputs(const Claim &claim) {
  TermList wishes;
  const auto wish = [&](Term term) {
    if (!term->isConstant() && !llvm::is_contained(wishes, term))
      wishes.push_back(term);
  };
  const auto buffers =
      llvm::ArrayRef<Inputs::Buffer>(inputs_.buffers).take_front(mostBuffersKeptApart);
  for (size_t i = 0; i < buffers.size(); ++i) {
    wish(terms_.all({terms_.negation(terms_.isZero(buffers[i].region.block)),
                     terms_.negation(blocks_.isGlobal(buffers[i].region.block))}));
    for (size_t j = 0; j < i; ++j)
      wish(terms_.differ(buffers[i].region.block, buffers[j].region.block));
  }
  if (claim.block)
    wish(terms_.negation(terms_.isZero(claim.block)));
  return wishes;
}

void Executor::reportFailure(Range site, const Claim &claim, Verdict verdict) {
  failedSites_.emplace(site.begin, site.end);
  Diagnostic diagnostic{Severity::Error, claim.kind, site, claim.message};
  if (verdict.model) {
    if (claim.block && establishes(terms_.any({terms_.isZero(claim.block), claim.holds}))) {
      diagnostic.kind = DiagnosticKind::Null;
      diagnostic.message += ", as the pointer may be null";
    }
    explain(diagnostic, claim, std::move(*verdict.model));
  } else {
    diagnostic.kind = DiagnosticKind::Unknown;
    diagnostic.message = "neither proved nor refuted: " + claim.message;
    diagnostic.notes.push_back({{}, std::string(adviceFor(verdict.kind))});
    unknowns_ = verdict.kind == Verdict::Kind::TimedOut ? mostUnknowns : unknowns_ + 1;
    if (unknowns_ == mostUnknowns)
      diagnostic.notes.push_back(
          {{}, fmt::format("the rest of `{}` was not tried", function_.name.name.view())});
  }
  if (claim.kind == DiagnosticKind::Uninitialised && initialisation_.hasUnset() &&
      plan_.callsWritingExternal())
    diagnostic.notes.push_back(
        {{},
         "`modifies` and `fresh` do not say that an external sets memory; give it an `ensures` "
         "about the elements that it writes, such as `forall k in 0 .. result : p[k] == p[k]`, or "
         "set them first, as `create` and `malloc` do"});
  if (claim.clause.known() && !plan_.isBuiltIn(claim.clause))
    diagnostic.notes.push_back({claim.clause, "by this clause"});
  for (const auto &[callee, call] : llvm::reverse(calls_))
    if (!plan_.isBuiltIn(callee->range))
      diagnostic.notes.push_back(
          {call, fmt::format("in this call of `{}`", callee->name.name.view())});
  if (plan_[function_].isRecursive && !function_.isExported() && !hasContract(function_))
    diagnostic.notes.push_back({function_.nameRange,
                                "a recursive function cannot be checked where it is called, so it "
                                "needs a contract of its own"});
  report_.diagnostics.push_back(std::move(diagnostic));
}

std::optional<eval::Outcome> Executor::replay(Model &model) {
  return Counterexample(inputs_, model, terms_, shapes_, memories_).run();
}

std::optional<Model> Executor::refuteWithInputsFrom(const Claim &claim, int least) {
  const Hypothesis scope(path_);
  const Path::Mark before = path_.mark();
  for (const Value argument : inputs_.arguments)
    for (const Term leaf : argument)
      if (leaf->unknown && leaf->unknown->role == Unknown::Role::Data)
        if (const Term isLarge = terms_.atMost(terms_.number(least), leaf); !path_.refutes(isLarge))
          path_.assume(isLarge);
  if (path_.factsSince(before).empty())
    return std::nullopt;
  return prover_
      .prove(path_.factsSince({}), claim.holds, Prover::Want::Counterexample, plainInputs(claim))
      .model;
}

void Executor::explain(Diagnostic &diagnostic, const Claim &claim, Model model) {
  std::optional<eval::Outcome> outcome = replay(model);
  // The evaluator cannot fail an allocation, and does not check `separate` or all of `modifies`.
  const auto ranWell = [&] {
    return hasForgotten_ && outcome && !outcome->fault && diagnostic.kind != DiagnosticKind::Null &&
           diagnostic.kind != DiagnosticKind::Aliasing &&
           diagnostic.kind != DiagnosticKind::Uninitialised &&
           diagnostic.kind != DiagnosticKind::Modifies &&
           diagnostic.kind != DiagnosticKind::Termination;
  };
  for (const int least : longerRuns)
    if (std::optional<Model> other = ranWell() ? refuteWithInputsFrom(claim, least) : std::nullopt)
      if (std::optional<eval::Outcome> itsOutcome = replay(*other);
          failsAt(itsOutcome, diagnostic.range)) {
        model = std::move(*other);
        outcome = std::move(itsOutcome);
      }

  Counterexample counterexample(inputs_, model, terms_, shapes_, memories_);
  const std::vector<std::string> parts = counterexample.describeInputs();
  diagnostic.notes.push_back({{},
                              parts.empty()
                                  ? "counterexample: any call"
                                  : fmt::format("counterexample: {}", fmt::join(parts, "; "))});
  if (failsAt(outcome, diagnostic.range))
    diagnostic.notes.push_back(
        {{},
         fmt::format("confirmed by running it: {}{}",
                     outcome->fault->range == diagnostic.range ? "" : "inside the call, ",
                     outcome->fault->message)});
  else if (ranWell())
    diagnostic.notes.push_back({{},
                                "a run on these inputs does not fail, so an invariant or the "
                                "contract of a callee may say too little"});

  std::vector<Note> way;
  for (const Step &step : steps_) {
    if (!model.holds(step.condition))
      continue;
    std::vector<std::string> values;
    for (const auto &[name, value, type] : step.values)
      counterexample.describe(name, value, *type, values);
    if (!values.empty())
      way.push_back({step.range, fmt::format("{} {}", step.text, fmt::join(values, "; "))});
    else if (step.values.empty())
      way.push_back({step.range, step.text});
  }
  llvm::append_range(diagnostic.notes, llvm::ArrayRef<Note>(way).take_back(shownSteps));
}

void Executor::record(Range range, std::string text, decltype(Step::values) values) {
  if (!trial_ && !reading_.isFormula && !path_.isImpossible() && !plan_.isBuiltIn(range) &&
      !plan_.isExtracted(range))
    steps_.push_back({path_.branchesSince({}), range, std::move(text), std::move(values)});
}

/// A fault inside the prelude belongs to the call that led there.
Range Executor::visibleSite(Range site) const {
  for (const auto &call : llvm::reverse(calls_))
    if (!site.known() || plan_.isBuiltIn(site) || call.first->name.module.empty())
      site = call.second;
  return site;
}

std::string Executor::quote(Range range, std::string_view otherwise) const {
  const llvm::StringRef text = job_.sources.textOf(range);
  if (text.empty() || text.size() > longestQuotation || text.contains('\n') ||
      plan_.isBuiltIn(range))
    return std::string(otherwise);
  return fmt::format("`{}`", std::string_view(text));
}

} // namespace kc::verify
