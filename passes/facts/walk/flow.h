// What differs from one path through a function to another: the values of locals, the status of
// sources, and the conditions. A branch records only what it changes, and undoes that at its end.
#pragma once

#include "passes/facts/walk/memory.h"

namespace kc::facts {

/// A vector whose changes can be undone, and compared between branches.
template <typename T>
class Versioned {
public:
  struct Change {
    uint32_t slot;
    /// The branch that ended with this value.
    uint32_t outcome;
    T value;
  };

  /// Writing here directly is for what no other path can see.
  std::vector<T> values;
  std::vector<std::pair<uint32_t, T>> trail;
  std::vector<Change> changes;

  void reset(size_t count) {
    values.assign(count, T());
    trail.clear();
  }
  void set(uint32_t slot, const T &value, bool undoable) {
    if (undoable)
      trail.emplace_back(slot, values[slot]);
    values[slot] = value;
  }
  void undo(size_t mark) {
    for (; trail.size() > mark; trail.pop_back())
      values[trail.back().first] = trail.back().second;
  }
  void saveChanges(size_t mark, uint32_t outcome) {
    for (size_t i = mark; i < trail.size(); ++i)
      changes.push_back({trail[i].first, outcome, values[trail[i].first]});
  }
};

/// A loop that runs the current statement in every iteration from `first` to `last`.
struct Iterations {
  const Atom *index;
  Term first, last;
  const Iterations *outer;

  /// The term in the first or last of those iterations, whichever makes it larger if that is known.
  Term atExtreme(Term term, Algebra &algebra) const;
};

/// The outcomes of a condition that no call may have, for a reason that the walk does not follow.
struct Doubts {
  bool ifTrue = false, ifFalse = false;

  Doubts negated() const { return {ifFalse, ifTrue}; }
};

class Flow {
public:
  Flow(Algebra &algebra, Prover &prover, PointsTo &pointsTo, Memory &memory, Arena &arena)
      : algebra_(algebra), prover_(prover), pointsTo_(pointsTo), memory_(memory), arena_(arena) {}
  void beginWalk(const core::Function &function);

  Path path = nullptr;
  /// Unreachable code is still walked, for its effects, but nothing is reported in it.
  bool reachable = true;
  /// The path has found that an allocation gave null.
  bool allocationFailed = false;
  /// The path depends on an outcome that is in doubt, so it is no ground for an error.
  bool mayBeRuledOut = false;
  const Iterations *iterations = nullptr;
  /// Counts the branches, and the calls that may not return. Any may depend on a failed `realloc`.
  uint32_t decisions = 0;

  Value &operator[](core::LocalId id) { return locals_.values[indexOf(id)]; }
  void assign(core::LocalId id, const Value &value) {
    locals_.set(indexOf(id), value, forks_ != 0);
  }
  const Status &status(const Source &source) {
    if (source.index >= statuses_.values.size())
      statuses_.values.resize(source.index + 8);
    Status &found = statuses_.values[source.index];
    if (found.life == Life::Reallocated && found.since != decisions)
      found.life = Life::Unknown;
    return found;
  }
  void setStatus(const Source &source, const Status &status);
  void setLife(const Source &source, Life life, Range end = {});

  bool atMost(Term a, Term b) { return prover_.atMost(a, b, path); }
  bool isNotNull(const Value &pointer);
  void setNotNull(const Source &object);
  void assumeNonNegative(Term term) { path = prover_.assuming(term, path); }
  void assume(const Value &condition, bool holds);
  /// Whether the current statement runs in each of those iterations.
  bool runsInAll(const Iterations &range) const;

  /// Something that is known on a path.
  template <typename T>
  struct On {
    T known;
    Path path;
  };
  /// What holds after two paths of the last Fork meet. Joining integers may add to `path`.
  Value join(const On<Value> &a, const On<Value> &b);
  Status join(const On<Status> &a, const On<Status> &b);

private:
  friend class Fork;
  void assume(const Test *test, bool holds, unsigned depth);
  void assumeNull(Source &source, bool isNull);
  const Iterations *narrow(const Iterations *loop, const Value &condition, bool holds);

  Algebra &algebra_;
  Prover &prover_;
  PointsTo &pointsTo_;
  Memory &memory_;
  Arena &arena_;
  Versioned<Value> locals_;
  Versioned<Status> statuses_;
  unsigned forks_ = 0;
  /// Atoms up to this age were made before the paths that are being joined parted. It is 0 where
  /// they are too many for a minimum to be worth looking for.
  uint32_t sharedAge_ = 0;
};

/// Alternatives, of which one runs. Call `branch` for each that has a condition, then `finish`.
class Fork {
public:
  explicit Fork(Flow &flow);

  /// Afterwards, the flow is on the path where the condition is false.
  template <typename Body>
  void branch(const Value &condition, Body &&body, Doubts doubts = {}) {
    if (condition.number.isConstant())
      doubts = {};
    const Point before = enterBranch(condition);
    flow_.mayBeRuledOut |= doubts.ifTrue;
    body();
    leaveBranch(before);
    flow_.mayBeRuledOut |= doubts.ifFalse;
    if (!rest_)
      rest_ = flow_.memory_.openRegion();
    flow_.assume(condition, false);
    restIterations_ = flow_.narrow(restIterations_, condition, false);
  }
  /// Runs the last alternative, and joins all that reach their end.
  template <typename Body>
  void finish(Body &&body) {
    const Point before = enterBranch(Term(1));
    body();
    leaveBranch(before);
    join();
  }

private:
  struct Point {
    size_t locals, statuses;
    Path path;
    bool reachable, allocationFailed, mayBeRuledOut;
    Memory::Region region;
  };
  struct Outcome {
    Path path;
    bool allocationFailed, mayBeRuledOut;
    Memory::Region region;
  };

  Point here() const;
  void returnTo(const Point &point);
  Point enterBranch(const Value &condition);
  void leaveBranch(const Point &before);
  void join();
  template <typename T>
  void joinChanges(Versioned<T> &versioned, size_t firstChange);

  Flow &flow_;
  Point start_;
  const Iterations *iterations_;
  /// Of the iterations in which no branch so far is taken.
  const Iterations *restIterations_;
  size_t firstLocalChange_, firstStatusChange_;
  /// The later conditions run only on some paths, and may write too.
  std::optional<Memory::Region> rest_;
  uint32_t newestAtom_;
  bool branchIsTaken_ = false;
  /// Some branch that can be taken does not reach its end.
  bool pathLeft_ = false;
  llvm::SmallVector<Outcome, 2> outcomes_;
};

} // namespace kc::facts
