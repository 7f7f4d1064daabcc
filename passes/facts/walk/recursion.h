// Bounds what a function reaches through a pointer that it passes on to itself. It guesses a bound,
// and proves it by induction on the depth of calls.
#pragma once

#include "passes/facts/walk/walk.h"

namespace kc::facts {

class RecursiveFootprints {
public:
  explicit RecursiveFootprints(Walk &walk) : walk_(walk) {}
  void beginWalk() { steps_.clear(); }

  /// A call of the function to itself passes `pointer` for the parameter `way`. If this returns
  /// true, `finish` will account for what the call reaches through it.
  bool defer(const Source &way, const Value &pointer, llvm::ArrayRef<Value> arguments, Range call);
  /// Once the footprints have all other accesses.
  void finish();

private:
  struct Step {
    Source *source;
    Term offset;
    llvm::ArrayRef<Value> arguments;
    Path path;
    Range call;
  };
  Term findEnd(const Source &source, llvm::ArrayRef<Step> steps);
  bool isKeptBy(const Step &step, Term end);

  Walk &walk_;
  std::vector<Step> steps_;
};

} // namespace kc::facts
