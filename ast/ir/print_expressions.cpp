// Prints expressions, with the parentheses that the grammar needs and a few that a reader does.
#include "ast/ir/spelling.h"
#include "ast/ir/tree_printer.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::ir {

using namespace surface;

namespace {

Precedence precedenceOf(const Expr &expr) {
  switch (expr.kind) {
  case ExprKind::Block:
  case ExprKind::Lambda: return Precedence::Block;
  case ExprKind::Assign:
  case ExprKind::Return:
  case ExprKind::Assert:
  case ExprKind::Assume:
  case ExprKind::Abort:
  case ExprKind::Comment: return Precedence::Statement;
  case ExprKind::Quantifier: return Precedence::Implies;
  case ExprKind::Binary: return ir::precedenceOf(expr.as<Binary>().op);
  case ExprKind::Cast: return Precedence::Cast;
  case ExprKind::Unary:
  case ExprKind::Deref:
  case ExprKind::AddressOf:
  // These would take a following `.` or `(` as their own.
  case ExprKind::Integer:
  case ExprKind::Float:
  case ExprKind::Construct: return Precedence::Prefix;
  default: return Precedence::Postfix;
  }
}

Precedence tighterThan(Precedence level) {
  return static_cast<Precedence>(static_cast<unsigned>(level) + 1);
}

bool takesLines(const Expr &expr);

/// `if a then b else c end`, with nothing large inside.
bool isShortIf(const If &node) {
  const auto isSmall = [](const Expr *part) {
    return !part || (part->kind != ExprKind::If && part->kind != ExprKind::Call &&
                     precedenceOf(*part) > Precedence::Statement && !takesLines(*part));
  };
  return node.branches.size() == 1 && isSmall(node.branches.front().body) &&
         isSmall(node.otherwise);
}

bool takesLines(const Expr &expr) {
  switch (expr.kind) {
  case ExprKind::If: return !isShortIf(expr.as<If>());
  case ExprKind::Block:
  case ExprKind::Match:
  case ExprKind::While:
  case ExprKind::For:
  case ExprKind::Scope: return true;
  default: return false;
  }
}

/// Whether a `<` after it could be taken for the start of type arguments.
bool endsInTypeName(const Expr &expr) {
  if (const auto *binary = expr.dynCast<Binary>())
    return endsInTypeName(*binary->rhs);
  const auto *cast = expr.dynCast<Cast>();
  return cast && cast->type->kind != TypeKind::Scalar;
}

/// Few readers know how the bit operators rank among the rest.
bool needsClarifying(Operator outer, const Expr &operand) {
  const auto isBitwise = [](Operator op) {
    return op >= Operator::BitAnd && op <= Operator::ShiftRight;
  };
  const auto *inner = operand.dynCast<Binary>();
  return inner && inner->op != outer && !isShortCircuit(outer) &&
         (isBitwise(outer) || isBitwise(inner->op));
}

/// Inlining in F* leaves blocks within blocks. One needs no parentheses if it comes last or binds
/// nothing, and no closing `()` if its value is dropped.
void splice(const Block &block, bool givesValue, std::vector<const Expr *> &items) {
  const auto isLet = [](const Expr *item) { return item->kind == ExprKind::Let; };
  for (const Expr *const &item : block.items) {
    const bool isLast = &item == &block.items.back();
    const auto *inner = item->dynCast<Block>();
    if (inner && ((isLast && givesValue) || llvm::none_of(inner->items, isLet)))
      splice(*inner, isLast && givesValue, items);
    else if (!isLast || givesValue || item->kind != ExprKind::Unit || block.items.size() == 1)
      items.push_back(item);
  }
}

std::string_view openerOf(ListKind kind) {
  constexpr std::string_view openers[] = {"[", "createL[", "icreateL[", "mallocL["};
  return openers[static_cast<unsigned>(kind)];
}

} // namespace

void TreePrinter::expression(const Expr &expr, Precedence context) {
  if (precedenceOf(expr) >= context)
    return unparenthesised(expr);
  out.write("(");
  if (expr.kind == ExprKind::Block)
    return body(expr, ")");
  unparenthesised(expr);
  out.write(")");
}

void TreePrinter::expressions(std::string_view open, Exprs items, std::string_view close) {
  const bool isArray = open == "[";
  enclosed(open, items, close, [&](const Expr *item) {
    const bool isBareLambda = item->kind == ExprKind::Lambda && !isArray;
    expression(*item, isBareLambda ? Precedence::Block : Precedence::Statement);
  });
}

bool TreePrinter::hanging(const Expr &expr) {
  if (takesLines(expr)) {
    out.indented([&] { expression(expr); });
    return true;
  }
  out.softSpace();
  expression(expr);
  return false;
}

