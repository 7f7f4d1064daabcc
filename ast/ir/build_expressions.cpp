// The actions for patterns and expressions.
#include "ast/ir/literals.h"
#include "ast/ir/syntax_error.h"
#include "ast/ir/tree_builder.h"

namespace kc::ir {

using namespace surface;

Identifier TreeBuilder::binder(const Token *token) {
  breakIsBound_ |= token->kind == TokenKind::Break;
  continueIsBound_ |= token->kind == TokenKind::Continue;
  return identifier(token);
}

bool TreeBuilder::isJump(const Token *token) const {
  const bool isUnbound = (token->kind == TokenKind::Break && !breakIsBound_) ||
                         (token->kind == TokenKind::Continue && !continueIsBound_);
  return isUnbound && loops > 0 && token[1].kind != TokenKind::LeftParen;
}

const Pattern *TreeBuilder::wildcard(Parts &parts) {
  return new (arena_) Pattern{.range = parts.range};
}

const Pattern *TreeBuilder::variablePattern(Parts &parts) {
  return new (arena_) Pattern{
      .kind = PatternKind::Variable, .range = parts.range, .name = {{}, binder(parts.first).name}};
}

const Pattern *TreeBuilder::literalPattern(Parts &parts) {
  return new (arena_)
      Pattern{.kind = PatternKind::Literal, .range = parts.range, .literal = parts.take<Expr>()};
}

const Pattern *TreeBuilder::tuplePattern(Parts &parts) {
  if (parts.size() == 1)
    return parts.take<Pattern>();
  if (parts.size() == 0)
    return new (arena_)
        Pattern{.kind = PatternKind::Literal, .range = parts.range, .literal = impliedUnit(parts)};
  return new (arena_) Pattern{
      .kind = PatternKind::Tuple, .range = parts.range, .parts = parts.takeAll<Pattern>(arena_)};
}

const Pattern *TreeBuilder::constructorPattern(Parts &parts) {
  return new (arena_) Pattern{.kind = PatternKind::Construct,
                              .range = parts.range,
                              .name = qualifiedName(parts.first, parts.take<Token>()),
                              .parts = parts.takeAll<Pattern>(arena_)};
}

const Pattern *TreeBuilder::recordPattern(Parts &parts) {
  Pattern pattern{.kind = PatternKind::Record, .range = parts.range};
  if (parts.first->kind != TokenKind::Underscore)
    pattern.name = qualifiedName(parts.first, parts.take<Token>());
  const auto fields = arena_.array<Identifier>(parts.size() / 2);
  const auto patterns = arena_.array<const Pattern *>(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i] = identifier(parts.take<Token>());
    patterns[i] = parts.take<Pattern>();
  }
  pattern.fields = fields.data();
  pattern.parts = patterns;
  return new (arena_) Pattern(pattern);
}

const Expr *TreeBuilder::number(Parts &parts) {
  const bool negative = parts.first->kind == TokenKind::Minus;
  return readNumber(textOf(parts.end[-1]), negative, parts.range, arena_);
}

const Expr *TreeBuilder::string(Parts &parts) {
  return new (arena_) String{parts.range, readString(textOf(*parts.first), parts.range, arena_)};
}

const Expr *TreeBuilder::keyword(Parts &parts) {
  switch (parts.first->kind) {
  case TokenKind::Null: return new (arena_) Expr(ExprKind::Null, parts.range);
  case TokenKind::Break: return new (arena_) Expr(ExprKind::Break, parts.range);
  case TokenKind::Continue: return new (arena_) Expr(ExprKind::Continue, parts.range);
  default: return new (arena_) Bool{parts.range, parts.first->kind == TokenKind::True};
  }
}

const Expr *TreeBuilder::impliedUnit(Parts &parts) {
  return new (arena_)
      Expr(ExprKind::Unit, parts.first == parts.end ? parts.end[-1].range : parts.range);
}

const Expr *TreeBuilder::name(Parts &parts) {
  const Token *last = parts.take<Token>();
  auto *node = new (arena_) Name{parts.range, qualifiedName(parts.first, last)};
  if (last + 1 != parts.end)
    node->typeArguments = new (arena_) auto(parts.takeAll<Type>(arena_));
  return node;
}

const Expr *TreeBuilder::plainName(Parts &parts) {
  return new (arena_) Name{parts.range, {{}, symbols_.intern(textOf(*parts.first))}};
}

const Expr *TreeBuilder::construct(Parts &parts) {
  return new (arena_) Construct{parts.range, qualifiedName(parts.first, parts.take<Token>()),
                                parts.takeAll<Expr>(arena_)};
}

const Expr *TreeBuilder::record(Parts &parts) {
  const Type *type = parts.takeIf<Type>();
  if (!type) {
    const auto &name = parts.take<Expr>()->as<Name>();
    Type named{.kind = TypeKind::Named, .range = name.range, .name = name.name};
    if (name.typeArguments)
      named.arguments = *name.typeArguments;
    type = new (arena_) Type(named);
  }
  const auto fields = arena_.array<FieldValue>(parts.size() / 2);
  for (FieldValue &field : fields)
    field = {identifier(parts.take<Token>()), parts.take<Expr>()};
  return new (arena_) Record{parts.range, type, fields};
}

const Expr *TreeBuilder::parenthesised(Parts &parts) {
  if (parts.size() == 0)
    return impliedUnit(parts);
  if (parts.runLength<Expr>() > 1)
    return new (arena_) Tuple{parts.range, parts.takeAll<Expr>(arena_)};
  const Expr *inner = parts.take<Expr>();
  const Type *type = parts.takeIf<Type>();
  return type ? new (arena_) Ascribe{parts.range, inner, type} : inner;
}

