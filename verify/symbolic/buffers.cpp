// The statements that make, copy, fill and free buffers, and changes to memory by unknown code.
#include "verify/symbolic/loop.h"

namespace kc::verify {

using namespace core;

/// Every `malloc` gives at least this.
constexpr uint32_t heapAlignment = 8;

Claim Executor::nonNegative(const Expr &count, Term value) {
  return {DiagnosticKind::Bounds, terms_.isNatural(value),
          quote(count.range, "the length") + " may be negative"};
}

/// With no values, the contents are unset, except in static storage, which C clears.
Region Executor::allocate(Storage storage, const Type &element, Term count,
                          std::vector<Value> values) {
  for (const Value value : values)
    escape(value, element);
  const Region whole{blocks_.allocate(storage), terms_.number(0),
                     terms_.scale(count, shapes_.sizeOf(element))};
  addresses_.describe(
      whole.block, whole.end,
      std::max(shapes_.of(element).alignment, storage == Storage::Heap ? heapAlignment : 1));
  validRegions_.push_back(whole);
  if (values.empty() && storage != Storage::Static)
    initialisation_.addUnset(whole, terms_.boolean(true));
  if (storage == Storage::Stack)
    stackBlocks_.push_back(whole.block);
  else
    noteAllocation();
  memory_ = values.empty() ? memories_.forget(memory_, whole)
                           : memories_.write(memory_, whole, element, std::move(values));
  return whole;
}

void Executor::allocate(const Allocate &stmt) {
  const Type &type = *(*frame_->function)[stmt.local].type;
  std::vector<Value> values;
  if (stmt.fill)
    values.push_back(evaluate(*stmt.fill));
  for (const Expr *element : stmt.elements)
    values.push_back(evaluate(*element));
  const Term count = scalar(*stmt.count);
  check(stmt.range, {nonNegative(*stmt.count, count)});

  if (type.pointer == PointerKind::Immutable) {
    Term &block = staticBlocks_[&stmt];
    if (!block)
      memories_.fix(block = blocks_.addConstant(), *type.element, count, std::move(values));
    const Term size = terms_.scale(count, shapes_.sizeOf(*type.element));
    addresses_.describe(block, size, shapes_.of(*type.element).alignment);
    return declare(stmt.local, shapes_.keep(Region{block, terms_.number(0), size}));
  }
  const Value made = shapes_.keep(allocate(stmt.storage, *type.element, count, std::move(values)));
  declare(stmt.local, stmt.storage == Storage::Heap
                          ? choose(allocationSucceeds(stmt.range), made, zeroOf(type))
                          : made);
}

Term Executor::allocationSucceeds(Range site) {
  const Term succeeds = terms_.apply(terms_.declareBoolean());
  const Hypothesis scope(path_);
  path_.branch(terms_.negation(succeeds));
  record(site, "when this allocation fails");
  return succeeds;
}

void Executor::reallocate(const Reallocate &stmt) {
  const Type &type = *(*frame_->function)[stmt.local].type;
  const Region old = pointer(*stmt.pointer);
  const Value filler = evaluate(*stmt.fill);
  const Term count = scalar(*stmt.count);
  Claims claims{nonNegative(*stmt.count, count)};
  claimFreeable(claims, old, quote(stmt.range, "this `realloc`"));
  check(stmt.range, std::move(claims));

  checkElements(stmt.range, {old, type.element, quote(stmt.range, "this `realloc`")});
  const Memory *before = memory_;
  const Region made = allocate(Storage::Heap, *type.element, count, {filler});
  // The allocation may be longer than the pointer's extent, and all of it is kept.
  Term oldSize = addresses_.sizeOf(old.block);
  if (!oldSize)
    oldSize = terms_.maximum(
        old.end, terms_.apply(terms_.declare(Unknown::Role::Hidden, {0, endOfAddresses()})));
  const Term kept = terms_.choice(path_.decide(terms_.isZero(old.block)), made.begin,
                                  terms_.minimum(oldSize, made.end));
  memory_ = memories_.copy(memory_, {made.block, made.begin, path_.resolve(kept)}, *type.element,
                           before, old);
  initialisation_.inherit(made.block, old.block, path_.resolve(kept));
  const Term succeeds = allocationSucceeds(stmt.range);
  blocks_.end(old.block, terms_.all({path_.branchesSince({}), succeeds}));
  declare(stmt.local, choose(succeeds, shapes_.keep(made), zeroOf(type)));
}

void Executor::free(const Free &stmt) {
  const Region freed = pointer(*stmt.pointer);
  Claims claims;
  claimFreeable(claims, freed, quote(stmt.range, "this `free`"));
  check(stmt.range, std::move(claims));
  if (!path_.isImpossible())
    blocks_.end(freed.block, path_.branchesSince({}));
}

void Executor::blit(const Blit &stmt) {
  const Type &element = *stmt.target->type->element;
  const Region source = pointer(*stmt.source);
  const Term sourceIndex = scalar(*stmt.sourceIndex);
  const Region target = pointer(*stmt.target);
  const Term targetIndex = scalar(*stmt.targetIndex);
  const Term count = scalar(*stmt.count);
  const Region read = elements(source, element, sourceIndex, count);
  const Region written = elements(target, element, targetIndex, count);
  const Term copies = terms_.negation(terms_.isZero(count));
  Claims claims;
  claimAccess(claims, source, read, copies, "this `blit`, in its source,");
  claimAccess(claims, target, written, copies, "this `blit`, in its target,");
  claims.push_back({DiagnosticKind::Aliasing, terms_.negation(memories_.overlap(read, written)),
                    "the source and the target of this `blit` may overlap"});
  checkWrite(stmt.range, std::move(claims), {{{written, &element, target}}}, "this `blit`");
  checkSet(stmt.range, read, "this `blit`");
  checkElements(stmt.range, {read, &element, "this `blit`"});
  memory_ = memories_.copy(memory_, written, element, memory_, read);
  initialisation_.set(written);
}

/// With no value, it wipes.
void Executor::fill(const Expr &target, const Expr *value, const Expr &count, Range site) {
  const Type &element = *target.type->element;
  wiped_ = value ? nullptr : &target;
  const Region buffer = pointer(target);
  const Value filler = value ? evaluate(*value) : Value();
  const Term length = scalar(count);
  const Region written = elements(buffer, element, terms_.number(0), length);
  const std::string subject = quote(site, value ? "this `fill`" : "this `wipe`");
  Claims claims;
  claimAccess(claims, buffer, written, terms_.negation(terms_.isZero(length)), subject);
  checkWrite(site, std::move(claims), {{{written, &element, buffer}}}, subject);
  escape(filler, element);
  memory_ = value ? memories_.write(memory_, written, element, {filler})
                  : memories_.zero(memory_, written);
  initialisation_.set(written);
}

void Executor::checkWrite(Range site, Claims claims, const Footprint &written,
                          const std::string &subject) {
  if (!trial_)
    claimWritable(claims, written, subject);
  check(site, std::move(claims));
  if (trial_ && !path_.isImpossible())
    observeWrite(*trial_, written);
}

void Executor::noteAllocation() {
  if (trial_ && !std::exchange(trial_->allocates, true))
    trial_->grew = true;
}

void Executor::reserveBlocks(bool mayBeUnset) {
  noteAllocation();
  const BlockSet reserved = blocks_.reserve();
  memory_ = memories_.forget(memory_, reserved);
  if (mayBeUnset)
    initialisation_.addUnset(reserved);
}

void Executor::forget(const Footprint &footprint, bool overwritesRecords) {
  if (footprint.beyond != Footprint::Beyond::Nothing)
    for (BlockSet &set : blocks_.changeable(footprint.beyond == Footprint::Beyond::Escaped))
      memory_ = memories_.forget(memory_, std::move(set));
  for (const Footprint::Part &part : footprint.parts)
    if (part.element && !overwritesRecords &&
        terms_.subtract(part.region.end, part.region.begin)->is(shapes_.sizeOf(*part.element)))
      forgetMutableFields(part.region, *part.element);
    else
      memory_ = memories_.forget(memory_, part.region);
}

/// A field that is not `mutable` changes only when its whole record is overwritten.
void Executor::forgetMutableFields(const Region &record, const Type &type) {
  if (!type.data || type.data->kind != DataKind::Record ||
      llvm::all_of(type.data->fields, [](const Variable &field) { return field.isMutable; })) {
    memory_ = memories_.forget(memory_, record);
    return;
  }
  for (uint32_t i = 0; i < type.data->fields.size(); ++i) {
    const Variable &field = type.data->fields[i];
    const Term begin = terms_.add(record.begin, shapes_.offsetOf(*type.data, i));
    const Region part{record.block, begin, terms_.add(begin, shapes_.sizeOf(*field.type))};
    if (field.isMutable)
      memory_ = memories_.forget(memory_, part);
    else if (field.type->isArray() || field.type->data)
      forgetMutableFields(part, *field.type);
  }
}

} // namespace kc::verify
