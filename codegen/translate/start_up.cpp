#include "codegen/translate/start_up.h"

#include "ast/core/walk.h"
#include "codegen/translate/statements.h"

#include <llvm/ADT/SetVector.h>

namespace kc::codegen {

using namespace core;

/// A function of kc's runtime that only computes, though it may allocate.
static bool onlyComputes(const Function &external) {
  constexpr llvm::StringLiteral headers[] = {"kc_bytes.h", "kc_endian.h",   "kc_endian128.h",
                                             "kc_masks.h", "kc_masks128.h", "kc_sizes.h",
                                             "kc_speed.h", "kc_strings.h"};
  const Attribute *header = external.attributes.find(AttributeKind::Runtime);
  return header && llvm::is_contained(headers, header->text);
}

bool dependsOnClient(const Function &startUp) {
  llvm::SetVector<const Function *> reached;
  reached.insert(&startUp);
  bool depends = false;
  for (size_t i = 0; i < reached.size() && !depends; ++i) {
    const Function &function = *reached[i];
    depends = !function.hasBody() && !onlyComputes(function);
    walkExprs(function.body, [&](const Expr &expr) {
      if (expr.kind == ExprKind::Call)
        reached.insert(expr.function);
      depends |= expr.kind == ExprKind::CallIndirect ||
                 (expr.kind == ExprKind::Global && expr.global->isExternal && !isIfDef(expr));
    });
  }
  return depends;
}

StartUpGuard::StartUpGuard(const Program &program, const Function *startUp, const Names &names) {
  if (!startUp || llvm::any_of(program.functions, [](const auto &each) { return isMain(*each); }))
    return;
  std::vector<const Function *> initializers{startUp};
  walkExprs(startUp->body, [&](const Expr &expr) {
    if (expr.kind == ExprKind::Call && expr.function->generated)
      initializers.push_back(expr.function);
  });
  for (const Function *initializer : initializers)
    walkStatements(initializer->body, [&](const Stmt &stmt) {
      const Expr *set = variableSetBy(stmt);
      if (!set || set->kind != ExprKind::Global || set->global->isExternal)
        return;
      if (globals.empty())
        flag = "kc_started_" + names.of(*initializers.back()).str();
      globals.insert(set->global);
    });
}

} // namespace kc::codegen
