#include "driver/lsp/markdown.h"

#include "ast/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace kc::lsp {
namespace {

/// More backquotes than any run of them in `code`.
std::string fenceFor(llvm::StringRef code, size_t least) {
  size_t run = 0;
  for (const char letter : code) {
    run = letter == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

bool needsEscape(llvm::StringRef text, size_t at) {
  if (text[at] == '_')
    return at == 0 || at + 1 == text.size() || !llvm::isAlnum(text[at - 1]) ||
           !llvm::isAlnum(text[at + 1]);
  return llvm::StringRef("\\`*[]<>#|~&").contains(text[at]);
}

} // namespace

std::string codeBlock(llvm::StringRef language, llvm::StringRef code) {
  const std::string fence = fenceFor(code, 3);
  return code.empty() ? "" : (fence + language + "\n" + code + "\n" + fence).str();
}

std::string codeSpan(llvm::StringRef code) {
  const std::string fence = fenceFor(code, 1);
  const char *padding = fence.size() > 1 ? " " : "";
  return (fence + padding + code + padding + fence).str();
}

std::string plainText(llvm::StringRef text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t close = text[i] == '`' ? text.find_first_of("`\n\r", i + 1) : text.size();
    // Backquotes that touch would make a longer fence, which closes somewhere else.
    const bool isSpan = close < text.size() && text[close] == '`' && close > i + 1 &&
                        !result.ends_with('`') && !startsWith(text.substr(close + 1), "`");
    if (isSpan) {
      result += text.slice(i, close + 1);
      i = close;
    } else {
      result.append(needsEscape(text, i) ? 1 : 0, '\\') += text[i];
    }
  }
  return result;
}

} // namespace kc::lsp
