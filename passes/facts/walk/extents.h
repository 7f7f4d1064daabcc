// The extents of a function's parameters and result: from the contract, else from the type or the
// allocation, else from the uses. None depends on the callers, so each holds for all of them.
#pragma once

#include "passes/facts/walk/contracts.h"

namespace kc::facts {

/// After the last walk. Sets Variable::extent, and returns FunctionFacts::leastExtents.
llvm::ArrayRef<LeastExtent> inferExtents(Walk &walk, const ContractReader &contract,
                                         const Value &result);

} // namespace kc::facts
