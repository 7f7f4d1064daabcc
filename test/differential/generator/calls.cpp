// Calls, with arguments that alias as much as the callee's contract allows.
#include "test/differential/generator/generator.h"

#include <algorithm>

namespace kc::differential {

namespace {

/// About how many statements one call may run.
constexpr unsigned budget = 1500;

using Kind = Parameter::Kind;

} // namespace

struct Generator::Arguments {
  /// The most that the count and the lengths of spans can be.
  Length count;
  Text countText;
  /// By parameter. Only those that are pointers have any text.
  std::vector<View> views;
  /// The `let`s that make records to pass by reference.
  Text bindings;
  Whereabouts where;

  Length lengthOf(const Parameter &parameter) const {
    if (parameter.length.symbol.empty())
      return parameter.length;
    Length length = count.times(parameter.length.scale);
    length.constant += parameter.length.constant;
    return length;
  }
};

const Function *Generator::findCallee(bool returnsPointer) {
  for (unsigned attempt = 0; attempt < 4 && !functions_.empty(); ++attempt) {
    const Function &callee = functions_[random_.below(functions_.size())];
    if (callee.result.empty() == returnsPointer && (current_.wild || !callee.wild) &&
        current_.cost + callee.cost * scope_.turns <= budget)
      return &callee;
  }
  return nullptr;
}

Generator::Call Generator::call(const Function &callee, const std::optional<Text> &count) {
  current_.cost += callee.cost * scope_.turns;
  Arguments arguments{.where = {.depth = scope_.depth, .writable = true}};
  const auto hasCount = [](const Parameter &parameter) { return parameter.kind == Kind::Count; };
  if (count || (std::ranges::any_of(current_.parameters, hasCount) && random_.percent(60))) {
    arguments.count = {0, "n"};
    arguments.countText = count.value_or("n");
  } else {
    const std::vector<unsigned> counts{0,  0,  1,  2,  3,  4,  5,  8,  9,
                                       16, 17, 19, 32, 33, 35, 47, 64, 70};
    const std::vector<unsigned> longCounts{0, 127, 128, 161, 256, 257, 300};
    arguments.count = {random_.pick(hasLongLoops_ ? longCounts : counts)};
    arguments.countText = random_.percent(70)
                              ? arguments.count.text()
                              : form("(World.input() % $)", {arguments.count.constant + 1});
  }
  std::vector<Text> texts;
  for (const Parameter &parameter : callee.parameters) {
    arguments.views.emplace_back();
    texts.push_back(argument(callee, parameter, arguments));
  }
  const Text text = form("$($)$", {callee.name, join(texts), callee.returnsSpan ? ".data" : ""});
  return {arguments.bindings.empty() ? text : form("($$)", {arguments.bindings, text}),
          arguments.where};
}

Text Generator::argument(const Function &callee, const Parameter &parameter, Arguments &arguments) {
  switch (parameter.kind) {
  case Kind::Value:
    return parameter.type == "state" ? stateArgument(callee, parameter, arguments)
                                     : value(parameter.type, random_.below(3));
  case Kind::Count: return arguments.countText;
  case Kind::Start:
    return arguments.countText[0] == '(' || random_.percent(70)
               ? "0"
               : form("($) / 3", {arguments.countText});
  case Kind::Callback: return callback();
  case Kind::List:
    return scope_.lists.empty() || random_.percent(50) ? newList() : random_.pick(scope_.lists);
  case Kind::Slot: return slotArgument();
  case Kind::StateReference: return stateArgument(callee, parameter, arguments);
  default: break;
  }
  const View view = arguments.views.back() = pointerArgument(callee, parameter, arguments);
  arguments.where.writable &= view.where.writable;
  if (parameter.kind == Kind::Buffer)
    return view.text;
  const Text length =
      parameter.kind == Kind::Holder ? std::to_string(cellLength) : arguments.countText;
  Text span = form("span { data = $, len = $ }", {view.text, length});
  if (parameter.kind == Kind::Span)
    return span;
  const Text name = freshName("s");
  arguments.bindings +=
      form(parameter.isNested ? "let mutable $ = outer { flag = true, inner = $ } in "
                              : "let mutable $ = $ in ",
           {name, span});
  return "&" + name;
}

/// The callee may put any of its arguments there, so the cell must not outlive them.
Text Generator::slotArgument() {
  for (const Cell &cell : scope_.cells)
    if (cell.depth == scope_.depth && random_.percent(75))
      return "&" + cell.text;
  return form("createL[$]", {anyView(main_, {cellLength}, true).text});
}

bool Generator::keepsContract(const Function &callee, const Parameter &parameter, const View &view,
                              const Arguments &arguments) const {
  if (const int other = parameter.startsApartFrom;
      other >= 0 && !areApart(view, {1}, arguments.views[static_cast<size_t>(other)], {1}))
    return false;
  return std::ranges::all_of(parameter.apartFrom, [&](unsigned other) {
    return areApart(view, arguments.lengthOf(parameter), arguments.views[other],
                    arguments.lengthOf(callee.parameters[other]));
  });
}

View Generator::pointerArgument(const Function &callee, const Parameter &parameter,
                                Arguments &arguments) {
  const Length length = arguments.lengthOf(parameter);
  const auto fits = [&](const View &view) {
    return view.element == parameter.type && view.length.covers(length) &&
           (view.where.writable || !parameter.writable) &&
           (parameter.isReadOnly() || !view.readOnlyType);
  };
  if (parameter.pointer == "ibuf") {
    std::vector<Text> elements(length.constant);
    for (Text &element : elements)
      element = literal(parameter.type);
    return {form("icreateL[$]", {join(elements)}), parameter.type, length, {0, 0}, true};
  }
  if (length.constant == 0 && length.symbol.empty() && random_.percent(50))
    return {form("(null : buf<$>)", {parameter.type}), parameter.type, {}, {0, 0, 0, true}};

  Parameter asApart = parameter;
  if (parameter.mayEqual >= 0) {
    const View &twin = arguments.views[static_cast<size_t>(parameter.mayEqual)];
    if (fits(twin) && !twin.base.empty() && random_.percent(50) &&
        keepsContract(callee, parameter, twin, arguments))
      return twin;
    asApart.apartFrom.push_back(static_cast<unsigned>(parameter.mayEqual));
  }
  for (unsigned attempt = 0; attempt < 8; ++attempt) {
    std::optional<View> view = findView(parameter.type, length, parameter.writable);
    // Another part of an earlier argument's buffer.
    if (const Text base = random_.pick(arguments.views).base; !base.empty() && random_.percent(60))
      for (const View &other : scope_.views)
        if (other.text == base)
          view = other;
    // Or the earlier argument itself.
    if (const View earlier = random_.pick(arguments.views);
        !earlier.base.empty() && random_.percent(40))
      view = earlier;
    if (view && fits(*view) &&
        keepsContract(callee, asApart, *(view = shifted(*view, length)), arguments))
      return *view;
  }
  return newBuffer(parameter.type, length);
}

Text Generator::stateArgument(const Function &callee, const Parameter &parameter,
                              Arguments &arguments) {
  const bool byValue = parameter.kind == Kind::Value;
  View &chosen = arguments.views.back();
  for (const Place &place : scope_.places) {
    chosen = {.text = place.text, .where = place.where};
    if (place.type == "state" && (byValue || place.where.writable) && random_.percent(70) &&
        keepsContract(callee, parameter, chosen, arguments))
      return byValue ? place.text : "&" + place.text;
  }
  chosen = {.text = freshName("s"), .where = newRegion()};
  arguments.bindings += form("let mutable $ = start($) in ", {chosen.text, leaf(main_)});
  return byValue ? chosen.text : "&" + chosen.text;
}

/// Where `n` is not 0. It either walks along its buffers, or passes whatever its contract allows.
Text Generator::selfCall() {
  const Function self = current_;
  const auto isPlain = [](const Parameter &p) {
    return p.kind != Kind::Holder && p.startsApartFrom < 0;
  };
  if (!std::ranges::all_of(self.parameters, isPlain) || random_.percent(40)) {
    current_.cost = 0;
    return call(self, "n - 1").text;
  }
  std::vector<Text> texts;
  for (const Parameter &parameter : self.parameters) {
    if (parameter.kind == Kind::Count)
      texts.emplace_back("n - 1");
    else if (parameter.kind == Kind::Buffer && !parameter.length.symbol.empty())
      texts.push_back(form("offset($, $)", {parameter.name, parameter.length.scale}));
    else if (parameter.kind == Kind::Value && parameter.type != "state" && random_.percent(70))
      texts.push_back(value(parameter.type, 2));
    else
      texts.push_back(parameter.name);
  }
  return form("$($)", {self.name, join(texts)});
}

Text Generator::callback() {
  if (scope_.callbacks.empty() || random_.percent(20))
    return form("(fun (a: buf<$>, b: buf<$>): $ => (a[$] <- b[$] +% 1; b[0]))",
                {main_, main_, main_, random_.below(cellLength), random_.below(cellLength)});
  if (random_.percent(15))
    return form("(hook { call = $ }).call", {random_.pick(scope_.callbacks)});
  if (random_.percent(25))
    return form("(if $ then $ else $ end)",
                {condition(0), random_.pick(scope_.callbacks), random_.pick(scope_.callbacks)});
  return random_.pick(scope_.callbacks);
}

std::optional<Text> Generator::indirectCall() {
  constexpr unsigned cost = 30;
  if (!current_.wild || scope_.callbacks.empty() || current_.cost + cost * scope_.turns > budget)
    return std::nullopt;
  current_.cost += cost * scope_.turns;
  const Text name = freshName("uu____");
  return form("(let $ = $ in $($, $))",
              {name, callback(), name, anyView(main_, {cellLength}, true).text,
               anyView(main_, {cellLength}, true).text});
}

} // namespace kc::differential
