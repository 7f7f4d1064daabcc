// Finds the summary of a callee, and applies it at a call.
#include "verify/symbolic/summaries.h"

#include "ast/core/formulas.h"
#include "ast/core/walk.h"
#include "verify/symbolic/executor.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

namespace {

/// Fewer than the bits of UnsetInput::setParts.
constexpr AnalysisLimit mostParts{20};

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
    return {.leavesUnset = plan_[callee].allocatesUnset &&
                           (callee.hasBody() || plan_.isBuiltIn(callee.range))};
  if (unsetInputs.empty() && !plan_[callee].allocatesUnset &&
      llvm::none_of(callee.contract.postconditions,
                    [](const Clause &clause) { return equatesPointers(clause.expr); }))
    return {};
  if (!summary_ || plan_[callee].component != plan_[function_].component)
    return job_.summaries.of(callee, unsetInputs, job_);
  // A recursive call may have fewer set parts than this run assumes. Then it has a summary of its
  // own, for those that both have.
  UnsetInputs common = summary_->unsetInputs;
  if (&callee != &function_ || common.size() != unsetInputs.size())
    return CallSummary::worst();
  for (const auto &[ours, theirs] : llvm::zip(common, unsetInputs)) {
    if (ours.pointer != theirs.pointer)
      return CallSummary::worst();
    ours.setParts &= theirs.setParts;
  }
  return common == summary_->unsetInputs ? summary_->assumed
                                         : job_.summaries.of(callee, common, job_);
}

/// All that the callee can reach through the pointer. `realloc` reaches the whole allocation.
Region Executor::reachOf(const NamedPointer &named) {
  return locationOf(named, named.value).region;
}

/// In the frame of a contract: for each integer at hand, so many elements, and the one at that
/// index.
std::vector<Region> Executor::possibleParts(const NamedPointer &named, bool withResult) {
  std::vector<Region> parts;
  const Type &element = *named.type->element;
  for (uint32_t i = frame_->function->parameterCount + (withResult ? 1 : 0); i-- > 0;)
    for (const Part &part : partsOf(i)) {
      if (!part.type->isInteger() || parts.size() >= mostParts)
        continue;
      parts.push_back(elements(named.value, element, terms_.number(0), part.value[0]));
      if (frame_->function->locals[i].type->isInteger())
        parts.push_back(elements(named.value, element, part.value[0], terms_.number(1)));
    }
  return parts;
}

/// Checks that the callee reads nothing unset, given that it treats the returned inputs as unset.
UnsetInputs Executor::handOver(const Function &callee, const Interface &interface, Range site) {
  UnsetInputs unsetInputs;
  if (!initialisation_.hasUnset())
    return unsetInputs;
  const std::string subject = fmt::format("this call of `{}`", callee.name.name.view());
  const Writes described = describedMemory(interface);
  const auto exemptOutputs = [&](const NamedPointer &named) {
    for (const Region &output : outputsOf(interface, named, described))
      initialisation_.set(output);
  };
  for (uint32_t i = 0; i < interface.pointers.size(); ++i) {
    const NamedPointer &named = interface.pointers[i];
    if (!plan_[callee].isProved) {
      const Initialisation::Mark before = initialisation_.mark();
      exemptOutputs(named);
      const Term isSet = initialisation_.isSet(reachOf(named));
      initialisation_.rewind(before);
      if (!proveSet(site, isSet, fmt::format("{}, through `{}`,", subject, named.name)))
        initialisation_.set(reachOf(named));
    } else if (!establishes(initialisation_.isSet(reachOf(named)))) {
      UnsetInput &input = unsetInputs.emplace_back(UnsetInput{i});
      const std::vector<Region> parts = possibleParts(named, false);
      for (size_t part = 0; part < parts.size(); ++part)
        if (establishes(initialisation_.isSet(parts[part])))
          input.setParts |= 1U << part;
    }
  }
  // A summary speaks only of paths.
  for (const auto &[clause, freed] : llvm::zip(callee.contract.frees, interface.freed))
    if (plan_[callee].reallocates && !isPath(callee, clause.expr))
      checkSet(site, {freed.block, terms_.number(0), terms_.number(endOfAddresses())},
               subject + ", which may `realloc` what it frees,");
  if (!interface.hasUnnamedExtents && !plan_[callee].followsPointers &&
      (plan_[callee].isProved || !callee.hasBody()))
    return unsetInputs;

  TermList blocks;
  for (uint32_t i = 0; i < callee.parameterCount; ++i)
    if (const Type &type = *callee.locals[i].type; interface.hasUnnamedExtents || !type.isPointer())
      llvm::append_range(blocks, blocksIn(frame_->arguments[i], type));
  const Initialisation::Mark checked = initialisation_.mark();
  for (const UnsetInput &input : unsetInputs)
    initialisation_.set(reachOf(interface.pointers[input.pointer]));
  llvm::for_each(interface.pointers, exemptOutputs);
  checkReachableSet(site, blocks, subject);
  initialisation_.rewind(checked);
  return unsetInputs;
}

