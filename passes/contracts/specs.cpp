#include "passes/contracts/specs.h"

#include "ast/core/formulas.h"
#include "ast/support/components.h"

namespace kc::contracts {

using namespace core;

Specs::Specs(const Program &program) {
  std::vector<const Function *> specs;
  llvm::DenseMap<const Function *, uint32_t> numbers;
  for (const auto &function : program.functions)
    if (formulaOf(*function)) {
      numbers[function.get()] = static_cast<uint32_t>(specs.size());
      specs.push_back(function.get());
    }
  Edges calls(specs.size());
  for (size_t i = 0; i < specs.size(); ++i)
    walkExpr(formulaOf(*specs[i]), [&](const Expr &node) {
      if (node.kind == ExprKind::Call && numbers.count(node.function))
        calls[i].push_back(numbers[node.function]);
    });

  forEachComponent(calls, [&](llvm::ArrayRef<uint32_t> members, bool isCycle) {
    SpecSummary whole{.isRecursive = isCycle};
    for (const uint32_t member : members)
      walkExpr(formulaOf(*specs[member]), [&](const Expr &node) {
        const SpecSummary part = summaryOf(node);
        whole.describesMemory |= part.describesMemory;
        whole.statesExtents |= part.statesExtents;
        whole.size = std::min<size_t>(whole.size + (part.isRecursive ? 1 : part.size), UINT32_MAX);
      });
    for (const uint32_t member : members)
      summaries_[specs[member]] = whole;
  });
}

const SpecSummary *Specs::find(const Function &function) const {
  const auto found = summaries_.find(&function);
  return found == summaries_.end() ? nullptr : &found->second;
}

SpecSummary Specs::summaryOf(const Expr &node) const {
  if (const SpecSummary *spec = node.kind == ExprKind::Call ? find(*node.function) : nullptr)
    return *spec;
  return {.describesMemory = isExtentPredicate(node) || isSeparationPredicate(node) ||
                             node.kind == ExprKind::Fresh,
          .statesExtents = isExtentPredicate(node),
          .size = 1};
}

bool Specs::describesMemory(const Expr *formula) const {
  return anyNode(formula, [&](const Expr &node) { return summaryOf(node).describesMemory; });
}

} // namespace kc::contracts
