#include "passes/checks/pure_formulas.h"

#include "ast/core/formulas.h"
#include "ast/support/parallel.h"

#include <fmt/format.h>

namespace kc {

void checkFormulasArePure(const core::Program &program, Context &context) {
  const auto check = [&](const core::Expr &node) {
    if (node.kind != core::ExprKind::Call || node.function->kind != core::FunctionKind::Defined)
      return;
    // What reaches unknown code only may write, and that is the verifier's to report.
    const core::Function &callee = *node.function;
    if (callee.effects.writes && !callee.effects.external)
      context.diagnostics.error(
          DiagnosticKind::Contract, node.range,
          fmt::format("a formula cannot call `{}`, which writes memory", callee.name.name.view()),
          {{callee.nameRange, "it is defined here"}});
  };
  constexpr size_t worthThreads = 2000;
  forEachInParallel(program.functions.size(), worthThreads, [&](size_t id, unsigned) {
    forEachFormula(*program.functions[id], [&](core::Expr *formula) { walkExpr(formula, check); });
  });
}

} // namespace kc
