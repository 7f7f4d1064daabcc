#include "ast/support/diagnostic.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace kc {

std::string_view nameOf(DiagnosticKind kind) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"input",        "syntax",      "name",        "type",        "match",         "contract",
       "bundle",       "limit",       "unsupported", "initializer", "output",        "internal",
       "immutable",    "null",        "lifetime",    "bounds",      "uninitialised", "aliasing",
       "precondition", "modifies",    "overflow",    "division",    "postcondition", "invariant",
       "assertion",    "termination", "unknown"});
  static_assert(names.size() == static_cast<size_t>(DiagnosticKind::Unknown) + 1);
  return names[static_cast<size_t>(kind)];
}

void Diagnostics::report(Diagnostic diagnostic) {
  const std::lock_guard lock(mutex_);
  hasErrors_ |= diagnostic.severity == Severity::Error;
  all_.push_back(std::move(diagnostic));
}

void Diagnostics::withdraw(llvm::function_ref<bool(const Diagnostic &)> matches) {
  const std::lock_guard lock(mutex_);
  std::erase_if(all_, matches);
  hasErrors_ = std::ranges::count(all_, Severity::Error, &Diagnostic::severity) > 0;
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

  // A finding and a failed proof may both describe one fault.
  const auto isFault = [](const Diagnostic &d) {
    return d.kind >= DiagnosticKind::Null && d.kind <= DiagnosticKind::Modifies;
  };
  std::vector<Diagnostic> kept;
  for (Diagnostic &next : result) {
    // A place in a .krml is one offset wide, and stands for many sites.
    const bool repeats = !kept.empty() && kept.back().range == next.range &&
                         next.range.end > next.range.begin + 1 && isFault(kept.back()) &&
                         isFault(next);
    if (!repeats)
      kept.push_back(std::move(next));
    else if (next.severity > kept.back().severity)
      kept.back() = std::move(next);
  }
  return kept;
}

} // namespace kc
