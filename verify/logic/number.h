// Integers of any size, and intervals of them.
#pragma once

#include "ast/common/scalar.h"

#include <compare>
#include <memory>

namespace llvm {
class APInt;
} // namespace llvm

namespace kc::verify {

/// Allocates only beyond 128 bits.
class Number {
public:
  Number() = default;
  Number(SignedBits value) : small_(value) {}
  /// Reads `value` as signed.
  explicit Number(const llvm::APInt &value);
  /// The value that `bits` stands for in a type.
  static Number of(Scalar type, Bits bits);
  static Number powerOfTwo(unsigned exponent);
  static Number parse(const std::string &decimal);

  friend Number operator+(const Number &a, const Number &b);
  friend Number operator-(const Number &a, const Number &b);
  friend Number operator*(const Number &a, const Number &b);
  Number operator-() const { return Number() - *this; }
  /// Euclidean, so that the remainder is never negative. The divisor is not zero.
  friend Number operator/(const Number &a, const Number &b);
  friend Number operator%(const Number &a, const Number &b);
  /// On two's complement of unlimited width.
  friend Number operator&(const Number &a, const Number &b);
  friend Number operator|(const Number &a, const Number &b) { return a + b - (a & b); }
  friend Number operator^(const Number &a, const Number &b) { return (a | b) - (a & b); }

  bool operator==(const Number &other) const {
    return large_ || other.large_ ? compareLarge(other) == 0 : small_ == other.small_;
  }
  std::strong_ordering operator<=>(const Number &other) const {
    return large_ || other.large_ ? compareLarge(other) <=> 0 : small_ <=> other.small_;
  }

  Number magnitude() const { return *this < 0 ? -*this : *this; }
  /// The bits that two's complement needs, with the sign.
  unsigned width() const;
  /// Not of zero.
  unsigned trailingZeros() const;
  /// The low 128 bits.
  Bits bits() const;
  llvm::APInt extendedTo(unsigned width) const;
  size_t hash() const { return static_cast<size_t>(bits() ^ bits() >> 64); }
  std::string str() const;

private:
  int compareLarge(const Number &other) const;

  SignedBits small_ = 0;
  std::shared_ptr<const llvm::APInt> large_;
};

Number greatestCommonDivisor(Number a, Number b);

/// Both ends are included. A missing end is infinite.
struct Interval {
  std::optional<Number> low, high;

  static Interval of(Scalar type);
  bool isBounded() const { return low && high; }
  bool atLeast(const Number &value) const { return low && *low >= value; }
  bool atMost(const Number &value) const { return high && *high <= value; }
  bool contains(const Number &value) const { return !atLeast(value + 1) && !atMost(value - 1); }
  bool within(const Interval &other) const;
  /// The bits that two's complement needs for every member. Only if bounded.
  unsigned width() const;

  Interval operator+(const Interval &other) const;
  Interval operator*(const Interval &other) const;
  Interval scaled(const Number &factor) const;
  Interval hull(const Interval &other) const;
  Interval intersection(const Interval &other) const;
};

} // namespace kc::verify
