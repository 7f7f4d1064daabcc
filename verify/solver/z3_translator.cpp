#include "verify/solver/z3_translator.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>

namespace kc::verify {
namespace {

class IntegerTranslator final : public Translator {
public:
  IntegerTranslator(Z3_context z3, bool multiplies) : Translator(z3), multiplies_(multiplies) {}

  Z3_ast atMost(Z3_ast a, Z3_ast b) override { return Z3_mk_le(z3, a, b); }
  Z3_ast numeral(const Number &value) override {
    return value.width() <= 64
               ? Z3_mk_int64(z3, static_cast<int64_t>(value.bits()), Z3_mk_int_sort(z3))
               : Z3_mk_numeral(z3, value.str().c_str(), Z3_mk_int_sort(z3));
  }
  Number read(Z3_ast numeral) override { return Number::parse(Z3_get_numeral_string(z3, numeral)); }

private:
  Z3_sort sortFor(const Interval &) override { return Z3_mk_int_sort(z3); }

  Z3_ast arithmetic(Term term, Asts arguments) override {
    switch (term->op) {
    case Op::Sum:
      for (size_t i = 0; i < arguments.size(); ++i)
        if (term->coefficients[i] != 1)
          arguments[i] =
              Z3_mk_mul(z3, 2, Asts{numeral(term->coefficients[i]), arguments[i]}.data());
      arguments.push_back(numeral(term->number));
      return Z3_mk_add(z3, arguments.size(), arguments.data());
    case Op::Product:
      return multiplies_ ? Z3_mk_mul(z3, 2, arguments.data()) : uninterpreted(term, arguments);
    case Op::Quotient:
    case Op::Modulo:
      if (dividesByVariable(*term))
        return uninterpreted(term, arguments);
      return (term->op == Op::Quotient ? Z3_mk_div : Z3_mk_mod)(z3, arguments[0], arguments[1]);
    case Op::Choice: return Z3_mk_ite(z3, arguments[0], arguments[1], arguments[2]);
    case Op::AtMostZero: return atMost(arguments[0], numeral(0));
    case Op::IsZero: return Z3_mk_eq(z3, arguments[0], numeral(0));
    default: return uninterpreted(term, arguments);
    }
  }

  Z3_ast uninterpreted(Term term, Asts arguments) {
    Unknown &operation = operations_[{term->op, term->number}];
    operation.isBoolean = term->isBoolean;
    // In order of value, so that the solver sees that the operation commutes.
    if (isBitwise(term->op)) {
      Z3_ast inOrder = atMost(arguments[0], arguments[1]);
      arguments = {Z3_mk_ite(z3, inOrder, arguments[0], arguments[1]),
                   Z3_mk_ite(z3, inOrder, arguments[1], arguments[0])};
    }
    return apply(operation, arguments);
  }

  bool multiplies_;
  std::map<std::pair<Op, Number>, Unknown> operations_;
};

/// Every vector is signed. Sums and products are right modulo any width, so they are computed at
/// the width of their result.
class BitVectorTranslator final : public Translator {
public:
  using Translator::Translator;

  Z3_ast atMost(Z3_ast a, Z3_ast b) override {
    const unsigned width = std::max(widthOf(a), widthOf(b));
    return Z3_mk_bvsle(z3, resized(a, width), resized(b, width));
  }
  Z3_ast numeral(const Number &value) override { return numeral(value, value.width()); }
  Number read(Z3_ast numeral) override {
    const Number value = Number::parse(Z3_get_numeral_string(z3, numeral));
    const unsigned width = widthOf(numeral);
    return value.width() > width ? value - Number::powerOfTwo(width) : value;
  }

private:
  Z3_sort sortFor(const Interval &range) override {
    return Z3_mk_bv_sort(z3, range.isBounded() ? range.width() : widestArgument);
  }
  Z3_ast asArgument(Z3_ast value) override { return resized(value, widestArgument); }
  unsigned widthOf(Z3_ast vector) { return Z3_get_bv_sort_size(z3, Z3_get_sort(z3, vector)); }

  Z3_ast numeral(const Number &value, unsigned width) {
    return Z3_mk_numeral(z3, (value % Number::powerOfTwo(width)).str().c_str(),
                         Z3_mk_bv_sort(z3, width));
  }

  Z3_ast resized(Z3_ast vector, unsigned width) {
    const unsigned present = widthOf(vector);
    if (present == width)
      return vector;
    return present < width ? Z3_mk_sign_ext(z3, width - present, vector)
                           : Z3_mk_extract(z3, width - 1, 0, vector);
  }

  Z3_ast arithmetic(Term term, Asts arguments) override {
    if (isFloating(term->op))
      return floating(term, arguments);
    if (term->op == Op::AtMostZero)
      return atMost(arguments[0], numeral(0));
    if (term->op == Op::IsZero)
      return Z3_mk_eq(z3, arguments[0], numeral(0, widthOf(arguments[0])));
    const unsigned width = term->range.width();
    if (term->op == Op::Quotient || term->op == Op::Modulo)
      return resized(divide(term, arguments[0], arguments[1]), width);
    for (Z3_ast &argument : llvm::drop_begin(arguments, term->op == Op::Choice ? 1 : 0))
      argument = resized(argument, width);
    switch (term->op) {
    case Op::Product: return Z3_mk_bvmul(z3, arguments[0], arguments[1]);
    case Op::BitAnd: return Z3_mk_bvand(z3, arguments[0], arguments[1]);
    case Op::BitOr: return Z3_mk_bvor(z3, arguments[0], arguments[1]);
    case Op::BitXor: return Z3_mk_bvxor(z3, arguments[0], arguments[1]);
    case Op::Choice: return Z3_mk_ite(z3, arguments[0], arguments[1], arguments[2]);
    default: break;
    }
    Z3_ast total = numeral(term->number, width);
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Number &coefficient = term->coefficients[i];
      total = (coefficient < 0 ? Z3_mk_bvsub : Z3_mk_bvadd)(
          z3, total, Z3_mk_bvmul(z3, numeral(coefficient.magnitude(), width), arguments[i]));
    }
    return total;
  }

