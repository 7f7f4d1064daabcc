// Which bytes hold a value. Memory is set unless it is listed here as unset, and once a byte is
// written it stays set. So a proof that meets no unset memory pays nothing, and a change that the
// proof forgets, as in a loop or a callee, never makes this record wrong.
#pragma once

#include "verify/logic/path.h"
#include "verify/state/blocks.h"

namespace kc::verify {

class Initialisation {
public:
  /// Bytes that have been written wherever `condition` holds.
  struct Write {
    Term condition;
    Region region;
    /// With a stride, only the first `width` bytes of each, counted from the start of the region.
    Term stride = nullptr, width = nullptr;
    bool operator==(const Write &) const = default;
  };
  struct Mark {
    size_t unset = 0;
    size_t writes = 0;
  };

  Initialisation(Terms &terms, Path &path) : terms_(terms), path_(path) {}

  bool hasUnset() const { return !unset_.empty(); }
  Mark mark() const { return {unset_.size(), writes_.size()}; }
  void rewind(const Mark &mark);
  llvm::ArrayRef<Write> writesSince(const Mark &mark) const {
    return llvm::ArrayRef<Write>(writes_).drop_front(mark.writes);
  }

  /// No earlier write may be to these bytes.
  void addUnset(const Region &region, Term condition);
  void addUnset(const BlockSet &newBlocks);
  /// On the current path.
  void set(const Region &region) { set(Write{terms_.boolean(true), region}); }
  void set(const Write &write);
  /// The first `size` bytes of a new block are as set as those of an old one.
  void inherit(Term newBlock, Term oldBlock, Term size);

  bool mayBeUnset(Term block);
  Term isByteSet(Term block, Term byte);
  /// These claims speak of one arbitrary byte, so they are for proving and not for assuming.
  Term isSet(const Region &region) { return isSet(Write{terms_.boolean(true), region}); }
  Term isSet(const Write &wanted);
  Term areSet(llvm::function_ref<Term(Term block)> isIncluded);

private:
  /// The bytes from `begin` to `end` in each block from `first` to `last`.
  struct Unset {
    Term condition;
    Term first, last;
    Term begin, end;
  };
  Term holdsByte(const Write &write, Term byte);
  Term holdsBlock(const Unset &unset, Term block);

  Terms &terms_;
  Path &path_;
  std::vector<Unset> unset_;
  std::vector<Write> writes_;
};

} // namespace kc::verify
