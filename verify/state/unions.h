// Unions have no tag. A value holds what each case would read: the term that was written where a
// leaf of the same kind lies at the same offset, and otherwise an unknown.
#pragma once

#include "verify/state/memory.h"

namespace kc::verify {

class Unions {
public:
  Unions(Terms &terms, Shapes &shapes, Blocks &blocks, Memories &memories, const Plan &plan)
      : terms_(terms), shapes_(shapes), blocks_(blocks), memories_(memories), plan_(plan) {}

  /// Updates the leaves that share bytes with the `count` from `first` on, which were just written.
  /// In a new value, those that share none are unknown too.
  Value overlay(const core::Type &type, llvm::ArrayRef<Term> leaves, size_t first, size_t count,
                bool isNew);
  /// Whether the field has a value, given the union's first leaf. No contract can say which case
  /// was written, so where that is unknown it may be any that the program writes.
  Term isSpecified(const core::Type &type, uint32_t field, Term written);

private:
  bool specifies(const core::Type &type, uint32_t writtenCase, uint32_t field);

  Terms &terms_;
  Shapes &shapes_;
  Blocks &blocks_;
  Memories &memories_;
  const Plan &plan_;
};

} // namespace kc::verify
