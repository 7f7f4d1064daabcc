#include "verify/logic/path.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::verify {
namespace {

// The quick reasoning gives up at these limits, and leaves the claim to the solver.
constexpr AnalysisLimit formulaDepth{3};
constexpr AnalysisLimit widestFormula{24};
constexpr AnalysisLimit chainLength{3};
constexpr AnalysisLimit chainSteps{48};
constexpr AnalysisLimit rangeDepth{40};
constexpr AnalysisLimit recentFacts{16};

/// `1 - sum`, which is at most zero exactly when `sum` is not.
Linear complement(Term sum) {
  Linear result(sum);
  result.scale(-1);
  result.constant = result.constant + 1;
  return result;
}

Linear negated(Term sum) {
  Linear result(sum);
  result.scale(-1);
  return result;
}

} // namespace

void Path::assume(Term fact) {
  if (fact->isTrue())
    return;
  facts_.push_back(fact);
  learn(fact);
}

void Path::branch(Term condition) {
  if (!condition->isTrue())
    branches_.push_back(condition);
  assume(condition);
}

void Path::learn(Term fact) {
  if (fact->isTrue() || isKnown(fact) || impossible_)
    return;
  if (fact->isFalse() || isKnown(terms_->negation(fact))) {
    impossible_ = true;
    changes_.emplace_back(Table::Impossible, nullptr);
    return;
  }
  literals_.insert(fact);
  changes_.emplace_back(Table::Literal, fact);
  learnLiteral(fact);
  for (const Term denied : clauses_.lookup(fact))
    propagate(denied);
}

void Path::learnLiteral(Term literal) {
  const bool holds = literal->op != Op::Not;
  const Term atom = holds ? literal : (*literal)[0];
  if (atom->op == Op::AtMostZero) {
    learnInequality(holds ? Linear((*atom)[0]) : complement((*atom)[0]));
  } else if (atom->op == Op::IsZero && holds) {
    learnEquation(Linear((*atom)[0]));
    learnInequality(Linear((*atom)[0]));
    learnInequality(negated((*atom)[0]));
  } else if (atom->op == Op::IsZero) {
    if (provesAtMostZero(negated((*atom)[0])))
      learnInequality(complement((*atom)[0]));
    else if (provesAtMostZero(Linear((*atom)[0])))
      learnInequality(Linear(terms_->add((*atom)[0], 1)));
  } else if (atom->op == Op::And && holds) {
    for (const Term conjunct : atom->arguments)
      learn(conjunct);
  } else if (atom->op == Op::And) {
    for (const Term conjunct : atom->arguments) {
      clauses_[conjunct].push_back(atom);
      changes_.emplace_back(Table::Clause, conjunct);
    }
    propagate(atom);
  }
}

/// Where all but one conjunct of a false conjunction hold, the last does not.
void Path::propagate(Term denied) {
  TermList open;
  for (const Term conjunct : denied->arguments)
    if (!isKnown(conjunct))
      open.push_back(conjunct);
  if (open.size() <= 1)
    learn(terms_->negation(terms_->all(open)));
}

void Path::learnInequality(const Linear &atMostZero) {
  for (const Linear::Part &part : atMostZero.parts) {
    inequalities_[part.atom].push_back(atMostZero);
    changes_.emplace_back(Table::Inequality, part.atom);
  }
}

void Path::learnEquation(const Linear &zero) {
  for (const auto &[atom, coefficient] : zero.parts) {
    if (atom->op != Op::Apply || coefficient.magnitude() != 1 || equations_.count(atom))
      continue;
    Linear rest(atom);
    rest.add(zero, -coefficient);
    // Replacing only by older terms cannot go round in a circle.
    const Term older = terms_->sum(rest);
    if (older->newest < atom->newest && older->freeVariables == 0) {
      equations_[atom] = older;
      changes_.emplace_back(Table::Equation, atom);
    }
  }
}

void Path::rewind(const Mark &mark) {
  facts_.resize(mark.facts);
  branches_.resize(mark.branches);
  for (; changes_.size() > mark.changes; changes_.pop_back()) {
    const auto [table, key] = changes_.back();
    switch (table) {
    case Table::Literal: literals_.erase(key); break;
    case Table::Inequality: inequalities_[key].pop_back(); break;
    case Table::Clause: clauses_[key].pop_back(); break;
    case Table::Equation: equations_.erase(key); break;
    case Table::Impossible: impossible_ = false; break;
    }
  }
}

llvm::ArrayRef<Term> Path::factsSince(const Mark &mark) const {
  return llvm::ArrayRef<Term>(facts_).drop_front(mark.facts);
}

Term Path::branchesSince(const Mark &mark) const {
  return terms_->all(llvm::ArrayRef<Term>(branches_).drop_front(mark.branches));
}

bool Path::proves(Term claim) { return impossible_ || provesWithin(claim, formulaDepth); }

Term Path::decide(Term condition) {
  if (condition->isConstant())
    return condition;
  if (refutes(condition))
    return terms_->boolean(false);
  return proves(condition) ? terms_->boolean(true) : condition;
}

