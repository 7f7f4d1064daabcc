// The X3 parsers that grammar.cpp, alone, is written with. They read tokens, and have no X3
// attributes: nodes go on the builder's value stack, which is much faster to run and to compile.
#pragma once

#include "ast/ir/precedence.h"
#include "ast/ir/syntax_error.h"
#include "ast/ir/tree_builder.h"
#include "ast/support/limits.h"

#include <boost/spirit/home/x3/core/parser.hpp>

namespace kc::ir::combinators {

namespace x3 = boost::spirit::x3;

/// Never passes the closing Boundary token, which no parser takes.
using Cursor = const Token *;

/// Adapts `Derived::match(Cursor &, TreeBuilder &)` to X3.
template <typename Derived>
struct Parser : x3::parser<Derived> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  template <typename Context, typename RuleContext, typename Attribute>
  bool parse(Cursor &at, const Cursor &, const Context &context, RuleContext &, Attribute &) const {
    return this->derived().match(at, x3::get<TreeBuilder>(context));
  }
};

template <typename Subject>
bool run(const Subject &subject, Cursor &at, TreeBuilder &tree) {
  const Cursor noEnd = nullptr;
  return subject.parse(at, noEnd, x3::make_context<TreeBuilder>(tree), x3::unused, x3::unused);
}

/// One token of a kind from `first` to `last`.
struct TokenParser : Parser<TokenParser> {
  constexpr TokenParser(TokenKind first, TokenKind last, std::string_view name)
      : first(first), last(last), name(name) {}
  constexpr explicit TokenParser(TokenKind kind) : TokenParser(kind, kind, tokenSpellings[kind]) {}

  bool match(Cursor &at, TreeBuilder &) const {
    if (!isBetween(at->kind, first, last))
      return false;
    ++at;
    return true;
  }
  std::string describe() const {
    const bool isLiteral = first == last && first > TokenKind::QuotedName;
    return isLiteral ? "'" + std::string(name) + "'" : std::string(name);
  }

  TokenKind first;
  TokenKind last;
  std::string_view name;
};

/// `"if"_t`
constexpr TokenParser operator""_t(const char *spelling, size_t length) {
  return TokenParser(tokenSpellings.find({spelling, length}).value());
}

/// Takes nothing, and succeeds where `test` holds of the next token.
template <auto test>
struct Ahead : Parser<Ahead<test>> {
  bool match(Cursor &at, TreeBuilder &tree) const { return test(at, tree); }
};
template <auto test>
constexpr Ahead<test> ahead;

/// Gives a parser the name that an error uses when it is expected.
template <typename Subject>
struct Named : Parser<Named<Subject>> {
  constexpr Named(const char *name, Subject subject) : name(name), subject(subject) {}
  bool match(Cursor &at, TreeBuilder &tree) const { return run(subject, at, tree); }

  const char *name;
  Subject subject;
};

/// `directive[subject]`, where `Policy::match` says what the directive does around its subject.
template <typename Policy>
struct Directive {
  template <typename Subject>
  struct Applied : Parser<Applied<Subject>> {
    constexpr explicit Applied(Subject subject) : subject(subject) {}
    bool match(Cursor &at, TreeBuilder &tree) const { return Policy::match(subject, at, tree); }
    Subject subject;
  };
  template <typename Subject>
  constexpr Applied<Subject> operator[](Subject subject) const {
    return Applied<Subject>(subject);
  }
};

struct Keep {
  template <typename Subject>
  static bool match(const Subject &subject, Cursor &at, TreeBuilder &tree) {
    if (!run(subject, at, tree))
      return false;
    push(tree.values, at - 1, at[-1].range.begin, 0);
    return true;
  }
};
/// Pushes the last token of its subject.
constexpr Directive<Keep> keep;

/// Replaces the values from `base` on with what `action` makes of them, if anything.
template <typename Action>
void reduce(TreeBuilder &tree, size_t base, uint32_t begin, Cursor first, Cursor end,
            Action action) {
  const llvm::ArrayRef<Value> values(tree.values.begin() + base, tree.values.end());
  Parts parts(first, end, tree.placed({begin, end[-1].range.end}), values);
  if constexpr (std::is_void_v<decltype(action(parts))>) {
    action(parts);
    tree.values.truncate(base);
  } else {
    // A chain such as `a + b + c` or `a.b.c` is read by a loop, and yet its tree is deep.
    uint16_t height = 0;
    for (const Value &value : values)
      height = std::max(height, value.height);
    if (height >= limits::nesting)
      refuseNesting(first->range);
    const auto *node = action(parts);
    tree.values.truncate(base);
    push(tree.values, node, begin, height + 1);
  }
}

enum class Operands { Own, WithLeft, Several };

