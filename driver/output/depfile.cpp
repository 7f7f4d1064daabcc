#include "driver/output/depfile.h"

#include <fmt/format.h>

namespace kc::driver {
namespace {

std::string escape(const std::string &path, Diagnostics &diagnostics) {
  // The two tools have no common escape for these.
  if (const size_t bad = path.find_first_of("\n\r\t\\;=|*?"); bad != std::string::npos)
    diagnostics.error(
        DiagnosticKind::Output, {},
        fmt::format("a depfile cannot name {}, because of its `{}`", path, path[bad]));
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#' || c == ':')
      escaped += '\\';
    else if (c == '$')
      escaped += '$';
    escaped += c;
  }
  return escaped;
}

} // namespace

std::string depfileText(llvm::ArrayRef<std::string> targets, llvm::ArrayRef<std::string> inputs,
                        Diagnostics &diagnostics) {
  if (targets.empty())
    return "";
  std::string rule;
  for (const std::string &target : targets)
    rule += (rule.empty() ? "" : " \\\n") + escape(target, diagnostics);
  rule += ':';
  // An empty rule for each input lets make go on after that input is deleted.
  std::string emptyRules;
  for (const std::string &input : inputs) {
    const std::string escaped = escape(input, diagnostics);
    rule += " \\\n  " + escaped;
    emptyRules += "\n" + escaped + ":\n";
  }
  return rule + "\n" + emptyRules;
}

} // namespace kc::driver
