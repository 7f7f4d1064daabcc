// Sharing, Boolean structure, comparisons and substitution.
#include "verify/logic/term.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace kc::verify {

static bool byId(Term a, Term b) { return a->id < b->id; }

unsigned Terms::ByStructure::getHashValue(Term term) {
  size_t hash = static_cast<size_t>(term->op) + 31 * term->number.hash();
  for (const Term argument : term->arguments)
    hash = hash * 1'000'003 + argument->id;
  for (const Number &coefficient : term->coefficients)
    hash = hash * 1'000'003 + coefficient.hash();
  return static_cast<unsigned>(llvm::hash_combine(hash, term->unknown));
}

bool Terms::ByStructure::isEqual(Term a, Term b) {
  const auto isMarker = [](Term t) { return t == getEmptyKey() || t == getTombstoneKey(); };
  if (isMarker(a) || isMarker(b))
    return a == b;
  return a->op == b->op && a->isBoolean == b->isBoolean && a->unknown == b->unknown &&
         a->number == b->number && a->arguments == b->arguments &&
         a->coefficients == b->coefficients;
}

Term Terms::intern(Node node) {
  countStep();
  if (const auto found = interned_.find(&node); found != interned_.end())
    return *found;
  node.id = static_cast<uint32_t>(nodes_.size());
  if (node.unknown && node.unknown->role != Unknown::Role::Bound)
    node.newest = node.unknown->birth;
  for (const Term argument : node.arguments) {
    node.newest = std::max(node.newest, argument->newest);
    node.freeVariables |= argument->freeVariables;
  }
  if (node.op == Op::Forall)
    node.freeVariables &= ~node[0]->freeVariables;
  if (!node.isBoolean)
    node.range = rangeFrom(node, [](Term argument) { return argument->range; });
  const Term made = &nodes_.emplace_back(std::move(node));
  interned_.insert(made);
  return made;
}

Unknown &Terms::declare(Unknown::Role role, Interval range) {
  const auto index = static_cast<uint32_t>(unknowns_.size() + 1);
  return unknowns_.emplace_back(
      Unknown{.index = index, .birth = tick(), .role = role, .range = std::move(range)});
}

Unknown &Terms::declareBoolean() {
  Unknown &unknown = declare(Unknown::Role::Hidden, {0, 1});
  unknown.isBoolean = true;
  return unknown;
}

Unknown &Terms::declareTimeless(Interval range) {
  Unknown &unknown = declare(Unknown::Role::Hidden, std::move(range));
  unknown.birth = 0;
  return unknown;
}

Term Terms::apply(const Unknown &unknown, llvm::ArrayRef<Term> arguments) {
  return intern({.op = Op::Apply,
                 .isBoolean = unknown.isBoolean,
                 .arguments = {arguments.begin(), arguments.end()},
                 .unknown = &unknown});
}

Term Terms::boundVariable(unsigned depth) {
  while (boundVariables_.size() <= depth)
    boundVariables_.push_back(intern({.op = Op::Apply,
                                      .unknown = &declare(Unknown::Role::Bound, {}),
                                      .freeVariables = uint64_t{1} << boundVariables_.size()}));
  return boundVariables_[depth];
}

Term Terms::number(const Number &value) { return intern({.number = value}); }

Term Terms::predicate(Op op, llvm::ArrayRef<Term> arguments) {
  return intern({.op = op, .isBoolean = true, .arguments = {arguments.begin(), arguments.end()}});
}

Term Terms::negation(Term a) {
  if (a->isConstant())
    return boolean(a->isFalse());
  return a->op == Op::Not ? (*a)[0] : predicate(Op::Not, a);
}

Term Terms::all(llvm::ArrayRef<Term> conjuncts) {
  TermList flat;
  for (const Term conjunct : conjuncts) {
    if (conjunct->isFalse())
      return conjunct;
    if (conjunct->op == Op::And)
      flat.append(conjunct->arguments);
    else if (!conjunct->isTrue())
      flat.push_back(conjunct);
  }
  std::sort(flat.begin(), flat.end(), byId);
  flat.erase(std::unique(flat.begin(), flat.end()), flat.end());
  const auto isPresent = [&](Term t) {
    return std::binary_search(flat.begin(), flat.end(), t, byId);
  };
  for (const Term conjunct : flat) {
    const Term denied = conjunct->op == Op::Not ? (*conjunct)[0] : nullptr;
    if (denied &&
        (denied->op == Op::And ? llvm::all_of(denied->arguments, isPresent) : isPresent(denied)))
      return boolean(false);
  }
  if (flat.empty())
    return boolean(true);
  return flat.size() == 1 ? flat.front() : predicate(Op::And, flat);
}

Term Terms::any(llvm::ArrayRef<Term> disjuncts) {
  TermList denied;
  for (const Term disjunct : disjuncts)
    denied.push_back(negation(disjunct));
  return negation(all(denied));
}

Term Terms::factoredAny(llvm::ArrayRef<Term> disjuncts) {
  const auto conjunctsOf = [](const Term &term) {
    return term->op == Op::And ? llvm::ArrayRef<Term>(term->arguments) : llvm::ArrayRef<Term>(term);
  };
  llvm::DenseMap<Term, size_t> counts;
  for (const Term &disjunct : disjuncts)
    for (const Term conjunct : conjunctsOf(disjunct))
      ++counts[conjunct];
  TermList common, rests;
  for (const Term &disjunct : disjuncts) {
    TermList rest;
    for (const Term conjunct : conjunctsOf(disjunct))
      (counts[conjunct] == disjuncts.size() ? common : rest).push_back(conjunct);
    rests.push_back(all(rest));
  }
  common.push_back(any(rests));
  return all(common);
}

