// Numbers as C writes them.
#include "codegen/translate/expressions.h"

#include <fmt/compile.h>

#include <cmath>

namespace kc::codegen {

using namespace core;

void appendInteger(llvm::SmallVectorImpl<char> &out, uint64_t magnitude, bool isUnsigned,
                   bool inHex) {
  char digits[24];
  char *end = inHex ? fmt::format_to(digits, FMT_COMPILE("0x{:02x}"), magnitude)
                    : fmt::format_to(digits, FMT_COMPILE("{}"), magnitude);
  if (isUnsigned && magnitude > INT32_MAX)
    *end++ = 'U';
  out.append(digits, end);
}

c::Expr Expressions::integer(const Expr &expr, bool typed) {
  const Scalar type = expr.type->scalar;
  const Bits bits = expr.bits();
  if (type == Scalar::Bool)
    return tree_.atom(bits != 0 ? "true" : "false");
  if (type == Scalar::U128)
    return wideInteger(bits, false);
  const bool isNegative = isSigned(type) && SignedBits(bits) < 0;
  if (isNegative && bits == smallestOf(type) && widthOf(type) >= 32)
    return tree_.atom(widthOf(type) == 32 ? "INT32_MIN" : "INT64_MIN");

  const auto magnitude = static_cast<uint64_t>(isNegative ? -bits : bits);
  llvm::SmallString<32> text;
  appendInteger(text, magnitude, isUnsigned(type), expr.alternateSpelling && !isNegative);
  // No suffix means `size_t` or `uint64_t` everywhere, but a number past 32 bits has 64 by itself.
  const bool isSize = type == Scalar::USize || type == Scalar::ISize;
  const bool hasOwnType = magnitude > UINT32_MAX && !isSize;
  const bool mayMislead = magnitude > INT32_MAX && type != Scalar::U64;
  if (typed && type == Scalar::U32 && text.back() != 'U')
    text += 'U';
  c::Expr literal = tree_.atom(tree_.save(text));
  if (widthOf(type) == 64 && !hasOwnType && (typed || mayMislead))
    literal = cast(type, literal);
  return isNegative ? tree_.prefix("-", literal) : literal;
}

c::Expr Expressions::wideInteger(Bits bits, bool isStatic) {
  const auto half = [&](Bits part) {
    const auto word = static_cast<uint64_t>(part);
    llvm::SmallString<32> text;
    appendInteger(text, word, true, word > UINT16_MAX);
    return tree_.atom(tree_.save(text));
  };
  if (bits >> 64 == 0 && !isStatic)
    return work_.call(Helper::Wide, "kc_u128_from", half(bits));
  return work_.call(Helper::Wide, isStatic ? "KC_U128" : "kc_u128_make",
                    {half(bits >> 64), half(bits)});
}

c::Expr Expressions::real(const Expr &expr) {
  const bool isSingle = expr.type->is(Scalar::F32);
  const double magnitude = std::fabs(expr.real);
  c::Expr literal = nullptr;
  if (std::isfinite(magnitude)) {
    std::string text =
        isSingle ? fmt::format("{}", static_cast<float>(magnitude)) : fmt::format("{}", magnitude);
    if (text.find_first_of(".e") == std::string::npos)
      text += ".0";
    literal = tree_.atom(tree_.join({text, isSingle ? "f" : ""}));
  } else {
    work_.needs.add(Helper::Float);
    literal = cast(expr.type->scalar, tree_.atom(std::isnan(magnitude) ? "KC_NAN" : "KC_INFINITY"));
  }
  return std::signbit(expr.real) && !std::isnan(magnitude) ? tree_.prefix("-", literal) : literal;
}

} // namespace kc::codegen
