#include "passes/lowering/start_up_effects.h"

namespace kc::lowering {

using typing::Entity;

/// What F*'s library leaves to C is pure, unless it gives nothing.
static bool isImpureExternal(const Entity &function) {
  const std::string_view module = function.name.module.view();
  const bool isOfLibrary = module.starts_with("FStar.") || module == "Prims";
  return !function.isDefinedHere() && !function.has(AttributeKind::Pure) &&
         (!isOfLibrary || module == "FStar.IO" ||
          function.signature.type->result()->kind == typing::TermKind::Unit);
}

bool StartUpEffects::mayHaveEffect(Entity &global) {
  llvm::DenseSet<const Entity *> seen{&global};
  for (llvm::SmallVector<Entity *> pending{&global}; !pending.empty();) {
    const typing::TypedBody &body = checker_.bodyOf(*pending.pop_back_val());
    if (body.writesMemory)
      return true;
    for (const typing::Use &use : body.uses) {
      Entity *named = use.entity;
      if (!named || withoutEffect_.contains(named) || !seen.insert(named).second)
        continue;
      if (named->isFunction() && isImpureExternal(*named))
        return true;
      pending.push_back(named);
    }
  }
  withoutEffect_.insert(seen.begin(), seen.end());
  return false;
}

} // namespace kc::lowering
