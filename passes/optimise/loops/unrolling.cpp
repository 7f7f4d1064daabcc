#include "passes/optimise/loops/unrolling.h"

#include "passes/optimise/loops/blocks.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// The rounds of SHA-512.
constexpr uint64_t mostIterations = 80;
constexpr uint64_t mostOuterIterations = 8;
/// Keeps the unrolled loop well inside an instruction cache.
constexpr uint64_t mostUnrolledNodes = 16'000;
constexpr uint64_t tooLarge = mostUnrolledNodes + 1;
/// From here on, an element-wise loop does better as vectors.
constexpr uint64_t fewestVectorIterations = 32;

/// The nodes of the block with its loops unrolled; tooLarge if it has what unrolling cannot help.
uint64_t unrolledSize(Block block, Editor &editor) {
  uint64_t size = 0;
  for (const Stmt *stmt : block) {
    uint64_t copies = 1;
    if (const auto *loop = stmt->dynCast<For>(); loop && constantTripCount(*loop) == loop->unroll)
      copies = loop->unroll;
    else if (!isStraight(*stmt))
      return tooLarge;
    forEachOperand(*stmt, [&](Expr *operand) {
      walkExpr(operand, [&](const Expr &node) {
        const bool staysCall = node.isCall() && !editor.callees.isInlined(node, editor.function());
        size += staysCall ? tooLarge : 1;
        if (node.isCall() && !staysCall)
          size += editor.callees.sizeOf(*node.function);
      });
    });
    forEachBlock(*stmt, [&](Block inner) { size += copies * unrolledSize(inner, editor); });
    if (size > mostUnrolledNodes)
      return tooLarge;
  }
  return size;
}

bool gainsFromUnrolling(const For &loop, uint64_t limit, Editor &editor) {
  const uint64_t iterations = constantTripCount(loop).value_or(0);
  return iterations >= 2 && iterations <= limit &&
         iterations * unrolledSize(loop.body, editor) <= mostUnrolledNodes &&
         anyNodeIn(loop.body, [&](const Expr &node) { return node.isLocal(loop.index); });
}

/// Whether each iteration moves on through its buffers, with at most an accumulator or two.
bool isElementWise(const LoopSummary &summary) {
  constexpr ptrdiff_t mostAccumulators = 2;

  const auto isPlaced = [](const Access &a) { return a.address.offset.has_value(); };
  return llvm::all_of(summary.accesses, isPlaced) && !hasRecurrence(summary) &&
         llvm::count_if(summary.accesses, std::mem_fn(&Access::writesFixedAddress)) +
                 std::ssize(summary.carried) <=
             mostAccumulators;
}

} // namespace

bool isBestUnrolled(const For &loop, const std::optional<LoopSummary> &summary, Editor &editor) {
  if (!gainsFromUnrolling(loop, mostIterations, editor))
    return false;
  return *constantTripCount(loop) < fewestVectorIterations || !summary || !isElementWise(*summary);
}

void hintVectorUnrolling(For &loop) {
  if (*constantTripCount(loop) >= fewestVectorIterations)
    loop.unroll = vectorUnroll;
}

void hintOuterUnrolling(For &loop, Editor &editor) {
  if (gainsFromUnrolling(loop, mostOuterIterations, editor))
    loop.unroll = static_cast<uint8_t>(*constantTripCount(loop));
}

} // namespace kc::optimisation
