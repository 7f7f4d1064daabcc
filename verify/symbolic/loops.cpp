// A loop is proved by one arbitrary iteration: what iterations change is forgotten, and the
// invariants say what is still known. Under `--unroll`, a loop with no invariant is run one
// iteration at a time instead.
#include "ast/core/walk.h"
#include "verify/symbolic/loop.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

namespace {

constexpr Contract noClauses{};
/// Generated equality has a loop over each array, on which nobody can write an invariant.
constexpr int longestGeneratedLoop = 512;

} // namespace

void Executor::executeLoop(const Stmt &stmt) {
  const auto *counted = stmt.dynCast<For>();
  const Contract *clauses = counted ? counted->contract : stmt.as<While>().contract;
  Loop loop{stmt, clauses ? *clauses : noClauses};
  if (counted) {
    loop.from = scalar(*counted->from);
    loop.to = scalar(*counted->to);
    setIndex(loop, loop.from);
  } else if (loop.contract.decreases.empty()) {
    report_.unmeasured.push_back(visibleSite(stmt.range));
  }
  loop.hasCounters = !clauses && (plan_.isExtracted(stmt.range) || plan_.isBuiltIn(stmt.range));
  loop.start = terms_.tick();
  loop.blocks = blocks_.mark();
  const size_t outerPermissions = permissions_.size();
  if (loop.contract.modifiesClause)
    permitListedWrites(loop);

  if (counted && frame_->function->name.module.empty() && loop.from->is(0) &&
      loop.to->range.atMost(longestGeneratedLoop))
    unroll(loop, longestGeneratedLoop);
  else if (job_.options.unroll > 0 && loop.contract.invariants.empty())
    unroll(loop, job_.options.unroll);
  else
    proveByInvariants(loop);
  permissions_.resize(outerPermissions);
}

void Executor::setIndex(Loop &loop, Term index) {
  loop.index = index;
  frame_->locals[indexOf(loop.stmt.as<For>().index)] = {single(index)};
}

/// The locations are taken on entry to the loop. Variables need not be listed, even those in
/// memory.
void Executor::permitListedWrites(Loop &loop) {
  const llvm::SaveAndRestore inFormula(reading_, asFormula());
  for (const Clause &clause : loop.contract.modifies)
    loop.footprint.parts.push_back({location(*clause.expr).region, clause.expr->type->element});
  Permission permission{loop.footprint, loop.blocks, *loop.contract.modifiesClause};
  for (const Slot &slot : frame_->locals)
    if (slot.inMemory)
      loop.variables.push_back({Region::of(slot.value)});
  llvm::append_range(permission.footprint.parts, loop.variables);
  permissions_.push_back(std::move(permission));
}

void Executor::checkInvariants(const Loop &loop, std::string_view when) {
  if (trial_ || summary_)
    return;
  const llvm::SaveAndRestore inFormula(reading_, asFormula());
  reading_.provesExtents = true;
  checkClauses(loop.contract.invariants, DiagnosticKind::Invariant, when);
}

void Executor::proveByInvariants(Loop &loop) {
  findChanges(loop);
  {
    const Hypothesis scope(path_);
    checkInvariants(loop, "on entry to the loop");
  }
  enterArbitraryIteration(loop);
  Junction done{path_.mark(), true};
  runIteration(loop, done);
  if (!path_.isImpossible())
    checkInvariants(loop, "after an iteration of the loop");
  join(done);
}

void Executor::enterArbitraryIteration(Loop &loop) {
  const uint32_t before = terms_.tick();
  hasForgotten_ = true;
  forgetChanges(loop);
  decltype(Step::values) shown;
  const auto show = [&](uint32_t local) {
    const Variable &variable = frame_->function->locals[local];
    if (!variable.name.empty() && !variable.type->isPointer())
      shown.emplace_back(variable.name.str().str(), frame_->locals[local].value, variable.type);
  };
  if (loop.from) {
    const Term last = path_.resolve(terms_.maximum(loop.from, loop.to));
    setIndex(loop, terms_.apply(terms_.declare(
                       Unknown::Role::Data,
                       {loop.from->range.low, last->range.hull(loop.from->range).high})));
    path_.assume(terms_.atMost(loop.from, loop.index));
    path_.assume(terms_.atMost(loop.index, last));
    show(indexOf(loop.stmt.as<For>().index));
  }
  assumeCounters(loop);
  for (const auto &changed : loop.changedLeaves)
    show(changed.first);
  if (!shown.empty())
    record(loop.stmt.range, "at a test of this loop where", std::move(shown));

  const llvm::SaveAndRestore inFormula(reading_, asFormula());
  reading_.describesAfter = before;
  assumeClauses(loop.contract.invariants);
  assumeFilledRanges(loop);
}

/// Sends the path on which the loop stops to `done`, and goes on with the other.
void Executor::testCondition(Loop &loop, Junction &done) {
  Term condition = nullptr;
  if (loop.from) {
    condition = terms_.less(loop.index, loop.to);
  } else {
    execute(loop.stmt.as<While>().header);
    condition = scalar(*loop.stmt.as<While>().condition);
  }
  fork(
      terms_.negation(condition), [&] { arrive(done); }, false);
}

void Executor::runIteration(Loop &loop, Junction &done) {
  const auto measure = [&] {
    const llvm::SaveAndRestore inFormula(reading_, asFormula());
    return evaluateAt(0, *loop.contract.decreases.front().expr)[0];
  };
  const bool isMeasured = !trial_ && !loop.contract.decreases.empty();
  const Term before = isMeasured ? measure() : nullptr;
  Junction next{path_.mark(), true};
  const llvm::SaveAndRestore breaks(frame_->breaks, &done);
  const llvm::SaveAndRestore continues(frame_->continues, &next);
  inScope([&] {
    testCondition(loop, done);
    execute(loop.from ? loop.stmt.as<For>().body : loop.stmt.as<While>().body);
  });
  if (!next.arrivals.empty()) {
    arrive(next);
    join(next);
  }
  if (path_.isImpossible())
    return;
  if (loop.from)
    setIndex(loop, terms_.add(loop.index, 1));
  if (isMeasured)
    checkDescent(loop.contract.decreases.front(), before, measure(), "in an iteration of the loop");
}

void Executor::cutOff(const Loop &loop) {
  report_.isBounded = true;
  if (!job_.options.acceptsBounded)
    report_.diagnostics.push_back(
        {Severity::Error,
         DiagnosticKind::Unknown,
         visibleSite(loop.stmt.range),
         fmt::format("this loop was checked only up to --unroll {}, and C needs a full proof",
                     job_.options.unroll),
         {{{},
           "give the loop an invariant, raise --unroll above its iterations, or leave --unroll "
           "out"}}});
}

void Executor::unroll(Loop &loop, unsigned iterations) {
  Junction done{path_.mark(), true};
  for (unsigned iteration = 0; iteration < iterations && !path_.isImpossible(); ++iteration) {
    spend();
    runIteration(loop, done);
  }
  if (!path_.isImpossible()) {
    Junction next{path_.mark(), true};
    const llvm::SaveAndRestore breaks(frame_->breaks, &done);
    const llvm::SaveAndRestore continues(frame_->continues, &next);
    inScope([&] { testCondition(loop, done); });
    if (!trial_ && (!next.arrivals.empty() || !establishes(terms_.boolean(false))))
      cutOff(loop);
  }
  join(done);
}

} // namespace kc::verify
