// Decides what each header and `.c` includes, declares and defines, and in which order.
//
// Modules may depend on each other, but headers cannot. Those that would include each other instead
// repeat what they need of each other, under guards, as all units do with what has no home.
#pragma once

#include "codegen/files/items.h"

#include <llvm/ADT/SetVector.h>

namespace kc::codegen {

struct Piece {
  llvm::StringRef text;
  /// The name of an item that another header may have defined already. Empty for the rest.
  llvm::StringRef guard;
};

struct UnitContents {
  /// Each is a Unit::index. The late ones are included last, as they include this one.
  llvm::SmallSetVector<uint32_t, 4> includes, lateIncludes;
  llvm::SmallSetVector<llvm::StringRef, 4> otherHeaders;
  std::vector<Piece> types, declarations, definitions;
};

/// By Unit::index.
std::vector<UnitContents> arrange(const Items &items);

} // namespace kc::codegen
