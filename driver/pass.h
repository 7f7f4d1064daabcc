// The passes after which the core can be printed and checked, in the order in which they run.
#pragma once

#include "ast/core/checker.h"

#include <array>

namespace kc::driver {

enum class Pass : uint8_t {
  Lower,
  Contracts,
  Fold,
  Facts,
  TailCalls,
  Restrict,
  Checks,
  Tidy,
  Optimise,
  Const,
};

/// As `--dump-after` spells them.
constexpr std::array<llvm::StringRef, static_cast<size_t>(Pass::Const) + 1> passNames{
    "lower",    "contracts", "fold", "facts",    "tail-calls",
    "restrict", "checks",    "tidy", "optimise", "const"};

constexpr core::Stage stageAfter(Pass pass) {
  using enum core::Stage;
  return pass < Pass::Contracts   ? Lowered
         : pass < Pass::TailCalls ? Normalised
         : pass < Pass::Tidy      ? Looped
         : pass < Pass::Const     ? Tidied
                                  : Qualified;
}

} // namespace kc::driver
