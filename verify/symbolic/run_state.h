// The parts of a symbolic run: its frames, its places, and the points where its paths meet.
#pragma once

#include "verify/state/memory.h"
#include "verify/symbolic/interface.h"

namespace kc::verify {

struct Slot {
  /// For a variable in memory, its address. Empty before its declaration.
  Value value;
  bool inMemory = false;
};

struct Moment {
  const Memory *memory = nullptr;
  Blocks::Mark blocks;
};

/// Where paths meet again.
struct Junction {
  struct Arrival {
    Term facts;
    /// Holds on this path, and on no other that arrives.
    Term selector;
    std::vector<Slot> locals;
    const Memory *memory;
    Value value;
  };
  Path::Mark start;
  bool mergesLocals;
  std::vector<Arrival> arrivals = {};
  /// After the join; empty if no path arrived.
  Value value = {};
};

/// The variables of a body, a contract or a spec.
struct Frame {
  const core::Function *function;
  llvm::SmallVector<Value, 4> arguments;
  Moment entry;
  std::vector<Slot> locals = {};
  /// Null in the function that is being proved.
  Junction *returns = nullptr;
  Junction *breaks = nullptr;
  Junction *continues = nullptr;
};

/// How the expression at hand is to be read.
struct Reading {
  bool isFormula = false;
  /// 1 where making it true can only help the whole formula, -1 where it can only harm, else 0.
  int polarity = 0;
  /// Set while assuming a formula about unknowns that were born after this time.
  std::optional<uint32_t> describesAfter = {};
  /// An assumed equality of pointers gives such an unknown the extent of the other.
  bool transfersExtents = false;
  /// An equality of pointers also claims what `transfersExtents` would assume of it.
  bool provesExtents = false;
  /// Set while assuming a formula that nothing proves.
  bool isTrusted = false;
  /// In the body of a function that a formula calls.
  bool isCalledCode = false;
  /// Inside `old`, the memory outside it.
  const Memory *present = nullptr;
  bool isLocation = false;
  bool isDefinition = false;
  const Moment *before = nullptr;
  const NamedPointers *onEntry = nullptr;
  const NamedPointers *onExit = nullptr;
  unsigned quantifiers = 0;
  /// Inside a quantifier or a definition: Blocks::lowestConstant where the outermost began.
  std::optional<Number> outerConstants = {};
};

/// A variable or a part of one: in memory, or leaves of a local.
struct Place {
  const core::Type *type;
  /// For one in memory: its bytes, the pointer and the Index through which it is reached, and the
  /// element that holds it.
  Region region = {};
  Region pointer = {};
  const core::Expr *access = nullptr;
  Region element = {};
  /// Otherwise, the local and its first leaf; or with no local, just a value.
  std::optional<core::LocalId> local = {};
  size_t firstLeaf = 0;
  Value value = {};
  /// For a part of a union, the field that selects the case.
  const core::Expr *unionField = nullptr;
  /// Whether the case that was written gives it a value. Null where nothing needs to ask.
  Term isSpecified = nullptr;

  bool inMemory() const { return region.block != nullptr; }
};

/// A step on the way to a failure, which is shown if `condition` holds in the counterexample.
struct Step {
  Term condition;
  Range range;
  std::string text;
  std::vector<std::tuple<std::string, Value, const core::Type *>> values = {};
};

} // namespace kc::verify
