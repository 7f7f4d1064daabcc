#include "passes/optimise/loops/copy_loops.h"

#include "passes/optimise/analysis/separation.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

bool walksWholeElements(const Access &access) {
  return access.kind == Access::Kind::Place && access.isCertain && access.address.offset &&
         access.address.offset->stride == 1 && access.address.fields.empty();
}

bool onlyCopies(const For &loop, const LoopSummary &summary) {
  if (summary.accesses.size() != 2 || !summary.carried.empty() || !summary.from || !summary.to ||
      !llvm::all_of(summary.accesses, walksWholeElements) || summary.accesses[0].isWrite)
    return false;
  const auto *store = loop.body.back()->dynCast<Assign>();
  const Expr *loaded = *summary.accesses[0].slot;
  if (!store || &store->place != summary.accesses[1].slot || store->place->type != loaded->type)
    return false;
  const Expr *stored = store->value;
  for (const Stmt *stmt : llvm::reverse(loop.body.drop_back())) {
    const auto *declare = stmt->dynCast<Declare>();
    if (!declare || !declare->value)
      return false;
    if (stored->isLocal(declare->local))
      stored = declare->value;
  }
  return stored == loaded;
}

} // namespace

std::optional<Statements> copyAtOnce(For &loop, const LoopSummary &summary, bool mayTest,
                                     bool isEntered, Editor &editor) {
  if (!onlyCopies(loop, summary))
    return std::nullopt;
  const Region source = Region::of(summary.accesses[0], summary.from, summary.to);
  const Region target = Region::of(summary.accesses[1], summary.from, summary.to);
  const Separation found = separation(source, target, editor);
  if (found > (mayTest ? Separation::Testable : Separation::Proved))
    return std::nullopt;

  Builder &builder = editor.builder;
  const Range range = loop.range;
  const auto first = [&] { return builder.integer(editor.sizeType(), 0, range); };
  Stmt *copy =
      builder.stmt(Blit{range, source.buildStart(builder, range), first(),
                        target.buildStart(builder, range), first(), editor.tripCountOf(loop),
                        /*followsOverlapTest=*/found == Separation::Testable});
  Statements out{editor.comment("The loop only copies.", range), copy};
  if (found == Separation::Testable)
    out = {editor.comment("The loop only copies, unless the buffers overlap.", range),
           editor.ifThen(buildOverlapTest(target, source, editor, range), {copy}, {&loop})};
  // A blit of nothing allows null pointers, but no arithmetic on them.
  const auto isPlain = [](const Region &region) {
    return region.start.base->kind == ExprKind::Local && region.start.offset->isZero();
  };
  const bool suitsNoIterations = found != Separation::Testable && loop.from->isInteger(0) &&
                                 isPlain(source) && isPlain(target);
  return isEntered || suitsNoIterations ? out : editor.ifEntered(loop, out);
}

} // namespace kc::optimisation
