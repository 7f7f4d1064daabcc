// Semantic highlighting.
#include "ast/ir/vocabulary.h"
#include "driver/lsp/features.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::lsp {

using ir::Token;
using ir::TokenKind;

namespace {

// clang-format off
enum class Colour : uint8_t {
  Namespace, Type, EnumMember, Function, Parameter, Variable, Property, Keyword, Number, String,
  Comment, Decorator,
};
constexpr EnumNames<Colour, Colour::Decorator> colourNames{{
  "namespace", "type", "enumMember", "function", "parameter", "variable", "property", "keyword",
  "number", "string", "comment", "decorator"}};
// clang-format on

constexpr unsigned declarationModifier = 1;
constexpr unsigned defaultLibraryModifier = 2;

Colour colourOf(const Reference &reference) {
  switch (reference.kind) {
  case Reference::Kind::Local: return Colour::Variable;
  case Reference::Kind::Parameter: return Colour::Parameter;
  case Reference::Kind::Field: return Colour::Property;
  case Reference::Kind::Constructor: return Colour::EnumMember;
  default: break;
  }
  if (!reference.decl)
    return Colour::Function;
  if (isType(reference.decl->kind))
    return Colour::Type;
  return namesValue(reference.decl->kind) ? Colour::Variable : Colour::Function;
}

/// For a token that names nothing that typing knows.
std::optional<Colour> colourOf(const Token *token, llvm::StringRef text) {
  if (token->kind == TokenKind::At || (token[-1].kind == TokenKind::At && isWord(token->kind)))
    return Colour::Decorator;
  if (isKeyword(token->kind))
    return Colour::Keyword;
  switch (token->kind) {
  case TokenKind::Number: return Colour::Number;
  case TokenKind::String: return Colour::String;
  case TokenKind::CapitalName: return Colour::Namespace;
  case TokenKind::Name:
    if (ir::builtInTypeNamed(text))
      return Colour::Type;
    return token[1].kind == TokenKind::LeftParen ? std::optional(Colour::Function) : std::nullopt;
  default: return std::nullopt;
  }
}

/// Encodes each token relative to the one before it.
class TokenEncoder {
public:
  explicit TokenEncoder(Snapshot &snapshot) : snapshot_(snapshot) {}

  void add(Range range, Colour colour, unsigned modifiers = 0) {
    const Position start = snapshot_.positionOf(range.begin);
    data.push_back(start.line - last_.line);
    data.push_back(start.character - (start.line == last_.line ? last_.character : 0));
    data.push_back(snapshot_.positionOf(range.end).character - start.character);
    data.push_back(static_cast<unsigned>(colour));
    data.push_back(modifiers);
    last_ = start;
  }

  /// Whatever is not blank between two tokens is a comment. No token may span lines.
  void addComments(const SourceFile &source, Range gap) {
    const llvm::StringRef text = ir::textOf(source, gap);
    for (llvm::StringRef rest = text.ltrim(); !rest.empty(); rest = rest.ltrim()) {
      const llvm::StringRef line = rest.take_front(rest.find_first_of("\r\n")).rtrim();
      const auto begin = gap.begin + static_cast<uint32_t>(line.data() - text.data());
      add({begin, begin + static_cast<uint32_t>(line.size())}, Colour::Comment);
      rest = rest.drop_front(line.size());
    }
  }

  Json data = Json::array();

private:
  Snapshot &snapshot_;
  Position last_;
};

} // namespace

Json semanticTokensLegend() {
  return Json::object(
      {{"tokenTypes", jsonArray(colourNames.names, [](std::string_view name) { return name; })},
       {"tokenModifiers", Json::array({"declaration", "defaultLibrary"})}});
}

Json semanticTokens(Snapshot &snapshot, const SourceFile &source) {
  TokenEncoder encoder(snapshot);
  const std::vector<const Reference *> all = snapshot.referencesIn(ir::contentsOf(source));
  llvm::ArrayRef<const Reference *> references = all;
  for (const Token &token : snapshot.tokensOf(source).drop_front()) {
    encoder.addComments(source, {(&token)[-1].range.end, token.range.begin});
    if (token.kind == TokenKind::Boundary)
      break;
    references = references.drop_while(
        [&](const Reference *reference) { return reference->range.begin < token.range.begin; });
    if (!references.empty() && references.front()->range == token.range) {
      const Reference &reference = *references.front();
      encoder.add(token.range, colourOf(reference),
                  (reference.definition == token.range ? declarationModifier : 0) |
                      (reference.kind == Reference::Kind::Builtin ? defaultLibraryModifier : 0));
    } else if (const auto colour = colourOf(&token, ir::textOf(source, token.range))) {
      encoder.add(token.range, *colour);
    }
  }
  return Json::object({{"data", std::move(encoder.data)}});
}

} // namespace kc::lsp
