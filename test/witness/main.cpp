// kc_witness FILE...: runs the function `run` in the evaluator, with contracts checked, to give
// test_soundness.py the truth that it holds the verifier to. It prints `probe ID VALUE` for each
// call of an external `probe(id, value)`, and last `ok`, `fault MESSAGE` or `undecided MESSAGE`.
#include "ast/support/parallel.h"
#include "driver/compilation.h"
#include "passes/eval/fold_globals.h"
#include "test/differential/world.h"

#include <fmt/format.h>

namespace kc {
namespace {

class ProbedWorld : public differential::World {
public:
  using World::World;

  std::optional<eval::Value> callExternal(const core::Function &function,
                                          llvm::ArrayRef<eval::Value> arguments,
                                          const core::Expr *call) override {
    if (function.name.name.str() != "probe" || arguments[1].kind != eval::Value::Kind::Integer)
      return World::callExternal(function, arguments, call);
    fmt::print("probe {} {}\n", arguments[0].bits, arguments[1].bits);
    return eval::Value();
  }
};

std::string witness(llvm::ArrayRef<char *> paths) {
  driver::Compilation compilation({});
  for (const char *path : paths)
    compilation.addFile(path);
  compilation.read();
  compilation.analyse();
  const core::Program &program = compilation.core;
  const auto entry = llvm::find_if(
      program.functions, [](const auto &function) { return function->name.name.str() == "run"; });
  if (compilation.context.diagnostics.hasErrors() || entry == program.functions.end())
    return "undecided the program has errors, or no `run`";

  ProbedWorld world(program, {.steps = 20'000'000, .checkContracts = true});
  for (const core::Function *function :
       std::array<const core::Function *, 2>{findStartUp(program), entry->get()})
    if (const auto fault = function ? world.evaluator.call(*function).fault : std::nullopt)
      return fmt::format("{} {}: {}",
                         fault->cause == eval::Fault::Cause::Error ? "fault" : "undecided",
                         compilation.context.sources.describe(fault->range), fault->message);
  return "ok";
}

} // namespace
} // namespace kc

int main(int argc, char **argv) {
  kc::runOnLargeStack([&] { fmt::print("{}\n", kc::witness({argv + 1, argv + argc})); });
}
