// What StringRef spells `startswith` in LLVM 14 and `starts_with` in 19.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace kc {

inline bool startsWith(llvm::StringRef text, llvm::StringRef prefix) {
  return text.consume_front(prefix);
}
inline bool endsWith(llvm::StringRef text, llvm::StringRef suffix) {
  return text.consume_back(suffix);
}
inline bool startsWithInAnyCase(llvm::StringRef text, llvm::StringRef prefix) {
  return text.consume_front_insensitive(prefix);
}

} // namespace kc
