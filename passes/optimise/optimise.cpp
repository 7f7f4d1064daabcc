#include "passes/optimise/optimise.h"

#include "passes/optimise/calls/inline_clones.h"
#include "passes/optimise/calls/inlining.h"
#include "passes/optimise/calls/large_records.h"
#include "passes/optimise/loops/loops.h"
#include "passes/tidy/tidy.h"

namespace kc {

using namespace optimisation;

void optimise(core::Program &program, const Facts &facts, Context &context, bool mayUseRestrict) {
  Editor editor(program, facts, context);
  hintInlining(editor);
  // The workers that this adds are already in shape.
  const size_t sourceFunctions = program.functions.size();
  for (size_t id = 0; id < sourceFunctions; ++id) {
    core::Function &function = *program.functions[id];
    if (function.kind == core::FunctionKind::Defined && function.placement.needed)
      optimiseLoops(function, mayUseRestrict, editor);
  }
  callClonesFromLoops(editor);
  passLargeRecordsByAddress(editor);
  if (!editor.changed.empty())
    tidy(program, editor.changed.getArrayRef());
}

} // namespace kc