  Z3_ast divide(Term term, Z3_ast a, Z3_ast b) {
    const bool isQuotient = term->op == Op::Quotient;
    const unsigned width = std::max(widthOf(a), widthOf(b)) + 1;
    a = resized(a, width);
    b = resized(b, width);
    const Number &divisor = (*term)[1]->number;
    if ((*term)[1]->isConstant() && divisor > 0 && (divisor & (divisor - 1)) == 0)
      return isQuotient ? Z3_mk_bvashr(z3, a, numeral(divisor.trailingZeros(), width))
                        : Z3_mk_bvand(z3, a, numeral(divisor - 1, width));
    Z3_ast zero = numeral(0, width);
    Z3_ast result = nullptr;
    if ((*term)[0]->range.atLeast(0) && (*term)[1]->range.atLeast(0)) {
      result = (isQuotient ? Z3_mk_bvudiv : Z3_mk_bvurem)(z3, a, b);
    } else {
      result = Z3_mk_bvsmod(z3, a, Z3_mk_ite(z3, atMost(zero, b), b, Z3_mk_bvneg(z3, b)));
      if (isQuotient)
        result = Z3_mk_bvsdiv(z3, Z3_mk_bvsub(z3, a, result), b);
    }
    return Z3_mk_ite(z3, Z3_mk_eq(z3, b, zero), isQuotient ? zero : a, result);
  }

  Z3_sort floatSort(unsigned width) {
    return width == 32 ? Z3_mk_fpa_sort_32(z3) : Z3_mk_fpa_sort_64(z3);
  }

  Z3_ast floating(Term term, const Asts &arguments) {
    const auto width = static_cast<unsigned>(term->number.bits());
    const auto operand = [&](size_t i) {
      const unsigned given = term->op == Op::FloatResize ? 96 - width : width;
      return Z3_mk_fpa_to_fp_bv(z3, resized(arguments[i], given), floatSort(given));
    };
    const auto pattern = [&](Z3_ast real) {
      return Z3_mk_zero_ext(z3, 1, Z3_mk_fpa_to_ieee_bv(z3, real));
    };
    Z3_ast nearest = Z3_mk_fpa_rne(z3);
    switch (term->op) {
    case Op::FloatAdd: return pattern(Z3_mk_fpa_add(z3, nearest, operand(0), operand(1)));
    case Op::FloatSubtract: return pattern(Z3_mk_fpa_sub(z3, nearest, operand(0), operand(1)));
    case Op::FloatMultiply: return pattern(Z3_mk_fpa_mul(z3, nearest, operand(0), operand(1)));
    case Op::FloatDivide: return pattern(Z3_mk_fpa_div(z3, nearest, operand(0), operand(1)));
    case Op::FloatLess: return Z3_mk_fpa_lt(z3, operand(0), operand(1));
    case Op::FloatEqual: return Z3_mk_fpa_eq(z3, operand(0), operand(1));
    case Op::FloatResize:
      return pattern(Z3_mk_fpa_to_fp_float(z3, nearest, operand(0), floatSort(width)));
    case Op::FloatFromInteger:
      return pattern(Z3_mk_fpa_to_fp_signed(z3, nearest, arguments[0], floatSort(width)));
    default: return Z3_mk_fpa_to_sbv(z3, Z3_mk_fpa_rtz(z3), operand(0), truncatedWidth);
    }
  }
};

} // namespace

std::unique_ptr<Translator> Translator::create(Z3_context z3, Encoding encoding) {
  if (encoding == Encoding::BitVectors)
    return std::make_unique<BitVectorTranslator>(z3);
  return std::make_unique<IntegerTranslator>(z3, encoding == Encoding::Nonlinear);
}

Z3_ast Translator::translate(Term term) {
  if (Z3_ast known = translated_.lookup(term))
    return known;
  Z3_ast made = build(term);
  translated_[term] = made;
  return made;
}

Z3_ast Translator::apply(const Unknown &unknown, Asts arguments) {
  llvm::SmallVector<Z3_sort, 4> domain;
  for (Z3_ast &argument : arguments) {
    argument = asArgument(argument);
    domain.push_back(Z3_get_sort(z3, argument));
  }
  Z3_func_decl &function = functions_[&unknown];
  if (!function)
    function =
        Z3_mk_fresh_func_decl(z3, "u", domain.size(), domain.data(),
                              unknown.isBoolean ? Z3_mk_bool_sort(z3) : sortFor(unknown.range));
  return Z3_mk_app(z3, function, arguments.size(), arguments.data());
}

Z3_ast Translator::build(Term term) {
  if (term->op == Op::Forall)
    return Z3_mk_fresh_const(z3, "forall", Z3_mk_bool_sort(z3));
  if (term->isConstant() && term->isBoolean)
    return term->isTrue() ? Z3_mk_true(z3) : Z3_mk_false(z3);
  Asts arguments;
  for (const Term argument : term->arguments)
    arguments.push_back(translate(argument));
  switch (term->op) {
  case Op::Constant: return numeral(term->number);
  case Op::Apply: return apply(*term->unknown, arguments);
  case Op::Not: return Z3_mk_not(z3, arguments[0]);
  case Op::And: return Z3_mk_and(z3, arguments.size(), arguments.data());
  default: return arithmetic(term, arguments);
  }
}

} // namespace kc::verify
