#include "passes/qualifiers/initialisers.h"

#include "ast/core/walk.h"
#include "ast/support/analysis_limit.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::qualifiers {

using namespace core;

/// C has no short way to repeat a value other than zero in an initialiser.
static bool canRepeatInInitialiser(const Expr &value, Bits count) {
  constexpr AnalysisLimit mostRepeats{256};
  return count != 0 && (count <= size_t{mostRepeats} || value.isInteger(0));
}

bool isInitialiser(const Expr *value) {
  if (!value || value->kind == ExprKind::Undefined)
    return false;
  return value->kind != ExprKind::ArrayRepeat ||
         canRepeatInInitialiser(*value->operand(0), value->type->length);
}

bool hasInitialiser(const Allocate &allocation) {
  if (allocation.storage == Storage::Heap)
    return false;
  const auto canInitialise = [&](const Expr *value) {
    return allocation.storage == Storage::Stack || isLiteral(value);
  };
  if (!allocation.elements.empty())
    return llvm::all_of(allocation.elements, canInitialise);
  return isInitialiser(allocation.fill) && canInitialise(allocation.fill) &&
         allocation.count->kind == ExprKind::Integer &&
         canRepeatInInitialiser(*allocation.fill, allocation.count->bits());
}

} // namespace kc::qualifiers
