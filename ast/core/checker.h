// Checks what every pass may assume of the core: its types, the scopes of its locals, that no node
// has two parents, and what the passes so far have promised.
#pragma once

#include "ast/core/program.h"

#include <optional>

namespace kc::core {

/// Each has the promises of those before it.
enum class Stage : uint8_t {
  Lowered,
  /// Each location of a contract has one of the forms in contract.h.
  Normalised,
  /// Tail calls have become Restarts, which no earlier stage has.
  Looped,
  /// No Slice, Assert, Assume or loop contract is left, and a unit function returns no value.
  Tidied,
  /// Nothing assigns a variable that is `fixed`, and emitted code names only what is emitted.
  Qualified,
};

struct Malformation {
  Range range;
  /// Says what is wrong, and in which declaration.
  std::string message;
};

/// The first one. The program must have no errors, since those leave holes in it.
std::optional<Malformation> findMalformation(const Program &program, Stage stage);

} // namespace kc::core
