#include "ast/ir/syntax_error.h"

#include "ast/ir/lexer.h"
#include "ast/support/limits.h"
#include "ast/support/text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <cstring>

namespace kc::ir {
namespace {

Diagnostic syntaxError(Range range, std::string message) {
  return {Severity::Error, DiagnosticKind::Syntax, range, std::move(message), {}};
}

/// What editors and word processors put in place of a space or a mark.
std::string_view plainFormOf(llvm::UTF32 code) {
  if (code == 0xa0 || (code >= 0x2000 && code <= 0x200a) || code == 0x202f || code == 0x3000)
    return "a plain space";
  if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212)
    return "'-'";
  return code == 0x201c || code == 0x201d ? "'\"'" : "";
}

std::string describeCharacter(llvm::StringRef text) {
  switch (text.front()) {
  case '\'': return "unexpected quote; a character is written as its number, a string in \"...\"";
  case '?': return "unexpected character '?'; a choice is written 'if c then a else b end'";
  case '#': return "unexpected character '#'; a comment starts with '//'";
  default: break;
  }
  if (llvm::isPrint(text.front()))
    return fmt::format("unexpected character '{}'", text.front());
  const llvm::UTF8 *bytes = text.bytes_begin();
  llvm::UTF32 code = 0;
  llvm::convertUTF8Sequence(&bytes, text.bytes_end(), &code, llvm::lenientConversion);
  const std::string message = fmt::format("unexpected character U+{:04X}", code);
  if (const std::string_view plain = plainFormOf(code); !plain.empty())
    return fmt::format("{}; write {}", message, plain);
  return code < 0x80 ? message : message + "; outside ASCII, a name needs backquotes";
}

Diagnostic describeInvalid(llvm::StringRef text, Range range) {
  if (startsWith(text, "/*"))
    return syntaxError({range.begin, range.begin + 2}, "this comment is never closed with '*/'");
  if (startsWith(text, "\""))
    return syntaxError(range, "this string is not closed on its line");
  if (startsWith(text, "`") || startsWith(text, "#`"))
    return syntaxError(range, "this backquoted name is not closed on its line");
  return syntaxError(range, describeCharacter(text));
}

std::string describeToken(const SourceFile &file, const Token &token) {
  using enum TokenKind;
  constexpr size_t longestQuoted = 40;
  const std::string_view text = textOf(file, token.range);
  if (token.kind == Boundary || token.kind == String || text.size() > longestQuoted)
    return std::string(tokenSpellings[token.kind]);
  return fmt::format("{}'{}'", isReserved(token.kind) ? "the keyword " : "", text);
}

TokenKind closerOf(TokenKind opener) {
  using enum TokenKind;
  switch (opener) {
  case LeftParen: return RightParen;
  case LeftBracket: return RightBracket;
  case LeftBrace: return RightBrace;
  case If:
  case Match:
  case Scope: return End;
  case Do: return Done;
  case Let:
  case For:
  case Forall:
  case Exists: return In;
  default: return Invalid;
  }
}

/// The last token before `token` that `closer` would close.
const Token *findOpener(const Token *token, TokenKind closer) {
  unsigned closed = 0;
  while ((--token)->kind != TokenKind::Boundary) {
    if (token->kind == closer)
      ++closed;
    else if (closerOf(token->kind) == closer && closed-- == 0)
      return token;
  }
  return nullptr;
}

/// The last `else if` of the declaration, on one line or two, that comes before `token`.
const Token *findElseIf(const Token *token) {
  using enum TokenKind;
  while ((--token)->kind != Boundary && !startsDeclaration(token))
    if (token->kind == If && token[-1].kind == Else)
      return token - 1;
  return nullptr;
}

std::vector<Note> noteOpener(const Token *found, std::string_view expected) {
  using enum TokenKind;
  std::vector<Note> notes;
  for (const TokenKind closer : {RightParen, RightBracket, RightBrace, End, Done, In})
    if (expected.ends_with(fmt::format("'{}'", tokenSpellings[closer])))
      if (const Token *opener = findOpener(found, closer)) {
        notes.push_back(
            {opener->range, fmt::format("this '{}' has no '{}' yet", tokenSpellings[opener->kind],
                                        tokenSpellings[closer])});
        const Token *elseIf = opener->kind == If ? findElseIf(found) : nullptr;
        if (elseIf && elseIf > opener)
          notes.push_back({{elseIf->range.begin, elseIf[1].range.end},
                           "'else if' needs an 'end' of its own; 'elif' does not"});
      }
  return notes;
}

/// How .ir writes what other languages write as the text at `found`. May be empty.
std::string_view adviceOnHabit(const SourceFile &file, const Token *found) {
  using enum TokenKind;
  const TokenKind before = found[-1].kind;
  const TokenKind after = found->kind == Boundary ? Boundary : found[1].kind;
  const llvm::StringRef text = textOf(file, found->range);
  const bool joinsBefore = found[-1].range.end == found->range.begin;
  if ((found->kind == Colon && after == Equal) ||
      (found->kind == Equal && joinsBefore && isBetween(before, Plus, DoubleLess)))
    return "assignment is written 'place <- value'";
  if (found->kind == Greater && before == Less && joinsBefore)
    return "inequality is written '!='";
  if (text == "and" || text == "or" || textOf(file, found[-1].range) == "not")
    return "the logical operators are '&&', '||' and '!'";
  if (before == Name && found[-2].kind == Let && textOf(file, found[-1].range) == "mut")
    return "a variable that can be assigned is 'let mutable'";
  if (found->kind == LeftParen && after == Star)
    return "a comment is written '// ...' or '/* ... */'";
  if (text == "import" || text == "open" || text == "use")
    return "there are no imports: 'A.B.f' names a declaration of any input";
  if (found->kind == DoubleColon && before == CapitalName)
    return "a module's declaration is named as in 'A.f'";
  return "";
}

std::string_view adviceFor(const SourceFile &file, const Token *found, std::string_view expected) {
  using enum TokenKind;
  if (expected == "a name" && found->kind == CapitalName)
    return "only modules and constructors start with a capital";
  if ((expected == "a name" || expected == "a pattern") && isReserved(found->kind))
    return "backquotes make a keyword a name";
  if (found->kind == Equal && expected == "'then'")
    return "comparison is written '=='";
  if (found->kind == Equal && (expected.starts_with("';'") || expected == "'done'"))
    return "assignment is written '<-'";
  if (found->kind == LeftBrace && (expected == "'then'" || expected == "'do'" ||
                                   expected == "'with'" || expected.starts_with("'='")))
    return "braces are only for records";
  if (found[-1].kind == LeftBrace && expected == "',' or '}'")
    return "braces are only for records";
  if (found->kind == Bar && expected.starts_with("'case'"))
    return "each arm is written 'case pattern => value'";
  if (expected == "a type" && (found->kind == Star || found->kind == Ampersand))
    return "a pointer is written 'buf<t>' or 'ref<t>'";
  return adviceOnHabit(file, found);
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
  if (found->kind == TokenKind::Invalid)
    return {describeInvalid(textOf(file, found->range), found->range)};
  // What is missing at the end of a declaration is that declaration's fault, not the next one's.
  const bool isCutShort =
      found->kind == TokenKind::Boundary || (found->atMargin && startsDeclaration(found));
  const uint32_t lastEnd = found[-1].range.end;
  const std::string_view advice = adviceFor(file, found, expected);
  Diagnostic diagnostic =
      syntaxError(isCutShort ? Range{lastEnd, lastEnd} : found->range,
                  fmt::format("expected {}, found {}{}{}", expected, describeToken(file, *found),
                              advice.empty() ? "" : "; ", advice));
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
