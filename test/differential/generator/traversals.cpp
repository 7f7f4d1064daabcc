// Statements that reach memory by other means than a counted index: a checked index, a length from
// memory, a pointer that moves, a list, and a record that holds a buffer with its length.
#include "test/differential/generator/generator.h"

namespace kc::differential {

/// A `scope` that mostly uses this view.
Text Generator::scopeOn(const View &view, unsigned size) {
  const Nested nested(*this);
  ++scope_.depth;
  scope_.views.insert(scope_.views.end(), 3, view);
  return form("scope$end;\n", {block(random_.between(1, 2), size)});
}

Text Generator::checkedIndex(unsigned size) {
  const Index index{freshName("k"), loopBound()};
  const Text chosen = form("$ % $", {value("u32", 1), index.bound.estimate() * 2 + 1});
  const Text limit = index.bound.text();
  const Text also = condition(0);
  const Nested nested(*this);
  scope_.indices.push_back(index);
  const Text body = block(2, size);
  const Text check =
      random_.percent(30)
          ? form("if $ >= $ || $ then () else$end", {index.text, limit, also, body})
          : form("if $ < $$ then$end",
                 {index.text, limit, random_.percent(30) ? " && " + also : "", body});
  return form("let $ = $ in\n$;", {index.text, chosen, check});
}

/// The memory of the main type that kc follows most closely: fields, and buffers of one element.
std::vector<Text> Generator::singleWords() const {
  std::vector<Text> words;
  for (const Place &place : scope_.places)
    if (place.type == main_ && place.where.writable && place.text.ends_with("sum"))
      words.push_back(place.text);
  for (const View &view : scope_.views)
    if (view.element == main_ && view.where.writable && view.length.constant == 1)
      words.push_back(view.text + "[0]");
  return words;
}

/// Stores a number, does something that may change it, and makes a buffer of that length. The
/// buffer's extent shows what kc believes of the number.
Text Generator::storedLength() {
  const std::vector<Text> words = singleWords();
  const Text name = freshName("m");
  const unsigned first = random_.between(3, 7);
  const bool isNew = words.empty() || random_.percent(25);
  const Text place = isNew ? name : random_.pick(words);
  Text text = isNew ? form("let mutable $ : $ = $ in\n", {name, main_, first})
                    : form("$ <- $;\n", {place, first});
  switch (random_.below(isNew ? 2 : 6)) {
  case 0: text += form("if $ then $ <- $ end;", {condition(0), place, random_.below(8)}); break;
  case 1:
    text += form("for $_turn in 0 .. 3 do if $ then $ <- $ $ 1 end done;",
                 {name, condition(0), place, place, isNew ? "+" : "+%"});
    break;
  case 2: text += callStatement(); break;
  default: text += form("$ <- $;", {random_.pick(words), random_.below(3)});
  }
  const View made{
      form("create($, 1 + ($ as u32) % 16)", {literal(main_), place}), main_, {1}, newRegion()};
  return form("$\n$", {text, bindView(made, "b")});
}

Text Generator::movingPointer() {
  const Length turns = loopBound();
  const unsigned step = random_.percent(70) ? 1 : cellLength;
  const std::optional<View> whole = findView("", turns.times(step), random_.percent(60));
  if (!whole || scope_.turns * turns.estimate() > 160)
    return assignment(2);
  const Text name = freshName("p");
  const Text counter = freshName("i");
  const Nested nested(*this);
  scope_.turns *= std::max(turns.estimate(), 1U);
  scope_.plain = random_.percent(70);
  scope_.canBreak = scope_.canContinue = true;
  Text move = form("$ <- offset($, $)", {name, name, step});
  if (random_.percent(25))
    move = form("if $ then $ end", {condition(0), move});
  const Text body = scopeOn({name, whole->element, {step}, whole->where, whole->readOnlyType}, 0);
  return form("let mutable $ = $ in\nfor $ in 0 .. $ do\n$  $\ndone;",
              {name, whole->text, counter, turns.text(), indented(body), move});
}

/// A `buf<node>` of one to three nodes.
Text Generator::newList() {
  Text list = "null";
  for (unsigned count = random_.between(1, 3); count > 0; --count)
    list = form("createL[node { data = $, next = $ }]",
                {anyView(main_, {cellLength}, true).text, list});
  return list;
}

/// Only a wild function does this, since its nodes may point anywhere.
Text Generator::walkList(const Text &list) {
  const Text at = freshName("p");
  const Nested nested(*this);
  scope_.turns *= 3;
  scope_.canBreak = scope_.canContinue = false;
  const View data{
      at + "->data", main_, {cellLength}, {.depth = scope_.depth + 1, .writable = true}};
  return form("let mutable $ = $ in\nwhile $ != null do\n$  $ <- $->next\ndone;",
              {at, list, at, indented(scopeOn(data, 0)), at, at});
}

/// Makes or changes a `vec`, whose `size` is usually just the length of its `items`. Sets `items`.
Text Generator::setVector(const Text &name, bool isNew, View &items) {
  if (!isNew && items.length.constant > 1 && random_.percent(35)) {
    --items.length.constant;
    return random_.percent(50) ? form("drop_first(&$);", {name})
                               : form("$.size <- $.size - 1; $.items <- offset($.items, 1);",
                                      {name, name, name, name});
  }
  const Length length{random_.between(2, 8), random_.percent(30) ? loopBound().symbol : ""};
  items = random_.percent(50) ? newBuffer(main_, length) : anyView(main_, length, true);
  Text pointer = items.text;
  if (!pointer.starts_with("create") && random_.percent(90))
    pointer = form("sub($, 0, $)", {pointer, length.text()});
  // The rest is spare capacity. `drop_first` is never called more than twice.
  const Text size = random_.percent(85) ? length.text() : "2";
  items = {name + ".items", main_, length, items.where};
  if (isNew || random_.percent(40))
    return form(isNew ? "let mutable $ = vec { items = $, size = $ } in"
                      : "$ <- vec { items = $, size = $ };",
                {name, pointer, size});
  return random_.percent(50) ? form("$.items <- $; $.size <- $;", {name, pointer, name, size})
                             : form("$.size <- $; $.items <- $;", {name, size, name, pointer});
}

Text Generator::useVector(unsigned size) {
  const Text name = freshName("v");
  View items;
  Text text;
  for (unsigned count = random_.between(1, 3); count > 0; --count) {
    text += setVector(name, text.empty(), items) + "\n";
    text += random_.percent(40)
                ? form("World.show($);\n", {digest(form("sum_of(&$)", {name}), main_)})
                : scopeOn(items, size);
  }
  text.pop_back();
  return text;
}

} // namespace kc::differential
