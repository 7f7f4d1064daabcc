// Turns a model into a function's inputs: as text in source names, and as a run of the evaluator.
#pragma once

#include "passes/eval/evaluator.h"
#include "verify/solver/model.h"
#include "verify/state/memory.h"

namespace kc::verify {

/// The unknowns that a function starts from.
struct Inputs {
  /// A pointer whose extent the contract states.
  struct Buffer {
    std::string name;
    Region region;
    const core::Type *type;
  };
  struct Global {
    const core::Global *global;
    Term block;
  };
  const core::Function *function = nullptr;
  llvm::SmallVector<Value, 4> arguments;
  std::vector<Buffer> buffers;
  /// Those that it names, and whose values are not known.
  std::vector<Global> globals;
};

class Counterexample {
public:
  Counterexample(const Inputs &inputs, Model &model, Terms &terms, Shapes &shapes,
                 Memories &memories)
      : inputs_(inputs), model_(model), terms_(terms), shapes_(shapes), memories_(memories) {}

  /// Each is `name = value`.
  std::vector<std::string> describeInputs();
  /// Adds one for each field of a record. Pointers appear only where they are null.
  void describe(const std::string &name, Value value, const core::Type &type,
                std::vector<std::string> &parts);
  /// Runs the function on the inputs, with its contracts checked. Nothing where they are too large.
  std::optional<eval::Outcome> run();

private:
  Number number(Term term) { return model_.evaluate(term).value_or(0); }
  Number countOf(const Inputs::Buffer &buffer);
  Value elementAt(Term block, const Number &offset, const core::Type &type);
  std::string text(Value value, const core::Type &type);
  std::string listOf(Term block, const Number &begin, const Number &count,
                     const core::Type &element);
  void describeFields(const std::string &prefix, Value value, const core::Type &type,
                      std::vector<std::string> &parts);
  const core::Global *globalUnder(const Inputs::Buffer &buffer);
  void describeOverlaps(std::vector<std::string> &parts);

  bool allocateBuffers(eval::Evaluator &evaluator);
  void storeElements(eval::Evaluator &evaluator, eval::Pointer to, Term block, const Number &begin,
                     const Number &count, const core::Type &element);
  eval::Value concrete(eval::Evaluator &evaluator, Value value, const core::Type &type);
  eval::Pointer concretePointer(eval::Evaluator &evaluator, const Region &pointer,
                                const core::Type &type);

  struct Allocation {
    Number begin, end;
    eval::Pointer start;
  };
  const Inputs &inputs_;
  Model &model_;
  Terms &terms_;
  Shapes &shapes_;
  Memories &memories_;
  std::map<Number, Allocation> allocations_;
};

} // namespace kc::verify
