// JSON values. llvm/Support/JSON.h would do, but version 14 of it does not compile as C++20.
#pragma once

#include <nlohmann/json.hpp>

namespace kc {

/// Members stay in the order in which they were added.
using Json = nlohmann::ordered_json;

template <typename Items, typename Convert>
Json jsonArray(const Items &items, Convert convert) {
  Json array = Json::array();
  for (const auto &item : items)
    array.push_back(convert(item));
  return array;
}

// Bytes that are not UTF-8 become U+FFFD.
std::string compactText(const Json &value);
/// With a line for each member and item, and a last newline.
std::string indentedText(const Json &value);

} // namespace kc
