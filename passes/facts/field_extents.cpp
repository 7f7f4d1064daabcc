#include "passes/facts/field_extents.h"

#include "ast/core/walk.h"

#include <llvm/ADT/MapVector.h>

namespace kc::facts {

using namespace core;

bool FieldWatcher::describesBuffers(const Type &type) {
  return type.kind == TypeKind::Data && type.data->kind == DataKind::Record &&
         llvm::any_of(type.data->fields,
                      [](const Variable &field) { return field.type->isPointer(); });
}

FieldWatcher::FieldPlace FieldWatcher::placeOf(const Source &pointer) const {
  FieldPlace place;
  if (pointer.kind != Origin::Kind::Loaded || pointer.isMany || pointer.parent->punned)
    return place;
  const Type *type = pointer.parent->element;
  int64_t position = pointer.position % walk_.layouts.sizeOf(*type);
  while (Layouts::isRecord(*type)) {
    place = {type->data, walk_.layouts.fieldAt(*type->data, position)};
    position -= walk_.layouts.positionOf(*type->data, place.field);
    type = type->data->fields[place.field].type;
  }
  return type->isPointer() ? place : FieldPlace();
}

Term FieldWatcher::siblingAtEntry(const Source &pointer, FieldPlace place, uint32_t sibling) {
  const int64_t position = pointer.position - walk_.layouts.positionOf(*place.record, place.field) +
                           walk_.layouts.positionOf(*place.record, sibling);
  return walk_.memory.atEntry({pointer.parent, position, place.record->fields[sibling].type})
      .number;
}

void FieldWatcher::noteRecord(DataType &type, const Value &record, uint64_t changed, Range range) {
  if (!walk_.flow.reachable)
    return;
  if (!record.parts)
    return noteUnseenChange(*type.type, changed, range);
  const llvm::ArrayRef<Value> fields = record.parts->fields;
  for (uint32_t field = 0; field < fields.size(); ++field) {
    const Value &pointer = fields[field];
    // Null has any count.
    if (!type.fields[field].type->isPointer() || pointer.sources.empty())
      continue;
    const int64_t size = walk_.layouts.sizeOf(*type.fields[field].type->element);
    const Term count = walk_.algebra.exactQuotient(walk_.remaining(pointer), size);
    // By induction, a pointer from the same field of another record has that record's count.
    const Source *source = pointer.number.is(0) ? pointer.definite() : nullptr;
    const FieldPlace from = source ? placeOf(*source) : FieldPlace();
    const bool isInherited = from.record == &type && from.field == field;
    const bool pointerChanged = (changed & bitOf(field)) != 0;

    FieldEvidence found{&type, field};
    found.range = range;
    if (pointerChanged && !isInherited)
      found.constant = count.isConstant() ? count.constant() : 0;
    for (uint32_t sibling = 0; sibling < fields.size(); ++sibling) {
      if (!type.fields[sibling].type->isInteger() ||
          (!pointerChanged && !(changed & bitOf(sibling))))
        continue;
      const Term value = fields[sibling].number;
      if (value.sameAs(count))
        found.exact |= bitOf(sibling);
      else if (!value.is(0) && !walk_.flow.atMost(value, count) &&
               !(isInherited && walk_.flow.atMost(value, siblingAtEntry(*source, from, sibling))))
        found.enough &= ~bitOf(sibling);
    }
    evidence.push_back(found);
  }
}

void FieldWatcher::noteContract(const Source &pointer) {
  const FieldPlace place = placeOf(pointer);
  if (!place.record || !pointer.window || !walk_.layouts.isSmall(*place.record->type))
    return;
  const Term count =
      walk_.algebra.exactQuotient(pointer.window->span.end, walk_.layouts.sizeOf(*pointer.element));
  FieldEvidence found{
      place.record, place.field,          0, 0, count.isConstant() ? count.constant() : 0,
      true,         pointer.window->range};
  for (uint32_t sibling = 0; sibling < place.record->fields.size(); ++sibling) {
    if (!place.record->fields[sibling].type->isInteger())
      continue;
    const Term value = siblingAtEntry(pointer, place, sibling);
    found.exact |= value.sameAs(count) ? bitOf(sibling) : 0;
    found.enough |= walk_.flow.atMost(value, count) ? bitOf(sibling) : 0;
  }
  evidence.push_back(found);
}

void FieldWatcher::noteUnseenChange(const Type &type, uint64_t changed, Range range) {
  if (!describesBuffers(type))
    return;
  for (uint32_t field = 0; field < type.data->fields.size(); ++field) {
    if (!type.data->fields[field].type->isPointer())
      continue;
    if (changed & bitOf(field))
      evidence.push_back({type.data, field, 0, 0, 0, false, range});
    else
      evidence.push_back({type.data, field, ~changed, 0, std::nullopt, false, range});
  }
}

namespace {

void combine(FieldEvidence &all, const FieldEvidence &one) {
  if ((one.fromContract && !all.fromContract) || (one.exact != 0 && all.exact == 0))
    all.range = one.range;
  all.enough &= one.enough;
  all.exact |= one.exact;
  all.fromContract |= one.fromContract;
  if (one.constant)
    all.constant = !all.constant || all.constant == one.constant ? *one.constant : 0;
}

Expr *sizeFrom(const FieldEvidence &all, Builder &builder) {
  const Type *formula = builder.types.scalar(Scalar::Int);
  if (const uint64_t siblings = all.enough & all.exact) {
    Expr *self = builder.expr(ExprKind::Self, all.record->type, {});
    return builder.cast(builder.field(self, static_cast<uint32_t>(__builtin_ctzll(siblings)), {}),
                        formula, {});
  }
  // C code that can see the fields may make a record around a buffer of any length.
  const bool isHidden = all.record->placement.visibility == Visibility::Private ||
                        all.record->attributes.has(AttributeKind::Abstract);
  if (isHidden && all.constant.value_or(0) > 0)
    return builder.integer(formula, *all.constant, {});
  return nullptr;
}

} // namespace

void inferFieldExtents(ProgramFacts &tables, Arena &arena) {
  llvm::MapVector<Variable *, FieldEvidence> byField;
  const auto add = [&](const FieldEvidence &one) {
    combine(byField.insert({&one.record->fields[one.field], one}).first->second, one);
  };
  for (const FunctionFacts &facts : tables.functions)
    llvm::for_each(facts.fieldEvidence, add);

  Builder builder(tables.program.types, arena);
  for (auto &[field, all] : byField)
    if (Expr *size = sizeFrom(all, builder)) {
      Extent &extent = *arena.make<Extent>();
      extent.kind = field->type->element->kind == TypeKind::Any ? Extent::Kind::ByteCount
                                                                : Extent::Kind::Count;
      extent.basis = all.fromContract ? Extent::Basis::Contract : Extent::Basis::Allocation;
      extent.size = size;
      extent.reason = all.range;
      field->extent = &extent;
    }
}

} // namespace kc::facts
