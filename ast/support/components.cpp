#include "ast/support/components.h"

#include <llvm/ADT/STLExtras.h>

namespace kc {

// Tarjan's algorithm, with its own stack since a chain may be very long. LLVM's has a hash map and
// a vector for each component, which cost more than the search on a large call graph.
void forEachComponent(size_t vertices, SuccessorsOf successorsOf, VisitComponent visit) {
  constexpr uint32_t unvisited = 0;
  constexpr uint32_t finished = UINT32_MAX;
  struct Frame {
    uint32_t vertex, number;
    llvm::ArrayRef<uint32_t> remaining;
  };
  std::vector<uint32_t> lowest(vertices, unvisited);
  std::vector<uint32_t> open;
  std::vector<uint32_t> members;
  std::vector<Frame> frames;
  uint32_t count = 0;

  const auto enter = [&](uint32_t vertex) {
    lowest[vertex] = ++count;
    open.push_back(vertex);
    frames.push_back({vertex, count, successorsOf(vertex)});
  };
  const auto close = [&](uint32_t root) {
    members.clear();
    do {
      members.push_back(open.back());
      lowest[open.back()] = finished;
      open.pop_back();
    } while (members.back() != root);
    visit(members, members.size() > 1 || llvm::is_contained(successorsOf(root), root));
  };
  for (uint32_t start = 0; start < vertices; ++start) {
    if (lowest[start] == unvisited)
      enter(start);
    while (!frames.empty()) {
      Frame &frame = frames.back();
      if (frame.remaining.empty()) {
        if (lowest[frame.vertex] == frame.number)
          close(frame.vertex);
        frames.pop_back();
      } else if (const uint32_t next = frame.remaining.front(); lowest[next] == unvisited) {
        enter(next);
      } else {
        lowest[frame.vertex] = std::min(lowest[frame.vertex], lowest[next]);
        frame.remaining = frame.remaining.drop_front();
      }
    }
  }
}

} // namespace kc
