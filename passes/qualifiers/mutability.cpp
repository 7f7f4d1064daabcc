#include "passes/qualifiers/mutability.h"

#include "passes/qualifiers/boundary.h"
#include "passes/qualifiers/pointer_flow.h"

#include <fmt/format.h>

namespace kc::qualifiers {

Mutability::Mutability(const core::Program &program, Reasons reasons)
    : levels(program), graph(levels.end(), reasons == Reasons::Keep) {
  Boundary boundary(program, *this);
  addPointerFlows(program, boundary, *this);
  boundary.addDeclarations();
  graph.solve();
}

static std::string describeStep(Cause cause, const std::string &variable) {
  const std::string subject = variable.empty() ? "it" : variable;
  switch (cause) {
  case Cause::Assigned: return "it is written here";
  case Cause::Freed: return "it is freed here";
  case Cause::Wiped: return "it is wiped here";
  case Cause::FilledAfterDeclaration: return "it gets its contents after its declaration";
  case Cause::ListedInContract: return "the contract lets it be written or freed";
  case Cause::UnknownExternal:
    return fmt::format("C code may write {}, as the external has no `modifies` clause", subject);
  case Cause::ReturnedByExternal:
    return fmt::format("the external may return or store a writable pointer into {}", subject);
  case Cause::VisibleToC: return fmt::format("C code can reach {}, and may write it", subject);
  case Cause::Reinterpreted: return "a cast gives it another type";
  case Cause::PointsToArray: return "C11 cannot add const to a pointer to an array";
  case Cause::Flows: return fmt::format("it flows into {}", variable);
  case Cause::Agrees: return fmt::format("its C type must agree with that of {}", variable);
  }
  return {};
}

std::vector<Note> Mutability::whyWritten(Level level) const {
  std::vector<Note> notes;
  if (!isWritten(level))
    return notes;
  const auto addStep = [&](const LevelGraph::Step &step) {
    const std::string variable =
        step.level == graph.outside() ? "C code" : levels.describe(step.level);
    const bool passesThroughTemporary = step.reason.cause >= Cause::Flows && variable.empty();
    if (!passesThroughTemporary)
      notes.push_back({step.reason.range, describeStep(step.reason.cause, variable)});
  };
  constexpr unsigned mostFlowsShown = 12;
  const LevelGraph::Path *path = &graph.pathToWrite(level);
  for (unsigned shown = 0; path->flows != 0 && shown < mostFlowsShown; ++shown) {
    addStep(path->first);
    path = &graph.pathToWrite(path->first.level);
  }
  if (path->flows != 0)
    notes.push_back(
        {path->first.reason.range,
         fmt::format("it flows on for {} more step{}", path->flows, path->flows == 1 ? "" : "s")});
  addStep(graph.pathToWrite(path->end).first);
  return notes;
}

} // namespace kc::qualifiers
