#include "passes/facts/walk/annotations.h"

#include "passes/facts/walk/speller.h"

namespace kc::facts {

using namespace core;

const Extent *keepExtent(Arena &arena, std::optional<Extent> extent, const Window &window) {
  if (!extent)
    return nullptr;
  switch (window.basis) {
  case Window::Basis::Contract: extent->basis = Extent::Basis::Contract; break;
  case Window::Basis::Reference:
  case Window::Basis::Array: extent->basis = Extent::Basis::Type; break;
  case Window::Basis::Allocation:
  case Window::Basis::Slice: extent->basis = Extent::Basis::Allocation; break;
  }
  extent->reason = window.range;
  return arena.make<Extent>(*extent);
}

void Annotations::beginWalk() {
  locals_.clear();
  bounds_.clear();
  offsets_.clear();
  notNull_.clear();
  counts_.clear();
  buffers_.clear();
  unknownFreeSeen_ = false;
}

void Annotations::noteDeclaration(LocalId id, const Value &pointer) {
  const Variable &local = (*walk_.function)[id];
  if (!local.name.empty())
    noteMention(local.range, *local.type, pointer);
  if (!pointer.window)
    return;
  Window &window = *pointer.window;
  if (!local.isMutable && !pointer.mayBeNull && !window.isShared &&
      pointer.number.sameAs(window.span.start) && !walk_.scopes.isVisible(window.base))
    walk_.scopes.giveName(window.base, id);
  if (!options_.localExtents || walk_.function->isParameter(id) || local.addressTaken)
    return;
  Speller speller(walk_, Speller::At::Here);
  const Type &element = *local.type->element;
  locals_.push_back({id, &window, speller.extent(walk_.remaining(pointer), element),
                     speller.bounds(window, element)});
}

void Annotations::noteReallocation(Reallocate &statement, const Value &pointer) {
  statement.oldCount = nullptr;
  statement.oldCountIsExact = false;
  const Window *window = walk_.limitOf(pointer);
  // A pointer that may be null has a count of 0 then.
  if (!window || pointer.mayBeNull || !pointer.number.sameAs(window->span.start))
    return;
  const bool isExact = window->basis == Window::Basis::Allocation;
  // Of a buffer that C allocated, nothing is known but what the function that C calls states.
  const bool isStatedToC =
      window->basis == Window::Basis::Contract && walk_.tables.unknownCallers[walk_.function->id];
  if (!isExact && !isStatedToC)
    return;
  const int64_t size = walk_.layouts.sizeOf(*statement.pointer->type->element);
  statement.oldCount =
      Speller(walk_, Speller::At::HereWithMemory)
          .machineCount(walk_.algebra.exactQuotient(walk_.remaining(pointer), size));
  statement.oldCountIsExact = isExact && statement.oldCount;
}

void Annotations::noteOffset(const Expr *arithmetic, const Value &pointer, Term index) {
  Flow &flow = walk_.flow;
  // Null has no elements to move over.
  if (!flow.reachable || flow.atMost(1, index) || flow.atMost(1, pointer.number) ||
      flow.isNotNull(pointer))
    return;
  // Where the index is 0, an extent that is above it is not empty.
  const Source *source = pointer.mayBeNull ? nullptr : pointer.definite();
  const Term bytes =
      source && source->certainlyValid ? walk_.sizeOf(index, *source->element) : Term();
  if (!bytes.known() || !flow.atMost(walk_.algebra.add(bytes, 1), source->window->span.end))
    offsets_.push_back({arithmetic, pointer.object(), flow.decisions});
}

/// With no decision since an offset, every run that computed it gets here.
void Annotations::noteNotNull(const Value &pointer) {
  constexpr AnalysisLimit recentOffsets{16};
  const Source *object = pointer.object();
  if (!object || !walk_.flow.reachable)
    return;
  walk_.flow.setNotNull(*object);
  const auto recent = static_cast<ptrdiff_t>(std::min<size_t>(offsets_.size(), recentOffsets));
  const auto isSettled = [&](const Offset &offset) {
    return offset.object == object && offset.decisions == walk_.flow.decisions;
  };
  offsets_.erase(std::remove_if(offsets_.end() - recent, offsets_.end(), isSettled),
                 offsets_.end());
}

void Annotations::recordBound(const Expr *operand, const Value &pointer, Term index, Term count) {
  Flow &flow = walk_.flow;
  const Window &window = *pointer.window;
  const Type &element = *operand->type->element;
  const Term start = walk_.algebra.add(pointer.number, walk_.sizeOf(index, element));
  const Term end = walk_.algebra.add(start, walk_.sizeOf(count, element));
  const bool startsInside = flow.atMost(window.span.start, start);
  if (startsInside && flow.atMost(end, window.span.end))
    return;
  // A count says nothing of the elements before the pointer, which a negative index may reach.
  Speller speller(walk_, Speller::At::HereWithMemory);
  std::optional<Extent> extent;
  if (pointer.number.sameAs(window.span.start) || (startsInside && flow.atMost(0, index)))
    extent = speller.extent(walk_.remaining(pointer), element);
  if (!extent || extent->kind != Extent::Kind::Count)
    extent = speller.bounds(window, element);
  if (extent)
    bounds_.push_back({operand, keepExtent(walk_.arena, extent, window)});
}

void Annotations::recordArgumentBound(const Expr *operand, const Value &pointer, Term bytes) {
  Flow &flow = walk_.flow;
  const Window &window = *pointer.window;
  if (flow.atMost(window.span.start, pointer.number) &&
      flow.atMost(bytes, walk_.remaining(pointer)))
    return;
  Speller speller(walk_, Speller::At::Here);
  const Type &element = *operand->type->element;
  const std::optional<Extent> needed = speller.extent(bytes, element);
  const std::optional<Extent> extent = speller.bounds(window, element);
  if (extent && needed && needed->kind == Extent::Kind::Count)
    bounds_.push_back({operand, keepExtent(walk_.arena, extent, window), needed->size});
}

void Annotations::recordCounts(const Expr &call, llvm::ArrayRef<Value> arguments) {
  const auto integers = walk_.arena.array<Term>(arguments.size());
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    const Type &type = *call.function->locals[i].type;
    const Value &value = arguments[i];
    if (type.isInteger())
      integers[i] = value.number;
    // Null has any count.
    if (!type.isPointer() || value.sources.empty())
      continue;
    const Source *source = value.number.is(0) && !value.window ? value.definite() : nullptr;
    const bool isForwarded =
        source && source->isPointerParameter() && source->element == type.element;
    const Term bytes = walk_.limitOf(value) ? walk_.remaining(value) : Term();
    counts_.push_back({&call, LocalId{i},
                       walk_.algebra.exactQuotient(bytes, walk_.layouts.sizeOf(*type.element)),
                       isForwarded ? std::optional(source->parameter) : std::nullopt, integers});
  }
}

