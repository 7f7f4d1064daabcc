// The inside of the Evaluator: a walk over the tree, which throws a Fault to stop. Its parts are
// in expressions.cpp, places.cpp, statements.cpp, calls.cpp, formulas.cpp and locations.cpp.
#pragma once

#include "passes/eval/evaluator.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace kc::eval {

class Machine {
public:
  Machine(const Options &options, Observer *observer)
      : layout(options.portable ? core::Layout::Unions::Tagged : core::Layout::Unions::AsInC),
        memory(options.bytes), options_(options), observer_(observer), stepsLeft_(options.steps) {}

  Outcome call(const core::Function &function, llvm::ArrayRef<Value> arguments);
  Outcome evaluate(const core::Expr &expr, bool closed);

  Pointer allocate(const Allocation &allocation, Bits count);
  Pointer addressOf(const core::Global &global);
  void adopt(Pointer start, const core::Global &global);
  Pointer advance(Pointer pointer, const core::Type &element, SignedBits count, Range range);

  Layout layout;
  Memory memory;

private:
  using Values = llvm::SmallVector<Value, 4>;
  using Clauses = llvm::ArrayRef<core::Clause>;

  /// A local holds its value until its address is taken, and from then on lives in memory.
  struct Slot {
    Value value;
    Pointer address{};
    /// The index in `lifetimes_` of the one that it was declared in.
    size_t lifetime = 0;
  };
  /// Bytes that a contract names.
  struct Location {
    Pointer start;
    uint64_t size;
    /// Otherwise the location has at least `size` bytes, and may go as far as the pointer reaches.
    bool exact;
  };
  /// Where in a call a formula is read.
  enum class Moment : uint8_t { Entry, Body, Exit };
  struct Frame {
    const core::Function *function = nullptr;
    Frame *caller = nullptr;
    std::vector<Slot> slots;
    Value result;
    /// Of the Restart or tail call that is under way.
    Values nextArguments;

    // Only where contracts are checked.
    Moment moment = Moment::Entry;
    uint32_t firstSerial = 0;
    std::optional<Memory> memoryAtEntry;
    std::optional<SignedBits> measure;
    std::optional<std::vector<Location>> modifiable;
  };
  enum class Flow : uint8_t { Next, Break, Continue, Return, Restart, TailCall };

  /// Counts one step and one level of depth.
  class Level {
  public:
    Level(Machine &machine, Range range) : machine_(machine) {
      if (machine.stepsLeft_ == 0 || machine.depth_ >= machine.options_.depth)
        machine.stopAtLimit(range);
      --machine.stepsLeft_;
      ++machine.depth_;
    }
    ~Level() { --machine_.depth_; }

  private:
    Machine &machine_;
  };

  // calls.cpp
  Outcome attempt(llvm::function_ref<Value()> run);
  [[noreturn]] void stopAtLimit(Range range) const;
  void chargeBytes(uint64_t size, Range range);
  Observer *observer() const { return inFormula_ ? nullptr : observer_; }
  Value callOf(const core::Expr &expr);
  Value invoke(const core::Function &function, Values arguments, const core::Expr *call);
  Value invokeExternal(llvm::ArrayRef<Value> arguments, const core::Expr *call);
  bool runEquations(const core::Function &external);
  void bindParameters(llvm::MutableArrayRef<Value> arguments);
  bool isSelfTailCall(const core::Expr &expr) const;
  void endLifetimes(size_t count, Flow flow);

  // expressions.cpp
  Value valueOf(const core::Expr &expr);
  Values valuesOf(llvm::ArrayRef<core::Expr *> exprs);
  Value numberOf(const core::Expr &expr);
  bool holds(const core::Expr &condition) { return numberOf(condition).bits != 0; }
  static SignedBits asIndex(const Value &value, const core::Expr &expr);
  static Pointer asPointer(const Value &value, Range range);
  Value literal(const core::Expr &expr);
  Value portably(Value value, const core::Expr &expr) const;
  Value unary(const core::Expr &expr);
  Value binary(const core::Expr &expr);
  Value compareAddresses(const core::Expr &expr, const Value &lhs, const Value &rhs);
  Value cast(const core::Expr &expr);
  Value pointerArithmetic(const core::Expr &expr);
  void chargeValue(const core::Expr &expr);
  Value construct(const core::Expr &expr);
  Value arrayValue(const core::Expr &expr);
  Value isCase(const core::Expr &expr);

