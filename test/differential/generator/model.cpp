#include "test/differential/generator/model.h"

namespace kc::differential {

Text form(std::string_view pattern, std::initializer_list<Piece> pieces) {
  Text text;
  const Piece *next = pieces.begin();
  for (const char letter : pattern) {
    if (letter == '$')
      text += (next++)->text;
    else
      text += letter;
  }
  return text;
}

Text join(const std::vector<Text> &items, std::string_view separator) {
  Text text;
  for (const Text &item : items) {
    if (&item != items.data())
      text += separator;
    text += item;
  }
  return text;
}

/// SplitMix64. The standard library's distributions differ between implementations.
uint64_t Random::next() {
  uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return mixed ^ mixed >> 31;
}

bool isIntegerType(const Text &type) { return type[0] == 'u' || type[0] == 'i'; }

unsigned bitsOf(const Text &type) {
  return type[1] == 's' ? 64 : static_cast<unsigned>(std::stoul(type.substr(1)));
}

Text Length::text() const {
  if (symbol.empty())
    return std::to_string(constant);
  return constant == 0 ? symbol : form("$ + $", {symbol, constant});
}

bool areApart(const View &a, const Length &lengthOfA, const View &b, const Length &lengthOfB) {
  if ((a.where.mayOverlap & b.where.regions) == 0)
    return true;
  const auto endsBefore = [](const View &first, const Length &length, const View &second) {
    return length.symbol.empty() && first.offset + length.constant <= second.offset;
  };
  return !a.base.empty() && a.base == b.base &&
         (endsBefore(a, lengthOfA, b) || endsBefore(b, lengthOfB, a));
}

} // namespace kc::differential
