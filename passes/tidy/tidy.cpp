#include "passes/tidy/tidy.h"

#include "ast/support/parallel.h"
#include "passes/tidy/body.h"

#include <deque>

namespace kc {
namespace {

using namespace tidying;

/// F* calls its own temporaries `uu____394` and the like.
void dropExtractedNames(core::Function &function) {
  for (core::Variable &local : llvm::drop_begin(function.locals, function.parameterCount))
    if (!local.name.empty() && local.name.view().starts_with("uu__"))
      local.name = {};
}

void tidyBody(Body &body) {
  dropExtractedNames(*body.function);
  const auto apply = [&](bool (*pass)(Body &)) {
    const bool changed = pass(body);
    if (changed)
      body.survey();
    return changed;
  };
  simplify(body);
  body.survey();

  // Each of these gives the others more to do. Few bodies need a third round.
  constexpr AnalysisLimit rounds{3};
  for (size_t round = 0; round < rounds; ++round) {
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

void tidy(core::Program &program) {
  std::vector<core::Function *> defined;
  for (const auto &function : program.functions)
    if (function->kind == core::FunctionKind::Defined)
      defined.push_back(function.get());
  tidy(program, defined);
}

void tidy(core::Program &program, llvm::ArrayRef<core::Function *> functions) {
  std::deque<Body> bodies;
  for (unsigned worker = 0; worker < workerCount(); ++worker)
    bodies.emplace_back(program.types, program.arenas.add());
  constexpr size_t worthThreads = 500;
  forEachInParallel(functions.size(), worthThreads, [&](size_t i, unsigned worker) {
    Body &body = bodies[worker];
    body.function = functions[i];
    tidyBody(body);
  });
}

} // namespace kc
