// Variables, elements and fields: reading them, writing them and pointing to them.
#include "ast/core/walk.h"
#include "verify/symbolic/executor.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

/// Such a macro may fault, and may read variables of C code, which change.
static bool isComputedAtEachUse(const Global &global) {
  return global.attributes.has(AttributeKind::Macro) && global.value && !global.isArray &&
         !global.isIfDef() && !global.variable.isMutable && !global.variable.addressTaken &&
         !isLiteral(global.value);
}

Region Executor::elements(const Region &pointer, const Type &element, Term first, Term count) {
  const uint32_t size = shapes_.sizeOf(element);
  const Term begin = terms_.add(pointer.begin, terms_.scale(first, size));
  return {pointer.block, begin, terms_.add(begin, terms_.scale(count, size))};
}

/// Evaluates the operands. The access itself is checked when the place is used.
Place Executor::place(const Expr &expr) {
  switch (expr.kind) {
  case ExprKind::Local: return placeOfLocal(expr);
  case ExprKind::Global:
    if (isComputedAtEachUse(*expr.global))
      return {.type = expr.type, .value = evaluate(*expr.global->value)};
    return placeOfGlobal(*expr.global);
  case ExprKind::Index: {
    const Region base = pointer(*expr.operand(0));
    const Term index = scalar(*expr.operand(1));
    const Region element = elements(base, *expr.type, index, terms_.number(1));
    return {expr.type, element, base, &expr, element};
  }
  case ExprKind::Field: {
    Place part = place(*expr.operand(0));
    const Type &record = *std::exchange(part.type, expr.type);
    if (record.isUnion())
      selectCase(part, record, expr);
    if (part.inMemory()) {
      setPaddingAfter(part.region, record, expr.member);
      part.region.begin =
          terms_.add(part.region.begin, shapes_.offsetOf(*record.data, expr.member));
      part.region.end = terms_.add(part.region.begin, shapes_.sizeOf(*expr.type));
    } else {
      part.firstLeaf += shapes_.of(record).firstLeaves[expr.member];
      part.value = shapes_.fieldOf(part.value, record, expr.member);
    }
    return part;
  }
  default: return {.type = expr.type, .value = evaluate(expr)};
  }
}

/// `part` still has the bytes or the value of the whole union.
void Executor::selectCase(Place &part, const Type &type, const Expr &field) {
  part.unionField = &field;
  // F* has proved that its own code reads the case that it wrote.
  if (!overlaysCases(type) || reading_.isFormula || plan_.isExtracted(field.range))
    return;
  // What C code gives is taken to be set.
  const auto unlessFromC = [&](const auto &self, Term written) -> Term {
    if (written->op == Op::Choice && (*written)[1]->isConstant())
      return terms_.choice((*written)[0], (*written)[1], self(self, (*written)[2]));
    const bool isGiven =
        memories_.isInput(written) && (written->arguments.empty() || !(*written)[0]->isConstant());
    return isGiven && !plan_[function_].isCalled ? terms_.number(0) : written;
  };
  const Term written = part.inMemory()
                           ? memories_.read(memory_, part.region.block, part.region.begin, type)[0]
                           : part.value[0];
  const Term holds = unions_.isSpecified(type, field.member, unlessFromC(unlessFromC, written));
  part.isSpecified = part.isSpecified ? terms_.all({part.isSpecified, holds}) : holds;
}

void Executor::checkSpecified(const Place &place) {
  if (place.isSpecified)
    proveSet(place.unionField->range, place.isSpecified,
             quote(place.unionField->range, "this case of a union"));
}

Place Executor::placeOfLocal(const Expr &expr) {
  const uint32_t index = indexOf(expr.local);
  if (reading_.present && index < frame_->arguments.size())
    return {.type = expr.type, .value = frame_->arguments[index]};
  Slot &slot = frame_->locals[index];
  if (slot.inMemory && reading_.present)
    return {.type = expr.type,
            .value = memories_.read(reading_.present, slot.value[0], slot.value[1], *expr.type)};
  if (slot.inMemory)
    return {expr.type, Region::of(slot.value), Region::of(slot.value)};
  if (slot.value.empty())
    slot.value = memories_.anyValue(*expr.type, blocks_.existing());
  return {.type = expr.type, .local = expr.local, .value = slot.value};
}