bool Path::provesWithin(Term claim, unsigned depth) {
  if (claim->isConstant())
    return claim->isTrue();
  if (isKnown(claim))
    return true;
  const bool holds = claim->op != Op::Not;
  const Term atom = holds ? claim : (*claim)[0];
  switch (atom->op) {
  case Op::AtMostZero: return provesAtMostZero(holds ? Linear((*atom)[0]) : complement((*atom)[0]));
  case Op::IsZero:
    if (holds)
      return provesAtMostZero(Linear((*atom)[0])) && provesAtMostZero(negated((*atom)[0]));
    return provesAtMostZero(complement((*atom)[0])) ||
           provesAtMostZero(Linear(terms_->add((*atom)[0], 1)));
  case Op::And:
    if (holds)
      return llvm::all_of(atom->arguments, [&](Term each) { return provesWithin(each, depth); });
    return depth > 0 && atom->arguments.size() <= widestFormula &&
           refutesConjunction(atom, depth - 1);
  case Op::Forall: return holds && provesWithin(terms_->atMost((*atom)[2], (*atom)[1]), depth);
  default: return false;
  }
}

/// Assumes the conjuncts in turn, and looks for one that is false, or for a known false conjunction
/// that they make true. The latter is how two accesses are seen to lie in disjoint ranges.
bool Path::refutesConjunction(Term conjunction, unsigned depth) {
  const Hypothesis scope(*this);
  for (const Term conjunct : conjunction->arguments) {
    if (provesWithin(terms_->negation(conjunct), depth))
      return true;
    learn(conjunct);
    if (impossible_)
      return true;
  }
  for (const Term conjunct : conjunction->arguments) {
    const TermList denied = clauses_.lookup(conjunct);
    for (const Term each : llvm::ArrayRef<Term>(denied).take_back(recentFacts))
      if (provesWithin(each, 0))
        return true;
  }
  return false;
}

bool Path::provesAtMostZero(const Linear &goal) {
  Ranges ranges;
  unsigned steps = chainSteps;
  for (unsigned length = 0; length <= chainLength; ++length)
    if (search(goal, length, steps, ranges))
      return true;
  return false;
}

llvm::SmallVector<Linear, 4> Path::inequalitiesOn(Term atom) const {
  llvm::SmallVector<Linear, 4> found;
  if (const auto known = inequalities_.find(atom); known != inequalities_.end())
    for (const Linear &each :
         llvm::reverse(llvm::ArrayRef<Linear>(known->second).take_back(recentFacts)))
      if (each.parts.size() > 1)
        found.push_back(each);
  const bool divides = atom->op == Op::Quotient || atom->op == Op::Modulo;
  if (divides && (*atom)[1]->isConstant() && (*atom)[1]->number > 0 &&
      (atom->op == Op::Quotient || (*atom)[0]->range.atLeast(0))) {
    // c * (x / c) <= x, and x % c <= x.
    Linear &below = found.emplace_back(negated((*atom)[0]));
    below.add(Linear(atom), atom->op == Op::Quotient ? (*atom)[1]->number : 1);
  }
  return found;
}

/// Cancels one atom of the goal against a known inequality, until intervals show what is left.
bool Path::search(const Linear &goal, unsigned depth, unsigned &steps, Ranges &ranges) {
  terms_->countStep();
  if (depth == 0) {
    Interval total{goal.constant, goal.constant};
    for (const Linear::Part &part : goal.parts)
      total = total + rangeOf(part.atom, ranges, rangeDepth).scaled(part.coefficient);
    return total.atMost(0);
  }
  for (const Linear::Part &part : llvm::reverse(goal.parts))
    for (const Linear &fact : inequalitiesOn(part.atom)) {
      const Number factor = fact.coefficientOf(part.atom);
      if ((factor < 0) != (part.coefficient < 0))
        continue;
      if (steps == 0)
        return false;
      --steps;
      // Among integers, k * goal < k is enough.
      Linear rest = goal;
      rest.scale(factor.magnitude());
      rest.constant = rest.constant - factor.magnitude() + 1;
      rest.add(fact, -part.coefficient.magnitude());
      if (search(rest, depth - 1, steps, ranges))
        return true;
    }
  return false;
}

Interval Path::rangeOf(Term term) {
  Ranges ranges;
  return rangeOf(term, ranges, rangeDepth);
}

Interval Path::rangeOf(Term term, Ranges &ranges, unsigned depth) {
  if (depth == 0 || term->isConstant())
    return term->range;
  terms_->countStep();
  if (const auto found = ranges.find(term); found != ranges.end())
    return found->second;
  Interval range = rangeFrom(*term, [&](Term part) { return rangeOf(part, ranges, depth - 1); });
  if (const auto known = inequalities_.find(term); known != inequalities_.end())
    for (const Linear &fact : known->second) {
      if (fact.parts.size() != 1)
        continue;
      const Number &factor = fact.parts[0].coefficient;
      const Number limit = -fact.constant / factor.magnitude();
      range = range.intersection(factor > 0 ? Interval{std::nullopt, limit}
                                            : Interval{-limit, std::nullopt});
    }
  return ranges[term] = range;
}

Term Path::resolve(Term term) {
  switch (term->op) {
  case Op::Apply: {
    const Term older = equations_.lookup(term);
    return older ? resolve(older) : term;
  }
  case Op::Choice: {
    const Term condition = decide((*term)[0]);
    return condition->isConstant() ? resolve((*term)[condition->isTrue() ? 1 : 2]) : term;
  }
  case Op::Sum: {
    Linear total(terms_->number(term->number));
    for (size_t i = 0; i < term->arguments.size(); ++i)
      total.add(Linear(resolve((*term)[i])), term->coefficients[i]);
    return terms_->sum(total);
  }
  default: return term;
  }
}

} // namespace kc::verify
