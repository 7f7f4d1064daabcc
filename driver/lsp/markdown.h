// Puts text from the source into Markdown, so that it stays text: no links, images or HTML.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace kc::lsp {

/// Empty for empty code.
std::string codeBlock(llvm::StringRef language, llvm::StringRef code);
std::string codeSpan(llvm::StringRef code);

/// Only what stands between backquotes on one line keeps a meaning, as code.
std::string plainText(llvm::StringRef text);

} // namespace kc::lsp
