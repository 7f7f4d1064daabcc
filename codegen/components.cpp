#include "codegen/components.h"

#include <llvm/ADT/SCCIterator.h>

namespace kc::codegen {
namespace {

struct Vertex {
  std::vector<const Vertex *> successors;
};

struct VertexTraits {
  using NodeRef = const Vertex *;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;
  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->successors.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->successors.end(); }
};

} // namespace

std::vector<Component> componentsOf(const Edges &edges) {
  std::vector<Vertex> vertices(edges.size());
  Vertex root;
  for (size_t from = 0; from < edges.size(); ++from) {
    root.successors.push_back(&vertices[from]);
    for (const uint32_t to : edges[from])
      vertices[from].successors.push_back(&vertices[to]);
  }
  std::vector<Component> components;
  for (auto next = llvm::scc_iterator<const Vertex *, VertexTraits>::begin(&root);
       (*next).front() != &root; ++next) {
    Component &component = components.emplace_back(Component{{}, next.hasCycle()});
    for (const Vertex *vertex : *next)
      component.members.push_back(static_cast<uint32_t>(vertex - vertices.data()));
  }
  return components;
}

} // namespace kc::codegen
