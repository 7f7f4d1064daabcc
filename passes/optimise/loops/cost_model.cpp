#include "passes/optimise/loops/cost_model.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr uint64_t fewestTestedIterations = 32;
constexpr uint64_t fewestWrapTestedIterations = 8;

} // namespace

bool isWorthTests(const For &loop) {
  return constantTripCount(loop).value_or(UINT64_MAX) >= fewestTestedIterations;
}

bool isWorthWrapTest(const For &loop) {
  return constantTripCount(loop).value_or(UINT64_MAX) >= fewestWrapTestedIterations;
}

bool hasCostlyCall(const For &loop) {
  return anyNodeIn(loop.body, [](const Expr &node) {
    return node.kind == ExprKind::CallIndirect ||
           (node.kind == ExprKind::Call && !isPureCall(node) && !wordWidth(node));
  });
}

bool callsPrivateFunction(const For &loop) {
  return anyNodeIn(loop.body, [](const Expr &node) {
    return node.kind == ExprKind::Call && node.function->hasBody() && !node.function->isExported();
  });
}

bool mayGainFromPromotion(const LoopSummary &summary) {
  return !summary.carried.empty() || llvm::any_of(summary.accesses, [](const Access &access) {
    return access.address.isFixed();
  });
}

bool hasMoreLinearAddresses(const LoopSummary &after, const LoopSummary &before) {
  const auto isLinear = [](const Access &access) { return access.address.offset.has_value(); };
  return llvm::count_if(after.accesses, isLinear) > llvm::count_if(before.accesses, isLinear);
}

} // namespace kc::optimisation
