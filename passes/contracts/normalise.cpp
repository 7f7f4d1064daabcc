#include "passes/contracts/normalise.h"

#include "ast/core/formulas.h"
#include "ast/support/limits.h"
#include "ast/support/parallel.h"
#include "passes/contracts/expansion.h"
#include "passes/contracts/pointer_claims.h"

#include <fmt/format.h>

namespace kc {

using namespace core;
using namespace contracts;

namespace {

Contract expanded(Contract contract, Expander &expander, Arena &arena) {
  const auto rewrite = [&](llvm::ArrayRef<Clause> &clauses, auto expand) {
    const llvm::MutableArrayRef<Clause> copies = arena.copy(clauses);
    for (Clause &clause : copies)
      clause.expr = (expander.*expand)(clause.expr);
    clauses = copies;
  };
  for (auto *clauses : {&contract.preconditions, &contract.postconditions, &contract.invariants,
                        &contract.decreases, &contract.frees})
    rewrite(*clauses, &Expander::formula);
  rewrite(contract.modifies, &Expander::location);
  return contract;
}

void normalise(Function &function, const Specs &specs, Builder &builder) {
  Expander expander(function, specs, builder);
  Arena &arena = builder.arena;
  if (formulaOf(function)) {
    Expr *&formula = function.body[0]->as<Return>().value;
    formula = expander.formula(formula);
    return;
  }
  const llvm::ArrayRef<LocalId> nullable = nullableParameters(function, arena);
  function.contract = expanded(function.contract, expander, arena);
  function.contract.normal = listPointerClaims(function, nullable, specs, builder);

  const auto expandLoop = [&](const Contract *&contract) {
    if (contract)
      contract = arena.make<Contract>(expanded(*contract, expander, arena));
  };
  walkStatements(function.body, [&](Stmt &stmt) {
    if (auto *assertion = stmt.dynCast<Assert>())
      assertion->formula = expander.formula(assertion->formula);
    else if (auto *assumption = stmt.dynCast<Assume>())
      assumption->formula = expander.formula(assumption->formula);
    else if (auto *loop = stmt.dynCast<While>())
      expandLoop(loop->contract);
    else if (auto *counted = stmt.dynCast<For>())
      expandLoop(counted->contract);
  });
}

} // namespace

void normaliseContracts(Program &program, Context &context) {
  const Specs specs(program);
  std::vector<Arena *> arenas(workerCount());
  const auto run = [&](Function &function, unsigned worker) {
    if (!arenas[worker])
      arenas[worker] = &program.arenas.add();
    Builder builder(program.types, *arenas[worker]);
    try {
      normalise(function, specs, builder);
    } catch (const TooLarge &place) {
      context.diagnostics.error(
          DiagnosticKind::Limit, function.nameRange,
          fmt::format("the formulas of `{}` pass the limit of {} parts or {} levels once their "
                      "specs are expanded",
                      function.name.name.view(), limits::expandedFormulas, 3 * limits::nesting),
          {{place.range, "the limit is reached here"}});
    }
  };
  constexpr size_t worthThreads = 2000;
  forEachInParallel(program.functions.size(), worthThreads, [&](size_t id, unsigned worker) {
    if (program.functions[id]->kind != FunctionKind::Spec)
      run(*program.functions[id], worker);
  });
  // These stay calls, so their own bodies are read. They come last, since the others read them too.
  for (const auto &function : program.functions)
    if (const SpecSummary *spec = specs.find(*function); spec && spec->isRecursive)
      run(*function, 0);
}

} // namespace kc
