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
  for (const auto &[reason, next] : graph.pathToWrite(level)) {
    const std::string variable = next == graph.outside() ? "C code" : levels.describe(next);
    const bool passesThroughTemporary = reason.cause >= Cause::Flows && variable.empty();
    if (!passesThroughTemporary)
      notes.push_back({reason.range, describeStep(reason.cause, variable)});
  }
  return notes;
}

} // namespace kc::qualifiers
