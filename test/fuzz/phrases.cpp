#include "test/fuzz/phrases.h"

#include "ast/ir/lexer.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <random>

namespace kc::fuzz {
namespace {

using ir::Token;
using enum ir::TokenKind;
using Random = std::minstd_rand;

/// Both ends are included.
struct Phrase {
  const Token *first;
  const Token *last;
};

int nestingChange(const Token &token) {
  constexpr std::array openers{LeftParen, LeftBracket, LeftBrace, If, Match, Scope, Do};
  constexpr std::array closers{RightParen, RightBracket, RightBrace, End, Done};
  return int{llvm::is_contained(openers, token.kind)} -
         int{llvm::is_contained(closers, token.kind)};
}

/// Tokens of one class can stand for each other.
ir::TokenKind classOf(const Token &token) {
  return ir::isBetween(token.kind, Plus, Implies) ? Plus : token.kind;
}

bool separates(const Token &token) {
  constexpr std::array separators{Comma, Semicolon, In, Case, Elif};
  return token.atMargin || ir::isClauseKeyword(token.kind) ||
         llvm::is_contained(separators, token.kind);
}

/// JSON has no token that .ir lacks, so one lexer serves for both.
class Text {
public:
  explicit Text(llvm::StringRef text) : file_("", llvm::MemoryBuffer::getMemBufferCopy(text), 1) {
    ir::tokenize(file_, ir::contentsOf(file_), tokens_);
  }

  /// Short ones are the likeliest.
  std::optional<Phrase> pick(Random &random) const {
    const llvm::ArrayRef<Token> words = llvm::ArrayRef<Token>(tokens_).drop_front().drop_back();
    if (words.empty())
      return std::nullopt;
    const Token *first = &words[random() % words.size()];
    size_t extraParts = random() % (size_t{1} << random() % 6);
    int depth = 0;
    for (const Token *last = first; last != words.end() && depth >= 0; ++last) {
      depth += nestingChange(*last);
      if (depth == 0 && extraParts-- == 0)
        return Phrase{first, last};
    }
    return std::nullopt;
  }

  llvm::StringRef spelling(Phrase phrase) const {
    return ir::textOf(file_, {phrase.first->range.begin, phrase.last->range.end});
  }

  std::string replaced(Phrase phrase, llvm::StringRef replacement) const {
    const llvm::StringRef all = file_.text();
    return (all.take_front(phrase.first->range.begin - file_.base()) + replacement +
            all.drop_front(phrase.last->range.end - file_.base()))
        .str();
  }

private:
  SourceFile file_;
  ir::Tokens tokens_;
};

class Editor {
public:
  Editor(llvm::StringRef text, llvm::StringRef donor, unsigned seed)
      : text_(text), donor_(donor), random_(seed) {}

  std::string edit() {
    constexpr int attempts = 100;
    const auto how = std::array{&Editor::dropOrRepeat, &Editor::extremeNumber, &Editor::likePhrase,
                                &Editor::likePhrase}[random_() % 4];
    for (int i = 0; i < attempts; ++i)
      if (const std::optional<Phrase> phrase = text_.pick(random_))
        if (const std::optional<std::string> replacement = (this->*how)(*phrase))
          return text_.replaced(*phrase, *replacement);
    return {};
  }

private:
  /// Of one item of a list, with its separator.
  std::optional<std::string> dropOrRepeat(Phrase phrase) {
    if (!separates(*phrase.first) ||
        !(separates(phrase.last[1]) || nestingChange(phrase.last[1]) < 0))
      return std::nullopt;
    const llvm::StringRef item = text_.spelling(phrase);
    return random_() % 2 == 0 ? "" : (item + "\n" + item).str();
  }

  /// A power of two, or a neighbour of one. A suffix and quotes stay.
  std::optional<std::string> extremeNumber(Phrase phrase) {
    llvm::StringRef rest = text_.spelling(phrase);
    const std::string quote = rest.consume_front("\"") ? "\"" : "";
    uint64_t number = 0;
    if (phrase.first != phrase.last || rest.consumeInteger(0, number))
      return std::nullopt;
    constexpr std::array exponents{0, 1, 2, 3, 4, 5, 6, 7, 8, 15, 16, 28, 31, 32, 63};
    number = (uint64_t{1} << exponents[random_() % exponents.size()]) + random_() % 3 - 1;
    return quote + std::to_string(number) + rest.str();
  }

  std::optional<std::string> likePhrase(Phrase phrase) {
    constexpr int attempts = 200;
    for (int i = 0; i < attempts; ++i)
      if (const std::optional<Phrase> other = donor_.pick(random_); other && fits(phrase, *other))
        return donor_.spelling(*other).str();
    return std::nullopt;
  }

  bool fits(Phrase hole, Phrase filling) const {
    const llvm::StringRef old = text_.spelling(hole);
    const llvm::StringRef fresh = donor_.spelling(filling);
    if (old == fresh)
      return false;
    // In JSON, the first letter of a constructor tells an expression from a type or a pattern.
    if (hole.first->kind == LeftBracket && hole.first[1].kind == String)
      return old.take_front(3) == fresh.take_front(3) &&
             classOf(filling.last[1]) == classOf(hole.last[1]);
    return classOf(hole.first[-1]) == classOf(filling.first[-1]) &&
           classOf(hole.last[1]) == classOf(filling.last[1]);
  }

  Text text_;
  Text donor_;
  Random random_;
};

} // namespace

std::string editPhrase(llvm::StringRef text, llvm::StringRef donor, unsigned seed) {
  const std::string edited = Editor(text, donor, seed).edit();
  return edited.empty() ? text.str() : edited;
}

} // namespace kc::fuzz
