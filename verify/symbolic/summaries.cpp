// Finds the summary of a callee, and applies it at a call.
#include "verify/symbolic/summaries.h"

#include "ast/core/walk.h"
#include "verify/symbolic/executor.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

namespace {

CallSummary findSummary(const Function &function, const UnsetInputs &unsetInputs, const Job &job) {
  SummaryRun run{unsetInputs};
  try {
    // Each round only takes away, so this ends.
    do {
      run.assumed = run.found;
      Report unused;
      Executor(function, job, unused, &run).run();
    } while (job.plan[function].isRecursive && run.found != run.assumed);
  } catch (const GiveUp &) {
    return CallSummary::worst();
  }
  return run.found;
}

bool equatesPointers(const Expr *formula) {
  return anyNode(formula, [](const Expr &expr) {
    return (expr.isBinary(Operator::Equal) || expr.isBinary(Operator::NotEqual)) &&
           llvm::all_of(expr.operands(), [](const Expr *side) {
             return side->type->isPointer() && side->kind != ExprKind::Null;
           });
  });
}

} // namespace

CallSummary Summaries::of(const Function &function, const UnsetInputs &unsetInputs,
                          const Job &job) {
  std::pair key(&function, unsetInputs);
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end())
      return found->second;
  }
  // Two threads may both find it, and they find the same.
  CallSummary summary = findSummary(function, unsetInputs, job);
  const std::lock_guard lock(mutex_);
  return known_[std::move(key)] = std::move(summary);
}

CallSummary Executor::summaryOf(const Function &callee, const UnsetInputs &unsetInputs) {
  if (!plan_[callee].isProved)
    return {.leavesUnset = plan_[callee].allocatesUnset};
  if (unsetInputs.empty() && !plan_[callee].allocatesUnset &&
      llvm::none_of(callee.contract.postconditions,
                    [](const Clause &clause) { return equatesPointers(clause.expr); }))
    return {};
  if (!summary_ || plan_[callee].component != plan_[function_].component)
    return job_.summaries.of(callee, unsetInputs, job_);
  return &callee == &function_ && unsetInputs == summary_->unsetInputs ? summary_->assumed
                                                                       : CallSummary::worst();
}

/// All that the callee can reach through the pointer. `realloc` reaches the whole allocation.
Region Executor::reachOf(const NamedPointer &named) {
  return locationOf(named, named.value).region;
}

/// Checks that the callee reads nothing unset, given that it treats the returned inputs as unset.
UnsetInputs Executor::handOver(const Function &callee, const Interface &interface, Range site) {
  UnsetInputs unsetInputs;
  if (!initialisation_.hasUnset())
    return unsetInputs;
  const bool isProved = plan_[callee].isProved;
  const bool isBuiltIn = plan_.isBuiltIn(callee.range);
  const std::string subject = fmt::format("this call of `{}`", callee.name.name.view());
  for (uint32_t i = 0; i < interface.pointers.size(); ++i) {
    const NamedPointer &named = interface.pointers[i];
    // The externals of the prelude write all that they list, and read none of it.
    if (!isProved && !(isBuiltIn && named.isWritten && named.bytes))
      checkSet(site, reachOf(named), fmt::format("{}, through `{}`,", subject, named.name));
    else if (!establishes(initialisation_.isSet(reachOf(named))))
      unsetInputs.push_back(i);
  }

  bool reachesMore = interface.hasUnnamedExtents;
  TermList blocks;
  for (uint32_t i = 0; i < callee.parameterCount; ++i) {
    const Type &type = *callee.locals[i].type;
    if (!isProved && !isBuiltIn)
      reachesMore |= interface.footprint.beyond != Footprint::Beyond::Nothing ||
                     shapes_.of(type.isPointer() ? *type.element : type).hasPointers;
    if (interface.hasUnnamedExtents || !type.isPointer())
      llvm::append_range(blocks, blocksIn(frame_->arguments[i], type));
  }
  if (reachesMore || (!isProved && interface.footprint.beyond != Footprint::Beyond::Nothing)) {
    const Initialisation::Mark before = initialisation_.mark();
    for (const uint32_t input : unsetInputs)
      initialisation_.set(reachOf(interface.pointers[input]));
    checkReachableSet(site, blocks, subject);
    initialisation_.rewind(before);
  }
  return unsetInputs;
}

