// The grammar of .ir, in Boost.Spirit X3; docs/language.md explains it. This is the only file that
// includes X3.
//
// `a >> b` may fail and let the next alternative try; `a > b` commits, so that a missing `b` is an
// error in `b`'s name. Each production commits within its first few tokens, so parsing is linear.
#include "ast/ir/grammar.h"

#include "ast/ir/combinators.h"

#include <boost/spirit/home/x3.hpp>

namespace kc::ir {
namespace grammar {

using namespace combinators;
using Tree = TreeBuilder;
using Kind = TokenKind;

// What is decided by looking ahead.

bool isDeclaration(Cursor at, const Tree &) { return startsDeclaration(at); }
bool isJump(Cursor at, const Tree &tree) { return tree.isJump(at); }
bool isExtracted(Cursor at, const Tree &tree) {
  return textOf(tree.file, at->range) == "extracted";
}

/// Most operands are a name that is no keyword, and that no `::<` or `{` follows.
bool isPlainName(Cursor at, const Tree &) {
  return at->kind == Kind::Name && at[1].kind != Kind::DoubleColon && at[1].kind != Kind::LeftBrace;
}

/// Most indices and arguments are one token, which need not pass through every level.
bool isLoneOperand(Cursor at, const Tree &) {
  return (at->kind == Kind::Name || at->kind == Kind::Number) &&
         (at[1].kind == Kind::RightBracket || at[1].kind == Kind::Comma ||
          at[1].kind == Kind::RightParen);
}

bool isSuffix(Cursor at, const Tree &) {
  return at->kind == Kind::LeftBracket || at->kind == Kind::LeftParen || at->kind == Kind::Dot ||
         at->kind == Kind::Arrow;
}

/// In `x as t < y`, the `<` compares, unless what follows it can only be type arguments.
bool isComparisonAfterType(Cursor at, const Tree &tree) {
  if (at->kind != Kind::Less)
    return false;
  if (scalarNamed(textOf(tree.file, at[-1].range)))
    return true;
  int depth = 0;
  do {
    const Kind kind = at->kind;
    const bool fitsType = isName(kind) || kind == Kind::CapitalName || kind == Kind::Underscore ||
                          kind == Kind::Number || kind == Kind::Comma || kind == Kind::Dot ||
                          kind == Kind::Arrow;
    if (kind == Kind::Less || kind == Kind::LeftParen)
      ++depth;
    else if (kind == Kind::Greater || kind == Kind::RightParen)
      --depth;
    else if (!fitsType || startsDeclaration(at))
      return true;
    ++at;
  } while (depth > 0);
  return at[-1].kind != Kind::Greater || at->kind == Kind::Name || at->kind == Kind::Number;
}

// clang-format off

constexpr x3::rule<class TypeRule> type = "a type";
constexpr x3::rule<class PatternRule> pattern = "a pattern";
constexpr x3::rule<class BlockRule> block = "an expression";
constexpr x3::rule<class StatementRule> statement = "an expression";
constexpr x3::rule<class FormulaRule> formula = "an expression";
constexpr x3::rule<class UnaryRule> unary = "an expression";
constexpr x3::rule<class CompoundRule> compound = "an expression";
constexpr x3::rule<class ClausesRule> clauses = "a clause";
constexpr x3::rule<class ParametersRule> parameters = "parameters";

/// Items with commas between them and perhaps one after, then `close`.
constexpr auto listOf(auto item, TokenParser close, const char *expected) {
  return -(item % ","_t >> -","_t) > Named(expected, close);
}
constexpr auto parenthesised(auto item) { return "("_t >> listOf(item, ")"_t, "',' or ')'"); }
constexpr auto bracketed(auto item) { return "["_t >> listOf(item, "]"_t, "',' or ']'"); }
constexpr auto braced(auto item) { return "{"_t >> listOf(item, "}"_t, "',' or '}'"); }
constexpr auto angled(auto item) { return "<"_t >> listOf(item, ">"_t, "',' or '>'"); }

// Words.

constexpr TokenParser endOfFile(Kind::Boundary);
constexpr TokenParser numberToken(Kind::Number);
constexpr TokenParser capital(Kind::CapitalName);
constexpr TokenParser quoted(Kind::QuotedName);
constexpr TokenParser word(Kind::CapitalName, Kind::Null, "a name");
constexpr TokenParser smallWord(Kind::Name, Kind::Null, "a name");
constexpr TokenParser declaredName(Kind::Name, Kind::MallocL, "a name");
constexpr TokenParser clauseKeyword(Kind::Requires, Kind::Invariant, "a clause");

constexpr auto name = Named("a name", !ahead<isDeclaration> >> declaredName);
constexpr auto binder = Named("a name", name | "_"_t);
constexpr auto modulePrefix = +(capital >> "."_t);
constexpr auto qualifiedName = keep[name | (modulePrefix >> smallWord)];
constexpr auto constructor = keep[capital % "."_t >> !"."_t];
constexpr auto isMutable = "mutable"_t >> !(":"_t | "="_t);

constexpr auto string = Named("a string", build<&Tree::string>[TokenParser(Kind::String)]);
constexpr auto number = build<&Tree::number>[-"-"_t >> numberToken];
constexpr auto literal = number | string | build<&Tree::keyword>["true"_t | "false"_t | "null"_t];

// Types.

constexpr auto inferredType = build<&Tree::inferredType>["_"_t];

constexpr auto type_def = nested[
    build<&Tree::functionType>[("fn"_t >> parenthesised(type)) > "->"_t > type]
  | build<&Tree::namedType>[qualifiedName >> -angled(type | keep[numberToken])]
  | build<&Tree::tupleType>[parenthesised(type)]
  | inferredType];

constexpr auto castType = Named("a type",
    build<&Tree::namedType>[qualifiedName >> ahead<isComparisonAfterType>] | type);

// Patterns.

constexpr auto fieldPatterns = braced(keep[word] > "="_t > pattern);

constexpr auto pattern_def = nested[
    build<&Tree::variablePattern>[name >> !("{"_t | "("_t)]
  | build<&Tree::recordPattern>[(qualifiedName | "_"_t) >> fieldPatterns]
  | build<&Tree::wildcard>["_"_t]
  | build<&Tree::constructorPattern>[constructor >> -parenthesised(pattern)]
  | build<&Tree::tuplePattern>[parenthesised(pattern)]
  | build<&Tree::literalPattern>[literal]];

// Contracts.

constexpr auto location = !(clauseKeyword | "let"_t) >> formula;
constexpr auto noLocation = "none"_t >> !("["_t | "."_t | "->"_t | ","_t);

constexpr auto clauses_def = *build<&Tree::clause>[
    "separate"_t
  | ("modifies"_t > Named("a location or 'none'", noLocation | (location % ","_t >> -","_t)))
  | (clauseKeyword > formula)];

// Expressions, from the tightest to the loosest.

constexpr auto parameters_def = parenthesised(build<&Tree::parameter>[binder > ":"_t > type]);
constexpr auto lambdaHead = (&("fun"_t >> "("_t >> (")"_t >> ":"_t | binder >> ":"_t)) >> "fun"_t)
                          > parameters > ":"_t > type > "=>"_t;
constexpr auto bounds = "in"_t > formula > ".."_t > formula;
constexpr auto loop = clauses > "do"_t > Named("an expression", loopBody[block]) > "done"_t;
constexpr auto fieldValues = braced(keep[word] > "="_t > block);
constexpr auto listKeyword = TokenParser(Kind::CreateL, Kind::MallocL, "a list");

/// The `()` that may be left out after `;` and `return`.
constexpr auto impliedUnit = build<&Tree::impliedUnit>[
    ahead<isDeclaration>
  | &("end"_t | "done"_t | "else"_t | "elif"_t | "case"_t | ")"_t | endOfFile)];

/// Everything that starts with a keyword. The open-ended forms go as far right as they can.
constexpr auto compound_def =
    build<&Tree::conditional>[
        "if"_t > block > "then"_t > block
        > *("elif"_t > block > "then"_t > block)
        > -("else"_t > block) > Named("';' or 'end'", "end"_t)]
  | build<&Tree::match>[
        "match"_t > block > "with"_t
        > *("case"_t > pattern > "=>"_t > block) > Named("'case' or 'end'", "end"_t)]
  | build<&Tree::forLoop>["for"_t > binder > Named("'in'", bounds) > loop]
  | build<&Tree::whileLoop>["while"_t > block > loop]
  | build<&Tree::statement>[
        ("scope"_t > block > Named("';' or 'end'", "end"_t))
      | ("return"_t > Named("an expression",
                            impliedUnit | build<&Tree::impliedUnit>[&";"_t] | statement))
      | (("assert"_t | "assume"_t) > formula)]
  | build<&Tree::message>[("abort"_t | "comment"_t) >> string]
  | build<&Tree::keyword>[ahead<isJump> >> word]
  | build<&Tree::list>[listKeyword >> bracketed(block)]
  | build<&Tree::lambda>[lambdaHead > statement]
  | build<&Tree::quantifier>[(("forall"_t | "exists"_t) >> binder >> bounds) > ":"_t > formula]
  | (&"let"_t >> block);

constexpr auto group = build<&Tree::parenthesised>[
    "("_t > -(block >> ((":"_t > type) | (*(","_t >> block) >> -","_t)))
    > Named("',' or ')'", ")"_t)];

constexpr auto array = build<&Tree::list>[
    "["_t > -(statement >> ((";"_t > Named("a length", keep[numberToken]))
                          | (*(","_t >> statement) >> -","_t)))
    > Named("',' or ']'", "]"_t)];

constexpr auto plainName = ahead<isPlainName> >> build<&Tree::plainName>[word];

constexpr auto primary =
    plainName
  | literal
  | group
  | (&smallWord >> compound)
  | (build<&Tree::name>[qualifiedName >> -("::"_t > Named("'<'", angled(type)))]
     >> -extend<&Tree::record>[fieldValues])
  | build<&Tree::construct>[constructor >> -parenthesised(block)]
  | build<&Tree::record>[inferredType >> fieldValues]
  | array;

constexpr auto suffix =
    extend<&Tree::index>["["_t > block > -(":"_t > block) > "]"_t]
  | extend<&Tree::call>[parenthesised(block)]
  | extend<&Tree::field>[("."_t | "->"_t) > word];

constexpr auto unary_def = nested[
    (primary >> *(ahead<isSuffix> >> suffix))
  | build<&Tree::prefix>[("-"_t | "!"_t | "~"_t | "*"_t | "&"_t) > unary]];

constexpr auto formula_def = withOperators[unary >> *extend<&Tree::cast>["as"_t > castType]];

constexpr auto statement_def =
    formula >> -extend<&Tree::assign>["<-"_t > Named("an expression", nested[statement])];

constexpr auto let = build<&Tree::let>[
    "let"_t > -keep[isMutable] > pattern > -(":"_t > type) > "="_t
    > Named("an expression", nested[block]) > "in"_t];

/// A `fun` that starts an item would be useless before a `;`, so there its body takes the rest.
constexpr auto lastOfItem = (&"fun"_t >> build<&Tree::lambda>[nested[lambdaHead > block]])
                          | statement;
constexpr auto item = (&"let"_t >> (+let > Named("an expression", lastOfItem))) | lastOfItem;

constexpr auto block_def =
    (ahead<isLoneOperand> >> (plainName | number))
  | chain<&Tree::block>[item >> *(";"_t > Named("an expression", item | impliedUnit))];

// Declarations.

constexpr auto attribute =
    build<&Tree::attribute>["@"_t > word > -("("_t > string > ")"_t)];
constexpr auto marks = build<&Tree::marks>[*(attribute | keep["private"_t])];

constexpr auto head = Named("a name", keep[declaredName] >> -angled(keep[declaredName]));
constexpr auto parameterList = Named("'('", &keep["("_t] >> parameters);
constexpr auto resultType = Named("':' and a type", ":"_t > type);
constexpr auto contractParameters = &keep["("_t] >> parenthesised(build<&Tree::parameter>[binder]);

constexpr auto field = build<&Tree::fieldDeclaration>[(-isMutable >> keep[word]) > ":"_t > type];
constexpr auto variantCase = Named("a constructor",
    build<&Tree::caseDeclaration>[(capital | quoted) >> -parenthesised(field)]);
constexpr auto cases = variantCase >> *("|"_t > variantCase);

constexpr auto nextDeclaration =
    &(TokenParser(Kind::Module, Kind::Contract, "") | "let"_t | "@"_t | endOfFile);
constexpr auto typeBody = build<&Tree::typeDefinition>[
    "="_t > Named("a type, '{' or '|'", braced(field) | type | ("|"_t >> -cases) | cases)];
constexpr auto end = Named("the next declaration", nextDeclaration);
constexpr auto body = x3::expect[Named("'=' or a clause", "="_t)] > block
                    > Named("';' or the next declaration", nextDeclaration);

constexpr auto signature = build<&Tree::signature>;
constexpr auto definition = build<&Tree::definition>;

constexpr auto declaration =
    (signature[("fn"_t | "spec"_t) > head > parameterList > resultType]
     >> definition[clauses >> body])
  | (signature["let"_t > -isMutable > head > resultType]
     >> definition[x3::expect[Named("'='", &"="_t)] >> body])
  | (signature["val"_t > head > -parameterList > resultType]
     >> definition[clauses > end])
  | (signature["type"_t > head]
     >> definition[-typeBody > end])
  | (signature["contract"_t > head > Named("'(' or 'immutable'", contractParameters | "immutable"_t)]
     >> definition[clauses > end]);

constexpr auto moduleLine = build<&Tree::module>[
    (-("@"_t >> ahead<isExtracted> >> word) >> "module"_t)
    > Named("a module name, which starts with a capital", keep[capital | quoted])
    > *("."_t > Named("a module name, which starts with a capital", capital | quoted))];

constexpr auto topLevel = moduleLine
  | (marks > Named("a declaration ('fn', 'let', 'type', 'val', 'spec' or 'contract')", declaration));

constexpr auto bareClauses = Named("a clause", clauses > Named("a clause", &endOfFile));

// clang-format on

BOOST_SPIRIT_DEFINE(type, pattern, block, statement, formula, unary, compound, clauses, parameters)

template <typename Production>
void parseOrThrow(const Production &production, Cursor &at, Tree &tree) {
  try {
    run(x3::expect[production], at, tree);
  } catch (const x3::expectation_failure<Cursor> &failure) {
    at = failure.where();
    throw unexpectedToken(tree.file, at, failure.which());
  }
}

} // namespace grammar

void parseDeclaration(const Token *&at, TreeBuilder &tree) {
  grammar::parseOrThrow(grammar::topLevel, at, tree);
}

std::vector<surface::Clause> parseBareClauses(const Token *&at, TreeBuilder &tree) {
  grammar::parseOrThrow(grammar::bareClauses, at, tree);
  std::vector<surface::Clause> clauses;
  for (const Value &value : tree.values)
    clauses.push_back(*static_cast<const surface::Clause *>(value.node));
  return clauses;
}

const surface::Expr *parseExpression(const Token *&at, TreeBuilder &tree) {
  grammar::parseOrThrow(grammar::block, at, tree);
  return static_cast<const surface::Expr *>(tree.values.pop_back_val().node);
}

} // namespace kc::ir
