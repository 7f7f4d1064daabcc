#include "passes/typing/unify.h"

#include "ast/support/limits.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>

namespace kc::typing {
namespace {

std::optional<Bound> meet(Bound a, Bound b) {
  if (a > b)
    std::swap(a, b);
  const bool narrows = a <= Bound::Unstated || (a == Bound::Number && b != Bound::Nullable);
  return narrows || a == b ? std::optional(b) : std::nullopt;
}

class Unifier {
public:
  explicit Unifier(bool anyAgrees) : anyAgrees_(anyAgrees) {}

  bool exhausted() const { return steps_ > limits::typeSize; }

  bool unify(Term *a, Term *b) {
    a = resolved(a);
    b = resolved(b);
    if (a == b)
      return true;
    if (++steps_ > limits::typeSize)
      return false;
    if (b->kind == TermKind::Unknown)
      std::swap(a, b);
    if (a->kind == TermKind::Unknown)
      return solve(a, b);
    const auto either = [&](TermKind kind) { return a->kind == kind || b->kind == kind; };
    if (either(TermKind::Error) || (anyAgrees_ && either(TermKind::Any)))
      return true;
    return a->kind == b->kind && a->scalar == b->scalar && a->pointer == b->pointer &&
           a->number == b->number && a->entity == b->entity &&
           std::ranges::equal(a->arguments, b->arguments,
                              [&](Term *x, Term *y) { return unify(x, y); });
  }

private:
  bool solve(Term *unknown, Term *value) {
    // Something more telling than `any` may yet come.
    if (anyAgrees_ && value->kind == TermKind::Any) {
      constrain(unknown, Bound::Unstated);
      return true;
    }
    // A formula may show that a value of the code is an integer. The code decides which.
    if (unknown->isOfCode && value->is(Scalar::Int))
      return constrain(unknown, Bound::Integer);
    if (!constrain(value, unknown->bound) || !canBePartOf(unknown, value))
      return false;
    if (value->kind == TermKind::Unknown)
      value->standsForAny |= unknown->standsForAny;
    unknown->solution = value;
    return true;
  }

  /// The occurs check. It also keeps `int` out of every part of a type of the code.
  bool canBePartOf(const Term *unknown, Term *term) {
    term = resolved(term);
    if (term == unknown || ++steps_ > limits::typeSize ||
        (unknown->isOfCode && term->is(Scalar::Int)))
      return false;
    if (term->kind == TermKind::Unknown)
      term->isOfCode |= unknown->isOfCode;
    return llvm::all_of(term->arguments, [&](Term *part) { return canBePartOf(unknown, part); });
  }

  bool anyAgrees_;
  unsigned steps_ = 0;
};

} // namespace

Agreement unify(Term *a, Term *b, bool anyAgrees) {
  Unifier unifier(anyAgrees);
  if (unifier.unify(a, b))
    return Agreement::Agree;
  return unifier.exhausted() ? Agreement::TooLarge : Agreement::Differ;
}

bool constrain(Term *term, Bound bound) {
  term = resolved(term);
  if (term->kind == TermKind::Unknown) {
    const std::optional<Bound> both = meet(term->bound, bound);
    term->bound = both.value_or(term->bound);
    return both.has_value();
  }
  if (term->kind == TermKind::Error)
    return true;
  const bool floating = term->kind == TermKind::Scalar && isFloat(term->scalar);
  switch (bound) {
  case Bound::Number: return term->isInteger() || floating;
  case Bound::Integer: return term->isInteger();
  case Bound::Float: return floating;
  case Bound::Nullable:
    return term->kind == TermKind::Pointer || term->kind == TermKind::Function ||
           term->kind == TermKind::String || term->kind == TermKind::Any;
  default: return true;
  }
}

} // namespace kc::typing
