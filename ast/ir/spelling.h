// Names and literals as .ir spells them, whatever bytes they hold.
#pragma once

#include "ast/surface/expr.h"

#include <string>

namespace kc::ir {

/// Names and comments have no escapes, so a reader gives only those that one line of .ir can hold.
/// This puts a space for each line end, and for each high byte of text that is not UTF-8.
std::string asOneLine(llvm::StringRef text);

/// A variable, function or type; in backquotes where it would read as anything else.
std::string spellName(llvm::StringRef name);
/// A field, or a name after its module's, which may be a keyword.
std::string spellMember(llvm::StringRef name);
std::string spellConstructor(llvm::StringRef name);
/// `path` has its dots.
std::string spellModule(llvm::StringRef path);

std::string spellString(llvm::StringRef bytes);
std::string spellInteger(const surface::Integer &literal);
std::string spellFloat(const surface::Float &literal);

/// `///` lines, each with its newline.
std::string spellDocComment(llvm::StringRef comment);

} // namespace kc::ir
