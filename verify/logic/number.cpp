#include "verify/logic/number.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace kc::verify {

using llvm::APInt;

static APInt fromBits(Bits bits) {
  return {128, {static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> 64)}};
}

static Bits lowBits(const APInt &value) {
  const APInt low = value.sextOrTrunc(128);
  return Bits{low.getRawData()[1]} << 64 | low.getRawData()[0];
}

/// Applies `operation` at a width where no sum or product can overflow.
template <typename Operation>
static Number widely(const Number &a, const Number &b, Operation operation) {
  const unsigned width = a.width() + b.width() + 1;
  return Number(operation(a.extendedTo(width), b.extendedTo(width)));
}

Number::Number(const APInt &value) {
  if (value.isSignedIntN(128))
    small_ = static_cast<SignedBits>(lowBits(value));
  else
    large_ = std::make_shared<const APInt>(value);
}

Number Number::of(Scalar type, Bits bits) {
  const auto asSigned = static_cast<SignedBits>(bits);
  return isSigned(type) || asSigned >= 0 ? Number(asSigned) : Number(fromBits(bits).zext(129));
}

Number Number::powerOfTwo(unsigned exponent) {
  return exponent < 127 ? Number(SignedBits{1} << exponent)
                        : Number(APInt::getOneBitSet(exponent + 2, exponent));
}

Number Number::parse(const std::string &decimal) {
  return Number(APInt(static_cast<unsigned>(4 * decimal.size() + 2), decimal, 10));
}

Number operator+(const Number &a, const Number &b) {
  if (SignedBits sum = 0;
      !a.large_ && !b.large_ && !__builtin_add_overflow(a.small_, b.small_, &sum))
    return sum;
  return widely(a, b, [](const APInt &x, const APInt &y) { return x + y; });
}

Number operator-(const Number &a, const Number &b) {
  if (SignedBits difference = 0;
      !a.large_ && !b.large_ && !__builtin_sub_overflow(a.small_, b.small_, &difference))
    return difference;
  return widely(a, b, [](const APInt &x, const APInt &y) { return x - y; });
}

Number operator*(const Number &a, const Number &b) {
  if (a.width() + b.width() <= 128)
    return a.small_ * b.small_;
  return widely(a, b, [](const APInt &x, const APInt &y) { return x * y; });
}

Number operator%(const Number &a, const Number &b) {
  const Number truncated =
      !a.large_ && !b.large_ && b.small_ > 0
          ? Number(a.small_ % b.small_)
          : widely(a, b, [](const APInt &x, const APInt &y) { return x.srem(y); });
  return truncated < 0 ? truncated + b.magnitude() : truncated;
}

Number operator/(const Number &a, const Number &b) {
  const Number exact = a - a % b;
  if (!exact.large_ && !b.large_ && b.small_ > 0)
    return exact.small_ / b.small_;
  return widely(exact, b, [](const APInt &x, const APInt &y) { return x.sdiv(y); });
}

Number operator&(const Number &a, const Number &b) {
  if (!a.large_ && !b.large_)
    return a.small_ & b.small_;
  return widely(a, b, [](const APInt &x, const APInt &y) { return x & y; });
}

int Number::compareLarge(const Number &other) const {
  const unsigned common = std::max(width(), other.width());
  const APInt mine = extendedTo(common);
  const APInt theirs = other.extendedTo(common);
  return mine == theirs ? 0 : mine.slt(theirs) ? -1 : 1;
}

unsigned Number::width() const {
  if (large_)
    return large_->getBitWidth() - large_->getNumSignBits() + 1;
  const auto positive = static_cast<Bits>(small_ < 0 ? ~small_ : small_);
  if (const auto upper = static_cast<uint64_t>(positive >> 64))
    return 129 - __builtin_clzll(upper);
  return positive == 0 ? 1 : 65 - __builtin_clzll(static_cast<uint64_t>(positive));
}

unsigned Number::trailingZeros() const { return (*this & -*this).width() - 2; }

Bits Number::bits() const { return large_ ? lowBits(*large_) : static_cast<Bits>(small_); }

APInt Number::extendedTo(unsigned width) const {
  return (large_ ? *large_ : fromBits(bits())).sextOrTrunc(width);
}

std::string Number::str() const { return llvm::toString(extendedTo(width() + 1), 10, true); }

Number greatestCommonDivisor(Number a, Number b) {
  while (b != 0)
    a = std::exchange(b, a % b);
  return a.magnitude();
}

Interval Interval::of(Scalar type) {
  if (type == Scalar::Int)
    return {};
  if (isFloat(type))
    return {0, Number::powerOfTwo(widthOf(type)) - 1};
  return {Number::of(type, smallestOf(type)), Number::of(type, largestOf(type))};
}

bool Interval::within(const Interval &other) const {
  return (!other.low || atLeast(*other.low)) && (!other.high || atMost(*other.high));
}

unsigned Interval::width() const { return std::max(low->width(), high->width()); }

Interval Interval::operator+(const Interval &other) const {
  Interval sum;
  if (low && other.low)
    sum.low = *low + *other.low;
  if (high && other.high)
    sum.high = *high + *other.high;
  return sum;
}

Interval Interval::scaled(const Number &factor) const {
  Interval result;
  if (low)
    (factor < 0 ? result.high : result.low) = *low * factor;
  if (high)
    (factor < 0 ? result.low : result.high) = *high * factor;
  return result;
}

Interval Interval::operator*(const Interval &other) const {
  if (other.isBounded())
    return scaled(*other.low).hull(scaled(*other.high));
  if (isBounded())
    return other * *this;
  return atLeast(0) && other.atLeast(0) ? Interval{0, std::nullopt} : Interval{};
}

Interval Interval::hull(const Interval &other) const {
  Interval both;
  if (low && other.low)
    both.low = std::min(*low, *other.low);
  if (high && other.high)
    both.high = std::max(*high, *other.high);
  return both;
}

Interval Interval::intersection(const Interval &other) const {
  return {other.low && !atLeast(*other.low) ? other.low : low,
          other.high && !atMost(*other.high) ? other.high : high};
}

} // namespace kc::verify
