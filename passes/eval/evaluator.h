// Runs core programs, at any stage after lowering. It computes globals at compile time, confirms
// counterexamples, and is the reference that the emitted C is tested against.
//
// Its target is little-endian with 64-bit sizes, and its allocations never fail. It needs a large
// stack (see runOnLargeStack).
#pragma once

#include "ast/support/limits.h"
#include "passes/eval/layout.h"
#include "passes/eval/memory.h"

#include <llvm/Support/Compiler.h>

namespace kc::eval {

struct Options {
  /// Over all calls to one Evaluator. A step is about one node, or 16 bytes that are set or copied.
  uint64_t steps = limits::evaluationSteps;
  /// Of nested calls, blocks and expressions. A function's tail call to itself adds none.
  /// The address sanitizer cannot follow an exception through more than 64 MiB of stack.
  unsigned depth = limits::evaluationDepth / (LLVM_ADDRESS_SANITIZER_BUILD ? 5 : 1);
  uint64_t bytes = limits::evaluationBytes;
  /// Stop as Undecided where another target might compute something else.
  bool portable = false;
  /// Check `requires`, `ensures`, `invariant`, `decreases`, `modifies`, `separate` and `assert`.
  /// A formula that cannot be run is passed over. A false `assume` is Undecided.
  bool checkContracts = false;
  /// Take the liberties that C has: operands run right to left, and memory ends with its block.
  /// After tidying, they change nothing.
  bool behaveAsC = false;
};

struct Access {
  enum class Kind : uint8_t { Read, Write, Free };
  Kind kind;
  Pointer pointer;
  uint64_t size;
  Range range;
};

/// Sees a run as it happens, and stands in for the world outside the program. Any method may throw
/// a Fault, which ends the run and becomes its outcome. What formulas do is not shown.
class Observer {
public:
  virtual ~Observer() = default;

  /// Once the access is known to be within bounds. Giving a new buffer or variable its first
  /// contents is no access, nor is any use of a local whose address has not been taken.
  virtual void accessing(const Access &) {}
  /// The run has shown that the memory is there, without touching it: by an offset, a `sub`
  /// or the address of a part.
  virtual void reaching(Pointer, uint64_t /*size*/) {}
  /// The arguments are not yet bound. A Restart enters nothing.
  virtual void entering(const core::Function &, llvm::MutableArrayRef<Value> /*arguments*/) {}
  /// The arguments are bound, so Evaluator::evaluate sees them.
  virtual void entered(const core::Function &) {}
  virtual void left(const core::Function &, const Value & /*result*/, Range /*site*/) {}
  /// A parameter, local, result, field or global is about to take a value, whose tag may be
  /// changed.
  virtual void binding(const core::Variable &, Value &) {}
  /// A pointer has been read from a field of `record` that has an extent. Its tag may be changed.
  virtual void readField(const core::Expr & /*field*/, const Value & /*record*/, Value &) {}
  /// Before the first use of a global, and again for as long as this throws.
  virtual void needing(const core::Global &, Range) {}
  /// The result of an external. With none, the run is Undecided. `call` is null for the outermost.
  virtual std::optional<Value> callExternal(const core::Function &, llvm::ArrayRef<Value>,
                                            const core::Expr * /*call*/) {
    return std::nullopt;
  }
};

struct Outcome {
  Value value;
  std::optional<Fault> fault;
  /// The calls that were under way at the fault, innermost first.
  std::vector<Range> calls;
};

class Machine;

class Evaluator {
public:
  explicit Evaluator(const Options &options = {}, Observer *observer = nullptr);
  ~Evaluator();

  /// Memory and globals persist from call to call. An Observer may call this during a run.
  Outcome call(const core::Function &function, llvm::ArrayRef<Value> arguments = {});
  /// Of an expression or formula. During a run, it sees the locals of the innermost call.
  Outcome evaluate(const core::Expr &expr);
  /// Of an expression that names no local.
  Outcome evaluateClosed(const core::Expr &expr);

  // For making arguments and reading results. These throw a Fault when they are misused, and no
  // Observer sees them.

  /// `count` unset elements.
  Pointer allocate(const core::Type &element, uint64_t count,
                   core::Storage storage = core::Storage::Heap);
  /// Of the variable, or of an array global's first element. One with no value starts unset.
  Pointer addressOf(const core::Global &global);
  /// Makes an existing buffer the storage of an array global that has not been used yet.
  void adopt(Pointer start, const core::Global &global);
  Pointer offset(Pointer pointer, const core::Type &element, SignedBits count);
  Value load(Pointer pointer, const core::Type &type);
  void store(Pointer pointer, const core::Type &type, const Value &value);

  /// Builds records and variants, and takes them apart.
  Layout &layout();
  const Memory &memory() const;

private:
  std::unique_ptr<Machine> machine_;
};

} // namespace kc::eval