const Expr *TreeBuilder::list(Parts &parts) {
  const Exprs elements = parts.takeAll<Expr>(arena_);
  if (const Token *count = parts.takeIf<Token>())
    return new (arena_) Repeat{parts.range, elements.front(), readLength(count)};
  switch (parts.first->kind) {
  case TokenKind::CreateL: return new (arena_) List{parts.range, ListKind::Stack, elements};
  case TokenKind::ICreateL: return new (arena_) List{parts.range, ListKind::Immutable, elements};
  case TokenKind::MallocL: return new (arena_) List{parts.range, ListKind::Heap, elements};
  default: return new (arena_) List{parts.range, ListKind::Array, elements};
  }
}

const Expr *TreeBuilder::call(Parts &parts) {
  return new (arena_) Call{parts.range, parts.take<Expr>(), parts.takeAll<Expr>(arena_)};
}

const Expr *TreeBuilder::index(Parts &parts) {
  const Expr *base = parts.take<Expr>();
  const Expr *position = parts.take<Expr>();
  if (const Expr *length = parts.takeIf<Expr>())
    return new (arena_) Span{parts.range, base, position, length};
  return new (arena_) Index{parts.range, base, position};
}

const Expr *TreeBuilder::field(Parts &parts) {
  const Expr *base = parts.take<Expr>();
  if (parts.first->kind == TokenKind::Arrow)
    base = new (arena_) Deref{parts.range, base};
  return new (arena_) Field{parts.range, base, identifier(parts.first + 1)};
}

const Expr *TreeBuilder::prefix(Parts &parts) {
  const Expr *operand = parts.take<Expr>();
  switch (parts.first->kind) {
  case TokenKind::Star: return new (arena_) Deref{parts.range, operand};
  case TokenKind::Ampersand: return new (arena_) AddressOf{parts.range, operand};
  case TokenKind::Minus: return new (arena_) Unary{parts.range, Operator::Negate, operand};
  case TokenKind::Bang: return new (arena_) Unary{parts.range, Operator::Not, operand};
  default: return new (arena_) Unary{parts.range, Operator::BitNot, operand};
  }
}

const Expr *TreeBuilder::cast(Parts &parts) {
  return new (arena_) Cast{parts.range, parts.take<Expr>(), parts.take<Type>()};
}

const Expr *TreeBuilder::binary(Operator op, Parts &parts) {
  return new (arena_) Binary{parts.range, op, parts.take<Expr>(), parts.take<Expr>()};
}

const Expr *TreeBuilder::assign(Parts &parts) {
  return new (arena_) Assign{parts.range, parts.take<Expr>(), parts.take<Expr>()};
}

const Expr *TreeBuilder::let(Parts &parts) {
  return new (arena_) Let{parts.range, parts.takeIf<Token>() != nullptr, parts.take<Pattern>(),
                          parts.takeIf<Type>(), parts.take<Expr>()};
}

const Expr *TreeBuilder::block(Parts &parts) {
  return new (arena_) Block{parts.range, parts.takeAll<Expr>(arena_)};
}

const Expr *TreeBuilder::conditional(Parts &parts) {
  const auto branches = arena_.array<Branch>(parts.size() / 2);
  for (Branch &branch : branches)
    branch = {parts.take<Expr>(), parts.take<Expr>()};
  return new (arena_) If{parts.range, branches, parts.takeIf<Expr>()};
}

const Expr *TreeBuilder::match(Parts &parts) {
  const Expr *subject = parts.take<Expr>();
  const auto arms = arena_.array<Arm>(parts.size() / 2);
  for (Arm &arm : arms)
    arm = {parts.take<Pattern>(), parts.take<Expr>()};
  return new (arena_) Match{parts.range, subject, arms};
}

const Expr *TreeBuilder::whileLoop(Parts &parts) {
  return new (arena_)
      While{parts.range, parts.take<Expr>(), parts.copyAll<Clause>(arena_), parts.take<Expr>()};
}

const Expr *TreeBuilder::forLoop(Parts &parts) {
  return new (arena_) For{parts.range,        identifier(parts.first + 1),   parts.take<Expr>(),
                          parts.take<Expr>(), parts.copyAll<Clause>(arena_), parts.take<Expr>()};
}

const Expr *TreeBuilder::statement(Parts &parts) {
  const Expr *operand = parts.take<Expr>();
  switch (parts.first->kind) {
  case TokenKind::Scope: return new (arena_) Scope{parts.range, operand};
  case TokenKind::Return: return new (arena_) Return{parts.range, operand};
  case TokenKind::Assert: return new (arena_) Assert{parts.range, operand};
  default: return new (arena_) Assume{parts.range, operand};
  }
}

const Expr *TreeBuilder::message(Parts &parts) {
  const llvm::StringRef text = parts.take<Expr>()->as<String>().bytes;
  if (parts.first->kind == TokenKind::Abort)
    return new (arena_) Abort{parts.range, text};
  return new (arena_) Comment{parts.range, text};
}

const Expr *TreeBuilder::lambda(Parts &parts) {
  return new (arena_)
      Lambda{parts.range, parts.copyAll<Parameter>(arena_), parts.take<Type>(), parts.take<Expr>()};
}

const Expr *TreeBuilder::quantifier(Parts &parts) {
  return new (arena_) Quantifier{parts.range,
                                 parts.first->kind == TokenKind::Forall,
                                 identifier(parts.first + 1),
                                 parts.take<Expr>(),
                                 parts.take<Expr>(),
                                 parts.take<Expr>()};
}

} // namespace kc::ir
