// Edits of .ir and JSON text that tend to keep it well formed. Few edits of bytes do, and so they
// seldom reach the passes behind a reader.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace kc::fuzz {

/// `text` with one phrase dropped, repeated, or replaced by a like one from `donor`. A phrase is a
/// run of tokens that closes all that it opens. Text with no phrase comes back as it is.
std::string editPhrase(llvm::StringRef text, llvm::StringRef donor, unsigned seed);

} // namespace kc::fuzz
