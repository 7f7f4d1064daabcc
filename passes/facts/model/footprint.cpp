#include "passes/facts/model/footprint.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::facts {

void Footprint::include(Span span, Path path, Range range, Prover &prover) {
  if (empty() || (start_.known() && !prover.atMost(start_, span.start, path))) {
    // The new start must also bound the accesses on other paths.
    if (empty() || prover.atMost(span.start, start_, nullptr))
      start_ = span.start;
    else
      start_ =
          prover.nonNegative(start_, nullptr) && prover.nonNegative(span.start, path) ? 0 : Term();
    if (!start_.isConstant() && !prover.nonNegative(start_, nullptr) && empty() &&
        prover.nonNegative(start_, path))
      start_ = 0;
  }
  if (bounded_)
    includeEnd({span.end, path}, range, prover);
}

void Footprint::includeEnd(End end, Range range, Prover &prover) {
  const llvm::MutableArrayRef<End> known(ends_.data(), count_);
  // An end's path must hold at each access that it stands for, so it is kept apart from an end
  // with another path while there is room.
  for (End &old : known) {
    const Path common = old.path == end.path ? old.path : commonPath(old.path, end.path);
    if ((common == old.path || old.term.sameAs(end.term) || count_ == mostEnds) &&
        prover.atMost(end.term, old.term, end.path)) {
      old.path = common;
      return;
    }
  }
  const End *kept = std::remove_if(known.begin(), known.end(), [&](const End &old) {
    if (!prover.atMost(old.term, end.term, old.path))
      return false;
    end.path = commonPath(old.path, end.path);
    return true;
  });
  count_ = static_cast<uint8_t>(kept - known.begin());
  reason_ = range;
  bounded_ = end.term.known() && count_ < mostEnds;
  if (bounded_)
    ends_[count_++] = end;
}

void Footprint::simplify(Prover &prover) {
  for (size_t i = count_; i-- > 0;)
    for (size_t j = 0; j < count_; ++j)
      if (i != j && prover.atMost(ends_[i].term, ends_[j].term, ends_[i].path)) {
        ends_[j].path = commonPath(ends_[i].path, ends_[j].path);
        ends_[i] = ends_[--count_];
        break;
      }
}

bool Footprint::liesWithin(Span span, Prover &prover) const {
  if (empty())
    return true;
  if (!prover.atMost(span.start, start_, nullptr))
    return false;
  return !span.end.known() || (bounded_ && llvm::all_of(ends(), [&](const End &end) {
                                 return prover.atMost(end.term, span.end, end.path);
                               }));
}

} // namespace kc::facts
