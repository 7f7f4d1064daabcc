// The actions for names, types and declarations.
#include "ast/ir/literals.h"
#include "ast/ir/syntax_error.h"
#include "ast/ir/tree_builder.h"
#include "ast/ir/vocabulary.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>

namespace kc::ir {

using namespace surface;

namespace {

DeclKind kindOfDeclaration(TokenKind keyword, bool hasParameters) {
  switch (keyword) {
  case TokenKind::Type: return DeclKind::Opaque;
  case TokenKind::Let: return DeclKind::Global;
  case TokenKind::Fn: return DeclKind::Function;
  case TokenKind::Spec: return DeclKind::Spec;
  case TokenKind::Val: return hasParameters ? DeclKind::ExternalFunction : DeclKind::ExternalValue;
  default: return hasParameters ? DeclKind::Contract : DeclKind::ImmutableContract;
  }
}

std::string unknownAttribute(std::string_view name) {
  constexpr unsigned mostEdits = 2;
  std::string message = fmt::format("unknown attribute '@{}'", name);
  if (name == "extracted")
    return "'@extracted' stands only before 'module'";
  for (unsigned i = 0; i <= static_cast<unsigned>(AttributeKind::CallingConvention); ++i) {
    const std::string_view known = nameOf(static_cast<AttributeKind>(i));
    if (llvm::StringRef(known).edit_distance(name, true, mostEdits) <= mostEdits)
      return fmt::format("{}; did you mean '@{}'?", message, known);
  }
  return message;
}

} // namespace

Symbol TreeBuilder::symbolOf(const Token &token) {
  const llvm::StringRef text = textOf(token);
  return text.back() == '`' ? unquote(token) : symbols_.intern(text);
}

Symbol TreeBuilder::unquote(const Token &token) {
  const llvm::StringRef quoted = textOf(token).ltrim('#').drop_front().drop_back();
  if (quoted.empty())
    refuse(token.range, "a name cannot be empty");
  llvm::SmallString<64> text;
  for (size_t i = 0; i < quoted.size(); i += quoted[i] == '`' ? 2 : 1)
    text += quoted[i];
  return symbols_.intern(text);
}

Symbol TreeBuilder::modulePath(const Token *first, const Token *last) {
  llvm::SmallString<64> path = symbolOf(*first).str();
  while (first != last) {
    first += 2;
    path += '.';
    path += symbolOf(*first).str();
  }
  return symbols_.intern(path);
}

QualifiedName TreeBuilder::qualifiedName(const Token *first, const Token *last) {
  return {first == last ? Symbol() : modulePath(first, last - 2), symbolOf(*last)};
}

uint64_t TreeBuilder::readLength(const Token *token) {
  const auto *length = readNumber(textOf(*token), false, token->range, arena_)->dynCast<Integer>();
  if (!length)
    refuse(token->range, "an array's length is a whole number");
  return length->high == 0 ? length->low : UINT64_MAX;
}

/// Turns a type that is named like a built-in one into it, and checks its arguments.
bool TreeBuilder::readBuiltInType(Type &type, std::string_view name, const Token *length) {
  const std::optional<Type> builtIn = builtInTypeNamed(name);
  const bool takesElement =
      builtIn && (builtIn->kind == TypeKind::Pointer || builtIn->kind == TypeKind::Array);
  // A program may have a type of its own called `buf` or `array`.
  if (!builtIn || (takesElement && type.arguments.empty()))
    return false;
  const bool isArray = builtIn->kind == TypeKind::Array;
  if (type.arguments.size() != (takesElement ? 1 : 0) || (length != nullptr) != isArray)
    refuse(type.range, isArray        ? "an array type is written 'array<t, 16>'"
                       : takesElement ? fmt::format("a pointer type is written '{}<t>'", name)
                                      : fmt::format("'{}' takes no type arguments", name));
  type.kind = builtIn->kind;
  type.scalar = builtIn->scalar;
  type.pointer = builtIn->pointer;
  type.length = length ? readLength(length) : 0;
  return true;
}

const Type *TreeBuilder::namedType(Parts &parts) {
  const Token *last = parts.take<Token>();
  Type type{.kind = TypeKind::Named, .range = parts.range};
  type.arguments = parts.takeAll<Type>(arena_);
  const Token *length = parts.takeIf<Token>();
  if (parts.size() == 0 && last == parts.first && readBuiltInType(type, textOf(*last), length))
    return new (arena_) Type(type);
  if (length)
    refuse(length->range, "expected a type; only 'array<t, 16>' takes a number");
  type.name = qualifiedName(parts.first, last);
  return new (arena_) Type(type);
}

const Type *TreeBuilder::inferredType(Parts &parts) {
  return new (arena_) Type{.kind = TypeKind::Inferred, .range = parts.range};
}

const Type *TreeBuilder::tupleType(Parts &parts) {
  if (parts.size() == 1)
    return parts.take<Type>();
  return new (arena_) Type{.kind = parts.size() == 0 ? TypeKind::Unit : TypeKind::Tuple,
                           .range = parts.range,
                           .arguments = parts.takeAll<Type>(arena_)};
}

const Type *TreeBuilder::functionType(Parts &parts) {
  return new (arena_) Type{
      .kind = TypeKind::Function, .range = parts.range, .arguments = parts.takeAll<Type>(arena_)};
}

const Parameter *TreeBuilder::parameter(Parts &parts) {
  const Identifier name = binder(parts.first);
  return new (arena_) Parameter{name.name, name.range, parts.takeIf<Type>()};
}

const Clause *TreeBuilder::clause(Parts &parts) {
  return new (arena_)
      Clause{clauseKindOf(parts.first->kind), parts.range, parts.takeAll<Expr>(arena_)};
}

const FieldDecl *TreeBuilder::fieldDeclaration(Parts &parts) {
  const Token *name = parts.take<Token>();
  return new (arena_)
      FieldDecl{symbolOf(*name), name->range, parts.take<Type>(), name != parts.first};
}

const CaseDecl *TreeBuilder::caseDeclaration(Parts &parts) {
  return new (arena_)
      CaseDecl{symbolOf(*parts.first), parts.first->range, parts.copyAll<FieldDecl>(arena_)};
}

const Attribute *TreeBuilder::attribute(Parts &parts) {
  const std::string_view name = textOf(parts.first[1]);
  const std::optional<AttributeKind> kind = attributeNamed(name);
  if (!kind)
    refuse(parts.range, unknownAttribute(name));
  const Expr *text = parts.takeIf<Expr>();
  if (text && !takesText(*kind))
    refuse(text->range, fmt::format("'@{}' takes no text", name));
  if (!text && takesText(*kind) && *kind != AttributeKind::Const)
    refuse(parts.range, fmt::format("'@{0}' takes a text, as in @{0}(\"...\")", name));
  return new (arena_) Attribute{*kind, parts.range, text ? text->as<String>().bytes : ""};
}

void TreeBuilder::module(Parts &parts) {
  const Token *first = parts.take<Token>();
  modules.push_back({.name = modulePath(first, parts.end - 1),
                     .range = {first->range.begin, parts.range.end},
                     .extracted = parts.first->kind == TokenKind::At});
}

void TreeBuilder::marks(Parts &parts) {
  breakIsBound_ = continueIsBound_ = false;
  std::string comment;
  for (const Token *token = parts.first; token <= parts.end; ++token)
    appendDocComment(file, token, comment);
  marks_ = {.range = {parts.first->range.begin, parts.first->range.end}};
  if (!comment.empty())
    marks_.comment = arena_.save(llvm::StringRef(comment).drop_back());

  llvm::SmallVector<Attribute> attributes;
  while (parts.size() > 0)
    if (parts.takeIf<Token>())
      marks_.placement.visibility = Visibility::Private;
    else
      attributes.push_back(*parts.take<Attribute>());
  marks_.attributes.all = arena_.copy(attributes);
}

void TreeBuilder::signature(Parts &parts) {
  Decl &decl = *arena_.make<Decl>(Decl{marks_});
  const Token *name = parts.take<Token>();
  decl.name = {modules.back().name, symbolOf(*name)};
  decl.nameRange = name->range;
  decl.range.end = parts.range.end;
  decl.isMutable = name[-1].kind == TokenKind::Mutable;
  decl.incomplete = true;

  llvm::SmallVector<Identifier> typeParameters;
  bool hasParameters = false;
  while (const Token *token = parts.takeIf<Token>())
    if (token->kind == TokenKind::LeftParen)
      hasParameters = true;
    else
      typeParameters.push_back(identifier(token));
  decl.kind = kindOfDeclaration(parts.first->kind, hasParameters);
  decl.typeParameters = arena_.copy(typeParameters);
  decl.parameters = parts.copyAll<Parameter>(arena_);
  decl.type = parts.takeIf<Type>();
  modules.back().decls.push_back(open_ = &decl);
}

void TreeBuilder::typeDefinition(Parts &parts) {
  if (parts.first[1].kind == TokenKind::LeftBrace) {
    open_->kind = DeclKind::Record;
    open_->cases = *new (arena_) CaseDecl{{}, open_->nameRange, parts.copyAll<FieldDecl>(arena_)};
  } else if (parts.nextIs<Type>()) {
    open_->kind = DeclKind::Alias;
    open_->type = parts.take<Type>();
  } else {
    open_->kind = DeclKind::Variant;
    open_->cases = parts.copyAll<CaseDecl>(arena_);
  }
}

void TreeBuilder::definition(Parts &parts) {
  open_->clauses = parts.copyAll<Clause>(arena_);
  open_->body = parts.takeIf<Expr>();
  open_->range.end = parts.range.end;
  open_->incomplete = false;
  open_ = nullptr;
}

void TreeBuilder::abandonDeclaration(uint32_t end) {
  if (open_)
    open_->range.end = end;
  open_ = nullptr;
  values.clear();
  nesting = loops = 0;
}

} // namespace kc::ir
