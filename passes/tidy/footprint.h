// What evaluating something does, as far as it decides which reorderings can be noticed.
#pragma once

#include "passes/tidy/body.h"

namespace kc::tidying {

/// A set of the flags below.
using Footprint = unsigned;

namespace does {
/// Memory includes globals that can change, and locals whose address is taken. To compare or
/// subtract pointers counts as a read, since C allows neither once their memory is freed.
constexpr Footprint readMemory = 1U << 0;
constexpr Footprint writeMemory = 1U << 1;
/// Any other local that is assigned somewhere.
constexpr Footprint readVariable = 1U << 2;
constexpr Footprint writeVariable = 1U << 3;
/// Is undefined for some operands, which an earlier `check` or `stop` may be there to exclude.
constexpr Footprint risk = 1U << 4;
/// May abort on the overflow of a `cint`, which is the same wherever it happens.
constexpr Footprint check = 1U << 5;
/// May not reach what follows, or does input or output.
constexpr Footprint stop = 1U << 6;
constexpr Footprint call = 1U << 7;
constexpr unsigned flagCount = 8;

/// Must happen even where the value is not used.
constexpr Footprint effect = writeMemory | check | stop;
} // namespace does

/// Of the node alone, as a value. A Field leaves the reading to the root of its place.
Footprint footprintOfNode(const core::Expr &node, Body &body);
Footprint footprintOf(const core::Expr &expr, Body &body);

/// What must not be moved from after `earlier` to before it.
constexpr Footprint mustFollow(Footprint earlier) {
  using namespace does;
  const auto when = [&](Footprint flag, Footprint later) { return (earlier & flag) ? later : 0; };
  return when(readMemory, writeMemory) | when(writeMemory, readMemory | writeMemory | stop) |
         when(readVariable, writeVariable) | when(check, risk | stop) |
         when(stop, writeMemory | risk | check | stop);
}

/// Whether the operand is evaluated only for some values of the first.
inline bool isConditionalOperand(const core::Expr &expr, size_t operand) {
  return operand > 0 && (expr.kind == core::ExprKind::Conditional ||
                         (expr.kind == core::ExprKind::Binary && isShortCircuit(expr.op)));
}

inline bool takesAddress(const core::Expr &expr) {
  return expr.kind == core::ExprKind::AddressOf || expr.kind == core::ExprKind::Decay;
}

/// The expressions that finding a place evaluates.
llvm::MutableArrayRef<core::Expr *> operandsOfPlace(core::Expr *place);

/// A macro that names a variable. C reads that again at each use, so the value may change.
bool isVaryingMacro(const core::Expr &node);

} // namespace kc::tidying
