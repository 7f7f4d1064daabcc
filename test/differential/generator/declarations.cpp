// The program, and its functions with contracts that are true.
#include "test/differential/generator/generate.h"
#include "test/differential/generator/generator.h"

#include <algorithm>
#include <map>

namespace kc::differential {

namespace {

using Kind = Parameter::Kind;

Regions regionOf(size_t parameter) { return Regions{2} << parameter; }

Text parameterNames(const Function &function) {
  std::vector<Text> names;
  for (const Parameter &parameter : function.parameters)
    names.push_back(parameter.name);
  return join(names);
}

} // namespace

std::string generateProgram(uint64_t seed) { return Generator(seed).program(); }

Text Generator::program() {
  main_ = random_.percent(85) ? random_.oneOf({"u8", "u8", "u16", "u32", "u32", "u32", "u64"})
                              : random_.oneOf({"i8", "i16", "i32", "i32", "i64", "usize", "u128"});
  plantsFaults_ = random_.percent(5);
  hasLongLoops_ = random_.percent(10);
  // It takes a long loop over bytes to fill a narrow sum.
  if (hasLongLoops_ && random_.percent(40))
    main_ = "u8";
  std::vector<Text> own{addDataType(
      {DataType::Kind::Record, "pair", {{"", {{"low", main_, true}, {"high", main_, true}}}}})};
  for (unsigned count = random_.below(4); count > 0; --count)
    own.push_back(dataType());
  scope_.views.push_back(
      {"spare", main_, {5}, {globalRegion, globalRegion, 0, true}, false, "spare"});
  for (unsigned count = random_.below(5); count > 0; --count)
    own.push_back(global());
  globals_ = scope_;
  for (unsigned count = random_.between(1, hasLongLoops_ ? 2 : 4); count > 0; --count)
    own.push_back("\n" + (hasLongLoops_ || random_.percent(45) ? kernelFunction()
                          : random_.percent(18)                ? callbackFunction()
                                                               : function()));
  own.push_back("\n" + entryFunction());
  std::vector<Text> all = fixturesFor(join(own));
  all.insert(all.end(), own.begin(), own.end());
  return (plantsFaults_ ? "// expect: anything\n" : "// expect: correct\n") + modules(all);
}

Parameter Generator::parameter(bool hasCount) {
  Parameter parameter{Kind::Buffer, localName("a"), main_};
  if (parameter.name == "result")
    parameter.name = freshName("a");
  parameter.writable = random_.percent(60);
  switch (random_.below(16)) {
  case 0:
  case 1: return {Kind::Value, parameter.name, valueType()};
  case 2: return {Kind::Value, parameter.name, random_.percent(50) ? "state" : main_};
  case 3:
  case 4:
    parameter.kind = random_.percent(50) ? Kind::Span : Kind::SpanReference;
    parameter.isNested = parameter.kind == Kind::SpanReference && random_.percent(30);
    parameter.length.symbol = pointerOf(parameter);
    parameter.length.symbol.replace(parameter.length.symbol.size() - 4, 4, "len");
    if (hasCount && random_.percent(60))
      parameter.length.symbol = "n";
    return parameter;
  case 5:
  case 6: parameter.kind = Kind::StateReference; return parameter;
  case 7:
  case 8:
  case 9:
    if (!current_.wild)
      break;
    if (random_.percent(20))
      return {Kind::List, parameter.name};
    if (random_.percent(70))
      return {random_.percent(60) ? Kind::Slot : Kind::Callback, parameter.name};
    return {Kind::Holder, parameter.name, main_, {cellLength}, true};
  default: break;
  }
  parameter.type = elementType();
  if (!parameter.writable && random_.percent(25))
    parameter.pointer = "cbuf";
  if (hasCount && random_.percent(80))
    parameter.length = {random_.percent(70) ? 0 : random_.between(1, 4), "n",
                        random_.pick(std::vector<unsigned>{1, 1, 1, 1, 1, 2, 4})};
  else
    parameter.length = {random_.pick(std::vector<unsigned>{1, 1, 4, 4, 5, 8, 16, 32, 40, 67})};
  if (Length{1}.covers(parameter.length) && parameter.pointer == "buf" && random_.percent(50))
    parameter.pointer = "ref";
  if (Length{8}.covers(parameter.length) && !parameter.writable && isIntegerType(parameter.type) &&
      random_.percent(25))
    parameter.pointer = "ibuf";
  return parameter;
}

Text Generator::attributes(const Function &function) {
  if (random_.percent(40))
    return "@noinline ";
  switch (random_.below(24)) {
  case 0: return "@inline ";
  case 1: return "@on_demand ";
  case 2: return "@maybe_unused ";
  case 3: return form("@name(\"P$_named_$\") ", {std::to_string(seed_), function.name});
  case 4: return "/// A comment that ends */ a comment ?\?/\n";
  default: return "";
  }
}

Text Generator::header(const Function &function, bool isPrivate) {
  std::vector<Text> parameters;
  for (const Parameter &parameter : function.parameters) {
    Text type = parameter.type;
    if (parameter.kind == Kind::Buffer)
      type = form("$<$>", {parameter.pointer, type});
    else if (parameter.kind == Kind::Callback)
      type = form("fn(buf<$>, buf<$>) -> $", {main_, main_, main_});
    else if (parameter.kind == Kind::Slot)
      type = form("buf<buf<$>>", {main_});
    else if (parameter.kind == Kind::List)
      type = "buf<node>";
    else if (parameter.kind == Kind::StateReference)
      type = "ref<state>";
    else if (isPointer(parameter))
      type = parameter.kind == Kind::Span ? "span"
             : parameter.isNested         ? "ref<outer>"
                                          : "ref<span>";
    parameters.push_back(form("$: $", {parameter.name, type}));
  }
  return form("$$fn $($): $\n",
              {attributes(function), isPrivate ? "private " : "", function.name, join(parameters),
               function.returnsSpan      ? "span"
               : function.result.empty() ? form("buf<$>", {main_})
                                         : function.result});
}

void Generator::bind(const Parameter &parameter, const Whereabouts &where) {
  const Text location = parameter.pointer == "ref"
                            ? form("($ : buf<$>)", {parameter.name, parameter.type})
                            : pointerOf(parameter);
  switch (parameter.kind) {
  case Kind::Start:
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
  case Kind::List:
    scope_.lists.push_back(location);
    scope_.views.push_back(
        {random_.percent(50) ? location + "->data" : form("last_data($)", {location}),
         main_,
         {cellLength},
         {.depth = 1, .writable = true}});
    break;
  case Kind::Slot: addCell(location + "[0]", 1); break;
  default:
    scope_.views.push_back(
        {location, parameter.type, parameter.length, where, parameter.isReadOnly(), location});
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
  return form(current_.returnsSpan ? "span { data = $, len = 0 }" : "$",
              {view ? view->text : "spare"});
}

Text Generator::body(const Function &function, unsigned size) {
  enter(function);
  const auto isCount = [](const Parameter &p) { return p.kind == Kind::Count; };
  if (!std::ranges::any_of(function.parameters, isCount) || function.result.empty() ||
      !random_.percent(25))
    return form("=\n$  $\n", {statements(random_.between(1, 5), size), result()});

  const Text base = result();
  scope_.turns = Length{0, "n"}.estimate();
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
  current_ = {.name = freshName("func"), .wild = random_.percent(45)};
  const bool hasCount = random_.percent(65);
  for (unsigned count = random_.between(2, 4); count > 0; --count)
    current_.parameters.push_back(parameter(hasCount));
  if (hasCount)
    current_.parameters.push_back({Kind::Count, "n", "u32"});
  current_.result = random_.percent(45) ? "unit" : valueType();
  if (current_.wild && random_.percent(30)) {
    current_.result.clear();
    current_.returnsSpan = random_.percent(40);
  }
  Function made = current_;
  Text text = form("$$", {header(made, random_.percent(55)), contract(made)});
  Text statements = body(made, 2);
  functions_.push_back(current_);
  const size_t selfCall = statements.find(made.name + "(");
  if (selfCall == Text::npos || random_.percent(75))
    return text + statements;
  // The recursion goes through a second function.
  statements.insert(selfCall + made.name.size(), "_again");
  const Text forwarded = form("$($)", {made.name, parameterNames(made)});
  made.name += "_again";
  return form("$$$= $\n", {text, statements, header(made, true), forwarded});
}

/// Little more than one loop, so that what kc knows of its pointers comes from its callers.
Text Generator::kernelFunction() {
  current_ = {.name = freshName("func"), .result = "unit"};
  const bool hasCount = random_.percent(85);
  for (unsigned count = random_.between(2, 4); count > 0; --count)
    current_.parameters.push_back(parameter(hasCount));
  // Twins, which may be passed one buffer.
  if (Parameter first = current_.parameters[0]; first.kind == Kind::Buffer && random_.percent(35)) {
    first.name = freshName("a");
    first.writable = !first.writable;
    first.pointer = "buf";
    current_.parameters[1] = first;
  }
  const bool isRecursion = hasCount && random_.percent(20);
  if (isRecursion) {
    current_.result = main_;
    current_.parameters.push_back({Kind::Start, "at", "u32"});
    current_.parameters.push_back({Kind::Value, "total", main_});
  }
  if (hasCount)
    current_.parameters.push_back({Kind::Count, "n", "u32"});
  Function made = current_;
  const Text head = header(made, random_.percent(45));
  const Text clauses = contract(made);
  enter(made);
  const Text loop = indented(isRecursion ? recursiveKernel(made) : kernel() + "\n()\n");
  functions_.push_back(current_);
  if (clauses.empty() || random_.percent(90))
    return form("$$=\n$", {head, clauses, loop});
  return form("$=\n$contract $($)\n$", {head, loop, made.name, parameterNames(made), clauses});
}

Text Generator::callbackFunction() {
  Function made{.name = freshName("func"), .result = main_, .wild = true};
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

/// Of contents that no compiler knows.
Text Generator::entryBuffer(const Text &element, unsigned length) {
  const Text name = freshName("b");
  Text text = form("  let $ = create($, $) in ", {name, literal(element), length});
  if (isIntegerType(element)) {
    text += form("World.randomise($ as buf<u8>, $);\n", {name, length * bitsOf(element) / 8});
  } else {
    const Nested nested(*this);
    scope_ = {.places = {{"k", "u32"}, {"(World.input() >> 9)", "u32"}}, .plain = true};
    text += form("for k in 0 .. $ do $[k] <- $ done;\n", {length, name, value(element, 1)});
  }
  scope_.views.push_back({name, element, {length}, newRegion(), false, name});
  return text;
}

/// Calls every function on buffers of unknown contents, then shows all that they could change.
Text Generator::entryFunction() {
  enter({.name = "run", .result = "unit", .wild = true});
  scope_.canReturn = false;
  Text text = "fn run(): unit =\n" + entryBuffer(main_, random_.between(8, 80));
  std::map<Text, unsigned> longest{{main_, 40}};
  for (const Function &callee : functions_)
    for (const Parameter &parameter : callee.parameters)
      if (const Length &length = parameter.length; isPointer(parameter))
        longest[parameter.type] =
            std::max(longest[parameter.type],
                     length.constant + (length.symbol.empty() ? 0 : length.scale * largestCount()));
  for (const auto &[element, length] : longest)
    text += entryBuffer(element, length + random_.below(std::min(length, largestCount()) + 9));
  text += form("  $\n  $\n$", {declareState(), declareCell(), statements(random_.below(3), 1)});
  for (const Function &callee : functions_)
    for (unsigned count = random_.between(1, 3); count > 0; --count) {
      const auto [made, where] = call(callee);
      if (callee.result.empty())
        text += form("  $\n", {bindView({made, main_, {cellLength}, where}, "p")});
      else if (callee.result != "unit")
        text += form("  World.show($);\n", {digest(made, callee.result)});
      else
        text += form("  $;\n", {made});
    }
  text += statements(random_.below(3), 1);
  for (const Place &place : scope_.places)
    if (place.type != "state")
      text += form("  World.show($);\n", {digest(place.text, place.type)});
  for (const View &view : scope_.views)
    if (!isIntegerType(view.element))
      text += form("  for k in 0 .. $ do World.show($) done;\n",
                   {view.length.constant, digest(view.text + "[k]", view.element)});
    else
      text += form("  World.show_bytes($ as cbuf<u8>, $);\n",
                   {view.text, view.length.constant * bitsOf(view.element) / 8});
  return text + "  ()\n";
}

} // namespace kc::differential
