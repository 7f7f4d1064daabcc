// The text of --help, made from the table of options.
#pragma once

#include "driver/command/invocation.h"

namespace kc::driver {

std::string helpText(Command command);

} // namespace kc::driver
