#include "driver/command/warning_levels.h"

#include <algorithm>

namespace kc::driver {

WarningLevels::WarningLevels() { change("+1..28@2..3@9@11@19-23@26..28"); }

bool WarningLevels::change(llvm::StringRef changes) {
  while (!changes.empty()) {
    const size_t level = llvm::StringRef("-+@").find(changes.front());
    changes = changes.drop_front();
    size_t first = 0;
    if (level == llvm::StringRef::npos || changes.consumeInteger(10, first))
      return false;
    size_t last = first;
    if (changes.consume_front("..") && changes.consumeInteger(10, last))
      return false;
    // Numbers that later versions of KaRaMeL add stand for nothing here.
    for (size_t number = first; number <= std::min(last, levels_.size() - 1); ++number)
      levels_[number] = static_cast<Level>(level);
  }
  return true;
}

} // namespace kc::driver
