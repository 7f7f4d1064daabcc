#include "verify/solver/lemmas.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

namespace kc::verify {
namespace {

constexpr unsigned eagerGenerations = 2;
constexpr size_t eagerInstances = 150;
constexpr size_t eagerUnfoldings = 400;

constexpr size_t mostRelations = 24;
constexpr unsigned instancesPerRound = 8;
/// A range this short is instantiated whole, which saves the solver a round for each member.
constexpr unsigned shortRange = 300;
constexpr unsigned scannedRange = 5'000;

} // namespace

void Lemmas::start(Term question) {
  add(question, 0);
  addEagerLemmas();
}

void Lemmas::mention(llvm::ArrayRef<Term> terms) {
  for (const Term term : terms)
    visit(term, Positive, 0);
}

void Lemmas::add(Term formula, unsigned generation) {
  if (formula->isTrue())
    return;
  formulas_.push_back({formula, isInLaw_});
  visit(formula, Positive, generation);
}

void Lemmas::addLaw(Term law, unsigned generation) {
  const llvm::SaveAndRestore inLaw(isInLaw_, true);
  add(law, generation);
}

void Lemmas::visit(Term term, unsigned polarity, unsigned generation) {
  terms_.countStep();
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
  multiplies_ |= term->op == Op::Product;
  const bool isOperation = isBitwise(term->op) || isFloating(term->op) || term->op == Op::Product;
  if (!term->isBoolean && (isOperation || dividesByVariable(*term) || term->op == Op::Apply))
    uninterpreted_.push_back(term);
  if (isOperation)
    operations_.push_back(term);
  // The comparisons in laws would bring laws without end.
  if (!term->isBoolean || !isInLaw_)
    addLaw(laws_.of(term), generation);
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

/// A definition was simplified for the ranges of its parameters, which an argument keeps only on
/// its own path.
Term Lemmas::fitsParameters(Term application) {
  TermList conditions;
  for (const auto &[parameter, argument] :
       llvm::zip(application->unknown->definition->parameters, application->arguments))
    conditions.push_back(terms_.within(argument, parameter->range));
  return terms_.all(conditions);
}

bool Lemmas::unfold(Term application) {
  if (!unfolded_.insert(application).second)
    return false;
  const Definition &definition = *application->unknown->definition;
  Terms::Substitution arguments;
  for (size_t i = 0; i < definition.parameters.size(); ++i)
    arguments[definition.parameters[i]] = (*application)[i];
  // Where the arguments decide whether it recurses, unfolding is just computing.
  const bool computes = terms_.substitute(definition.recurses, arguments)->isConstant();
  const unsigned generation = generations_.lookup(application);
  const Term body = terms_.substitute(definition.body, arguments);
  add(terms_.implies(
          terms_.all({fitsParameters(application), terms_.substitute(definition.guard, arguments)}),
          terms_.equal(application, body)),
      generation + (computes ? 0 : 1));
  if (generation == 0 && !body->isBoolean)
    addLaw(laws_.ofEquality(application, body), generation + 1);
  return true;
}

/// At numbers, a definition that multiplies is linear.
bool Lemmas::unfoldAtValues(Term application, const Solver &solver) {
  TermList arguments = application->arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Number value = solver.valueOf(arguments[i]);
    if (application->unknown->definition->trends[i] == Trend::Same)
      continue;
    if (value.magnitude() > shortRange)
      return false;
    arguments[i] = terms_.number(value);
  }
  return unfold(terms_.apply(*application->unknown, arguments));
}

/// Two applications of one spec, in other memory or to other buffers, are equal unless one step of
/// the recursion differs somewhere on the way. That is an induction, which no unfolding can make.
bool Lemmas::relate(Term a, Term b) {
  if (!related_.insert({a, b}).second)
    return false;
  const Definition &first = *a->unknown->definition;
  const Definition &second = *b->unknown->definition;
  const Term tag = terms_.number(related_.size());
  Terms::Substitution inFirst{{first.tag, tag}}, inSecond{{first.tag, tag}};
  TermList alike{fitsParameters(a), fitsParameters(b)}, differs;
  for (size_t i = 0; i < first.parameters.size(); ++i) {
    const Term parameter = first.parameters[i];
    inFirst[parameter] = (*a)[i];
    inSecond[parameter] = (*b)[i];
    if (first.trends[i] == Trend::Same)
      continue;
    const Term where = terms_.apply(terms_.declare(Unknown::Role::Hidden, parameter->range));
    inFirst[parameter] = inSecond[parameter] = where;
    alike.push_back(terms_.equal((*a)[i], (*b)[i]));
    if (first.trends[i] != Trend::Varies)
      differs.push_back(first.trends[i] == Trend::Falls ? terms_.atMost(where, (*a)[i])
                                                        : terms_.atMost((*a)[i], where));
  }
  differs.push_back(terms_.differ(terms_.substitute(first.step, inFirst),
                                  terms_.substitute(second.step, inSecond)));
  add(terms_.implies(terms_.all(alike), terms_.any({terms_.equal(a, b), terms_.all(differs)})),
      eagerGenerations - 1);
  return true;
}

/// Relates applications that differ in the model, though the arguments that change are equal.
bool Lemmas::relateDiffering(const Solver &solver, bool acrossBuffers) {
  bool added = false;
  std::map<std::vector<Number>, TermList> alike;
  for (const Term application : std::vector(defined_)) {
    if (generations_.lookup(application) > 1)
      continue;
    const Definition &definition = *application->unknown->definition;
    std::vector<Number> key{definition.tag->id};
    for (const auto &[argument, trend] : llvm::zip(application->arguments, definition.trends))
      if (trend != Trend::Same || !acrossBuffers)
        key.push_back(acrossBuffers ? solver.valueOf(argument) : argument->id);
    TermList &others = alike[key];
    for (const Term other : others)
      if (related_.size() < mostRelations && solver.valueOf(other) != solver.valueOf(application))
        added |= relate(other, application);
    others.push_back(application);
  }
  return added;
}

bool Lemmas::refineDefinitions(const Solver &solver, Model &model) {
  // A loop's invariant most often needs just this, and more only slows the solver.
  if (relateDiffering(solver, false))
    return true;
  const std::vector<Term> applications = defined_;
  bool added = relateDiffering(solver, true);
  for (const Term application : applications) {
    if (unfolded_.count(application) || model.evaluate(application) == solver.valueOf(application))
      continue;
    const bool isDeep = generations_.lookup(application) > 0 && multiplies_;
    added |= (isDeep && unfoldAtValues(application, solver)) || unfold(application);
  }
  return added;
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
  bool added = refineDefinitions(solver, model);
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

Lemmas::Mistakes Lemmas::refineOperations(const Solver &solver) {
  Mistakes mistakes;
  for (const Term operation : std::vector(operations_)) {
    llvm::SmallVector<Number, 2> operands;
    for (const Term argument : operation->arguments)
      operands.push_back(solver.valueOf(argument));
    if (compute(*operation, operands) == solver.valueOf(operation))
      continue;
    addLaw(laws_.at(operation, operands), eagerGenerations);
    (operation->op == Op::Product ? mistakes.inProducts : mistakes.inBits) = true;
  }
  return mistakes;
}

} // namespace kc::verify
