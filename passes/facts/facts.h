// The one pointer analysis: where each pointer may come from, what each function does through it,
// and which pointers cannot meet. Every answer holds for every call; in doubt it is the worst one.
#pragma once

#include "ast/support/context.h"
#include "passes/facts/model/answers.h"

#include <memory>

namespace kc {

namespace facts {
struct ProgramFacts;
} // namespace facts

/// Safe to read from several threads. A function or local that was made after the analysis gets
/// the worst answer.
class Facts {
public:
  using Origins = llvm::SmallVector<const Origin *, 2>;

  /// Everything that a pointer, or any pointer inside a record value, may come from at any time in
  /// the function. Empty for null. The expression may be newly built from the function's locals.
  Origins originsOf(const core::Function &function, const core::Expr *value) const;
  /// The Unknown origin, the arguments, and the globals that the function or its callees name.
  Origins waysOf(const core::Function &function) const;
  /// By the contract and, for a private function, by all its call sites. An origin may overlap
  /// itself, unless nothing writes it.
  Overlap overlap(const core::Function &function, const Origin *a, const Origin *b) const;
  /// Whether two pointers cannot be into the same writable memory: the worst overlap of their
  /// origins is Apart.
  bool apart(const core::Function &function, const core::Expr *a, const core::Expr *b) const;
  /// As a contract would name it, or empty if it has no name.
  std::string nameOf(const core::Function &function, const Origin *origin) const;

  /// What a call does to the memory that this argument points to.
  Use useOf(const core::Function &function, core::LocalId parameter) const;
  /// What it does through the pointers that it finds in that memory, or in a record argument.
  Use indirectUseOf(const core::Function &function, core::LocalId parameter) const;
  /// What it does by every other way: globals, externals, pointers of unknown origin.
  Use otherUseOf(const core::Function &function) const;
  /// What the body may write or free, and what `modifies` and `frees` list; parameters first.
  std::vector<Write> writesOf(const core::Function &function) const;
  Interface interfaceOf(const core::Function &function) const;

  /// Whether a call of `function` to itself may reach a buffer of the calling frame.
  bool reachesOwnFrame(const core::Function &function, const core::Expr *call) const;
  /// Whether this Offset, Slice, Difference or address of an element may move a null pointer by 0,
  /// which C leaves undefined. It goes by the node's range, so it also answers for a copy.
  bool mayOffsetNull(const core::Expr &node) const;
  /// Immutable, or an array that no code writes and no unseen code can reach.
  bool isReadOnly(const core::Global &global) const;
  /// C code may call it: it is exported, its address is taken, or a prologue or epilogue names it.
  bool hasUnknownCallers(const core::Function &function) const;

  /// For the pointer operand of an Index, Blit, Fill, Wipe or Call. Null if its extent is unknown,
  /// or the access is shown safe.
  const AccessBound *boundToCheck(const core::Function &function, const core::Expr *pointer) const;
  /// How much of a pointer at entry, such as `p` or `s->data`, every call is certain to need.
  const core::Extent *leastExtent(const core::Function &function, const core::Expr *pointer) const;

  /// Why a pointer parameter, or the result, has its extent or has none.
  Reason explainExtent(const core::Function &function, core::LocalId variable) const;
  /// Each declaration and mention of a pointer local or field in the function.
  llvm::ArrayRef<BufferState> buffers(const core::Function &function) const;

  /// The analysis's own tables, for the passes that are part of it.
  std::shared_ptr<facts::ProgramFacts> tables;
};

/// Also sets Function::effects, Variable::extent and Reallocate::oldCount, and reports the faults
/// that are certain. An extent's `size` is a formula of type `int`, as in a contract.
Facts analysePointers(core::Program &program, Context &context, const FactsOptions &options = {});

} // namespace kc
