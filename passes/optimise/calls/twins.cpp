#include "passes/optimise/calls/twins.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

class TwinMaker {
public:
  explicit TwinMaker(Editor &editor)
      : editor_(editor), isHot_(editor.program.functions.size()), twins_(isHot_.size()) {}

  void run();

private:
  void findLoops(Block block, Function &function);
  void findCalls(Block block, Function &caller);
  void warm(Function &function);
  Function &twinOf(Function &original);

  Editor &editor_;
  // By function id.
  std::vector<bool> isHot_;
  std::vector<Function *> twins_;
  std::vector<Function *> pending_;
  llvm::SmallVector<std::pair<Expr *, Function *>> redirected_;
};

void TwinMaker::warm(Function &function) {
  if (function.kind != FunctionKind::Defined || isHot_[function.id])
    return;
  isHot_[function.id] = true;
  pending_.push_back(&function);
}

void TwinMaker::findCalls(Block block, Function &caller) {
  walkExprs(block, [&](Expr &node) {
    if (node.kind != ExprKind::Call)
      return;
    Function &callee = *node.function;
    if (editor_.callees.needsTwin(callee, caller))
      redirected_.emplace_back(&node, &callee);
    else
      warm(callee);
  });
}

void TwinMaker::findLoops(Block block, Function &function) {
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
Function &TwinMaker::twinOf(Function &original) {
  if (twins_[original.id])
    return *twins_[original.id];
  Function &twin = editor_.addHelper(original, "_inline");
  twins_[original.id] = &twin;
  twin.placement.file = {};
  twin.alwaysInline = true;
  twin.effects = original.effects;
  twin.parameterCount = original.parameterCount;
  for (const Variable &local : original.locals)
    twin.addLocal(withoutExtent(local));
  const auto keep = [](LocalId local, const Expr *) { return local; };
  twin.body = Copier(editor_.builder, keep).copy(original.body);
  walkExprs(twin.body, [&](Expr &node) {
    if (node.kind == ExprKind::Call && node.function->hasBody() && !isSeenByCallers(*node.function))
      node.function = &twinOf(*node.function);
  });
  return twin;
}

void TwinMaker::run() {
  for (const auto &function : editor_.program.functions)
    if (function->placement.needed && function->kind == FunctionKind::Defined)
      findLoops(function->body, *function);
  while (!pending_.empty()) {
    Function &function = *pending_.back();
    pending_.pop_back();
    findCalls(function.body, function);
  }
  // Every twin is made from a body as the source has it.
  for (const auto &[call, callee] : redirected_)
    twinOf(*callee);
  for (const auto &[call, callee] : redirected_)
    call->function = twins_[callee->id];
}

} // namespace

void callTwinsFromLoops(Editor &editor) { TwinMaker(editor).run(); }

} // namespace kc::optimisation
