// What can still be said of text that a syntax error took, from its tokens and from the last
// version that had none.
#pragma once

#include "driver/lsp/snapshot.h"

namespace kc::lsp {

/// The tokens that bind a variable of `decl`'s body which is still in scope at `end`.
std::vector<const ir::Token *> bindersBefore(Snapshot &snapshot, const surface::Decl &decl,
                                             const ir::Token *end);

/// What the name at `offset` seems to mean, in an incomplete declaration.
std::optional<Reference> guessReference(Snapshot &snapshot, uint32_t offset);

/// Drops each error about an unknown name that the lost text may well declare.
void dropEchoes(Snapshot &snapshot);

} // namespace kc::lsp
