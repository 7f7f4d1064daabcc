// --time-trace: where a run went, from the llvm::TimeTraceScopes of the calling thread.
#pragma once

#include <string>

namespace kc::driver {

void startTimeTrace();
/// Ends the trace, and gives it in Chrome's format.
std::string finishTimeTrace();
/// Milliseconds for each stage of a trace, with inner stages indented.
std::string tabulateTimeTrace(const std::string &trace);

} // namespace kc::driver
