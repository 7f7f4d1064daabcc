#include "verify/solver/laws.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::verify {

/// How many products of one factor are related in pairs, and how many in threes.
constexpr size_t mostPaired = 12;
constexpr size_t mostSummed = 5;

Term Laws::of(Term term) {
  if (isBitwise(term->op))
    return ofBitwise(term);
  if (dividesByVariable(*term))
    return ofDivision(term);
  if (term->op == Op::Product)
    return ofProduct(term);
  return term->op == Op::AtMostZero || term->op == Op::IsZero ? ofComparison(term)
                                                              : terms_.boolean(true);
}

Term Laws::at(Term operation, llvm::ArrayRef<Number> operands) {
  Terms &t = terms_;
  TermList laws;
  if (operation->op == Op::Product) {
    for (const size_t i : {0, 1}) {
      laws.push_back(t.implies(t.equal((*operation)[i], t.number(operands[i])),
                               t.equal(operation, t.scale((*operation)[1 - i], operands[i]))));
      laws.push_back(ofLimit((*operation)[i], {operation, (*operation)[1 - i]}, operands[i]));
    }
    return t.all(laws);
  }
  for (const auto &[argument, value] : llvm::zip(operation->arguments, operands))
    laws.push_back(t.equal(argument, t.number(value)));
  const Number truth = compute(*operation, operands);
  return t.implies(t.all(laws), t.equal(operation, operation->isBoolean ? t.boolean(truth == 1)
                                                                        : t.number(truth)));
}

Term Laws::ofBitwise(Term term) {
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
  return t.all(laws);
}

/// These define it, given the product.
Term Laws::ofDivision(Term term) {
  Terms &t = terms_;
  const Term a = (*term)[0];
  const Term b = (*term)[1];
  const Term quotient = t.quotient(a, b);
  const Term rest = t.modulo(a, b);
  return t.all({t.equal(a, t.add(t.multiply(b, quotient), rest)),
                t.choice(t.isZero(b), t.isZero(quotient),
                         t.between(t.number(0), rest, t.maximum(b, t.scale(b, -1)))),
                t.implies(t.between(t.number(0), a, b), t.equal(rest, a)),
                t.implies(t.between(b, a, t.scale(b, 2)), t.equal(rest, t.subtract(a, b)))});
}

/// Products with a common factor compare as their other factors do. With that, the indexing of rows
/// and columns is linear.
Term Laws::ofProduct(Term term) {
  Terms &t = terms_;
  TermList laws;
  if ((*term)[0] == (*term)[1])
    laws.push_back(t.isNatural(term));
  for (const size_t i : {0, 1}) {
    const Term factor = (*term)[i];
    const Multiple latest{term, (*term)[1 - i]};
    laws.push_back(ofFactor(factor, latest));
    for (const Number &limit : {Number(0), Number(1)})
      laws.push_back(ofLimit(factor, latest, limit));
    for (const Number &limit : limits_.lookup(factor))
      laws.push_back(ofLimit(factor, latest, limit));
    std::vector<Multiple> &earlier = multiples_[factor];
    if (earlier.size() == mostPaired || (i == 1 && factor == latest.cofactor))
      continue;
    const auto sum = [&](const Multiple &a, const Multiple &b) {
      return Multiple{t.add(a.product, b.product), t.add(a.cofactor, b.cofactor)};
    };
    for (size_t j = 0; j < earlier.size(); ++j) {
      laws.push_back(ofOrder(factor, latest, earlier[j]));
      for (size_t k = 0; k < j && earlier.size() < mostSummed; ++k)
        laws.append({ofOrder(factor, latest, sum(earlier[j], earlier[k])),
                     ofOrder(factor, earlier[j], sum(latest, earlier[k])),
                     ofOrder(factor, earlier[k], sum(latest, earlier[j]))});
    }
    earlier.push_back(latest);
  }
  return t.all(laws);
}

/// Multiplies out a factor that is a remainder or a choice, as the digits of a long number are.
Term Laws::ofFactor(Term factor, const Multiple &multiple) {
  Terms &t = terms_;
  const auto times = [&](Term value) { return t.multiply(value, multiple.cofactor); };
  if (factor->op == Op::Modulo && (*factor)[1]->isConstant()) {
    const Term whole = t.multiply((*factor)[1], t.quotient((*factor)[0], (*factor)[1]));
    return t.equal(multiple.product, times(t.subtract((*factor)[0], whole)));
  }
  if (factor->op == Op::Choice)
    return t.equal(multiple.product,
                   t.choice((*factor)[0], times((*factor)[1]), times((*factor)[2])));
  return t.boolean(true);
}

Term Laws::ofEquality(Term factor, Term value) {
  TermList laws;
  for (const Multiple &multiple : multiples_.lookup(factor))
    laws.push_back(terms_.equal(multiple.product, terms_.multiply(value, multiple.cofactor)));
  return terms_.implies(terms_.equal(factor, value), terms_.all(laws));
}

Term Laws::ofComparison(Term term) {
  const Linear form((*term)[0]);
  if (form.parts.size() != 1)
    return terms_.boolean(true);
  const Term subject = form.parts.front().atom;
  limits_[subject].push_back(-form.constant);
  TermList laws;
  for (const Multiple &multiple : multiples_.lookup(subject))
    laws.push_back(ofLimit(subject, multiple, -form.constant));
  return terms_.all(laws);
}

Term Laws::ofLimit(Term factor, const Multiple &multiple, const Number &limit) {
  return ofOrder(multiple.cofactor, {multiple.product, factor},
                 {terms_.scale(multiple.cofactor, limit), terms_.number(limit)});
}

Term Laws::ofOrder(Term factor, const Multiple &a, const Multiple &b) {
  Terms &t = terms_;
  const auto below = [&](const Multiple &low, const Multiple &high) {
    const Term next = t.add(low.product, factor);
    return t.implies(
        t.less(low.cofactor, high.cofactor),
        t.choice(t.isNatural(factor), t.atMost(next, high.product), t.atMost(high.product, next)));
  };
  return t.all({t.implies(t.equal(a.cofactor, b.cofactor), t.equal(a.product, b.product)),
                below(a, b), below(b, a)});
}

} // namespace kc::verify
