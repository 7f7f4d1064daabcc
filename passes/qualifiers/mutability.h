// Mutability analysis: which variables are assigned, and which pointers are written or freed
// through, directly or through any pointer that they flow into. It changes nothing in the program.
//
// The question is about C's types and not about memory: two pointers that share one declaration,
// such as a field, share one answer. So it is solved over the levels of the declared types, in time
// linear in the program. Only the declarations that are emitted take part.
#pragma once

#include "ast/support/diagnostic.h"
#include "passes/qualifiers/level_graph.h"

namespace kc::qualifiers {

/// A pointer Cast, whose type gets qualifiers as a variable's does.
struct CastLevels {
  core::Expr *cast;
  Level first;
};

/// A read-only pointer that extracted code puts where a writable one is declared, with no Cast.
struct ImplicitUnconst {
  core::Expr **value;
  const core::Type *targetType;
  ValueLevels target;
};

class Mutability {
public:
  enum class Reasons : uint8_t { Drop, Keep };

  /// Placement must have run, since it says what the headers show.
  Mutability(const core::Program &program, Reasons reasons);

  /// Of a variable's `cell`: it is assigned. Of its `first`, for a pointer: it is written through.
  bool isWritten(Level level) const { return graph.isWritten(level); }

  /// The shortest chain of reasons, which ends at the write or the escape; a long one is abridged.
  /// Empty if the level is not written. Needs Reasons::Keep.
  std::vector<Note> whyWritten(Level level) const;

  Levels levels;
  LevelGraph graph;

  // What const placement must revisit, so that it need not walk the bodies again.
  std::vector<CastLevels> casts;
  std::vector<ImplicitUnconst> implicitUnconsts;
  std::vector<std::pair<core::Function *, core::Allocate *>> allocations;
  std::vector<core::Function *> withUninitialisedMemory;
  /// Not const by their type, but by `@const` or `immutable`.
  std::vector<Level> requestedConst;
};

} // namespace kc::qualifiers
