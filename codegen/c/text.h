// Makes any text safe to stand in C, as a literal, a comment or a name.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace kc::c {

/// With its quotes. It is plain ASCII, and holds no trigraph.
std::string stringLiteral(llvm::StringRef bytes);

/// The lines of a comment, broken between words to fit `width`. None can end the comment, open
/// another, join the next line, or change the direction of the text around it.
std::vector<std::string> commentLines(llvm::StringRef text, size_t width);

bool isIdentifier(llvm::StringRef text);
/// Each byte that C does not allow becomes `_`, and one is put before a leading digit.
std::string toIdentifier(llvm::StringRef text);

} // namespace kc::c
