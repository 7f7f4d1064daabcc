// Strongly connected components of a graph whose vertices are numbered from 0.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

namespace kc {

using SuccessorsOf = llvm::function_ref<llvm::ArrayRef<uint32_t>(uint32_t vertex)>;
/// The members last only as long as the call. Among them, successors mostly come first.
using VisitComponent = llvm::function_ref<void(llvm::ArrayRef<uint32_t> members, bool isCycle)>;

/// Visits each component after all those that it leads to, searching from each vertex in turn.
void forEachComponent(size_t vertices, SuccessorsOf successorsOf, VisitComponent visit);

/// For each vertex, those that it leads to.
using Edges = std::vector<std::vector<uint32_t>>;

inline void forEachComponent(const Edges &edges, VisitComponent visit) {
  forEachComponent(
      edges.size(), [&](uint32_t vertex) -> llvm::ArrayRef<uint32_t> { return edges[vertex]; },
      visit);
}

} // namespace kc
