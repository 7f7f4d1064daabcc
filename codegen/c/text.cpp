#include "codegen/c/text.h"

#include "ast/support/text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace kc::c {
namespace {

bool isIdentifierByte(char byte) { return llvm::isAlnum(byte) || byte == '_'; }

bool changesDirection(llvm::UTF32 code) {
  return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/// The length of the character at the start of `text`, or 0 if a comment should not hold it.
size_t printableLength(llvm::StringRef text) {
  const llvm::UTF8 *next = text.bytes_begin();
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &code, llvm::strictConversion) !=
      llvm::conversionOK)
    return 0;
  const bool isControl = code < ' ' || code == 0x7f || changesDirection(code);
  return isControl ? 0 : static_cast<size_t>(next - text.bytes_begin());
}

std::string harmless(llvm::StringRef line) {
  const auto isPlain = [](char byte) { return llvm::isPrint(byte) && byte != '/'; };
  if (llvm::all_of(line, isPlain))
    return line.str();
  std::string safe;
  while (!line.empty()) {
    const size_t length = printableLength(line);
    const llvm::StringRef before = safe;
    const bool isSlash = line.front() == '/';
    if ((isSlash && (endsWith(before, "*") || endsWith(before, "??"))) ||
        (line.front() == '*' && endsWith(before, "/")))
      safe += ' ';
    safe += length == 0 ? llvm::StringRef(" ") : line.take_front(length);
    line = line.drop_front(std::max<size_t>(length, 1));
  }
  return safe;
}

/// A backslash at the end would join the next line to this one.
std::string finishLine(llvm::StringRef line) {
  line = line.rtrim();
  return endsWith(line, "\\") ? (line + ".").str() : line.str();
}

} // namespace

std::string stringLiteral(llvm::StringRef bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    if (byte == '"' || byte == '\\' || (byte == '?' && text.back() == '?'))
      text += {'\\', byte};
    else if (byte == '\n')
      text += "\\n";
    else if (byte == '\t')
      text += "\\t";
    else if (llvm::isPrint(byte))
      text += byte;
    else
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  }
  return text + '"';
}

std::vector<std::string> commentLines(llvm::StringRef text, size_t width) {
  std::vector<std::string> lines;
  for (const llvm::StringRef original : llvm::split(text.trim(), '\n')) {
    const std::string safe = harmless(original);
    llvm::StringRef rest = llvm::StringRef(safe).rtrim();
    while (rest.size() > width) {
      size_t space = rest.rfind(' ', width + 1);
      if (space == llvm::StringRef::npos)
        space = rest.find(' ');
      if (space == llvm::StringRef::npos)
        break;
      lines.push_back(finishLine(rest.take_front(space)));
      rest = rest.drop_front(space).ltrim();
    }
    lines.push_back(finishLine(rest));
  }
  return lines;
}

bool isIdentifier(llvm::StringRef text) {
  return !text.empty() && !llvm::isDigit(text.front()) && llvm::all_of(text, isIdentifierByte);
}

std::string toIdentifier(llvm::StringRef text) {
  std::string name = text.empty() || llvm::isDigit(text.front()) ? "_" : "";
  for (const char byte : text)
    name += isIdentifierByte(byte) ? byte : '_';
  return name;
}

} // namespace kc::c
