// Translates a callee's summary into the caller's sources and terms, at one call. It reads the
// caller's memory, so everything must be translated before any effect of the call is applied.
#pragma once

#include "passes/facts/walk/walk.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace kc::facts {

/// The bytes of its source that a call may reach through one way.
struct Reach {
  Term start;
  llvm::SmallVector<Term, 2> ends;
  /// Counted from the pointer; certainly needed if positive.
  Term demanded;
  Sources stored;
  /// RecursiveFootprints accounts for it.
  bool isDeferred = false;
};

class Binding {
public:
  /// In a recursive call the callee's summary is still growing. Only the parts that
  /// summarySignature covers are used then, and every term is unknown.
  Binding(Walk &walk, const core::Expr &call, const FunctionFacts &callee,
          llvm::ArrayRef<Value> arguments, bool isRecursive);

  /// What the callee's way points to.
  const Value &pointer(const Source &way) const { return pointers_[way.way]; }
  /// The same for any source of the callee.
  Value start(const Source &source);
  Term term(Term term);
  Value value(const Value &value);
  Sources sources(Sources sources);

private:
  Value bind(const Source &way);
  Value valueIn(const Source &holder, int64_t position, const core::Type &type);
  Term atom(const Atom &atom);
  Source &fresh(const Source &source);
  Window *windowAt(Term base, const Window &window);
  Value pointerInto(const Source &source, const Value &value);

  Walk &walk_;
  const core::Expr &call_;
  llvm::ArrayRef<Value> arguments_;
  bool isRecursive_;
  llvm::SmallVector<Value, 6> pointers_;
  llvm::SmallDenseMap<const Atom *, Term, 4> atoms_;
  llvm::SmallPtrSet<const Source *, 4> fresh_;
};

/// Equal for two summaries of a function if a recursive call cannot tell them apart.
void summarySignature(const FunctionFacts &summary, llvm::SmallVectorImpl<uint64_t> &signature);

/// No access through the way is before its pointer.
inline bool startsAtPointer(const Source &way) {
  return !way.footprint || way.footprint->empty() || way.footprint->start().interval().low >= 0;
}

} // namespace kc::facts
