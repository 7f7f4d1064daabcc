#include "ast/ir/syntax_error.h"

#include "ast/ir/lexer.h"
#include "ast/support/limits.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <cstring>

namespace kc::ir {
namespace {

using enum TokenKind;

Diagnostic syntaxError(Range range, std::string message) {
  return {Severity::Error, DiagnosticKind::Syntax, range, std::move(message), {}};
}

std::string describeCharacter(llvm::StringRef text) {
  if (llvm::isPrint(text.front()))
    return fmt::format("unexpected character '{}'", text.front());
  const llvm::UTF8 *bytes = text.bytes_begin();
  llvm::UTF32 code = 0;
  llvm::convertUTF8Sequence(&bytes, text.bytes_end(), &code, llvm::lenientConversion);
  return fmt::format("unexpected character U+{:04X}{}", code,
                     code < 0x80 ? "" : "; outside ASCII, a name needs backquotes");
}

Diagnostic describeInvalid(llvm::StringRef text, Range range) {
  if (text.startswith("/*"))
    return syntaxError({range.begin, range.begin + 2}, "this comment is never closed with '*/'");
  if (text.startswith("\""))
    return syntaxError(range, "this string is not closed on its line");
  if (text.startswith("`") || text.startswith("#`"))
    return syntaxError(range, "this backquoted name is not closed on its line");
  return syntaxError(range, describeCharacter(text));
}

std::string describeToken(const SourceFile &file, const Token &token) {
  constexpr size_t longestQuoted = 40;
  const std::string_view text = textOf(file, token.range);
  if (token.kind == Boundary || token.kind == String || text.size() > longestQuoted)
    return std::string(tokenSpellings[token.kind]);
  return fmt::format("{}'{}'", isReserved(token.kind) ? "the keyword " : "", text);
}

TokenKind closerOf(TokenKind opener) {
  switch (opener) {
  case LeftParen: return RightParen;
  case LeftBracket: return RightBracket;
  case LeftBrace: return RightBrace;
  case If:
  case Match:
  case Scope: return End;
  case Do: return Done;
  default: return Invalid;
  }
}

/// The last token before `token` that `closer` would close.
const Token *findOpener(const Token *token, TokenKind closer) {
  unsigned closed = 0;
  while ((--token)->kind != Boundary) {
    if (token->kind == closer)
      ++closed;
    else if (closerOf(token->kind) == closer && closed-- == 0)
      return token;
  }
  return nullptr;
}

std::vector<Note> noteOpener(const Token *found, std::string_view expected) {
  for (const TokenKind closer : {RightParen, RightBracket, RightBrace, End, Done})
    if (expected.ends_with(fmt::format("'{}'", tokenSpellings[closer])))
      if (const Token *opener = findOpener(found, closer))
        return {{opener->range, fmt::format("this '{}' is still open", //
                                            tokenSpellings[opener->kind])}};
  return {};
}

std::string_view adviceFor(const Token *found, std::string_view expected) {
  if (expected == "a name" && found->kind == CapitalName)
    return "; only modules and constructors start with a capital";
  if ((expected == "a name" || expected == "a pattern") && isReserved(found->kind))
    return "; backquotes make a keyword a name";
  if (found->kind == Equal && expected != "an expression" && expected.ends_with("'then'"))
    return "; comparison is written '=='";
  if (found->kind == Equal && (expected.starts_with("';'") || expected == "'done'"))
    return "; assignment is written '<-'";
  return "";
}

/// The length of the leading part that is ASCII, rounded down to a whole word.
size_t asciiPrefix(llvm::StringRef text) {
  size_t length = 0;
  for (uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
    std::memcpy(&word, text.data() + length, sizeof word);
    if (word & 0x8080808080808080)
      break;
  }
  return length;
}

const char *wideEncodingOf(llvm::StringRef text) {
  using namespace std::string_view_literals;
  const std::string_view bytes = text;
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv))
    return "UTF-32";
  const bool alternatesWithNul = bytes.size() >= 4 && !bytes[0] != !bytes[1] &&
                                 !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3];
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") || alternatesWithNul)
    return "UTF-16";
  return nullptr;
}

} // namespace

void refuse(Range range, std::string message) {
  throw SyntaxError{syntaxError(range, std::move(message))};
}

void refuseNesting(Range range) {
  throw SyntaxError{{Severity::Error, DiagnosticKind::Limit, range,
                     fmt::format("nested more than {} levels deep; name some of the parts with "
                                 "'let'",
                                 limits::nesting)}};
}

SyntaxError unexpectedToken(const SourceFile &file, const Token *found, std::string_view expected) {
  if (found->kind == Invalid)
    return {describeInvalid(textOf(file, found->range), found->range)};
  const uint32_t lastEnd = found[-1].range.end;
  Diagnostic diagnostic =
      syntaxError(found->kind == Boundary ? Range{lastEnd, lastEnd} : found->range,
                  fmt::format("expected {}, found {}{}", expected, describeToken(file, *found),
                              adviceFor(found, expected)));
  diagnostic.notes = noteOpener(found, expected);
  return {std::move(diagnostic)};
}

std::optional<Diagnostic> encodingError(const SourceFile &file) {
  const llvm::StringRef text = file.text();
  if (const char *encoding = wideEncodingOf(text))
    return syntaxError({file.base(), file.base()},
                       fmt::format("this file is {}; save it as UTF-8", encoding));
  const llvm::UTF8 *at = text.bytes_begin() + asciiPrefix(text);
  if (llvm::isLegalUTF8String(&at, text.bytes_end()))
    return std::nullopt;
  const uint32_t offset = file.base() + static_cast<uint32_t>(at - text.bytes_begin());
  return syntaxError({offset, offset + 1},
                     fmt::format("the byte 0x{:02x} is not UTF-8; save the file as UTF-8", *at));
}

} // namespace kc::ir
