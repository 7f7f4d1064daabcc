#include "verify/solver/model.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

constexpr unsigned longestRange = 70'000;
constexpr unsigned deepestUnfolding = 1'100;

Model::Result Model::evaluate(Term term) {
  Scope scope{.closed = &values_};
  return evaluate(term, scope);
}

Model::Result Model::evaluateAt(Term quantifier, const Number &value) {
  return bodyAt(quantifier, value, Scope{.closed = &values_});
}

Model::Result Model::evaluate(Term term, Scope &scope) {
  if (term->isConstant())
    return term->number;
  Values &values = term->freeVariables != 0 ? scope.open : *scope.closed;
  if (const auto found = values.find(term); found != values.end())
    return found->second;
  Result result = compute(term, scope);
  values[term] = result;
  return result;
}

Model::Result Model::compute(Term term, Scope &scope) {
  if (term->op == Op::And)
    return conjunction(term, scope);
  if (term->op == Op::Forall)
    return quantifier(term, scope);
  if (term->op == Op::Choice) {
    const Result condition = evaluate((*term)[0], scope);
    return condition ? evaluate((*term)[*condition == 1 ? 1 : 2], scope) : std::nullopt;
  }
  for (const Scope *binder = &scope; binder; binder = binder->outer)
    if (binder->variable == term)
      return binder->open.lookup(term);
  std::vector<Number> arguments;
  for (const Term argument : term->arguments) {
    const Result value = evaluate(argument, scope);
    if (!value)
      return std::nullopt;
    arguments.push_back(*value);
  }
  return term->op == Op::Apply ? apply(*term->unknown, arguments)
                               : verify::compute(*term, arguments);
}

Model::Result Model::conjunction(Term term, Scope &scope) {
  Result result = 1;
  for (const Term conjunct : term->arguments) {
    const Result value = evaluate(conjunct, scope);
    if (value == 0)
      return 0;
    if (!value)
      result = std::nullopt;
  }
  return result;
}

Model::Result Model::quantifier(Term term, Scope &scope) {
  const Result from = evaluate((*term)[1], scope);
  const Result to = evaluate((*term)[2], scope);
  if (!from || !to)
    return std::nullopt;
  for (Number value = *from; value < *to; value = value + 1) {
    Result body = value - *from < longestRange ? bodyAt(term, value, scope) : std::nullopt;
    if (body != 1)
      return body;
  }
  return 1;
}

Model::Result Model::bodyAt(Term quantifier, const Number &value, const Scope &scope) {
  if (stepsLeft_ == 0)
    return std::nullopt;
  --stepsLeft_;
  Scope inner{.outer = &scope, .variable = (*quantifier)[0], .closed = scope.closed};
  inner.open[inner.variable] = value;
  return evaluate((*quantifier)[3], inner);
}

Model::Result Model::apply(const Unknown &unknown, const std::vector<Number> &arguments) {
  const auto [entry, isNew] = applications_.try_emplace({unknown.index, arguments});
  if (!isNew)
    return entry->second;
  if (unknown.role == Unknown::Role::Defined)
    return entry->second =
               unknown.definition ? unfold(*unknown.definition, arguments) : std::nullopt;
  // The solver knows the range only at the arguments that it was asked about.
  Number value = solver_->valueOf(unknown, arguments);
  if (!unknown.range.contains(value) || llvm::is_contained(unknown.excluded, value))
    value = unknown.range.contains(0) ? 0
            : unknown.range.low       ? *unknown.range.low
                                      : *unknown.range.high;
  return entry->second = value;
}

Model::Result Model::unfold(const Definition &definition, llvm::ArrayRef<Number> arguments) {
  if (stepsLeft_ == 0 || unfoldings_ == deepestUnfolding)
    return std::nullopt;
  --stepsLeft_;
  const llvm::SaveAndRestore depth(unfoldings_, unfoldings_ + 1);
  Values values;
  for (size_t i = 0; i < arguments.size(); ++i)
    values[definition.parameters[i]] = arguments[i];
  Scope scope{.closed = &values};
  return evaluate(definition.guard, scope) == 1 ? evaluate(definition.body, scope) : std::nullopt;
}

} // namespace kc::verify
