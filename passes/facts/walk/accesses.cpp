// Places, and what reading or writing one does to the sources that it may lie in.
#include "ast/core/walk.h"
#include "passes/facts/walk/interpreter.h"

#include <tuple>

namespace kc::facts {

using namespace core;

namespace {

const Expr *rootOf(const Expr *place) { return rootOfPlace(const_cast<Expr *>(place)); }

} // namespace

bool Interpreter::isInMemory(const Expr *place) const {
  const Expr *root = rootOf(place);
  switch (root->kind) {
  case ExprKind::Index: return true;
  // While the contract is read, the parameters have no storage yet.
  case ExprKind::Local:
    return (*function)[root->local].addressTaken && localIndex_[indexOf(root->local)] != 0;
  // The arrays in a record can be written even where the global cannot be assigned.
  case ExprKind::Global:
    return root->global->variable.isMutable ||
           (root->type->kind == TypeKind::Data && place->type->kind != TypeKind::Scalar) ||
           root->type->isArray();
  default: return false;
  }
}

Value Interpreter::address(const Expr *place, bool isAccessed) {
  if (place->kind == ExprKind::Local)
    return flow[place->local];
  if (place->kind == ExprKind::Global)
    return memory.pointerTo(pointsTo.global(*place->global));
  if (place->kind == ExprKind::Index) {
    Value pointer = evaluate(place->operand(0));
    const Term index = integer(place->operand(1));
    if (isAccessed && !inFormula)
      annotations_.noteAccess(place->operand(0), pointer, index, 1);
    pointer.number = algebra.add(pointer.number, sizeOf(index, *place->type));
    return pointer;
  }
  Value holder = address(place->operand(0), isAccessed);
  const Type &type = *place->operand(0)->type;
  if (type.isRecordOrTuple())
    return moved(holder, layouts.positionOf(*type.data, place->member));
  // The cases of a variant share their bytes, so a field is only known to lie inside it.
  if (type.isUnion() && layouts.carriesPointers(type))
    pointsTo.pun(holder.sources);
  const Term last = algebra.add(holder.number, layouts.sizeOf(type) - layouts.sizeOf(*place->type));
  holder.number = holder.number.known() ? algebra.opaque({}, holder.number, last) : Term();
  return holder;
}

Value Interpreter::addressOf(const Expr *place) {
  if (place->kind == ExprKind::Field && !place->type->isArray() && !inFormula)
    fields_.noteUnseenChange(*place->operand(0)->type, FieldWatcher::bitOf(place->member),
                             place->range);
  const Expr *root = rootOf(place);
  const bool isPointerGlobal =
      root->kind == ExprKind::Global && root->type->isPointer() && !isInMemory(root);
  if (isInMemory(place) || (root->kind == ExprKind::Global && !isPointerGlobal))
    return address(place, false);
  // An array in a value that has no place of its own, such as the result of a call.
  pointsTo.expose(pointsTo.sourcesIn(evaluate(root)), Exposure::Kept);
  return memory.pointerTo(pointsTo.unknown());
}

Value Interpreter::movedBy(const Expr *arithmetic, const Value &pointer, Term index,
                           const Type &element) {
  if (!inFormula)
    annotations_.noteOffset(arithmetic, pointer, index);
  return moved(pointer, sizeOf(index, element));
}

Value Interpreter::slice(const Expr *expr) {
  const Type &element = *expr->operand(0)->type->element;
  const Value pointer = evaluate(expr->operand(0));
  const Value start = movedBy(expr, pointer, integer(expr->operand(1)), element);
  const Term size = sizeOf(integer(expr->operand(2)), element);
  if (!inFormula) {
    findings_.checkSlice(start, size, element, {expr->range});
    widenFootprint(start, {start.number, algebra.add(start.number, size)}, expr->range);
  }
  return narrowed(start, size, Window::Basis::Slice, expr->range);
}

/// The integers in a buffer are data. Following them would cost much and find nothing.
bool Interpreter::isFollowed(const Expr *place, const Value &at) const {
  if (place->type->kind != TypeKind::Scalar || place->kind != ExprKind::Index || inFormula)
    return true;
  return at.window && at.window->span.start.is(0) &&
         at.window->span.end.is(layouts.sizeOf(*place->type));
}

/// Whether the current loop runs through a small table in which each of the value's sources lies.
bool Interpreter::takesAllSources(const Expr *place, const Value &at, const Value &value) {
  constexpr AnalysisLimit mostIterations{8};
  const Iterations *loop = flow.iterations;
  if (!loop || !loop->first.isConstant() || !loop->last.isConstant() ||
      SignedBits{loop->last.constant()} - loop->first.constant() >= SignedBits{mostIterations})
    return false;
  Sources taken;
  for (int64_t iteration = loop->first.constant(); iteration <= loop->last.constant();
       ++iteration) {
    Value slot = at;
    slot.number =
        Iterations{loop->index, iteration, iteration, nullptr}.atExtreme(at.number, algebra);
    if (const Value held = memory.load(slot, *place->type, place); !held.vague)
      taken = pointsTo.unite(taken, held.sources);
  }
  return taken == value.sources;
}

Value Interpreter::read(const Expr *place) {
  const Value at = address(place, true);
  const Expr *root = rootOf(place);
  access(at, layouts.sizeOf(*place->type), *root->type, reading, root->range);
  if (place->type->kind == TypeKind::Data)
    settleFields();
  if (!isFollowed(place, at))
    return {};
  Value value = memory.load(at, *place->type, place);
  if (place->type->isPointer() && value.needsIdentity()) {
    // What only the caller has stored is taken not to be null, as a parameter is.
    const bool isNullable = llvm::any_of(
        at.sources, [](const Source *holder) { return holder->isOwn() || holder->writesPointers; });
    value.identity = &pointsTo.identity(place->range, isNullable && value.mayBeNull);
    if (value.vague && function->contract.modifiesClause && takesAllSources(place, at, value))
      value.identity->takesAllIn = arena.make<Iterations>(*flow.iterations);
  }
  if (readsBufferField(place)) {
    DataType &record = *place->operand(0)->type->data;
    fields_.noteRead(record, place->member, value, !changedRecords_.empty(), [&](uint32_t sibling) {
      const int64_t distance =
          layouts.positionOf(record, sibling) - layouts.positionOf(record, place->member);
      return memory.load(moved(at, distance), *record.fields[sibling].type, place).number;
    });
  }
  return value;
}

bool Interpreter::readsBufferField(const Expr *expr) const {
  return expr->kind == ExprKind::Field && expr->type->isPointer() && !inFormula &&
         layouts.describesBuffers(*expr->operand(0)->type);
}

Value Interpreter::withField(const Value &record, llvm::ArrayRef<const Expr *> path,
                             const Value &value) {
  if (path.empty())
    return value;
  const Expr *place = path.back();
  const Type &type = *place->operand(0)->type;
  const Value inner =
      withField(fieldOf(record, place->member, *place->type), path.drop_back(), value);
  Value changed;
  if (!layouts.isSmallRecord(type)) {
    changed.sources = pointsTo.unite(pointsTo.sourcesIn(record), pointsTo.sourcesIn(inner));
    if (type.isUnion())
      pointsTo.expose(changed.sources, Exposure::Kept);
    return blurred(changed);
  }
  const auto fields = arena.array<Value>(type.data->fields.size());
  for (uint32_t i = 0; i < fields.size(); ++i)
    fields[i] = i == place->member ? inner : fieldOf(record, i, *type.data->fields[i].type);
  changed.parts = arena.make<Parts>(Parts{0, fields});
  return changed;
}

void Interpreter::runAssign(const Assign &stmt) {
  const Expr *place = stmt.place;
  const Expr *root = rootOf(place);
  const auto assigned = [&] {
    const Value value =
        place->kind == ExprKind::Field ? operandValue(stmt.value) : evaluate(stmt.value);
    annotations_.notePassed(stmt.value, value);
    if (place->kind == ExprKind::Global && place->type->isPointer())
      fields_.noteGlobal(*place->global, value, stmt.range);
    return value;
  };
  if (isInMemory(place)) {
    const Value at = address(place, true);
    const int64_t size = layouts.sizeOf(*place->type);
    if (!isFollowed(place, at)) {
      evaluateEffects(stmt.value);
      access(at, size, *root->type, writing, root->range);
      return memory.clobber(at.sources, {at.number, algebra.add(at.number, size)}, false);
    }
    const Value value = assigned();
    access(at, size, *root->type, writing, root->range);
    memory.store(at, *place->type, value, place, stmt.range);
    noteFieldChange(place, &at);
  } else if (root->kind == ExprKind::Global) {
    // Start-up code, giving a global that is not mutable its one value.
    pointsTo.expose(pointsTo.sourcesIn(assigned()), Exposure::Kept);
    markUse(pointsTo.unknown().alone(), writing, stmt.range);
  } else {
    const Value value = assigned();
    checkExact(stmt, value.number);
    llvm::SmallVector<const Expr *, 4> path;
    for (const Expr *part = place; part != root; part = part->operand(0))
      path.push_back(part);
    assignLocal(root->local, withField(flow[root->local], path, value));
    if (place == root && place->type->isPointer())
      annotations_.noteMention(place->range, *place->type, value);
    noteFieldChange(place, nullptr);
  }
}

void Interpreter::noteFieldChange(const Expr *place, const Value *at) {
  if (place->kind != ExprKind::Field || !layouts.describesBuffers(*place->operand(0)->type))
    return;
  const Expr *record = place->operand(0);
  ChangedRecord changed{record, std::nullopt, FieldWatcher::bitOf(place->member)};
  if (at)
    changed.address = moved(*at, -layouts.positionOf(*record->type->data, place->member));
  for (ChangedRecord &known : changedRecords_) {
    const bool isSame = at ? known.address && known.place->type == record->type && at->definite() &&
                                 known.address->definite() == at->definite() &&
                                 known.address->number.sameAs(changed.address->number)
                           : !known.address && sameExpr(known.place, record);
    if (isSame) {
      known.fields |= changed.fields;
      return;
    }
  }
  constexpr AnalysisLimit mostPending{8};
  if (changedRecords_.size() == mostPending)
    settleFields();
  changedRecords_.push_back(changed);
}

/// A pointer and its count are set one after the other, so a record is judged only where other
/// code may see it: before a branch, a return, a copy of a record, or a call that follows pointers.
void Interpreter::settleFields() {
  if (changedRecords_.empty())
    return;
  for (const ChangedRecord &changed : std::exchange(changedRecords_, {})) {
    const Type &type = *changed.place->type;
    const Value record = changed.address ? memory.load(*changed.address, type, changed.place)
                                         : evaluate(changed.place);
    fields_.noteRecord(*type.data, record, changed.fields, changed.place->range);
  }
}

Value Interpreter::accessRange(const Expr *operand, const Value &pointer, Term index, Term count,
                               Use use, Range range) {
  const Type &element = *operand->type->element;
  const Value at = moved(pointer, sizeOf(index, element));
  annotations_.noteAccess(operand, pointer, index, count);
  access(at, sizeOf(count, element), element, use, range);
  return at;
}

/// Most accesses are at constant places, inside live memory that the function is already known to
/// reach. They can neither be at fault nor widen anything.
bool Interpreter::isPlainRepeat(const Value &at, Term size) {
  if (at.sources.size() != 1 || at.identity || !at.number.isConstant() || !size.isConstant())
    return false;
  const int64_t start = at.number.constant();
  const auto endsBy = [&](Term limit) {
    return limit.isConstant() && SignedBits{start} + size.constant() <= limit.constant();
  };
  const auto startsAfter = [&](Term limit) {
    return limit.isConstant() && limit.constant() <= start;
  };
  const Source &source = *at.sources[0];
  const Status &status = flow.status(source);
  if (status.life != Life::Live ||
      (at.window && !(startsAfter(at.window->span.start) && endsBy(at.window->span.end))))
    return false;
  return source.isOwn() || (source.footprint && startsAfter(source.footprint->start()) &&
                            endsBy(status.reached) && !status.reached.is(0));
}

void Interpreter::access(const Value &at, Term size, const Type &element, Use use, Range range) {
  if (inFormula)
    return;
  if (!flow.isNotNull(at) && flow.atMost(1, size))
    annotations_.noteNotNull(at);
  const bool isNews = !isPlainRepeat(at, size);
  if (isNews)
    findings_.checkAccess(at, size, element, {range});
  if (use.writes)
    permissions_.blame(at, false, {range},
                       flow.atMost(1, size)   ? Certainty::Always
                       : flow.atMost(size, 0) ? Certainty::Unseen
                                              : Certainty::UnlessEmpty);
  markUse(at.sources, use, range);
  if (!isNews || llvm::all_of(at.sources, [](const Source *source) { return source->isOwn(); }))
    return;
  widenFootprint(at, {at.number, algebra.add(at.number, size)}, range);
  noteReached(at, size);
}

/// What a run-time check of the formula reads.
void Interpreter::noteReadsOf(const Expr *formula) {
  if (formula->kind == ExprKind::Bind)
    flow[formula->local] = evaluate(formula->operand(0));
  for (const Expr *operand : formula->operands()) {
    noteReadsOf(operand);
    if (formula->kind == ExprKind::Call)
      std::ignore = readDeeply(evaluate(operand), *operand->type);
  }
  if (formula->kind == ExprKind::Index ||
      (formula->kind == ExprKind::Global && isInMemory(formula))) {
    const Value at = address(formula, false);
    markUse(at.sources, reading, formula->range);
    widenFootprint(at, {at.number, algebra.add(at.number, layouts.sizeOf(*formula->type))},
                   formula->range);
  }
}

void Interpreter::markUse(Sources sources, Use use, Range range) {
  for (Source *source : sources) {
    if (use.changes() && !source->use.changes())
      source->changedAt = range;
    source->use |= use;
  }
}

void Interpreter::widenFootprint(const Value &pointer, Span span, Range range) {
  const auto hasFootprint = [](const Source *source) {
    return source->isArgument() || (source->global && !source->immutable);
  };
  if (!flow.reachable || llvm::none_of(pointer.sources, hasFootprint))
    return;
  Span atEntry{prover.lowerAtEntry(span.start, flow.path),
               prover.upperAtEntry(span.end, flow.path)};
  const Window *limit = limitOf(pointer);
  if (limit && !atEntry.start.known())
    atEntry.start = prover.lowerAtEntry(limit->span.start, flow.path);
  if (limit && !atEntry.end.known())
    atEntry.end = prover.upperAtEntry(limit->span.end, flow.path);
  if (!atEntry.start.isConstant() && !prover.nonNegative(atEntry.start, nullptr) &&
      flow.atMost(0, span.start))
    atEntry.start = 0;
  for (Source *source : pointer.sources)
    if (hasFootprint(source))
      footprintOf(*source).include(atEntry, flow.path, range, prover);
}

void Interpreter::noteReached(const Value &at, Term size) {
  const Source *source = at.definite();
  if (!source || !source->isArgument() || at.mayBeNull)
    return;
  const Term end = algebra.add(at.number, size);
  const bool isEmptyPerhaps = !flow.atMost(1, size);
  // An empty range reaches nothing, but does no harm if it starts within what is reached already.
  if (!end.known() || (isEmptyPerhaps && !flow.atMost(at.number, flow.status(*source).reached)))
    return;
  raiseReached(*source, end);
  const Iterations *loop = flow.iterations;
  if (!loop || isEmptyPerhaps ||
      (loop->first.sameAs(loop->index->lower()) && loop->last.sameAs(loop->index->upper())))
    return;
  if (const Term furthest = loop->atExtreme(end, algebra); furthest.atEntry())
    loops_.back()->reachedInSomeIteration.emplace_back(source, furthest);
}

void Interpreter::raiseReached(const Source &way, Term end) {
  Status status = flow.status(way);
  if (flow.atMost(end, status.reached) ||
      (!flow.atMost(status.reached, end) && (!status.reached.isConstant() || end.isConstant())))
    return;
  status.reached = end;
  flow.setStatus(way, status);
}

} // namespace kc::facts
