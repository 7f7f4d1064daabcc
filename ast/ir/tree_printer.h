// The printer's state and productions, which printer.cpp and print_expressions.cpp share.
#pragma once

#include "ast/ir/line_writer.h"
#include "ast/ir/precedence.h"
#include "ast/surface/program.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::ir {

/// What one module declares, over all its sections. It decides which names may lose their prefix.
struct ModuleNames {
  Symbol module;
  llvm::DenseSet<Symbol> values;
  llvm::DenseSet<Symbol> types;
  llvm::DenseSet<Symbol> constructors;
  /// The module whose types and constructors every other sees with no prefix. May be null.
  const ModuleNames *open = nullptr;

  /// Whether the name still means the same without its module.
  bool sees(QualifiedName name, llvm::DenseSet<Symbol> ModuleNames::*space) const {
    if ((this->*space).contains(name.name))
      return name.module == module;
    return open && name.module == open->module && (open->*space).contains(name.name);
  }
};

class TreePrinter {
public:
  /// With no `names`, every name is printed as it stands.
  explicit TreePrinter(const ModuleNames *names = nullptr) : names_(names) {}

  void declaration(const surface::Decl &decl);
  void signature(const surface::Decl &decl);
  void type(const surface::Type &type);
  /// In parentheses if it is looser than `context`.
  void expression(const surface::Expr &expr, Precedence context = Precedence::Block);

  LineWriter out;

private:
  template <typename Items, typename Print>
  void commaSeparated(const Items &items, Print print) {
    bool isFirst = true;
    for (const auto &item : items) {
      if (!std::exchange(isFirst, false)) {
        out.write(",");
        out.softSpace();
      }
      print(item);
    }
  }
  template <typename Items, typename Print>
  void enclosed(std::string_view open, const Items &items, std::string_view close, Print print) {
    out.write(open);
    commaSeparated(items, print);
    out.write(close);
  }
  template <typename Items, typename Print>
  void braced(const Items &items, Print print) {
    enclosed(items.empty() ? "{" : "{ ", items, items.empty() ? "}" : " }", print);
  }

  // printer.cpp
  void marks(const surface::Decl &decl);
  void typeDefinition(const surface::Decl &decl);
  void fieldDeclaration(const surface::FieldDecl &field);
  void parameters(llvm::ArrayRef<surface::Parameter> parameters);
  void clauses(llvm::ArrayRef<surface::Clause> clauses);
  void types(std::string_view open, llvm::ArrayRef<const surface::Type *> types,
             std::string_view close);
  void pattern(const surface::Pattern &pattern);
  void binder(Symbol name);
  void valueName(QualifiedName name);
  void typeName(QualifiedName name);
  void constructorName(QualifiedName name);

  // print_expressions.cpp
  void unparenthesised(const surface::Expr &expr);
  void expressions(std::string_view open, surface::Exprs items, std::string_view close);
  /// After a space if it is short, and else on lines of its own; true in the latter case.
  bool hanging(const surface::Expr &expr);
  void body(const surface::Expr &expr, std::string_view closer);
  void prefixed(std::string_view prefix, const surface::Expr &operand);
  void range(surface::Identifier variable, const surface::Expr &from, const surface::Expr &to);
  void loopBody(llvm::ArrayRef<surface::Clause> contract, const surface::Expr &expr);
  void print(const surface::Binary &);
  void print(const surface::Field &);
  void print(const surface::Record &);
  void print(const surface::Block &);
  void print(const surface::Let &);
  void print(const surface::If &);
  void print(const surface::Match &);
  void print(const surface::Name &);
  void print(const surface::Cast &);
  void print(const surface::Ascribe &);
  void print(const surface::Index &);
  void print(const surface::Span &);
  void print(const surface::Call &);
  void print(const surface::Construct &);
  void print(const surface::Repeat &);
  void print(const surface::Lambda &);
  void print(const surface::Assign &);
  void print(const surface::While &);
  void print(const surface::For &);
  void print(const surface::Quantifier &);

  const ModuleNames *names_;
  /// Every local so far in this declaration, whether or not it is still in scope.
  llvm::DenseSet<Symbol> locals_;
  llvm::ArrayRef<surface::Identifier> typeParameters_;
};

} // namespace kc::ir
