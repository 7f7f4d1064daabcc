#include "passes/facts/walk/recursion.h"

namespace kc::facts {

using namespace core;

bool RecursiveFootprints::defer(const Source &way, const Value &pointer,
                                llvm::ArrayRef<Value> arguments, Range call) {
  Source *source = pointer.definite();
  if (!way.isPointerParameter() || !source || !source->isPointerParameter() ||
      source->parameter != way.parameter || pointer.window || !walk_.flow.reachable ||
      !walk_.flow.atMost(0, pointer.number))
    return false;
  steps_.push_back({source, pointer.number, walk_.arena.copy(arguments), walk_.flow.path, call});
  return true;
}

/// Whether the inner call stays below `end`, if it stays below its own.
bool RecursiveFootprints::isKeptBy(const Step &step, Term end) {
  Term inner = walk_.algebra.add(step.offset, end.constant());
  for (const Monomial &monomial : end.monomials()) {
    const EntryPlace *place = monomial.newer->place;
    if (monomial.older || !place || place->holder)
      return false;
    inner = walk_.algebra.addScaled(inner, step.arguments[indexOf(place->parameter)].number,
                                    monomial.coefficient);
  }
  return walk_.prover.atMost(inner, end, step.path);
}

Term RecursiveFootprints::findEnd(const Source &source, llvm::ArrayRef<Step> steps) {
  constexpr AnalysisLimit mostParameters{16};
  const Footprint *direct = source.footprint;
  if (!direct || !direct->bounded() || direct->empty())
    return {};
  const Term first = direct->ends()[0].term;
  llvm::SmallVector<Term> guesses{first};
  for (uint32_t i = 0; i < std::min<size_t>(walk_.function->parameterCount, mostParameters); ++i) {
    if (!walk_.function->locals[i].type->isInteger())
      continue;
    // A count of elements, or of the blocks that one call takes.
    const Term count = walk_.memory.argument(*walk_.function, LocalId{i}).number;
    guesses.append({walk_.sizeOf(count, *source.element), walk_.algebra.multiply(count, first)});
  }
  for (const Term end : guesses)
    if (end.known() && direct->liesWithin({0, end}, walk_.prover) &&
        llvm::all_of(steps, [&](const Step &step) { return isKeptBy(step, end); }))
      return end;
  return {};
}

void RecursiveFootprints::finish() {
  llvm::stable_sort(steps_,
                    [](const Step &a, const Step &b) { return a.source->way < b.source->way; });
  for (llvm::ArrayRef<Step> rest = steps_; !rest.empty();) {
    Source &source = *rest[0].source;
    const auto steps = rest.take_while([&](const Step &step) { return step.source == &source; });
    const Term end = findEnd(source, steps);
    Footprint &footprint = walk_.footprintOf(source);
    const bool startsInside = footprint.liesWithin({0, {}}, walk_.prover);
    footprint.include({startsInside ? 0 : Term(), end}, nullptr, steps[0].call, walk_.prover);
    rest = rest.drop_front(steps.size());
  }
}

} // namespace kc::facts
