// Who calls whom, and the order in which summaries can be made.
#pragma once

#include "passes/facts/model/tables.h"

namespace kc::facts {

class CallGraph {
public:
  /// Also finds the known callbacks, which count as callees.
  CallGraph(ProgramFacts &tables, Arena &arena);

  /// Functions that call each other. Within one, callees mostly come first.
  struct Component {
    llvm::ArrayRef<uint32_t> functions;
    bool isRecursive;
    /// Above that of every component that it calls.
    uint32_t level;
  };
  /// By level.
  llvm::ArrayRef<Component> components() const { return components_; }
  /// By function id.
  std::vector<uint32_t> componentOf() const;
  llvm::ArrayRef<uint32_t> calleesOf(uint32_t function) const { return nodes_[function].callees; }
  /// In expression nodes.
  size_t sizeOf(uint32_t function) const { return nodes_[function].size; }
  Reinterpretations reinterpretations() const;

private:
  struct Node {
    llvm::SmallVector<uint32_t, 2> callees;
    llvm::SmallVector<const core::Expr *, 0> indirectCalls;
    size_t size = 1;
    Reinterpretations casts;

    void add(const core::Expr &expr);
  };
  void findComponents();

  std::vector<Node> nodes_;
  std::vector<uint32_t> order_;
  std::vector<Component> components_;
};

} // namespace kc::facts
