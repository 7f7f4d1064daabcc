// Loops of the shapes that passes/optimise rewrites: streams, reductions, cells, cursors, periods
// and small calls, counted in each of the ways that extracted code has.
#include "test/differential/generator/generator.h"

#include <algorithm>

namespace kc::differential {

namespace {

Lane laneOf(const Place &place, bool writable) {
  return {place.text, writable ? place.text + " <- $" : "", place.type};
}

} // namespace

/// One that several buffers cover, where there is one.
Length Generator::kernelBound() {
  const Length longest = loopBound();
  if (!longest.symbol.empty())
    return random_.percent(85) ? Length{0, longest.symbol} : longest;
  return {
      std::min(longest.constant, random_.pick(std::vector<unsigned>{8, 16, 32, 33, 40, 64, 67}))};
}

Text Generator::kernel() {
  Kernel kernel{kernelBound(), localName("i"), "u32"};
  if (scope_.turns * kernel.bound.estimate() > 200)
    return assignment(1);
  if (random_.percent(30))
    kernel.type = random_.oneOf({"usize", "usize", "u64", "u16", "i32"});
  const Text shrinking = random_.percent(8) ? freshName("m") : "";
  const Nested nested(*this);
  const Text loop = kernelLoop(kernel, shrinking.empty() ? kernel.limit() : shrinking);
  Text text = kernel.before + loop + kernel.after;
  if (!shrinking.empty())
    return form("let mutable $ = $ in\nfor $_round in 0 .. 2 do\n$  $ <- $ / 2\ndone;",
                {shrinking, kernel.limit(), shrinking, indented(text), shrinking, shrinking});
  text.pop_back();
  return text;
}

Text Generator::kernelLoop(Kernel &kernel, const Text &limit) {
  const Text name = kernel.counter;
  // Only `<` allows a start beyond the bound.
  const bool isBelow = random_.percent(75);
  Text first = "0" + kernel.type;
  if (random_.percent(25))
    first = isBelow && random_.percent(60) ? form("$$", {random_.between(1, 5), kernel.type})
                                           : form("(($) / 4)", {limit});
  if (random_.percent(65))
    return form("for $ in $ .. $ do\n$  ()\ndone;\n", {name, first, limit, turn(kernel, {})});

  Text place = name;
  if (random_.percent(50)) {
    kernel.before += form("let mutable $ = $ in\n", {name, first});
  } else {
    const Text cell = freshName("c");
    place = cell + "[0]";
    kernel.before += form("let $ = create($, 1) in\n", {cell, first});
    kernel.opening += form("let $ = $ in\n", {name, place});
    // A second name for the counter.
    if (random_.percent(25)) {
      kernel.before += form("let $_too = $ in\n", {cell, cell});
      scope_.places.push_back({cell + "_too[0]", kernel.type});
    }
  }
  kernel.after += form("World.show($ as u64);\n", {place});
  const Text seen = freshName("uu____");
  const Text test = random_.percent(50) ? place : form("(let $ = $ in $)", {seen, place, seen});
  return form("while $ $ $ do\n$  $ <- $ $ 1\ndone;\n",
              {test, isBelow ? "<" : "!=", limit, turn(kernel, {}), place,
               random_.percent(50) ? name : place, random_.oneOf({"+", "+", "+%"})});
}

/// The function has the parameters `at`, `total` and `n`.
Text Generator::recursiveKernel(const Function &function) {
  Kernel kernel{.bound = {0, "n"}, .counter = "at", .type = "u32", .isRecursion = true};
  const Text body = turn(kernel, {{"total", "let total = $ in ()", main_}});
  std::vector<Text> arguments;
  for (const Parameter &parameter : function.parameters)
    arguments.push_back(parameter.name == "at" ? "at + 1" : parameter.name);
  const Text again = form("$  $($)\n", {body, function.name, join(arguments)});
  const Text last = random_.percent(70) ? "total" : form("total +% (at as $)", {main_});
  if (random_.percent(50))
    return form("if $ then\n$else $ end\n", {random_.oneOf({"at < n", "at != n"}), again, last});
  return form("if $ then $ else\n$end\n", {random_.oneOf({"at >= n", "at == n"}), last, again});
}

/// The statements of one turn, which write `targets` and some more.
Text Generator::turn(Kernel &kernel, std::vector<Lane> targets) {
  const bool onlyGathers = random_.percent(hasLongLoops_ ? 50 : 8);
  kernel.onlyCopies = !onlyGathers && !kernel.isRecursion && random_.percent(8);
  kernel.isMap = kernel.onlyCopies || random_.percent(40);
  if (!kernel.isRecursion && !kernel.onlyCopies && random_.percent(12)) {
    kernel.inner = freshName("j");
    kernel.innerTurns = random_.between(2, 4);
  }
  std::vector<Lane> sources;
  for (unsigned count = kernel.onlyCopies ? 1 : random_.between(1, 2); count > 0; --count)
    std::ranges::copy(lanes(kernel, false), std::back_inserter(sources));
  for (unsigned count = onlyGathers                           ? 0
                        : kernel.isMap || random_.percent(70) ? 1
                                                              : 2;
       count > 0; --count)
    std::ranges::copy(lanes(kernel, true), std::back_inserter(targets));
  if (!kernel.isRecursion && (targets.empty() || random_.percent(kernel.onlyCopies ? 0 : 20))) {
    Place total{localName("x"), random_.percent(70) ? main_ : integerType()};
    if (onlyGathers && random_.percent(60))
      total.type = random_.oneOf({"u16", "u32", "u64"});
    kernel.before += form("let mutable $ = $ in\n", {total.text, leaf(total.type)});
    kernel.after += form("World.show($);\n", {digest(total.text, total.type)});
    targets.push_back(laneOf(total, true));
  }
  current_.cost += scope_.turns * kernel.bound.estimate() * static_cast<unsigned>(targets.size());

  const Nested nested(*this);
  scope_.plain = true;
  scope_.indices.clear();
  if (random_.percent(85)) {
    scope_.views.clear();
    if (scope_.places.size() > 2)
      scope_.places.erase(scope_.places.begin(), scope_.places.end() - 2);
  }
  scope_.places.push_back({kernel.counter, kernel.type});
  for (const std::vector<Lane> *group : {&targets, &sources})
    for (const Lane &lane : *group)
      if (!lane.load.empty() && (group == &sources || findData(lane.type) || random_.percent(20)))
        addPlace({lane.load, lane.type});
  Text text;
  for (const Lane &target : targets) {
    const bool hasSource = !sources.empty();
    if (kernel.onlyCopies && hasSource && sources[0].type == target.type)
      text += form(target.store, {sources[0].load});
    else if (onlyGathers && hasSource && isIntegerType(sources[0].type) && random_.percent(60))
      text += tally(target, sources[0]);
    else
      text += update(target, sources, kernel.isMap);
    text += ";\n";
  }
  if (kernel.innerTurns > 0)
    text = form("for $ in 0$ .. $ do\n$  ()\ndone;\n",
                {kernel.inner, kernel.type, kernel.innerTurns, indented(text)});
  return indented(kernel.opening + text + kernel.closing);
}

/// Adds a small value, of which a run may or may not fit a narrower type.
Text Generator::tally(const Lane &total, const Lane &source) {
  const Text small = form(random_.oneOf({"$", "$ > 5", "$ & 1", "($ | 2) & 3", "($ & 1) + 1",
                                         "$ >> 7", "if $ == 0 then 0u32 else 3 end"}),
                          {source.load});
  return form(total.store, {form("$ +% (($) as $)", {total.load, small, total.type})});
}

Text Generator::update(const Lane &target, const std::vector<Lane> &sources, bool isMap) {
  const Text &type = target.type;
  if (!isIntegerType(type))
    return form(target.store, {value(type, random_.between(1, 2))});
  Text result =
      sources.empty() || random_.percent(isMap ? 15 : 50) ? value(type, random_.below(2)) : "";
  for (const Lane &source : sources) {
    const Text load =
        source.type == type
            ? source.load
            : form("($ as $)",
                   {isIntegerType(source.type) ? source.load : digest(source.load, source.type),
                    type});
    if (result.empty())
      result = load;
    else if (type == main_ && random_.percent(12))
      result = form("mix($, $)", {result, load});
    else
      result = form("($ $ $)", {result, random_.oneOf({"+%", "^", "-%", "*%"}), load});
  }
  const bool isRebinding = target.store.starts_with("let");
  const bool isGathered = target.load.find('[') == Text::npos;
  switch (target.load.empty() ? 0
                              : random_.between(isGathered ? 4 : 0, isMap         ? 7
                                                                    : isRebinding ? 8
                                                                                  : 11)) {
  case 4:
  case 5:
  case 6:
  case 7:
    return form(target.store,
                {form("$ $ $", {target.load, random_.oneOf({"+%", "^", "|"}), result})});
  case 8: return form(target.store, {form("($ *% 5) +% $", {target.load, result})});
  case 9: return form("if $ > $ then $ end", {result, target.load, form(target.store, {result})});
  case 10: return form("if $ then $ end", {condition(0), form(target.store, {result})});
  case 11:
    return form("if $ then $ else $ end",
                {condition(0), form(target.store, {result}), form(target.store, {leaf(type)})});
  default: return form(target.store, {result});
  }
}

std::vector<Lane> Generator::lanes(Kernel &kernel, bool writable) {
  if (!kernel.isRecursion && !kernel.onlyCopies && random_.percent(8))
    return guardedLane(kernel, writable);
  std::vector<Lane> found =
      kernel.isMap || random_.percent(65) ? stream(kernel, writable) : std::vector<Lane>();
  return found.empty() ? cell(kernel, writable) : found;
}

/// An element that is there only if a test holds: its buffer may be null, or too short.
std::vector<Lane> Generator::guardedLane(Kernel &kernel, bool writable) {
  std::optional<View> view = findView("", {}, writable);
  if (!view)
    return {};
  const Text name = freshName("k");
  const Text length = view->length.text();
  Text index = form("($ as u32)", {kernel.counter});
  Text guard = form("$ < $", {index, length});
  if (view->length.constant > 0 && random_.percent(40)) {
    kernel.before +=
        form("let $ = if (World.input() & 16) == 0 then $ else null end in\n", {name, view->text});
    view->text = name;
    index = view->length.covers(kernel.bound) && random_.percent(40) ? kernel.counter : "0";
    guard = name + " != null";
  } else if (random_.percent(65)) {
    kernel.before +=
        form("let $ = World.input() % $ in\n", {name, 2 * view->length.estimate() + 2});
    index = name;
    guard = form("$ < $", {index, length});
  }
  const Lane lane = elementLane(*view, index, writable);
  Text otherwise = "()";
  if (writable && random_.percent(40))
    for (const Lane &other : cell(kernel, true))
      otherwise = form(other.store, {literal(other.type)});
  return {{form("(if $ then $ else $ end)", {guard, lane.load, literal(lane.type)}),
           writable ? form("if $ then $ else $ end", {guard, lane.store, otherwise}) : "",
           lane.type}};
}

Lane Generator::elementLane(const View &view, const Text &index, bool writable) {
  if (view.element == main_ && !view.readOnlyType && random_.percent(14))
    return {form("get($, ($) as u32)", {view.text, index}),
            writable ? form("put($, ($) as u32, $)", {view.text, index, "$"}) : "", main_};
  return laneOf(somePart({form("$[$]", {view.text, index}), view.element, {.writable = writable}}),
                writable);
}

/// The same memory in every turn, or in every few.
std::vector<Lane> Generator::cell(Kernel &kernel, bool writable) {
  if (random_.percent(30))
    for (const Place &place : scope_.places)
      if ((place.type == main_ || place.type == "pair") && !mentions(place.text, "count") &&
          (place.where.writable || !writable) && random_.percent(40))
        return {laneOf(place, writable)};
  // A buffer as long as the loop has an element if there is a turn, and may otherwise be null.
  const std::optional<View> view =
      findView("", random_.percent(25) ? kernel.bound : Length{1}, writable);
  if (!view)
    return {};
  const unsigned length = std::max(view->length.constant, 1U);
  if (const unsigned period = random_.pick(std::vector<unsigned>{2, 3, 4, 4, 6, 7, 8, 16});
      period <= length && random_.percent(40))
    return {elementLane(*view,
                        random_.percent(60) ? form("$ % $", {kernel.counter, period})
                                            : form("$ & $", {kernel.counter, period - 1}),
                        writable)};
  if (kernel.innerTurns > 0 && kernel.innerTurns <= length)
    return {elementLane(*view, kernel.inner, writable)};
  std::vector<Lane> found;
  for (unsigned count = random_.percent(75) ? 1 : std::min(length, 3U); count > 0; --count)
    found.push_back(elementLane(
        *view, std::to_string(random_.percent(30) ? length - 1 : random_.below(length)), writable));
  return found;
}

/// A `u32` that starts at `first`, and that each turn advances by at most `step`.
Text Generator::cursor(Kernel &kernel, unsigned step, unsigned first) {
  kernel.hasCursor = true;
  Text place = freshName("c");
  Text moved;
  const auto isCount = [](const Place &other) {
    return other.where.writable && other.text.ends_with(">count");
  };
  if (const auto field = std::ranges::find_if(scope_.places, isCount);
      field != scope_.places.end()) {
    place = field->text;
    kernel.before += form("$ <- $;\n", {place, first});
  } else if (random_.percent(50)) {
    kernel.before += form("let $ = create($u32, 1) in\n", {place, first});
    place += "[0]";
  } else {
    kernel.before += form("let mutable $ = $u32 in\n", {place, first});
    if (random_.percent(25)) {
      kernel.before += form("let $_at = &$ in\n", {place, place});
      moved = form("*$_at", {place});
    }
  }
  for (unsigned left = step, part = 0; left > 0; left -= part) {
    part = random_.between(1, left);
    const Text advance = form("$ <- $ + $", {moved.empty() ? place : moved, place, part});
    kernel.closing += random_.percent(20)
                          ? form("if ($ & 1) == 0 then $ end;\n", {kernel.counter, advance})
                          : advance + ";\n";
  }
  kernel.after += form("World.show($ as u64);\n", {place});
  return place;
}

/// The index of a turn's first element. The buffer has `slack` more than the loop needs.
Text Generator::position(Kernel &kernel, int stride, unsigned slack) {
  const unsigned step = static_cast<unsigned>(std::abs(stride));
  const unsigned shift =
      slack == 0 || random_.percent(50)
          ? 0
          : random_.between(1, random_.percent(70) ? std::min(slack, 3U) : slack);
  if (stride > 0 && !kernel.isRecursion && !kernel.hasCursor && kernel.inner.empty() &&
      random_.percent(step == 1 ? 14 : 30))
    return cursor(kernel, step, shift);
  Text text = stride < 0  ? form("$ - 1 - $", {kernel.limit(), kernel.counter})
              : step == 1 ? kernel.counter
                          : form("$ * $", {step, kernel.counter});
  if (random_.percent(6))
    text = form("(($) -% 3) +% 3", {text});
  if (shift == 0)
    return text;
  if (kernel.isRecursion || random_.percent(60))
    return form("$ + $", {text, shift});
  const Text name = freshName("k");
  kernel.before += form("let $ = (World.input() % $) as $ in\n", {name, shift + 1, kernel.type});
  return form("$ + ($)", {name, text});
}

/// Neighbouring elements, which move with each turn.
std::vector<Lane> Generator::stream(Kernel &kernel, bool writable) {
  int stride = random_.pick(std::vector<int>{1, 1, 1, 1, 1, 1, -1, -1, 2, 2, 3, 4, 4});
  if (kernel.onlyCopies || kernel.innerTurns > 0)
    stride = kernel.onlyCopies || random_.percent(40) ? 1 : static_cast<int>(kernel.innerTurns);
  const auto needed = [&] { return kernel.bound.times(static_cast<unsigned>(std::abs(stride))); };
  std::optional<View> view = findView("", needed(), writable);
  if (!view) {
    stride = 1;
    view = findView("", needed(), writable);
  }
  if (!view)
    return {};
  // Another buffer than the last, which may yet overlap it.
  for (unsigned attempt = 0; attempt < 2 && view->text == kernel.lastStream; ++attempt)
    view = findView("", needed(), writable);
  kernel.lastStream = view->text;
  if (view->element == main_ && !view->readOnlyType && writable && !kernel.isRecursion &&
      kernel.inner.empty() && random_.percent(8)) {
    const Text writer = freshName("s");
    kernel.before += form("let mutable $ = span { data = $, len = 0 } in\n", {writer, view->text});
    kernel.after += form("World.show($.len as u64);\n", {writer});
    return {{"", form("$(&$, $)", {random_.oneOf({"push", "append"}), writer, "$"}), main_}};
  }
  const unsigned slack = view->length.constant - needed().constant;
  // The inner loop goes over the turn's elements, or over a window that slides.
  if (const auto step = static_cast<unsigned>(stride);
      kernel.innerTurns > 0 && step + slack >= kernel.innerTurns)
    return {elementLane(
        *view,
        form("$ + $", {position(kernel, stride, step + slack - kernel.innerTurns), kernel.inner}),
        writable)};
  Text index = position(kernel, stride, slack);
  if (view->element == "u8" && (stride == 2 || stride == 4) && random_.percent(60)) {
    const unsigned bits = 8 * static_cast<unsigned>(stride);
    const Text rest =
        form("$_$(offset($, $)", {bits, random_.oneOf({"le", "be"}), view->text, index});
    return {{"LowStar.Endianness.load" + rest + ")", "LowStar.Endianness.store" + rest + ", $)",
             form("u$", {bits})}};
  }
  if (random_.percent(15)) {
    const Text name = freshName("uu____");
    const bool isPointer = random_.percent(50);
    kernel.opening += form("let $ = $ in\n",
                           {name, isPointer ? form("offset($, $)", {view->text, index}) : index});
    index = isPointer ? "0" : name;
    view->text = isPointer ? name : view->text;
  }
  std::vector<Lane> found;
  for (unsigned lane = 0; lane < static_cast<unsigned>(std::abs(stride)); ++lane)
    found.push_back(elementLane(*view, lane == 0 ? index : form("$ + $", {index, lane}), writable));
  return found;
}

} // namespace kc::differential
