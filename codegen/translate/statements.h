// Prints a function's body. The work is in statements.cpp (variables and loops), branches.cpp and
// buffers.cpp.
#pragma once

#include "codegen/translate/expressions.h"
#include "codegen/translate/termination.h"

namespace kc::codegen {

/// The expression at the root of what an Assign or a Fill writes, below all fields and elements.
/// Null for any other statement.
const core::Expr *variableSetBy(const core::Stmt &stmt);

class Statements {
public:
  /// `result` is the pointer that the function's result goes through, or empty.
  Statements(Workspace &work, Expressions &expressions, const MemoryUse &memory,
             const Termination &termination, llvm::StringRef result)
      : work_(work), target_(work.target), tree_(work.tree), out_(work.body),
        expressions_(expressions), memory_(memory), termination_(termination),
        function_(*work.locals.function()), resultPointer_(result) {}

  /// Into Workspace::top and Workspace::body.
  void writeBody();
  /// Declares a local that has its name already. With no value, it stays unset.
  void define(core::LocalId local, c::Expr value);

  bool setsResult() const { return setsResult_; }

private:
  /// What would happen anyway after the last statement of a block.
  enum class Ending : uint8_t { GoesOn, Returns, Restarts };

  // statements.cpp
  void write(core::Block block, Ending ending);
  void writeNested(core::Block block, Ending ending);
  void write(const core::Stmt &stmt, Ending ending);
  void writeDeclare(const core::Declare &stmt);
  void writeParts(c::Expr place, const core::Expr &value);
  void writeEvaluate(const core::Expr &expr);
  void writeSideEffectIf(bool mayNotEnd);
  void writeRunOnce();
  void writeWhile(const core::While &loop);
  void writeFor(const core::For &loop);
  void writeLoopBody(core::Block body);
  /// Opens `for (T index = from; condition; index++) {`.
  void openFor(const core::Type &type, llvm::StringRef index, c::Expr from, c::Expr condition);
  void writeReturn(const core::Expr *value, Ending ending);
  void writeLabel(llvm::StringRef name);
  void writeRestart(const core::Restart &stmt, Ending ending);
  void findRestarts(core::Block block, bool inLoop);

  // branches.cpp
  void writeBranches(llvm::ArrayRef<core::Branch> branches, core::Block otherwise, Ending ending);
  bool writeSwitch(llvm::ArrayRef<core::Branch> branches, core::Block otherwise);
  void writeCase(llvm::ArrayRef<c::Expr> labels, core::Block body);
  void writePreprocessed(llvm::ArrayRef<core::Branch> branches, core::Block otherwise,
                         Ending ending);
  void mentionOuterLocals(core::Expr *expr);
  void mentionOuterLocals(core::Block block);

  // buffers.cpp
  void writeAllocate(const core::Allocate &stmt);
  void writeArray(const core::Allocate &stmt, c::Expr name);
  void writeVariableArray(const core::Allocate &stmt, c::Expr name);
  void writeHeap(const core::Allocate &stmt, c::Expr name);
  void writeContents(const core::Allocate &stmt, c::Expr name);
  void writeReallocate(const core::Reallocate &stmt);
  void defineHeap(core::LocalId local, const core::Expr &count, bool zeroed);
  void writeFree(const core::Expr &pointer);
  void writeBlit(const core::Blit &stmt);
  void writeFill(const core::Fill &stmt);
  /// Sets `count` elements, each of which `at` spells.
  void writeLoop(llvm::function_ref<c::Expr(c::Expr index)> at, c::Expr count,
                 const core::Expr &value);
  c::Expr setBytes(c::Expr pointer, const core::Expr &value, c::Expr size);
  c::Expr stackMemory(llvm::StringRef buffer, c::Expr size);
  /// The C library's functions take no null pointer, even with a count of 0.
  void writeUnlessEmpty(const core::Expr &count, c::Expr call);
  /// As a `uint64_t`, which is too large for any buffer if the count is negative or does not fit.
  c::Expr unsignedCount(const core::Expr &count);
  /// Null unless the user's C defines some of the type, which may then need any alignment.
  c::Expr alignmentOfForeign(const core::Type &element);
  c::Expr bytes(c::Expr count, const core::Type &element);

  Workspace &work_;
  const Target &target_;
  c::Tree &tree_;
  c::Printer &out_;
  Expressions &expressions_;
  const MemoryUse &memory_;
  const Termination &termination_;
  const core::Function &function_;
  llvm::StringRef resultPointer_;
  /// With a single `return`: the variable that it returns.
  llvm::StringRef resultVariable_;
  unsigned loopDepth_ = 0;

  bool restarts_ = false;
  bool restartsInLoop_ = false;
  bool jumpsToExit_ = false;
  bool setsResult_ = false;
};

} // namespace kc::codegen
