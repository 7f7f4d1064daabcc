// Code that shows a formula to be true, or false, at the entry of a function.
//
// In a formula, a read out of bounds or a division by zero just has some value, so a caller may
// meet a contract that has one. The code therefore first tests that each such operation is defined,
// and shows nothing where it is not. So it never faults, and never stops a call that is right.
#pragma once

#include "passes/checks/checks.h"
#include "passes/checks/machine_formula.h"

namespace kc::checks {

/// Each result is a new condition, or null where no code can ever tell.
class Evidence {
public:
  Evidence(core::Function &function, Checks &checks, MachineFormula &machine)
      : function_(function), checks_(checks), builder_(checks.builder), machine_(machine) {}

  /// True only where the formula has that value.
  core::Expr *that(const core::Expr *formula, bool holds);
  /// True only where two locations share a byte and, if they may be equal, start apart.
  core::Expr *ofOverlap(const core::Expr *a, const core::Expr *b, bool mayBeEqual);
  /// True only where all of these can be computed. It is a literal if they always can.
  core::Expr *ofValues(llvm::ArrayRef<const core::Expr *> values);

private:
  using Conditions = llvm::SmallVector<core::Expr *, 4>;
  /// A lower bound on what exists behind a pointer.
  struct Room {
    const core::Expr *count;
    bool inBytes = false;
    /// Null if it always holds.
    const core::Expr *guard = nullptr;
  };

  core::Expr *ofBreach(const core::Expr &predicate);
  void addDefinedness(const core::Expr *value, Conditions &conditions);
  core::Expr *ofComparison(const core::Expr *a, const core::Expr *b);
  core::Expr *ofBound(const core::Expr *pointer, const core::Expr *index, Operator relation);
  llvm::SmallVector<Room, 2> roomsOf(const core::Expr *pointer);
  bool isTakenToExist(const core::Expr &span) const;
  core::Expr *startOf(const core::Expr *location, Conditions &conditions);
  core::Expr *bytesOf(const core::Expr *location);
  core::Expr *bytesFrom(const core::Expr *pointer, const core::Expr *start);
  core::Expr *extreme(Operator op, core::Expr *a, core::Expr *b);
  core::Expr *inBytes(core::Expr *count, const core::Type &element);

  core::Expr *number(Bits value);
  core::Expr *unbounded(const core::Expr *value);
  core::Expr *compared(Operator op, const core::Expr *a, const core::Expr *b);
  core::Expr *comparedWithNull(Operator op, const core::Expr *pointer);
  core::Expr *all(llvm::ArrayRef<core::Expr *> conditions);
  core::Expr *either(core::Expr *a, core::Expr *b);

  core::Function &function_;
  Checks &checks_;
  core::Builder &builder_;
  MachineFormula &machine_;
  /// How many extents are being read, each for a load in the count of the last.
  unsigned depth_ = 0;
};

} // namespace kc::checks
