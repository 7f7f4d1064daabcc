#include "passes/optimise/loops/scalar_loops.h"

#include "passes/optimise/analysis/separation.h"
#include "passes/optimise/analysis/streams.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr size_t mostShortIterationNodes = 48;
constexpr uint8_t scalarUnroll = 4;

bool isLookUp(const Access &access) { return !access.address.offset && !access.isWrite; }

/// No vector unit looks up bytes, and several look-ups leave little else to gain.
bool isBoundByLookUps(const LoopSummary &summary) {
  const auto looksUpByte = [](const Access &access) {
    return isLookUp(access) && access.integerWidth() == 8;
  };
  return llvm::any_of(summary.accesses, looksUpByte) ||
         llvm::count_if(summary.accesses, isLookUp) > 1;
}

/// Whether gcc sees that no iteration's store can reach another buffer.
bool showsIndependentIterations(const LoopSummary &summary, Editor &editor) {
  const auto regionOf = [&](const Access &access) { return Region::of(access, {}, {}); };
  const auto isApartFromRest = [&](const Access &store) {
    return llvm::all_of(summary.accesses, [&](const Access &other) {
      if (sameExpr(store.address.base, other.address.base))
        return other.address.offset && (other.isWrite || other.address.isSameAs(store.address));
      return separation(regionOf(store), regionOf(other), editor) == Separation::Evident;
    });
  };
  return summary.carried.empty() && llvm::all_of(summary.accesses, [&](const Access &access) {
           return access.isCertain &&
                  (!access.isWrite || (!access.address.isFixed() && isApartFromRest(access)));
         });
}

} // namespace

bool isBoundByItsCounter(const For &loop, const LoopSummary &summary) {
  size_t nodes = 0;
  bool isPlain = llvm::none_of(loop.body, [](const Stmt *s) { return s->kind == StmtKind::If; });
  walkExprs(loop.body, [&](const Expr &node) {
    ++nodes;
    isPlain &= !node.isCall() || wordWidth(node);
  });
  // Where each iteration waits for the one before, the counter costs nothing.
  return isPlain && nodes <= mostShortIterationNodes && summary.carried.empty() &&
         !hasRecurrence(summary) &&
         llvm::none_of(summary.accesses, std::mem_fn(&Access::writesFixedAddress));
}

void hintScalarLoop(For &loop, const LoopSummary &summary, Editor &editor) {
  if (summary.accesses.empty())
    return;
  if (loop.to->kind == ExprKind::Local && isBoundByItsCounter(loop, summary))
    loop.unroll = scalarUnroll;
  if (spellsWordsInBytes(summary) ||
      (isBoundByLookUps(summary) && showsIndependentIterations(summary, editor)))
    editor.markScalar(loop);
}

} // namespace kc::optimisation
