#include "passes/qualifiers/level_graph.h"

namespace kc::qualifiers {

LevelGraph::LevelGraph(Level end, bool keepReasons) : keepReasons_(keepReasons), outside_(end) {
  add(end + 1);
  markCompared(outside_);
  markEscaped(outside_);
}

Level LevelGraph::add(uint32_t count) {
  const auto first = static_cast<Level>(marks_.size());
  marks_.resize(first + count);
  firstEdge_.resize(first + count, noEdge);
  if (keepReasons_)
    paths_.resize(first + count);
  return first;
}

void LevelGraph::markWritten(Level level, Reason reason) {
  const bool onlyPermits =
      reason.cause == Cause::ListedInContract || reason.cause == Cause::VisibleToC;
  if (keepReasons_ && onlyPermits)
    permissions_.push_back({reason, level});
  else
    startPath(level, reason);
}

void LevelGraph::startPath(Level level, Reason reason) {
  if (level == noLevel || isWritten(level))
    return;
  marks_[level] |= written;
  writtenQueue_.push_back(level);
  if (keepReasons_)
    paths_[level] = {{reason, level}, level, 0};
}

void LevelGraph::markCompared(Level level) {
  if (level == noLevel || isCompared(level))
    return;
  marks_[level] |= compared;
  comparedQueue_.push_back(level);
}

void LevelGraph::markEscaped(Level level) {
  marks_[level] |= escaped;
  escapedQueue_.push_back(level);
}

void LevelGraph::flow(Level source, Level target, Reason reason) {
  if (source == noLevel || target == noLevel || source == target)
    return;
  edges_.push_back({source, target, firstEdge_[target]});
  firstEdge_[target] = static_cast<uint32_t>(edges_.size() - 1);
  if (keepReasons_)
    edgeReasons_.push_back(reason);
}

void LevelGraph::spread(uint8_t mark, std::vector<Level> &queue) {
  for (size_t done = 0; done < queue.size(); ++done) {
    const Level target = queue[done];
    for (uint32_t edge = firstEdge_[target]; edge != noEdge; edge = edges_[edge].next) {
      const Level source = edges_[edge].source;
      if (marks_[source] & mark)
        continue;
      marks_[source] |= mark;
      queue.push_back(source);
      if (keepReasons_ && mark == written)
        paths_[source] = {
            {edgeReasons_[edge], target}, paths_[target].end, paths_[target].flows + 1};
    }
  }
}

void LevelGraph::solve() {
  spread(escaped, escapedQueue_);
  for (const auto &[reason, level] : storage_)
    if (marks_[level] & escaped)
      markWritten(level, reason);
  spread(written, writtenQueue_);
  writtenQueue_.clear();
  for (const auto &[reason, level] : permissions_)
    startPath(level, reason);
  spread(written, writtenQueue_);
  spread(compared, comparedQueue_);
}

std::vector<bool> LevelGraph::reachedFrom(std::vector<Level> sources) const {
  std::vector<uint32_t> firstOut(marks_.size(), noEdge);
  std::vector<uint32_t> nextOut(edges_.size());
  for (uint32_t edge = 0; edge < edges_.size(); ++edge)
    nextOut[edge] = std::exchange(firstOut[edges_[edge].source], edge);

  std::vector<bool> reached(marks_.size());
  while (!sources.empty()) {
    const Level level = sources.back();
    sources.pop_back();
    if (level == noLevel || reached[level])
      continue;
    reached[level] = true;
    for (uint32_t edge = firstOut[level]; edge != noEdge; edge = nextOut[edge])
      sources.push_back(edges_[edge].target);
  }
  return reached;
}

} // namespace kc::qualifiers
