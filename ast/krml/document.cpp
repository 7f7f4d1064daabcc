#include "ast/krml/document.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace kc::krml {
namespace {

/// F*'s own copy of the format spells a few constructors differently.
std::string_view usualSpelling(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> others[] = {
      {"ETypApp", "ETApp"},
      {"CInline", "Inline"},
      {"CNoInline", "NoInline"},
      {"Abstract", "AbstractStruct"},
      {"ManuallyManaged", "Heap"}};
  for (const auto &[other, usual] : others)
    if (name == other)
      return usual;
  return name;
}

} // namespace

void refuseDamaged(std::string_view what) {
  throw Refusal{DiagnosticKind::Input, fmt::format("damaged .krml file: {}", what)};
}

Word integerWord(int64_t value) {
  if (value < 0 || value >= int64_t{1} << 30)
    refuseDamaged(fmt::format("the integer {} is out of range", value));
  return makeWord(WordKind::Integer, static_cast<size_t>(value));
}

std::optional<Value> Value::option() const {
  if (word_ == (document_->isJson ? nothing : integerWord(0)))
    return std::nullopt;
  return document_->isJson ? *this : tuple<1>()[0];
}

unsigned Value::namedConstructor(const VariantType &type) const {
  if (kind() != WordKind::Block || fieldCount() < 1 || fieldCount() > 2)
    refuseConstructor(type);
  const std::string_view name = field(0).string();
  auto found = std::find(type.names.begin(), type.names.end(), name);
  if (found == type.names.end())
    found = std::find(type.names.begin(), type.names.end(), usualSpelling(name));
  if (found != type.names.end())
    return static_cast<unsigned>(found - type.names.begin());
  std::string shown;
  llvm::raw_string_ostream stream(shown);
  llvm::printEscapedString(name.substr(0, 60), stream);
  throw Refusal{DiagnosticKind::Input,
                fmt::format("unknown {} tag \"{}\"; the file may come from a newer F* or a fork",
                            type.description, shown)};
}

void Value::refuseConstructor(const VariantType &type) const {
  const bool hasData = kind() == WordKind::Block && fieldCount() == 1;
  if (document_->isJson || (!hasData && kind() != WordKind::Integer))
    refuseDamaged(fmt::format("a malformed {}", type.description));
  throw Refusal{
      DiagnosticKind::Input,
      fmt::format("unknown {} tag {} ({} data); the file may come from a newer F* or a fork",
                  type.description, hasData ? tag() : data(), hasData ? "with" : "without")};
}

List::List(Value list) : rest_(list) {
  if (list.document_->isJson) {
    remaining_ = list.size();
    return;
  }
  for (; list.word_ != makeWord(WordKind::Integer, 0); list = list.tuple<2>()[1])
    ++remaining_;
}

} // namespace kc::krml
