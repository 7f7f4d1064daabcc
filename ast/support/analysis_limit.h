// How much an analysis or a rewrite follows before it gives the worst answer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace kc {

/// A limit that costs only precision, so the output must be right at any value from 1 up.
/// Real programs rarely reach these limits, so tests lower them all to run the code behind them.
class AnalysisLimit {
public:
  constexpr explicit AnalysisLimit(size_t value) : value_(value) {}
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for its value
  operator size_t() const { return std::min(value_, cap); }

  /// Lowers every limit in the process. Set it only while nothing is being compiled.
  static inline size_t cap = SIZE_MAX;

private:
  size_t value_;
};

} // namespace kc
