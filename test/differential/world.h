// The externals of world.ir, and those of kc's runtime, for the evaluator. They do what the C does.
#pragma once

#include "passes/eval/evaluator.h"

namespace kc::differential {

inline bool isOfWorld(const Declaration &declaration) {
  return declaration.name.module.str() == "World";
}

class World : public eval::Observer {
public:
  World(const core::Program &program, const eval::Options &options);

  std::optional<eval::Value> callExternal(const core::Function &function,
                                          llvm::ArrayRef<eval::Value> arguments,
                                          const core::Expr *call) override;

  /// Adds to the trace.
  void show(uint64_t value);
  /// What is shown last of a run that does not return.
  static constexpr uint64_t abortMark = 2, endlessMark = 3;

  eval::Evaluator evaluator;
  uint64_t trace = 0;

private:
  void poke();
  void pokeByte(eval::Pointer byte);
  void callBack(const eval::Value &function, eval::Pointer bytes);
  std::optional<eval::Value> passPointer(llvm::StringRef name,
                                         llvm::ArrayRef<eval::Value> arguments,
                                         const core::Function &function);
  uint32_t input();
  uint64_t load(eval::Pointer start, Scalar type, uint64_t index);
  void store(eval::Pointer start, Scalar type, uint64_t index, uint64_t value);
  eval::Value accessWord(llvm::StringRef name, llvm::ArrayRef<eval::Value> arguments);
  std::optional<eval::Value>
  callRuntime(llvm::StringRef name, llvm::ArrayRef<eval::Value> arguments, const core::Expr &call);

  const core::TypeTable &types_;
  eval::Pointer kept_{};
  eval::Pointer pokes_{};
  eval::Value poked_ = eval::Value::null();
};

} // namespace kc::differential
