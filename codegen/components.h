// Strongly connected components of a graph of small integers.
#pragma once

#include <cstdint>
#include <vector>

namespace kc::codegen {

/// For each vertex, those that it leads to.
using Edges = std::vector<std::vector<uint32_t>>;

struct Component {
  std::vector<uint32_t> members;
  bool isCycle;
};

/// Each comes after all those that it leads to.
std::vector<Component> componentsOf(const Edges &edges);

} // namespace kc::codegen
