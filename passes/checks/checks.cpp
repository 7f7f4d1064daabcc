#include "passes/checks/checks.h"

#include "ast/core/runtime_function.h"
#include "ast/core/walk.h"
#include "passes/eval/fold_globals.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace kc::checks {

using namespace core;

/// The functions and globals that start-up names, at any depth.
static llvm::DenseSet<const Declaration *> findReachedAtStartUp(const Program &program) {
  llvm::DenseSet<const Declaration *> reached;
  std::vector<const Function *> functions;
  std::vector<Expr *> values;
  const auto follow = [&](const Expr &node) {
    if ((node.kind == ExprKind::Call || node.kind == ExprKind::FunctionAddress) &&
        reached.insert(node.function).second)
      functions.push_back(node.function);
    if (node.kind == ExprKind::Global && node.global->value && reached.insert(node.global).second)
      values.push_back(node.global->value);
  };
  if (const Function *startUp = findStartUp(program))
    functions.push_back(startUp);
  while (!functions.empty() || !values.empty()) {
    for (const Function *function : std::exchange(functions, {}))
      walkExprs(function->body, follow);
    for (Expr *value : std::exchange(values, {}))
      walkExpr(value, follow);
  }
  return reached;
}

Checks::Checks(Program &program, const Facts &facts, Context &context)
    : facts(facts), builder(program.types, program.arenas.add()), program_(program),
      context_(context), reachedAtStartUp_(findReachedAtStartUp(program)) {
  const Type *bytes = program.types.pointer(PointerKind::ReadOnly, program.types.any());
  const Type *u64 = scalar(Scalar::U64);
  overlap_ = &declare("kc_overlap", {bytes, u64, bytes, u64}, program.types.boolean());
  checkedIndex_ =
      &declare("kc_checked_index", {u64, u64, u64, program.types.string()}, scalar(Scalar::USize));
}

Function &Checks::declare(llvm::StringRef name, llvm::ArrayRef<const Type *> parameters,
                          const Type *result) {
  Function &helper = declareRuntimeFunction(program_, builder.arena, "kc_checks.h",
                                            context_.symbols.intern(name), parameters, result);
  helper.effects = {.reads = false, .writes = false, .allocates = false, .keepsPointers = false};
  return helper;
}

Expr *Checks::overlap(Expr *a, Expr *bytesOfA, Expr *b, Expr *bytesOfB) {
  return builder.call(*overlap_, {asBytes(a), bytesOfA, asBytes(b), bytesOfB}, {});
}

Expr *Checks::asBytes(Expr *pointer) { return builder.cast(pointer, overlap_->locals[0].type, {}); }

Expr *Checks::checkedIndex(Expr *index, Expr *length, Expr *count, const std::string &failure) {
  const Type *u64 = scalar(Scalar::U64);
  Expr *text = builder.expr(ExprKind::String, builder.types.string(), {});
  text->text = context_.symbols.intern(failure);
  return builder.call(
      *checkedIndex_,
      {builder.cast(index, u64, index->range), builder.cast(length, u64, {}), count, text},
      index->range);
}

std::string Checks::placeOf(Range range) const {
  const SourceFile *file = context_.sources.fileOf(range);
  if (!file)
    return {};
  // Without its folder, so that the C is the same wherever it is made.
  const size_t folder = file->path().size() - llvm::sys::path::filename(file->path()).size();
  return context_.sources.describe(range).substr(folder);
}

std::string Checks::textOf(Range range) const {
  constexpr size_t mostWords = 40;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(context_.sources.textOf(range), words);
  if (words.size() > mostWords) {
    words.resize(mostWords);
    words.push_back("...");
  }
  return llvm::join(words, " ");
}

} // namespace kc::checks
