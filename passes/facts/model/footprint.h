// The bytes that a function may reach through one pointer, in terms of the values at its entry.
#pragma once

#include "ast/support/source.h"
#include "passes/facts/model/prover.h"

#include <array>

namespace kc::facts {

/// Half-open, in bytes from where a source points. Either side may be unknown.
struct Span {
  Term start, end;
};

class Footprint {
  static constexpr size_t roomForEnds = 4;
  static constexpr AnalysisLimit mostEnds{roomForEnds};

public:
  /// An access that ends here, or before, can happen on `path`.
  struct End {
    Term term;
    Path path = nullptr;
  };

  bool empty() const { return count_ == 0 && bounded_; }
  /// No access starts before it. Unknown if there is no such bound.
  Term start() const { return start_; }
  bool bounded() const { return bounded_; }
  /// If it is bounded, no access ends after the largest of these.
  llvm::ArrayRef<End> ends() const { return {ends_.data(), count_}; }
  /// The access that reaches furthest, or the first that has no bound.
  Range reason() const { return reason_; }

  /// Both sides of `span` are known at entry, or unknown.
  void include(Span span, Path path, Range range, Prover &prover);
  /// Drops each end that another one covers.
  void simplify(Prover &prover);
  /// An unknown end of `span` is no limit.
  bool liesWithin(Span span, Prover &prover) const;

private:
  void includeEnd(End end, Range range, Prover &prover);

  Term start_;
  std::array<End, roomForEnds> ends_;
  uint8_t count_ = 0;
  bool bounded_ = true;
  Range reason_;
};

} // namespace kc::facts
