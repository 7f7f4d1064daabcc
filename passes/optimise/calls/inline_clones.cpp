#include "passes/optimise/calls/inline_clones.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

class CloneMaker {
public:
  explicit CloneMaker(Editor &editor)
      : editor_(editor), isHot_(editor.program.functions.size()), clones_(isHot_.size()) {}

  void run();

private:
  void findLoops(Block block, Function &function);
  void findCalls(Block block, Function &caller);
  void warm(Function &function);
  Function &cloneOf(Function &original);

  Editor &editor_;
  // By function id.
  std::vector<bool> isHot_;
  std::vector<Function *> clones_;
  std::vector<Function *> pending_;
  llvm::SmallVector<std::pair<Expr *, Function *>> redirected_;
};

void CloneMaker::warm(Function &function) {
  if (function.kind != FunctionKind::Defined || isHot_[function.id])
    return;
  isHot_[function.id] = true;
  pending_.push_back(&function);
}

void CloneMaker::findCalls(Block block, Function &caller) {
  walkExprs(block, [&](Expr &node) {
    if (node.kind != ExprKind::Call)
      return;
    Function &callee = *node.function;
    if (editor_.callees.needsClone(callee, caller))
      redirected_.emplace_back(&node, &callee);
    else
      warm(callee);
  });
}

void CloneMaker::findLoops(Block block, Function &function) {
  for (Stmt *&stmt : block) {
    if (stmt->kind == StmtKind::For || stmt->kind == StmtKind::While)
      findCalls(Block(stmt), function);
    else if (stmt->kind == StmtKind::Restart)
      warm(function);
    else
      forEachBlock(*stmt, [&](Block inner) { findLoops(inner, function); });
  }
}

/// With no file, it is repeated wherever it is used.
Function &CloneMaker::cloneOf(Function &original) {
  if (clones_[original.id])
    return *clones_[original.id];
  Function &clone = editor_.addHelper(original, "_inline");
  clones_[original.id] = &clone;
  clone.placement.file = {};
  clone.alwaysInline = true;
  clone.effects = original.effects;
  clone.parameterCount = original.parameterCount;
  for (const Variable &local : original.locals)
    clone.addLocal(withoutExtent(local));
  const auto keep = [](LocalId local, const Expr *) { return local; };
  clone.body = Copier(editor_.builder, keep).copy(original.body);
  walkExprs(clone.body, [&](Expr &node) {
    if (node.kind == ExprKind::Call && node.function->hasBody() && !isSeenByCallers(*node.function))
      node.function = &cloneOf(*node.function);
  });
  return clone;
}

void CloneMaker::run() {
  for (const auto &function : editor_.program.functions)
    if (function->placement.needed && function->kind == FunctionKind::Defined)
      findLoops(function->body, *function);
  while (!pending_.empty()) {
    Function &function = *pending_.back();
    pending_.pop_back();
    findCalls(function.body, function);
  }
  // Every clone is made from a body as the source has it.
  for (const auto &[call, callee] : redirected_)
    cloneOf(*callee);
  for (const auto &[call, callee] : redirected_)
    call->function = clones_[callee->id];
}

} // namespace

void callClonesFromLoops(Editor &editor) { CloneMaker(editor).run(); }

} // namespace kc::optimisation
