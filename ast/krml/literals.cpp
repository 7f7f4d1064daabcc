// Numbers, whose text F* passes on as its user wrote it, and strings that are used as buffers.
#include "ast/krml/translator.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::krml {
namespace {

/// Leading zeros alone do not make a number octal.
unsigned takeRadix(llvm::StringRef &text) {
  if (text.consume_front_insensitive("0x"))
    return 16;
  if (text.consume_front_insensitive("0o"))
    return 8;
  return text.consume_front_insensitive("0b") ? 2 : 10;
}

llvm::StringRef takeDigits(llvm::StringRef &text) {
  const llvm::StringRef digits = text.take_while(llvm::isDigit);
  text = text.drop_front(digits.size());
  return digits;
}

} // namespace

const surface::Expr *Translator::constant(Value value) {
  const auto [width, text] = value.tuple<2>();
  const Scalar scalar = scalarOf(width);
  if (scalar == Scalar::Bool)
    refuseDamaged("a number has the width Bool");
  return isFloat(scalar) ? floating(text.string(), scalar) : integer(text.string(), scalar);
}

const surface::Expr *Translator::integer(llvm::StringRef text, Scalar scalar) {
  const bool negative = text.consume_front("-");
  const unsigned radix = takeRadix(text);
  if (text.empty())
    refuseDamaged("an integer has no digits");
  // Specifications have longer numbers than any type. Such a one stays too large for its type,
  // which is an error only where the output needs it.
  constexpr Bits tooLarge = Bits{1} << 120;
  Bits magnitude = 0;
  for (const char letter : text) {
    if (letter == '_')
      continue;
    const unsigned digit = llvm::hexDigitValue(letter);
    if (digit >= radix)
      refuseDamaged("an integer is malformed");
    magnitude = std::min(magnitude * radix + digit, tooLarge);
  }
  return make<surface::Integer>(static_cast<uint64_t>(magnitude),
                                static_cast<uint64_t>(magnitude >> 64), negative && magnitude != 0,
                                radix == 16, scalar);
}

const surface::Expr *Translator::floating(llvm::StringRef text, Scalar scalar) {
  const bool negative = !text.consume_front("+") && text.consume_front("-");
  const llvm::StringRef whole = takeDigits(text);
  const llvm::StringRef fraction = text.consume_front(".") ? takeDigits(text) : "";
  const llvm::StringRef exponent = text;
  bool wellFormed = !whole.empty() || !fraction.empty();
  if (text.consume_front_insensitive("e")) {
    if (!text.consume_front("-"))
      text.consume_front("+");
    wellFormed &= !takeDigits(text).empty();
  }
  if (!wellFormed || !text.empty())
    refuseDamaged("a floating-point number is malformed");
  const auto orZero = [](std::string_view digits) { return digits.empty() ? "0" : digits; };
  return make<surface::Float>(
      arena_.save(fmt::format("{}{}.{}{}", negative ? "-" : "", orZero(whole), orZero(fraction),
                              std::string_view(exponent))),
      scalar);
}

/// C's own literals cannot be had as `uint8_t *` without a cast that drops const. A private table
/// can, and it becomes const where its uses allow.
const surface::Expr *Translator::literalBuffer(llvm::StringRef bytes, const Type *pointer) {
  const auto elements = arena_.array<const Expr *>(bytes.size() + 1);
  for (size_t i = 0; i < elements.size(); ++i) {
    const uint64_t byte = i < bytes.size() ? bytes.bytes_begin()[i] : 0;
    elements[i] = make<surface::Integer>(byte, uint64_t{0}, false, true, Scalar::U8);
  }
  surface::Decl &table = addCompanion(surface::DeclKind::Global);
  table.name.name =
      symbols_.intern(fmt::format("{}'literal{}", table.name.name.view(), decls_.size()));
  table.attributes.all = *arena_.make<Attribute>(Attribute{AttributeKind::OnDemand, place_, {}});
  table.placement.visibility = Visibility::Private;
  table.type = pointer;
  table.body = make<surface::List>(surface::ListKind::Stack, elements);
  return make<surface::Name>(table.name);
}

} // namespace kc::krml
