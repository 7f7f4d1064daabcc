// Unions have no tag. A value holds what each case would read: the term that was written where a
// leaf of the same kind lies at the same offset, and otherwise an unknown.
#pragma once

#include "verify/state/memory.h"

namespace kc::verify {

class Unions {
public:
  Unions(Terms &terms, Shapes &shapes, Blocks &blocks, Memories &memories)
      : terms_(terms), shapes_(shapes), blocks_(blocks), memories_(memories) {}

  /// Updates the leaves that share bytes with the `count` from `first` on, which were just written.
  /// In a new value, those that share none are unspecified too.
  Value overlay(const core::Type &type, llvm::ArrayRef<Term> leaves, size_t first, size_t count,
                bool isNew);
  /// False where the leaf is of a case that the written one gave no value.
  Term isSpecified(Term leaf);

private:
  Terms &terms_;
  Shapes &shapes_;
  Blocks &blocks_;
  Memories &memories_;
  llvm::DenseSet<Term> unspecifiedLeaves_;
};

} // namespace kc::verify
