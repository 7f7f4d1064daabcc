#include "passes/facts/walk/findings.h"

#include "passes/facts/walk/speller.h"

#include <fmt/format.h>

namespace kc::facts {

using namespace core;

namespace {

Note birthNote(const Source &source) {
  if (source.kind == Origin::Kind::Unknown)
    return {source.range, "the pointer comes from here"};
  if (source.isArgument())
    return {source.range, "the buffer comes from this parameter"};
  return {source.range, source.kind == Origin::Kind::Global ? "the buffer is defined here"
                                                            : "the buffer is allocated here"};
}

std::string_view describe(Window::Basis basis) {
  switch (basis) {
  case Window::Basis::Allocation: return "the buffer is allocated here";
  case Window::Basis::Contract: return "its extent is stated here";
  case Window::Basis::Reference: return "a `ref` points to one element";
  case Window::Basis::Array: return "it points into this array";
  case Window::Basis::Slice: return "its extent is chosen here";
  }
  return {};
}

} // namespace

void Findings::report(Severity severity, DiagnosticKind kind, const Site &site, std::string message,
                      std::vector<Note> notes, std::string_view inCallee) {
  if (site.inCallee.known())
    notes.insert(notes.begin(), {site.inCallee, std::string(inCallee)});
  llvm::erase_if(notes, [](const Note &note) { return !note.range.known(); });
  diagnostics.push_back({severity, kind, site.range, std::move(message), std::move(notes)});
}

const Source *Findings::deadObject(const Value &pointer) {
  const auto isDead = [&](const Source *source) {
    const Status &status = walk_.flow.status(*source);
    // Once a scope has ended, so have the buffers that it made in earlier iterations.
    return status.life == Life::Ended || (status.isDead() && pointer.pinsDown(*source));
  };
  // Where its sources are those of other fields, it may be null in every run.
  if (!pointer.sources.empty() &&
      !(pointer.vague && pointer.mayBeNull && pointer.sources.size() == 1) &&
      llvm::all_of(pointer.sources, isDead))
    return pointer.sources[0];
  return pointer.identity && walk_.flow.status(*pointer.identity).isDead() ? pointer.identity
                                                                           : nullptr;
}

const Source *Findings::deadAndNotNull(const Value &pointer) {
  if (!pointer.mayBeNull)
    return deadObject(pointer);
  const Source *identity = pointer.identity;
  return identity && !identity->isNullable && walk_.flow.status(*identity).isDead() ? identity
                                                                                    : nullptr;
}

std::vector<Note> Findings::lifeNotes(const Source &source) {
  const Status &status = walk_.flow.status(source);
  return {birthNote(source),
          {status.end, status.life == Life::Ended ? "its scope ends here" : "it is freed here"}};
}

void Findings::reportUse(const Source &source, const Site &site) {
  const bool ended = walk_.flow.status(source).life == Life::Ended;
  report(Severity::Warning, DiagnosticKind::Lifetime, site,
         fmt::format("{} uses a buffer after {}", site.subject(),
                     ended ? "the end of its scope" : "it is freed"),
         lifeNotes(source), "it is used here");
}

/// A loop that runs the statement in every iteration certainly runs it with its first and last
/// index.
bool Findings::isPositiveInSomeIteration(Term term) {
  for (const Iterations *loop = walk_.flow.iterations; loop && !term.isConstant();
       loop = loop->outer)
    term = loop->atExtreme(term, walk_.algebra);
  return walk_.flow.atMost(1, term);
}

void Findings::checkBounds(const Value &address, Term size, const Type &element, const Site &site) {
  Algebra &algebra = walk_.algebra;
  const Span &window = address.window->span;
  bool isPastEnd = false;
  {
    const Algebra::Scratch scratch(algebra);
    const Term excess = algebra.subtract(algebra.add(address.number, size), window.end);
    isPastEnd = isPositiveInSomeIteration(excess);
    // Of a callee, only the end of its furthest access is known.
    if (!isPastEnd &&
        (site.callee || !isPositiveInSomeIteration(algebra.subtract(window.start, address.number))))
      return;
    // An empty range is no access. One that starts inside the window and ends outside is not empty.
    if (!walk_.flow.atMost(1, size) &&
        !(isPastEnd && walk_.flow.atMost(address.number, window.end)))
      return;
  }
  Speller speller(walk_, Speller::At::Anywhere);
  const int64_t unit = walk_.layouts.sizeOf(element);
  const std::string count =
      speller.text(algebra.exactQuotient(algebra.subtract(window.end, window.start), unit));
  const std::string index = speller.text(algebra.quotient(
      algebra.subtract(algebra.add(address.number, isPastEnd ? algebra.add(size, -1) : 0),
                       window.start),
      unit));
  const std::string_view noun = element.kind == TypeKind::Any ? "byte" : "element";
  report(Severity::Warning, DiagnosticKind::Bounds, site,
         fmt::format(
             "{} reaches {}{} of a buffer{}", site.subject(),
             index.empty() ? "" : fmt::format("{} {}, ", noun, index),
             isPastEnd ? "past the end" : "before the start",
             count.empty() ? "" : fmt::format(" of {} {}{}", count, noun, count == "1" ? "" : "s")),
         {{address.window->range, std::string(describe(address.window->basis))}},
         "it needs that much here");
}

void Findings::checkPassed(const Value &pointer, const Site &site) {
  if (const Source *dead = deadAndNotNull(pointer); dead && walk_.flow.reachable)
    reportUse(*dead, site);
}

void Findings::checkFree(const Value &pointer, const Site &site) {
  // Freeing null is no fault.
  const Source *dead = deadAndNotNull(pointer);
  if (!walk_.flow.reachable || (pointer.mayBeNull && !dead) || pointer.sources.empty())
    return;
  const Source &first = *pointer.sources[0];
  const auto warn = [&](std::string_view what, std::vector<Note> notes) {
    report(Severity::Warning, DiagnosticKind::Lifetime, site,
           fmt::format("{} frees {}", site.subject(), what), std::move(notes),
           "this is where it does");
  };
  const auto isNotHeap = [](const Source *source) {
    return source->kind == Origin::Kind::Stack || source->kind == Origin::Kind::Static ||
           (source->global && source->window);
  };
  if (llvm::all_of(pointer.sources, isNotHeap))
    warn(first.kind == Origin::Kind::Stack ? "stack memory" : "static memory", {birthNote(first)});
  else if (dead)
    warn("a buffer a second time", lifeNotes(*dead));
  else if (first.kind == Origin::Kind::Heap && pointer.definite() &&
           walk_.flow.atMost(1, pointer.number))
    warn("a pointer into the middle of a buffer", {birthNote(first)});
}

void Findings::checkApart(const Value &a, Term sizeOfA, const Value &b, Term sizeOfB,
                          bool mayBeEqual, const Site &site) {
  Flow &flow = walk_.flow;
  const Source *source = a.definite();
  if (!flow.reachable || !source || source != b.definite() || a.mayBeNull || b.mayBeNull)
    return;
  // The branch may be there to leave out this very case, as in `if dst != src then blit(...)`.
  if (flow.mayBeRuledOut || (walk_.pointersMayBeEqual && !walk_.isUnconditional()))
    return;
  const auto isBelow = [&](Term x, Term y) { return flow.atMost(walk_.algebra.add(x, 1), y); };
  const bool overlap = flow.atMost(1, sizeOfA) && flow.atMost(1, sizeOfB) &&
                       isBelow(a.number, walk_.algebra.add(b.number, sizeOfB)) &&
                       isBelow(b.number, walk_.algebra.add(a.number, sizeOfA));
  if (!overlap || (mayBeEqual && !isBelow(a.number, b.number) && !isBelow(b.number, a.number)))
    return;
  report(Severity::Error, DiagnosticKind::Aliasing, site,
         site.callee
             ? fmt::format("these arguments overlap, and `{}` needs them {}",
                           site.callee->name.name.view(), mayBeEqual ? "equal or apart" : "apart")
             : "the source and the target of this `blit` overlap",
         {{source->range, "both point into this buffer"}}, "this clause says so");
}

void Findings::checkEscape(const Value &value, bool isReturned, Range range) {
  if (value.parts)
    for (const Value &field : value.parts->fields)
      checkEscape(field, isReturned, range);
  const auto isStack = [](const Source *source) { return source->kind == Origin::Kind::Stack; };
  if (value.sources.empty() || value.mayBeNull || value.vague ||
      !llvm::all_of(value.sources, isStack))
    return;
  const Source &source = *value.sources[0];
  report(Severity::Warning, DiagnosticKind::Lifetime, {range},
         isReturned ? "this returns a pointer to a stack buffer"
                    : "this stores a pointer to a stack buffer, which is still there when the "
                      "function returns",
         {birthNote(source), {walk_.flow.status(source).end, "its scope ends here"}}, {});
}

} // namespace kc::facts
