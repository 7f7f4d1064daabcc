// What an access, a write or a free must meet, and proving it.
#include "verify/symbolic/executor.h"

#include <fmt/format.h>

namespace kc::verify {

using namespace core;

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
  if (trial_ || summary_ || unknowns_ == mostUnknowns ||
      (failedSites_.count({site.begin, site.end}) != 0 && !plan_.isExtracted(site)))
    return false;
  const Hypothesis scope(path_);
  for (const Claim &claim : claims) {
    if (!path_.proves(claim.holds)) {
      spend();
      Verdict verdict = prover_.prove(path_.factsSince({}), claim.holds,
                                      Prover::Want::Counterexample, plainInputs(claim));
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
  spend();
  TermList closed;
  llvm::copy_if(path_.factsSince({}), std::back_inserter(closed),
                [](Term fact) { return fact->freeVariables == 0; });
  return claim->freeVariables == 0 && prover_.prove(closed, claim, Prover::Want::Proof).isProved();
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
  claims.push_back(
      {DiagnosticKind::Bounds, terms_.implies(isNeeded, isInside),
       subject + (isUnknown
                      ? " may go out of bounds, since no `valid` gives the pointer this extent"
                      : " may go out of bounds"),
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
  TermList reasons{blocks_.isNewer(region.block, since), terms_.atMost(region.end, region.begin),
                   terms_.isZero(region.block)};
  if (allowed.beyond == Footprint::Beyond::Escaped)
    for (const BlockSet &set : blocks_.changeable(true))
      reasons.push_back(blocks_.contains(set, region.block));
  const auto inSomePart = [&](Term begin, Term end) {
    TermList all = reasons;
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
  for (const Footprint::Part &part : written.parts) {
    const Region &region = part.region;
    const Term isWritable =
        memories_.isFixed(region.block) ? terms_.boolean(false) : terms_.isNatural(region.block);
    claims.push_back({DiagnosticKind::Modifies,
                      terms_.implies(terms_.less(region.begin, region.end), isWritable),
                      subject + " may write a constant"});
  }
}

} // namespace kc::verify
