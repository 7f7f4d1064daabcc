// A family of programs, written as a grammar. families/README.md gives the notation.
#pragma once

#include "test/differential/generator/random.h"

#include <map>
#include <string_view>

namespace kc::differential {

class Grammar {
public:
  /// Adds the rules in this text to those that it has.
  void read(std::string_view text);
  /// A random text that the rule stands for. Throws std::runtime_error if the grammar is wrong.
  Text expand(const Text &rule, uint64_t seed) const;

private:
  class Expansion;
  struct Rule {
    std::vector<Text> alternatives;
    /// Each program keeps to a few of the alternatives.
    bool isNarrowed = false;
  };
  std::map<Text, Rule> rules_;
};

} // namespace kc::differential
