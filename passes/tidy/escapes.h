// How far outwards the address of a local's memory may travel, in a body that has been surveyed.
#pragma once

#include "passes/tidy/body.h"

namespace kc::tidying {

/// By local: the least depth of a variable that may come to hold a pointer which this one holds, or
/// a pointer to this one. The body has depth 0, and so has anything stored in memory.
std::vector<uint32_t> findOutermostHolders(Body &body);

} // namespace kc::tidying