void TreePrinter::body(const Expr &expr, std::string_view closer) {
  out.indented([&] { expression(expr); });
  out.newLine();
  out.write(closer);
}

void TreePrinter::prefixed(std::string_view prefix, const Expr &operand) {
  out.write(prefix);
  // `-1` would be a literal, and `&&x` an operator.
  expression(operand, prefix == "-" || operand.kind == ExprKind::AddressOf ? Precedence::Postfix
                                                                           : Precedence::Prefix);
}

void TreePrinter::range(Identifier variable, const Expr &from, const Expr &to) {
  binder(variable.name);
  out.write(" in ");
  expression(from, Precedence::Or);
  out.write(" .. ");
  expression(to, Precedence::Or);
}

void TreePrinter::loopBody(llvm::ArrayRef<Clause> contract, const Expr &expr) {
  clauses(contract);
  contract.empty() ? out.write(" ") : out.newLine();
  out.write("do");
  body(expr, "done");
}

void TreePrinter::print(const Binary &node) {
  const Precedence own = ir::precedenceOf(node.op);
  const bool groupsRight = node.op == Operator::Implies;
  const bool wrapsLeft = needsClarifying(node.op, *node.lhs) ||
                         (node.op == Operator::Less && endsInTypeName(*node.lhs));
  const Precedence left = groupsRight || isComparison(node.op) ? tighterThan(own) : own;
  const Precedence right = groupsRight ? own : tighterThan(own);
  expression(*node.lhs, wrapsLeft ? Precedence::Prefix : left);
  out.softSpace();
  out.write(std::string(nameOf(node.op)) + " ");
  expression(*node.rhs, needsClarifying(node.op, *node.rhs) ? Precedence::Prefix : right);
}

void TreePrinter::print(const Field &node) {
  const auto *deref = node.base->dynCast<Deref>();
  expression(deref ? *deref->pointer : *node.base, Precedence::Postfix);
  out.write((deref ? "->" : ".") + spellMember(node.field.name.str()));
}

void TreePrinter::print(const Record &node) {
  node.type->kind == TypeKind::Named ? typeName(node.type->name) : out.write("_");
  if (!node.type->arguments.empty())
    types("::<", node.type->arguments, ">");
  out.write(" ");
  braced(node.fields, [&](const FieldValue &field) {
    out.write(spellMember(field.field.name.str()) + " = ");
    expression(*field.value, Precedence::Statement);
  });
}

void TreePrinter::print(const Block &node) {
  std::vector<const Expr *> items;
  splice(node, /*givesValue=*/true, items);
  for (const Expr *item : llvm::ArrayRef<const Expr *>(items).drop_back()) {
    expression(*item, Precedence::Statement);
    out.write(item->kind == ExprKind::Let ? "" : ";");
    out.newLine();
  }
  expression(*items.back(), Precedence::Statement);
}

void TreePrinter::print(const Let &node) {
  out.write(node.isMutable ? "let mutable " : "let ");
  pattern(*node.pattern);
  if (node.type) {
    out.write(": ");
    type(*node.type);
  }
  out.write(" =");
  hanging(*node.value) ? out.newLine() : out.write(" ");
  out.write("in");
}

void TreePrinter::print(const If &node) {
  const bool isShort = isShortIf(node);
  const auto printBody = [&](const Expr &expr) {
    if (!isShort)
      return body(expr, "");
    out.softSpace();
    expression(expr);
    out.softSpace();
  };
  for (const Branch &branch : node.branches) {
    out.write(&branch == node.branches.begin() ? "if " : "elif ");
    expression(*branch.condition, Precedence::Statement);
    out.write(" then");
    printBody(*branch.body);
  }
  if (node.otherwise) {
    out.write("else");
    printBody(*node.otherwise);
  }
  out.write("end");
}

void TreePrinter::print(const Match &node) {
  out.write("match ");
  expression(*node.subject, Precedence::Statement);
  out.write(" with");
  for (const Arm &arm : node.arms) {
    out.newLine();
    out.write("case ");
    pattern(*arm.pattern);
    out.write(" =>");
    hanging(*arm.body);
  }
  out.newLine();
  out.write("end");
}

void TreePrinter::print(const Name &node) {
  valueName(node.name);
  if (node.typeArguments)
    types("::<", *node.typeArguments, ">");
}

void TreePrinter::print(const Cast &node) {
  expression(*node.operand, Precedence::Cast);
  out.write(" as ");
  type(*node.type);
}

void TreePrinter::print(const Ascribe &node) {
  out.write("(");
  expression(*node.operand, Precedence::Or);
  out.write(" : ");
  type(*node.type);
  out.write(")");
}

void TreePrinter::print(const Index &node) {
  expression(*node.base, Precedence::Postfix);
  expressions("[", node.index, "]");
}

