// Proofs are made for the reference target of core::Layout. This notes where one may depend on
// that, so that the C can refuse other targets.
#pragma once

#include "ast/core/expr.h"
#include "verify/state/shape.h"

namespace kc::verify {

class Target {
public:
  /// As in Result.
  struct Needs {
    bool assumes64Bits = false;
    std::vector<const core::Type *> measuredTypes;
  };

  Target(Terms &terms, Shapes &shapes, Needs &needs)
      : terms_(terms), shapes_(shapes), needs_(needs) {}

  /// The proof evaluates this node.
  void noteWidthOf(const core::Expr &expr);
  /// The proof sees the type as bytes.
  void noteLayoutOf(const core::Type &type);
  Term sizeOf(const core::Type &type);

private:
  Terms &terms_;
  Shapes &shapes_;
  Needs &needs_;
  llvm::DenseMap<const core::Type *, Term> unknownSizes_;
};

} // namespace kc::verify
