#include "ast/core/expr_printer.h"

#include "ast/ir/spelling.h"

#include <fmt/format.h>

namespace kc::core {

using ir::Precedence;

namespace {

const Expr *withoutImplicitConversions(const Expr *expr) {
  while (expr->kind == ExprKind::Decay ||
         (expr->kind == ExprKind::Cast && expr->type->is(Scalar::Int)))
    expr = expr->operand(0);
  return expr;
}

bool isDereference(const Expr &expr) {
  return expr.kind == ExprKind::Index && expr.alternateSpelling;
}

Precedence precedenceOf(const Expr &expr) {
  switch (expr.kind) {
  case ExprKind::Binary: return ir::precedenceOf(expr.op);
  case ExprKind::Cast:
  case ExprKind::IsCase: return Precedence::Cast;
  case ExprKind::Unary:
  case ExprKind::AddressOf: return Precedence::Prefix;
  case ExprKind::Index: return isDereference(expr) ? Precedence::Prefix : Precedence::Postfix;
  case ExprKind::Integer:
    return isSigned(expr.type->scalar) && expr.bits() >> 127 != 0 ? Precedence::Prefix
                                                                  : Precedence::Postfix;
  case ExprKind::Forall:
  case ExprKind::Exists:
  case ExprKind::Bind: return Precedence::Block;
  default: return Precedence::Postfix;
  }
}

Precedence tighter(Precedence level) { return Precedence(static_cast<unsigned>(level) + 1); }

} // namespace

void ExprPrinter::print(const Expr *expr, Precedence needed) {
  expr = withoutImplicitConversions(expr);
  const bool needsParentheses = precedenceOf(*expr) < needed;
  out_ += needsParentheses ? "(" : "";
  printBare(*expr);
  out_ += needsParentheses ? ")" : "";
}

void ExprPrinter::printList(llvm::ArrayRef<Expr *> exprs) {
  const char *separator = "";
  for (const Expr *expr : exprs) {
    out_ += std::exchange(separator, ", ");
    print(expr);
  }
}

void ExprPrinter::printName(const Declaration &declaration,
                            llvm::ArrayRef<const Type *> typeArguments) {
  const auto &[module, name] = declaration.name;
  if (module != module_ && !module.empty())
    out_ += ir::spellModule(module.view()) + ".";
  out_ += ir::spellName(name.view());
  const char *separator = "::<";
  for (const Type *argument : typeArguments)
    out_ += std::exchange(separator, ", ") + toString(*argument);
  out_ += typeArguments.empty() ? "" : ">";
}

void ExprPrinter::printBare(const Expr &expr) {
  // Prints each text and then the next operand, and the last text alone.
  const auto between = [&](std::initializer_list<std::string_view> texts,
                           Precedence first = Precedence::Block) {
    size_t next = 0;
    for (const std::string_view text : texts) {
      out_ += text;
      if (next < expr.operandCount)
        print(expr.operand(next), next == 0 ? first : Precedence::Block);
      ++next;
    }
  };
  const auto write = [&](std::string_view text) { out_ += text; };
  switch (expr.kind) {
  case ExprKind::Integer:
    if (expr.type->is(Scalar::Bool))
      return write(expr.isInteger(0) ? "false" : "true");
    return write(formatInteger(expr.type->scalar, expr.bits()));
  case ExprKind::Float: return write(fmt::format("{:#}", expr.real));
  case ExprKind::String: return write(ir::spellString(expr.text.view()));
  case ExprKind::Null: return write("null");
  case ExprKind::Undefined: return write("undefined()");
  case ExprKind::SizeOf: return write(fmt::format("size_of::<{}>()", toString(*expr.measured)));
  case ExprKind::Self: return write("self");
  case ExprKind::Local: return write(localName_(expr.local));
  case ExprKind::Global: return printName(*expr.global, expr.global->typeArguments);
  case ExprKind::FunctionAddress: return printName(*expr.function, expr.function->typeArguments);
  case ExprKind::Index:
    if (!isDereference(expr))
      return between({"", "[", "]"}, Precedence::Postfix);
    return between({"*"}, Precedence::Postfix);
  case ExprKind::Field: return printField(expr);
  case ExprKind::Unary: return between({nameOf(expr.op)}, Precedence::Postfix);
  case ExprKind::Binary: return printBinary(expr);
  case ExprKind::Conditional: return between({"if ", " then ", " else ", " end"});
  case ExprKind::Cast: return between({"", " as " + toString(*expr.type)}, Precedence::Prefix);
  case ExprKind::AddressOf: return between({"&"}, Precedence::Postfix);
  case ExprKind::Decay: return print(expr.operand(0));
  case ExprKind::Offset: return printCall("offset", expr);
  case ExprKind::Slice: return printCall("sub", expr);
  case ExprKind::Difference: return printCall("difference", expr);
  case ExprKind::Call:
    printName(*expr.function, expr.function->typeArguments);
    return printCall("", expr);
  case ExprKind::CallIndirect:
    between({""}, Precedence::Postfix);
    write("(");
    printList(expr.operands().drop_front());
    return write(")");
  case ExprKind::IsCase: {
    const Case &tested = expr.operand(0)->type->data->cases[expr.member];
    return between({"", " is " + ir::spellConstructor(tested.name.view())}, Precedence::Prefix);
  }
  case ExprKind::Construct: return printConstruct(expr);
  case ExprKind::ArrayValue:
    write("[");
    printList(expr.operands());
    return write("]");
  case ExprKind::ArrayRepeat: return between({"[", fmt::format("; {}]", expr.type->length)});
  case ExprKind::Span: return between({"", "[", " : ", "]"}, Precedence::Postfix);
  case ExprKind::Valid: return printCall("valid", expr);
  case ExprKind::ValidBytes: return printCall("valid_bytes", expr);
  case ExprKind::Disjoint: return printCall("disjoint", expr);
  case ExprKind::EqOrDisjoint: return printCall("eq_or_disjoint", expr);
  case ExprKind::Fresh: return printCall("fresh", expr);
  case ExprKind::Old: return printCall("old", expr);
  case ExprKind::Forall:
    return between({"forall " + localName_(expr.local) + " in ", " .. ", " : "});
  case ExprKind::Exists:
    return between({"exists " + localName_(expr.local) + " in ", " .. ", " : "});
  case ExprKind::Bind: return between({"let " + localName_(expr.local) + " = ", " in "});
  }
}

void ExprPrinter::printBinary(const Expr &expr) {
  const Precedence level = ir::precedenceOf(expr.op);
  Precedence left = level;
  Precedence right = tighter(level);
  if (level == Precedence::Implies)
    std::swap(left, right);
  else if (level == Precedence::Comparison)
    left = right;
  // Readers of C rank the bit operators differently, so their operands show how they group.
  if (level > Precedence::Comparison && level < Precedence::Sum)
    left = right = Precedence::Cast;
  print(expr.operand(0), left);
  out_ += fmt::format(" {} ", nameOf(expr.op));
  print(expr.operand(1), right);
}

void ExprPrinter::printField(const Expr &expr) {
  const Expr *record = expr.operand(0);
  const bool isArrow = isDereference(*record);
  print(isArrow ? record->operand(0) : record, Precedence::Postfix);
  out_ += isArrow ? "->" : ".";
  const DataType &data = *record->type->data;
  if (data.cases.size() > 1)
    out_ += ir::spellConstructor(data.cases[data.caseOfField(expr.member)].name.view()) + ".";
  out_ += ir::spellMember(expr.field().name.view());
}

void ExprPrinter::printConstruct(const Expr &expr) {
  const DataType &data = *expr.type->data;
  if (data.kind == DataKind::Tuple)
    return printCall("", expr);
  if (data.kind == DataKind::Variant) {
    out_ += ir::spellConstructor(data.cases[expr.member].name.view());
    return expr.operandCount > 0 ? printCall("", expr) : void();
  }
  printName(data, data.typeArguments);
  const char *separator = " { ";
  for (const auto &[field, value] : llvm::zip(data.fields, expr.operands())) {
    out_ += std::exchange(separator, ", ") + ir::spellMember(field.name.view()) + " = ";
    print(value);
  }
  out_ += " }";
}

void ExprPrinter::printCall(std::string_view name, const Expr &expr) {
  out_ += name;
  out_ += '(';
  printList(expr.operands());
  out_ += ')';
}

} // namespace kc::core
