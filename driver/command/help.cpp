#include "driver/command/help.h"

#include "driver/command/option_table.h"

#include <fmt/format.h>

namespace kc::driver {
namespace {

constexpr std::string_view kcIntroduction = R"(Usage: kc ACTION [OPTION]... FILE...

Compiles .ir and F*'s .krml files, as one program, to C with const, restrict and bounds.
The C goes to the folder `out`, unless -o names another.

Examples:
  kc --emit-c xor.ir && cc -I out out/*.c main.c       compile and build
  kc --emit-c *.krml --bundle 'Api=*' -o dist          keep Api and what it needs
  kc --verify --emit-c xor.ir                          prove the contracts first
  kc --explain=Xor.apply xor.ir                        why is this not restrict?
  kc --suggest-contracts *.krml > contracts.ir         start contracts for an extraction
)";

constexpr std::string_view karamelIntroduction = R"(Usage: kc-krml [OPTION]... FILE...

Takes KaRaMeL's command line. Translates .krml, .json and .ir files to C, compiles that with any
.c files, and links the result with any .o, .a and .S files. The C goes to the current folder,
unless -tmpdir names another.

Examples:
  kc-krml *.krml -bundle 'Main=*' -no-prefix Main -tmpdir out -o main.exe
  kc-krml *.krml contracts.ir -bundle 'Api=*' -skip-compilation -tmpdir dist
  kc-krml @flags.rsp --explain=Api.update
)";

constexpr std::string_view conclusion = R"(
A value follows its option or an `=`. @NAME.rsp stands for the lines of that file.
The exit status is 0, 1 for errors in the input, or 2 for a wrong command line.
)";

std::string describe(const Option &option, Command command) {
  constexpr size_t column = 26;
  std::string usage(option.nameIn(command));
  if (option.needsValue())
    usage += fmt::format(" {}", option.value);
  else if (!option.value.empty())
    usage += fmt::format("[={}", option.value.substr(1));
  if (usage.size() >= column)
    return fmt::format("  {}\n  {:{}}{}\n", usage, "", column, option.help);
  return fmt::format("  {:{}}{}\n", usage, column, option.help);
}

} // namespace

std::string helpText(Command command) {
  std::string text(command == Command::Kc ? kcIntroduction : karamelIntroduction);
  for (const OptionGroup &group : optionGroups()) {
    std::string lines;
    for (const Option &option : group.options)
      if (!option.nameIn(command).empty())
        lines += describe(option, command);
    if (!lines.empty())
      text += fmt::format("\n{}:\n{}", group.title, lines);
  }
  return text.append(conclusion);
}

} // namespace kc::driver
