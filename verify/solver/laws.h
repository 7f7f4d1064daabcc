// What linear arithmetic can say of the operations that it cannot express. Every law is true
// whatever its unknowns are.
#pragma once

#include "verify/logic/term.h"

namespace kc::verify {

class Laws {
public:
  explicit Laws(Terms &terms) : terms_(terms) {}

  /// Those that a new term of the question brings, alone and with the terms before it.
  Term of(Term term);
  /// The products of `factor`, where it equals `value`.
  Term ofEquality(Term factor, Term value);
  /// The true result of an operation where its operands have these values.
  Term at(Term operation, llvm::ArrayRef<Number> operands);

private:
  /// A product, seen from one of its factors.
  struct Multiple {
    Term product;
    Term cofactor;
  };

  Term ofBitwise(Term term);
  Term ofDivision(Term term);
  Term ofProduct(Term term);
  Term ofFactor(Term factor, const Multiple &multiple);
  Term ofComparison(Term term);
  Term ofLimit(Term factor, const Multiple &multiple, const Number &limit);
  Term ofOrder(Term factor, const Multiple &a, const Multiple &b);

  Terms &terms_;
  /// By factor.
  llvm::DenseMap<Term, std::vector<Multiple>> multiples_;
  /// The numbers that each term is compared with.
  llvm::DenseMap<Term, std::vector<Number>> limits_;
};

} // namespace kc::verify
