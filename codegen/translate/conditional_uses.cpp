#include "codegen/translate/conditional_uses.h"

#include "ast/core/walk.h"

namespace kc::codegen {

using namespace core;

llvm::DenseSet<const Declaration *> findConditionalUses(const Program &program) {
  llvm::DenseSet<const Declaration *> found;
  if (!hasIfDefs(program))
    return found;
  // All that a function with an `#if` names, which is near enough for a mark that only silences.
  std::vector<const Declaration *> named;
  for (const auto &function : program.functions) {
    bool hasCondition = false;
    named.clear();
    walkExprs(function->body, [&](const Expr &node) {
      if (node.kind == ExprKind::Call || node.kind == ExprKind::FunctionAddress) {
        named.push_back(node.function);
      } else if (node.kind == ExprKind::Global) {
        named.push_back(node.global);
        hasCondition |= node.global->isIfDef();
      }
    });
    if (hasCondition)
      found.insert(named.begin(), named.end());
  }
  return found;
}

} // namespace kc::codegen
