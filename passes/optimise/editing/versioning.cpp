#include "passes/optimise/editing/versioning.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

bool isSimpleBound(const Expr &bound, const For &loop, const Function &function) {
  if (bound.kind != ExprKind::Local)
    return bound.kind == ExprKind::Integer;
  return !function[bound.local].addressTaken && !anyStatementIn(loop.body, [&](const Stmt &stmt) {
    return stmt.kind == StmtKind::Assign && stmt.as<Assign>().place->isLocal(bound.local);
  });
}

} // namespace

Replacement attempt(Editor &editor, llvm::function_ref<Replacement()> rewrite) {
  const size_t locals = editor.function().locals.size();
  Replacement replacement = rewrite();
  if (!replacement)
    editor.dropLocalsFrom(locals);
  return replacement;
}

Replacement withSimpleBounds(const For &loop, Editor &editor,
                             llvm::function_ref<Replacement(For &)> rewrite) {
  return attempt(editor, [&]() -> Replacement {
    Statements out;
    const auto name = [&](Expr *&bound, llvm::StringRef text) {
      if (isSimpleBound(*bound, loop, editor.function()))
        return;
      const LocalId local = editor.addLocal(text, bound->type, bound->range);
      out.push_back(editor.builder.stmt(Declare{bound->range, local, bound}));
      editor.learnRange(*out.back());
      bound = editor.use(local, bound->range);
    };
    For &named = *editor.builder.stmt(loop);
    name(named.from, "first");
    name(named.to, "end");
    const Replacement rewritten = rewrite(named);
    if (!rewritten)
      return std::nullopt;
    llvm::append_range(out, *rewritten);
    return out;
  });
}

Stmt *versionLoop(For &original, Expr *test, const Statements &fast, bool isEntered,
                  Editor &editor) {
  if (!isEntered && constantTripCount(original).value_or(0) == 0)
    test = editor.both(editor.isEntered(original), test);
  return editor.ifThen(test, fast, {&original});
}

Replacement withRemark(Replacement replacement, llvm::StringRef remark, Editor &editor) {
  if (replacement)
    replacement->insert(replacement->begin(), editor.comment(remark, replacement->front()->range));
  return replacement;
}

} // namespace kc::optimisation
