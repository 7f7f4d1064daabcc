#include "ast/ir/literals.h"

#include "ast/ir/syntax_error.h"
#include "ast/ir/value_stack.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace kc::ir {
namespace {

bool isDigitIn(unsigned base, char c) { return llvm::hexDigitValue(c) < base; }

/// Removes a run of digits and underscores from the front of `text`.
llvm::StringRef takeDigits(llvm::StringRef &text, unsigned base) {
  size_t length = 0;
  while (length < text.size() && (isDigitIn(base, text[length]) || text[length] == '_'))
    ++length;
  const llvm::StringRef digits = text.take_front(length);
  text = text.drop_front(length);
  return digits;
}

bool hasDigit(llvm::StringRef digits) { return !digits.ltrim('_').empty(); }

std::optional<Scalar> readSuffix(llvm::StringRef text, bool forFloat, Range range) {
  if (text.empty())
    return std::nullopt;
  const std::optional<Scalar> suffix = scalarNamed(text);
  if (suffix && (forFloat ? isFloat(*suffix) : isInteger(*suffix)))
    return suffix;
  if (forFloat)
    refuse(range, "malformed number: a float's suffix is 'f32' or 'f64'");
  if ((suffix && isFloat(*suffix)) || llvm::toLower(text.front()) == 'e')
    refuse(range, "malformed number: a float has digits on both sides of the point, as in 1.0");
  refuse(range, "malformed number: an integer is decimal or 0x, with a suffix such as 'u8'");
}

Bits valueOf(llvm::StringRef digits, unsigned base, Range range) {
  Bits value = 0;
  for (const char letter : digits) {
    if (letter == '_')
      continue;
    const unsigned digit = llvm::hexDigitValue(letter);
    const bool nearLimit = value >> 120 != 0;
    if (nearLimit && value > (~Bits{0} - digit) / base)
      throw SyntaxError{{Severity::Error, DiagnosticKind::Type, range,
                         "this literal fits no type: it needs more than 128 bits"}};
    value = value * base + digit;
  }
  return value;
}

/// Removes the fraction and any exponent from the front of `rest`.
void skipFraction(llvm::StringRef &rest, unsigned base, Range range) {
  takeDigits(rest, base);
  const bool hasExponent = rest.consume_front_insensitive(base == 16 ? "p" : "e");
  if (hasExponent && !rest.consume_front("+"))
    rest.consume_front("-");
  if (hasExponent ? !hasDigit(takeDigits(rest, 10)) : base == 16)
    refuse(range, "malformed number: this float needs an exponent");
}

/// Removes up to `most` digits from the front of `rest`. Large values stay large.
uint32_t takeCode(llvm::StringRef &rest, unsigned base, size_t least, size_t most, Range escape) {
  constexpr uint32_t tooLarge = 1U << 24;
  uint32_t code = 0;
  size_t count = 0;
  for (; count < std::min(most, rest.size()) && isDigitIn(base, rest[count]); ++count)
    code = std::min(code * base + llvm::hexDigitValue(rest[count]), tooLarge);
  if (count < least)
    refuse(escape, "this escape has too few digits");
  rest = rest.drop_front(count);
  return code;
}

void appendByte(uint32_t code, Range escape, std::string &bytes) {
  if (code > 0xff)
    refuse(escape,
           "this escape does not fit a byte; as in C, '\\x' takes every hex digit after it");
  bytes += static_cast<char>(code);
}

void appendCharacter(uint32_t code, Range escape, std::string &bytes) {
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> encoded{};
  char *end = encoded.data();
  if (!llvm::ConvertCodePointToUTF8(code, end))
    refuse(escape, "this escape names no Unicode character");
  bytes.append(encoded.data(), end);
}

/// `rest` starts after the backslash.
void takeEscape(llvm::StringRef &rest, Range escape, std::string &bytes) {
  constexpr std::string_view letters = "abfnrtv\\'\"?";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"?";
  const char letter = rest.front();
  if (isDigitIn(8, letter))
    return appendByte(takeCode(rest, 8, 1, 3, escape), escape, bytes);
  rest = rest.drop_front();
  if (letter == 'x')
    return appendByte(takeCode(rest, 16, 1, SIZE_MAX, escape), escape, bytes);
  if (letter == 'u' || letter == 'U') {
    const size_t length = letter == 'u' ? 4 : 8;
    return appendCharacter(takeCode(rest, 16, length, length, escape), escape, bytes);
  }
  const size_t index = letters.find(letter);
  if (index == std::string_view::npos)
    refuse(escape, "unknown escape; a backslash itself is written '\\\\'");
  bytes += meanings[index];
}

const surface::Expr *readAnyNumber(llvm::StringRef text, bool negative, Range range, Arena &arena) {
  const bool hexadecimal = text.size() > 1 && text[0] == '0' && llvm::toLower(text[1]) == 'x';
  const unsigned base = hexadecimal ? 16 : 10;
  llvm::StringRef rest = text.drop_front(hexadecimal ? 2 : 0);
  const llvm::StringRef digits = takeDigits(rest, base);
  if (hexadecimal && !hasDigit(digits))
    refuse(range, "malformed number: no digits follow '0x'");

  if (!rest.empty() && rest.consume_front(".")) {
    skipFraction(rest, base, range);
    std::string plain = (negative ? "-" : "") + text.drop_back(rest.size()).str();
    std::erase(plain, '_');
    return arena.make<surface::Float>(
        surface::Float{range, arena.save(plain), readSuffix(rest, true, range)});
  }
  const Bits value = valueOf(digits, base, range);
  return arena.make<surface::Integer>(
      surface::Integer{range, static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64),
                       negative, hexadecimal, readSuffix(rest, false, range)});
}

} // namespace

const surface::Expr *readNumber(llvm::StringRef text, bool negative, Range range, Arena &arena) {
  // Nearly every number is a few decimal digits.
  if (text.size() > std::numeric_limits<uint64_t>::digits10)
    return readAnyNumber(text, negative, range, arena);
  uint64_t value = 0;
  for (const char digit : text) {
    if (!llvm::isDigit(digit))
      return readAnyNumber(text, negative, range, arena);
    value = value * 10 + (digit - '0');
  }
  return new (arena) surface::Integer{range, value, 0, negative};
}

llvm::StringRef readString(llvm::StringRef text, Range range, Arena &arena) {
  std::string bytes;
  for (llvm::StringRef rest = text.drop_front().drop_back(); !rest.empty();) {
    const uint32_t offset = range.begin + static_cast<uint32_t>(rest.data() - text.data());
    const char next = rest.front();
    rest = rest.drop_front();
    if (next == '\\')
      takeEscape(rest, {offset, offset + 2}, bytes);
    else
      bytes += next;
  }
  return arena.save(bytes);
}

} // namespace kc::ir
