// What an access, a write or a free must meet; proving it; and saying why it failed.
#include "verify/symbolic/executor.h"

#include <fmt/format.h>

namespace kc::verify {

using namespace core;

namespace {

constexpr size_t longestQuotation = 60;
constexpr size_t shownSteps = 8;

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
           "for "
           "the instance of a quantifier or spec that is needed, or a recursive function with "
           "`decreases` where the argument is by induction";
  }
}

} // namespace

void Executor::check(Range site, Claims claims) {
  if (reading_.isFormula)
    return;
  // Faults of memory have an order; those of arithmetic stay as they are given.
  const auto rank = [](const Claim &claim) {
    return std::min(claim.kind, DiagnosticKind::Overflow);
  };
  llvm::stable_sort(claims, [&](const Claim &a, const Claim &b) { return rank(a) < rank(b); });
  const bool proved = tryToProve(site, claims);
  for (const Claim &claim : claims) {
    // A write that is not permitted still happens, and what follows it is no consequence.
    if (claim.kind == DiagnosticKind::Modifies)
      continue;
    if (proved)
      path_.learn(claim.holds);
    else
      path_.assume(claim.holds);
  }
}

/// Reports the first claim that fails. Those before it are facts for it.
bool Executor::tryToProve(Range site, llvm::ArrayRef<Claim> claims) {
  site = visibleSite(site);
  if (trial_ || (failedSites_.count({site.begin, site.end}) != 0 && !plan_.isExtracted(site)))
    return false;
  const Hypothesis scope(path_);
  for (const Claim &claim : claims) {
    if (!path_.proves(claim.holds)) {
      Verdict verdict =
          prover_.prove(path_.factsSince({}), claim.holds, Prover::Want::Counterexample);
      if (!verdict.isProved()) {
        reportFailure(site, claim, std::move(verdict));
        return false;
      }
    }
    path_.assume(claim.holds);
  }
  return true;
}

bool Executor::establishes(Term claim) {
  if (path_.proves(claim))
    return true;
  TermList closed;
  llvm::copy_if(path_.factsSince({}), std::back_inserter(closed),
                [](Term fact) { return fact->freeVariables == 0; });
  return claim->freeVariables == 0 && prover_.prove(closed, claim, Prover::Want::Proof).isProved();
}

void Executor::reportFailure(Range site, const Claim &claim, Verdict verdict) {
  spend();
  failedSites_.emplace(site.begin, site.end);
  Diagnostic diagnostic{Severity::Error, claim.kind, site, claim.message};
  if (verdict.model) {
    if (claim.block && establishes(terms_.any({terms_.isZero(claim.block), claim.holds}))) {
      diagnostic.kind = DiagnosticKind::Null;
      diagnostic.message += ", as the pointer may be null";
    }
    explain(diagnostic, *verdict.model);
  } else {
    diagnostic.kind = DiagnosticKind::Unknown;
    diagnostic.message = "neither proved nor refuted: " + claim.message;
    diagnostic.notes.push_back({{}, std::string(adviceFor(verdict.kind))});
  }
  if (claim.clause.known() && !plan_.isBuiltIn(claim.clause))
    diagnostic.notes.push_back({claim.clause, "by this clause"});
  for (const auto &[callee, call] : llvm::reverse(calls_))
    if (!plan_.isBuiltIn(callee->range))
      diagnostic.notes.push_back(
          {call, fmt::format("in this call of `{}`", callee->name.name.view())});
  report_.diagnostics.push_back(std::move(diagnostic));
}

