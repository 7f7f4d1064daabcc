#include "passes/optimise/calls/inlining.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// C compilers inline this much unasked.
constexpr uint32_t fewestInlinedNodes = 16;
/// A larger function of buffers makes its callers too large to inline, and at -O3 it is only with a
/// whole cipher inlined that gcc vectorises the loop over its blocks.
constexpr uint32_t mostBufferNodes = 300;
/// Of all the copies of one function.
constexpr uint64_t mostInlinedNodes = 40'000;

bool isWordBuffer(const Variable &variable) {
  const Type &type = *variable.type;
  return type.isPointer() && type.element->isInteger() && widthOf(type.element->scalar) >= 32;
}

bool isRecordValue(const Variable &variable) {
  return variable.type->data && variable.type->data->cases.size() == 1;
}

bool gainsFromInlining(const Function &function, Editor &editor) {
  if (!function.placement.needed || function.isExported() ||
      editor.facts.hasUnknownCallers(function))
    return false;
  const llvm::ArrayRef<Variable> interface(function.locals.data(), function.parameterCount + 1);
  const bool passesRecords = llvm::any_of(interface, isRecordValue);
  if (!passesRecords && llvm::none_of(interface, isWordBuffer))
    return false;
  const uint32_t size = editor.callees.sizeOf(function);
  return size >= fewestInlinedNodes && (passesRecords || size <= mostBufferNodes);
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
