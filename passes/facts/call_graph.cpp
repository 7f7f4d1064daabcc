#include "passes/facts/call_graph.h"

#include "ast/core/walk.h"
#include "ast/support/parallel.h"

namespace kc::facts {

using namespace core;

void CallGraph::Node::add(const Expr &expr) {
  size += expr.operandCount;
  if (expr.kind == ExprKind::Call)
    callees.push_back(expr.function->id);
  else if (expr.kind == ExprKind::Cast && expr.type->kind == TypeKind::String)
    castsPointerToString = true;
  for (const Expr *operand : expr.operands())
    if (operand->operandCount != 0 || operand->kind == ExprKind::Call)
      add(*operand);
}

CallGraph::CallGraph(Program &program) : nodes_(program.functions.size()) {
  constexpr size_t worthThreads = 2000;
  forEachInParallel(nodes_.size(), worthThreads, [&](size_t id, unsigned) {
    const Function &function = *program.functions[id];
    Node &node = nodes_[id];
    if (function.kind == FunctionKind::Spec)
      return;
    walkStatements(function.body, [&](const Stmt &stmt) {
      forEachOperand(stmt, [&](const Expr *operand) { node.add(*operand); });
    });
    llvm::sort(node.callees);
    node.callees.erase(std::unique(node.callees.begin(), node.callees.end()), node.callees.end());
  });
  findComponents();
}

/// Tarjan's algorithm, with its own stack since a chain of calls may be very long.
void CallGraph::findComponents() {
  constexpr uint32_t unvisited = 0;
  constexpr uint32_t finished = UINT32_MAX;
  struct Visit {
    uint32_t function, number, nextCallee;
  };
  std::vector<uint32_t> lowest(nodes_.size(), unvisited);
  std::vector<uint32_t> levelAbove(nodes_.size());
  std::vector<uint32_t> open;
  std::vector<Visit> visits;
  uint32_t count = 0;
  order_.reserve(nodes_.size());

  const auto closeComponent = [&](uint32_t root) {
    const size_t first = order_.size();
    uint32_t level = 0;
    do {
      order_.push_back(open.back());
      open.pop_back();
      for (const uint32_t callee : calleesOf(order_.back()))
        level = std::max(level, levelAbove[callee]);
    } while (order_.back() != root);
    const auto members = llvm::ArrayRef<uint32_t>(order_).drop_front(first);
    for (const uint32_t member : members) {
      lowest[member] = finished;
      levelAbove[member] = level + 1;
    }
    components_.push_back(
        {members, members.size() > 1 || llvm::is_contained(calleesOf(root), root), level});
  };
  const auto enter = [&](uint32_t function) {
    lowest[function] = ++count;
    open.push_back(function);
    visits.push_back({function, count, 0});
  };

  for (uint32_t start = 0; start < nodes_.size(); ++start) {
    if (lowest[start] == unvisited)
      enter(start);
    while (!visits.empty()) {
      Visit &visit = visits.back();
      const llvm::ArrayRef<uint32_t> callees = calleesOf(visit.function);
      if (visit.nextCallee == callees.size()) {
        if (lowest[visit.function] == visit.number)
          closeComponent(visit.function);
        visits.pop_back();
      } else if (const uint32_t callee = callees[visit.nextCallee]; lowest[callee] == unvisited) {
        enter(callee);
      } else {
        lowest[visit.function] = std::min(lowest[visit.function], lowest[callee]);
        ++visit.nextCallee;
      }
    }
  }
  llvm::stable_sort(components_,
                    [](const Component &a, const Component &b) { return a.level < b.level; });
}

std::vector<uint32_t> CallGraph::componentOf() const {
  std::vector<uint32_t> found(nodes_.size());
  for (uint32_t i = 0; i < components_.size(); ++i)
    for (const uint32_t function : components_[i].functions)
      found[function] = i;
  return found;
}

bool CallGraph::castsPointersToStrings() const {
  return llvm::any_of(nodes_, [](const Node &node) { return node.castsPointerToString; });
}

} // namespace kc::facts
