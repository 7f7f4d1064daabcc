// The externals of world.ir for the evaluator. They do what world.c does.
#pragma once

#include "passes/eval/evaluator.h"

namespace kc::differential {

class World : public eval::Observer {
public:
  World(const core::Program &program, const eval::Options &options)
      : evaluator(options, this), types_(program.types) {}

  std::optional<eval::Value> callExternal(const core::Function &function,
                                          llvm::ArrayRef<eval::Value> arguments,
                                          const core::Expr *call) override;

  eval::Evaluator evaluator;
  uint64_t trace = 0;

private:
  void show(uint64_t value);
  uint32_t input();
  uint64_t load(eval::Pointer start, Scalar type, uint64_t index);
  void store(eval::Pointer start, Scalar type, uint64_t index, uint64_t value);
  bool areApart(llvm::ArrayRef<eval::Value> arguments, const core::Expr &call);

  const core::TypeTable &types_;
  eval::Pointer kept_{};
};

} // namespace kc::differential
