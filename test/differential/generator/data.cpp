// Records, tuples, variants and the arrays in them: their types, values, parts and patterns.
#include "test/differential/generator/generator.h"

namespace kc::differential {

namespace {

using Shape = DataType::Kind;

const char *const tupleFields[] = {"fst", "snd", "thd"};

Text typeOf(const Field &field) {
  return field.length == 0 ? field.type : form("array<$, $>", {field.type, field.length});
}

Text caseOf(const Text &name, const std::vector<Text> &fields) {
  return fields.empty() ? name : form("$($)", {name, join(fields)});
}

} // namespace

/// Of the case that was added last.
Field Generator::dataField(const DataType &data, unsigned position) {
  const bool isTuple = data.kind == Shape::Tuple;
  const bool recurs = data.isRecursive && data.cases.size() > 1 && random_.percent(50);
  Field field{isTuple ? tupleFields[position] : localName("f"), recurs ? data.name : valueType()};
  field.isMutable = data.kind == Shape::Record && random_.percent(60);
  if (!isTuple && random_.percent(25))
    field.length = random_.between(1, recurs || findData(field.type) ? 2 : 6);
  else if (random_.percent(4))
    field.type = "unit";
  return field;
}

Text Generator::dataType() {
  if (random_.percent(20))
    return genericInstance();
  DataType data{static_cast<Shape>(random_.below(3)), freshName("t")};
  const bool isVariant = data.kind == Shape::Variant;
  const bool isTuple = data.kind == Shape::Tuple;
  data.isRecursive = isVariant && random_.percent(30);
  std::vector<Text> cases;
  for (unsigned count = isVariant ? random_.between(1, 4) : 1; count > 0; --count) {
    DataType::Case &added = data.cases.emplace_back();
    added.name = isVariant ? freshName("C") : "";
    std::vector<Text> fields;
    const unsigned total = random_.between(isVariant ? 0 : isTuple ? 2 : 1, 3);
    for (unsigned i = 0; i < total; ++i) {
      const Field field = dataField(data, i);
      added.fields.push_back(field);
      fields.push_back(
          isTuple ? field.type
                  : form("$$: $", {field.isMutable ? "mutable " : "", field.name, typeOf(field)}));
    }
    cases.push_back(isVariant ? "| " + caseOf(added.name, fields)
                              : form(isTuple ? "($)" : "{ $ }", {join(fields)}));
  }
  return form("$$type $ = $\n$",
              {data.isRecursive ? "@boxed " : "", random_.percent(40) ? "private " : "", data.name,
               join(cases, " "), addDataType(data)});
}

Text Generator::genericInstance() {
  const Text a = valueType();
  const Text b = valueType();
  switch (random_.below(3)) {
  case 0:
    return addDataType({Shape::Variant, form("option<$>", {a}), {{"Some", {{"v", a}}}, {"None"}}});
  case 1:
    return addDataType({Shape::Variant,
                        form("either<$, $>", {a, b}),
                        {{"Left", {{"left", a}}}, {"Right", {{"right", b}}}}});
  default:
    return addDataType({Shape::Record,
                        form("duo<$, $>", {a, b}),
                        {{"", {{"one", a, true}, {"two", b, true, 2}}}}});
  }
}

/// Gives the function that `digest` calls for it.
Text Generator::addDataType(const DataType &data) {
  if (findData(data.name))
    return "";
  dataTypes_.push_back(data);
  Text body = data.kind == Shape::Variant ? "match d with" : "";
  unsigned number = 0;
  for (const DataType::Case &each : data.cases) {
    std::vector<Text> names;
    Text sum = form("$u64", {++number});
    for (const Field &field : each.fields) {
      names.push_back(data.kind == Shape::Variant ? freshName("d") : "d." + field.name);
      for (unsigned i = 0; i < std::max(field.length, 1U); ++i)
        sum = form("($ *% 31 +% $)",
                   {sum, digest(field.length ? form("$[$]", {names.back(), i}) : names.back(),
                                field.type)});
    }
    body +=
        data.kind == Shape::Variant ? form(" case $ => $", {caseOf(each.name, names), sum}) : sum;
  }
  return form("private fn digest$(d: $): u64 = $$\n",
              {static_cast<unsigned>(dataTypes_.size() - 1), data.name, body,
               data.kind == Shape::Variant ? " end" : ""});
}

const DataType *Generator::findData(const Text &type) const {
  for (const DataType &data : dataTypes_)
    if (data.name == type)
      return &data;
  return nullptr;
}

/// A `u64` that depends on all of the value.
Text Generator::digest(const Text &value, const Text &type) const {
  if (const DataType *data = findData(type))
    return form("digest$($)", {static_cast<unsigned>(data - dataTypes_.data()), value});
  if (isFloatType(type))
    return form("rounded($ as f64)", {value});
  if (type == "unit")
    return form("(let _ = $ in 0u64)", {value});
  return form(type == "u128" ? "folded($)" : "($ as u64)", {value});
}

void Generator::addPlace(const Place &place) {
  scope_.places.push_back(place);
  const DataType *data = findData(place.type);
  if (!data || data->kind == Shape::Variant)
    return;
  for (const Field &field : data->cases[0].fields) {
    Place part{form("$.$", {place.text, field.name}), field.type, place.where};
    part.where.writable &= field.isMutable;
    if (field.length > 0 && part.where.writable && !scope_.plain) {
      const Text elements = form("($ : buf<$>)", {part.text, field.type});
      scope_.views.push_back({elements, field.type, {field.length}, part.where, false, elements});
    }
    if (field.length > 0)
      part.text += form("[$]", {random_.below(field.length)});
    addPlace(part);
  }
}

/// The place, or a part of it that is as writable.
Place Generator::somePart(const Place &place) {
  const DataType *data = findData(place.type);
  if (!data || data->kind == Shape::Variant || random_.percent(35))
    return place;
  const Field field = random_.pick(data->cases[0].fields);
  if ((place.where.writable && !field.isMutable) || field.type == "unit")
    return place;
  const Text index = field.length > 0 ? form("[$]", {random_.below(field.length)}) : "";
  return somePart({form("$.$$", {place.text, field.name, index}), field.type, place.where});
}

Text Generator::fieldValue(const Field &field, unsigned size) {
  if (field.length == 0)
    return value(field.type, size);
  if (random_.percent(40))
    return form("[$; $]", {value(field.type, size), field.length});
  std::vector<Text> elements(field.length);
  for (Text &element : elements)
    element = value(field.type, random_.percent(25) ? size : 0);
  return form("[$]", {join(elements)});
}

Text Generator::construct(const Text &type, unsigned size) {
  const DataType &data = *findData(type);
  DataType::Case chosen = data.isRecursive && size == 0 ? data.cases[0] : random_.pick(data.cases);
  const bool isRecord = data.kind == Shape::Record;
  if (isRecord && random_.percent(30))
    std::swap(chosen.fields.front(), chosen.fields.back());
  std::vector<Text> fields;
  for (const Field &field : chosen.fields)
    fields.push_back((isRecord ? field.name + " = " : "") +
                     fieldValue(field, field.type == type ? size - 1 : size));
  if (isRecord)
    return form("($ { $ })", {data.stem(), join(fields)});
  if (data.kind == Shape::Tuple)
    return form("($)", {join(fields)});
  return form("($ : $)", {caseOf(chosen.name, fields), type});
}

Text Generator::fieldPattern(const Field &field, bool mayFail) {
  if (field.length == 0)
    return pattern(field.type, mayFail);
  Text name = localName("x");
  addPlace({form("$[$]", {name, random_.below(field.length)}), field.type});
  return name;
}

Text Generator::pattern(const Text &type, bool mayFail) {
  const DataType *data = findData(type);
  if (mayFail && isIntegerType(type) && random_.percent(60))
    return std::to_string(random_.below(4));
  if (mayFail && type == "bool" && random_.percent(60))
    return literal(type);
  if (!data || (data->kind == Shape::Variant && !mayFail) || random_.percent(15)) {
    if (random_.percent(25))
      return "_";
    Text name = localName("x");
    addPlace({name, type});
    return name;
  }
  const DataType::Case chosen = random_.pick(data->cases);
  const bool isRecord = data->kind == Shape::Record;
  std::vector<Text> fields;
  for (const Field &field : chosen.fields)
    fields.push_back((isRecord ? field.name + " = " : "") +
                     fieldPattern(field, mayFail && random_.percent(40)));
  return isRecord ? form("$ { $ }", {random_.percent(20) ? "_" : data->stem(), join(fields)})
                  : caseOf(chosen.name, fields);
}

Text Generator::match(const Text &type, unsigned size) {
  const bool onData = !dataTypes_.empty() && random_.percent(60);
  const Text matched = onData ? random_.pick(dataTypes_).name : integerType();
  Text text = form(onData ? "(match $ with" : "(match $ & 3 with", {value(matched, size)});
  const DataType *data = findData(matched);
  if (data && data->kind != Shape::Variant) {
    const Nested nested(*this);
    return text + form(" case $ => $ end)", {pattern(matched, false), value(type, size)});
  }
  // One case is left to the last arm, so that none is out of reach.
  for (unsigned arm = 0; arm + 1 < (data ? data->cases.size() : 4); ++arm) {
    const Nested nested(*this);
    Text head = std::to_string(arm);
    if (data) {
      std::vector<Text> fields;
      for (const Field &field : data->cases[arm].fields)
        fields.push_back(fieldPattern(field, random_.percent(25)));
      head = caseOf(data->cases[arm].name, fields);
    }
    text += form(" case $ => $", {head, value(type, random_.below(size + 1))});
  }
  return text + form(" case _ => $ end)", {leaf(type)});
}

} // namespace kc::differential
