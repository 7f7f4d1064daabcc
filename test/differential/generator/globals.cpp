// Globals: some are constants, some are computed at compile time, and some at start-up.
#include "test/differential/generator/generator.h"

namespace kc::differential {

Text Generator::global() {
  scope_.plain = true;
  const Text name = freshName("g");
  const Text visibility = random_.percent(60) ? "private " : "";
  return random_.percent(50) ? globalValue(name, visibility) : globalBuffer(name, visibility);
}

/// It may read and write the earlier globals.
Text Generator::initialiser(const Text &type) {
  if (isIntegerType(type) && random_.percent(15))
    return form("World.seven() as $", {type});
  if (random_.percent(70))
    return value(type, 2);
  const Nested nested(*this);
  return form("\n$  $", {statements(random_.between(1, 3), 1), value(type, 2)});
}

Text Generator::globalValue(const Text &name, const Text &visibility) {
  const Whereabouts where{globalRegion, globalRegion, 0, random_.percent(60)};
  const Text type = random_.percent(20) ? valueType() : main_;
  const bool isMacro = !where.writable && isIntegerType(type) && random_.percent(15);
  const Text initial = isMacro ? literal(type) : initialiser(type);
  addPlace({name, type, where});
  return form("$$let $$ : $ = $\n", {isMacro ? "@macro " : "", visibility,
                                     where.writable ? "mutable " : "", name, type, initial});
}

Text Generator::globalBuffer(const Text &name, const Text &visibility) {
  const unsigned length = random_.pick(std::vector<unsigned>{4, 8, 24, 90});
  View view{"", main_, {length}, {globalRegion, globalRegion, 0, random_.percent(80)}, false, name};
  switch (random_.below(7)) {
  case 0:
  case 1:
    view.text = form("icreateL[$, $, $, 1 + 2]", {literal(main_), literal(main_), literal(main_)});
    view.length = {4};
    view.readOnlyType = true;
    view.where.writable = false;
    break;
  case 2:
  case 3:
    view.text = form("$($, $)", {random_.percent(80) ? "create" : "obtain", leaf(main_), length});
    break;
  case 4: view = shifted(*findView(main_, {cellLength}, true), {cellLength}); break;
  default:
    view.text = form("let b = create($, $) in for i in 0 .. $ do b[i] <- b[i] +% (i as $) done; b",
                     {leaf(main_), length, length, main_});
  }
  const Text initial = std::exchange(view.text, name);
  scope_.views.push_back(view);
  return form("$let $ : $<$> = $\n",
              {visibility, name, view.readOnlyType ? "ibuf" : "buf", main_, initial});
}

} // namespace kc::differential
