// Makes terms agree, by solving their unknowns.
#pragma once

#include "passes/typing/term.h"

namespace kc::typing {

enum class Agreement : uint8_t { Agree, Differ, TooLarge };

/// With `anyAgrees`, as in extracted code, `any` agrees with everything; lowering then converts.
Agreement unify(Term *a, Term *b, bool anyAgrees);

/// Whether the term is within the bound, which narrows it if it is an Unknown.
bool constrain(Term *term, Bound bound);

/// Whether a pointer of one kind may stand where the other is expected.
constexpr bool converts(PointerKind from, PointerKind to) {
  return from == to || to == PointerKind::ReadOnly || (isWritable(from) && isWritable(to));
}

} // namespace kc::typing
