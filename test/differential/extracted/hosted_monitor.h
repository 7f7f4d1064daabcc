// A monitor for real programs, which call kc's runtime and the C library.
#pragma once

#include "ast/support/context.h"
#include "test/differential/monitor.h"

namespace kc::differential {

/// Any other external leaves the run undecided.
class HostedMonitor : public Monitor {
public:
  HostedMonitor(const core::Program &program, Context &context, const eval::Options &options);

  std::optional<eval::Value> callExternal(const core::Function &function,
                                          llvm::ArrayRef<eval::Value> arguments,
                                          const core::Expr *call) override;

  /// Runs the start-up function and then `entry`, which may take `argc` and `argv`.
  std::optional<eval::Fault> run(const core::Function &entry);

  /// What the program has printed. Only strings appear just as the C would print them.
  std::string output;
  /// What `entry` returned, or `exit` was given.
  int status = 0;

private:
  using Arguments = llvm::ArrayRef<eval::Value>;
  using Result = std::optional<eval::Value>;

  Result callWordFunction(llvm::StringRef name, Arguments arguments);
  Result callStringFunction(llvm::StringRef name, Arguments arguments);
  Result callTestFunction(llvm::StringRef name, Arguments arguments);
  Result callSystemFunction(const core::Function &function, Arguments arguments);

  std::vector<uint8_t> readBytes(const eval::Value &start, Bits count);
  void writeBytes(const eval::Value &start, llvm::ArrayRef<uint8_t> bytes);
  eval::Value makeString(const std::string &text);
  [[noreturn]] void exitWith(int code);

  const core::Program &program_;
  Context &context_;
  const core::Type &byte_;
  bool hasExited_ = false;
};

} // namespace kc::differential
