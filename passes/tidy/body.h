// The function that is being tidied, and the passes over it. Each pass is linear.
#pragma once

#include "ast/core/builder.h"
#include "ast/support/analysis_limit.h"

namespace kc::tidying {

struct Usage {
  uint32_t reads = 0;
  /// Assignments to it or a field of it, after its declaration. For a parameter, the Restarts.
  uint32_t assignments = 0;
  bool addressTaken = false;
  /// Declared by a stack or static Allocate.
  bool isBuffer = false;

  bool canChange() const { return assignments > 0 || addressTaken; }
};

/// One for each thread, so that its storage is reused from function to function.
class Body {
public:
  Body(core::TypeTable &types, Arena &arena) : builder(types, arena) {}

  core::Builder builder;
  core::Function *function = nullptr;

  /// Counts the uses of each local afresh, and sets the flags below and the function's own.
  void survey();
  Usage &operator[](core::LocalId local) { return usage_[indexOf(local)]; }
  size_t localCount() const { return usage_.size(); }

  // What the survey found, so that a pass with nothing to do can be skipped.
  bool hasTemporaries = false;
  /// A Declare with no value.
  bool hasLateValues = false;
  bool hasBranches = false;
  bool hasStackMemory = false;
  /// A call, a `cint` that may abort, or an array value that repeats its element.
  bool hasOrderedOperands = false;
  /// False only for straight code that assigns no local and reads every one.
  bool mayHaveUnusedCode = false;

  bool isTemporary(core::LocalId local) const;
  core::LocalId addTemporary(const core::Type *type, Range range);
  core::Expr *read(core::LocalId local, Range range) {
    return builder.local(*function, local, range);
  }
  core::Stmt *declare(core::LocalId local, core::Expr *value, Range range) {
    return builder.stmt(core::Declare{range, local, value});
  }
  core::Stmt *assign(core::LocalId local, core::Expr *value, Range range);
  core::Stmt *ifElse(core::Expr *condition, core::Block then, core::Block otherwise, Range range);

  /// The blocks that are being rebuilt, the innermost last.
  std::vector<core::Stmt *> statements;
  /// Moves the statements from `first` on into a block, which reuses `old` where that has room.
  core::Block takeBlock(size_t first, core::Block old = {});

private:
  void surveyStatement(core::Stmt &stmt);
  void surveyExpr(const core::Expr &expr);

  std::vector<Usage> usage_;
};

/// Removes formulas, decided conditions, unreachable code, needless scopes and trailing jumps.
void simplify(Body &body);
// The rest need a current survey. Those that return true have made it stale.
/// Removes the locals that nothing reads, and the code that only serves them.
bool removeUnused(Body &body);
/// Replaces temporaries that are copies of a local or a literal.
bool dropCopies(Body &body);
/// Moves the value of each temporary that is read once to where it is read.
bool foldTemporaries(Body &body);
/// Gives a declaration the value that is assigned to it later, with `?:` if it takes a branch.
bool joinDeclarations(Body &body);
/// Declares memory in a block that lasts as long as it is used.
void hoistMemory(Body &body);
/// Adds the temporaries that fix the order of evaluation. True if one may be a needless copy.
bool sequence(Body &body);

} // namespace kc::tidying