void TreePrinter::print(const Span &node) {
  expression(*node.base, Precedence::Postfix);
  expressions("[", node.start, " : ");
  expressions("", node.length, "]");
}

void TreePrinter::print(const Call &node) {
  expression(*node.callee, Precedence::Postfix);
  expressions("(", node.arguments, ")");
}

void TreePrinter::print(const Construct &node) {
  constructorName(node.constructor);
  if (!node.arguments.empty())
    expressions("(", node.arguments, ")");
}

void TreePrinter::print(const Repeat &node) {
  expressions("[", node.value, "; " + std::to_string(node.count) + "]");
}

void TreePrinter::print(const Lambda &node) {
  out.write("fun ");
  parameters(node.parameters);
  out.write(": ");
  type(*node.result);
  out.write(" =>");
  hanging(*node.body);
}

void TreePrinter::print(const Assign &node) {
  expression(*node.place, Precedence::Or);
  out.write(" <-");
  out.softSpace();
  expression(*node.value, Precedence::Statement);
}

void TreePrinter::print(const While &node) {
  out.write("while ");
  expression(*node.condition, Precedence::Statement);
  loopBody(node.clauses, *node.body);
}

void TreePrinter::print(const For &node) {
  out.write("for ");
  range(node.index, *node.from, *node.to);
  loopBody(node.clauses, *node.body);
}

void TreePrinter::print(const Quantifier &node) {
  out.write(node.universal ? "forall " : "exists ");
  range(node.variable, *node.from, *node.to);
  out.write(" :");
  out.softSpace();
  expression(*node.body, Precedence::Implies);
}

void TreePrinter::unparenthesised(const Expr &expr) {
  switch (expr.kind) {
  case ExprKind::Unit: return out.write("()");
  case ExprKind::Null: return out.write("null");
  case ExprKind::Break: return out.write("break");
  case ExprKind::Continue: return out.write("continue");
  case ExprKind::Bool: return out.write(expr.as<Bool>().value ? "true" : "false");
  case ExprKind::Integer: return out.write(spellInteger(expr.as<Integer>()));
  case ExprKind::Float: return out.write(spellFloat(expr.as<Float>()));
  case ExprKind::String: return out.write(spellString(expr.as<String>().bytes));
  case ExprKind::Abort: return out.write("abort " + spellString(expr.as<Abort>().message));
  case ExprKind::Comment: return out.write("comment " + spellString(expr.as<Comment>().text));
  case ExprKind::Unary: return prefixed(nameOf(expr.as<Unary>().op), *expr.as<Unary>().operand);
  case ExprKind::Deref: return prefixed("*", *expr.as<Deref>().pointer);
  case ExprKind::AddressOf: return prefixed("&", *expr.as<AddressOf>().place);
  case ExprKind::Tuple: return expressions("(", expr.as<Tuple>().parts, ")");
  case ExprKind::List:
    return expressions(openerOf(expr.as<List>().listKind), expr.as<List>().elements, "]");
  case ExprKind::Binary: return print(expr.as<Binary>());
  case ExprKind::Field: return print(expr.as<Field>());
  case ExprKind::Record: return print(expr.as<Record>());
  case ExprKind::Block: return print(expr.as<Block>());
  case ExprKind::Let: return print(expr.as<Let>());
  case ExprKind::If: return print(expr.as<If>());
  case ExprKind::Match: return print(expr.as<Match>());
  case ExprKind::Name: return print(expr.as<Name>());
  case ExprKind::Cast: return print(expr.as<Cast>());
  case ExprKind::Ascribe: return print(expr.as<Ascribe>());
  case ExprKind::Index: return print(expr.as<Index>());
  case ExprKind::Span: return print(expr.as<Span>());
  case ExprKind::Call: return print(expr.as<Call>());
  case ExprKind::Construct: return print(expr.as<Construct>());
  case ExprKind::Repeat: return print(expr.as<Repeat>());
  case ExprKind::Lambda: return print(expr.as<Lambda>());
  case ExprKind::Assign: return print(expr.as<Assign>());
  case ExprKind::While: return print(expr.as<While>());
  case ExprKind::For: return print(expr.as<For>());
  case ExprKind::Quantifier: return print(expr.as<Quantifier>());
  case ExprKind::Scope: out.write("scope"); return body(*expr.as<Scope>().body, "end");
  case ExprKind::Return:
    out.write("return ");
    return expression(*expr.as<Return>().value, Precedence::Statement);
  case ExprKind::Assert:
    out.write("assert ");
    return expression(*expr.as<Assert>().formula, Precedence::Implies);
  case ExprKind::Assume:
    out.write("assume ");
    return expression(*expr.as<Assume>().formula, Precedence::Implies);
  }
}

} // namespace kc::ir
