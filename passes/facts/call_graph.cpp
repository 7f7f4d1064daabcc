#include "passes/facts/call_graph.h"

#include "ast/core/walk.h"
#include "ast/support/components.h"
#include "ast/support/parallel.h"
#include "passes/facts/callbacks.h"

namespace kc::facts {

using namespace core;

/// Whether an external may give back, as a string, a buffer that it is passed.
static bool mayPassBufferAsString(const Function &external) {
  const auto isString = [](const Type &type) { return type.kind == TypeKind::String; };
  const auto isPointer = [](const Type &type) { return type.isPointer(); };
  return leadsTo(*external.result().type, isString) &&
         llvm::any_of(external.parameters(), [&](const Variable &parameter) {
           return contains(*parameter.type, isPointer);
         });
}

static bool pointsToPointers(const Type &type) {
  return type.isPointer() &&
         contains(*type.element, [](const Type &part) { return part.isPointer(); });
}

/// Whether an external may give, as bytes, memory that some earlier call has left with C.
static bool mayGiveKeptBytes(const Function &external) {
  const auto receivesBytes = [](const Variable &parameter) {
    return parameter.type->isPointer() && pointsToBytes(*parameter.type->element);
  };
  return !external.contract.modifiesClause && (contains(*external.result().type, pointsToBytes) ||
                                               llvm::any_of(external.parameters(), receivesBytes));
}

void CallGraph::Node::add(const Expr &expr) {
  size += expr.operandCount;
  if (expr.kind == ExprKind::Cast && expr.operand(0)->type->element != expr.type->element)
    casts.pointersAsData |= pointsToPointers(*expr.operand(0)->type);
  else if (expr.kind == ExprKind::Construct && expr.type->isUnion())
    casts.pointersAsData |= contains(*expr.type, pointsToPointers);
  if (expr.kind == ExprKind::Call)
    callees.push_back(expr.function->id);
  else if (expr.kind == ExprKind::CallIndirect)
    indirectCalls.push_back(&expr);
  else if (expr.kind == ExprKind::Cast && expr.type->kind == TypeKind::String)
    casts.pointerToString = true;
  else if (expr.kind == ExprKind::Cast && expr.type->isPointer())
    casts.numberToPointer |= expr.operand(0)->type->isInteger();
  for (const Expr *operand : expr.operands())
    if (operand->operandCount != 0 || operand->kind == ExprKind::Call)
      add(*operand);
}

CallGraph::CallGraph(ProgramFacts &tables, Arena &arena) : nodes_(tables.program.functions.size()) {
  constexpr size_t worthThreads = 2000;
  forEachInParallel(nodes_.size(), worthThreads, [&](size_t id, unsigned) {
    const Function &function = *tables.program.functions[id];
    Node &node = nodes_[id];
    if (function.kind == FunctionKind::Spec)
      return;
    node.casts.pointerToString = !function.hasBody() && mayPassBufferAsString(function);
    node.casts.pointersAsData = !function.hasBody() && mayGiveKeptBytes(function);
    walkStatements(function.body, [&](const Stmt &stmt) {
      forEachOperand(stmt, [&](const Expr *operand) { node.add(*operand); });
    });
    llvm::sort(node.callees);
    node.callees.erase(std::unique(node.callees.begin(), node.callees.end()), node.callees.end());
  });
  if (llvm::any_of(nodes_, [](const Node &node) { return !node.indirectCalls.empty(); }))
    findKnownCallbacks(tables, arena);
  for (Node &node : nodes_)
    for (const Expr *call : node.indirectCalls)
      if (const Expr *direct = tables.directCalls.lookup(call).call)
        node.callees.push_back(direct->function->id);
  findComponents();
}

void CallGraph::findComponents() {
  std::vector<uint32_t> levelAbove(nodes_.size());
  order_.reserve(nodes_.size());
  const auto add = [&](llvm::ArrayRef<uint32_t> members, bool isRecursive) {
    uint32_t level = 0;
    for (const uint32_t member : members)
      for (const uint32_t callee : calleesOf(member))
        level = std::max(level, levelAbove[callee]);
    for (const uint32_t member : members)
      levelAbove[member] = level + 1;
    llvm::append_range(order_, members);
    components_.push_back(
        {llvm::ArrayRef<uint32_t>(order_).take_back(members.size()), isRecursive, level});
  };
  forEachComponent(
      nodes_.size(), [&](uint32_t function) { return calleesOf(function); }, add);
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

Reinterpretations CallGraph::reinterpretations() const {
  Reinterpretations all;
  for (const Node &node : nodes_) {
    all.pointerToString |= node.casts.pointerToString;
    all.pointersAsData |= node.casts.pointersAsData;
    all.numberToPointer |= node.casts.numberToPointer;
  }
  return all;
}

} // namespace kc::facts
