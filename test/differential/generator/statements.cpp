// Statements, one to a line so that the shrinker can drop them. Each ends in `;` or `in`.
#include "test/differential/generator/generate.h"
#include "test/differential/generator/generator.h"

namespace kc::differential {

Text Generator::statements(unsigned count, unsigned size) {
  Text text;
  for (unsigned i = 0; i < count; ++i)
    text += statement(size) + "\n";
  return indented(text);
}

Text Generator::block(unsigned count, unsigned size) {
  const Nested nested(*this);
  return form("\n$  ()\n", {statements(count, size)});
}

Text Generator::statement(unsigned size) {
  current_.cost += scope_.turns;
  if (scope_.plain) {
    if (size > 0 && random_.percent(15))
      return loop(size - 1);
    return random_.percent(20) ? declareValue(2) : assignment(2);
  }
  if (plantsFaults_ && random_.percent(4))
    return plantFault();
  switch (random_.below(size == 0 ? 20 : 36)) {
  case 0:
  case 1:
  case 2: return declareValue(random_.between(1, 3));
  case 3: return declareBuffer();
  case 4:
  case 5: return declareAlias();
  case 6: return declareCell();
  case 7: return random_.percent(40) ? declareState() : jump();
  case 8:
  case 9: return bulkOperation();
  case 10:
  case 11:
  case 12: return callStatement();
  case 13: return observe();
  case 14: return random_.percent(50) ? shuffleVariables() : assignment(2);
  case 15: return storedLength();
  case 20:
  case 21: return branch(size - 1);
  case 22: return heapBlock(size - 1);
  case 23: return lendPointer(size - 1);
  case 24: {
    const Nested nested(*this);
    ++scope_.depth;
    return form("scope$end;", {block(3, size - 1)});
  }
  case 25: return substitutedCall();
  case 26:
  case 27: return kernel();
  case 28:
  case 29:
  case 30: return loop(size - 1);
  case 31: return checkedIndex(size - 1);
  case 32: return movingPointer();
  case 33: return useVector(size - 1);
  case 34:
  case 35:
    if (!scope_.lists.empty())
      return walkList(random_.pick(scope_.lists));
    return current_.wild && random_.percent(40) ? walkList(newList()) : assignment(3);
  default: return assignment(random_.between(1, 3));
  }
}

Text Generator::declareValue(unsigned size) {
  const Text type = scope_.plain ? main_ : valueType();
  const Text initial = value(type, size);
  if (findData(type) && random_.percent(30))
    return form("let $ = $ in", {pattern(type, false), initial});
  const bool isMutable = random_.percent(45);
  Place place{!isMutable && random_.percent(50) ? freshName("uu____") : shadowingName(), type,
              newRegion()};
  place.where.writable = isMutable;
  addPlace(place);
  return form("let $$ = $ in", {isMutable ? "mutable " : "", place.text, initial});
}

Text Generator::bindView(View view, const char *stem) {
  const Text name = freshName(stem);
  Text text = form("let $ = $ in", {name, view.text});
  view.text = name;
  if (view.base.empty()) {
    view.base = name;
    view.offset = 0;
  }
  scope_.views.push_back(view);
  return text;
}

/// The view, or else as much memory that outlives the branch that makes it.
Text Generator::outliveBranch(const View &view) {
  const Nested nested(*this);
  const Text test = condition(1);
  const Text before = statement(0);
  const Text name = freshName("b");
  const Text &type = view.element;
  Text made;
  if (type == main_ && Length{8}.covers(view.length) && random_.percent(35))
    made = form("(let mutable $_whole = start($) in ($_whole.words : buf<$>))",
                {name, leaf(type), name, type});
  else if (random_.percent(50))
    made = form("create($, $ + World.input() % 3)", {leaf(type), view.length.text()});
  else
    made = newBuffer(type, view.length).text;
  return form("(if $ then\n  $\n  let $ = $ in\n  $\n  $\nelse $ end)",
              {test, before, name, made, statement(0), name, view.text});
}

Text Generator::declareBuffer() {
  const Text type = elementType();
  const auto anyLength = [&] {
    if (random_.percent(25))
      return Length{random_.between(1, 4), loopBound().symbol};
    return Length{random_.pick(std::vector<unsigned>{1, 2, 4, 4, 5, 8, 8, 16, 24, 40, 80})};
  };
  View view = newBuffer(type, anyLength());
  if (isIntegerType(type) && random_.percent(10)) {
    view.text = form("icreateL[$, $, 2 * 3, $]", {literal(type), literal(type), literal(type)});
    view.length = {4};
    view.readOnlyType = true;
    view.where.writable = false;
  } else if (random_.percent(30)) {
    view.text = outliveBranch(view);
  }
  return bindView(view, "b");
}

Text Generator::declareAlias() {
  const Length length = random_.percent(30) ? loopBound() : Length{random_.between(1, 6)};
  View view = anyView(elementType(), length, false);
  const char *stem = random_.percent(40) ? "uu____" : "p";
  switch (random_.below(9)) {
  case 6:
  case 7: view = detoured(view); break;
  case 0:
    if (const std::optional<View> other = findView(view.element, length, false);
        other && other->readOnlyType == view.readOnlyType && !view.readOnlyType) {
      const Whereabouts &a = view.where;
      const Whereabouts &b = other->where;
      view = {form("(if $ then $ else $ end)", {condition(1), view.text, other->text}),
              view.element,
              length,
              {a.regions | b.regions, a.mayOverlap | b.mayOverlap, std::max(a.depth, b.depth),
               a.writable && b.writable}};
    }
    break;
  case 1: view = reinterpreted(view); break;
  case 2:
    if (const Function *callee = findCallee(true)) {
      const Call made = call(*callee);
      view = {made.text, main_, {cellLength}, made.where};
    }
    break;
  case 3:
  case 4:
    for (const Place &place : scope_.places)
      if (place.type == main_ && place.where.writable && random_.percent(40))
        view = {form("(&$ : buf<$>)", {place.text, main_}), main_, {1}, place.where};
    break;
  case 5:
    if (view.length.constant > 1)
      view = {form("offset($, $ % 2)", {view.text, value("u32", 1)}),
              view.element,
              {view.length.constant - 1, view.length.symbol, view.length.scale},
              view.where,
              view.readOnlyType};
    break;
  default: break;
  }
  return bindView(view, stem);
}

Text Generator::declareCell() {
  if (!scope_.cells.empty() && random_.percent(50)) {
    const Cell cell = random_.pick(scope_.cells);
    if (const std::optional<View> view = storable(cell.depth))
      return form("$ <- $;", {cell.text, view->text});
  }
  const Text name = freshName("c");
  const Text first = anyView(main_, {cellLength}, true).text;
  const Text second = anyView(main_, {cellLength}, true).text;
  switch (random_.below(7)) {
  case 6:
    addCell(name + "->data", scope_.depth);
    addCell(name + "->next->next->data", scope_.depth);
    return form("let $ = createL[node { data = $, next = null }] in $->next <- createL[node { data "
                "= $, next = $ }];",
                {name, first, name, second, name});
  case 4:
    addCell(name + ".rows[0]", scope_.depth);
    addCell(name + ".rows[1]", scope_.depth);
    return form("let mutable $ = table { rows = [$, $] } in", {name, first, second});
  case 5:
    addCell(name + "[0].data", scope_.depth);
    addCell(name + "[1].data", scope_.depth);
    return form("let $ = create(span { data = $, len = $ }, 2) in", {name, first, cellLength});
  case 0:
    addCell(name + "[0]", scope_.depth);
    addCell(name + "[1]", scope_.depth);
    return form("let $ = createL[$, $] in", {name, first, second});
  case 1:
    addCell(name + ".data", scope_.depth);
    return form("let mutable $ = span { data = $, len = $ } in", {name, first, cellLength});
  case 2:
    addCell(name, scope_.depth);
    addCell(form("(*$_at)", {name}), scope_.depth);
    return form("let mutable $ = $ in let $_at = &$ in", {name, first, name, name});
  default: addCell(name, scope_.depth); return form("let mutable $ = $ in", {name, first});
  }
}

Text Generator::declareState() {
  const Text name = freshName("s");
  Text text = form("let mutable $ = start($) in", {name, value(main_, 1)});
  addState(name + ".", newRegion());
  return text;
}

Text Generator::assignment(unsigned size) {
  std::optional<Place> target = random_.percent(65) ? element(true, size) : std::nullopt;
  for (unsigned attempt = 0; attempt < 6 && !target && !scope_.places.empty(); ++attempt)
    if (const Place place = random_.pick(scope_.places); place.where.writable)
      target = place;
  if (!target)
    return form("World.show($);", {value("u64", size)});
  if (target->type == "state")
    return form("$ <- start($);", {target->text, value(main_, size)});
  if (random_.percent(8) && !scope_.plain)
    if (const std::optional<Place> other = element(true, 0, target->type))
      return form("swap(&$, &$);", {target->text, other->text});
  if (isIntegerType(target->type) && random_.percent(40))
    return form("$ <- $ $ $;", {target->text, target->text, random_.oneOf({"+%", "^"}),
                                value(target->type, size)});
  return form("$ <- $;", {target->text, value(target->type, size)});
}

/// A few variables that are saved, changed and swapped among themselves, as in a cipher's round.
Text Generator::shuffleVariables() {
  std::vector<Place> variables(random_.between(1, 3));
  Text text;
  Text shown;
  for (Place &variable : variables) {
    variable = {freshName("r"), main_, newRegion()};
    text += form("let mutable $ = $ in\n", {variable.text, leaf(main_)});
    shown += form(" World.show($);", {digest(variable.text, main_)});
  }
  const Nested nested(*this);
  scope_.places = variables;
  scope_.views.clear();
  for (unsigned count = random_.between(2, 6); count > 0; --count) {
    const Text variable = random_.pick(variables).text;
    if (random_.percent(65)) {
      text += form("$ <- $;\n", {variable, value(main_, random_.below(3))});
      continue;
    }
    scope_.places.push_back({freshName(random_.percent(60) ? "uu____" : "old"), main_});
    text += form("let $ = $ in\n", {scope_.places.back().text, variable});
  }
  return text + shown.substr(1);
}

Text Generator::bulkOperation() {
  const Length length = random_.percent(40) ? loopBound() : Length{random_.below(5)};
  const Text type = elementType();
  const View target = anyView(type, length, true);
  const bool varies = length.symbol.empty() && random_.percent(30);
  const Text count = varies ? form("$ % $", {value("u32", 1), length.constant + 1}) : length.text();
  const unsigned skipped =
      random_.below(std::min(target.length.constant - length.constant, 2U) + 1);
  const Length reached{length.constant + skipped, length.symbol, length.scale};
  for (unsigned attempt = 0; attempt < 3; ++attempt)
    if (const View source = anyView(type, reached, false);
        areApart(source, reached, target, reached) && random_.percent(30))
      return form("blit($, $, $, $, $);",
                  {source.text, random_.below(skipped + 1), target.text, skipped, count});
  if (type == "u32" && random_.percent(40))
    return form("World.scramble($, $);", {target.text, count});
  if (isIntegerType(type) && random_.percent(25))
    return form("wipe($, $);", {target.text, count});
  return form("fill($, $, $);", {target.text, value(type, 1), count});
}

Text Generator::branch(unsigned size) {
  Text text = form("if $ then$", {condition(2), block(random_.between(1, 3), size)});
  while (random_.percent(25))
    text += form("elif $ then$", {condition(2), block(1, size)});
  if (random_.percent(50))
    text += "else" + block(random_.between(1, 2), size);
  return text + "end;";
}

Text Generator::jump() {
  if (scope_.canBreak && random_.percent(70))
    return form("if $ then $ end;",
                {condition(1), scope_.canContinue && random_.percent(50) ? "continue" : "break"});
  if (scope_.canReturn && random_.percent(80))
    return form("if $ then return $ end;", {condition(1), result()});
  return form("if ($ & 255) == 77 then abort \"$\" end;", {value("u32", 1), freshName("stop")});
}

/// Often the length of a buffer in scope.
Length Generator::loopBound() {
  std::optional<View> view = findView("", {}, false);
  for (unsigned attempt = 0; attempt < 3 && view && view->length.symbol.empty(); ++attempt)
    view = findView("", {}, false);
  if (!view || random_.percent(15))
    return {random_.between(1, 4)};
  return view->length.symbol.empty() || random_.percent(20) ? view->length
                                                            : Length{0, view->length.symbol};
}

Text Generator::loop(unsigned size) {
  Length bound = loopBound();
  if (scope_.turns * bound.estimate() > 160)
    bound = {2};
  const Nested nested(*this);
  ++scope_.depth;
  scope_.turns *= std::max(bound.estimate(), 1U);
  scope_.plain |= random_.percent(60);
  scope_.canBreak = true;
  scope_.canContinue = random_.percent(75);
  const Text name = localName("i");
  if (!scope_.indices.empty() && bound.symbol.empty() && bound.constant > 0) {
    const Index outer = scope_.indices.back();
    scope_.indices.push_back(
        {form("($ + $)", {outer.text, name}),
         {outer.bound.constant + bound.constant - 1, outer.bound.symbol, outer.bound.scale}});
    if (outer.bound.symbol.empty())
      scope_.indices.push_back({form("($ * $ + $)", {outer.text, bound.constant, name}),
                                {outer.bound.constant * bound.constant}});
  }
  if (!scope_.canContinue)
    return whileLoop({name, bound}, size);
  scope_.indices.push_back({name, bound});
  scope_.places.push_back({name, "u32"});
  const unsigned first = random_.percent(85) ? 0 : random_.between(1, 3);
  const Text invariant = random_.percent(15) ? form(" invariant $ >= $", {name, first}) : "";
  return form("for $ in $ .. $$ do$done;",
              {name, first, bound.text(), invariant, block(random_.between(1, 3), size)});
}

/// It counts up or down, and may end early.
Text Generator::whileLoop(const Index &index, unsigned size) {
  const Text &name = index.text;
  const Text limit = index.bound.text();
  const bool falls = random_.percent(25);
  Text test = falls ? name + " > 0" : form("$ < $", {name, limit});
  {
    const Nested nested(*this);
    scope_.canBreak = false;
    scope_.indices.clear();
    if (random_.percent(30))
      test += form(" && ($ || $ < 2)", {condition(2), name});
  }
  if (random_.percent(20))
    test += form(" invariant $ <= $ decreases $",
                 {name, limit, falls ? name : form("$ - $", {limit, name})});
  scope_.indices.push_back(index);
  scope_.places.push_back({name, "u32"});
  const Text body = statements(random_.between(1, 3), size);
  if (falls)
    return form("let mutable $ : u32 = $ in\nwhile $ do\n  $ <- $ - 1;\n$  ()\ndone;",
                {name, limit, test, name, name, body});
  return form("let mutable $ = 0u32 in\nwhile $ do\n$  $ <- $ + 1\ndone;",
              {name, test, body, name, name});
}

Text Generator::allocateOnHeap(const Text &name, const Length &length) {
  if (random_.percent(10))
    return form("let $ : buf<$> = malloc_uninit($) in if $ != null then fill($, $, $) end;",
                {name, main_, length.text(), name, name, leaf(main_), length.text()});
  if (random_.percent(60))
    return form("let $ = $($, $) in",
                {name, random_.oneOf({"malloc", "obtain"}), leaf(main_), length.text()});
  const Text old = random_.percent(30) ? form("mallocL[$, $]", {leaf(main_), leaf(main_)})
                                       : form("obtain($, $)", {leaf(main_), random_.between(1, 8)});
  return form("let $_old = $ in let $ = $($_old, $, $) in",
              {name, old, name, random_.oneOf({"realloc", "realloc", "regrow"}), name, leaf(main_),
               length.text()});
}

Text Generator::heapBlock(unsigned size) {
  const Nested nested(*this);
  ++scope_.depth;
  const Text name = freshName("h");
  const Length length{random_.between(1, 12), random_.percent(30) ? loopBound().symbol : ""};
  Text text = allocateOnHeap(name, length);
  scope_.views.push_back({name, main_, length, newRegion(), false, name});
  text = form("scope\n  $\n  if $ == null then abort \"out of memory\" end;\n$  $($);\n",
              {text, name, statements(3, size), random_.oneOf({"free", "release"}), name});
  if (plantsFaults_ && random_.percent(30))
    text += form("  World.show($[0] as u64); $\n", {name, plantedMark});
  return text + "  ()\nend;";
}

/// Lets a global or an external hold a pointer for a while.
Text Generator::lendPointer(unsigned size) {
  if (!current_.wild)
    return branch(size);
  const Nested nested(*this);
  scope_.canBreak = scope_.canReturn = false;
  ++scope_.depth;
  const Text lent = anyView(main_, {cellLength}, true).text;
  if (random_.percent(40))
    return form("scope\n  World.keep($ as buf<u8>);\n$  World.keep(null)\nend;",
                {lent, statements(3, size)});
  const Text saved = freshName("saved");
  return form("scope\n  let $ = shared in shared <- $;\n$  shared <- $\nend;",
              {saved, lent, statements(3, size), saved});
}

Text Generator::substitutedCall() {
  const Nested nested(*this);
  const Text name = freshName("i");
  scope_.indices.push_back({name, {2}});
  scope_.turns *= 2;
  ++scope_.depth;
  scope_.canBreak = scope_.canReturn = false;
  return form("twice(fun ($: u32): unit =>$);", {name, block(2, 0)});
}

Text Generator::callStatement() {
  if (current_.wild && random_.percent(12))
    return "World.poke();";
  const Function *callee = findCallee(false);
  if (!callee)
    return assignment(2);
  const Text text = call(*callee).text;
  if (callee->result == "unit")
    return text + ";";
  const Text name = freshName(random_.percent(50) ? "uu____" : "x");
  addPlace({name, callee->result});
  return form("let $ = $ in", {name, text});
}

Text Generator::observe() {
  if (const std::optional<View> view = findView(main_, {1}, false); view && random_.percent(20))
    return form("assert valid($, $);", {view->text, view->length.text()});
  if (!scope_.indices.empty() && random_.percent(25)) {
    const Index index = random_.pick(scope_.indices);
    return form("$ $ < $;", {random_.oneOf({"assert", "assume"}), index.text, index.bound.text()});
  }
  if (random_.percent(5))
    return R"(comment "*/ ??/";)";
  const Text type = valueType();
  return form("World.show($);", {digest(value(type, 2), type)});
}

/// For the findings. It may or may not be a fault, as a view can be longer than is known.
Text Generator::plantFault() {
  if (random_.percent(25)) {
    const Text name = freshName("gone");
    return form("let $ = scope create(1u8, 2) end in World.show($[0] as u64); $",
                {name, name, plantedMark});
  }
  const View view = anyView(main_, {1}, false);
  return form("World.show($[$] as u64); $", {view.text, view.length.text(), plantedMark});
}

} // namespace kc::differential