template <auto action, Operands operands>
struct Build {
  template <typename Subject>
  static bool match(const Subject &subject, Cursor &at, TreeBuilder &tree) {
    constexpr bool withLeft = operands == Operands::WithLeft;
    const Cursor first = at;
    const size_t height = tree.values.size();
    if (!run(subject, at, tree)) {
      if (tree.values.size() != height)
        tree.values.truncate(height);
      return false;
    }
    if (operands == Operands::Several && tree.values.size() == height + 1)
      return true;
    reduce(tree, withLeft ? height - 1 : height,
           withLeft ? tree.values[height - 1].begin : first->range.begin, first, at,
           [&](Parts &parts) { return (tree.*action)(parts); });
    return true;
  }
};
/// Hands the values of its subject to an action of TreeBuilder, and pushes the result.
template <auto action>
constexpr Directive<Build<action, Operands::Own>> build;
/// The same for a suffix, whose first part is the value before it.
template <auto action>
constexpr Directive<Build<action, Operands::WithLeft>> extend;
/// The same for a chain, in which a single value stands for itself.
template <auto action>
constexpr Directive<Build<action, Operands::Several>> chain;

template <unsigned TreeBuilder::*counter>
struct Count {
  template <typename Subject>
  static bool match(const Subject &subject, Cursor &at, TreeBuilder &tree) {
    if (++(tree.*counter) > limits::nesting)
      refuseNesting(at->range);
    const bool matched = run(subject, at, tree);
    --(tree.*counter);
    return matched;
  }
};
/// Every cycle of the grammar passes through this, which bounds the parser's own stack.
constexpr Directive<Count<&TreeBuilder::nesting>> nested;
constexpr Directive<Count<&TreeBuilder::loops>> loopBody;

struct Infix {
  Operator op;
  /// 0 where there is no operator.
  unsigned tokens = 1;
};

inline Infix infixAt(Cursor at) {
  static constexpr auto table = [] {
    std::array<Infix, tokenSpellings.names.size()> operators{};
    operators.fill({{}, 0});
    for (auto op = Operator::Add; op <= Operator::Implies; op = Operator(unsigned(op) + 1))
      if (const auto kind = tokenSpellings.find(nameOf(op)))
        operators[static_cast<size_t>(*kind)] = {op};
    return operators;
  }();
  if (at->kind == TokenKind::Greater && at->range.end == at[1].range.begin) {
    if (at[1].kind == TokenKind::Greater)
      return {Operator::ShiftRight, 2};
    if (at[1].kind == TokenKind::Equal)
      return {Operator::GreaterEqual, 2};
  }
  return table[static_cast<size_t>(at->kind)];
}

struct Climb {
  template <typename Operand>
  static bool match(const Operand &operand, Cursor &at, TreeBuilder &tree) {
    if (!run(operand, at, tree))
      return false;
    if (at->kind >= TokenKind::Plus)
      climb(operand, Precedence::Implies, at, tree);
    return true;
  }

  /// Extends the value on the stack with each operator that is at least as tight as `loosest`.
  template <typename Operand>
  static void climb(const Operand &operand, Precedence loosest, Cursor &at, TreeBuilder &tree) {
    for (Infix infix = infixAt(at); infix.tokens && precedenceOf(infix.op) >= loosest;) {
      const Cursor first = at;
      const size_t left = tree.values.size() - 1;
      at += infix.tokens;
      if (!run(operand, at, tree))
        throw unexpectedToken(tree.file, at, "an expression");
      if (at->kind >= TokenKind::Plus)
        climbRight(operand, infix.op, at, tree);
      reduce(tree, left, tree.values[left].begin, first, at,
             [&](Parts &parts) { return tree.binary(infix.op, parts); });
      const Infix next = infixAt(at);
      if (next.tokens && isComparison(infix.op) && isComparison(next.op))
        refuse(at->range, "comparisons do not chain; join them with '&&', or add parentheses");
      infix = next;
    }
  }

  template <typename Operand>
  static void climbRight(const Operand &operand, Operator op, Cursor &at, TreeBuilder &tree) {
    const auto own = static_cast<unsigned>(precedenceOf(op));
    if (++tree.nesting > limits::nesting)
      refuseNesting(at->range);
    climb(operand, static_cast<Precedence>(op == Operator::Implies ? own : own + 1), at, tree);
    --tree.nesting;
  }
};
/// Operands with binary operators between them, grouped by precedence climbing.
constexpr Directive<Climb> withOperators;

} // namespace kc::ir::combinators

namespace boost::spirit::x3 {

template <>
struct get_info<kc::ir::combinators::TokenParser> {
  using result_type = std::string;
  std::string operator()(const kc::ir::combinators::TokenParser &parser) const {
    return parser.describe();
  }
};

template <typename Subject>
struct get_info<kc::ir::combinators::Named<Subject>> {
  using result_type = std::string;
  std::string operator()(const kc::ir::combinators::Named<Subject> &parser) const {
    return parser.name;
  }
};

} // namespace boost::spirit::x3
