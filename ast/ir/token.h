// The words and marks of .ir text.
#pragma once

#include "ast/support/enum_names.h"
#include "ast/support/source.h"

namespace kc::ir {

// clang-format off
enum class TokenKind : uint8_t {
  /// Text that is no token: a stray character, or an unclosed comment, string or backquote.
  Invalid,
  /// Stands before the first token and after the last, so that neighbours always exist.
  Boundary,
  Number, String,
  /// Starts with a capital, or is written #`text`.
  CapitalName,
  Name, QuotedName,
  // Keywords only where the grammar expects them, and names everywhere else.
  Module, Private, Type, Fn, Val, Spec, Contract,
  Requires, Ensures, Modifies, Frees, Separate, Decreases, Invariant,
  None, Immutable, Mutable, Abort, Comment, Break, Continue, Forall, Exists, Fun,
  CreateL, ICreateL, MallocL,
  // Reserved, except as the name of a field or after a module's.
  Let, In, If, Then, Elif, Else, End, Match, With, Case, While, For, Do, Done, Scope,
  Return, Assert, Assume, As, True, False, Null,
  Underscore,
  LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace,
  Comma, Semicolon, Colon, DoubleColon, Dot, DoubleDot, At, Equal, Arrow, FatArrow, LeftArrow,
  Bang, Tilde,
  // Binary operators. `>>` and `>=` are two tokens each, since `>` also closes type arguments.
  Plus, Minus, Star, Slash, Percent, PlusPercent, MinusPercent, StarPercent,
  Ampersand, Bar, Caret, DoubleLess, DoubleEqual, BangEqual, Less, LessEqual, Greater,
  DoubleAmpersand, DoubleBar, Implies,
};

constexpr EnumNames<TokenKind, TokenKind::Implies> tokenSpellings{{
  "", "the end of the file", "a number", "a string", "a constructor", "a name", "a quoted name",
  "module", "private", "type", "fn", "val", "spec", "contract",
  "requires", "ensures", "modifies", "frees", "separate", "decreases", "invariant",
  "none", "immutable", "mutable", "abort", "comment", "break", "continue", "forall", "exists",
  "fun", "createL", "icreateL", "mallocL",
  "let", "in", "if", "then", "elif", "else", "end", "match", "with", "case", "while", "for", "do",
  "done", "scope", "return", "assert", "assume", "as", "true", "false", "null",
  "_", "(", ")", "[", "]", "{", "}", ",", ";", ":", "::", ".", "..", "@", "=", "->", "=>", "<-",
  "!", "~", "+", "-", "*", "/", "%", "+%", "-%", "*%", "&", "|", "^", "<<", "==", "!=", "<", "<=",
  ">", "&&", "||", "==>"}};
// clang-format on

constexpr bool isBetween(TokenKind kind, TokenKind first, TokenKind last) {
  return first <= kind && kind <= last;
}
/// Can name a variable, a function or a type.
constexpr bool isName(TokenKind kind) {
  return isBetween(kind, TokenKind::Name, TokenKind::MallocL);
}
constexpr bool isKeyword(TokenKind kind) {
  return isBetween(kind, TokenKind::Module, TokenKind::Null);
}
constexpr bool isReserved(TokenKind kind) {
  return isBetween(kind, TokenKind::Let, TokenKind::Null);
}
constexpr bool isWord(TokenKind kind) {
  return isBetween(kind, TokenKind::CapitalName, TokenKind::Null);
}
constexpr bool isClauseKeyword(TokenKind kind) {
  return isBetween(kind, TokenKind::Requires, TokenKind::Invariant);
}

struct Token {
  Range range;
  TokenKind kind = TokenKind::Boundary;
  /// In the first column of its line.
  bool atMargin = false;
};

/// The `A` of `A.B.name`; `name` itself where no module stands before it.
constexpr const Token *startOfPath(const Token *name) {
  while (name[-1].kind == TokenKind::Dot && name[-2].kind == TokenKind::CapitalName)
    name -= 2;
  return name;
}

/// Whether a declaration plainly starts here, even where an expression could go on. A `let` can
/// start either, and so does not count.
constexpr bool startsDeclaration(const Token *token) {
  if (!isBetween(token->kind, TokenKind::Module, TokenKind::Contract))
    return token->kind == TokenKind::At;
  const TokenKind next = token[1].kind;
  if (next == TokenKind::Name || next == TokenKind::QuotedName || next == TokenKind::CapitalName)
    return true;
  const bool continuesHead = isName(next) || next == TokenKind::Let || next == TokenKind::At;
  return token->atMargin && !token[1].atMargin && continuesHead;
}

} // namespace kc::ir
