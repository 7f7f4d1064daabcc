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

const Pattern *TreeBuilder::wildcard(Parts &parts) { return make(Pattern{.range = parts.range}); }

const Pattern *TreeBuilder::variablePattern(Parts &parts) {
  return make(Pattern{
      .kind = PatternKind::Variable, .range = parts.range, .name = {{}, binder(parts.first).name}});
}

const Pattern *TreeBuilder::literalPattern(Parts &parts) {
  return make(
      Pattern{.kind = PatternKind::Literal, .range = parts.range, .literal = parts.take<Expr>()});
}

const Pattern *TreeBuilder::tuplePattern(Parts &parts) {
  if (parts.size() == 1)
    return parts.take<Pattern>();
  if (parts.size() == 0)
    return make(
        Pattern{.kind = PatternKind::Literal, .range = parts.range, .literal = impliedUnit(parts)});
  return make(Pattern{
      .kind = PatternKind::Tuple, .range = parts.range, .parts = parts.takeAll<Pattern>(arena_)});
}

const Pattern *TreeBuilder::constructorPattern(Parts &parts) {
  return make(Pattern{.kind = PatternKind::Construct,
                      .range = parts.range,
                      .name = qualifiedName(parts.first, parts.take<Token>()),
                      .parts = parts.takeAll<Pattern>(arena_)});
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
  return make(pattern);
}

const Expr *TreeBuilder::number(Parts &parts) {
  const bool negative = parts.first->kind == TokenKind::Minus;
  return readNumber(textOf(parts.end[-1]), negative, placed(parts.range), arena_);
}

const Expr *TreeBuilder::string(Parts &parts) {
  return make(String{parts.range, readString(textOf(*parts.first), parts.range, arena_)});
}

const Expr *TreeBuilder::keyword(Parts &parts) {
  switch (parts.first->kind) {
  case TokenKind::Null: return make(Expr(ExprKind::Null, parts.range));
  case TokenKind::Break: return make(Expr(ExprKind::Break, parts.range));
  case TokenKind::Continue: return make(Expr(ExprKind::Continue, parts.range));
  default: return make(Bool{parts.range, parts.first->kind == TokenKind::True});
  }
}

const Expr *TreeBuilder::impliedUnit(Parts &parts) {
  return make(Expr(ExprKind::Unit, parts.first == parts.end ? parts.end[-1].range : parts.range));
}

const Expr *TreeBuilder::name(Parts &parts) {
  const Token *last = parts.size() == 0 ? parts.first : parts.take<Token>();
  Name node{parts.range, qualifiedName(parts.first, last)};
  if (last + 1 != parts.end)
    node.typeArguments = make(parts.takeAll<Type>(arena_));
  return make(node);
}

const Expr *TreeBuilder::construct(Parts &parts) {
  return make(Construct{parts.range, qualifiedName(parts.first, parts.take<Token>()),
                        parts.takeAll<Expr>(arena_)});
}

const Expr *TreeBuilder::record(Parts &parts) {
  const Type *type = parts.takeIf<Type>();
  if (!type) {
    const auto &name = parts.take<Expr>()->as<Name>();
    Type named{.kind = TypeKind::Named, .range = name.range, .name = name.name};
    if (name.typeArguments)
      named.arguments = *name.typeArguments;
    type = make(named);
  }
  const auto fields = arena_.array<FieldValue>(parts.size() / 2);
  for (FieldValue &field : fields)
    field = {identifier(parts.take<Token>()), parts.take<Expr>()};
  return make(Record{parts.range, type, fields});
}

const Expr *TreeBuilder::parenthesised(Parts &parts) {
  if (parts.size() == 0)
    return impliedUnit(parts);
  if (parts.runLength<Expr>() > 1)
    return make(Tuple{parts.range, parts.takeAll<Expr>(arena_)});
  const Expr *inner = parts.take<Expr>();
  const Type *type = parts.takeIf<Type>();
  return type ? make(Ascribe{parts.range, inner, type}) : inner;
}

const Expr *TreeBuilder::list(Parts &parts) {
  const Exprs elements = parts.takeAll<Expr>(arena_);
  if (const Token *count = parts.takeIf<Token>())
    return make(Repeat{parts.range, elements.front(), readLength(count)});
  switch (parts.first->kind) {
  case TokenKind::CreateL: return make(List{parts.range, ListKind::Stack, elements});
  case TokenKind::ICreateL: return make(List{parts.range, ListKind::Immutable, elements});
  case TokenKind::MallocL: return make(List{parts.range, ListKind::Heap, elements});
  default: return make(List{parts.range, ListKind::Array, elements});
  }
}

