// How a proof ends early.
#pragma once

#include <string>

namespace kc::verify {

/// Thrown where a function is beyond the verifier, which makes its verdict `unknown`.
struct GiveUp {
  std::string reason;
};

} // namespace kc::verify