/// What a call may be shown to set, in an order that depends only on the callee and `unsetInputs`.
/// A summary takes all other memory for set on entry, which its caller need not have shown, so each
/// of these lies in an unset input or in an extent that `ensures` states.
std::vector<Initialisation::Write> Executor::possibleOutputs(const Interface &interface,
                                                             const NamedPointers &onExit,
                                                             const UnsetInputs &unsetInputs) {
  const Function &function = *frame_->function;
  const Value result = frame_->locals[function.parameterCount].value;
  TermList outcomes{terms_.boolean(true)};
  if (!result.empty())
    outcomes.append({terms_.isZero(asInteger(result[0])),
                     terms_.negation(terms_.isZero(asInteger(result[0])))});
  TermList lengths;
  for (uint32_t i = 0; i <= function.parameterCount && !unsetInputs.empty(); ++i) {
    const Type &type = *function.locals[i].type;
    const Value value = frame_->locals[i].value;
    if (type.isInteger())
      lengths.push_back(value[0]);
    else if (type.isPointer() && type.pointer == PointerKind::Reference &&
             type.element->isInteger())
      lengths.push_back(memories_.read(memory_, value[0], value[1], *type.element)[0]);
  }

  std::vector<Initialisation::Write> outputs;
  const auto add = [&](const Region &part, const Region &whole) {
    const Region common{whole.block, path_.resolve(terms_.maximum(part.begin, whole.begin)),
                        path_.resolve(terms_.minimum(part.end, whole.end))};
    for (const Term outcome : outcomes)
      outputs.push_back({terms_.all({outcome, terms_.equal(part.block, whole.block)}), common});
  };
  for (const uint32_t input : unsetInputs) {
    const NamedPointer &named = interface.pointers[input];
    const Region whole = reachOf(named);
    add(whole, whole);
    for (const Footprint::Part &part : interface.footprint.parts)
      add(part.region, whole);
    for (const Term length : lengths)
      add(elements(named.value, *named.type->element, terms_.number(0), length), whole);
  }
  for (const NamedPointer &named : onExit)
    add(reachOf(named), reachOf(named));
  return outputs;
}

/// In the frame of the callee's contract, after the call.
void Executor::setOutputs(const Interface &interface, const NamedPointers &onExit,
                          const UnsetInputs &unsetInputs, const CallSummary &summary) {
  if (!initialisation_.hasUnset())
    return;
  if (!plan_[*frame_->function].isProved) {
    for (const Footprint::Part &part : interface.footprint.parts)
      if (!unsetInputs.empty())
        initialisation_.set(part.region);
    for (const NamedPointer &named : onExit)
      if (!summary.leavesUnset && unsetInputs.empty())
        initialisation_.set(reachOf(named));
    return;
  }
  const std::vector<Initialisation::Write> outputs =
      possibleOutputs(interface, onExit, unsetInputs);
  for (size_t i = 0; i < outputs.size(); ++i)
    if (summary.sets(i) && !path_.proves(initialisation_.isSet(outputs[i].region)))
      initialisation_.set(outputs[i]);
}

/// At the start of a run for a summary. An input may overlap another, which is set.
void Executor::unsetInputs() {
  for (const uint32_t input : summary_->unsetInputs) {
    const Region region = reachOf(interface_.pointers[input]);
    initialisation_.addUnset(region, blocks_.isAllocated(region.block));
  }
  for (uint32_t i = 0; i < interface_.pointers.size(); ++i)
    if (!llvm::is_contained(summary_->unsetInputs, i))
      initialisation_.set(reachOf(interface_.pointers[i]));
}

/// At a return of a run for a summary, in the frame of the contract.
void Executor::summariseReturn(const NamedPointers &onExit) {
  CallSummary &found = summary_->found;
  found.leavesUnset = found.leavesUnset || !establishes(areNewBlocksSet(entry_.blocks));

  const Initialisation::Mark before = initialisation_.mark();
  const std::vector<Initialisation::Write> outputs =
      possibleOutputs(interface_, onExit, summary_->unsetInputs);
  found.unproved.resize(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (found.unproved[i])
      continue;
    const Hypothesis scope(path_, outputs[i].condition);
    if (establishes(initialisation_.isSet(outputs[i].region)))
      initialisation_.set(outputs[i]);
    else
      found.unproved.set(i);
  }
  initialisation_.rewind(before);

  if (!summary_->unsetInputs.empty())
    return;
  for (const Clause &clause : function_.contract.postconditions)
    forEachConjunct(*clause.expr, terms_.boolean(true), [&](const Expr &conjunct, Term guard) {
      if (!equatesPointers(&conjunct) || !found.keepsExtents(conjunct))
        return;
      const Term plain = guarded(conjunct, guard);
      const llvm::SaveAndRestore strictly(reading_.provesExtents, true);
      if (!establishes(terms_.implies(plain, guarded(conjunct, guard))))
        found.shortening.insert(&conjunct);
    });
}

} // namespace kc::verify
