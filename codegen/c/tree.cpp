#include "codegen/c/tree.h"

#include "codegen/c/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace kc::c {
namespace {

size_t separatorsOf(size_t items) { return items == 0 ? 0 : 2 * (items - 1); }

/// Whether C reads the operand rightly without parentheses, and so does a person.
bool isClearUnder(Precedence outer, Expr operand, bool onLeft) {
  const Precedence inner = operand->precedence;
  if (outer == Precedence::Assignment)
    return true;
  if (inner >= Precedence::Prefix)
    return !(onLeft && operand->isPrefix("!") &&
             (outer > Precedence::And && outer <= Precedence::Relation));
  switch (outer) {
  case Precedence::Or:
  case Precedence::And: return inner == outer || inner >= Precedence::Equality;
  case Precedence::Equality:
  case Precedence::Relation: return inner >= Precedence::Shift;
  case Precedence::Shift: return false;
  case Precedence::Sum: return inner == Precedence::Product || (onLeft && inner == outer);
  default: return onLeft && inner == outer;
  }
}

} // namespace

bool sameText(Expr a, Expr b) {
  return a->width == b->width && a->kind == b->kind && a->text == b->text &&
         std::ranges::equal(a->operands(), b->operands(), sameText);
}

bool hasBareComma(Expr expr) {
  if (expr->kind == Kind::Parentheses || expr->kind == Kind::Call)
    return false;
  return (expr->kind == Kind::Braces && expr->operandCount > 1) ||
         (expr->kind == Kind::Words && expr->text.contains(',')) ||
         llvm::any_of(expr->operands(), hasBareComma);
}

llvm::StringRef Tree::join(std::initializer_list<llvm::StringRef> parts) {
  size_t size = 0;
  for (const llvm::StringRef part : parts)
    size += part.size();
  char *const first = memory_.Allocate<char>(size);
  char *next = first;
  for (const llvm::StringRef part : parts)
    next = std::copy(part.begin(), part.end(), next);
  return {first, size};
}

Expr Tree::string(llvm::StringRef bytes) {
  const llvm::StringRef text = save(stringLiteral(bytes));
  const Expr literal = make(Kind::String, Precedence::Postfix, text, text.size(), {});
  constexpr size_t longestInStandardC = 4095;
  return bytes.size() > longestInStandardC ? prefix("KC_EXTENSION ", literal) : literal;
}

Expr Tree::prefix(llvm::StringRef op, Expr operand) {
  // `- -x` must not become `--x`.
  const bool wouldFuse = op == "-" && operand->isPrefix("-");
  operand = wouldFuse ? parentheses(operand) : atLeast(Precedence::Prefix, operand);
  return make(Kind::Prefix, Precedence::Prefix, op, op.size(), operand);
}

Expr Tree::labelled(llvm::StringRef label, Expr operand) {
  return make(Kind::Prefix, Precedence::Assignment, label, label.size(), operand);
}

Expr Tree::suffix(Expr operand, llvm::StringRef text) {
  return make(Kind::Suffix, Precedence::Postfix, text, text.size(),
              atLeast(Precedence::Postfix, operand));
}

Expr Tree::infix(const Infix &op, Expr lhs, Expr rhs) {
  if (!isClearUnder(op.precedence, lhs, true))
    lhs = parentheses(lhs);
  if (!isClearUnder(op.precedence, rhs, false))
    rhs = parentheses(rhs);
  return make(Kind::Infix, op.precedence, op.text, op.text.size(), {lhs, rhs});
}

Expr Tree::compoundAssign(const Infix &op, Expr place, Expr value) {
  const llvm::StringRef text = join({op.text.drop_back(), "= "});
  return make(Kind::Infix, Precedence::Assignment, text, text.size(), {place, value});
}

Expr Tree::conditional(Expr condition, Expr then, Expr otherwise) {
  return make(Kind::Conditional, Precedence::Conditional, {}, llvm::StringRef(" ?  : ").size(),
              {atLeast(Precedence::Or, condition), atLeast(Precedence::Or, then),
               atLeast(Precedence::Conditional, otherwise)});
}

Expr Tree::preprocessed(Expr condition, Expr then, Expr otherwise) {
  constexpr size_t neverFits = 1000;
  return parentheses(make(Kind::Preprocessed, Precedence::Assignment, {}, neverFits,
                          {condition, then, otherwise}));
}

Expr Tree::deref(Expr pointer) {
  return pointer->isPrefix("&") ? pointer->operand(0) : prefix("*", pointer);
}

Expr Tree::addressOf(Expr place) {
  return place->isPrefix("*") ? place->operand(0) : prefix("&", place);
}

Expr Tree::member(Expr value, llvm::StringRef name) {
  if (value->isPrefix("*"))
    return suffix(value->operand(0), join({"->", name}));
  return suffix(value, join({".", name}));
}

Expr Tree::index(Expr pointer, Expr index) {
  return make(Kind::Index, Precedence::Postfix, {}, 2,
              {atLeast(Precedence::Postfix, pointer), index});
}

Expr Tree::call(Expr callee, Exprs arguments) {
  llvm::SmallVector<Expr, 8> operands{atLeast(Precedence::Postfix, callee)};
  operands.append(arguments.begin(), arguments.end());
  return make(Kind::Call, Precedence::Postfix, {}, 2 + separatorsOf(arguments.size()), operands);
}

Expr Tree::parentheses(Exprs items) {
  return make(Kind::Parentheses, Precedence::Postfix, {}, 2 + separatorsOf(items.size()), items);
}

Expr Tree::braces(Exprs items) {
  return make(Kind::Braces, Precedence::Postfix, {}, 4 + separatorsOf(items.size()), items);
}

Expr Tree::compoundLiteral(llvm::StringRef type, Expr braces) {
  return make(Kind::Prefix, Precedence::Postfix, type, type.size(), braces);
}

} // namespace kc::c
