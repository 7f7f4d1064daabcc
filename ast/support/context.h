// What every stage of one compilation shares. It outlives the trees.
#pragma once

#include "ast/support/diagnostic.h"
#include "ast/support/source.h"
#include "ast/support/symbol.h"

namespace kc {

struct Context {
  SourceSet sources;
  SymbolTable symbols;
  Diagnostics diagnostics;
};

} // namespace kc