Place Executor::placeOfGlobal(const Global &global) {
  const Type &type = global.isArray ? *global.value->type : *global.variable.type;
  const Region whole{blockOf(global), terms_.number(0), terms_.number(shapes_.sizeOf(type))};
  // What cannot be assigned keeps the value that the start-up function or the C code gave it.
  if (!global.isArray && !global.variable.isMutable && !global.variable.addressTaken &&
      !plan_.isStartUp(function_) && !memories_.isFixed(whole.block))
    return {.type = &type,
            .value = memories_.read(memories_.initial(), whole.block, whole.begin, type)};
  return {&type, whole, whole};
}

Term Executor::blockOf(const Global &global) {
  if (const Term known = staticBlocks_.lookup(&global))
    return known;
  const bool isPlainConstant =
      !global.isArray && !global.variable.isMutable && !global.variable.addressTaken;
  const bool isConstant = global.value && !global.isIfDef() &&
                          (isPlainConstant || (global.isArray && job_.facts.isReadOnly(global)));
  const Term block = staticBlocks_[&global] =
      blocks_.ofGlobal(global, plan_.privateTables().count(&global) != 0);
  const Shape &shape = shapes_.of(global.isArray ? *global.value->type : *global.variable.type);
  addresses_.describe(block, terms_.number(shape.size), shape.alignment);
  if (!isConstant) {
    inputs_.globals.push_back({&global, block});
    return block;
  }
  memories_.fix(block, *global.value->type, terms_.number(1), {initialValue(global)});
  return block;
}

Value Executor::initialValue(const Global &global) {
  // The value is kept for every path, so it must not depend on this one.
  const llvm::SaveAndRestore anywhere(path_, Path(terms_));
  const llvm::SaveAndRestore inFormula(reading_, Reading{.isFormula = true});
  return evaluate(*global.value);
}

void Executor::setInitialValues() {
  for (const auto &global : job_.program.globals) {
    const Region whole =
        global->value && !global->isIfDef() ? placeOfGlobal(*global).region : Region();
    if (whole.block && !memories_.isFixed(whole.block))
      memory_ = memories_.write(memory_, whole, *global->value->type, {initialValue(*global)});
  }
}

Value Executor::load(const Place &place) {
  Value value = place.value;
  if (place.inMemory()) {
    checkAccess(place);
    if (place.access && initialisation_.hasUnset())
      checkSet(place.access->range, place.region, quote(place.access->range, "this access"));
    if (description_)
      noteDescribed(place.region);
    if (youngestRead_)
      noteRead(memories_.oldestAgreeing(memory_, place.region));
    value = memories_.read(memory_, place.region.block, place.region.begin, *place.type);
    if (!memories_.casts.empty() && !place.unionField) {
      const Range site = place.access ? place.access->range : statement_;
      checkReinterpretedBytes(site, place.region, *place.type, quote(site, "this access"));
    }
  } else if (shapes_.of(*place.type).hasPointers) {
    TermList leaves;
    for (const Term leaf : value)
      leaves.push_back(path_.resolve(leaf));
    value = shapes_.keep(leaves);
  }
  checkSpecified(place);
  return value;
}

Claims Executor::accessClaims(const Place &place) {
  Claims claims;
  if (place.access && !reading_.isFormula)
    claimAccess(claims, place.pointer, place.element, terms_.boolean(true),
                quote(place.access->range, "this access"));
  return claims;
}

void Executor::checkAccess(const Place &place) {
  if (place.access)
    check(place.access->range, accessClaims(place));
}

void Executor::store(const Place &place, Value value, Range site) {
  if (!place.inMemory()) {
    Value &whole = frame_->locals[indexOf(*place.local)].value;
    TermList leaves(whole.begin(), whole.end());
    llvm::copy(value, leaves.begin() + place.firstLeaf);
    whole = place.unionField ? unions_.overlay(*(*frame_->function)[*place.local].type, leaves,
                                               place.firstLeaf, value.size(), false)
                             : shapes_.keep(leaves);
    return;
  }
  const Footprint whole{{{place.region, place.type, place.pointer}}};
  checkWrite(place.access ? place.access->range : site, accessClaims(place),
             trial_ && place.type->data ? changedFields(place, value).value_or(whole) : whole,
             quote(site, "this assignment"));
  escape(value, *place.type);
  memory_ = memories_.write(memory_, place.region, *place.type, {value}, place.pointer);
  initialisation_.set(place.region);
}

