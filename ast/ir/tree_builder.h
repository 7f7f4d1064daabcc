// The grammar's actions. Each takes the parts that one production of grammar.cpp matched, and
// gives its node of the surface tree.
#pragma once

#include "ast/ir/lexer.h"
#include "ast/ir/value_stack.h"

namespace kc::ir {

class TreeBuilder {
public:
  using Expr = surface::Expr;
  using Type = surface::Type;
  using Pattern = surface::Pattern;

  TreeBuilder(const SourceFile &file, SymbolTable &symbols, Arena &arena)
      : file(file), symbols_(symbols), arena_(arena) {}

  // Types.
  const Type *namedType(Parts &);
  const Type *inferredType(Parts &);
  const Type *tupleType(Parts &);
  const Type *functionType(Parts &);

  // Patterns.
  const Pattern *wildcard(Parts &);
  const Pattern *variablePattern(Parts &);
  const Pattern *literalPattern(Parts &);
  const Pattern *tuplePattern(Parts &);
  const Pattern *constructorPattern(Parts &);
  const Pattern *recordPattern(Parts &);

  // Expressions.
  const Expr *number(Parts &);
  const Expr *string(Parts &);
  /// `true`, `false`, `null`, `break` or `continue`.
  const Expr *keyword(Parts &);
  const Expr *impliedUnit(Parts &);
  const Expr *name(Parts &);
  const Expr *plainName(Parts &);
  const Expr *construct(Parts &);
  const Expr *record(Parts &);
  const Expr *parenthesised(Parts &);
  const Expr *list(Parts &);
  const Expr *call(Parts &);
  const Expr *index(Parts &);
  const Expr *field(Parts &);
  const Expr *prefix(Parts &);
  const Expr *cast(Parts &);
  const Expr *binary(Operator op, Parts &);
  const Expr *assign(Parts &);
  const Expr *let(Parts &);
  const Expr *block(Parts &);
  const Expr *conditional(Parts &);
  const Expr *match(Parts &);
  const Expr *whileLoop(Parts &);
  const Expr *forLoop(Parts &);
  /// `scope`, `return`, `assert` or `assume`, with its operand.
  const Expr *statement(Parts &);
  /// `abort` or `comment`, with its text.
  const Expr *message(Parts &);
  const Expr *lambda(Parts &);
  const Expr *quantifier(Parts &);

  // Parts of declarations.
  const surface::Parameter *parameter(Parts &);
  const surface::Clause *clause(Parts &);
  const surface::FieldDecl *fieldDeclaration(Parts &);
  const surface::CaseDecl *caseDeclaration(Parts &);
  const Attribute *attribute(Parts &);

  // Declarations. One joins `modules` as soon as its signature is read, and stays incomplete until
  // its definition is.
  void module(Parts &);
  void marks(Parts &);
  void signature(Parts &);
  void typeDefinition(Parts &);
  void definition(Parts &);

  Range placed(Range range) const { return place.known() ? place : range; }
  /// Whether `break` or `continue` is a jump here, rather than a name.
  bool isJump(const Token *token) const;
  /// Forgets what a syntax error left half done.
  void abandonDeclaration(uint32_t end);

  const SourceFile &file;
  /// If known, the range of every node, for text that is embedded in a .krml.
  Range place;
  /// The first has no name, and holds whatever came before any `module`.
  std::vector<surface::Module> modules{1};
  ValueStack values;
  /// How many `nested` and `loopBody` productions are open.
  unsigned nesting = 0;
  unsigned loops = 0;

private:
  llvm::StringRef textOf(const Token &token) const { return ir::textOf(file, token.range); }
  Symbol symbolOf(const Token &token);
  Symbol unquote(const Token &token);
  surface::Identifier identifier(const Token *token) {
    return {symbolOf(*token), placed(token->range)};
  }
  /// The name of a new local.
  surface::Identifier binder(const Token *token);
  /// The words from `first` to `last`, with their dots.
  Symbol modulePath(const Token *first, const Token *last);
  QualifiedName qualifiedName(const Token *first, const Token *last);
  uint64_t readLength(const Token *token);
  bool readBuiltInType(Type &type, std::string_view name, const Token *length);

  SymbolCache symbols_;
  Arena &arena_;
  /// The declaration being read: first its marks alone, then the node in `modules`.
  Declaration marks_;
  surface::Decl *open_ = nullptr;
  bool breakIsBound_ = false;
  bool continueIsBound_ = false;
};

} // namespace kc::ir