void Executor::explain(Diagnostic &diagnostic, Model &model) {
  Counterexample counterexample(inputs_, model, terms_, shapes_, memories_);
  std::vector<std::string> parts = counterexample.describeInputs();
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
  diagnostic.notes.push_back({{},
                              parts.empty()
                                  ? "counterexample: any call"
                                  : fmt::format("counterexample: {}", fmt::join(parts, "; "))});
  if (const std::optional<eval::Outcome> outcome = counterexample.run()) {
    const std::optional<eval::Fault> &fault = outcome->fault;
    const bool isSame =
        fault && fault->cause == eval::Fault::Cause::Error &&
        (fault->range == diagnostic.range || llvm::is_contained(outcome->calls, diagnostic.range));
    if (isSame)
      diagnostic.notes.push_back({{}, "confirmed by running it: " + fault->message});
    else if (!fault && diagnostic.kind != DiagnosticKind::Null &&
             diagnostic.kind != DiagnosticKind::Aliasing)
      diagnostic.notes.push_back({{},
                                  "a run on these inputs does not fail, so an invariant or a "
                                  "contract may say too little"});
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

/// A pointer of which nothing is known has no extent, and that is its fault. It counts as null only
/// if the program or a contract says that it may be.
Term Executor::mayBeNull(Term block) {
  if (block->op == Op::Choice && block->range.contains(0))
    return terms_.choice((*block)[0], mayBeNull((*block)[1]), mayBeNull((*block)[2]));
  return block->isConstant() || nullable_.count(block) != 0 ? terms_.isZero(block)
                                                            : terms_.boolean(false);
}

void Executor::claimAccess(Claims &claims, const Region &pointer, const Region &wanted,
                           Term isNeeded, const std::string &subject, Range clause) {
  const Term isInside =
      terms_.all({terms_.atMost(pointer.begin, wanted.begin),
                  terms_.atMost(wanted.begin, wanted.end), terms_.atMost(wanted.end, pointer.end)});
  claims.push_back({DiagnosticKind::Null,
                    terms_.implies(isNeeded, terms_.negation(mayBeNull(pointer.block))),
                    subject + " may go through a null pointer", clause});
  claims.push_back({DiagnosticKind::Lifetime, blocks_.isLive(pointer.block, blocks_.mark()),
                    subject + " may reach memory whose life has ended", clause});
  const bool isUnknown =
      pointer.end->op == Op::Apply && pointer.end->unknown->role == Unknown::Role::Hidden;
  claims.push_back({DiagnosticKind::Bounds, terms_.implies(isNeeded, isInside),
                    subject + (isUnknown ? " may be beyond what any `valid` says of the pointer"
                                         : " may be out of bounds"),
                    clause, pointer.block});
}

void Executor::claimFreeable(Claims &claims, const Region &pointer, const std::string &subject,
                             Range clause) {
  const Term isNull = terms_.isZero(pointer.block);
  TermList permitted{isNull, blocks_.isNewer(pointer.block, entry_.blocks)};
  for (const Region &freed : interface_.freed)
    permitted.push_back(terms_.equal(pointer.block, freed.block));
  const Term isPermitted = terms_.any(permitted);
  const Term isAllocation =
      terms_.all({blocks_.isOnHeap(pointer.block), terms_.isZero(pointer.begin)});
  const std::optional<Range> modifies = function_.contract.modifiesClause;
  claims.push_back({DiagnosticKind::Lifetime, blocks_.isLive(pointer.block, blocks_.mark()),
                    subject + " may free memory whose life has already ended", clause});
  // Of the caller's memory, the missing permission is the better thing to report.
  const Term isCallers =
      pointer.block->isConstant() ? terms_.boolean(false) : terms_.negation(isPermitted);
  claims.push_back({DiagnosticKind::Lifetime, terms_.any({isNull, isAllocation, isCallers}),
                    subject + " may free what is not the start of a heap allocation", clause});
  claims.push_back(
      {modifies ? DiagnosticKind::Modifies : DiagnosticKind::Lifetime, isPermitted,
       subject + " may free memory that is not fresh, and that no `frees` clause lists",
       modifies.value_or(Range())});
}

Term Executor::covers(const Footprint &allowed, const Blocks::Mark &since, const Region &region) {
  if (allowed.beyond == Footprint::Beyond::Everything)
    return terms_.boolean(true);
  TermList ways{blocks_.isNewer(region.block, since), terms_.atMost(region.end, region.begin),
                terms_.isZero(region.block)};
  if (allowed.beyond == Footprint::Beyond::Escaped)
    for (const BlockSet &set : blocks_.changeable(true))
      ways.push_back(blocks_.contains(set, region.block));
  const auto inSomePart = [&](Term begin, Term end) {
    TermList all = ways;
    for (const Footprint::Part &part : allowed.parts)
      all.push_back(terms_.all({terms_.equal(region.block, part.region.block),
                                terms_.atMost(part.region.begin, begin),
                                terms_.atMost(end, part.region.end)}));
    return terms_.any(all);
  };
  const Term whole = inSomePart(region.begin, region.end);
  if (allowed.parts.size() < 2 || path_.proves(whole))
    return whole;
  // Several parts may cover it between them.
  const Term byte = terms_.apply(
      terms_.declare(Unknown::Role::Hidden, region.begin->range.hull(region.end->range)));
  return terms_.implies(terms_.between(region.begin, byte, region.end),
                        inSomePart(byte, terms_.add(byte, 1)));
}

void Executor::claimWritable(Claims &claims, const Footprint &written, const std::string &subject) {
  for (const Footprint::Part &part : written.parts) {
    const Region &region = part.region;
    const Term isWritable =
        memories_.isFixed(region.block) ? terms_.boolean(false) : terms_.isNatural(region.block);
    claims.push_back({DiagnosticKind::Modifies,
                      terms_.implies(terms_.less(region.begin, region.end), isWritable),
                      subject + " may write a constant"});
  }
  for (const Permission &permission : llvm::reverse(permissions_)) {
    if (written.beyond != Footprint::Beyond::Nothing)
      claims.push_back(
          {DiagnosticKind::Modifies, terms_.boolean(false),
           subject + " may write any memory, as what it calls has no `modifies` clause",
           permission.clause});
    for (const Footprint::Part &part : written.parts)
      claims.push_back(
          {DiagnosticKind::Modifies, covers(permission.footprint, permission.since, part.region),
           subject +
               (permission.clause.known()
                    ? " may write memory that `modifies` does not list"
                    : " may write more than kc infers; give the function a `modifies` clause"),
           permission.clause});
  }
}

} // namespace kc::verify
