#include "ast/support/diagnostic.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace kc {

std::string_view nameOf(DiagnosticKind kind) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"input",         "syntax",       "name",      "type",        "match",
       "contract",      "bundle",       "limit",     "unsupported", "initializer",
       "output",        "immutable",    "null",      "lifetime",    "bounds",
       "aliasing",      "precondition", "modifies",  "overflow",    "division",
       "postcondition", "invariant",    "assertion", "termination", "unknown"});
  static_assert(names.size() == static_cast<size_t>(DiagnosticKind::Unknown) + 1);
  return names[static_cast<size_t>(kind)];
}

void Diagnostics::report(Diagnostic diagnostic) {
  const std::lock_guard lock(mutex_);
  hasErrors_ |= diagnostic.severity == Severity::Error;
  all_.push_back(std::move(diagnostic));
}

bool Diagnostics::hasErrors() const {
  const std::lock_guard lock(mutex_);
  return hasErrors_;
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  const std::lock_guard lock(mutex_);
  const auto key = [](const Diagnostic &d) {
    return std::tie(d.range.begin, d.kind, d.severity, d.message);
  };
  std::vector<Diagnostic> result = all_;
  std::ranges::stable_sort(result, {}, key);
  const auto same = [&](const Diagnostic &a, const Diagnostic &b) { return key(a) == key(b); };
  result.erase(std::unique(result.begin(), result.end(), same), result.end());
  return result;
}

} // namespace kc
