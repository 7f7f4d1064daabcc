#include "passes/facts/walk/memory.h"

namespace kc::facts {

using namespace core;

namespace {

constexpr AnalysisLimit longestLog{24};
constexpr AnalysisLimit mostSharedWrites{16};
constexpr uint32_t closedRegion = UINT32_MAX;

/// Whether the two cannot be one object, by what is known while the function is being walked.
bool areDistinct(const Source &a, const Source &b) {
  if (a.kind == Origin::Kind::Unknown || b.kind == Origin::Kind::Unknown)
    return a.immutable || b.immutable;
  if (a.isOwn() || b.isOwn() || a.immutable || b.immutable)
    return true;
  return (a.global && b.global) || (a.promisedApart & b.bit()) != 0;
}

/// Positions are far enough from the limits that a size can be added to them.
bool isPosition(Term term) {
  return term.isConstant() && term.constant() >= 0 && term.constant() < int64_t{1} << 60;
}

} // namespace

void Memory::Times::raise(uint32_t time, bool changesPointers) {
  any = std::max(any, time);
  if (changesPointers)
    pointers = std::max(pointers, time);
}

void Memory::beginFunction(const Function &function) {
  integerParameters_.assign(function.parameterCount, Term());
  distrusted_.clear();
  entryIntegers_.clear();
}

void Memory::beginWalk() {
  time_ = region_ = 0;
  logCount_ = 0;
  sharedWrites_.clear();
  regionOwner_.assign(1, 0);
}

Memory::Log &Memory::logOf(const Source &source) {
  for (; logCount_ <= source.index; ++logCount_) {
    if (logCount_ == logs_.size())
      logs_.emplace_back();
    logs_[logCount_].writes.clear();
    logs_[logCount_].clobbered = {};
  }
  return logs_[source.index];
}

Memory::Region Memory::openRegion() {
  const Region region{static_cast<uint32_t>(regionOwner_.size()), region_};
  regionOwner_.push_back(region.id);
  region_ = region.id;
  return region;
}

void Memory::closeRegion(Region region) {
  regionOwner_[region.id] = closedRegion;
  region_ = region.outer;
}

bool Memory::isOpen(uint32_t region) {
  uint32_t owner = region;
  while (regionOwner_[owner] != owner && regionOwner_[owner] != closedRegion)
    owner = regionOwner_[owner];
  if (owner != region)
    regionOwner_[region] = owner;
  return regionOwner_[owner] == owner;
}

void Memory::enterLoop() {
  pointsTo_.enterLoop();
  loops_.push_back({++time_, reliances_.size()});
}

void Memory::leaveLoop() {
  const auto first = reliances_.begin() + static_cast<ptrdiff_t>(loops_.back().firstReliance);
  loops_.pop_back();
  const auto isSettled = [&](const Reliance &reliance) {
    const std::optional<Lookup> now = lookUp(reliance.slot);
    if (now && now->time == reliance.time)
      return loops_.empty() || reliance.time > loops_.back().startTime;
    distrusted_.insert({reliance.site, reliance.slot.position});
    pointsTo_.unsettled = true;
    return true;
  };
  reliances_.erase(std::remove_if(first, reliances_.end(), isSettled), reliances_.end());
  pointsTo_.leaveLoop();
}

bool Memory::isShared(const Source &source) const {
  return !source.isOwn() || source.isExposed() || pointsTo_.isLastResort;
}

void Memory::noteSharedWrite(const Source &source, bool pointers) {
  // Own memory is written either by name, or through a pointer of Unknown origin. It cannot be what
  // an argument or global is, and nothing is known of the contents of Unknown.
  if (source.isOwn())
    return;
  const Source *noted = &source;
  const auto find = [&] {
    return llvm::find_if(sharedWrites_,
                         [&](const SharedWrite &write) { return write.source == noted; });
  };
  auto found = find();
  if (found == sharedWrites_.end() && sharedWrites_.size() >= mostSharedWrites) {
    noted = &pointsTo_.unknown();
    found = find();
  }
  if (found == sharedWrites_.end())
    found = sharedWrites_.insert(found, {noted, {}});
  found->times.raise(time_, pointers);
}

bool Memory::changedThroughAlias(const Source &source, uint32_t since, bool pointer) const {
  return isShared(source) && llvm::any_of(sharedWrites_, [&](const SharedWrite &write) {
           return write.source != &source && write.times.of(pointer) > since &&
                  !areDistinct(source, *write.source);
         });
}

void Memory::record(Source &source, Write write) {
  write.time = ++time_;
  write.region = region_;
  source.writesPointers |= write.pointers;
  noteSharedWrite(source, write.pointers);
  Log &log = logOf(source);
  llvm::erase_if(log.writes, [&](const Write &old) {
    return old.start >= write.start && old.end <= write.end && (write.pointers || !old.pointers);
  });
  if (log.writes.size() == longestLog) {
    log.clobbered.raise(log.writes.front().time, log.writes.front().pointers);
    log.writes.erase(log.writes.begin());
  }
  log.writes.push_back(write);
}

void Memory::clobber(Sources sources, Span span, bool pointers) {
  if (Source &unknown = pointsTo_.unknown();
      casts_.pointersAsData && !pointers && llvm::is_contained(sources, &unknown)) {
    pointsTo_.write(unknown, unknown.alone());
    pointers = true;
  }
  for (Source *source : sources) {
    const bool hasFields = source->element && source->element->kind != TypeKind::Scalar;
    if (hasFields && !source->isMany && isPosition(span.start) && isPosition(span.end)) {
      record(*source, {span.start.constant(), span.end.constant(), nullptr, pointers});
      continue;
    }
    logOf(*source).clobbered.raise(++time_, pointers);
    source->writesPointers |= pointers;
    noteSharedWrite(*source, pointers);
  }
}

std::optional<Memory::Lookup> Memory::lookUp(const Slot &slot) {
  // Only a write that may store a pointer can change one. Where bytes and pointers are mixed, a
  // cast has marked the source as punned.
  const bool pointer = slot.type->isPointer();
  const bool onlyPointersAlias = pointer && !pointsTo_.hasPunnedWay();
  const int64_t end = slot.position + layouts_.sizeOf(*slot.type);
  const Log &log = logOf(*slot.source);
  Lookup found{nullptr, 0};
  for (const Write &write : llvm::reverse(log.writes)) {
    if (write.start >= end || write.end <= slot.position || (pointer && !write.pointers))
      continue;
    const bool sameType =
        write.type == slot.type || (pointer && write.type && write.type->isPointer());
    if (!sameType || write.start != slot.position || !isOpen(write.region))
      return std::nullopt;
    found = {&write, write.time};
    break;
  }
  if (slot.source->punned || (!found.write && !slot.source->isArgument()) ||
      log.clobbered.of(pointer) > found.time ||
      changedThroughAlias(*slot.source, found.time, onlyPointersAlias))
    return std::nullopt;
  return found;
}

std::optional<Memory::Lookup> Memory::relyOn(const Value &address, const Type &type,
                                             const void *site) {
  Source *source = address.definite();
  if (!source || !isPosition(address.number))
    return std::nullopt;
  const Slot slot{source, address.number.constant(), &type};
  const std::optional<Lookup> found = lookUp(slot);
  if (!found || loops_.empty())
    return found;
  pointsTo_.noteReliance(*source);
  if (found->time < loops_.back().startTime) {
    if (pointsTo_.isLastResort || distrusted_.contains({site, slot.position}))
      return std::nullopt;
    reliances_.push_back({slot, found->time, site});
  }
  return found;
}

Value Memory::pointerTo(Source &source) {
  Value pointer;
  pointer.sources = source.alone();
  if (source.kind != Origin::Kind::Unknown)
    pointer.number = 0;
  pointer.window = source.window;
  return pointer;
}

template <typename Field>
Value Memory::recordOf(const DataType &record, Field &&field) {
  const auto fields = arena_.array<Value>(record.fields.size());
  for (uint32_t i = 0; i < fields.size(); ++i)
    fields[i] = field(i, *record.fields[i].type);
  Value value;
  value.parts = arena_.make<Parts>(Parts{0, fields});
  return value;
}

Value Memory::argument(const Function &function, LocalId id) {
  const Type &type = *function[id].type;
  if (type.isInteger()) {
    Term &known = integerParameters_[indexOf(id)];
    if (!known.known())
      known = algebra_.entry({id, nullptr, 0, &type});
    return known;
  }
  if (!layouts_.carriesPointers(type) && !layouts_.isSmallRecord(type))
    return {};
  Source &source = pointsTo_.parameter(function, id);
  return type.isPointer() ? pointerTo(source) : atEntry({&source, 0, &type});
}

Value Memory::atEntry(const Slot &slot) {
  const Type &type = *slot.type;
  if (type.isInteger()) {
    Term &known = entryIntegers_[{slot.source, slot.position}];
    if (!known.known())
      known = algebra_.entry({slot.source->parameter, slot.source, slot.position, &type});
    return known.newest().place->type == &type ? known : Term();
  }
  if (layouts_.isSmallRecord(type))
    return recordOf(*type.data, [&](uint32_t field, const Type &fieldType) {
      return atEntry(
          {slot.source, slot.position + layouts_.positionOf(*type.data, field), &fieldType});
    });
  if (!layouts_.carriesPointers(type))
    return {};
  Value pointer = pointerTo(pointsTo_.loaded(*slot.source, slot.position, &type));
  if (!type.isPointer())
    pointer.number = {};
  return pointer;
}

Value Memory::fieldAddress(const Value &address, const DataType &record, uint32_t field) {
  Value inside = address;
  inside.number = algebra_.add(address.number, layouts_.positionOf(record, field));
  return inside;
}

Value Memory::load(const Value &address, const Type &type, const void *site) {
  if (layouts_.isSmallRecord(type))
    return recordOf(*type.data, [&](uint32_t field, const Type &fieldType) {
      return load(fieldAddress(address, *type.data, field), fieldType, site);
    });
  if (type.isInteger() || type.isPointer())
    if (const std::optional<Lookup> found = relyOn(address, type, site)) {
      return found->write ? found->write->value
                          : atEntry({address.sources[0], address.number.constant(), &type});
    }
  return layouts_.carriesPointers(type) ? loadPossible(address, &type) : Value();
}

Value Memory::loadAny(const Value &address) { return loadPossible(address, nullptr); }

Value Memory::loadPossible(const Value &address, const Type *type) {
  const int64_t position =
      isPosition(address.number) ? address.number.constant() : Source::anywhere;
  Value value;
  for (Source *source : address.sources)
    value.sources = pointsTo_.unite(value.sources, pointsTo_.read(*source, position, type));
  // Own memory keeps one set for all its fields, and the field that is read may be null instead.
  value.mayBeNull = value.stale = true;
  const auto mixesFields = [&](const Source *holder) {
    return holder->isOwn() && holder->element && holder->element->kind == TypeKind::Data;
  };
  value.vague =
      address.vague || value.sources.size() > 1 || llvm::any_of(address.sources, mixesFields);
  return value;
}

void Memory::store(const Value &address, const Type &type, const Value &value, const void *site,
                   Range range) {
  if (value.parts && layouts_.isSmallRecord(type)) {
    for (uint32_t field = 0; field < type.data->fields.size(); ++field)
      store(fieldAddress(address, *type.data, field), *type.data->fields[field].type,
            value.parts->fields[field], site, range);
    return;
  }
  const bool pointers = layouts_.carriesPointers(type);
  Source *target = isPosition(address.number) ? address.definite() : nullptr;
  // A pointer that goes back where it came from, perhaps moved, gets nowhere new.
  const Source *origin = type.isPointer() ? value.definite() : nullptr;
  if (target && origin && origin->parent == target &&
      origin->position == address.number.constant()) {
    const std::optional<Lookup> old = relyOn(address, type, site);
    if (old && !old->write && value.number.is(0) && !value.mayBeNull)
      return;
  } else if (pointers) {
    const Sources stored = pointsTo_.sourcesIn(value);
    for (Source *source : address.sources)
      pointsTo_.write(*source, stored);
  }

  const Term end = algebra_.add(address.number, layouts_.sizeOf(type));
  if (target && (type.isInteger() || type.isPointer()))
    record(*target,
           {address.number.constant(), end.constant(), &type, pointers, 0, 0, value, range});
  else
    clobber(address.sources, {address.number, end}, pointers);
}

void Memory::collectStored(Source &source, llvm::SmallVectorImpl<Stored> &stored) {
  for (const Write &write : logOf(source).writes) {
    if (!write.type)
      continue;
    const std::optional<Lookup> found = lookUp({&source, write.start, write.type});
    // In a loop, a later statement of an earlier iteration may have changed it.
    if (found && found->write == &write && (loops_.empty() || write.time > loops_.back().startTime))
      stored.push_back({&source, write.start, write.type, write.value, write.range});
  }
}

} // namespace kc::facts
