// Invariants for extracted loops, on which nobody can write any: an integer that each iteration
// changes by a bounded step stays within so many steps of its first value. The last trial iteration
// starts from any state that an iteration can, so a step that it proves holds for all of them.
#include "verify/symbolic/loop.h"

namespace kc::verify {

using namespace core;

constexpr AnalysisLimit mostCounters{16};
constexpr AnalysisLimit deepestChoice{6};

/// Lists the integers among the changes found so far, with their values on entry to the loop.
void Executor::listCounters(Loop &loop) {
  loop.counters.clear();
  const auto add = [&](const Counter &counter) {
    if (counter.type->isInteger() && loop.counters.size() < mostCounters)
      loop.counters.emplace_back(counter).first = valueOf(counter);
  };
  for (const auto &[local, changed] : loop.changedLeaves)
    for (size_t i = 0; i < changed.size(); ++i)
      if (changed[i])
        add({local, i, {}, shapes_.of(*frame_->function->locals[local].type).leaves[i].kind.type});
  for (const Footprint::Part &part : loop.footprint.parts)
    if (part.element)
      for (const Leaf &leaf : shapes_.of(*part.element).leaves)
        add({.place = {part.region.block, terms_.add(part.region.begin, leaf.offset)},
             .type = leaf.kind.type});
}

Term Executor::valueOf(const Counter &counter) {
  return counter.local
             ? frame_->locals[*counter.local].value[counter.leaf]
             : memories_.read(memory_, counter.place.block, counter.place.begin, *counter.type)[0];
}

/// No bound where the new value is not made from the old.
Interval Executor::stepOf(Term before, Term after, unsigned depth) {
  const Linear step(terms_.subtract(path_.resolve(after), before));
  if (llvm::none_of(Linear(before).parts,
                    [&](const Linear::Part &part) { return step.coefficientOf(part.atom) != 0; }))
    return path_.rangeOf(terms_.sum(step));
  if (after->op != Op::Choice || depth == deepestChoice)
    return {};
  return stepOf(before, (*after)[1], depth + 1).hull(stepOf(before, (*after)[2], depth + 1));
}

void Executor::assumeCounters(const Loop &loop) {
  const Term iterations =
      loop.from ? terms_.subtract(loop.index, loop.from)
                : terms_.apply(terms_.declare(Unknown::Role::Hidden, {0, endOfAddresses()}));
  for (const Counter &counter : loop.counters) {
    const Term moved = terms_.subtract(valueOf(counter), counter.first);
    if (counter.step.low)
      path_.assume(terms_.atMost(terms_.scale(iterations, *counter.step.low), moved));
    if (counter.step.high)
      path_.assume(terms_.atMost(moved, terms_.scale(iterations, *counter.step.high)));
  }
}

} // namespace kc::verify
