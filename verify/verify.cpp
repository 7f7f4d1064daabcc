#include "verify/verify.h"

namespace kc::verify {

std::string verifyProgram(const core::Program &, const Facts &, const Options &, Context &) {
  return {};
}

} // namespace kc::verify
