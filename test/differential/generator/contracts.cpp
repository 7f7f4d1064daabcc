// Contracts that are true. Some say less than the callers do, and some nothing at all.
#include "test/differential/generator/generator.h"

#include <algorithm>

namespace kc::differential {

/// All of the memory that it points to, in either spelling.
Text Generator::location(const Parameter &parameter) {
  if (parameter.kind == Parameter::Kind::StateReference || random_.percent(85))
    return pointerOf(parameter);
  return form("$[0 : $]", {pointerOf(parameter), parameter.length.text()});
}

/// A clause that mentions `disjoint`, and yet lets the two overlap.
Text Generator::weakApartness(Parameter &a, unsigned indexOfA, Parameter &b) {
  const bool areBuffers = a.kind == Parameter::Kind::Buffer && b.kind == a.kind;
  if (areBuffers && a.length.constant > 0 && b.length.constant > 0 && b.startsApartFrom < 0) {
    b.startsApartFrom = static_cast<int>(indexOfA);
    return form("disjoint($[0 : 1], $[0 : 1])", {a.name, b.name});
  }
  return form(random_.oneOf({"$ == null || true || disjoint($, $)",
                             "($ == null && false) ==> disjoint($, $)"}),
              {pointerOf(a), pointerOf(a), pointerOf(b)});
}

/// Decides what callers keep apart, and states none, some or all of it.
Text Generator::apartness(Function &function, bool hasModifies) {
  std::vector<Parameter> &parameters = function.parameters;
  const auto isHolder = [](const Parameter &p) {
    return p.kind == Parameter::Kind::Holder || p.kind == Parameter::Kind::Slot ||
           p.kind == Parameter::Kind::List;
  };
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
      const bool areTwins = a.kind == Parameter::Kind::Buffer &&
                            b.kind == Parameter::Kind::Buffer && a.type == b.type &&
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
          text += form("  requires disjoint($, $)\n", {location(a), location(b)});
      } else if (random_.percent(20)) {
        text += form("  requires $\n", {weakApartness(a, earlier, b)});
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
    if (hasExtents && isPointer(parameter) && parameter.kind != Parameter::Kind::StateReference)
      text +=
          isIntegerType(parameter.type) && random_.percent(8)
              ? form("  requires valid_bytes($, $)\n",
                     {pointerOf(parameter),
                      parameter.length.times(bitsOf(parameter.type) / 8).text()})
              : form("  requires valid($, $)\n", {pointerOf(parameter), parameter.length.text()});
    if (parameter.kind == Parameter::Kind::Count && random_.percent(15))
      text += form("  requires $\n", {random_.oneOf({"n <= 300", "n < 1000 && doubled(2) == 4",
                                                     "n < 8 ==> (exists k in 0 .. 8 : k == n)",
                                                     "forall k in 0 .. 2 : n + k < 1000"})});
    if (parameter.writable)
      modified.push_back(location(parameter));
  }
  if (hasModifies)
    text += form("  modifies $\n", {modified.empty() ? "none" : join(modified)});
  if (function.result.empty() && random_.percent(40))
    text += form("  ensures valid($, $)\n",
                 {function.returnsSpan ? "result.data" : "result", cellLength});
  return text + apart;
}

} // namespace kc::differential
