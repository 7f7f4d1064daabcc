#include "passes/optimise/inlining.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// C compilers inline this much unasked.
constexpr uint32_t fewestInlinedNodes = 24;
/// Of all the copies of one function.
constexpr uint64_t mostInlinedNodes = 40'000;

bool holdsWords(const Variable &variable) {
  const Type &type = *variable.type;
  if (type.isPointer())
    return type.element->isInteger() && widthOf(type.element->scalar) >= 32;
  return type.data && type.data->cases.size() == 1;
}

bool gainsFromInlining(const Function &function, Editor &editor) {
  const llvm::ArrayRef<Variable> interface(function.locals.data(), function.parameterCount + 1);
  return function.placement.needed && !function.isExported() &&
         llvm::any_of(interface, holdsWords) && !editor.facts.hasUnknownCallers(function) &&
         editor.callees.sizeOf(function) >= fewestInlinedNodes;
}

} // namespace

void hintInlining(Editor &editor) {
  const auto &functions = editor.program.functions;
  std::vector<Function *> candidates;
  for (const auto &function : functions)
    if (gainsFromInlining(*function, editor))
      candidates.push_back(function.get());
  if (candidates.empty())
    return;

  std::vector<uint64_t> calls(functions.size());
  for (const auto &function : functions)
    if (function->placement.needed)
      walkExprs(function->body, [&](const Expr &node) {
        if (node.kind == ExprKind::Call)
          ++calls[node.function->id];
      });
  for (Function *function : candidates)
    function->alwaysInline =
        calls[function->id] * editor.callees.sizeOf(*function) <= mostInlinedNodes;
}

} // namespace kc::optimisation
