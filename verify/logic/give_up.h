// How a proof ends early.
#pragma once

#include "ast/support/source.h"

#include <string>

namespace kc::verify {

/// Thrown where a function is beyond the verifier, which makes its verdict `unknown`.
struct GiveUp {
  std::string reason;
  /// How far the proof had come, if that is the trouble.
  Range place = {};
};

} // namespace kc::verify
