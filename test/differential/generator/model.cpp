#include "test/differential/generator/model.h"

#include <cctype>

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

Text indented(const Text &lines) {
  Text text;
  for (const char letter : lines) {
    if (text.empty() || text.back() == '\n')
      text += "  ";
    text += letter;
  }
  return text;
}

size_t findWord(const Text &text, const Text &name, size_t from) {
  const auto isInWord = [&](size_t at) {
    return at < text.size() && (std::isalnum(text[at]) || text[at] == '_' || text[at] == '\'');
  };
  for (size_t at = text.find(name, from); at != Text::npos; at = text.find(name, at + 1))
    if (!isInWord(at - 1) && !isInWord(at + name.size()))
      return at;
  return Text::npos;
}

bool isIntegerType(const Text &type) {
  return !type.empty() && (type[0] == 'u' || type[0] == 'i') && type != "unit";
}

unsigned bitsOf(const Text &type) {
  return type[1] == 's' ? 64 : static_cast<unsigned>(std::stoul(type.substr(1)));
}

Text Length::text() const {
  if (symbol.empty())
    return std::to_string(constant);
  const Text scaled = scale == 1 ? symbol : form("$ * $", {scale, symbol});
  return constant == 0 ? scaled : form("$ + $", {scaled, constant});
}

Text pointerOf(const Parameter &parameter) {
  switch (parameter.kind) {
  case Parameter::Kind::Span: return parameter.name + ".data";
  case Parameter::Kind::SpanReference:
  case Parameter::Kind::Holder:
    return parameter.name + (parameter.isNested ? "->inner.data" : "->data");
  default: return parameter.name;
  }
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
