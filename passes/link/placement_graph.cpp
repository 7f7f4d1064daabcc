#include "passes/link/placement_graph.h"

#include "ast/core/formulas.h"
#include "ast/core/walk.h"
#include "ast/support/parallel.h"

#include <deque>

namespace kc::placement {
namespace {

using namespace core;

/// Gathers the edges of one node after another, for one thread.
class EdgeFinder {
public:
  EdgeFinder(const Program &program, size_t nodeCount, Arena &arena)
      : program_(program), arena_(arena),
        firstFunction_(static_cast<NodeId>(nodeCount - program.functions.size())),
        firstGlobal_(static_cast<NodeId>(firstFunction_ - program.globals.size())),
        seen_(nodeCount) {}

  void find(Node &node, NodeId id) {
    if (node.function)
      findInFunction(node);
    else if (node.global)
      findInGlobal(node);
    else if (node.data)
      node.shown = typesOf(node.data->fields);
    else
      node.shown = typesOf(program_.aliases[id - program_.dataTypes.size()]->variable);
  }

private:
  void findInFunction(Node &node) {
    const Function &function = *node.function;
    // A formula needs no C, but the analyses read the addresses that it takes.
    const auto noteAddress = [&](const Expr &expr) {
      if (expr.kind == ExprKind::FunctionAddress)
        addressed_.push_back(firstFunction_ + expr.function->id);
    };
    forEachFormula(function, [&](Expr *formula) { walkExpr(formula, noteAddress); });
    if (function.kind == FunctionKind::Spec)
      return takeUses(node);
    node.shown = typesOf(llvm::ArrayRef(function.locals.data(), function.parameterCount + 1));
    addBody(function);
    takeUses(node);
  }

  void findInGlobal(Node &node) {
    const Global &global = *node.global;
    node.shown = typesOf(global.variable);
    if (global.value)
      addExpr(*global.value);
    if (global.initializer)
      addBody(*global.initializer);
    takeUses(node);
  }

  void addBody(const Function &function) {
    walkStatements(function.body, [&](const Stmt &stmt) {
      if (const auto local = declaredLocal(stmt))
        addType(*function[*local].type);
      forEachOperand(stmt, [&](const Expr *operand) { addExpr(*operand); });
    });
  }

  void addExpr(const Expr &expr) {
    if (expr.type->kind != TypeKind::Scalar)
      addType(*expr.type);
    switch (expr.kind) {
    case ExprKind::SizeOf: addType(*expr.measured); break;
    case ExprKind::Global: add(firstGlobal_ + expr.global->id); break;
    case ExprKind::FunctionAddress:
      addressed_.push_back(firstFunction_ + expr.function->id);
      [[fallthrough]];
    case ExprKind::Call: add(firstFunction_ + expr.function->id); break;
    default: break;
    }
    for (const Expr *operand : expr.operands())
      addExpr(*operand);
  }

  void addType(const Type &type) {
    if (type.data)
      add(type.data->id);
    if (type.element)
      addType(*type.element);
    for (const Type *parameter : type.parameters)
      addType(*parameter);
  }

  void add(NodeId id) {
    if (!seen_[id])
      found_.push_back(id);
    seen_[id] = true;
  }

  llvm::ArrayRef<NodeId> typesOf(llvm::ArrayRef<Variable> variables) {
    for (const Variable &variable : variables)
      addType(*variable.type);
    return take(found_);
  }

  void takeUses(Node &node) {
    node.used = take(found_);
    node.addressed = take(addressed_);
  }

  llvm::ArrayRef<NodeId> take(std::vector<NodeId> &ids) {
    if (ids.empty())
      return {};
    const llvm::ArrayRef<NodeId> kept = arena_.copy(ids);
    for (const NodeId id : ids)
      seen_[id] = false;
    ids.clear();
    return kept;
  }

  const Program &program_;
  Arena &arena_;
  NodeId firstFunction_;
  NodeId firstGlobal_;
  std::vector<bool> seen_;
  std::vector<NodeId> found_;
  std::vector<NodeId> addressed_;
};

} // namespace

Graph::Graph(Program &program) {
  nodes.reserve(program.dataTypes.size() + program.aliases.size() + program.globals.size() +
                program.functions.size());
  for (const auto &data : program.dataTypes)
    nodes.push_back({.data = data.get(), .declaration = data.get()});
  for (const auto &alias : program.aliases)
    nodes.push_back({.declaration = alias.get()});
  for (const auto &global : program.globals)
    nodes.push_back({.global = global.get(), .declaration = global.get()});
  for (const auto &function : program.functions)
    nodes.push_back({.function = function.get(), .declaration = function.get()});

  std::deque<EdgeFinder> finders;
  for (unsigned worker = 0; worker < workerCount(); ++worker)
    finders.emplace_back(program, nodes.size(), arenas_.add());
  constexpr size_t worthThreads = 2000;
  forEachInParallel(nodes.size(), worthThreads, [&](size_t id, unsigned worker) {
    finders[worker].find(nodes[id], static_cast<NodeId>(id));
  });
}

} // namespace kc::placement
