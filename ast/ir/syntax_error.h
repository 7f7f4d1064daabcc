// What is wrong with a piece of .ir text, in words.
#pragma once

#include "ast/ir/token.h"
#include "ast/support/diagnostic.h"

#include <optional>

namespace kc::ir {

/// Thrown inside the parser to abandon one declaration.
struct SyntaxError {
  Diagnostic diagnostic;
};

[[noreturn]] void refuse(Range range, std::string message);
[[noreturn]] void refuseNesting(Range range);

/// For `found`, which stands where the grammar needs `expected`.
SyntaxError unexpectedToken(const SourceFile &file, const Token *found, std::string_view expected);

/// Set where the file is not UTF-8 text.
std::optional<Diagnostic> encodingError(const SourceFile &file);

} // namespace kc::ir
