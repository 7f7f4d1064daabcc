#include "passes/optimise/scalar_loops.h"

#include "passes/optimise/separation.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr size_t mostShortTurnNodes = 48;
constexpr uint8_t scalarUnroll = 4;

unsigned bitsOf(const Access &access) {
  const Type &type = *(*access.slot)->type;
  return access.kind == Access::Kind::Place && type.isInteger() ? widthOf(type.scalar) : 0;
}

bool isLookUp(const Access &access) { return !access.address.offset && !access.isWrite; }

/// No vector unit looks up bytes, and several look-ups leave little else to gain.
bool isBoundByLookUps(const LoopSummary &summary) {
  const auto looksUpByte = [](const Access &access) {
    return isLookUp(access) && bitsOf(access) == 8;
  };
  return llvm::any_of(summary.accesses, looksUpByte) ||
         llvm::count_if(summary.accesses, isLookUp) > 1;
}

/// Whether gcc sees that no turn's store can reach another buffer.
bool showsIndependentTurns(const LoopSummary &summary, Editor &editor) {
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

/// Where each turn waits for the one before, the counter costs nothing.
bool hasShortFreeTurns(const For &loop, const LoopSummary &summary) {
  const auto writesCell = [](const Access &a) { return a.isWrite && a.address.isFixed(); };
  size_t nodes = 0;
  bool isPlain = llvm::none_of(loop.body, [](const Stmt *s) { return s->kind == StmtKind::If; });
  walkExprs(loop.body, [&](const Expr &node) {
    ++nodes;
    isPlain &= !node.isCall() || wordWidth(node);
  });
  return isPlain && nodes <= mostShortTurnNodes && summary.carried.empty() &&
         !hasRecurrence(summary) && llvm::none_of(summary.accesses, writesCell);
}

} // namespace

bool spellsWordsInBytes(const LoopSummary &summary) {
  const auto movesBy = [](const Access &access) {
    return access.address.offset ? access.address.offset->stride : 0;
  };
  const auto storesBytes = [&](const Access &access) {
    return access.isWrite && bitsOf(access) == 8 && movesBy(access) >= 4;
  };
  const auto loadsWord = [&](const Access &access) {
    return !access.isWrite && bitsOf(access) >= 32 && movesBy(access) != 0;
  };
  return llvm::any_of(summary.accesses, storesBytes) && llvm::any_of(summary.accesses, loadsWord);
}

void hintScalarLoop(For &loop, const LoopSummary &summary, Editor &editor) {
  if (summary.accesses.empty())
    return;
  if (loop.to->kind == ExprKind::Local && hasShortFreeTurns(loop, summary))
    loop.unroll = scalarUnroll;
  if (spellsWordsInBytes(summary) ||
      (isBoundByLookUps(summary) && showsIndependentTurns(summary, editor))) {
    Statements body{editor.scalarMark(loop.range)};
    llvm::append_range(body, loop.body);
    loop.body = editor.builder.block(body);
  }
}

} // namespace kc::optimisation
