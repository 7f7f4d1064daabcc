#include "passes/facts/model/raw_c.h"

#include <llvm/ADT/StringExtras.h>

namespace kc::facts {

/// Calls `visit` on each run of letters, in lower case. A capital after a small letter starts one.
template <typename Visit>
static void forEachWord(llvm::StringRef text, Visit &&visit) {
  const auto isSmall = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  size_t start = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    const bool isLetter = i < text.size() && llvm::isAlpha(text[i]);
    if (isLetter && (i == start || isSmall(text[i]) || !isSmall(text[i - 1])))
      continue;
    if (i > start)
      visit(text.slice(start, i).lower());
    start = isLetter ? i : i + 1;
  }
}

RawC::RawC(const core::Program &program) {
  const auto addAll = [&](const auto &declarations) {
    for (const auto &declaration : declarations)
      addTextsOf(*declaration);
  };
  addAll(program.dataTypes);
  addAll(program.aliases);
  addAll(program.globals);
  addAll(program.functions);
}

void RawC::addTextsOf(const Declaration &declaration) {
  for (const Attribute &attribute : declaration.attributes.all)
    if (attribute.kind == AttributeKind::Prologue || attribute.kind == AttributeKind::Epilogue)
      forEachWord(attribute.text, [&](const std::string &word) { words_.insert(word); });
}

bool RawC::hasWordsOf(const Declaration &declaration) const {
  const Attribute *renamed = declaration.attributes.find(AttributeKind::Name);
  bool hasAll = true;
  forEachWord(renamed ? renamed->text : declaration.name.name.str(),
              [&](const std::string &word) { hasAll &= words_.contains(word); });
  return hasAll;
}

} // namespace kc::facts
