#include "passes/lowering/module_order.h"

#include "ast/support/components.h"

namespace kc::lowering {

std::vector<uint32_t> rankSections(llvm::ArrayRef<surface::Module> sections,
                                   const typing::ModuleUses &uses) {
  // After the sections, there is a vertex for each module, which leads to its sections.
  Edges needs(sections.size());
  llvm::DenseMap<Symbol, uint32_t> modules;
  for (uint32_t i = 0; i < sections.size(); ++i) {
    const auto [module, isNew] = modules.try_emplace(sections[i].name, needs.size());
    if (isNew)
      needs.emplace_back();
    needs[module->second].push_back(i);
  }
  for (const auto &[user, used] : uses)
    needs[user - sections.data()].push_back(modules.lookup(used));
  for (std::vector<uint32_t> &needed : needs)
    std::ranges::sort(needed);

  std::vector<uint32_t> ranks(needs.size());
  uint32_t next = 0;
  forEachComponent(needs, [&](llvm::ArrayRef<uint32_t> members, bool) {
    for (const uint32_t member : members)
      ranks[member] = next;
    ++next;
  });
  ranks.resize(sections.size());
  return ranks;
}

} // namespace kc::lowering
