// A loop that is being proved, with what its iterations have been found to change.
#pragma once

#include "verify/symbolic/executor.h"

namespace kc::verify {

/// An integer that iterations change by a bounded amount: a leaf of a local, or an integer in
/// memory.
struct Executor::Counter {
  std::optional<uint32_t> local;
  size_t leaf = 0;
  Region place = {};
  const core::Type *type = nullptr;
  Term first = nullptr;
  Interval step = {};
};

/// The first elements of a buffer. The pointer and the length are each a local, and an index in
/// Executor::partsOf it.
struct Executor::Prefix {
  std::pair<uint32_t, size_t> pointer, length;
};

struct Executor::Loop {
  const core::Stmt &stmt;
  const core::Contract &contract;
  /// For a `for` loop.
  Term from = nullptr, to = nullptr, index = nullptr;
  /// A term with nothing younger is the same in every iteration.
  uint32_t start = 0;
  Blocks::Mark blocks = {};
  /// With a `modifies` clause, the variables in memory, which it need not list.
  std::vector<Footprint::Part> variables = {};

  /// For each assigned local, which of its leaves change.
  std::map<uint32_t, std::vector<bool>> changedLeaves = {};
  Footprint footprint = {};
  bool allocates = false;
  /// Blocks that it may free, and whether it may free others of the function's, or any at all.
  std::vector<Term> freed = {};
  bool freesOwn = false;
  bool freesEscaped = false;

  /// Only for a loop on which nobody can write an invariant.
  bool hasCounters = false;
  std::vector<Counter> counters = {};

  /// Ranges that are set at each test of the loop, in terms of `trialVariables`.
  std::vector<Initialisation::Write> filled = {};
  TermList trialVariables = {};
  /// Those that are set at each test of the loop, even if the pointer changes.
  std::vector<Prefix> prefixes = {};
  /// What it allocates may outlive an iteration unset.
  bool leavesUnset = false;

  /// The trial iteration found something new.
  bool grew = false;
  unsigned trials = 0;
};

} // namespace kc::verify
