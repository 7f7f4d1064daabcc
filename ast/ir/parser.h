// Reads .ir text into the surface tree.
//
// A node's range is all of its text, without the parentheses around it, so SourceSet::textOf quotes
// it. That holds for a Binary too; `operatorIn` finds its operator. A Parameter, FieldDecl or
// CaseDecl has the range of its name, and the Deref inside `p->f` that of the whole access.
#pragma once

#include "ast/support/context.h"
#include "ast/surface/program.h"

namespace kc::ir {

/// After a syntax error, goes on at the next declaration. One whose signature was read is kept, as
/// `incomplete`. Needs a stack of limits::stackBytes.
std::vector<surface::Module> parse(const SourceFile &file, Context &context, ArenaPool &arenas);

/// Reads `{ clause }` from a comment in a .krml. A NUL must follow `text`. Every node, and any
/// error, has the range `place`.
llvm::ArrayRef<surface::Clause> parseClauses(llvm::StringRef text, Range place, Context &context,
                                             Arena &arena);

/// The operator of the binary expression that `range` spans, or `range` if it spans anything else.
Range operatorIn(const SourceSet &sources, Range range);

} // namespace kc::ir
