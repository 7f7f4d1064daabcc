// The scalar types, and the values of the integer ones.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kc {

__extension__ using Bits = unsigned __int128;
__extension__ using SignedBits = __int128;

enum class Scalar : uint8_t {
  U8,
  U16,
  U32,
  U64,
  U128,
  USize,
  I8,
  I16,
  I32,
  I64,
  ISize,
  /// `cint`: F*'s mathematical integer in running code, 32 bits that abort on overflow.
  Checked,
  /// `int`: unbounded, in formulas only.
  Int,
  F32,
  F64,
  Bool,
};
constexpr unsigned scalarCount = static_cast<unsigned>(Scalar::Bool) + 1;

constexpr bool isInteger(Scalar s) { return s <= Scalar::Int; }
constexpr bool isUnsigned(Scalar s) { return s <= Scalar::USize; }
constexpr bool isSigned(Scalar s) { return isInteger(s) && !isUnsigned(s); }
constexpr bool isFloat(Scalar s) { return s == Scalar::F32 || s == Scalar::F64; }

/// `usize` and `isize` count as 64 bits, though a target may give them 32; `int` counts as 128.
constexpr unsigned widthOf(Scalar s) {
  constexpr unsigned widths[] = {8, 16, 32, 64, 128, 64, 8, 16, 32, 64, 64, 32, 128, 32, 64, 1};
  return widths[static_cast<unsigned>(s)];
}

/// Whether every value of one integer type is a value of the other, on every target.
constexpr bool fitsIn(Scalar from, Scalar to) {
  const unsigned room = to == Scalar::USize || to == Scalar::ISize ? 32 : widthOf(to);
  return from == to || (isSigned(from) == isSigned(to) ? widthOf(from) <= room
                                                       : isSigned(to) && widthOf(from) < room);
}

/// The value of type `s` with the low bits of `bits`. Every integer in kc is held in this form:
/// extended to 128 bits with its sign, or with zeros where it has none.
constexpr Bits wrapTo(Scalar s, Bits bits) {
  const unsigned unused = 128 - widthOf(s);
  return isSigned(s) ? static_cast<Bits>(static_cast<SignedBits>(bits << unused) >> unused)
                     : bits << unused >> unused;
}
constexpr Bits largestOf(Scalar s) {
  return ~Bits{0} >> (128 - widthOf(s) + (isSigned(s) ? 1 : 0));
}
constexpr Bits smallestOf(Scalar s) { return isSigned(s) ? ~largestOf(s) : 0; }

/// As `.ir` spells it.
std::string_view nameOf(Scalar s);
std::optional<Scalar> scalarNamed(std::string_view name);
/// In decimal.
std::string formatInteger(Scalar s, Bits value);

} // namespace kc
