#include "passes/facts/walk/field_watcher.h"

namespace kc::facts {

using namespace core;

/// As CountEvidence::constant has it.
static int64_t constantOf(Term count) { return count.isConstant() ? count.constant() : 0; }

FieldWatcher::FieldPlace FieldWatcher::placeOf(const Source &pointer) const {
  FieldPlace place;
  if (pointer.kind != Origin::Kind::Loaded || pointer.isMany || pointer.parent->punned)
    return place;
  const Type *type = pointer.parent->element;
  int64_t position = pointer.position % walk_.layouts.sizeOf(*type);
  while (type->isRecordOrTuple()) {
    place = {type->data, walk_.layouts.fieldAt(*type->data, position)};
    position -= walk_.layouts.positionOf(*type->data, place.field);
    type = type->data->fields[place.field].type;
  }
  return type->isPointer() ? place : FieldPlace();
}

/// Null unless the pointer is what that field of some record held at entry. By induction, it then
/// has that record's count.
const Source *FieldWatcher::sourceInField(const Value &pointer, FieldPlace place) const {
  const Source *source = pointer.number.is(0) ? pointer.definite() : nullptr;
  return source && placeOf(*source) == place ? source : nullptr;
}

Term FieldWatcher::siblingAtEntry(const Source &pointer, FieldPlace place, uint32_t sibling) {
  const int64_t position = pointer.position - walk_.layouts.positionOf(*place.record, place.field) +
                           walk_.layouts.positionOf(*place.record, sibling);
  return walk_.memory.atEntry({pointer.parent, position, place.record->fields[sibling].type})
      .number;
}

Term FieldWatcher::countOf(const Value &pointer, const Variable &variable) {
  return walk_.algebra.exactQuotient(walk_.remaining(pointer),
                                     walk_.layouts.sizeOf(*variable.type->element));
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
    const Term count = countOf(pointer, type.fields[field]);
    const Term limit = walk_.limitOf(pointer) ? count : Term();
    const FieldPlace place{&type, field};
    const Source *source = sourceInField(pointer, place);
    const bool pointerChanged = (changed & bitOf(field)) != 0;

    CountEvidence found{&type.fields[field], &type, range};
    if (pointerChanged && !source)
      found.constant = constantOf(limit);
    for (uint32_t sibling = 0; sibling < fields.size(); ++sibling) {
      if (!type.fields[sibling].type->isInteger() ||
          (!pointerChanged && !(changed & bitOf(sibling))))
        continue;
      const Term value = fields[sibling].number;
      const Term inherited = source ? siblingAtEntry(*source, place, sibling) : Term();
      if (value.sameAs(count)) {
        found.suggested |= bitOf(sibling);
        if (pointer.window->basis == Window::Basis::Contract && !count.isConstant())
          found.setFromContract |= bitOf(sibling);
      }
      if (!value.sameAs(limit) && !value.sameAs(inherited))
        found.exactWhenSet &= ~bitOf(sibling);
      if (!value.is(0) && !walk_.flow.atMost(value, count) && !walk_.flow.atMost(value, inherited))
        found.enough &= ~bitOf(sibling);
    }
    evidence.push_back(found);
  }
}

void FieldWatcher::noteRead(DataType &type, uint32_t field, const Value &pointer, bool isChanging,
                            llvm::function_ref<Term(uint32_t)> sibling) {
  if (!walk_.flow.reachable || pointer.sources.empty() || !walk_.layouts.isSmall(*type.type))
    return;
  const Term count = walk_.limitOf(pointer) ? countOf(pointer, type.fields[field]) : Term();
  CountEvidence found{&type.fields[field], &type};
  found.exactWhenRead = 0;
  for (uint32_t i = 0; count.known() && i < type.fields.size(); ++i)
    if (type.fields[i].type->isInteger() && sibling(i).sameAs(count))
      found.exactWhenRead |= bitOf(i);
  // The record may be changed again before it is judged, so this value is judged here.
  if (isChanging) {
    found.exactWhenSet = found.exactWhenRead;
    if (!sourceInField(pointer, {&type, field}))
      found.constant = constantOf(count);
  }
  evidence.push_back(found);
}

void FieldWatcher::noteContract(const Source &pointer) {
  const FieldPlace place = placeOf(pointer);
  if (!place.record || !pointer.window || !walk_.layouts.isSmall(*place.record->type))
    return;
  Variable &field = place.record->fields[place.field];
  const Term count = countOf(walk_.memory.pointerTo(*pointer.self), field);
  CountEvidence found{&field, place.record, pointer.window->range, constantOf(count), true, 0};
  for (uint32_t sibling = 0; sibling < place.record->fields.size(); ++sibling) {
    if (!place.record->fields[sibling].type->isInteger())
      continue;
    const Term value = siblingAtEntry(pointer, place, sibling);
    found.suggested |= value.sameAs(count) ? bitOf(sibling) : 0;
    found.enough |= walk_.flow.atMost(value, count) ? bitOf(sibling) : 0;
  }
  found.exactWhenStated = found.exactWhenSet = found.suggested;
  evidence.push_back(found);
}

void FieldWatcher::noteUnseenChange(const Type &type, uint64_t changed, Range range) {
  // The fields of a large record get no other evidence, and so no count.
  if (!walk_.layouts.describesBuffers(type) || !walk_.layouts.isSmall(type))
    return;
  for (uint32_t field = 0; field < type.data->fields.size(); ++field) {
    Variable &pointer = type.data->fields[field];
    if (!pointer.type->isPointer())
      continue;
    if (changed & bitOf(field))
      evidence.push_back({&pointer, type.data, range, 0, false, 0});
    else
      evidence.push_back({&pointer, type.data, range, std::nullopt, false, ~changed});
  }
}

void FieldWatcher::noteGlobal(Global &global, const Value &pointer, Range range) {
  if (!walk_.flow.reachable || pointer.sources.empty())
    return;
  const Term count = walk_.limitOf(pointer) ? countOf(pointer, global.variable) : Term();
  evidence.push_back({&global.variable, nullptr, range, constantOf(count)});
}

} // namespace kc::facts
