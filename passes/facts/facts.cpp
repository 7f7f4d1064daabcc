#include "passes/facts/facts.h"

namespace kc {

using namespace core;

static constexpr Use anyUse{true, true, true, true};
static const Origin unknown{Origin::Kind::Unknown, false, anyUse};

Facts::Origins Facts::originsOf(const Function &, const Expr *) const { return {&unknown}; }
Facts::Origins Facts::waysOf(const Function &) const { return {&unknown}; }
Overlap Facts::overlap(const Function &, const Origin *, const Origin *) const {
  return Overlap::Possible;
}
bool Facts::apart(const Function &, const Expr *, const Expr *) const { return false; }
std::string Facts::nameOf(const Function &, const Origin *) const { return {}; }
Use Facts::useOf(const Function &, LocalId) const { return anyUse; }
Use Facts::indirectUseOf(const Function &, LocalId) const { return anyUse; }
Use Facts::otherUseOf(const Function &) const { return anyUse; }
std::vector<Write> Facts::writesOf(const Function &) const { return {{&unknown, {}, false, {}}}; }
bool Facts::reachesOwnFrame(const Function &, const Expr *) const { return true; }
bool Facts::hasUnknownCallers(const Function &) const { return true; }
const Extent *Facts::boundToCheck(const Function &, const Expr *) const { return nullptr; }
Reason Facts::explainExtent(const Function &, LocalId) const { return {}; }
llvm::ArrayRef<BufferState> Facts::buffers(const Function &) const { return {}; }

Facts analysePointers(Program &, Context &, const FactsOptions &) { return {}; }

} // namespace kc