Term Terms::choice(Term condition, Term then, Term otherwise) {
  if (condition->isConstant())
    return condition->isTrue() ? then : otherwise;
  if (condition->op == Op::Not)
    return choice((*condition)[0], otherwise, then);
  if (then->op == Op::Choice && (*then)[0] == condition)
    then = (*then)[1];
  if (otherwise->op == Op::Choice && (*otherwise)[0] == condition)
    otherwise = (*otherwise)[2];
  if (then == otherwise)
    return then;
  if (then->isBoolean)
    return all({implies(condition, then), any({condition, otherwise})});
  return intern({.op = Op::Choice, .arguments = {condition, then, otherwise}});
}

Term Terms::equal(Term a, Term b) {
  if (a == b)
    return boolean(true);
  if (a->isBoolean)
    return choice(a, b, negation(b));
  Linear difference(a);
  difference.add(Linear(b), -1);
  return compare(Op::IsZero, std::move(difference));
}

Term Terms::atMost(Term a, Term b) {
  Linear difference(a);
  difference.add(Linear(b), -1);
  return compare(Op::AtMostZero, std::move(difference));
}

Term Terms::within(Term value, const Interval &range) {
  return all({range.low ? atMost(number(*range.low), value) : boolean(true),
              range.high ? atMost(value, number(*range.high)) : boolean(true)});
}

/// Compares each side of a choice between constants, which leaves only its condition.
Term Terms::compareChoice(Op op, const Linear &difference) {
  const Term atom = difference.parts.front().atom;
  if (difference.parts.size() != 1 || atom->op != Op::Choice || !(*atom)[1]->isConstant() ||
      !(*atom)[2]->isConstant())
    return nullptr;
  const auto side = [&](Term value) {
    return compare(op, Linear(add(value, difference.constant)));
  };
  return choice((*atom)[0], side((*atom)[1]), side((*atom)[2]));
}

/// The normal form has coefficients with no common divisor, of which the first is positive.
Term Terms::compare(Op op, Linear difference) {
  const bool isEquation = op == Op::IsZero;
  if (difference.parts.empty())
    return boolean(isEquation ? difference.constant == 0 : difference.constant <= 0);
  if (difference.parts.front().coefficient < 0) {
    difference.scale(-1);
    if (isEquation)
      return compare(op, std::move(difference));
    difference.constant = difference.constant + 1;
    return negation(compare(op, std::move(difference)));
  }
  const Number divisor = difference.divisor();
  if (isEquation && difference.constant % divisor != 0)
    return boolean(false);
  for (Linear::Part &part : difference.parts)
    part.coefficient = part.coefficient / divisor;
  difference.constant = -(-difference.constant / divisor);

  const Term term = sum(difference);
  if (term->range.atLeast(1) || (isEquation && term->range.atMost(-1)))
    return boolean(false);
  if (!isEquation && term->range.atMost(0))
    return boolean(true);
  const Unknown *only = difference.parts.size() == 1 ? difference.parts[0].atom->unknown : nullptr;
  if (isEquation && only && llvm::is_contained(only->excluded, -difference.constant))
    return boolean(false);
  const Term lifted = compareChoice(op, difference);
  return lifted ? lifted : predicate(op, term);
}

Term Terms::forall(Term variable, Term from, Term to, Term body) {
  const Term isEmpty = atMost(to, from);
  if (isEmpty->isTrue() || (body->freeVariables & variable->freeVariables) == 0)
    return any({isEmpty, body});
  return predicate(Op::Forall, {variable, from, to, body});
}

Term Terms::rebuild(Term original, llvm::ArrayRef<Term> arguments) {
  switch (original->op) {
  case Op::Apply: return apply(*original->unknown, arguments);
  case Op::Sum: {
    Linear total(number(original->number));
    for (size_t i = 0; i < arguments.size(); ++i)
      total.add(Linear(arguments[i]), original->coefficients[i]);
    return sum(total);
  }
  case Op::Product: return multiply(arguments[0], arguments[1]);
  case Op::Quotient: return quotient(arguments[0], arguments[1]);
  case Op::Modulo: return modulo(arguments[0], arguments[1]);
  case Op::BitAnd:
  case Op::BitOr:
  case Op::BitXor: return bitwise(original->op, arguments[0], arguments[1]);
  case Op::Choice: return choice(arguments[0], arguments[1], arguments[2]);
  case Op::Not: return negation(arguments[0]);
  case Op::And: return all(arguments);
  case Op::AtMostZero:
  case Op::IsZero: return compare(original->op, Linear(arguments[0]));
  case Op::Forall: return forall(arguments[0], arguments[1], arguments[2], arguments[3]);
  default: return operation(original->op, arguments, original->number);
  }
}

Term Terms::substitute(Term term, Substitution &replaced) {
  if (const Term known = replaced.lookup(term))
    return known;
  if (term->arguments.empty())
    return term;
  // A quantifier that binds the replaced variable again hides it.
  if (term->op == Op::Forall && replaced.count((*term)[0]))
    return term;
  TermList arguments;
  for (const Term argument : term->arguments)
    arguments.push_back(substitute(argument, replaced));
  const Term result = arguments == term->arguments ? term : rebuild(term, arguments);
  replaced[term] = result;
  return result;
}

Term Terms::instance(Term quantifier, Term value) {
  Substitution replaced{{(*quantifier)[0], value}};
  return substitute((*quantifier)[3], replaced);
}

} // namespace kc::verify
