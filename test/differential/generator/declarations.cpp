// The program: types, globals, and functions with contracts that are true.
#include "test/differential/generator/generate.h"
#include "test/differential/generator/generator.h"

#include <algorithm>

namespace kc::differential {

namespace {

using Kind = Parameter::Kind;

/// What every program has. `#` is its main element type, and `?` an optional contract.
constexpr std::string_view fixtures = R"(
type span = { mutable data: buf<#>, mutable len: u32 }
type state = { mutable sum: #, mutable count: u32, mutable words: array<#, 8> }
private let spare : buf<#> = createL[1, 2, 3, 4, 5]
private let mutable shared : buf<#> = spare
private fn start(v: #): state = state { sum = v, count = 3, words = [v +% 1; 8] }
private fn choose<t>(c: bool, a: t, b: t): t = if c then a else b end
private fn bump(p: buf<#>): # = p[0] <- p[0] +% 1; p[0]
@substitute private fn twice(step: fn(u32) -> unit): unit = step(0); step(1)
private fn release(p: buf<#>): unit = free(p)
private fn obtain(v: #, n: u32): buf<#> ? =
  let p = malloc(v, n) in if p == null then abort "out of memory" end; p
)";

bool isPointer(const Parameter &parameter) {
  return parameter.kind >= Kind::Buffer && parameter.kind <= Kind::StateReference;
}

/// The memory that a contract names for it.
Text locationOf(const Parameter &parameter) {
  if (parameter.kind == Kind::Span)
    return parameter.name + ".data";
  const bool isSpan = parameter.kind == Kind::SpanReference || parameter.kind == Kind::Holder;
  return isSpan ? parameter.name + "->data" : parameter.name;
}

Regions regionOf(size_t parameter) { return Regions{2} << parameter; }

} // namespace

std::string generateProgram(uint64_t seed) { return Generator(seed).program(); }

Text Generator::program() {
  main_ = random_.oneOf({"u8", "u8", "u16", "u32", "u32", "u32", "u64", "i32"});
  plantsFaults_ = random_.percent(5);
  Text text = form("module P$\n", {std::to_string(seed_)});
  const Text promise = random_.percent(50) ? "ensures fresh(result) && valid(result, n)" : "";
  for (const char letter : fixtures)
    text += letter == '#' ? main_ : letter == '?' ? promise : Text(1, letter);
  for (unsigned count = random_.below(4); count > 0; --count)
    text += dataType();
  scope_.views.push_back(
      {"spare", main_, {5}, {globalRegion, globalRegion, 0, true}, false, "spare"});
  for (unsigned count = random_.below(4); count > 0; --count)
    text += global();
  globals_ = scope_;
  for (unsigned count = random_.between(1, 4); count > 0; --count)
    text += "\n" + (random_.percent(15) ? callbackFunction() : function());
  return text + "\n" + entryFunction();
}

Text Generator::dataType() {
  DataType data{static_cast<DataType::Kind>(random_.below(3)), freshName("t")};
  const bool isVariant = data.kind == DataType::Kind::Variant;
  std::vector<Text> cases;
  for (unsigned count = isVariant ? random_.between(1, 4) : 1; count > 0; --count) {
    DataType::Case &added = data.cases.emplace_back();
    added.name = isVariant ? freshName("C") : "";
    std::vector<Text> fields;
    const bool isTuple = data.kind == DataType::Kind::Tuple;
    for (unsigned i = 0, total = isTuple ? 2 : random_.between(isVariant ? 0 : 1, 3); i < total;
         ++i) {
      const bool isMutable = data.kind == DataType::Kind::Record && random_.percent(50);
      const Field field{isTuple ? (i == 0 ? "fst" : "snd") : freshName(isMutable ? "m" : "f"),
                        valueType()};
      added.fields.push_back(field);
      fields.push_back(isTuple
                           ? field.type
                           : form("$$: $", {isMutable ? "mutable " : "", field.name, field.type}));
    }
    if (isVariant)
      cases.push_back(form(fields.empty() ? "| $" : "| $($)", {added.name, join(fields)}));
    else
      cases.push_back(form(isTuple ? "($)" : "{ $ }", {join(fields)}));
  }
  dataTypes_.push_back(data);
  return form("$type $ = $\n",
              {random_.percent(40) ? "private " : "", data.name, join(cases, " ")});
}

Text Generator::global() {
  const Text name = freshName("g");
  const Text visibility = random_.percent(60) ? "private " : "";
  Whereabouts where{globalRegion, globalRegion, 0, true};
  scope_.plain = true;
  if (random_.percent(50)) {
    where.writable = random_.percent(60);
    const Text type = random_.percent(20) ? valueType() : main_;
    const Text initial = isIntegerType(type) && random_.percent(15)
                             ? form("World.seven() as $", {type})
                             : value(type, 2);
    addPlace({name, type, where});
    return form("$let $$ : $ = $\n",
                {visibility, where.writable ? "mutable " : "", name, type, initial});
  }
  const bool isImmutable = random_.percent(30);
  const unsigned length = isImmutable ? 4 : random_.pick(std::vector<unsigned>{4, 8, 24, 90});
  Text initial = form("let b = create($, $) in for i in 0 .. $ do b[i] <- b[i] +% (i as $) done; b",
                      {leaf(main_), length, length, main_});
  if (isImmutable)
    initial = form("icreateL[$, $, $, 1 + 2]", {literal(main_), literal(main_), literal(main_)});
  else if (random_.percent(50))
    initial = form("$($, $)", {random_.percent(80) ? "create" : "obtain", leaf(main_), length});
  where.writable = !isImmutable && random_.percent(80);
  scope_.views.push_back({name, main_, {length}, where, isImmutable, name});
  return form("$let $ : $<$> = $\n",
              {visibility, name, isImmutable ? "ibuf" : "buf", main_, initial});
}

Parameter Generator::parameter(bool hasCount) {
  Parameter parameter{Kind::Buffer, freshName("a"), main_};
  parameter.writable = random_.percent(60);
  switch (random_.below(16)) {
  case 0:
  case 1: return {Kind::Value, parameter.name, valueType()};
  case 2: return {Kind::Value, parameter.name, random_.percent(50) ? "state" : main_};
  case 3:
  case 4:
    parameter.kind = random_.percent(50) ? Kind::Span : Kind::SpanReference;
    parameter.length.symbol = parameter.name + (parameter.kind == Kind::Span ? ".len" : "->len");
    return parameter;
  case 5:
  case 6: parameter.kind = Kind::StateReference; return parameter;
  case 7:
    if (!current_.wild)
      break;
    if (random_.percent(50))
      return {Kind::Callback, parameter.name};
    return {Kind::Holder, parameter.name, main_, {cellLength}, true};
  default: break;
  }
  parameter.type = elementType();
  parameter.readOnlyType = !parameter.writable && random_.percent(25);
  if (hasCount && random_.percent(75))
    parameter.length = {random_.percent(70) ? 0 : random_.between(1, 4), "n"};
  else
    parameter.length = {random_.pick(std::vector<unsigned>{1, 1, 4, 4, 5, 8, 16, 32})};
  return parameter;
}

Text Generator::header(const Function &function, bool isPrivate) {
  std::vector<Text> parameters;
  for (const Parameter &parameter : function.parameters) {
    Text type = parameter.type;
    if (parameter.kind == Kind::Buffer)
      type = form("$<$>", {parameter.readOnlyType ? "cbuf" : "buf", type});
    else if (parameter.kind == Kind::Callback)
      type = form("fn(buf<$>, buf<$>) -> $", {main_, main_, main_});
    else if (parameter.kind == Kind::StateReference)
      type = "ref<state>";
    else if (isPointer(parameter))
      type = parameter.kind == Kind::Span ? "span" : "ref<span>";
    parameters.push_back(form("$: $", {parameter.name, type}));
  }
  return form("$$fn $($): $\n",
              {random_.percent(40) ? "@noinline " : "", isPrivate ? "private " : "", function.name,
               join(parameters),
               function.result.empty() ? form("buf<$>", {main_}) : function.result});
}

/// Decides what callers keep apart, and states none, some or all of it.
Text Generator::apartness(Function &function, bool hasModifies) {
  std::vector<Parameter> &parameters = function.parameters;
  const auto isHolder = [](const Parameter &p) { return p.kind == Kind::Holder; };
  const bool separate = random_.percent(25) && std::ranges::none_of(parameters, isHolder);
  const unsigned chance = random_.pick(std::vector<unsigned>{0, 50, 100, 100});
  const bool stated = random_.percent(70);
  Text text = separate ? "  separate\n" : "";
  for (unsigned later = 0; later < parameters.size(); ++later)
    for (unsigned earlier = 0; earlier < later; ++earlier) {
      Parameter &a = parameters[earlier];
      Parameter &b = parameters[later];
      if (!isPointer(a) || !isPointer(b))
        continue;
      const bool areTwins = a.kind == Kind::Buffer && b.kind == Kind::Buffer && a.type == b.type &&
                            a.length.covers(b.length) && b.length.covers(a.length) &&
                            b.mayEqual < 0;
      if (separate) {
        // A pointer that is returned or stored is not known to stay unwritten.
        if (a.writable || b.writable || !hasModifies)
          b.apartFrom.push_back(earlier);
      } else if (areTwins && random_.percent(35)) {
        b.mayEqual = static_cast<int>(earlier);
        text += form("  requires eq_or_disjoint($, $)\n", {a.name, b.name});
      } else if (random_.percent(chance)) {
        b.apartFrom.push_back(earlier);
        if (stated)
          text += form("  requires disjoint($, $)\n", {locationOf(a), locationOf(b)});
      } else if (random_.percent(15) && a.length.constant > 1 && b.length.constant > 1) {
        text += form("  requires disjoint($[0:0], $[0:1])\n", {locationOf(a), locationOf(b)});
      }
    }
  return text;
}

Text Generator::contract(Function &function) {
  const bool hasModifies = !function.wild && random_.percent(60);
  const Text apart = apartness(function, hasModifies);
  const bool hasExtents = !apart.empty() || hasModifies || random_.percent(40);
  Text text;
  std::vector<Text> modified;
  for (const Parameter &parameter : function.parameters) {
    if (hasExtents && isPointer(parameter) && parameter.kind != Kind::StateReference)
      text += form("  requires valid($, $)\n", {locationOf(parameter), parameter.length.text()});
    if (parameter.writable)
      modified.push_back(locationOf(parameter));
  }
  if (hasModifies)
    text += form("  modifies $\n", {modified.empty() ? "none" : join(modified)});
  return text + apart;
}

void Generator::bind(const Parameter &parameter, const Whereabouts &where) {
  const Text location = locationOf(parameter);
  switch (parameter.kind) {
  case Kind::Value:
  case Kind::Count:
    addPlace({parameter.name, parameter.type});
    if (parameter.type == "state") {
      addPlace({parameter.name + ".sum", main_});
      addPlace({form("$.words[$]", {parameter.name, random_.below(8)}), main_});
    }
    break;
  case Kind::Callback: scope_.callbacks.push_back(parameter.name); break;
  case Kind::StateReference: addState(parameter.name + "->", where); break;
  case Kind::Holder: addCell(location, 1); break;
  default:
    scope_.views.push_back(
        {location, parameter.type, parameter.length, where, parameter.readOnlyType, location});
  }
}

void Generator::enter(const Function &function) {
  current_ = function;
  scope_ = globals_;
  scope_.plain = false;
  scope_.depth = 2;
  scope_.canReturn = true;
  const Regions outside = regionOf(function.parameters.size()) - 1;
  const auto adjust = [&](Whereabouts &where) {
    where.mayOverlap = outside;
    where.writable &= function.wild;
  };
  for (Place &place : scope_.places)
    adjust(place.where);
  for (View &view : scope_.views)
    adjust(view.where);
  if (function.wild)
    scope_.views.push_back({"shared", main_, {cellLength}, {.depth = 1000, .writable = true}});
  std::vector<Regions> overlaps(function.parameters.size(), outside);
  for (size_t i = 0; i < overlaps.size(); ++i)
    for (const unsigned other : function.parameters[i].apartFrom) {
      overlaps[i] &= ~regionOf(other);
      overlaps[other] &= ~regionOf(i);
    }
  for (size_t i = 0; i < overlaps.size(); ++i)
    bind(function.parameters[i], {regionOf(i), overlaps[i], 1, function.parameters[i].writable});
}

Text Generator::result() {
  if (current_.result == "unit")
    return "()";
  if (!current_.result.empty())
    return value(current_.result, 2);
  const std::optional<View> view = storable(1);
  return view ? view->text : "spare";
}

Text Generator::body(const Function &function, unsigned size) {
  enter(function);
  const auto isCount = [](const Parameter &p) { return p.kind == Kind::Count; };
  if (!std::ranges::any_of(function.parameters, isCount) || function.result.empty() ||
      !random_.percent(25))
    return form("=\n$  $\n", {statements(random_.between(1, 5), size), result()});

  const Text base = result();
  scope_.turns = 12;
  scope_.indices.push_back({"0", {0, "n"}});
  const Text step = statements(random_.between(1, 3), 0);
  const unsigned cost = current_.cost;
  Text again = selfCall();
  current_.cost += cost;
  if (function.result != "unit" && isIntegerType(function.result) && random_.percent(25))
    again += " +% " + leaf(function.result);
  return form("=\n  if n == 0 then $ else\n$  $\n  end\n", {base, step, again});
}

Text Generator::function() {
  current_ = {.name = freshName("f"), .wild = random_.percent(45)};
  const bool hasCount = random_.percent(65);
  for (unsigned count = random_.between(2, 4); count > 0; --count)
    current_.parameters.push_back(parameter(hasCount));
  if (hasCount)
    current_.parameters.push_back({Kind::Count, "n", "u32"});
  current_.result = random_.percent(45) ? "unit" : valueType();
  if (current_.wild && random_.percent(20))
    current_.result.clear();
  Function made = current_;
  const Text text = form("$$$", {header(made, random_.percent(55)), contract(made), body(made, 2)});
  functions_.push_back(current_);
  return text;
}

Text Generator::callbackFunction() {
  Function made{.name = freshName("f"), .result = main_, .wild = true};
  for (unsigned i = 0; i < 2; ++i)
    made.parameters.push_back(
        {Kind::Buffer, freshName("a"), main_, {cellLength}, random_.percent(60)});
  Text text = form("$$", {header(made, random_.percent(60)), body(made, 1)});
  functions_.push_back(current_);
  globals_.callbacks.push_back(made.name);
  if (random_.percent(30)) {
    globals_.callbacks.push_back(freshName("g"));
    text += form("private let $ : fn(buf<$>, buf<$>) -> $ = $\n",
                 {globals_.callbacks.back(), main_, main_, main_, made.name});
  }
  return text;
}

/// Calls every function on buffers of unknown contents, then shows all that they could change.
Text Generator::entryFunction() {
  enter({.name = "run", .result = "unit", .wild = true});
  scope_.canReturn = false;
  Text text = "fn run(): unit =\n";
  for (const unsigned length : {random_.between(8, 40), random_.between(40, 150)}) {
    const Text name = freshName("b");
    text += form("  let $ = create(0$, $) in World.randomise($ as buf<u8>, $);\n",
                 {name, main_, length, name, length * bitsOf(main_) / 8});
    scope_.views.push_back({name, main_, {length}, newRegion(), false, name});
  }
  text += form("  $\n$", {declareState(), statements(random_.below(3), 1)});
  for (const Function &callee : functions_)
    for (unsigned count = random_.between(1, 3); count > 0; --count) {
      const Text made = call(callee).text;
      if (callee.result.empty())
        text += form("  World.show($[3] as u64);\n", {made});
      else if (callee.result != "unit" && isIntegerType(callee.result))
        text += form("  World.show($ as u64);\n", {made});
      else
        text += form("  let _ = $ in\n", {made});
    }
  text += statements(random_.below(3), 1);
  for (const Place &place : scope_.places)
    if (isIntegerType(place.type))
      text += form("  World.show($ as u64);\n", {place.text});
  for (const View &view : scope_.views)
    text += form("  World.show_bytes($ as cbuf<u8>, $);\n",
                 {view.text, view.length.constant * bitsOf(view.element) / 8});
  return text + "  ()\n";
}

} // namespace kc::differential
