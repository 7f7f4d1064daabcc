// What memory certainly holds at the current point of a walk. Each source has a short log of its
// latest writes. A write is never undone, and its value counts only inside the branch that made it,
// so nothing is copied at a branch. Where the log does not decide, PointsTo gives what may be
// there.
#pragma once

#include "passes/facts/model/tables.h"
#include "passes/facts/walk/points_to.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::facts {

class Memory {
public:
  Memory(const ProgramFacts &tables, Algebra &algebra, PointsTo &pointsTo, Arena &arena)
      : layouts_(tables.layouts), casts_(tables.casts), algebra_(algebra), pointsTo_(pointsTo),
        arena_(arena) {}
  void beginFunction(const core::Function &function);
  void beginWalk();

  /// To where the source points.
  Value pointerTo(Source &source);
  /// The value of a parameter when the function starts.
  Value argument(const core::Function &function, core::LocalId id);

  struct Slot {
    Source *source;
    int64_t position;
    const core::Type *type;
  };
  /// What a place in an argument holds when the function starts.
  Value atEntry(const Slot &slot);

  /// `site` identifies the load from one walk to the next.
  Value load(const Value &address, const core::Type &type, const void *site);
  /// Every pointer in the memory that `address` points into.
  Value loadAny(const Value &address);
  void store(const Value &address, const core::Type &type, const Value &value, const void *site,
             Range range);
  /// A write of unknown values, which are no pointers unless `pointers`.
  void clobber(Sources sources, Span span, bool pointers);
  /// The values that the function has put in the source, and that are still there.
  void collectStored(Source &source, llvm::SmallVectorImpl<Stored> &stored);

  /// Code that only some paths run is a region.
  struct Region {
    uint32_t id, outer;
  };
  Region openRegion();
  void closeRegion(Region region);
  /// Every path that goes on from here has run the closed region.
  void adoptRegion(Region region) { regionOwner_[region.id] = region_; }

  /// A load in a loop first assumes that the loop leaves its place alone. Where that proves wrong,
  /// leaveLoop makes the walk unsettled, and the next walk does not assume it.
  void enterLoop();
  void leaveLoop();

private:
  struct Write {
    int64_t start, end;
    /// Null if the value is unknown.
    const core::Type *type;
    bool pointers;
    uint32_t time, region;
    Value value;
    Range range;
  };
  /// When something, and when a pointer, was last changed at an unknown place.
  struct Times {
    uint32_t any = 0, pointers = 0;
    uint32_t of(bool pointer) const { return pointer ? pointers : any; }
    void raise(uint32_t time, bool changesPointers);
  };
  struct Log {
    std::vector<Write> writes;
    Times clobbered;
  };
  struct SharedWrite {
    const Source *source;
    Times times;
  };
  /// The write that a slot's value is from; null, with time 0, for the value at entry.
  struct Lookup {
    const Write *write;
    uint32_t time;
  };
  struct Reliance {
    Slot slot;
    uint32_t time;
    const void *site;
  };
  struct Loop {
    uint32_t startTime;
    size_t firstReliance;
  };

  Log &logOf(const Source &source);
  bool isShared(const Source &source) const;
  bool isOpen(uint32_t region);
  void record(Source &source, Write write);
  void noteSharedWrite(const Source &source, bool pointers);
  bool changedThroughAlias(const Source &source, uint32_t since, bool pointer) const;
  std::optional<Lookup> lookUp(const Slot &slot);
  std::optional<Lookup> relyOn(const Value &address, const core::Type &type, const void *site);
  Value loadPossible(const Value &address, const core::Type *type);
  Value fieldAddress(const Value &address, const core::DataType &record, uint32_t field);
  template <typename Field>
  Value recordOf(const core::DataType &record, Field &&field);

  const Layouts &layouts_;
  const Reinterpretations &casts_;
  Algebra &algebra_;
  PointsTo &pointsTo_;
  Arena &arena_;

  uint32_t time_ = 0;
  /// By source. Only the first `logCount_` belong to this walk.
  std::vector<Log> logs_;
  size_t logCount_ = 0;
  std::vector<SharedWrite> sharedWrites_;
  /// The atoms of the integers at entry: parameters, and places in the arguments.
  std::vector<Term> integerParameters_;
  llvm::DenseMap<std::pair<const Source *, int64_t>, Term> entryIntegers_;

  /// A region owns itself while it is open.
  std::vector<uint32_t> regionOwner_;
  uint32_t region_ = 0;

  std::vector<Loop> loops_;
  std::vector<Reliance> reliances_;
  llvm::DenseSet<std::pair<const void *, int64_t>> distrusted_;
};

} // namespace kc::facts
