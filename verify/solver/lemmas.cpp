#include "verify/solver/lemmas.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace kc::verify {
namespace {

constexpr unsigned eagerGenerations = 2;
constexpr size_t eagerInstances = 150;
constexpr size_t eagerUnfoldings = 400;
constexpr size_t relatedProducts = 16;
constexpr unsigned instancesPerRound = 8;
/// A range this short is instantiated whole, which saves the solver a round for each member.
constexpr unsigned shortRange = 300;
constexpr unsigned scannedRange = 5'000;

} // namespace

void Lemmas::start(Term question) {
  add(question, 0);
  addEagerLemmas();
}

void Lemmas::add(Term formula, unsigned generation) {
  if (formula->isTrue())
    return;
  formulas_.push_back(formula);
  visit(formula, Positive, generation);
}

void Lemmas::visit(Term term, unsigned polarity, unsigned generation) {
  if (term->op != Op::And && term->op != Op::Not && term->op != Op::Forall)
    polarity = Both;
  const unsigned before = polarities_.lookup(term);
  polarity &= ~before;
  if (polarity == 0)
    return;
  polarities_[term] = before | polarity;
  if (term->op == Op::Forall)
    return noteQuantifier(term, polarity, generation);
  const unsigned inner = term->op == Op::Not && polarity != Both ? polarity ^ Both : polarity;
  for (const Term argument : term->arguments)
    visit(argument, inner, generation);
  if (before == 0)
    note(term, generation);
}

void Lemmas::note(Term term, unsigned generation) {
  generations_[term] = generation;
  isBounded_ &= term->isBoolean || term->range.isBounded();
  divides_ |= term->op == Op::Quotient || term->op == Op::Modulo;
  const bool isOperation = isBitwise(term->op) || isFloating(term->op);
  if (!term->isBoolean && (isOperation || term->op == Op::Apply))
    uninterpreted_.push_back(term);
  if (isOperation)
    operations_.push_back(term);
  if (isBitwise(term->op))
    addBitwiseLaws(term);
  if (term->op == Op::Product)
    addProductLaws(term);
  if (term->op != Op::Apply)
    return;
  for (const Term argument : term->arguments)
    isBounded_ = isBounded_ && argument->range.width() <= widestArgument;
  applications_[term->unknown].push_back(term);
  if (term->unknown->definition)
    defined_.push_back(term);
}

void Lemmas::noteQuantifier(Term term, unsigned polarity, unsigned generation) {
  const Term from = (*term)[1];
  const Term to = (*term)[2];
  if ((polarity & Positive) != 0) {
    llvm::DenseSet<Term> seen;
    findTriggers(quantifiers_.emplace_back(Quantifier{term}), (*term)[3], seen);
  }
  if ((polarity & Negative) == 0)
    return;
  const Term witness =
      terms_.apply(terms_.declare(Unknown::Role::Hidden, from->range.hull(to->range)));
  witnesses_.push_back(witness);
  const Term lemma =
      terms_.any({term, terms_.all({terms_.between(from, witness, to),
                                    terms_.negation(terms_.instance(term, witness))})});
  // The lemma's own mention of the quantifier asks for no instances.
  const unsigned known = std::exchange(polarities_[term], Both);
  add(lemma, generation);
  polarities_[term] = known;
}

void Lemmas::findTriggers(Quantifier &quantifier, Term term, llvm::DenseSet<Term> &seen) {
  const uint64_t variable = (*quantifier.term)[0]->freeVariables;
  if ((term->freeVariables & variable) == 0 || !seen.insert(term).second)
    return;
  for (size_t i = 0; i < term->arguments.size(); ++i) {
    if (term->op == Op::Apply && (*term)[i]->freeVariables == variable)
      addTriggers(quantifier, term, i, (*term)[i], 2);
    findTriggers(quantifier, (*term)[i], seen);
  }
}

void Lemmas::addTriggers(Quantifier &quantifier, Term application, size_t position, Term argument,
                         unsigned splits) {
  const Term variable = (*quantifier.term)[0];
  const Linear form(argument);
  const Number step = form.coefficientOf(variable);
  const Term base = terms_.subtract(argument, terms_.scale(variable, step));
  if (step != 0 && base->freeVariables == 0)
    return quantifier.triggers.push_back({application, position, base, step});
  // An index that wraps around or chooses is linear in each of its cases.
  for (const auto &[atom, coefficient] : form.parts) {
    if (splits == 0 || atom->freeVariables == 0 ||
        (atom->op != Op::Choice && atom->op != Op::Modulo))
      continue;
    const TermList cases = atom->op == Op::Choice
                               ? TermList{(*atom)[1], (*atom)[2]}
                               : TermList{(*atom)[0], terms_.subtract((*atom)[0], (*atom)[1])};
    for (const Term each : cases)
      addTriggers(quantifier, application, position,
                  terms_.add(argument, terms_.scale(terms_.subtract(each, atom), coefficient)),
                  splits - 1);
  }
}

