#include "ast/ir/spelling.h"

#include "ast/ir/lexer.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace kc::ir {
namespace {

bool isUtf8(llvm::StringRef text) {
  const llvm::UTF8 *start = text.bytes_begin();
  return llvm::isLegalUTF8String(&start, text.bytes_end());
}

std::string backquoted(llvm::StringRef name) {
  std::string text = "`";
  for (const char letter : name)
    text.append(letter == '`' ? 2 : 1, letter);
  return text + '`';
}

std::string_view suffixOf(std::optional<Scalar> suffix) { return suffix ? nameOf(*suffix) : ""; }

} // namespace

std::string asOneLine(llvm::StringRef text) {
  const bool keepsHighBytes = isUtf8(text);
  std::string line = text.str();
  for (char &byte : line)
    if (byte == '\n' || byte == '\r' || (!llvm::isASCII(byte) && !keepsHighBytes))
      byte = ' ';
  return line;
}

std::string spellName(llvm::StringRef name) {
  return classifyWord(name) == TokenKind::Name ? name.str() : backquoted(name);
}

std::string spellMember(llvm::StringRef name) {
  const TokenKind kind = classifyWord(name);
  return kind == TokenKind::Name || isKeyword(kind) ? name.str() : backquoted(name);
}

std::string spellConstructor(llvm::StringRef name) {
  return classifyWord(name) == TokenKind::CapitalName ? name.str() : "#" + backquoted(name);
}

std::string spellModule(llvm::StringRef path) {
  llvm::SmallVector<llvm::StringRef> parts;
  path.split(parts, '.');
  if (llvm::is_contained(parts, ""))
    return spellConstructor(path);
  std::string text;
  for (const llvm::StringRef part : parts)
    text += (text.empty() ? "" : ".") + spellConstructor(part);
  return text;
}

std::string spellString(llvm::StringRef bytes) {
  const bool keepsHighBytes = isUtf8(bytes);
  std::string text = "\"";
  for (const char byte : bytes)
    if (byte == '\n' || byte == '\t')
      text += byte == '\n' ? "\\n" : "\\t";
    else if (llvm::isASCII(byte) ? !llvm::isPrint(byte) : !keepsHighBytes)
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    else
      text.append(byte == '"' || byte == '\\' ? 1 : 0, '\\') += byte;
  return text + '"';
}

std::string spellInteger(const surface::Integer &literal) {
  // The `c` of `cint` would be one more hexadecimal digit.
  const std::string digits = literal.hexadecimal && literal.suffix != Scalar::Checked
                                 ? fmt::format("{:#x}", literal.magnitude())
                                 : fmt::format("{}", literal.magnitude());
  return fmt::format("{}{}{}", literal.negative ? "-" : "", digits, suffixOf(literal.suffix));
}

std::string spellFloat(const surface::Float &literal) {
  return fmt::format("{}{}", literal.text.str(), suffixOf(literal.suffix));
}

std::string spellDocComment(llvm::StringRef comment) {
  if (comment.empty())
    return {};
  llvm::SmallVector<llvm::StringRef> lines;
  comment.split(lines, '\n');
  std::string text;
  for (const llvm::StringRef line : lines)
    text += (line.empty() ? "///" : "/// " + line.str()) + '\n';
  return text;
}

} // namespace kc::ir
