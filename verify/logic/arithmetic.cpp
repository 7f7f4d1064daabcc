// Integer terms. Masks, shifts and rotations become linear arithmetic wherever that is exact.
#include "verify/logic/term.h"

#include <algorithm>

namespace kc::verify {

Linear::Linear(Term term) {
  if (term->op != Op::Sum && !term->isConstant()) {
    parts.push_back({term, 1});
    return;
  }
  constant = term->number;
  for (size_t i = 0; i < term->arguments.size(); ++i)
    parts.push_back({term->arguments[i], term->coefficients[i]});
}

void Linear::add(const Linear &other, const Number &factor) {
  constant = constant + other.constant * factor;
  for (const Part &part : other.parts) {
    auto *place = std::partition_point(parts.begin(), parts.end(), [&](const Part &mine) {
      return mine.atom->id < part.atom->id;
    });
    if (place == parts.end() || place->atom != part.atom)
      place = parts.insert(place, {part.atom, 0});
    place->coefficient = place->coefficient + part.coefficient * factor;
    if (place->coefficient == 0)
      parts.erase(place);
  }
}

void Linear::scale(const Number &factor) {
  constant = constant * factor;
  for (Part &part : parts)
    part.coefficient = part.coefficient * factor;
}

Number Linear::coefficientOf(Term atom) const {
  for (const Part &part : parts)
    if (part.atom == atom)
      return part.coefficient;
  return 0;
}

Number Linear::divisor() const {
  Number common;
  for (const Part &part : parts)
    common = greatestCommonDivisor(part.coefficient, common);
  return common;
}

Term Terms::sum(const Linear &linear) {
  if (linear.parts.empty())
    return number(linear.constant);
  if (linear.parts.size() == 1 && linear.parts[0].coefficient == 1 && linear.constant == 0)
    return linear.parts[0].atom;
  Node node{.op = Op::Sum, .number = linear.constant};
  node.coefficients.reserve(linear.parts.size());
  for (const Linear::Part &part : linear.parts) {
    node.arguments.push_back(part.atom);
    node.coefficients.push_back(part.coefficient);
  }
  return intern(std::move(node));
}

Term Terms::combine(Term a, Term b, const Number &factor) {
  if (b->is(0))
    return a;
  Linear total(a);
  total.add(Linear(b), factor);
  return sum(total);
}

Term Terms::operation(Op op, llvm::ArrayRef<Term> arguments, const Number &payload) {
  Node node{.op = op,
            .isBoolean = op == Op::FloatLess || op == Op::FloatEqual,
            .arguments = {arguments.begin(), arguments.end()},
            .number = payload};
  llvm::SmallVector<Number, 2> values;
  for (const Term argument : arguments)
    if (argument->isConstant())
      values.push_back(argument->number);
  if (values.size() == arguments.size()) {
    const Number value = compute(node, values);
    return node.isBoolean ? boolean(value != 0) : number(value);
  }
  const Term made = intern(std::move(node));
  return made->range.low && made->range.low == made->range.high ? number(*made->range.low) : made;
}

Term Terms::floating(Op op, unsigned width, llvm::ArrayRef<Term> arguments) {
  return operation(op, arguments, width);
}

Term Terms::multiply(Term a, Term b) {
  if (a->isConstant() || b->isConstant())
    return a->isConstant() ? scale(b, a->number) : scale(a, b->number);
  const auto product = [&](Term x, Term y) {
    return x->id < y->id ? operation(Op::Product, {x, y}) : operation(Op::Product, {y, x});
  };
  // Multiplying out lets `(i + 1) * n` meet `i * n`, but must not grow without limit.
  constexpr size_t mostProducts = 9;
  const Linear left(a);
  Linear right(b);
  if (left.parts.size() * right.parts.size() > mostProducts)
    return product(a, b);
  Linear total;
  total.add(right, left.constant);
  for (const Linear::Part &x : left.parts) {
    total.add(Linear(x.atom), x.coefficient * right.constant);
    for (const Linear::Part &y : right.parts)
      total.add(Linear(product(x.atom, y.atom)), x.coefficient * y.coefficient);
  }
  return sum(total);
}

/// Moves out of `value` what `divisor` divides, and returns the quotient of that.
static Linear takeMultiples(Linear &value, const Number &divisor) {
  Linear taken;
  for (const Linear::Part &part : value.parts)
    if (part.coefficient % divisor == 0)
      taken.parts.push_back({part.atom, part.coefficient / divisor});
  if (value.constant % divisor == 0)
    taken.constant = value.constant / divisor;
  value.add(taken, -divisor);
  return taken;
}

/// Divides `value` and `divisor` by the greatest factor that they share, and returns it.
static Number cancel(Linear &value, Number &divisor) {
  Number common =
      greatestCommonDivisor(greatestCommonDivisor(value.divisor(), value.constant), divisor);
  for (Linear::Part &part : value.parts)
    part.coefficient = part.coefficient / common;
  value.constant = value.constant / common;
  divisor = divisor / common;
  return common;
}

Term Terms::quotient(Term a, Term b) {
  if (!b->isConstant() || b->number <= 0)
    return operation(Op::Quotient, {a, b});
  Linear rest(a);
  Number divisor = b->number;
  const Term whole = sum(takeMultiples(rest, divisor));
  cancel(rest, divisor);
  return add(whole, operation(Op::Quotient, {sum(rest), number(divisor)}));
}

Term Terms::modulo(Term a, Term b) {
  if (!b->isConstant() || b->number <= 0)
    return operation(Op::Modulo, {a, b});
  Number divisor = b->number;
  if (a->range.within({0, divisor - 1}))
    return a;
  // An inner reduction by a multiple of the divisor changes nothing. Each removal lengthens the
  // sum, so a chain of wrapping operators must stop somewhere.
  constexpr size_t longestDividend = 6;
  const Linear outer(a);
  Linear rest(number(outer.constant));
  for (const auto &[atom, coefficient] : outer.parts) {
    const bool isRedundant = atom->op == Op::Modulo && (*atom)[1]->isConstant() &&
                             (*atom)[1]->number * coefficient % divisor == 0 &&
                             (*atom)[0]->arguments.size() <= longestDividend;
    rest.add(Linear(isRedundant ? (*atom)[0] : atom), coefficient);
  }
  takeMultiples(rest, divisor);
  for (Linear::Part &part : rest.parts)
    if (part.coefficient.magnitude() > divisor)
      part.coefficient = part.coefficient % divisor;
  const Number common = cancel(rest, divisor);
  const Term dividend = sum(rest);
  const Term whole = operation(Op::Quotient, {dividend, number(divisor)});
  return scale(whole->isConstant() ? add(dividend, -whole->number * divisor)
                                   : operation(Op::Modulo, {dividend, number(divisor)}),
               common);
}

/// `value & mask`, where the mask is one run of ones. Otherwise null.
Term Terms::masked(Term value, const Number &mask) {
  const Number unit = Number::powerOfTwo(mask.trailingZeros());
  const Number span = mask / unit + 1;
  if (span < 0 || (span & (span - 1)) != 0)
    return nullptr;
  const Term shifted = quotient(value, number(unit));
  return scale(span == 0 ? shifted : modulo(shifted, number(span)), unit);
}

/// Whether every bit of `low` is below every bit of `high`.
static bool liesBelow(Term low, Term high) {
  const Linear form(high);
  const Number step = greatestCommonDivisor(form.divisor(), form.constant);
  return low->range.within({0, Number::powerOfTwo(step.trailingZeros()) - 1});
}

Term Terms::bitwise(Op op, Term a, Term b) {
  if (a->isConstant() != b->isConstant() ? a->isConstant() : a->id > b->id)
    std::swap(a, b);
  Term shared = nullptr;
  if (a == b)
    shared = a;
  else if (a->is(0) || b->is(0) || liesBelow(a, b) || liesBelow(b, a))
    shared = number(0);
  else if (b->isConstant() && op == Op::BitAnd)
    shared = masked(a, b->number);
  if (!shared)
    return operation(op, {a, b});
  return op == Op::BitAnd ? shared : combine(add(a, b), shared, op == Op::BitOr ? -1 : -2);
}

} // namespace kc::verify