BufferState::Life Annotations::lifeOf(const Source &source) {
  const Status &status = walk_.flow.status(source);
  if (status.isDead())
    return status.life == Life::Ended ? BufferState::Life::Ended : BufferState::Life::Freed;
  if (source.kind == Origin::Kind::Stack)
    return BufferState::Life::Stack;
  if (source.kind == Origin::Kind::Static || source.kind == Origin::Kind::Global)
    return BufferState::Life::Static;
  if (status.life != Life::Live || (unknownFreeSeen_ && source.isExposed()))
    return BufferState::Life::Unknown;
  return source.isArgument() ? BufferState::Life::Caller : BufferState::Life::Heap;
}

void Annotations::recordState(Range range, const Type &type, const Value &pointer) {
  BufferState state;
  state.reference = range;
  const Term count =
      walk_.algebra.exactQuotient(walk_.remaining(pointer), walk_.layouts.sizeOf(*type.element));
  state.count = Speller(walk_, Speller::At::Anywhere).text(count);
  if (const Source *source = pointer.definite()) {
    state.life = lifeOf(*source);
    state.allocation = source->range;
    state.end = walk_.flow.status(*source).end;
  }
  buffers_.push_back(std::move(state));
}

void Annotations::finish(FunctionFacts &facts) {
  // In a cycle, an earlier round may have given some that no longer hold.
  for (const LocalFacts &local : facts.locals)
    if (!walk_.function->isParameter(local.local))
      (*walk_.function)[local.local].extent = nullptr;
  for (const Candidates &candidates : locals_) {
    const Value &always = llvm::partition_point(facts.locals, [&](const LocalFacts &local) {
                            return local.local < candidates.local;
                          })->value;
    const Extent *&extent = (*walk_.function)[candidates.local].extent;
    if (always.window && always.number.known() && candidates.count)
      extent = keepExtent(walk_.arena, candidates.count, *always.window);
    else if (always.window == candidates.window)
      extent = keepExtent(walk_.arena, candidates.bounds, *always.window);
  }
  llvm::sort(bounds_,
             [](const AccessBound &a, const AccessBound &b) { return a.pointer < b.pointer; });
  facts.accessBounds = walk_.arena.copy(bounds_);
  llvm::SmallVector<const Expr *> offsets;
  for (const Offset &offset : offsets_)
    if (!offset.object || !facts.isNeverNull(*offset.object))
      offsets.push_back(offset.arithmetic);
  facts.offsets = walk_.arena.copy(offsets);
  facts.notNull = walk_.arena.copy(notNull_);
  facts.passedCounts = walk_.arena.copy(counts_);
  facts.buffers = std::move(buffers_);
}

} // namespace kc::facts
