// Which declarations the C of each declaration names. Formulas do not count, as they emit no C.
#pragma once

#include "ast/core/program.h"

namespace kc::placement {

/// An index in Graph::nodes.
using NodeId = uint32_t;

struct Node {
  /// Null but for the node's own kind.
  core::DataType *data = nullptr;
  core::Global *global = nullptr;
  core::Function *function = nullptr;
  Declaration *declaration = nullptr;

  /// The types in its signature or its fields.
  llvm::ArrayRef<NodeId> shown;
  /// What its body or its value names.
  llvm::ArrayRef<NodeId> used;
  /// The functions among `used` whose address it takes.
  llvm::ArrayRef<NodeId> addressed;
};

/// Types come first, then aliases, globals and functions, each in the program's order.
struct Graph {
  explicit Graph(core::Program &program);

  std::vector<Node> nodes;

private:
  ArenaPool arenas_;
};

} // namespace kc::placement
