// What normalising a contract must know of each `spec` before it expands one.
#pragma once

#include "ast/core/program.h"

#include <llvm/ADT/DenseMap.h>

namespace kc::contracts {

struct SpecSummary {
  bool isRecursive = false;
  /// It, or a spec that it calls, has a `valid`, `disjoint`, `eq_or_disjoint` or `fresh`.
  bool describesMemory = false;
  bool statesExtents = false;
  /// Its nodes with those of the specs that it calls, up to a number above every limit.
  size_t size = 0;
};

class Specs {
public:
  explicit Specs(const core::Program &program);

  /// Null unless it is a `spec` with a body.
  const SpecSummary *find(const core::Function &function) const;
  /// Of the node itself, or the spec that it calls.
  SpecSummary summaryOf(const core::Expr &node) const;
  bool describesMemory(const core::Expr *formula) const;

private:
  llvm::DenseMap<const core::Function *, SpecSummary> summaries_;
};

} // namespace kc::contracts
