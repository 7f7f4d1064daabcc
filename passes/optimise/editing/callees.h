// What the transformations ask of a function that is called: whether it is straight-line code, how
// large it is with all that it calls, and in which files its body could stand.
#pragma once

#include "ast/core/program.h"

#include <optional>
#include <vector>

namespace kc::optimisation {

/// Measures each function when it is first asked about, so it must be asked before a call in that
/// function is redirected.
class Callees {
public:
  explicit Callees(const core::Program &program) : entries_(program.functions.size()) {}

  /// 0 unless it has a body with no loop, allocation or abort, and calls only such functions, pure
  /// externals and the runtime's loads and stores.
  uint32_t sizeOf(const core::Function &function) { return entryOf(function).size; }

  /// Whether it is small, and a copy in the caller's file would need no other file to show more.
  bool canRepeatIn(const core::Function &callee, const core::Function &caller);

  /// Whether it is also exported arithmetic on words, which costs less than its call.
  bool needsClone(const core::Function &callee, const core::Function &caller);

  /// Whether the call will leave no trace in the machine code of a loop.
  bool isInlined(const core::Expr &call, const core::Function &caller);

private:
  struct Entry {
    bool isMeasured = false;
    bool isRepeatable = true;
    /// It has no branch, and nothing but scalars and pointers to them.
    bool isArithmetic = true;
    uint32_t size = 0;
    /// The one file that can see all that it mentions. Empty if every file can.
    Symbol home;
  };
  class Survey;

  Entry entryOf(const core::Function &function);

  std::vector<Entry> entries_;
  unsigned depth_ = 0;
};

/// Whether every caller's C has the function's body, and no linker may replace it.
inline bool isSeenByCallers(const core::Function &function) {
  return !function.isExported() || function.placement.staticHeader;
}

/// The bytes that a call reads or writes, if it is one of the runtime's loads and stores.
std::optional<int64_t> wordWidth(const core::Expr &call);

/// It touches no memory of its caller's, and returns.
bool isPureCall(const core::Expr &call);

} // namespace kc::optimisation
