#include "driver/output/time_trace.h"

#include "driver/output/json.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/TimeProfiler.h>

#include <algorithm>
#include <vector>

namespace kc::driver {
namespace {

/// Times are in microseconds.
struct Stage {
  std::string name;
  int64_t start;
  int64_t duration;
  /// Its place in the trace, which lists stages as they end.
  size_t ending;
};

/// Each before the stages inside it.
std::vector<Stage> stagesOf(const std::string &trace) {
  const Json whole = Json::parse(trace);
  std::vector<Stage> stages;
  for (const Json &event : whole["traceEvents"]) {
    const std::string name = event["name"];
    if (event.contains("dur") && !name.starts_with("Total "))
      stages.push_back({name, event["ts"], event["dur"], stages.size()});
  }
  std::ranges::stable_sort(stages, {},
                           [](const Stage &s) { return std::pair(s.start, -s.duration); });
  return stages;
}

} // namespace

void startTimeTrace() { llvm::timeTraceProfilerInitialize(0, "kc"); }

std::string finishTimeTrace() {
  llvm::SmallString<0> trace;
  llvm::raw_svector_ostream out(trace);
  llvm::timeTraceProfilerWrite(out);
  llvm::timeTraceProfilerCleanup();
  return trace.str().str();
}

std::string tabulateTimeTrace(const std::string &trace) {
  std::string table;
  std::vector<size_t> openUntil;
  for (const Stage &stage : stagesOf(trace)) {
    while (!openUntil.empty() && openUntil.back() < stage.ending)
      openUntil.pop_back();
    table += fmt::format("{:10.2f} ms  {:{}}{}\n", static_cast<double>(stage.duration) / 1000, "",
                         2 * openUntil.size(), stage.name);
    openUntil.push_back(stage.ending);
  }
  return table;
}

} // namespace kc::driver
