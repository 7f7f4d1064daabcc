// Which declarations the raw C of prologues and epilogues may name, and so touch.
#pragma once

#include "ast/core/program.h"

#include <llvm/ADT/StringSet.h>

namespace kc::facts {

/// A C name adds prefixes, suffixes, counters and changes of case to the source's, so names are
/// compared by their words: a declaration may be named if the raw C has every word of its name.
class RawC {
public:
  explicit RawC(const core::Program &program);

  bool mayName(const Declaration &declaration) const {
    return !words_.empty() && hasWordsOf(declaration);
  }

private:
  void addTextsOf(const Declaration &declaration);
  bool hasWordsOf(const Declaration &declaration) const;

  llvm::StringSet<> words_;
};

} // namespace kc::facts
