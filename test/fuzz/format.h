// Which reader a run of the fuzzer feeds.
#pragma once

#include <cstdlib>
#include <string_view>

namespace kc::fuzz {

/// ir, krml or json, which is also the input's suffix. $KC_FUZZ_FORMAT chooses.
inline std::string_view inputFormat() {
  const char *chosen = std::getenv("KC_FUZZ_FORMAT");
  return chosen ? chosen : "ir";
}

} // namespace kc::fuzz