/// F* changes a field by assigning its whole record, and a loop should not forget the others.
/// Nothing where a variant makes the fields' places vary.
std::optional<Footprint> Executor::changedFields(const Place &place, Value value) {
  const Value before = memories_.read(memory_, place.region.block, place.region.begin, *place.type);
  Footprint changed;
  for (const auto &[leaf, was, is] : llvm::zip(shapes_.of(*place.type).leaves, before, value)) {
    if (leaf.kind.type->data)
      return std::nullopt;
    const Term begin = terms_.add(place.region.begin, leaf.offset);
    if (was != path_.resolve(is))
      changed.parts.push_back({{place.region.block, begin, terms_.add(begin, leaf.size)},
                               leaf.kind.type,
                               place.pointer});
  }
  return changed;
}

TermList Executor::blocksIn(Value value, const Type &type) {
  const Shape &shape = shapes_.of(type);
  TermList blocks;
  for (size_t i = 0; i < value.size() && shape.hasPointers; ++i)
    if (shape.leaves[i].kind.part == LeafKind::Part::Block)
      blocks.push_back(value[i]);
  return blocks;
}

void Executor::escape(Value value, const Type &type) {
  for (const Term block : blocksIn(value, type))
    blocks_.escape(block);
}

/// Nothing is checked in a formula, so a pointer that is made there must not gain extent by it.
Region Executor::clamped(Region made, const Region &from) {
  if (!reading_.isFormula || reading_.isLocation)
    return made;
  const Term end =
      terms_.choice(path_.decide(terms_.atMost(made.end, from.end)), made.end, from.end);
  made.end = terms_.choice(path_.decide(terms_.atMost(from.begin, made.begin)), end, made.begin);
  return made;
}

Region Executor::addressOf(const Expr &expr) {
  const Place target = place(*expr.operand(0));
  const Term zero = terms_.number(0);
  checkSpecified(target);
  if (target.inMemory()) {
    checkAccess(target);
    return clamped(target.region, target.pointer);
  }
  if (expr.kind == ExprKind::Decay)
    return {target.value[0], zero, terms_.number(shapes_.sizeOf(*target.type))};
  // Only a formula points to a variable that is not in memory.
  return {zero, zero, zero};
}

Region Executor::slice(const Expr &expr) {
  const Region base = pointer(*expr.operand(0));
  const Term first = scalar(*expr.operand(1));
  const Term count = expr.kind == ExprKind::Slice ? scalar(*expr.operand(2)) : terms_.number(0);
  Region part = elements(base, *expr.type->element, first, count);
  if (!reading_.isFormula) {
    Claims claims;
    claimAccess(claims, base, part,
                terms_.negation(terms_.all({terms_.isZero(first), terms_.isZero(count)})),
                quote(expr.range, "this part of a buffer"));
    check(expr.range, std::move(claims));
  }
  if (expr.kind == ExprKind::Offset)
    part.end = base.end;
  return clamped(part, base);
}

Term Executor::difference(const Expr &expr) {
  const Region a = pointer(*expr.operand(0));
  const Region b = pointer(*expr.operand(1));
  const std::string subject = quote(expr.range, "this");
  check(expr.range, {{DiagnosticKind::Lifetime, blocks_.isLive(a.block, blocks_.mark()),
                      subject + " may subtract pointers whose life has ended"},
                     {DiagnosticKind::Bounds, terms_.equal(a.block, b.block),
                      subject + " may subtract pointers into different buffers"}});
  const Term size = terms_.number(shapes_.sizeOf(*expr.operand(0)->type->element));
  return wrapped(terms_.quotient(terms_.subtract(a.begin, b.begin), size), expr.type->scalar);
}

} // namespace kc::verify
