// Names that C, its library or kc's own new variables also use, and names that hide others.
#include "test/differential/generator/generator.h"

#include <algorithm>

namespace kc::differential {

Text Generator::localName(const char *stem) {
  if (!random_.percent(12))
    return freshName(stem);
  const Text name = random_.oneOf(
      {"int",    "char",    "new",    "class",  "this",  "register", "restrict", "inline",
       "memcpy", "memset",  "calloc", "size_t", "errno", "stdout",   "uint32_t", "linux",
       "exit",   "whole",   "turn",   "count",  "first", "initial",  "period",   "phase",
       "i",      "i0",      "_i",     "tmp",    "tmp0",  "ret",      "scrut",    "tag",
       "x'",     "x_",      "x",      "x0",     "_Bool", "kc_abort", "result",   "buf0",
       "`a b`",  "`while`", "`é`"});
  if (std::ranges::count(awkwardNames_, name) > 0)
    return freshName(stem);
  return awkwardNames_.emplace_back(name);
}

/// Often that of a variable in scope, which is then forgotten with all that mentions it.
Text Generator::shadowingName() {
  if (scope_.places.empty() || random_.percent(65))
    return localName("x");
  const Text text = random_.pick(scope_.places).text;
  Text name = text.substr(0, text.find_first_of(".[-"));
  // An awkward name may be a counter's or a parameter's, which later code counts on.
  if (name[0] != 'x' || std::ranges::count(awkwardNames_, name) > 0)
    return localName("x");
  const auto isHidden = [&](const auto &entry) { return mentions(entry.text, name); };
  std::erase_if(scope_.places, isHidden);
  std::erase_if(scope_.views, isHidden);
  std::erase_if(scope_.indices, isHidden);
  return name;
}

} // namespace kc::differential
