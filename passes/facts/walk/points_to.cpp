#include "passes/facts/walk/points_to.h"

namespace kc::facts {

using namespace core;

namespace {

// These limits keep sets and summaries at a constant size.
constexpr AnalysisLimit mostSourcesInSet{16};
constexpr AnalysisLimit mostGlobalWays{20};
constexpr AnalysisLimit mostLoadedWays{32};
constexpr AnalysisLimit deepestLoad{3};

bool byIndex(const Source *a, const Source *b) { return a->index < b->index; }

bool includes(Sources all, Sources some) {
  return std::includes(all.begin(), all.end(), some.begin(), some.end(), byIndex);
}

/// A list or tree would be followed for ever.
bool isTooDeep(const Source &parent, const Type *element) {
  unsigned depth = 0;
  for (const Source *outer = &parent; outer; outer = outer->parent)
    if (++depth > deepestLoad || (element && outer->element == element && !outer->isRecord))
      return true;
  return false;
}

} // namespace

void PointsTo::beginFunction() {
  for (std::vector<Source *> *list : {&all_, &ways_, &globals_, &loaded_, &parameters_})
    list->clear();
  bySite_.clear();
  readInLoop_.clear();
  constants_ = nullptr;
  storedInArguments_ = {};
  argumentsReadInLoop_ = outermostLoop_ = loopDepth_ = 0;
  unsettled = isLastResort = hasPunnedWay_ = false;
  add(Origin::Kind::Unknown, nullptr, {}, true);
}

Source &PointsTo::add(Origin::Kind kind, const Type *element, Range range, bool isWay) {
  Source &source = *arena_.make<Source>();
  source.kind = kind;
  source.element = element;
  source.range = range;
  source.index = static_cast<uint32_t>(all_.size());
  all_.push_back(&source);
  readInLoop_.push_back(0);
  if (isWay) {
    source.way = static_cast<uint32_t>(ways_.size());
    ways_.push_back(&source);
  }
  return source;
}

Window *PointsTo::windowOf(const Type &type, Window::Basis basis, Range range) {
  const bool isEmpty = type.isArray() && type.length == 0;
  return arena_.make<Window>(Window{{0, isEmpty ? 0 : layouts_.sizeOf(type)}, basis, range});
}

void PointsTo::applyType(Source &source, const Type &pointer) {
  source.pointerType = &pointer;
  source.immutable = program_.isImmutable(pointer);
  if (pointsToOne(pointer))
    source.window = windowOf(*pointer.element, Window::Basis::Reference, source.range);
}

Source &PointsTo::constants() {
  if (!constants_) {
    constants_ = &add(Origin::Kind::Unknown, nullptr, {}, true);
    constants_->immutable = true;
  }
  return *constants_;
}

Source &PointsTo::identity(Range range, bool isNullable) {
  Source &source = add(Origin::Kind::Unknown, nullptr, range, false);
  source.isNullable = isNullable;
  return source;
}

Source &PointsTo::parameter(const Function &function, LocalId id) {
  parameters_.resize(function.parameterCount);
  Source *&source = parameters_[indexOf(id)];
  if (!source) {
    const Type &type = *function[id].type;
    source = &add(Origin::Kind::Parameter, type.isPointer() ? type.element : &type,
                  function[id].range, true);
    source->parameter = id;
    source->isRecord = !type.isPointer();
    if (type.isPointer())
      applyType(*source, type);
  }
  return *source;
}

bool PointsTo::hasWayFor(const Global &global) const {
  const Source *source = bySite_.lookup({&global, 0});
  return source ? source->way != Source::noWay : globals_.size() < mostGlobalWays;
}

Source &PointsTo::global(const Global &global) {
  Source *&source = bySite_[{&global, 0}];
  if (!source) {
    const Type *type = global.variable.type;
    const bool isBuffer = type->isPointer() && !global.variable.isMutable;
    source = &add(Origin::Kind::Global, isBuffer ? type->element : type, global.nameRange,
                  globals_.size() < mostGlobalWays);
    source->global = &global;
    source->immutable = isBuffer && global.immutableElements;
    if (global.isArray && global.value)
      source->window = windowOf(*global.value->type, Window::Basis::Allocation, global.nameRange);
    else if (!isBuffer)
      source->window = windowOf(*type, Window::Basis::Allocation, global.nameRange);
    globals_.push_back(source);
  }
  return *source;
}

Source &PointsTo::own(const void *site, uint32_t key, Origin::Kind kind, const Type *element,
                      Range range) {
  Source *&source = bySite_[{site, key}];
  if (!source) {
    source = &add(kind, element, range, false);
    source->inLoop = loopDepth_ != 0;
  }
  return *source;
}

Source &PointsTo::loaded(Source &parent, int64_t position, const Type *type) {
  if (parent.isMany || !type || !type->isPointer())
    position = Source::anywhere;
  for (Source *source : loaded_)
    if (source->parent == &parent && source->position == position)
      return *source;
  const Type *element = position == Source::anywhere ? nullptr : type->element;
  if (!parent.isRecord && (loaded_.size() >= mostLoadedWays || isTooDeep(parent, element))) {
    expose(parent.alone(), Exposure::Kept);
    return unknown();
  }
  if (loaded_.size() >= mostLoadedWays && position != Source::anywhere)
    return loaded(parent, Source::anywhere, nullptr);

  Source &source = add(Origin::Kind::Loaded, element, parent.range, true);
  source.parameter = parent.parameter;
  source.parent = &parent;
  source.position = position;
  source.isMany = position == Source::anywhere;
  if (!source.isMany)
    applyType(source, *type);
  loaded_.push_back(&source);
  return source;
}

Sources PointsTo::unite(Sources a, Sources b) {
  if (includes(a, b))
    return a;
  if (includes(b, a))
    return b;
  llvm::SmallVector<Source *, 32> both;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both), byIndex);
  if (both.size() <= mostSourcesInSet)
    return arena_.copy(both);
  expose(both, Exposure::Kept);
  return unknown().alone();
}

