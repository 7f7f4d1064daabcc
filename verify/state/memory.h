// Memory as a history of changes. A read goes back through it, past the changes that the path shows
// to be elsewhere, and gives a choice among the rest. The solver so needs no theory of arrays and
// no axioms of framing.
#pragma once

#include "verify/logic/path.h"
#include "verify/plan.h"
#include "verify/state/blocks.h"

#include <llvm/ADT/MapVector.h>

namespace kc::verify {

/// All of memory, just after one change.
struct Memory {
  enum class Kind : uint8_t {
    ForgetBlocks, ///< `blocks` have unknown contents; with no `previous`, all have
    Forget,       ///< `region` has unknown contents
    Write,        ///< `region` holds `values`, of type `element`; a single value repeats
    Zero,         ///< `region` holds zero bytes
    Copy,         ///< `region` holds what `other` has at `source`
    Merge,        ///< `other` where `condition` holds, else `previous`
  };
  Kind kind = Kind::ForgetBlocks;
  const Memory *previous = nullptr;
  Region region;
  const core::Type *element = nullptr;
  std::vector<Value> values;
  /// The extent of the pointer that wrote `region`, if there was one.
  Region within;
  const Memory *other = nullptr;
  Region source;
  Term condition = nullptr;
  BlockSet blocks;

  uint32_t birth = 0;
  /// What the unknown pointers in it may point into.
  BlockSet targets;
};

/// Where `condition` holds, the elements of `region` are also seen as another type. Memory that no
/// cast overlaps holds values of the type that reads it.
struct Cast {
  Term condition;
  Region region;
  const core::Type *from, *to;
  bool isWritable;
  bool operator==(const Cast &) const = default;
};

class Memories {
public:
  Memories(Terms &terms, Path &path, Shapes &shapes, Blocks &blocks, const Plan &plan);

  const Memory *initial() const { return &history_.front(); }
  /// Stands for memory at any time.
  const Memory *arbitrary();
  const Memory *write(const Memory *before, const Region &region, const core::Type &element,
                      std::vector<Value> values, const Region &within = {});
  const Memory *zero(const Memory *before, const Region &region);
  const Memory *copy(const Memory *before, const Region &region, const core::Type &element,
                     const Memory *from, const Region &source);
  const Memory *forget(const Memory *before, const Region &region);
  const Memory *forget(const Memory *before, BlockSet blocks);
  const Memory *merge(Term condition, const Memory *then, const Memory *otherwise);

  Value read(const Memory *memory, Term block, Term offset, const core::Type &type);
  /// False where a cast overlaps the leaf, and the last write left padding under it or bytes that
  /// it cannot take. Where the last write is not known, the types of the casts decide.
  Term holdsValue(const Memory *memory, Term block, Term offset, const Leaf &leaf);
  /// The oldest memory that is known to agree with this one on the region.
  const Memory *oldestAgreeing(const Memory *memory, const Region &region);

  /// Makes `block` hold these elements for ever.
  void fix(Term block, const core::Type &element, Term count, std::vector<Value> values);
  bool isFixed(Term block) const { return fixed_.count(block) != 0; }
  /// From now on, the pointer in initial memory that ends at `end` ends at `stated` instead.
  void narrow(Term end, Term stated) { narrowed_[end] = stated; }

  /// Any value of the type, whose pointers point into `targets`.
  Value anyValue(const core::Type &type, const BlockSet &targets);
  /// An unknown for one leaf that is not an array.
  Unknown &declare(const LeafKind &kind, const BlockSet &targets);
  /// The leaf that an unknown from `declare` stands for.
  Term leafFrom(const LeafKind &kind, Term unknown);
  /// Whether the regions share a byte.
  Term overlap(const Region &a, const Region &b);

  /// All the inputs of the function have been made.
  void noteEntry() { entered_ = terms_.tick(); }
  bool isInput(Term leaf) const { return leaf->op == Op::Apply && leaf->newest < entered_; }
  bool areTwoInputs(Term a, Term b) const { return a != b && isInput(a) && isInput(b); }

  /// Those of this proof so far.
  std::vector<Cast> casts;

private:
  /// What one read has found of all the writes through one pointer.
  struct Writer {
    Region extent;
    bool isClear;
    /// How many of them in a row the quick reasoning could not place.
    unsigned undecided = 0;
  };
  struct Access {
    Access(LeafKind kind, Region region) : kind(kind), region(region) {}
    LeafKind kind;
    Region region;
    llvm::DenseMap<const Memory *, Term> merges;
    llvm::SmallVector<Writer, 4> writers;
  };
  struct View {
    const Memory *memory;
    Term block, offset;
  };

  const Memory *add(Memory change);
  Term touches(const Memory &change, const Region &region);
  Term readLeaf(const Memory *memory, const LeafKind &kind, Term block, Term offset, Term size);
  Term search(const Memory *memory, Access &access);
  Writer &writerOf(const Region &extent, Access &access);
  Term contents(const Memory &change, Access &access);
  Term written(const Memory &change, Access &access, bool reasons = true);
  Term providesValue(const Region &region, const core::Type &element, const Memory *write,
                     const Access &access);
  Term leavesValue(const Memory &change, const Access &access);
  Term elementLeaf(const Memory &change, Term index, size_t leaf, size_t first, size_t last);
  Term unknownIn(const Memory &change, const Access &access);
  Term statedEnd(Term end);
  Term resolveArguments(Term term);
  bool holdsKind(const core::Type &type, const LeafKind &kind);
  bool mayBeFixed(Term block) const;
  Term snapshot(const View &view);

  Terms &terms_;
  Path &path_;
  Shapes &shapes_;
  Blocks &blocks_;
  const Plan &plan_;
  std::deque<Memory> history_;
  std::map<std::pair<const Memory *, LeafKind>, const Unknown *> unknowns_;
  llvm::DenseMap<Term, View> fixed_;
  llvm::MapVector<Term, Term> narrowed_;
  uint32_t entered_ = 0;
};

} // namespace kc::verify
