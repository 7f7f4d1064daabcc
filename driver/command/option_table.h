// The one table of options, which serves kc and kc-krml, their parser and their help.
#pragma once

#include "driver/command/invocation.h"

#include <span>

namespace kc::driver {

struct Option {
  /// The spelling that both commands take. Empty where only kc-krml has the option.
  std::string_view name;
  /// KaRaMeL's spelling, which only kc-krml takes, and which wins there over any `name`.
  std::string_view karamelName;
  /// What the help calls the value. Empty for none; in brackets where it is optional.
  std::string_view value;
  /// For a refused option, what to do instead.
  std::string_view help;
  /// Null for a refused option. Adds to `errors` what is wrong with the value.
  void (*apply)(Invocation &invocation, llvm::StringRef value);

  bool needsValue() const { return !value.empty() && !value.ends_with(']'); }
  /// Empty where the command lacks the option.
  std::string_view nameIn(Command command) const {
    return command == Command::Karamel && !karamelName.empty() ? karamelName : name;
  }
};

struct OptionGroup {
  std::string_view title;
  std::span<const Option> options;
};

std::span<const OptionGroup> optionGroups();

constexpr std::string_view runFStar =
    "kc does not run F*; run `fstar.exe --codegen krml` first, and pass the .krml files";

} // namespace kc::driver