  // places.cpp
  Slot &slotOf(core::LocalId local, Range range);
  void declare(core::LocalId local, Value value);
  bool isInMemory(const core::Expr &place);
  Value read(const core::Expr &place);
  Value readFromMemory(const core::Expr &place);
  void write(const core::Expr &place, Pointer address, Value value);
  Pointer locate(const core::Expr &place);
  Pointer locateGlobal(const core::Expr &place);
  Pointer locateField(const core::Expr &place);
  Pointer moveToMemory(core::LocalId local, Range range);
  Pointer narrow(Pointer pointer, uint64_t size, Range range);
  void requirePortableDistance(Pointer from, uint32_t to, const core::Type &element, Range range);
  void requireCase(const core::Expr &field, const Bytes &bytes, uint32_t offset);
  void access(const Access &access, const core::Type &type);
  void initialise(Pointer start, const core::Type &element, uint64_t count, const Value &value);

  // statements.cpp
  Flow run(core::Block block);
  Flow runInLifetime(core::Block block);
  Flow execute(const core::Stmt &stmt);
  void assign(const core::Assign &stmt);
  void allocate(const core::Allocate &stmt);
  Pointer allocateFor(core::LocalId local, core::Storage storage, SignedBits count, Range range);
  void reallocate(const core::Reallocate &stmt);
  void free(Pointer pointer, Range range);
  void blit(const core::Blit &stmt);
  void fill(const core::Fill &stmt);
  void wipe(const core::Wipe &stmt);
  uint64_t sizeOfElements(const core::Type &element, SignedBits count, Range range);
  Flow branch(const core::If &stmt);
  Flow loop(const core::While &stmt);
  Flow loop(const core::For &stmt);
  Flow leave(const core::Return &stmt);

  // formulas.cpp
  bool tryFormula(llvm::function_ref<void()> run);
  bool isFalse(const core::Expr &formula);
  void check(Clauses clauses, DiagnosticKind kind, std::optional<Range> site = std::nullopt);
  void checkAssertion(const core::Stmt &stmt);
  void checkEntry(Range site);
  void checkExit();
  void checkTurn(const core::Contract *contract, std::optional<SignedBits> &measure);
  void checkMeasure(Clauses clauses, std::optional<SignedBits> before,
                    std::optional<SignedBits> &now);
  Value formula(const core::Expr &expr);
  bool quantify(const core::Expr &expr);
  bool isValid(const core::Expr &expr);
  void inEntryState(Range range, llvm::function_ref<void()> run);
  Value oldValue(const core::Expr &expr);

  // locations.cpp
  Location locationOf(const core::Expr &expr);
  std::optional<Location> statedLocation(const core::PointerClaims &claims, const core::Expr &path);
  bool areApart(const core::Expr &expr);
  void checkReferences(Range site);
  void checkSeparate(Range site);
  void checkModifies(const Access &access);

  Options options_;
  Observer *observer_;
  uint64_t stepsLeft_;
  unsigned depth_ = 0;
  bool inFormula_ = false;
  Frame *frame_ = nullptr;
  /// The sites of the calls under way. A Fault leaves them in place, for `attempt` to report.
  std::vector<Range> calls_;
  /// The stack memory of each function, scope and loop turn under way.
  std::vector<llvm::SmallVector<Pointer, 2>> lifetimes_;
  llvm::DenseMap<const core::Global *, Pointer> globals_;
  llvm::DenseMap<const core::Allocate *, Pointer> statics_;
};

} // namespace kc::eval
