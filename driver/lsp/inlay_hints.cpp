#include "driver/lsp/features.h"

namespace kc::lsp {

Json inlayHints(Snapshot &snapshot, Range range) {
  // A generic function's variable gets only what all the instances have.
  struct Qualifiers {
    bool isConst = true;
    bool isRestrict = true;
  };
  std::map<uint32_t, Qualifiers> byPlace;
  for (const driver::DeclarationExplanation &declaration : snapshot.explanations())
    for (const driver::VariableExplanation &variable : declaration.variables)
      if (range.contains(variable.range.begin) && variable.role != driver::Role::Result) {
        Qualifiers &qualifiers = byPlace[variable.range.begin];
        qualifiers.isConst &= variable.isConst() && !variable.isDeclaredConst;
        qualifiers.isRestrict &= variable.isRestrict();
      }
  Json hints = Json::array();
  for (const auto &[offset, has] : byPlace)
    if (has.isConst || has.isRestrict) {
      const char *label = !has.isRestrict ? "const" : has.isConst ? "const restrict" : "restrict";
      hints.push_back(Json::object({{"position", snapshot.positionJson(offset)},
                                    {"label", label},
                                    {"kind", 1},
                                    {"paddingRight", true}}));
    }
  return hints;
}

} // namespace kc::lsp
