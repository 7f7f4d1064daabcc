#include "driver/explain/json.h"

#include "ast/support/text.h"

#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>

namespace kc {
namespace {

/// Puts `item` before the closing bracket of `container`.
void insert(std::string &container, const std::string &item) {
  const char closer = container.back();
  container.pop_back();
  if (container.size() > 1)
    container += ',';
  container += item;
  container += closer;
}

/// The length of the string that `text` starts with, quotes included.
size_t lengthOfString(llvm::StringRef text) {
  size_t length = 1;
  while (text[length] != '"')
    length += text[length] == '\\' ? 2 : 1;
  return length + 1;
}

} // namespace

Json::Json(llvm::StringRef text) : text_("\"") {
  for (const llvm::UTF8 *at = text.bytes_begin(); at != text.bytes_end();) {
    const bool legal = *at < 0x80 || llvm::isLegalUTF8Sequence(at, text.bytes_end());
    const size_t length = legal ? llvm::getNumBytesForUTF8(*at) : 1;
    if (!legal)
      text_ += "\\ufffd";
    else if (*at == '\n')
      text_ += "\\n";
    else if (*at < 0x20 || *at == 0x7f)
      text_ += fmt::format("\\u{:04x}", *at);
    else
      text_.append(*at == '"' || *at == '\\' ? 1 : 0, '\\').append(at, at + length);
    at += length;
  }
  text_ += '"';
}

Json Json::object(std::initializer_list<Member> members) {
  Json result;
  result.text_ = "{}";
  for (const Member &member : members)
    result.add(member.first, member.second);
  return result;
}

Json Json::array(std::initializer_list<Json> items) {
  Json result;
  result.text_ = "[]";
  for (const Json &item : items)
    result.push(item);
  return result;
}

void Json::add(llvm::StringRef key, const Json &value) {
  insert(text_, Json(key).text_ + ":" + value.text_);
}

void Json::push(const Json &item) { insert(text_, item.text_); }

std::string Json::indented() const {
  std::string result;
  size_t depth = 0;
  const auto newLine = [&] { result.append("\n").append(2 * depth, ' '); };
  for (llvm::StringRef rest = text_; !rest.empty();) {
    const bool isEmpty = startsWith(rest, "{}") || startsWith(rest, "[]");
    const llvm::StringRef piece =
        rest.take_front(rest.front() == '"' ? lengthOfString(rest) : 1 + isEmpty);
    rest = rest.drop_front(piece.size());
    if (piece == "}" || piece == "]") {
      --depth;
      newLine();
    }
    result += piece == ":" ? ": " : piece;
    const bool opens = piece == "{" || piece == "[";
    depth += opens;
    if (opens || piece == ",")
      newLine();
  }
  return result + '\n';
}

} // namespace kc
