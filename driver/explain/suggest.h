// --suggest-contracts: a first draft of the contracts for exported functions that have none.
#pragma once

#include "driver/compilation.h"

namespace kc::driver {

/// Takes an analysed compilation, and gives .ir that compiles beside its inputs. Only what the code
/// itself shows is asserted; what an author must promise is offered in comments.
std::string suggestContracts(Compilation &compilation);

} // namespace kc::driver
