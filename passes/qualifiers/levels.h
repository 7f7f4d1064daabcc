// Numbers every position in the program's declarations where C could say `const`.
//
// A variable has one level for its own storage, its cell, and one for each pointer in its type, in
// preorder: `buf<buf<u8>>` has the outer pointee and then the inner one. A data type has none, as
// its fields are variables of their own. A function's parameters and result follow each other, so
// together they have the layout of its function-pointer type.
#pragma once

#include "ast/core/program.h"

#include <string>
#include <vector>

namespace kc::qualifiers {

using Level = uint32_t;
/// Of a value that no declaration holds, such as null. It agrees with everything.
constexpr Level noLevel = 0;

uint32_t nestedLevelCount(const core::Type &type);

inline uint32_t levelCount(const core::Type &type) {
  return type.element ? nestedLevelCount(type) : 0;
}

/// The levels of a value. C can add const to the outer one; the inner ones must agree exactly.
struct ValueLevels {
  /// Only a pointer has one.
  Level outer = noLevel;
  Level inner = noLevel;

  static ValueLevels at(const core::Type &type, Level first) {
    if (first == noLevel)
      return {};
    return type.isPointer() ? ValueLevels{first, first + 1} : ValueLevels{noLevel, first};
  }
};

struct VariableLevels {
  Level cell;
  /// The first level of its type.
  Level first;
};

/// Calls `visit(const Type &, Level)` on each pointer in the type with its level, and on each data
/// type with noLevel. Returns the level after the last.
template <typename Visit>
Level forEachLevel(const core::Type &type, Level next, Visit &&visit) {
  if (type.isPointer())
    visit(type, next++);
  else if (type.data)
    visit(type, noLevel);
  for (const core::Type *parameter : type.parameters)
    next = forEachLevel(*parameter, next, visit);
  return type.element ? forEachLevel(*type.element, next, visit) : next;
}

class Levels {
public:
  explicit Levels(const core::Program &program);

  VariableLevels of(const core::Function &function, core::LocalId local) const {
    return ofVariable(firstLocal_[function.id] + core::indexOf(local));
  }
  VariableLevels of(const core::Global &global) const { return ofVariable(global.id); }
  VariableLevels of(const core::DataType &data, uint32_t field) const {
    return ofVariable(firstField_[data.id] + field);
  }

  /// Levels from here on are free for values that no variable holds.
  Level end() const { return first_.back(); }

  /// The variable that has this level, as in "parameter `p` of `M.f`"; empty for a temporary.
  std::string describe(Level level) const;

private:
  VariableLevels ofVariable(uint32_t index) const { return {index + 1, first_[index]}; }

  const core::Program &program_;
  // Variables are numbered with the globals first, then the fields, then the locals.
  std::vector<uint32_t> firstField_;
  std::vector<uint32_t> firstLocal_;
  std::vector<Level> first_;
};

} // namespace kc::qualifiers
