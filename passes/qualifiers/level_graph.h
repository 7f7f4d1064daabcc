// Constraints between levels, solved by one breadth-first search: if the target of a flow is
// written, escapes, or has its address compared, so has the source.
#pragma once

#include "passes/qualifiers/levels.h"

namespace kc::qualifiers {

enum class Cause : uint8_t {
  // Why a level is written in itself.
  Assigned,
  Freed,
  Wiped,
  FilledAfterDeclaration,
  ListedInContract,
  UnknownExternal,
  ReturnedByExternal,
  VisibleToC,
  Reinterpreted,
  PointsToArray,
  // Why it is written if another is.
  Flows,
  Agrees,
};

struct Reason {
  Cause cause;
  Range range;
};

class LevelGraph {
public:
  /// `keepReasons` is for pathToWrite.
  LevelGraph(Level end, bool keepReasons);

  /// The first of `count` new levels.
  Level add(uint32_t count);

  void markWritten(Level level, Reason reason);
  void markCompared(Level level);
  /// Code outside the program may get hold of any pointer that flows into the level.
  void markEscaped(Level level);
  /// The level is that of a variable or an array itself, and not of a pointer to one. It counts as
  /// written if its address escapes, since no cast in C can make a const object writable.
  void addStorage(Level level, Range range) {
    storage_.push_back({{Cause::VisibleToC, range}, level});
  }
  void flow(Level source, Level target, Reason reason);
  void agree(Level a, Level b, Reason reason) {
    flow(a, b, reason);
    flow(b, a, reason);
  }

  /// Stands for every pointer to const that C code holds: any that leaves may come back.
  Level outside() const { return outside_; }

  void solve();
  bool isWritten(Level level) const { return marks_[level] & written; }
  bool isCompared(Level level) const { return marks_[level] & compared; }

  /// For each level, whether one of `sources` flows into it.
  std::vector<bool> reachedFrom(std::vector<Level> sources) const;

  struct Step {
    Reason reason;
    /// The level that it leads to; at the end of the path, the one that is written.
    Level level;
  };
  /// A shortest way from a level to one that is written in itself.
  struct Path {
    Step first;
    Level end;
    uint32_t flows;
  };
  /// The level must be written.
  const Path &pathToWrite(Level level) const { return paths_[level]; }

private:
  static constexpr uint8_t written = 1, compared = 2, escaped = 4;
  static constexpr uint32_t noEdge = UINT32_MAX;

  struct Edge {
    Level source;
    Level target;
    /// The next edge with the same target.
    uint32_t next;
  };

  void startPath(Level level, Reason reason);
  void spread(uint8_t mark, std::vector<Level> &queue);

  bool keepReasons_;
  Level outside_;
  std::vector<uint8_t> marks_;
  std::vector<uint32_t> firstEdge_;
  std::vector<Edge> edges_;
  std::vector<Level> writtenQueue_;
  std::vector<Level> comparedQueue_;
  std::vector<Level> escapedQueue_;
  std::vector<Step> storage_;

  std::vector<Reason> edgeReasons_;
  std::vector<Path> paths_;
  /// Marked last, so that a path leads to an actual write where there is one.
  std::vector<Step> permissions_;
};

} // namespace kc::qualifiers
