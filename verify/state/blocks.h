// Allocations, their lifetimes, and which of them other code can know of.
//
// Blocks are numbered so that intervals tell most of them apart. From the bottom: constants, null,
// private tables, other globals, the rest of what exists on entry, the function's own in order of
// allocation, and last the globals that no pointer can reach. No run uses a number twice.
#pragma once

#include "ast/core/program.h"
#include "verify/state/shape.h"

namespace kc::verify {

/// The members of a range, but for some.
struct BlockSet {
  Interval range;
  std::vector<Number> excluded;
};

class Blocks {
public:
  /// The allocations and lifetimes so far.
  struct Mark {
    Number newest;
    size_t endings = 0;
  };
  /// Blocks that may have died.
  struct Ending {
    uint32_t birth;
    Term condition;
    /// If this is null, they are the members of `among` for which `dies` holds.
    Term block = nullptr;
    const Unknown *dies = nullptr;
    BlockSet among;
  };

  explicit Blocks(Terms &terms);

  Term ofGlobal(const core::Global &global, bool isPrivateTable);
  Term addConstant();
  /// Later constants are below it.
  const Number &lowestConstant() const { return lowestConstant_; }
  Term allocate(core::Storage storage);
  /// Numbers for the allocations of a callee, or of a loop's earlier iterations.
  BlockSet reserve();
  Mark mark() const { return {newest_, endings_.size()}; }
  /// Forgets later allocations and endings, but not what has escaped.
  void rewind(const Mark &mark);

  /// The pointer is stored or handed on, so unknown pointers may now point into its block.
  void escape(Term block);
  /// Of the blocks that existed at the mark.
  size_t unescapedCount(const Mark &when) const;
  /// What a pointer that comes from elsewhere can point into.
  BlockSet escaped() const;
  /// What any pointer can point into, now.
  BlockSet existing() const;
  /// Every block that a pointer can ever point into.
  static BlockSet everyBlock();
  /// Memory that can change, with the hidden globals: all of it, or all that other code can reach.
  std::vector<BlockSet> changeable(bool onlyEscaped) const;

  void end(Term block, Term condition) { endings_.push_back({terms_.tick(), condition, block}); }
  /// Any heap blocks in the set may die.
  void endSome(BlockSet among, Term condition);
  llvm::ArrayRef<Ending> endingsSince(const Mark &mark) const {
    return llvm::ArrayRef<Ending>(endings_).drop_front(mark.endings);
  }

  /// Equal for two marks only if the same blocks have ended at both, even across a `rewind`.
  uint32_t lastEnding(const Mark &when) const {
    return when.endings == 0 ? 0 : endings_[when.endings - 1].birth;
  }

  /// Null counts as live.
  Term isLive(Term block, const Mark &when);
  /// Whether its life ended before the function began. A pointer with an extent never dangles, so
  /// only an empty `valid` needs to ask.
  Term danglesOnEntry(Term block);
  Term isGlobal(Term block);
  /// On the stack or the heap: not null, a constant or a global.
  Term isAllocated(Term block);
  Term isPrivateTable(Term block);
  Term isOnHeap(Term block);
  Term isNewer(Term block, const Mark &than);
  Term contains(const BlockSet &set, Term block);

private:
  Terms &terms_;
  const Unknown &isOnHeap_, &dangles_;
  Number newest_, lowestConstant_;
  std::vector<Number> heap_, notHeap_, unescaped_;
  std::vector<Ending> endings_;
};

} // namespace kc::verify
