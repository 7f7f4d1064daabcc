// What a contract says about pointers, read from the lists of ast/core/contract.h. The verifier
// proves those same lists at each call, and that the body keeps within its stated extents.
#pragma once

#include "passes/facts/walk/field_watcher.h"

#include <functional>

namespace kc::facts {

class ContractReader {
public:
  using Evaluate = std::function<Value(const core::Expr *)>;
  ContractReader(Walk &walk, FieldWatcher &fields, Evaluate evaluate)
      : walk_(walk), fields_(fields), evaluate_(std::move(evaluate)) {}

  /// At the start of a walk. Gives the arguments their windows, promises and permissions.
  void read();
  /// An invariant, or the formula of an `assume`.
  void assume(const core::Expr *formula);
  /// What an `assume` says to exist. An invariant is proved, so it adds nothing.
  void assumeExtents(const core::Expr *formula);

  // After the last walk, in this order.
  void keepCoveredPromises();
  void demandStatedExtents();
  void applyToResult(Value &result);

  /// The largest extent that the contract states of a source.
  struct Stated {
    Source *source;
    const core::StatedExtent *extent = nullptr;
    /// Other clauses may give it more elements.
    bool isAmbiguous = false;
  };
  const Stated *findStated(const Source &source) const;
  llvm::ArrayRef<Promise> promises() const { return promises_; }
  /// Null unless the result is a pointer and there are postconditions.
  const Source *promisedResult() const { return promisedResult_; }
  bool resultIsFresh() const { return resultIsFresh_; }

private:
  Source *entrySource(const core::Expr *path);
  void assumePrecondition(const core::Expr *formula);
  void readResultContract();
  void readExtensions();
  void forgetPromises();
  Stated &statedOf(Source &source);
  void stateExtent(Source &source, const core::StatedExtent &extent, Term count);
  void cancelExtents(const core::UnstatedExtent &unstated);
  void readSeparation(const core::Separation &separation);
  std::optional<Location> location(const core::Expr *expr);
  void keepFreshSources(Value &result);

  Walk &walk_;
  FieldWatcher &fields_;
  Evaluate evaluate_;
  std::vector<Stated> stated_;
  std::vector<Promise> promises_;
  /// Carries what the postconditions state of the result, and stands for `fresh` memory of C's.
  Source *promisedResult_ = nullptr;
  bool resultIsFresh_ = false;
};

} // namespace kc::facts
