#include "ast/ir/lexer.h"

#include "ast/support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::ir {
namespace {

enum class Letter : uint8_t { Other, Space, Small, Capital, Digit, Prime };

constexpr auto letters = [] {
  std::array<Letter, 256> table{};
  const auto set = [&](std::string_view members, Letter letter) {
    for (const char member : members)
      table[static_cast<unsigned char>(member)] = letter;
  };
  set(" \t\n\r\f\v", Letter::Space);
  set("abcdefghijklmnopqrstuvwxyz_", Letter::Small);
  set("ABCDEFGHIJKLMNOPQRSTUVWXYZ", Letter::Capital);
  set("0123456789", Letter::Digit);
  set("'", Letter::Prime);
  return table;
}();

Letter letterOf(char c) { return letters[static_cast<unsigned char>(c)]; }
bool continuesWord(char c) { return letterOf(c) >= Letter::Small; }
bool endsLine(char c) { return c == '\n' || c == '\r'; }

constexpr uint8_t hashOf(std::string_view word) {
  return static_cast<uint8_t>(word.front() * 5 + word.back() * 29 + word.size() * 67);
}

/// Open addressing, with Invalid in the free slots.
constexpr auto keywords = [] {
  using enum TokenKind;
  std::array<TokenKind, 256> table{};
  for (auto i = static_cast<size_t>(Module); i <= static_cast<size_t>(Underscore); ++i) {
    uint8_t slot = hashOf(tokenSpellings.names[i]);
    while (table[slot] != Invalid)
      ++slot;
    table[slot] = static_cast<TokenKind>(i);
  }
  return table;
}();

TokenKind keywordOrName(std::string_view word) {
  using enum TokenKind;
  if (word.size() == 1)
    return word.front() == '_' ? Underscore : Name;
  for (uint8_t slot = hashOf(word); keywords[slot] != Invalid; ++slot) {
    const std::string_view keyword = tokenSpellings[keywords[slot]];
    // Comparing here spares each name a call of memcmp.
    if (keyword.size() == word.size() && std::ranges::mismatch(keyword, word).in1 == keyword.end())
      return keywords[slot];
  }
  return Name;
}

/// The marks that are a whole token whatever follows them; Invalid for any other byte.
constexpr auto loneMarks = [] {
  std::array<TokenKind, 256> table{};
  for (const char &mark : std::string_view("()[]{},;@~^%>"))
    table[static_cast<unsigned char>(mark)] = tokenSpellings.find({&mark, 1}).value();
  return table;
}();

/// Relies on the NUL after a file's text to stop every scan inside a token.
class Scanner {
  using enum TokenKind;

public:
  explicit Scanner(llvm::StringRef text) : at_(text.begin()), end_(text.end()) {}

  const char *position() const { return at_; }

  /// Stops at a token, at an unclosed comment or at the end; false at the end.
  template <typename OnLineComment>
  bool skipGap(OnLineComment onLineComment) {
    for (;;) {
      while (letterOf(*at_) == Letter::Space)
        ++at_;
      if (at_ >= end_)
        return false;
      if (*at_ != '/')
        return true;
      const llvm::StringRef rest(at_, end_ - at_);
      if (at_[1] == '/') {
        const llvm::StringRef comment = rest.take_until(endsLine);
        onLineComment(comment);
        at_ = comment.end();
        continue;
      }
      const size_t close = at_[1] == '*' ? rest.find("*/", 2) : llvm::StringRef::npos;
      if (close == llvm::StringRef::npos)
        return true;
      at_ += close + 2;
    }
  }

  TokenKind token() {
    const char *start = at_++;
    if (const TokenKind kind = loneMarks[static_cast<unsigned char>(*start)]; kind != Invalid)
      return kind;
    switch (letterOf(*start)) {
    case Letter::Small: skipWord(); return keywordOrName({start, at_});
    case Letter::Capital: skipWord(); return CapitalName;
    case Letter::Digit: return number(start);
    default: return mark(*start);
    }
  }

private:
  bool accept(char c) {
    if (*at_ != c)
      return false;
    ++at_;
    return true;
  }

  void skipWord() {
    while (continuesWord(*at_))
      ++at_;
  }

