#include "passes/lowering/erased_pointers.h"

#include <fmt/format.h>

#include <set>

namespace kc::lowering {

using typing::Term;
using typing::TermKind;

bool ErasedPointers::isHeldBy(Term *type, const Site &site,
                              llvm::function_ref<void(uint64_t)> visit) {
  type = typing::resolved(type);
  switch (type->kind) {
  case TermKind::Parameter: visit(type->number); return false;
  case TermKind::Pointer:
    return site.types.lower(type, site.arguments, site.range, site.workspace)->isUnit();
  case TermKind::Array:
  case TermKind::Tuple:
    return llvm::any_of(type->arguments, [&](Term *part) { return isHeldBy(part, site, visit); });
  case TermKind::Named: return type->entity->decl && isHeldByData(type, site, visit);
  default: return false;
  }
}

bool ErasedPointers::isHeldByData(Term *type, const Site &site,
                                  llvm::function_ref<void(uint64_t)> visit) {
  typing::Entity &entity = *type->entity;
  std::vector<const core::Type *> arguments;
  for (Term *argument : type->arguments) {
    const bool matters =
        hasParameter(site.types.phantoms.mattering(entity, site.workspace), arguments.size());
    if (matters && isHeldBy(argument, site, visit))
      return true;
    arguments.push_back(site.types.lower(matters ? argument : site.workspace.terms.unit(),
                                         site.arguments, site.range, site.workspace));
  }
  const auto [known, isNew] = inFields_.try_emplace({&entity, arguments}, false);
  if (!isNew)
    return known->second;
  const Site inside{&entity, arguments, site.range, site.types, site.workspace};
  for (const typing::Terms fields : site.workspace.signatureOf(entity).cases)
    for (Term *field : fields)
      known->second |= isHeldBy(field, inside, [](uint64_t) {});
  return known->second;
}

bool ErasedPointers::noteComparison(Term *type, const Site &site) {
  return !isHeldBy(type, site, [&](uint64_t own) { compared_.emplace_back(site.user, own); });
}

void ErasedPointers::noteUse(const typing::Use &use, const Site &site) {
  for (size_t i = 0; i < use.typeArguments.size(); ++i) {
    const Parameter parameter(use.entity, i);
    const auto pass = [&](uint64_t own) { passed_.emplace(parameter, Parameter(site.user, own)); };
    if (isHeldBy(use.typeArguments[i], site, pass))
      given_.emplace_back(parameter, site.range);
  }
}

void ErasedPointers::absorb(const ErasedPointers &other) {
  llvm::append_range(compared_, other.compared_);
  passed_.insert(other.passed_.begin(), other.passed_.end());
  llvm::append_range(given_, other.given_);
}

void ErasedPointers::report(Diagnostics &diagnostics) const {
  std::set<Parameter> compared;
  for (std::vector<Parameter> pending = compared_; !pending.empty();) {
    const Parameter next = pending.back();
    pending.pop_back();
    if (compared.insert(next).second)
      llvm::append_range(pending,
                         llvm::make_second_range(llvm::make_range(passed_.equal_range(next))));
  }
  for (const auto &[parameter, range] : given_)
    if (compared.contains(parameter))
      diagnostics.error(DiagnosticKind::Unsupported, range,
                        fmt::format("{}, as `{}` would here", erasedComparison,
                                    parameter.first->name.name.view()));
}

} // namespace kc::lowering
