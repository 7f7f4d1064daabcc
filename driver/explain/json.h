// JSON output. llvm/Support/JSON.h would do, but version 14 of it does not compile as C++20.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <concepts>
#include <string>
#include <utility>

namespace kc {

/// A value, held as its text.
class Json {
public:
  using Member = std::pair<llvm::StringRef, Json>;

  /// null
  Json() = default;
  /// Bytes that are not UTF-8 become U+FFFD.
  Json(llvm::StringRef text);
  Json(const char *text) : Json(llvm::StringRef(text)) {}
  Json(const std::string &text) : Json(llvm::StringRef(text)) {}
  Json(std::string_view text) : Json(llvm::StringRef(text)) {}
  template <std::integral Number>
  Json(Number number) {
    if constexpr (std::same_as<Number, bool>)
      text_ = number ? "true" : "false";
    else
      text_ = std::to_string(number);
  }

  static Json object(std::initializer_list<Member> members = {});
  static Json array(std::initializer_list<Json> items = {});
  template <typename Items, typename Convert>
  static Json arrayOf(const Items &items, Convert convert) {
    Json result = array();
    for (const auto &item : items)
      result.push(convert(item));
    return result;
  }

  /// Adds a member to an object.
  void add(llvm::StringRef key, const Json &value);
  /// Adds an item to an array.
  void push(const Json &item);

  const std::string &text() const { return text_; }
  /// With a line for each member and item, and a last newline.
  std::string indented() const;

private:
  std::string text_ = "null";
};

} // namespace kc
