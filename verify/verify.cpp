// Proves the functions in parallel.
#include "verify/verify.h"

#include "ast/support/parallel.h"
#include "verify/summary.h"

namespace kc::verify {

using namespace core;

Result verifyProgram(const Program &program, const Facts &facts, const Options &options,
                     Context &context) {
  const Plan plan(program, facts, context.sources);
  std::vector<const Function *> functions;
  for (const auto &function : program.functions)
    if (plan[*function].isProved && (!options.only || options.only(*function)))
      functions.push_back(function.get());

  Watchdog watchdog(options.cancelled);
  Summaries summaries;
  const Job job{program, facts, plan, context.sources, options, watchdog, summaries};
  std::vector<Report> reports(functions.size());
  std::mutex progressMutex;
  std::atomic<size_t> finished = 0;
  forEachInParallel(functions.size(), 2, [&](size_t i, unsigned) {
    if (watchdog.isCancelled())
      return;
    if (options.progress) {
      const std::lock_guard lock(progressMutex);
      options.progress(finished, functions.size(), *functions[i]);
    }
    reports[i] = proveFunction(*functions[i], job);
    ++finished;
  });

  Result result{summarise(job, reports, context.diagnostics)};
  for (const Report &report : reports) {
    result.assumes64Bits |= report.target.assumes64Bits;
    for (const Type *type : report.target.measuredTypes)
      if (!llvm::is_contained(result.measuredTypes, type))
        result.measuredTypes.push_back(type);
  }
  return result;
}

} // namespace kc::verify
