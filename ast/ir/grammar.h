// The entry points of the .ir grammar. Each advances `at` over what it reads, or throws a
// SyntaxError.
#pragma once

#include "ast/ir/tree_builder.h"

namespace kc::ir {

/// Adds one declaration or `module` line to `tree.modules`.
void parseDeclaration(const Token *&at, TreeBuilder &tree);

/// Reads clauses up to the end of the tokens.
std::vector<surface::Clause> parseBareClauses(const Token *&at, TreeBuilder &tree);

const surface::Expr *parseExpression(const Token *&at, TreeBuilder &tree);

} // namespace kc::ir
