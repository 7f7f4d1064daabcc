// Choosing pointers, and indices that stay within them.
#include "test/differential/generator/generator.h"

namespace kc::differential {

Whereabouts Generator::newRegion() {
  // The low bits are for the globals and the parameters.
  const Regions region = Regions{1} << (16 + regions_++ % 48);
  return {region, region, scope_.depth, true};
}

/// Empty where the view may have no element.
Text Generator::indexInto(const View &view, unsigned size) {
  const unsigned length = view.length.constant;
  for (size_t i = scope_.indices.size(); i-- > 0;) {
    const Index index = scope_.indices[i];
    if (!view.length.covers(index.bound) || !random_.percent(75))
      continue;
    const unsigned slack = std::min(length - index.bound.constant, 3U);
    if (slack > 0 && random_.percent(25))
      return form("$ + $", {index.text, random_.between(1, slack)});
    if (random_.percent(4))
      return form("($ +% 0xffff_fffd) +% 3", {index.text});
    return random_.percent(7) ? form("$ - 1 - $", {index.bound.text(), index.text}) : index.text;
  }
  if (length == 0)
    return "";
  if (!scope_.indices.empty() && random_.percent(30))
    return form("$ % $", {scope_.indices.back().text, length});
  if (size > 0 && random_.percent(40))
    return form("$ % $", {value(random_.oneOf({"u32", "u32", length < 256 ? "u8" : "u16", "usize"}),
                                size - 1),
                          length});
  return std::to_string(random_.percent(25) ? length - 1 : random_.below(std::min(length, 4U)));
}

std::optional<Place> Generator::element(bool writable, unsigned size, const Text &type) {
  const bool inStep = !scope_.indices.empty() && random_.percent(65);
  const std::optional<View> view =
      findView(type, inStep ? scope_.indices.back().bound : Length{1}, writable);
  const Text index = view ? indexInto(*view, size) : "";
  if (index.empty())
    return std::nullopt;
  Place place{form("$[$]", {view->text, index}), view->element, view->where};
  place.where.writable = writable;
  return type.empty() ? somePart(place) : place;
}

/// Of any element type if none is given.
std::optional<View> Generator::findView(const Text &element, const Length &length, bool writable) {
  std::vector<const View *> fitting;
  for (const View &view : scope_.views)
    if ((element.empty() || view.element == element) && view.length.covers(length) &&
        (view.where.writable || !writable))
      fitting.insert(fitting.end(), view.where.regions == globalRegion ? 1 : 4, &view);
  if (fitting.empty())
    return std::nullopt;
  return *random_.pick(fitting);
}

/// Perhaps a later part of the view, which still has the needed length.
View Generator::shifted(View view, const Length &needed) {
  const unsigned slack = view.length.constant - needed.constant;
  if (slack == 0 || random_.percent(45))
    return view;
  // Just apart from the start, or just overlapping it, are the telling cases.
  const std::vector<unsigned> distances{1,     needed.constant,        needed.constant - 1,
                                        slack, random_.between(1, 33), random_.between(1, slack)};
  const unsigned distance = std::min(random_.pick(distances), slack);
  view.offset += distance;
  view.length.constant -= distance;
  if (random_.percent(50)) {
    view.text = form("offset($, $)", {view.text, distance});
  } else {
    view.length = needed;
    view.text = form("sub($, $, $)", {view.text, distance, needed.text()});
  }
  return view;
}

/// The same bytes as other integers, which need not be aligned.
View Generator::reinterpreted(const View &view) {
  const Text element = random_.oneOf({"u8", "u8", "u8", "u16", "i16", "u32", "i32", "u64"});
  if (!isIntegerType(view.element))
    return view;
  const unsigned from = bitsOf(view.element);
  const unsigned to = bitsOf(element);
  const char *pointer = view.readOnlyType ? "cbuf" : "buf";
  const Text source = random_.percent(20) ? form("($ as $<any>)", {view.text, pointer}) : view.text;
  return {form("($ as $<$>)", {source, pointer, element}), element,
          to <= from ? view.length.times(from / to) : Length{view.length.constant / (to / from)},
          view.where, view.readOnlyType};
}

/// The same pointer, by a way that an analysis must follow.
View Generator::detoured(View view) {
  if (view.readOnlyType)
    return view;
  const Text none = form("(null : buf<$>)", {view.element});
  switch (random_.below(8)) {
  case 0: view.text = form("or_else(Some($), $)", {view.text, none}); break;
  case 1: view.text = form("($, $).snd", {leaf("u32"), view.text}); break;
  case 2: view.text = form("choose(World.seven() == 7, $, $)", {view.text, none}); break;
  case 3: view.text = form("(duo { one = 1u8, two = [$, $] }).two[1]", {none, view.text}); break;
  case 4: view.text = form("(($ as buf<any>) as buf<$>)", {view.text, view.element}); break;
  case 5: view.text = form("unconst($ as cbuf<$>)", {view.text, view.element}); break;
  case 6: view.text = form("tagless($)", {view.text}); break;
  default:
    view.text = form(
        "(match (Right($) : either<u8, buf<$>>) with case Left(_) => $ case Right(q) => q end)",
        {view.text, view.element, none});
  }
  return view;
}

/// Unlike other views, this one allocates each time that it is evaluated.
View Generator::newBuffer(const Text &element, const Length &length) {
  View view{.element = element, .length = length, .where = newRegion()};
  if (!length.symbol.empty() || length.constant == 0 || length.constant > 6 ||
      random_.percent(40)) {
    view.text = form("create($, $)", {leaf(element), length.text()});
    if (const Text name = freshName("b"); random_.percent(15))
      view.text = form("(let $ : buf<$> = create_uninit($) in fill($, $, $); $)",
                       {name, element, length.text(), name, leaf(element), length.text(), name});
    return view;
  }
  const bool isConstant = random_.percent(50);
  std::vector<Text> elements;
  elements.reserve(length.constant);
  for (unsigned i = 0; i < length.constant; ++i)
    elements.push_back(isConstant ? literal(element) : value(element, random_.below(2)));
  view.text = form("createL[$]", {join(elements)});
  return view;
}

View Generator::anyView(const Text &element, const Length &length, bool writable) {
  const std::optional<View> view = findView(element, length, writable);
  return view ? shifted(*view, length) : newBuffer(element, length);
}

/// A pointer that a cell of that depth may hold.
std::optional<View> Generator::storable(unsigned depth) {
  for (unsigned attempt = 0; attempt < 4; ++attempt)
    if (const auto view = findView(main_, {cellLength}, true); view && view->where.depth <= depth)
      return shifted(*view, {cellLength});
  return std::nullopt;
}

void Generator::addCell(const Text &text, unsigned depth) {
  scope_.cells.push_back({text, depth});
  scope_.views.push_back({text, main_, {cellLength}, {.depth = depth, .writable = true}});
}

/// `prefix` selects the fields of a `state`, as `s.` or `s->` does.
void Generator::addState(const Text &prefix, const Whereabouts &where) {
  const Text whole = prefix.back() == '.' ? prefix.substr(0, prefix.size() - 1)
                                          : form("(*$)", {prefix.substr(0, prefix.size() - 2)});
  scope_.places.push_back({whole, "state", where});
  scope_.places.push_back({prefix + "sum", main_, where});
  scope_.places.push_back({prefix + "count", "u32", where});
  const Text words = form("($words : buf<$>)", {prefix, main_});
  scope_.views.push_back({words, main_, {8}, where, false, words});
}

} // namespace kc::differential
