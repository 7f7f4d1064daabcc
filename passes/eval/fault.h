// Why an evaluation stopped.
#pragma once

#include "ast/support/diagnostic.h"

#include <string>

namespace kc::eval {

struct Fault {
  enum class Cause : uint8_t {
    /// The program is wrong, in the way that `kind` names.
    Error,
    /// It ran an Abort, or overflowed a `cint`.
    Abort,
    /// It passed a limit on steps, depth or memory.
    Limit,
    /// Only the C can tell what comes next: an external, an address as a number, an unset value.
    Undecided,
  };

  Cause cause;
  DiagnosticKind kind;
  /// The access, call or operator at fault; for a postcondition or an invariant, its clause.
  Range range;
  std::string message;

  static Fault error(DiagnosticKind kind, Range range, std::string message) {
    return {Cause::Error, kind, range, std::move(message)};
  }
  static Fault abort(Range range, std::string message) {
    return {Cause::Abort, DiagnosticKind::Assertion, range, std::move(message)};
  }
  static Fault limit(Range range, std::string message) {
    return {Cause::Limit, DiagnosticKind::Limit, range, std::move(message)};
  }
  static Fault undecided(Range range, std::string message) {
    return {Cause::Undecided, DiagnosticKind::Unknown, range, std::move(message)};
  }
};

} // namespace kc::eval
