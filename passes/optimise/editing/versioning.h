// Loop versioning: a rewritten copy of a loop runs behind a test, and the source's loop runs where
// the test fails. Also what any attempt at a rewrite needs.
#pragma once

#include "passes/optimise/editing/editor.h"

namespace kc::optimisation {

/// What runs in place of a loop. Nothing if the loop stays, perhaps with a hint.
using Replacement = std::optional<Statements>;

/// A rewrite works on copies, so one that comes to nothing leaves only locals, which this drops.
Replacement attempt(Editor &editor, llvm::function_ref<Replacement()> rewrite);

/// Attempts a rewrite of the loop with simple bounds: literals, or locals that it does not change.
/// New code mentions the bounds several times, and the source evaluates them once.
Replacement withSimpleBounds(const core::For &loop, Editor &editor,
                             llvm::function_ref<Replacement(core::For &)> rewrite);

/// The statement that runs `fast` if `original`, which has simple bounds, is entered and `test`
/// holds, and else runs `original`. `isEntered` says that the first is known.
core::Stmt *versionLoop(core::For &original, core::Expr *test, const Statements &fast,
                        bool isEntered, Editor &editor);

/// Puts a comment in front of the replacement, if there is one.
Replacement withRemark(Replacement replacement, llvm::StringRef remark, Editor &editor);

} // namespace kc::optimisation
