// From the words of a command line to an Invocation.
#pragma once

#include "driver/command/invocation.h"

namespace kc::driver {

/// The command that a program of this name stands for: kc-krml where the name has `krml` in it.
Command commandNamed(llvm::StringRef program);

/// `words` leaves out the program's name. Unless the result has errors, it has an action.
Invocation parseCommandLine(Command command, llvm::ArrayRef<llvm::StringRef> words);

} // namespace kc::driver
