// What the loop transformations share while they rewrite one function.
#pragma once

#include "ast/core/builder.h"
#include "ast/core/walk.h"
#include "ast/support/analysis_limit.h"
#include "passes/facts/facts.h"
#include "passes/optimise/editing/callees.h"
#include "passes/optimise/editing/copier.h"
#include "passes/tidy/value_ranges.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/Twine.h>

namespace kc::optimisation {

class Editor {
public:
  Editor(core::Program &program, const Facts &facts, Context &context);

  void begin(core::Function &edited);
  core::Function &function() const { return *function_; }

  core::LocalId addLocal(const llvm::Twine &name, const core::Type *type, Range range);
  /// Like the local, which may be another function's.
  core::LocalId addLocal(const core::Variable &original);
  bool isAdded(core::LocalId local) const { return indexOf(local) >= sourceLocals_; }
  /// A new local that stands for this one in a copy of some code.
  core::LocalId copyLocal(core::LocalId local);
  /// The name of the variable or field that the expression starts from. May be empty.
  llvm::StringRef nameFor(const core::Expr &expr) const;
  /// Gives the pointer analysis an expression of the source with the same origins as a new local.
  void setSource(core::LocalId local, const core::Expr *source);
  /// The expression in the locals that the pointer analysis knows.
  const core::Expr *inSourceTerms(const core::Expr *expr);
  /// Drops the locals of an attempt that came to nothing.
  void dropLocalsFrom(size_t count);

  /// Tells `ranges` of the local that the statement declares.
  void learnRange(const core::Stmt &stmt);
  /// And of all the locals of a loop.
  void learnRanges(const core::For &loop);

  core::Expr *use(core::LocalId local, Range range) {
    return builder.local(*function_, local, range);
  }
  const core::Type *sizeType() const { return builder.types.scalar(Scalar::USize); }
  core::Stmt *comment(llvm::StringRef text, Range range) {
    return builder.stmt(core::Comment{range, text});
  }
  core::Stmt *ifThen(core::Expr *condition, llvm::ArrayRef<core::Stmt *> body,
                     llvm::ArrayRef<core::Stmt *> otherwise = {});
  void prepend(core::Stmt *stmt, core::Block &block);
  /// Either may be null, which stands for true.
  core::Expr *both(core::Expr *lhs, core::Expr *rhs);
  /// The test that a loop, whose bounds are simple, makes at least one iteration.
  core::Expr *isEntered(const core::For &loop);
  /// The statements, behind that test unless the bounds are literals.
  Statements ifEntered(const core::For &loop, const Statements &statements);
  /// The iterations that such a loop makes, if it makes any.
  core::Expr *tripCountOf(const core::For &loop);

  /// A copy with locals of its own, of a loop that has no exit and declares no memory.
  core::For *copyLoop(const core::For &loop);
  /// Moves code that has been copied into another function: gives `target` a local for each that
  /// the block declares, and applies `renaming` to the others.
  void moveInto(core::Function &target, core::Block block, Renaming &renaming);

  /// A new private function with no locals, named after another and in its file.
  core::Function &addHelper(const core::Function &model, llvm::StringRef suffix);

  /// The runtime's overlap test: `(p, n, q, m)` holds if `n` elements at `p` and `m` at `q` share
  /// no byte.
  core::Function &overlapTest();
  /// Keeps gcc from vectorising the loop.
  void markScalar(core::For &loop);
  /// Keeps C compilers from spending code on a loop that runs only if an index may wrap.
  void markRare(core::Block &body, Range range);

  core::Program &program;
  const Facts &facts;
  Context &context;
  core::Builder builder;
  Callees callees;
  /// In the function, with sizes of 32 and of 64 bits.
  std::array<tidying::ValueRanges, 2> ranges{tidying::ValueRanges(false),
                                             tidying::ValueRanges(true)};
  /// The functions that need tidying again.
  llvm::SetVector<core::Function *> changed;

private:
  core::Function &declareMacro(llvm::StringRef name, llvm::ArrayRef<const core::Type *> parameters,
                               const core::Type *result);

  void addMark(core::Function *&macro, llvm::StringRef name, core::Block &body, Range range);

  bool hasIfDefs_;
  core::Function *function_ = nullptr;
  size_t sourceLocals_ = 0;
  /// For the locals from sourceLocals_ on.
  std::vector<const core::Expr *> sources_;

  core::Function *overlapTest_ = nullptr;
  core::Function *scalarMark_ = nullptr;
  core::Function *rareMark_ = nullptr;
};

/// Calls `visit(Expr *&)` on every node, each after its operands.
template <typename Visit>
void rewriteExpr(core::Expr *&expr, Visit &&visit) {
  for (core::Expr *&operand : expr->operands())
    rewriteExpr(operand, visit);
  visit(expr);
}

template <typename Visit>
void rewriteExprs(core::Block block, Visit &&visit) {
  core::walkStatements(block, [&](core::Stmt &stmt) {
    core::forEachOperand(stmt, [&](core::Expr *&operand) { rewriteExpr(operand, visit); });
  });
}

/// Whether `holds(const Expr &)` of some node that the block evaluates.
template <typename Predicate>
bool anyNodeIn(core::Block block, Predicate &&holds) {
  bool found = false;
  core::walkExprs(block, [&](const core::Expr &node) { found = found || holds(node); });
  return found;
}

/// Whether `holds(const Stmt &)` of some statement, at any depth.
template <typename Predicate>
bool anyStatementIn(core::Block block, Predicate &&holds) {
  bool found = false;
  core::walkStatements(block, [&](const core::Stmt &stmt) { found = found || holds(stmt); });
  return found;
}

/// The iterations of a loop whose bounds are literals.
std::optional<uint64_t> constantTripCount(const core::For &loop);

} // namespace kc::optimisation
