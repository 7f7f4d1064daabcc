#include "passes/tidy/tidy.h"

#include "ast/support/parallel.h"
#include "passes/tidy/body.h"

#include <deque>

namespace kc {
namespace {

using namespace tidying;

void tidyBody(Body &body) {
  const auto apply = [&](bool (*pass)(Body &)) {
    const bool changed = pass(body);
    if (changed)
      body.survey();
    return changed;
  };
  simplify(body);
  body.survey();

  // Each of these gives the others more to do. Few bodies need a third round.
  constexpr int rounds = 3;
  for (int round = 0; round < rounds; ++round) {
    bool changed = body.mayHaveUnusedCode && apply(removeUnused);
    changed |= body.hasTemporaries && apply(dropCopies);
    changed |= body.hasTemporaries && apply(foldTemporaries);
    changed |= (body.hasLateValues || body.hasBranches) && apply(joinDeclarations);
    if (!changed)
      break;
    simplify(body);
    body.survey();
    if (round == rounds - 1)
      apply(removeUnused);
  }

  if (body.hasBranches && body.hasStackMemory)
    hoistMemory(body);
  if (sequence(body)) {
    body.survey();
    dropCopies(body);
  }
}

} // namespace

void tidy(core::Program &program, Context &) {
  std::deque<Body> bodies;
  for (unsigned worker = 0; worker < workerCount(); ++worker)
    bodies.emplace_back(program.types, program.arenas.add());
  constexpr size_t worthThreads = 500;
  forEachInParallel(program.functions.size(), worthThreads, [&](size_t id, unsigned worker) {
    Body &body = bodies[worker];
    body.function = program.functions[id].get();
    if (body.function->kind == core::FunctionKind::Defined)
      tidyBody(body);
  });
}

} // namespace kc