Sources PointsTo::sourcesIn(const Value &value) {
  Sources found = value.sources;
  if (value.parts)
    for (const Value &field : value.parts->fields)
      found = unite(found, sourcesIn(field));
  return found;
}

Window *PointsTo::joinWindows(Window *a, Window *b) {
  if (!a || !b || (a != b && !a->hasSameSpan(*b)))
    return nullptr;
  if (a == b || a->isShared)
    return a;
  return arena_.make<Window>(
      Window{a->span, a->basis, a->range, std::nullopt, true, a->isLowerBound});
}

Value PointsTo::join(const Value &a, const Value &b) {
  Value both;
  if (a.parts && b.parts) {
    // Only the current case of a variant is ever read, so a case with no fields adds nothing.
    if (a.parts == b.parts || a.parts->fields.empty() || b.parts->fields.empty())
      return a.parts->fields.empty() ? b : a;
    if (a.parts->firstField == b.parts->firstField) {
      const auto fields = arena_.array<Value>(a.parts->fields.size());
      for (size_t i = 0; i < fields.size(); ++i)
        fields[i] = join(a.parts->fields[i], b.parts->fields[i]);
      both.parts = arena_.make<Parts>(Parts{a.parts->firstField, fields});
      return both;
    }
  }
  if (a.parts || b.parts) {
    both.sources = unite(sourcesIn(a), sourcesIn(b));
    both.stale = both.vague = true;
    return both;
  }
  if (a.sources.empty() != b.sources.empty()) {
    both = a.sources.empty() ? b : a;
  } else {
    both.sources = unite(a.sources, b.sources);
    both.number = a.number.sameAs(b.number) ? a.number : Term();
    both.window = joinWindows(a.window, b.window);
    both.stale = a.stale || b.stale;
    both.vague = a.vague || b.vague;
  }
  both.mayBeNull = a.mayBeNull || b.mayBeNull;
  both.nullReportsFailure =
      both.mayBeNull && a.mayBeNull == a.nullReportsFailure && b.mayBeNull == b.nullReportsFailure;
  both.identity = a.identity == b.identity ? a.identity : nullptr;
  return both;
}

Value PointsTo::unknownValue(const Type &type) {
  Value value;
  if (type.isPointer() && program_.isImmutable(type))
    value.sources = constants().alone();
  else if (layouts_.carriesPointers(type))
    value.sources = unknown().alone();
  return value;
}

