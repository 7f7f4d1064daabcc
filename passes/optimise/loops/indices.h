// Computes a loop's indices in `size_t`. C's unsigned arithmetic wraps, so a C compiler must allow
// for `a[k + i]` jumping back by 2^32 elements, which stops it from stepping a pointer or loading a
// vector.
//
// Sound because the source's `+`, `-` and `*` do not overflow, so they give the same value in any
// wider type. The wrapping operators are left in their own type.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// Changes the loop in place, if some index in it does arithmetic on its narrow counter.
bool widenIndices(core::For &loop, Editor &editor);

/// Whatever its indices are. The counter's type must fit a `size_t`.
void widenCounter(core::For &loop, Editor &editor);

} // namespace kc::optimisation
