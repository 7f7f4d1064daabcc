// Pointers as C compares and converts them. An address is the unknown base of a block plus an
// offset.
#pragma once

#include "verify/logic/path.h"
#include "verify/state/blocks.h"

namespace kc::verify {

class Addresses {
public:
  Addresses(Terms &terms, Path &path, Blocks &blocks)
      : terms_(terms), path_(path), blocks_(blocks) {}

  /// Of a block that the proof sees made. The size is in bytes.
  void describe(Term block, Term size, uint32_t alignment) { known_[block] = {size, alignment}; }
  /// Null unless the block has been described.
  Term sizeOf(Term block) const { return known_.lookup(block).size; }

  Term addressOf(const Region &pointer);
  Term isAligned(const Region &pointer, uint32_t alignment);
  /// Whether C finds pointers into different blocks equal, as it may where one dangles or is past
  /// the end of its block.
  Term coincide(const Region &a, const Region &b);

private:
  struct Known {
    Term size = nullptr;
    uint32_t alignment = 1;
  };
  Term baseOf(Term block);

  Terms &terms_;
  Path &path_;
  Blocks &blocks_;
  llvm::DenseMap<Term, Known> known_;
  const Unknown *bases_ = nullptr;
};

} // namespace kc::verify
