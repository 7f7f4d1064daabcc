// Turns terms into Z3's, in one encoding. The context keeps each alive until it is deleted.
#pragma once

#include "verify/solver/z3_library.h"
#include "verify/solver/z3_solver.h"

namespace kc::verify {

using Asts = llvm::SmallVector<Z3_ast, 4>;

class Translator {
public:
  static std::unique_ptr<Translator> create(Z3_context z3, Encoding encoding);
  explicit Translator(Z3_context z3) : z3(z3) {}
  virtual ~Translator() = default;

  Z3_ast translate(Term term);
  Z3_ast apply(const Unknown &unknown, Asts arguments);
  virtual Z3_ast atMost(Z3_ast a, Z3_ast b) = 0;
  virtual Z3_ast numeral(const Number &value) = 0;
  virtual Number read(Z3_ast numeral) = 0;

protected:
  virtual Z3_sort sortFor(const Interval &range) = 0;
  virtual Z3_ast asArgument(Z3_ast value) { return value; }
  /// For what is not Boolean structure, a constant or an unknown.
  virtual Z3_ast arithmetic(Term term, Asts arguments) = 0;

  Z3_context z3;

private:
  Z3_ast build(Term term);

  llvm::DenseMap<Term, Z3_ast> translated_;
  llvm::DenseMap<const Unknown *, Z3_func_decl> functions_;
};

} // namespace kc::verify
