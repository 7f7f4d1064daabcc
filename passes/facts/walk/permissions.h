// Reports the writes and frees that break a `modifies` clause or change immutable memory. These are
// errors, so one that depends on how two conditions agree is left to the verifier.
#pragma once

#include "passes/facts/walk/binding.h"
#include "passes/facts/walk/findings.h"

namespace kc::facts {

class Permissions {
public:
  using Site = Findings::Site;
  Permissions(Walk &walk, Findings &findings) : walk_(walk), findings_(findings) {}

  /// Of the current walk.
  std::vector<Suspicion> suspicions;

  /// A write or a free, which the statement or its callee does with that certainty. It is also
  /// noted in the sources, for the function's own callers.
  void blame(const Value &pointer, bool frees, const Site &site, Certainty certainty);
  /// The same for an argument of a function that may have no summary yet.
  void blameLater(const Value &pointer, core::LocalId parameter, const Site &site);
  /// How certain this call is to make the callee's Source::visibleChange.
  Certainty certaintyAt(const core::Expr &call, const Source &way, const Reach &reach,
                        llvm::ArrayRef<Value> arguments);
  Doubts doubtsOf(const core::Expr *condition);

private:
  /// Whether the condition tests a variant that was built here, or a parameter that a precondition
  /// limits.
  bool mayBeFixed(const core::Expr *condition);
  /// It is immutable, or an argument that the contract does not list.
  bool forbids(const Source &source) const;
  void check(const Source &source, bool frees, const Site &site);
  bool forwardsAnyArguments(const core::Expr &call);

  Walk &walk_;
  Findings &findings_;
};

} // namespace kc::facts
