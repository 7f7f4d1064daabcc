// Values of tuples, records, variants and arrays, and their fields.
#include "ast/core/walk.h"
#include "ast/support/analysis_limit.h"
#include "passes/lowering/body_lowerer.h"

namespace kc::lowering {

using namespace core;

namespace {

/// The operands of a construction, each with the field that it fills, in the order written.
using Written = llvm::SmallVector<std::pair<Symbol, const surface::Expr *>, 8>;

uint32_t caseNamed(const DataType &data, Symbol name) {
  const auto found = llvm::find_if(data.cases, [&](const Case &each) { return each.name == name; });
  return static_cast<uint32_t>(found - data.cases.begin());
}

/// Longer arrays are copied by a loop, and not named element by element.
bool isLongArrayPlace(const Expr *value) {
  constexpr AnalysisLimit longestListed{8};
  return value->type->isArray() && !isArrayLiteral(value) &&
         (value->type->length > longestListed || value->type->element->isArray());
}

} // namespace

std::optional<uint32_t> BodyLowerer::findField(llvm::ArrayRef<Variable> fields, Symbol name) {
  constexpr size_t mostSearched = 32;
  if (fields.size() <= mostSearched) {
    const auto *found = llvm::find_if(fields, [&](const Variable &f) { return f.name == name; });
    return found == fields.end() ? std::nullopt : std::optional<uint32_t>(found - fields.begin());
  }
  auto &positions = worker_.fieldPositions[fields.data()];
  if (positions.empty())
    for (uint32_t i = 0; i < fields.size(); ++i)
      positions[fields[i].name] = i;
  const auto found = positions.find(name);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

Expr *BodyLowerer::project(Expr *value, uint32_t caseIndex, Symbol field, Range range) {
  if (!value)
    return nullptr;
  const DataType *data = value->type->data;
  if (!data || caseIndex >= data->cases.size())
    frames_.fail(DiagnosticKind::Type, range,
                 fmt::format("`{}` has no field `{}`", toString(*value->type), field.view()));
  // A union that is written as a record has a case for each field.
  if (data->attributes.has(AttributeKind::Union) && caseNamed(*data, field) < data->cases.size())
    caseIndex = caseNamed(*data, field);
  const std::optional<uint32_t> position = findField(data->fieldsOf(caseIndex), field);
  return position ? builder_.field(value, data->cases[caseIndex].firstField + *position, range)
                  : nullptr;
}

Expr *BodyLowerer::lowerConstruction(const Source &source, Range range) {
  uint32_t caseIndex = 0;
  Written written;
  if (const auto *record = source.dynCast<surface::Record>()) {
    for (const surface::FieldValue &field : record->fields)
      written.emplace_back(field.field.name, field.value);
  } else if (const auto *tuple = source.dynCast<surface::Tuple>()) {
    for (const Source *part : tuple->parts)
      written.emplace_back(catalogue_.environment.componentName(written.size()), part);
  } else {
    const auto &variant = source.as<surface::Construct>();
    caseIndex = caseOf(source.annotation, variant.constructor.name);
    const surface::Decl &decl = *frames_.termAt(source.annotation)->entity->decl;
    for (const Source *argument : variant.arguments)
      written.emplace_back(decl.cases[caseIndex].fields[written.size()].name, argument);
  }

  const Type *type = frames_.typeOf(source);
  const Type *held = boxedType(type) ? type->element : type;
  if (source.kind == surface::ExprKind::Record && held->data &&
      held->data->kind == DataKind::Variant)
    caseIndex = caseNamed(*held->data, written.front().first);
  const auto declared =
      type->isUnit() ? llvm::ArrayRef<Variable>() : held->data->fieldsOf(caseIndex);
  llvm::SmallVector<Expr *, 8> values(written.size());
  llvm::SmallVector<uint32_t, 8> positions;
  emitter_.inOrder(values, [&](size_t i) {
    const std::optional<uint32_t> position = findField(declared, written[i].first);
    if (position)
      positions.push_back(*position);
    Expr *field =
        valueAs(*written[i].second, position ? declared[*position].type : builder_.types.unit());
    return field && (frames_.inFormula || !isLongArrayPlace(field)) ? converter_.arrayOperand(field)
                                                                    : field;
  });
  if (type->isUnit())
    return nullptr;

  llvm::erase_if(values, std::logical_not());
  // Evaluating in another order, or copying an array last, is the same unless there is a call.
  if ((!llvm::is_sorted(positions) || llvm::any_of(values, isLongArrayPlace)) &&
      !frames_.inFormula && llvm::any_of(values, containsCall))
    for (Expr *&field : values)
      field = emitter_.stabilise(field);
  llvm::SmallVector<Expr *, 8> fields(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    fields[positions[i]] = values[i];
  Expr *made = construct(held, caseIndex, fields, range);
  if (held == type)
    return made;

  const Storage storage = stackStorage() == Storage::Static ? Storage::Static : Storage::Heap;
  Expr *box =
      allocate(type, storage, made, {}, builder_.integer(scalar(Scalar::U32), 1, range), range);
  if (storage == Storage::Heap) {
    Expr *isNull = builder_.binary(Operator::Equal, builder_.clone(box),
                                   builder_.expr(ExprKind::Null, type, range), range);
    const Built stop = emitter_.nested([&] { emitter_.emit(Abort{range, "out of memory"}, true); });
    emitChoice(Alternative{{{}, isNull}, stop}, {}, {}, range);
  }
  return box;
}

Expr *BodyLowerer::construct(const Type *type, uint32_t caseIndex,
                             llvm::MutableArrayRef<Expr *> fields, Range range) {
  llvm::SmallVector<std::pair<uint32_t, Expr *>, 2> copies;
  for (uint32_t i = 0; i < fields.size(); ++i)
    if (isLongArrayPlace(fields[i]))
      copies.emplace_back(i,
                          std::exchange(fields[i], converter_.undefined(fields[i]->type, range)));
  Expr *made = builder_.construct(type, caseIndex, fields, range);
  if (copies.empty())
    return made;
  const Expr *whole = emitter_.copyToTemporary(made);
  for (const auto &[position, array] : copies)
    emitter_.assign(builder_.field(builder_.clone(whole),
                                   type->data->cases[caseIndex].firstField + position, range),
                    array, range);
  return builder_.clone(whole);
}

Expr *BodyLowerer::lowerArray(const Source &source, Range range) {
  const Type *type = frames_.typeOf(source);
  const Type *element = type->isUnit() ? type : type->element;
  const auto *repeat = source.dynCast<surface::Repeat>();
  const surface::Exprs sources =
      repeat ? surface::Exprs(repeat->value) : source.as<surface::List>().elements;
  llvm::SmallVector<Expr *, 16> elements(sources.size());
  emitter_.inOrder(
      elements, [&](size_t i) { return converter_.arrayOperand(valueAs(*sources[i], element)); });
  if (type->isUnit())
    return nullptr;
  if (repeat && containsCall(elements.front()) && !frames_.inFormula)
    elements.front() = emitter_.stabilise(elements.front());
  return builder_.expr(repeat ? ExprKind::ArrayRepeat : ExprKind::ArrayValue, type, range,
                       elements);
}

} // namespace kc::lowering
