// The C names of one function's locals. None hides another, or anything at file scope.
#pragma once

#include "codegen/translate/target.h"

namespace kc::codegen {

class Locals {
public:
  explicit Locals(const Target &target) : target_(target) {}

  /// Forgets the last function. `function` is null for what stands at file scope.
  void start(const core::Function *function);
  const core::Function *function() const { return function_; }

  llvm::StringRef declare(core::LocalId local);
  /// A name for a variable that only the C has.
  llvm::StringRef invent(llvm::StringRef wanted);
  /// The same, for one that is declared at the top of the function.
  llvm::StringRef inventForFunction(llvm::StringRef wanted);

  /// Empty before the local is declared.
  llvm::StringRef nameOf(core::LocalId local) const { return states_[indexOf(local)].name; }
  llvm::StringRef read(core::LocalId local) {
    states_[indexOf(local)].isRead = true;
    return nameOf(local);
  }
  void markUnread(core::LocalId local) { states_[indexOf(local)].isRead = false; }
  bool isRead(core::LocalId local) const { return states_[indexOf(local)].isRead; }
  /// It is declared with no value.
  void markUnset(core::LocalId local) { states_[indexOf(local)].isUnset = true; }
  bool isUnset(core::LocalId local) const { return states_[indexOf(local)].isUnset; }
  /// The value that a const local is declared with, or null.
  void setConstant(core::LocalId local, const core::Expr *value) {
    states_[indexOf(local)].constant = value;
  }
  const core::Expr *constantOf(core::LocalId local) const {
    return states_[indexOf(local)].constant;
  }
  /// C sees the pointer as an array.
  void markArray(core::LocalId local) { states_[indexOf(local)].isArray = true; }
  bool isArray(core::LocalId local) const { return states_[indexOf(local)].isArray; }

  /// Leaving a block frees the names that were declared since `enter`.
  size_t enter() const { return declared_.size(); }
  void leave(size_t entered);

private:
  struct Name {
    /// The number of the last function that used it, in any block.
    uint32_t usedIn = 0;
    /// Where the search for a free counter goes on.
    uint32_t nextCounter = 0;
    bool isReserved = false;
    bool isInScope = false;
  };
  using Entry = llvm::StringMapEntry<Name>;
  struct Declared {
    Name *name;
    Name *base;
    uint32_t earlierCounter;
  };
  struct State {
    llvm::StringRef name;
    const core::Expr *constant = nullptr;
    bool isRead = false;
    bool isUnset = false;
    bool isArray = false;
  };

  Entry &entryOf(llvm::StringRef identifier);
  llvm::StringRef claim(llvm::StringRef wanted, bool forFunction);
  void release(std::vector<Declared> &declared, size_t kept);

  const Target &target_;
  const core::Function *function_ = nullptr;
  const FileNames *file_ = nullptr;
  uint32_t functionNumber_ = 0;
  /// Outlives the functions, as most use the same few names.
  llvm::StringMap<Name, llvm::BumpPtrAllocator> names_;
  std::vector<Declared> declared_, declaredForFunction_;
  std::vector<State> states_;
};

} // namespace kc::codegen