void Lemmas::addBitwiseLaws(Term term) {
  Terms &t = terms_;
  const Term a = (*term)[0];
  const Term b = (*term)[1];
  const Term natural = t.all({t.isNatural(a), t.isNatural(b)});
  const Term same = t.equal(a, b);
  TermList laws;
  if (term->op == Op::BitXor)
    laws = {t.equal(same, t.isZero(term))};
  else
    laws = {t.implies(same, t.equal(term, a))};
  for (const auto &[one, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (term->op == Op::BitAnd)
      laws.push_back(t.implies(t.isNatural(one), t.all({t.isNatural(term), t.atMost(term, one)})));
    else
      laws.push_back(t.implies(t.isZero(one), t.equal(term, other)));
    if (term->op == Op::BitOr)
      laws.push_back(t.implies(natural, t.atMost(one, term)));
  }
  laws.push_back(t.implies(natural, t.atMost(term, t.add(a, b))));
  add(t.all(laws), generations_[term]);
}

/// Two products with a common factor compare as their other factors do. With that, most indexing of
/// rows and columns is linear.
void Lemmas::addProductLaws(Term term) {
  Terms &t = terms_;
  products_.push_back(term);
  if (products_.size() > relatedProducts)
    return;
  TermList laws;
  for (const Term other : llvm::ArrayRef<Term>(products_).drop_back())
    for (const size_t mine : {0, 1})
      for (const size_t theirs : {0, 1}) {
        const Term factor = (*term)[mine];
        if (factor != (*other)[theirs])
          continue;
        const Term x = (*term)[1 - mine];
        const Term y = (*other)[1 - theirs];
        laws.push_back(t.implies(t.equal(x, y), t.equal(term, other)));
        laws.push_back(t.implies(t.all({t.isNatural(factor), t.less(x, y)}),
                                 t.atMost(t.add(term, factor), other)));
        laws.push_back(t.implies(t.all({t.isNatural(factor), t.less(y, x)}),
                                 t.atMost(t.add(other, factor), term)));
      }
  add(t.all(laws), generations_[term]);
}

llvm::MapVector<Term, unsigned> Lemmas::candidates(const Quantifier &quantifier, bool likelyOnly) {
  llvm::MapVector<Term, unsigned> found;
  for (const Term witness : witnesses_)
    found.insert({witness, generations_.lookup(witness)});
  for (const Trigger &trigger : quantifier.triggers)
    for (const Term ground : applications_.lookup(trigger.application->unknown)) {
      const Term distance = terms_.subtract((*ground)[trigger.position], trigger.base);
      const Term value = terms_.quotient(terms_.scale(distance, trigger.step < 0 ? -1 : 1),
                                         terms_.number(trigger.step.magnitude()));
      bool isLikely = terms_.scale(value, trigger.step) == distance;
      for (size_t i = 0; i < ground->arguments.size(); ++i)
        isLikely &= (*trigger.application)[i]->freeVariables != 0 ||
                    (*trigger.application)[i] == (*ground)[i];
      if (isLikely || !likelyOnly)
        found.insert({value, generations_.lookup(ground)});
    }
  if (likelyOnly)
    return found;
  found.insert({(*quantifier.term)[1], 0});
  found.insert({terms_.add((*quantifier.term)[2], -1), 0});
  for (const Term witness : witnesses_)
    for (const int step : {-1, 1})
      found.insert({terms_.add(witness, step), eagerGenerations});
  // An `exists` is often met by a variable of the program, such as a loop's index.
  for (const Term term : uninterpreted_)
    if (term->unknown && term->arguments.empty() && term->unknown->role == Unknown::Role::Data)
      found.insert({term, 0});
  return found;
}

bool Lemmas::instantiate(Term quantifier, Term value, unsigned generation) {
  if (!instances_.insert({quantifier, value}).second)
    return false;
  const Term applies =
      terms_.all({quantifier, terms_.between((*quantifier)[1], value, (*quantifier)[2])});
  if (applies->isFalse())
    return false;
  // The lemma's own mention of the quantifier asks for no witness.
  const unsigned known = std::exchange(polarities_[quantifier], Both);
  add(terms_.implies(applies, terms_.instance(quantifier, value)), generation + 1);
  polarities_[quantifier] = known;
  return true;
}

bool Lemmas::unfold(Term application) {
  if (!unfolded_.insert(application).second)
    return false;
  const Definition &definition = *application->unknown->definition;
  Terms::Substitution arguments;
  TermList conditions;
  for (const auto &[parameter, argument] :
       llvm::zip(definition.parameters, application->arguments)) {
    arguments[parameter] = argument;
    // The body was simplified for these ranges, which an argument keeps only on its own path.
    conditions.push_back(terms_.within(argument, parameter->range));
  }
  conditions.push_back(terms_.substitute(definition.guard, arguments));
  // Where the arguments decide whether it recurses, unfolding is just computing.
  const bool computes = terms_.substitute(definition.recurses, arguments)->isConstant();
  add(terms_.implies(terms_.all(conditions),
                     terms_.equal(application, terms_.substitute(definition.body, arguments))),
      generations_.lookup(application) + (computes ? 0 : 1));
  return true;
}

void Lemmas::addEagerLemmas() {
  for (bool added = true; added;) {
    added = false;
    for (size_t i = 0; i < defined_.size() && unfolded_.size() < eagerUnfoldings; ++i)
      if (generations_.lookup(defined_[i]) == 0)
        added |= unfold(defined_[i]);
    for (size_t i = 0; i < quantifiers_.size(); ++i)
      for (const auto &[value, generation] : candidates(quantifiers_[i], true))
        if (generation < eagerGenerations && instances_.size() < eagerInstances)
          added |= instantiate(quantifiers_[i].term, value, generation);
  }
}

bool Lemmas::refineSymbolically(const Solver &solver, Model &model) {
  bool added = false;
  for (const Term application : std::vector(defined_))
    if (!unfolded_.count(application) && model.evaluate(application) != solver.valueOf(application))
      added |= unfold(application);
  for (size_t i = 0, count = quantifiers_.size(); i < count; ++i) {
    const Term quantifier = quantifiers_[i].term;
    const Model::Result from = model.evaluate((*quantifier)[1]);
    const Model::Result to = model.evaluate((*quantifier)[2]);
    if (solver.valueOf(quantifier) == 0 || (from && to && *from >= *to))
      continue;
    unsigned left = instancesPerRound;
    for (const auto &[value, generation] : candidates(quantifiers_[i], false)) {
      const Model::Result at = left > 0 ? model.evaluate(value) : std::nullopt;
      if (at && from && to && *from <= *at && *at < *to && model.evaluateAt(quantifier, *at) != 1 &&
          instantiate(quantifier, value, generation)) {
        added = true;
        --left;
      }
    }
  }
  return added;
}

bool Lemmas::refineConcretely(const Solver &solver, Model &model) {
  bool added = false;
  for (size_t i = 0, count = quantifiers_.size(); i < count; ++i) {
    const Term quantifier = quantifiers_[i].term;
    const Model::Result from = model.evaluate((*quantifier)[1]);
    const Model::Result to = model.evaluate((*quantifier)[2]);
    if (solver.valueOf(quantifier) == 0 || !from || !to || *to - *from > scannedRange ||
        model.evaluate(quantifier) != 0)
      continue;
    for (Number at = *from; at < *to; at = at + 1)
      if (*to - *from <= shortRange || model.evaluateAt(quantifier, at) == 0)
        added |= instantiate(quantifier, terms_.number(at), eagerGenerations);
  }
  return added;
}

bool Lemmas::refineOperations(const Solver &solver) {
  bool added = false;
  for (const Term operation : std::vector(operations_)) {
    llvm::SmallVector<Number, 2> operands;
    TermList matches;
    for (const Term argument : operation->arguments) {
      operands.push_back(solver.valueOf(argument));
      matches.push_back(terms_.equal(argument, terms_.number(operands.back())));
    }
    const Number truth = compute(*operation, operands);
    if (truth == solver.valueOf(operation))
      continue;
    const Term value = operation->isBoolean ? terms_.boolean(truth == 1) : terms_.number(truth);
    add(terms_.implies(terms_.all(matches), terms_.equal(operation, value)), eagerGenerations);
    added = true;
  }
  return added;
}

} // namespace kc::verify
