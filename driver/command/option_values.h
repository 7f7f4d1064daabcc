// Readers for the values of options. Each adds what is wrong to the invocation's errors.
#pragma once

#include "driver/command/invocation.h"

#include <initializer_list>

namespace kc::driver {

void chooseAction(Invocation &invocation, Action action);

/// The index of `value` among `choices`.
unsigned readChoice(Invocation &invocation, llvm::StringRef value,
                    llvm::ArrayRef<llvm::StringRef> choices);
unsigned readNumber(Invocation &invocation, llvm::StringRef value, unsigned least, unsigned most);
/// The contents of a file that the command line names, which becomes one of `otherInputs`.
std::string readNamedFile(Invocation &invocation, llvm::StringRef path);

/// `[FILE[.c|.h]:]HEADER`
void addInclude(Invocation &invocation, llvm::StringRef value, codegen::ExtraInclude::Time time);
void addCommaSeparated(std::vector<std::string> &list, llvm::StringRef values);
void addDebugTopics(Invocation &invocation, llvm::StringRef topics);
void useC89(codegen::Options &options);

} // namespace kc::driver
