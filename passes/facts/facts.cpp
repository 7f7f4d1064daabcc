// Answers the queries of other passes from the tables of the analysis.
#include "passes/facts/facts.h"

#include "ast/core/printer.h"
#include "ast/core/walk.h"
#include "passes/facts/apartness.h"
#include "passes/facts/model/naming.h"

#include <fmt/format.h>

namespace kc {

using namespace core;
using facts::FunctionFacts;
using facts::Source;
using facts::sourceOf;

namespace {

std::string describeSize(const Function &function, const Extent &extent) {
  if (extent.kind == Extent::Kind::Single)
    return "one element";
  std::string size = toString(function, extent.size);
  if (extent.size->kind != ExprKind::Integer)
    size = "`" + size + "`";
  if (extent.kind == Extent::Kind::Bounds)
    return fmt::format("within the {} elements at `{}`", size, toString(function, extent.base));
  return fmt::format("{} {}{}", size, extent.kind == Extent::Kind::Count ? "element" : "byte",
                     size == "1" ? "" : "s");
}

std::string describeExtent(const Function &function, LocalId variable) {
  const Extent &extent = *function[variable].extent;
  const std::string size = describeSize(function, extent);
  switch (extent.basis) {
  case Extent::Basis::Contract: return size + ", by the contract";
  case Extent::Basis::Type: return size + ", by its type";
  case Extent::Basis::Allocation:
    return size + (function.isParameter(variable) ? ", which is what every call passes"
                                                  : ", by its allocation");
  case Extent::Basis::Uses: break;
  }
  return extent.required ? size + ", since every call reaches that far"
                         : "at most " + size + ", since no access goes further";
}

} // namespace

Facts::Origins Facts::waysOf(const Function &function) const {
  const FunctionFacts *facts = tables->find(function);
  if (!facts)
    return {&tables->anything};
  Origins ways;
  llvm::copy_if(facts->ways, std::back_inserter(ways),
                [](const Source *way) { return !way->isRecord; });
  return ways;
}

Overlap Facts::overlap(const Function &, const Origin *a, const Origin *b) const {
  return facts::overlapOf(*tables, sourceOf(a), sourceOf(b));
}

bool Facts::apart(const Function &function, const Expr *a, const Expr *b) const {
  const Origins others = originsOf(function, b);
  for (const Origin *one : originsOf(function, a))
    for (const Origin *other : others)
      if (overlap(function, one, other) != Overlap::Apart)
        return false;
  return true;
}

std::string Facts::nameOf(const Function &function, const Origin *origin) const {
  return facts::nameOf(*tables, function, sourceOf(origin)).text;
}

Use Facts::useOf(const Function &function, LocalId parameter) const {
  const FunctionFacts *facts = tables->find(function);
  if (!facts)
    return facts::anyUse;
  const Source *way = facts->wayOf(parameter);
  return way ? facts->fullUse(*way) : Use();
}

Use Facts::indirectUseOf(const Function &function, LocalId parameter) const {
  const FunctionFacts *facts = tables->find(function);
  if (!facts)
    return facts::anyUse;
  Use use;
  for (const Source *way : facts->ways) {
    if (!way->isArgument() || way->parameter != parameter)
      continue;
    if (way->kind == Origin::Kind::Loaded)
      use |= facts->fullUse(*way);
    else if (way->isExposed() && tables->layouts.carriesPointers(*way->element))
      (use |= facts->ways[0]->use).keeps = true;
  }
  return use;
}

Use Facts::otherUseOf(const Function &function) const {
  Use use;
  for (const Origin *way : waysOf(function))
    if (!way->isArgument() && !facts::isReadOnly(*tables, sourceOf(way)))
      use |= way->use;
  return use;
}

std::vector<Write> Facts::writesOf(const Function &function) const {
  std::vector<Write> writes;
  const auto arena = std::make_shared<Arena>();
  Builder builder(tables->program.types, *arena);
  const FunctionFacts *facts = tables->find(function);
  for (const Origin *origin : waysOf(function)) {
    const Source &way = sourceOf(origin);
    if (facts && !facts->declaredUse(way).changes())
      continue;
    facts::WayName name = facts::nameOf(*tables, function, way);
    writes.push_back({origin, std::move(name.text), name.isExpression,
                      way.changedAt.known() ? way.changedAt : way.writtenAt,
                      facts::pointerExpr(builder, tables->layouts, function, way), arena});
  }
  const auto rank = [](const Write &write) {
    const Origin &origin = *write.origin;
    return std::tuple(origin.kind == Origin::Kind::Unknown, !origin.isArgument(), origin.parameter);
  };
  llvm::stable_sort(writes, [&](const Write &a, const Write &b) { return rank(a) < rank(b); });
  return writes;
}

bool Facts::reachesOwnFrame(const Function &function, const Expr *call) const {
  const FunctionFacts *facts = tables->find(function);
  return !facts || !std::binary_search(facts->callsLeavingFrame.begin(),
                                       facts->callsLeavingFrame.end(), call);
}

bool Facts::mayOffsetNull(const Expr &node) const {
  const Expr &moved = node.kind == ExprKind::AddressOf ? *node.operand(0) : node;
  if (moved.operandCount < 2 ||
      (moved.operand(1)->kind == ExprKind::Integer && !moved.operand(1)->isInteger(0)))
    return false;
  return tables->offsetsOfNull.contains({node.range.begin, node.range.end}) &&
         !tables->safeOffsets.contains(&node);
}

bool Facts::isReadOnly(const Global &global) const {
  return global.immutableElements || (global.isArray && global.id < tables->globals.size() &&
                                      tables->globals[global.id].isReadOnly());
}

bool Facts::hasUnknownCallers(const Function &function) const {
  return !tables->find(function) || tables->unknownCallers[function.id];
}

const AccessBound *Facts::boundToCheck(const Function &function, const Expr *pointer) const {
  const FunctionFacts *facts = tables->find(function);
  if (!facts)
    return nullptr;
  const auto *found = llvm::partition_point(
      facts->accessBounds, [&](const AccessBound &bound) { return bound.pointer < pointer; });
  return found != facts->accessBounds.end() && found->pointer == pointer ? found : nullptr;
}

const Extent *Facts::leastExtent(const Function &function, const Expr *pointer) const {
  const Extent *declared = pointer->kind == ExprKind::Local    ? function[pointer->local].extent
                           : pointer->kind == ExprKind::Global ? pointer->global->variable.extent
                                                               : nullptr;
  const FunctionFacts *facts = tables->find(function);
  if (!facts)
    return declared;
  // The uses speak only of the calls that return.
  const auto holdsAlways = [&](const Extent &extent) {
    return extent.basis != Extent::Basis::Uses || !facts->mayStop();
  };
  if (declared && declared->required)
    return holdsAlways(*declared) ? declared : nullptr;
  Arena arena;
  Builder builder(tables->program.types, arena);
  for (const auto &[source, extent] : facts->leastExtents)
    if (const Expr *spelled = facts::pointerExpr(builder, tables->layouts, function, *source);
        spelled && sameExpr(spelled, pointer))
      return holdsAlways(*extent) ? extent : nullptr;
  return nullptr;
}

Reason Facts::explainExtent(const Function &function, LocalId variable) const {
  if (const Extent *extent = function[variable].extent)
    return {describeExtent(function, variable), extent->reason};
  if (variable == function.resultId())
    return {"the lengths of what it returns are not known, or do not agree", function.nameRange,
            "ensures valid(result, ...)"};
  const FunctionFacts *facts = tables->find(function);
  const Source *way = facts ? facts->wayOf(variable) : nullptr;
  if (!way)
    return {"nothing is known of its length", function[variable].range, {}};
  const std::string remedy = fmt::format("requires valid({}, ...)", nameOf(function, way));
  if (!function.hasBody())
    return {"the function is written in C, and its contract states none", way->range, remedy};
  if (way->exposure == facts::Exposure::Lent)
    return {"it is passed to code that states no extent for it", way->changedAt, remedy};
  if (way->use.keeps)
    return {"it is stored or returned, so its uses are not all here", way->range, remedy};
  if (!way->footprint)
    return {"nothing is accessed through it", way->range, remedy};
  return {"the parameters give this access no bound", way->footprint->reason(), remedy};
}

llvm::ArrayRef<BufferState> Facts::buffers(const Function &function) const {
  const FunctionFacts *facts = tables->find(function);
  return facts ? llvm::ArrayRef<BufferState>(facts->buffers) : llvm::ArrayRef<BufferState>();
}

} // namespace kc
