#include "passes/facts/apartness.h"

#include "ast/core/walk.h"

#include <deque>

namespace kc::facts {

using namespace core;

static bool conflict(Use a, Use b) {
  return (a.changes() && b.touches()) || (b.changes() && a.touches());
}

bool isReadOnly(const ProgramFacts &tables, const Source &source) {
  if (!source.global || source.immutable)
    return source.immutable;
  return tables.globals[source.global->id].isReadOnly();
}

Overlap overlapOf(const ProgramFacts &tables, const Source &a, const Source &b) {
  if (isReadOnly(tables, a) || isReadOnly(tables, b))
    return Overlap::Apart;
  if (&a == &tables.anything || &b == &tables.anything)
    return Overlap::Possible;
  if (!conflict(a.use, b.use))
    return Overlap::Apart;
  if (&a == &b)
    return Overlap::Possible;
  if ((a.kind == Origin::Kind::Unknown && b.isExposed()) ||
      (b.kind == Origin::Kind::Unknown && a.isExposed()))
    return Overlap::Possible;
  // What is allocated during the call is apart from all that existed before, and from each other.
  if (a.isOwn() || b.isOwn() || (a.global && b.global))
    return Overlap::Apart;
  // Unknown code may call back into the program, and so reach even a hidden global.
  if (!a.isArgument() && !b.isArgument())
    return Overlap::Possible;
  const Source &argument = a.isArgument() ? a : b;
  const uint64_t other = (a.isArgument() ? b : a).bit();
  if (argument.bit() != 0 && ((argument.promisedApart | argument.alwaysApart) & other))
    return Overlap::Apart;
  if (argument.bit() != 0 &&
      ((argument.promisedEqualOrApart | argument.alwaysEqualOrApart) & other))
    return Overlap::EqualOrApart;
  return Overlap::Possible;
}

/// The callee's accesses are among the caller's, so what is apart for the caller is for the callee.
Overlap overlapAt(const ProgramFacts &tables, const CallSite &site, const Source &a,
                  const Source &b) {
  if (a.bit() == 0 || b.bit() == 0)
    return Overlap::Possible;
  const Passed &later = site.ways[std::max(a.way, b.way)];
  const Passed &earlier = site.ways[std::min(a.way, b.way)];
  const uint64_t earlierBit = std::min(a.bit(), b.bit());
  Overlap worst = Overlap::Apart;
  for (const Source *x : later.sources)
    for (const Source *y : earlier.sources) {
      Overlap overlap = overlapOf(tables, *x, *y);
      // Offsets can be compared only where they count from one pointer.
      if (x == y && overlap != Overlap::Apart && x->kind != Origin::Kind::Unknown && !x->isMany)
        overlap = later.otherRange & earlierBit ? Overlap::Apart : Overlap::EqualOrApart;
      if (overlap == Overlap::EqualOrApart && !(later.sameOffset & earlierBit))
        overlap = Overlap::Possible;
      worst = std::max(worst, overlap);
    }
  return worst;
}

namespace {

void findGlobalFacts(ProgramFacts &tables) {
  for (const auto &global : tables.program.globals) {
    tables.globals[global->id].escapes |= tables.isNamedByC(*global);
    const Type &type = *global->variable.type;
    if (global->value && tables.layouts.carriesPointers(global->isArray ? *type.element : type))
      walkExpr(global->value, [&](const Expr &node) {
        if (node.kind == ExprKind::Global)
          tables.globals[node.global->id].escapes = true;
      });
  }
  for (const FunctionFacts &facts : tables.functions)
    for (const Source *source : facts.globals) {
      GlobalFacts &global = tables.globals[source->global->id];
      global.written |= source->use.changes() || source->listedInModifies;
      global.escapes |=
          source->isExposed() || (source->use.keeps && tables.unknownCallers[facts.function->id]);
    }
}

/// Everything, until a call shows otherwise. C code can pass anything but a hidden global.
void assumeTheBest(const ProgramFacts &tables, const FunctionFacts &facts) {
  uint64_t apart = ~uint64_t{0};
  if (tables.unknownCallers[facts.function->id]) {
    apart = 0;
    for (const Source *way : facts.ways)
      if (way->global && !tables.globals[way->global->id].escapes)
        apart |= way->bit();
  }
  for (Source *way : facts.ways)
    if (way->isArgument())
      way->alwaysApart = way->alwaysEqualOrApart = apart;
}

/// Returns whether the callee lost anything.
bool passDown(const ProgramFacts &tables, const CallSite &site) {
  const auto ways = tables.functions[site.callee->id].ways.take_front(site.ways.size());
  bool changed = false;
  const auto lower = [&](Source &way, const Source &other, Overlap overlap) {
    const uint64_t apart = overlap == Overlap::Apart ? 0 : other.bit();
    const uint64_t equalOrApart = overlap == Overlap::Possible ? other.bit() : 0;
    changed |= ((way.alwaysApart & apart) | (way.alwaysEqualOrApart & equalOrApart)) != 0;
    way.alwaysApart &= ~apart;
    way.alwaysEqualOrApart &= ~equalOrApart;
  };
  for (size_t i = 1; i < ways.size(); ++i)
    for (Source *b : ways.take_front(i)) {
      Source &a = *ways[i];
      if (!((a.alwaysEqualOrApart & b->bit()) | (b->alwaysEqualOrApart & a.bit())) ||
          !conflict(a.use, b->use))
        continue;
      const Overlap overlap = overlapAt(tables, site, a, *b);
      lower(a, *b, overlap);
      lower(*b, a, overlap);
    }
  return changed;
}

} // namespace

void inheritApartness(ProgramFacts &tables, const CallGraph &graph) {
  findGlobalFacts(tables);
  for (FunctionFacts &facts : tables.functions) {
    if (!facts.function)
      continue;
    assumeTheBest(tables, facts);
    // Calls from code that is not emitted never happen.
    if (!facts.function->placement.needed && facts.function->kind == FunctionKind::Defined)
      facts.calls = {};
    for (CallSite &site : facts.calls)
      site.next = std::exchange(tables.functions[site.callee->id].callers, &site);
  }

  // In a cycle this finds the greatest solution, which is sound by induction on the depth of calls.
  // Facts are only ever lost, so it ends.
  std::deque<uint32_t> pending;
  std::vector<bool> isPending(tables.functions.size(), true);
  for (const CallGraph::Component &component : llvm::reverse(graph.components())) {
    pending.assign(component.functions.rbegin(), component.functions.rend());
    for (; !pending.empty(); pending.pop_front()) {
      isPending[pending.front()] = false;
      for (const CallSite &site : tables.functions[pending.front()].calls)
        if (passDown(tables, site) && !isPending[site.callee->id]) {
          isPending[site.callee->id] = true;
          pending.push_back(site.callee->id);
        }
    }
  }
}

} // namespace kc::facts
