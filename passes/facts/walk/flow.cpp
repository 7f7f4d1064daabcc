#include "passes/facts/walk/flow.h"

namespace kc::facts {

using namespace core;

Term Iterations::atExtreme(Term term, Algebra &algebra) const {
  if (!term.known() || term.isConstant() || &term.newest() != index)
    return term;
  const auto [factor, rest] = algebra.split(term);
  if (!factor.isConstant() && &factor.newest() == index)
    return {};
  return algebra.add(algebra.multiply(factor, factor.interval().low >= 0 ? last : first), rest);
}

void Flow::beginWalk(const Function &function) {
  locals_.reset(function.locals.size());
  statuses_.reset(0);
  path = nullptr;
  iterations = nullptr;
  reachable = true;
  allocationFailed = mayBeRuledOut = false;
  decisions = 0;
}

void Flow::setStatus(const Source &source, const Status &status) {
  const Status copy = status;
  this->status(source);
  statuses_.set(source.index, copy, forks_ != 0);
}

void Flow::setLife(const Source &source, Life life, Range end) {
  const Status &old = status(source);
  setStatus(source, {life, end, old.reached, old.isNotNull, decisions});
}

void Flow::assume(const Value &condition, bool holds) {
  if (condition.number.is(holds ? 0 : 1))
    reachable = false;
  decisions += condition.number.isConstant() ? 0 : 1;
  assume(condition.test, holds, 0);
}

bool Flow::isNotNull(const Value &pointer) {
  const Source *object = pointer.object();
  if (!object)
    return false;
  if (object->isArgument() && object->certainlyValid && atMost(1, object->window->span.end))
    return true;
  return status(*object).isNotNull || object->kind == Origin::Kind::Stack ||
         object->kind == Origin::Kind::Static || (object->global && object->window);
}

void Flow::setNotNull(const Source &object) {
  Status known = status(object);
  if (!std::exchange(known.isNotNull, true))
    setStatus(object, known);
}

void Flow::assume(const Test *test, bool holds, unsigned depth) {
  // Tests are shared through `bool` locals, so there may be exponentially many ways down.
  constexpr AnalysisLimit deepest{8};
  if (!test || depth > deepest)
    return;
  switch (test->kind) {
  case Test::Kind::NonNegative:
    return assumeNonNegative(holds ? test->term : algebra_.subtract(-1, test->term));
  case Test::Kind::Zero:
    for (const int sign : {1, -1}) {
      const Term side = algebra_.scale(test->term, sign);
      if (holds)
        assumeNonNegative(side);
      else if (atMost(0, side))
        return assumeNonNegative(algebra_.add(side, -1));
    }
    return;
  case Test::Kind::Null: return assumeNull(*test->source, holds);
  case Test::Kind::Not: return assume(test->left, !holds, depth);
  case Test::Kind::And:
    if (holds) {
      assume(test->left, true, depth + 1);
      assume(test->right, true, depth + 1);
    }
    return;
  }
}

bool Flow::runsInAll(const Iterations &range) const {
  for (const Iterations *loop = iterations; loop; loop = loop->outer)
    if (loop->index == range.index)
      return loop->first.sameAs(range.first) && loop->last.sameAs(range.last);
  return false;
}

void Flow::assumeNull(Source &source, bool isNull) {
  if (source.replaces && !status(*source.replaces).isDead())
    setLife(*source.replaces, isNull ? Life::Live : Life::Freed, source.range);
  if (isNull) {
    setLife(source, Life::Absent);
    allocationFailed |= source.kind == Origin::Kind::Heap;
  } else {
    setNotNull(source);
  }
}

/// The iterations in which a condition such as `i < 16` has that value. Null for any other
/// condition.
const Iterations *Flow::narrow(const Iterations *loop, const Value &condition, bool holds) {
  if (!loop || condition.number.is(holds ? 1 : 0))
    return loop;
  const Test *test = condition.test;
  if (!test || test->kind != Test::Kind::NonNegative || !loop->first.isConstant() ||
      !loop->last.isConstant())
    return nullptr;
  const Term term = holds ? test->term : algebra_.subtract(-1, test->term);
  const Term index = loop->index->term();
  const Term lowest = algebra_.subtract(index, term);
  const Term highest = algebra_.add(index, term);
  Iterations narrowed = *loop;
  if (lowest.isConstant())
    narrowed.first = std::max(loop->first.constant(), lowest.constant());
  else if (highest.isConstant())
    narrowed.last = std::min(loop->last.constant(), highest.constant());
  else
    return nullptr;
  return narrowed.first.constant() <= narrowed.last.constant() ? arena_.make<Iterations>(narrowed)
                                                               : nullptr;
}

Value Flow::join(const On<Value> &a, const On<Value> &b) {
  Value both = pointsTo_.join(a.known, b.known);
  // The two choices may depend on each other, so that some source is never taken.
  both.vague |= a.known.sources != b.known.sources &&
                (mayBeRuledOut || std::max(a.known.sources.size(), b.known.sources.size()) > 1);
  const Term x = a.known.number;
  const Term y = b.known.number;
  if (both.number.known() || !x.known() || !y.known())
    return both;
  const auto isShared = [&](Term term) {
    return term.isConstant() || term.newest().age <= sharedAge_;
  };
  // As in `if x < y then x else y`.
  const bool mayBeLeast =
      both.sources.empty() && sharedAge_ != 0 && !(x.isConstant() && y.isConstant());
  const bool isBelowX = mayBeLeast && isShared(x) && prover_.atMost(y, x, b.path);
  const bool isBelowY = mayBeLeast && isShared(y) && prover_.atMost(x, y, a.path);
  both.number = isBelowX && isBelowY ? algebra_.minimum(x, y) : algebra_.either(x, y);
  if (isBelowX != isBelowY)
    assumeNonNegative(algebra_.subtract(isBelowX ? x : y, both.number));
  return both;
}

Status Flow::join(const On<Status> &a, const On<Status> &b) {
  Status both = a.known.life == Life::Absent ? b.known : a.known;
  if (both.life != b.known.life && b.known.life != Life::Absent)
    both.life = Life::Unknown;
  both.isNotNull = a.known.isNotNull && b.known.isNotNull;
  const Term x = a.known.reached;
  const Term y = b.known.reached;
  const auto holdsOn = [&](Term reached, const On<Status> &other) {
    // What every call needs is computed with no guard, in a header or a run-time check.
    const auto mayDivideByZero = [&](const Atom &atom) {
      return atom.kind == Atom::Kind::Quotient && !prover_.positive(atom.divisor(), other.path);
    };
    return (prover_.atMost(reached, other.known.reached, other.path) ||
            prover_.atMost(reached, 0, other.path)) &&
           !anyAtom(reached, mayDivideByZero);
  };
  if (x.sameAs(y))
    both.reached = x;
  else if (x.atEntry() && !x.is(0) && holdsOn(x, b))
    both.reached =
        y.atEntry() && !y.isConstant() && holdsOn(y, a) && prover_.atMost(x, y, nullptr) ? y : x;
  else
    both.reached = y.atEntry() && holdsOn(y, a) ? y : 0;
  return both;
}

Fork::Fork(Flow &flow)
    : flow_(flow), start_(here()), iterations_(flow.iterations), restIterations_(flow.iterations),
      firstLocalChange_(flow.locals_.changes.size()),
      firstStatusChange_(flow.statuses_.changes.size()), newestAtom_(flow.algebra_.newestAge()) {
  ++flow.forks_;
  flow.iterations = nullptr;
}

Fork::Point Fork::here() const {
  return {flow_.locals_.trail.size(), flow_.statuses_.trail.size(), flow_.path, flow_.reachable,
          flow_.allocationFailed,     flow_.mayBeRuledOut,          {}};
}

void Fork::returnTo(const Point &point) {
  flow_.locals_.undo(point.locals);
  flow_.statuses_.undo(point.statuses);
  flow_.path = point.path;
  flow_.reachable = point.reachable;
  flow_.allocationFailed = point.allocationFailed;
  flow_.mayBeRuledOut = point.mayBeRuledOut;
}

Fork::Point Fork::enterBranch(const Value &condition) {
  Point before = here();
  before.region = flow_.memory_.openRegion();
  flow_.assume(condition, true);
  flow_.iterations = flow_.narrow(restIterations_, condition, true);
  branchIsTaken_ = flow_.reachable;
  return before;
}

void Fork::leaveBranch(const Point &before) {
  flow_.memory_.closeRegion(before.region);
  if (flow_.reachable) {
    const auto outcome = static_cast<uint32_t>(outcomes_.size());
    flow_.locals_.saveChanges(start_.locals, outcome);
    flow_.statuses_.saveChanges(start_.statuses, outcome);
    outcomes_.push_back({flow_.path, flow_.allocationFailed, flow_.mayBeRuledOut, before.region});
  } else {
    pathLeft_ |= branchIsTaken_;
    // What follows the fork does not follow this branch.
    flow_.decisions += branchIsTaken_ ? 1 : 0;
  }
  flow_.iterations = nullptr;
  returnTo(before);
}

void Fork::join() {
  returnTo(start_);
  if (rest_)
    flow_.memory_.closeRegion(*rest_);
  --flow_.forks_;
  flow_.sharedAge_ = outcomes_.size() <= 3 ? newestAtom_ : 0;
  flow_.reachable = !outcomes_.empty();
  flow_.iterations = pathLeft_ ? nullptr : iterations_;
  if (outcomes_.size() == 1) {
    flow_.path = outcomes_[0].path;
    flow_.allocationFailed = outcomes_[0].allocationFailed;
    flow_.memory_.adoptRegion(outcomes_[0].region);
  }
  const auto isInDoubt = [](const Outcome &outcome) { return outcome.mayBeRuledOut; };
  flow_.mayBeRuledOut |= llvm::any_of(outcomes_, isInDoubt);
  joinChanges(flow_.locals_, firstLocalChange_);
  joinChanges(flow_.statuses_, firstStatusChange_);
  // Every call may have taken a branch that does not get here.
  flow_.mayBeRuledOut = start_.mayBeRuledOut || ((pathLeft_ || outcomes_.size() == 1) &&
                                                 llvm::all_of(outcomes_, isInDoubt));
}

template <typename T>
void Fork::joinChanges(Versioned<T> &versioned, size_t firstChange) {
  using Change = typename Versioned<T>::Change;
  const auto keyOf = [](const Change &change) { return std::pair(change.slot, change.outcome); };
  const auto first = versioned.changes.begin() + static_cast<ptrdiff_t>(firstChange);
  std::sort(first, versioned.changes.end(),
            [&](const Change &a, const Change &b) { return keyOf(a) < keyOf(b); });
  const auto last =
      std::unique(first, versioned.changes.end(),
                  [&](const Change &a, const Change &b) { return keyOf(a) == keyOf(b); });

  for (auto change = first; change != last;) {
    const uint32_t slot = change->slot;
    Flow::On<T> joined{change->value, outcomes_[change->outcome].path};
    const auto add = [&](const Flow::On<T> &other) {
      joined = {flow_.join(joined, other), commonPath(joined.path, other.path)};
    };
    size_t count = 1;
    size_t firstUnchanged = change->outcome == 0 ? 1 : 0;
    for (++change; change != last && change->slot == slot; ++change, ++count) {
      add({change->value, outcomes_[change->outcome].path});
      firstUnchanged += change->outcome == firstUnchanged ? 1 : 0;
    }
    if (count < outcomes_.size())
      add({versioned.values[slot],
           count + 1 == outcomes_.size() ? outcomes_[firstUnchanged].path : start_.path});
    versioned.set(slot, joined.known, flow_.forks_ != 0);
  }
  versioned.changes.resize(firstChange);
}

} // namespace kc::facts
