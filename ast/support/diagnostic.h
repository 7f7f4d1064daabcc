// Diagnostics as data. The terminal, SARIF and the language server each print the same records.
#pragma once

#include "ast/support/source.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace kc {

enum class Severity : uint8_t { Warning, Error };

enum class DiagnosticKind : uint8_t {
  // The input.
  Input,
  Syntax,
  Name,
  Type,
  Match,
  Contract,
  Bundle,
  Limit,
  Unsupported,
  Initializer,
  Output,
  /// A fault in kc itself.
  Internal,
  // Faults, whether found or left unproved.
  Immutable,
  Null,
  Lifetime,
  Bounds,
  Uninitialised,
  Aliasing,
  Precondition,
  Modifies,
  Overflow,
  Division,
  Postcondition,
  Invariant,
  Assertion,
  Termination,
  Unknown,
};

/// The word between the brackets.
std::string_view nameOf(DiagnosticKind kind);

struct Note {
  Range range;
  std::string message;
  bool operator==(const Note &) const = default;
};

struct Diagnostic {
  Severity severity;
  DiagnosticKind kind;
  Range range;
  std::string message;
  std::vector<Note> notes;
};

/// Safe to report to from several threads.
class Diagnostics {
public:
  void report(Diagnostic diagnostic);
  void error(DiagnosticKind kind, Range range, std::string message, std::vector<Note> notes = {}) {
    report({Severity::Error, kind, range, std::move(message), std::move(notes)});
  }
  void warning(DiagnosticKind kind, Range range, std::string message,
               std::vector<Note> notes = {}) {
    report({Severity::Warning, kind, range, std::move(message), std::move(notes)});
  }

  /// Takes back those that match, for a stage that has more to say of the same faults.
  void withdraw(llvm::function_ref<bool(const Diagnostic &)> matches);

  bool hasErrors() const;
  /// In source order, whichever thread came first, and without the repeats of generic instances.
  /// A fault at one site is reported once: as an error if any is, and under the first of its kinds.
  std::vector<Diagnostic> sorted() const;

private:
  mutable std::mutex mutex_;
  std::vector<Diagnostic> all_;
  bool hasErrors_ = false;
};

} // namespace kc
