#include "test/differential/sabotage.h"

#include "ast/core/builder.h"
#include "ast/core/walk.h"

namespace kc::differential {

using namespace core;

namespace {

void forEachDefined(Program &program, llvm::function_ref<void(Function &)> visit) {
  for (const auto &function : program.functions)
    if (function->kind == FunctionKind::Defined)
      visit(*function);
}

void shortenExtent(Variable &parameter, Builder &builder) {
  if (!parameter.extent || parameter.extent->basis != Extent::Basis::Uses ||
      !parameter.extent->size)
    return;
  Extent *shorter = builder.arena.make<Extent>(*parameter.extent);
  shorter->size = builder.binary(Operator::Subtract, shorter->size,
                                 builder.integer(shorter->size->type, 1, {}), {});
  parameter.extent = shorter;
}

/// Moves a buffer that stands before an If into its first branch.
void sinkBuffers(Block &block, Builder &builder) {
  for (size_t i = 0; i < block.size(); ++i) {
    forEachBlock(*block[i], [&](Block &inner) { sinkBuffers(inner, builder); });
    if (i == 0 || block[i]->kind != StmtKind::If || block[i - 1]->kind != StmtKind::Allocate)
      continue;
    Block &branch = block[i]->as<If>().branches[0].body;
    llvm::SmallVector<Stmt *> statements{block[i - 1]};
    statements.append(branch.begin(), branch.end());
    branch = builder.block(statements);
  }
}

} // namespace

void sabotageAnalysis(Sabotage sabotage, driver::Compilation &compilation) {
  Builder builder(compilation.core.types, compilation.core.arenas.add());
  forEachDefined(compilation.core, [&](Function &function) {
    if (sabotage == Sabotage::Effects)
      function.effects.writes &= function.name.name.str() != "bump";
    if (sabotage == Sabotage::Extent)
      for (Variable &parameter : function.parameters())
        shortenExtent(parameter, builder);
    if (sabotage == Sabotage::Finding)
      walkExprs(function.body, [&](const Expr &expr) {
        if (expr.kind == ExprKind::Index && expr.operand(1)->isInteger(3))
          compilation.context.diagnostics.warning(DiagnosticKind::Bounds, expr.range,
                                                  "out of bounds");
      });
  });
}

void sabotageTransformation(Sabotage sabotage, driver::Compilation &compilation) {
  Builder builder(compilation.core.types, compilation.core.arenas.add());
  forEachDefined(compilation.core, [&](Function &function) {
    for (Variable &parameter : function.parameters()) {
      if (!parameter.type->isPointer())
        continue;
      parameter.restricted |= sabotage == Sabotage::Restrict;
      if (sabotage == Sabotage::Const)
        parameter.qualifiedType =
            builder.types.pointer(PointerKind::ReadOnly, parameter.type->element);
    }
    if (sabotage == Sabotage::Lifetime)
      sinkBuffers(function.body, builder);
  });
}

} // namespace kc::differential
