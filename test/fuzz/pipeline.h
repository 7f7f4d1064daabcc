// Any bytes, through a reader and every pass behind it. They must not crash, hang or trip a
// sanitizer.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace kc::fuzz {

/// `suffix` chooses the reader. No file is written. Returns whether there was no error.
bool compiles(llvm::StringRef commandLine, llvm::StringRef bytes, llvm::StringRef suffix);

} // namespace kc::fuzz
