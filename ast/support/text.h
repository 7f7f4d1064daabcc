// Small facts about text.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace kc {

constexpr llvm::StringLiteral byteOrderMark = "\xef\xbb\xbf";

// StringRef spells these `startswith` in LLVM 14 and `starts_with` in 19.
inline bool startsWith(llvm::StringRef text, llvm::StringRef prefix) {
  return text.consume_front(prefix);
}
inline bool endsWith(llvm::StringRef text, llvm::StringRef suffix) {
  return text.consume_back(suffix);
}

} // namespace kc
