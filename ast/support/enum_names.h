// The spellings of an enumeration, in both directions.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace kc {

template <typename Enum, Enum last>
struct EnumNames {
  std::array<std::string_view, static_cast<size_t>(last) + 1> names;

  constexpr std::string_view operator[](Enum value) const {
    return names[static_cast<size_t>(value)];
  }
  constexpr std::optional<Enum> find(std::string_view name) const {
    for (size_t i = 0; i < names.size(); ++i)
      if (names[i] == name)
        return static_cast<Enum>(i);
    return std::nullopt;
  }
};

} // namespace kc
