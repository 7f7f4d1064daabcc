// Shortens a question about a long computation, such as the rounds of a cipher, where what matters
// is usually just the last few operations and the ranges of their operands.
#pragma once

#include "verify/logic/term.h"

namespace kc::verify {

/// The formula, with an unknown of the same range for each operation that lies below `depth`
/// others. It has a model wherever the formula does. Null unless that makes it much smaller.
Term outline(Terms &terms, Term formula, unsigned depth);

} // namespace kc::verify