/// What a call may be shown to set, in an order that depends only on the callee and `unsetInputs`.
/// A summary takes all other memory for set on entry, which its caller need not have shown, so each
/// of these lies in an unset input or in an extent that `ensures` states.
Executor::Writes Executor::possibleOutputs(const Interface &interface, const NamedPointers &onExit,
                                           const UnsetInputs &unsetInputs) {
  const Function &function = *frame_->function;
  const Value result = frame_->locals[function.parameterCount].value;
  TermList outcomes{terms_.boolean(true)};
  if (!result.empty())
    outcomes.append({terms_.isZero(asInteger(result[0])),
                     terms_.negation(terms_.isZero(asInteger(result[0])))});

  Writes outputs;
  const auto add = [&](const Region &part, const Region &whole) {
    const Region common{whole.block, path_.resolve(terms_.maximum(part.begin, whole.begin)),
                        path_.resolve(terms_.minimum(part.end, whole.end))};
    for (const Term outcome : outcomes)
      outputs.push_back({terms_.all({outcome, terms_.equal(part.block, whole.block)}), common});
  };
  const auto addParts = [&](const NamedPointer &named) {
    const Region whole = reachOf(named);
    add(whole, whole);
    for (const Region &part : possibleParts(named, true))
      add(part, whole);
  };
  for (const UnsetInput &input : unsetInputs) {
    const NamedPointer &named = interface.pointers[input.pointer];
    addParts(named);
    for (const Footprint::Part &part : interface.footprint.parts)
      add(part.region, reachOf(named));
  }
  llvm::for_each(onExit, addParts);
  return outputs;
}

/// In the frame of the callee's contract, after the call.
void Executor::setOutputs(const Interface &interface, const NamedPointers &onExit,
                          const UnsetInputs &unsetInputs, const CallSummary &summary) {
  if (!plan_[*frame_->function].isProved)
    return setExternalOutputs(interface, onExit);
  if (!initialisation_.hasUnset())
    return;
  const Writes outputs = possibleOutputs(interface, onExit, unsetInputs);
  for (size_t i = 0; i < outputs.size(); ++i)
    if (summary.sets(i) && !path_.proves(initialisation_.isSet(outputs[i].region)))
      initialisation_.set(outputs[i]);
}

/// At the start of a run for a summary. An input may overlap another, which is set.
void Executor::unsetInputs() {
  const UnsetInputs &inputs = summary_->unsetInputs;
  for (const UnsetInput &input : inputs) {
    const Region region = reachOf(interface_.pointers[input.pointer]);
    initialisation_.addUnset(region, blocks_.isAllocated(region.block));
  }
  for (uint32_t i = 0; i < interface_.pointers.size(); ++i) {
    const NamedPointer &named = interface_.pointers[i];
    const auto input =
        llvm::find_if(inputs, [&](const UnsetInput &each) { return each.pointer == i; });
    if (input == inputs.end()) {
      initialisation_.set(reachOf(named));
      continue;
    }
    const std::vector<Region> parts = possibleParts(named, false);
    for (size_t part = 0; part < parts.size(); ++part)
      if ((input->setParts >> part & 1) != 0)
        initialisation_.set(parts[part]);
  }
}

/// At a return of a run for a summary, in the frame of the contract.
void Executor::summariseReturn(const NamedPointers &onExit) {
  CallSummary &found = summary_->found;
  found.leavesUnset = found.leavesUnset || !establishes(areNewBlocksSet(entry_.blocks));

  const Initialisation::Mark before = initialisation_.mark();
  const Writes outputs = possibleOutputs(interface_, onExit, summary_->unsetInputs);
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