void PointsTo::enterLoop() {
  if (loopDepth_++ == 0)
    ++outermostLoop_;
}

void PointsTo::noteReliance(const Source &source) {
  if (loopDepth_ == 0)
    return;
  readInLoop_[source.index] = outermostLoop_;
  if (source.isArgument())
    argumentsReadInLoop_ = outermostLoop_;
}

void PointsTo::noteFree(const Source &source) {
  unsettled |=
      isInLoop() && !source.isOwn() && !source.use.frees && argumentsReadInLoop_ == outermostLoop_;
}

Sources PointsTo::read(Source &source, int64_t position, const Type *type) {
  noteReliance(source);
  const Sources lastResort = isLastResort ? unknown().alone() : Sources();
  if (source.isOwn())
    return unite(source.contents, lastResort);
  if (!source.isArgument())
    return type ? unknownValue(*type).sources : unknown().alone();
  const Sources atEntry = loaded(source, position, type).alone();
  // Any argument may overlap this one, so a store to any of them counts.
  return source.isRecord ? atEntry : unite(unite(atEntry, storedInArguments_), lastResort);
}

void PointsTo::grow(Sources &set, Sources more, uint32_t readInLoop) {
  const Sources before = set;
  // Overflow exposes sources, which may add to this very set; the result then has Unknown anyway.
  set = unite(before, more);
  if (loopDepth_ != 0 && readInLoop == outermostLoop_ && !includes(before, set))
    unsettled = true;
}

void PointsTo::write(Source &source, Sources stored) {
  if (stored.empty())
    return;
  const bool isFollowed =
      !isLastResort && (source.isArgument() || (source.isOwn() && !source.isExposed()));
  if (!isFollowed) {
    expose(stored, Exposure::Kept);
    stored = unknown().alone();
  } else if (source.isArgument()) {
    expose(stored, Exposure::InArgument);
  }
  if (source.isOwn() || source.isArgument())
    grow(source.contents, stored, readInLoop_[source.index]);
  if (!source.isOwn())
    grow(storedInArguments_, stored, argumentsReadInLoop_);
}

void PointsTo::expose(Sources sources, Exposure exposure) {
  struct Pending {
    Source *source;
    Exposure exposure;
    bool direct;
  };
  llvm::SmallVector<Pending> pending;
  for (Source *source : sources)
    pending.push_back({source, exposure, true});
  while (!pending.empty()) {
    const Pending next = pending.pop_back_val();
    Source &source = *next.source;
    if (source.kind == Origin::Kind::Unknown)
      continue;
    source.use.keeps = true;
    source.untracked |= !next.direct || next.exposure != Exposure::Lent;
    if (source.exposure >= next.exposure)
      continue;
    if (source.isOwn() && !source.isExposed() && loopDepth_ != 0 &&
        readInLoop_[source.index] == outermostLoop_)
      unsettled = true;
    source.exposure = next.exposure;
    if (!source.isOwn())
      continue;
    // Others can now read the pointers in it, and replace them.
    for (Source *inside : source.contents)
      pending.push_back(
          {inside, next.exposure == Exposure::Lent ? Exposure::Lent : Exposure::Kept, false});
    if (!includes(source.contents, unknown().alone())) {
      llvm::SmallVector<Source *> contents{&unknown()};
      contents.append(source.contents.begin(), source.contents.end());
      source.contents = arena_.copy(contents);
    }
  }
}

void PointsTo::extend(Sources sources) {
  for (Source *source : sources) {
    if (!source->isArgument() || source->isExtended)
      continue;
    source->isExtended = source->hasUnstatedExtent = unsettled = true;
    if (source->window)
      source->window->isLowerBound = true;
  }
}

void PointsTo::pun(Sources sources) {
  expose(sources, Exposure::Kept);
  for (Source *source : sources) {
    if (!source->punned && loopDepth_ != 0 && readInLoop_[source->index] == outermostLoop_)
      unsettled = true;
    source->punned = true;
    if (source->isOwn())
      continue;
    grow(storedInArguments_, unknown().alone(), argumentsReadInLoop_);
    unsettled |= !std::exchange(hasPunnedWay_, true) && isInLoop();
  }
}

} // namespace kc::facts
