// What a caller needs to know of a callee that no contract can say: whether it reads the unset
// buffers that it is given, which of them it sets, and whether its pointers keep their extents.
// Each answer is proved from the callee's body and contract alone, once for all callers.
#pragma once

#include "ast/core/program.h"

#include <llvm/ADT/SmallBitVector.h>

#include <map>
#include <mutex>
#include <set>

namespace kc::verify {

struct Job;

/// A buffer that may be unset on entry.
struct UnsetInput {
  /// Its index in Interface::pointers.
  uint32_t pointer;
  /// A bit for each of Executor::possibleParts that is set.
  uint32_t setParts = 0;

  auto
  operator<=>(const UnsetInput &) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};
/// In the order of their pointers.
using UnsetInputs = std::vector<UnsetInput>;

/// It starts as the best answer, and a run of the body takes away what it cannot prove.
struct CallSummary {
  /// The run did not finish, so none of the rest holds.
  bool isUnknown = false;
  bool readsUnset = false;
  /// Heap memory that it allocates may be live and unset when it returns.
  bool leavesUnset = false;
  /// The conjuncts of `ensures` that equate a pointer with one that may reach further. They are
  /// found only where no input is unset.
  std::set<const core::Expr *> shortening;
  /// The members of Executor::possibleOutputs that it may fail to set.
  llvm::SmallBitVector unproved;

  static CallSummary worst() {
    return {.isUnknown = true, .readsUnset = true, .leavesUnset = true};
  }
  bool sets(size_t output) const {
    return !isUnknown && (output >= unproved.size() || !unproved[output]);
  }
  bool keepsExtents(const core::Expr &conjunct) const {
    return !isUnknown && shortening.count(&conjunct) == 0;
  }
  bool operator==(const CallSummary &) const = default;
};

/// One run of a body that finds its summary. It proves no other obligation, since the function's
/// own proof does.
struct SummaryRun {
  const UnsetInputs &unsetInputs;
  /// The induction hypothesis, for the function's calls of itself.
  CallSummary assumed;
  CallSummary found;
};

/// Safe to use from several threads.
class Summaries {
public:
  CallSummary of(const core::Function &function, const UnsetInputs &unsetInputs, const Job &job);

private:
  std::mutex mutex_;
  std::map<std::pair<const core::Function *, UnsetInputs>, CallSummary> known_;
};

} // namespace kc::verify
