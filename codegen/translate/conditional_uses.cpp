#include "codegen/translate/conditional_uses.h"

#include "ast/core/walk.h"

namespace kc::codegen {

using namespace core;

llvm::DenseSet<const Declaration *> findConditionalUses(const Program &program) {
  llvm::DenseSet<const Declaration *> found;
  const auto isIfDef = [](const Global &global) {
    return global.attributes.has(AttributeKind::IfDef);
  };
  if (llvm::none_of(program.globals, [&](const auto &global) { return isIfDef(*global); }))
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
        hasCondition |= isIfDef(*node.global);
      }
    });
    if (hasCondition)
      found.insert(named.begin(), named.end());
  }
  return found;
}

} // namespace kc::codegen
