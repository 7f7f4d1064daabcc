// Reports the faults that are certain if their statement is reached. The pointer analysis asks at
// each access, free, call and return; an unknown fact gives no finding.
#pragma once

#include "passes/facts/walk/walk.h"

namespace kc::facts {

class Findings {
public:
  explicit Findings(Walk &walk) : walk_(walk) {}

  /// Of the current walk.
  std::vector<Diagnostic> diagnostics;

  /// The statement or expression at fault and, for a call, who does it where.
  struct Site {
    Range range;
    const core::Function *callee = nullptr;
    Range inCallee;

    /// Who does it, as a message says.
    std::string subject() const {
      return callee ? "`" + std::string(callee->name.name.view()) + "`" : "this";
    }
  };

  /// An access of `size` bytes at the address, through a pointer to `element`.
  void checkAccess(const Value &address, Term size, const core::Type &element, const Site &site) {
    if (!walk_.flow.reachable || address.sources.empty() || size.is(0))
      return;
    // An empty range may have a null pointer.
    if (const Source *dead = deadObject(address);
        dead && ((!site.callee && deadAndNotNull(address)) || walk_.flow.atMost(1, size)))
      reportUse(*dead, site);
    checkSlice(address, size, element, site);
  }
  /// The bytes must be inside the pointer's window.
  void checkSlice(const Value &address, Term size, const core::Type &element, const Site &site) {
    if (walk_.mustStayInWindow(address) && address.number.known() && walk_.flow.reachable)
      checkBounds(address, size, element, site);
  }
  /// An argument of an external, which has no use for a pointer to nothing.
  void checkPassed(const Value &pointer, const Site &site);
  void checkFree(const Value &pointer, const Site &site);
  /// Two ranges that must be apart. `clause` is unknown for a `blit`.
  void checkApart(const Value &a, Term sizeOfA, const Value &b, Term sizeOfB, bool mayBeEqual,
                  const Site &site);
  /// A value that outlives the call, by being returned or by staying in memory.
  void checkEscape(const Value &value, bool isReturned, Range range);
  void report(Severity severity, DiagnosticKind kind, const Site &site, std::string message,
              std::vector<Note> notes, std::string_view inCallee);

private:
  void reportUse(const Source &source, const Site &site);
  void checkBounds(const Value &address, Term size, const core::Type &element, const Site &site);
  bool isPositiveInSomeIteration(Term term);
  /// Null unless what the pointer points into is certainly dead.
  const Source *deadObject(const Value &pointer);
  const Source *deadAndNotNull(const Value &pointer);
  std::vector<Note> lifeNotes(const Source &source);

  Walk &walk_;
};

} // namespace kc::facts
