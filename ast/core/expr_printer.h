// Prints core expressions, for printer.cpp.
#pragma once

#include "ast/core/program.h"
#include "ast/ir/precedence.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace kc::core {

class ExprPrinter {
public:
  using LocalName = llvm::function_ref<std::string(LocalId)>;

  /// Names of `module` are printed without it.
  ExprPrinter(std::string &out, Symbol module, LocalName localName)
      : out_(out), module_(module), localName_(localName) {}

  /// In parentheses if it binds less tightly than `needed`.
  void print(const Expr *expr, ir::Precedence needed = ir::Precedence::Block);
  void printList(llvm::ArrayRef<Expr *> exprs);
  void printName(const Declaration &declaration, llvm::ArrayRef<const Type *> typeArguments);

private:
  void printBare(const Expr &expr);
  void printBinary(const Expr &expr);
  void printField(const Expr &expr);
  void printConstruct(const Expr &expr);
  void printCall(std::string_view name, const Expr &expr);

  std::string &out_;
  Symbol module_;
  LocalName localName_;
};

} // namespace kc::core
