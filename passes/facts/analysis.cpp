// The order of the pointer analysis: summaries callees first, then apartness callers first, then
// the extents that need the whole program.
#include "ast/core/walk.h"
#include "ast/support/parallel.h"
#include "passes/facts/apartness.h"
#include "passes/facts/facts.h"
#include "passes/facts/null_flow.h"
#include "passes/facts/passed_extents.h"
#include "passes/facts/stored_extents.h"
#include "passes/facts/walk/binding.h"
#include "passes/facts/walk/interpreter.h"

#include <deque>

namespace kc::facts {

using namespace core;

namespace {

using Recursion = Interpreter::Recursion;

/// A cycle may cost this many times one pass over it.
constexpr AnalysisLimit passesPerCycle{12};

/// Analyses the functions again until no summary changes. Returns false if that takes too long.
bool settleCycle(ProgramFacts &tables, const CallGraph &graph, llvm::ArrayRef<uint32_t> members,
                 Interpreter &interpreter) {
  struct Member {
    llvm::SmallVector<uint32_t, 2> callers;
    bool isPending = true;
  };
  llvm::DenseMap<uint32_t, Member> byId(static_cast<unsigned>(members.size()));
  size_t budget = 0;
  for (const uint32_t member : members) {
    budget += passesPerCycle * graph.sizeOf(member);
    for (const uint32_t callee : graph.calleesOf(member))
      if (tables.component[callee] == tables.component[member])
        byId[callee].callers.push_back(member);
  }

  llvm::SmallVector<uint64_t, 64> before, after;
  for (std::deque<uint32_t> pending(members.begin(), members.end()); !pending.empty();
       pending.pop_front()) {
    const uint32_t id = pending.front();
    if (budget < graph.sizeOf(id))
      return false;
    budget -= graph.sizeOf(id);
    const FunctionFacts &summary = tables.functions[id];
    const bool isFirst = !summary.function;
    if (!isFirst)
      summarySignature(summary, before);
    interpreter.analyse(*tables.program.functions[id], Recursion::BySummary);
    if (!isFirst)
      summarySignature(summary, after);
    Member &member = byId[id];
    member.isPending = false;
    if (isFirst || before != after)
      for (const uint32_t caller : member.callers)
        if (!std::exchange(byId[caller].isPending, true))
          pending.push_back(caller);
  }
  return true;
}

void summariseComponent(ProgramFacts &tables, const CallGraph &graph,
                        const CallGraph::Component &component, Interpreter &interpreter) {
  if (component.isRecursive && settleCycle(tables, graph, component.functions, interpreter))
    return;
  // In a cycle that does not settle, the functions are unknown code to each other.
  for (const uint32_t id : component.functions) {
    Function &function = *tables.program.functions[id];
    tables.unknownCallers[id] |= component.isRecursive;
    if (function.kind != FunctionKind::Spec)
      interpreter.analyse(function,
                          component.isRecursive ? Recursion::AsUnknownCode : Recursion::None);
  }
}

void summariseFunctions(ProgramFacts &tables, const CallGraph &graph) {
  constexpr size_t worthThreads = 500;
  std::vector<std::unique_ptr<Interpreter>> interpreters(workerCount());
  for (llvm::ArrayRef<CallGraph::Component> rest = graph.components(); !rest.empty();) {
    const auto level = rest.take_while(
        [&](const CallGraph::Component &component) { return component.level == rest[0].level; });
    forEachInParallel(level.size(), worthThreads, [&](size_t i, unsigned worker) {
      if (!interpreters[worker])
        interpreters[worker] = std::make_unique<Interpreter>(tables, tables.program.arenas.add());
      summariseComponent(tables, graph, level[i], *interpreters[worker]);
    });
    rest = rest.drop_front(level.size());
  }
}

void confirmSuspicions(ProgramFacts &tables) {
  for (FunctionFacts &facts : tables.functions)
    for (Suspicion &suspicion : std::exchange(facts.suspicions, {})) {
      const Source *way = tables.functions[suspicion.callee->id].wayOf(suspicion.parameter);
      const Source::Change change = way ? way->visibleChange(*suspicion.callee) : Source::Change();
      if (change.certainty == Certainty::Always && change.frees == suspicion.frees)
        facts.diagnostics.push_back(std::move(suspicion.diagnostic));
    }
}

void findUnknownCallers(ProgramFacts &tables) {
  for (const auto &function : tables.program.functions)
    tables.unknownCallers.push_back(function->isExported() || function->addressTaken ||
                                    function->kind != FunctionKind::Defined ||
                                    tables.rawC.mayName(*function));
}

std::vector<CountEvidence> evidenceOfConstants(ProgramFacts &tables, Arena &arena) {
  Interpreter interpreter(tables, arena);
  std::vector<CountEvidence> evidence;
  for (const auto &global : tables.program.globals)
    if (global->value && tables.layouts.carriesPointers(*global->value->type))
      llvm::append_range(evidence, interpreter.evidenceOf(*global));
  return evidence;
}

/// Arrays have their length, and a `ref` has one element wherever it is.
void giveDeclaredExtents(ProgramFacts &tables, Arena &arena) {
  Builder builder(tables.program.types, arena);
  const auto give = [&](Variable &variable, Extent::Kind kind, Extent::Basis basis,
                        uint64_t count) {
    Expr *size = builder.integer(builder.types.scalar(Scalar::Int), count, {});
    variable.extent = arena.make<Extent>(
        Extent{kind, basis, true, kind == Extent::Kind::Single, nullptr, size, variable.range});
  };
  const auto giveToReference = [&](Variable &variable) {
    if (pointsToOne(*variable.type))
      give(variable, Extent::Kind::Single, Extent::Basis::Type, 1);
  };
  for (const auto &global : tables.program.globals)
    if (global->isArray && global->value)
      give(global->variable, Extent::Kind::Count, Extent::Basis::Allocation,
           global->value->type->length);
    else if (global->variable.type)
      giveToReference(global->variable);
  for (const auto &data : tables.program.dataTypes)
    llvm::for_each(data->fields, giveToReference);
  if (tables.options.localExtents)
    for (const auto &function : tables.program.functions)
      for (Variable &local : llvm::drop_begin(function->locals, function->parameterCount + 1))
        giveToReference(local);
}

} // namespace
} // namespace kc::facts

namespace kc {

Facts analysePointers(core::Program &program, Context &context, const FactsOptions &options) {
  const auto tables = std::make_shared<facts::ProgramFacts>(program, options);
  Arena &arena = program.arenas.add();
  facts::findUnknownCallers(*tables);
  const facts::CallGraph graph(*tables, arena);
  tables->component = graph.componentOf();
  tables->casts = graph.reinterpretations();
  facts::summariseFunctions(*tables, graph);
  facts::confirmSuspicions(*tables);
  facts::inheritApartness(*tables, graph);
  facts::findOffsetsOfNull(*tables);

  facts::inferStoredExtents(*tables, facts::evidenceOfConstants(*tables, arena), arena);
  if (options.localExtents) {
    facts::inheritExtents(*tables, graph, arena);
    facts::boundLocalsByParameters(*tables, arena);
  }
  facts::giveDeclaredExtents(*tables, arena);
  for (facts::FunctionFacts &function : tables->functions)
    for (Diagnostic &diagnostic : std::exchange(function.diagnostics, {}))
      context.diagnostics.report(std::move(diagnostic));
  return {tables};
}

} // namespace kc