  /// Takes all that could belong to the number; literals.cpp judges it.
  TokenKind number(const char *start) {
    skipWord();
    if (*at_ != '.')
      return Number;
    const bool hexadecimal = llvm::toLower(start[1]) == 'x';
    if (!(hexadecimal ? llvm::isHexDigit(at_[1]) : llvm::isDigit(at_[1])))
      return Number;
    ++at_;
    skipWord();
    if (llvm::toLower(at_[-1]) == (hexadecimal ? 'p' : 'e') && (accept('+') || accept('-')))
      skipWord();
    return Number;
  }

  TokenKind string() {
    while (at_ < end_ && !endsLine(*at_)) {
      const char c = *at_++;
      if (c == '"')
        return String;
      if (c == '\\' && at_ < end_ && !endsLine(*at_))
        ++at_;
    }
    return Invalid;
  }

  /// Two backquotes inside stand for one.
  TokenKind quotedName(TokenKind kind) {
    while (at_ < end_ && !endsLine(*at_))
      if (*at_++ == '`' && !accept('`'))
        return kind;
    return Invalid;
  }

  TokenKind unclosedComment() {
    at_ = end_;
    return Invalid;
  }

  TokenKind strayCharacter() {
    while ((*at_ & 0xc0) == 0x80)
      ++at_;
    return Invalid;
  }

  TokenKind mark(char first) {
    switch (first) {
    case ':': return accept(':') ? DoubleColon : Colon;
    case '.': return accept('.') ? DoubleDot : Dot;
    case '!': return accept('=') ? BangEqual : Bang;
    case '&': return accept('&') ? DoubleAmpersand : Ampersand;
    case '|': return accept('|') ? DoubleBar : Bar;
    case '+': return accept('%') ? PlusPercent : Plus;
    case '*': return accept('%') ? StarPercent : Star;
    case '/': return accept('*') ? unclosedComment() : Slash;
    case '-': return accept('>') ? Arrow : accept('%') ? MinusPercent : Minus;
    case '<':
      if (accept('-'))
        return LeftArrow;
      return accept('<') ? DoubleLess : accept('=') ? LessEqual : Less;
    case '=':
      if (accept('='))
        return accept('>') ? Implies : DoubleEqual;
      return accept('>') ? FatArrow : Equal;
    case '"': return string();
    case '`': return quotedName(QuotedName);
    case '#': return accept('`') ? quotedName(CapitalName) : Invalid;
    default: return strayCharacter();
    }
  }

  const char *at_;
  const char *end_;
};

} // namespace

Range contentsOf(const SourceFile &file) {
  const uint32_t mark = startsWith(file.text(), byteOrderMark) ? byteOrderMark.size() : 0;
  return {file.base() + mark, file.base() + static_cast<uint32_t>(file.text().size())};
}

void tokenize(const SourceFile &file, Range range, Tokens &tokens) {
  const llvm::StringRef text = textOf(file, range);
  const auto offsetOf = [&](const char *at) {
    return range.begin + static_cast<uint32_t>(at - text.begin());
  };
  tokens.clear();
  tokens.reserve(text.size() / 2);
  tokens.push_back({{range.begin, range.begin}});
  Scanner scanner(text);
  while (scanner.skipGap([](llvm::StringRef) {})) {
    const char *start = scanner.position();
    const TokenKind kind = scanner.token();
    Token &token = tokens.emplace_back();
    token.kind = kind;
    token.range = {offsetOf(start), offsetOf(scanner.position())};
    token.atMargin = start == text.begin() || start[-1] == '\n';
  }
  tokens.push_back({{range.end, range.end}});
}

TokenKind classifyWord(llvm::StringRef text) {
  if (text.empty() || !llvm::all_of(text, continuesWord))
    return TokenKind::Invalid;
  switch (letterOf(text.front())) {
  case Letter::Small: return keywordOrName(text);
  case Letter::Capital: return TokenKind::CapitalName;
  default: return TokenKind::Invalid;
  }
}

void appendDocComment(const SourceFile &file, const Token *token, std::string &comment) {
  const llvm::StringRef gap = textOf(file, {token[-1].range.end, token->range.begin});
  Scanner(gap).skipGap([&](llvm::StringRef line) {
    const llvm::StringRef before = llvm::StringRef(gap.data(), line.data() - gap.data());
    const bool followsCode =
        token[-1].kind != TokenKind::Boundary && llvm::none_of(before, endsLine);
    if (followsCode || !line.consume_front("///") || startsWith(line, "/"))
      return;
    line.consume_front(" ");
    comment += line.rtrim();
    comment += '\n';
  });
}

} // namespace kc::ir