const Expr *TreeBuilder::call(Parts &parts) {
  return make(Call{parts.range, parts.take<Expr>(), parts.takeAll<Expr>(arena_)});
}

const Expr *TreeBuilder::index(Parts &parts) {
  const Expr *base = parts.take<Expr>();
  const Expr *position = parts.take<Expr>();
  if (const Expr *length = parts.takeIf<Expr>())
    return make(Span{parts.range, base, position, length});
  return make(Index{parts.range, base, position});
}

const Expr *TreeBuilder::field(Parts &parts) {
  const Expr *base = parts.take<Expr>();
  if (parts.first->kind == TokenKind::Arrow)
    base = make(Deref{parts.range, base});
  return make(Field{parts.range, base, identifier(parts.first + 1)});
}

const Expr *TreeBuilder::prefix(Parts &parts) {
  const Expr *operand = parts.take<Expr>();
  switch (parts.first->kind) {
  case TokenKind::Star: return make(Deref{parts.range, operand});
  case TokenKind::Ampersand: return make(AddressOf{parts.range, operand});
  case TokenKind::Minus: return make(Unary{parts.range, Operator::Negate, operand});
  case TokenKind::Bang: return make(Unary{parts.range, Operator::Not, operand});
  default: return make(Unary{parts.range, Operator::BitNot, operand});
  }
}

const Expr *TreeBuilder::cast(Parts &parts) {
  return make(Cast{parts.range, parts.take<Expr>(), parts.take<Type>()});
}

const Expr *TreeBuilder::binary(Operator op, Parts &parts) {
  return make(Binary{parts.range, op, parts.take<Expr>(), parts.take<Expr>()});
}

const Expr *TreeBuilder::assign(Parts &parts) {
  return make(Assign{parts.range, parts.take<Expr>(), parts.take<Expr>()});
}

const Expr *TreeBuilder::let(Parts &parts) {
  return make(Let{parts.range, parts.takeIf<Token>() != nullptr, parts.take<Pattern>(),
                  parts.takeIf<Type>(), parts.take<Expr>()});
}

const Expr *TreeBuilder::block(Parts &parts) {
  return make(Block{parts.range, parts.takeAll<Expr>(arena_)});
}

const Expr *TreeBuilder::conditional(Parts &parts) {
  const auto branches = arena_.array<Branch>(parts.size() / 2);
  for (Branch &branch : branches)
    branch = {parts.take<Expr>(), parts.take<Expr>()};
  return make(If{parts.range, branches, parts.takeIf<Expr>()});
}

const Expr *TreeBuilder::match(Parts &parts) {
  const Expr *subject = parts.take<Expr>();
  const auto arms = arena_.array<Arm>(parts.size() / 2);
  for (Arm &arm : arms)
    arm = {parts.take<Pattern>(), parts.take<Expr>()};
  return make(Match{parts.range, subject, arms});
}

const Expr *TreeBuilder::whileLoop(Parts &parts) {
  return make(
      While{parts.range, parts.take<Expr>(), parts.copyAll<Clause>(arena_), parts.take<Expr>()});
}

const Expr *TreeBuilder::forLoop(Parts &parts) {
  return make(For{parts.range, identifier(parts.first + 1), parts.take<Expr>(), parts.take<Expr>(),
                  parts.copyAll<Clause>(arena_), parts.take<Expr>()});
}

const Expr *TreeBuilder::statement(Parts &parts) {
  const Expr *operand = parts.take<Expr>();
  switch (parts.first->kind) {
  case TokenKind::Scope: return make(Scope{parts.range, operand});
  case TokenKind::Return: return make(Return{parts.range, operand});
  case TokenKind::Assert: return make(Assert{parts.range, operand});
  default: return make(Assume{parts.range, operand});
  }
}

const Expr *TreeBuilder::message(Parts &parts) {
  const llvm::StringRef text = parts.take<Expr>()->as<String>().bytes;
  if (parts.first->kind == TokenKind::Abort)
    return make(Abort{parts.range, text});
  return make(Comment{parts.range, text});
}

const Expr *TreeBuilder::lambda(Parts &parts) {
  return make(Lambda{parts.range, parts.copyAll<Parameter>(arena_), parts.take<Type>(),
                     parts.take<Expr>()});
}

const Expr *TreeBuilder::quantifier(Parts &parts) {
  return make(Quantifier{parts.range, parts.first->kind == TokenKind::Forall,
                         identifier(parts.first + 1), parts.take<Expr>(), parts.take<Expr>(),
                         parts.take<Expr>()});
}

} // namespace kc::ir
