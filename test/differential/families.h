// The kinds of program that the harness writes: those of generator/, and one for each grammar in
// families/.
#pragma once

#include "test/differential/generator/grammar.h"

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace kc::differential {

class Families {
public:
  /// All of them, unless one is named.
  explicit Families(const std::string &only);

  std::string nameFor(uint64_t seed) const { return familyOf(seed).name; }
  std::string generate(uint64_t seed) const;

private:
  struct Family {
    std::string name;
    /// How often it is chosen, against the others.
    unsigned share;
    /// None for the general programs.
    std::optional<Grammar> grammar;
  };
  const Family &familyOf(uint64_t seed) const;

  std::vector<Family> families_;
};

/// Whether the word is in the program's first line, which is such as `// expect: correct quiet`.
bool expects(llvm::StringRef program, llvm::StringRef word);

} // namespace kc::differential
