// KaRaMeL's numbered warnings, and what -warn-error makes of each.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>

namespace kc::driver {

/// Those that can arise in kc, with KaRaMeL's numbers.
enum class Warning : uint8_t {
  CommandFailed = 3,
  IllTyped = 4,
  VariableLengthArray = 6,
  MustCallInitializer = 9,
  NotLowStar = 15,
  RunTimeInitializer = 17,
  LibraryPointer = 27,
};

enum class Level : uint8_t { Silent, Shown, Fatal };

class WarningLevels {
public:
  /// KaRaMeL's defaults.
  WarningLevels();

  /// Applies a list such as `@4+9-15..18`. False if it is malformed.
  bool change(llvm::StringRef changes);
  Level operator[](Warning warning) const { return levels_[static_cast<size_t>(warning)]; }

private:
  std::array<Level, 29> levels_{};
};

} // namespace kc::driver
