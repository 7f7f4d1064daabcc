#include "passes/typing/environment.h"

#include <fmt/format.h>

namespace kc::typing {
namespace {

using surface::DeclKind;

constexpr std::array<llvm::StringRef, 3> firstComponents = {"fst", "snd", "thd"};

std::string spellComponent(size_t position) {
  return position < firstComponents.size() ? firstComponents[position].str()
                                           : fmt::format("f{}", position);
}

Namespace namespaceOf(const Entity &entity) {
  return surface::isType(entity.decl->kind) ? Namespace::Type : Namespace::Value;
}

/// Of two declarations with one name, the higher is kept. The prelude replaces F*'s library.
int precedence(const Entity &entity) {
  if (entity.module->builtIn)
    return 2;
  if (!entity.module->extracted)
    return 3;
  const bool assumed = entity.is(DeclKind::ExternalValue) ||
                       entity.is(DeclKind::ExternalFunction) || entity.is(DeclKind::Opaque);
  return assumed ? 0 : 1;
}

} // namespace

bool Entity::isFunction() const {
  if (is(DeclKind::ExternalValue))
    return signature.type->kind == TermKind::Function;
  return is(DeclKind::Function) || is(DeclKind::ExternalFunction) || is(DeclKind::Spec);
}

bool Entity::isDefinedHere() const {
  if (is(DeclKind::ExternalValue) || is(DeclKind::ExternalFunction))
    return false;
  return module->builtIn || is(DeclKind::Spec) ||
         !(decl->placement.library || decl->placement.dropped);
}

llvm::SmallVector<const surface::Clause *, 8> Entity::clauses() const {
  llvm::SmallVector<const surface::Clause *, 8> all(llvm::make_pointer_range(decl->clauses));
  for (const Entity *contract : contracts)
    llvm::append_range(all, llvm::make_pointer_range(contract->decl->clauses));
  return all;
}

Environment::Environment(const surface::Program &program, Context &context,
                         Diagnostics &diagnostics)
    : context(context), diagnostics(diagnostics), resultName(context.symbols.intern("result")),
      wildcardName(context.symbols.intern("_")),
      builtinModule_(context.symbols.intern(surface::builtinModule)),
      openModule_(context.symbols.intern(surface::openModule)) {
  for (const std::string_view name : surface::builtinNames.names)
    builtins_[context.symbols.intern(name)] = *surface::builtinNames.find(name);

  size_t count = 0;
  for (const surface::Module &module : program.modules) {
    count += module.decls.size();
    prefixes_.try_emplace(module.name, module.prefix);
  }
  tables_[static_cast<size_t>(Namespace::Value)].reserve(count);
  for (const surface::Module &module : program.modules)
    for (const surface::Decl *decl : module.decls) {
      Entity &entity = storage_.emplace_back();
      entity.name = {decl->name.module.empty() ? module.name : decl->name.module, decl->name.name};
      entity.decl = decl;
      entity.module = &module;
      entity.ordinal = 0;
      if (!surface::isContract(decl->kind))
        declare(entity);
    }

  for (Entity &entity : storage_) {
    if (surface::isContract(entity.decl->kind)) {
      attach(entity);
    } else if (entity.ordinal != UINT32_MAX) {
      entity.ordinal = static_cast<uint32_t>(entities_.size());
      entities_.push_back(&entity);
      declareMembers(entity);
    }
  }
}

void Environment::declare(Entity &entity) {
  Entity *&kept =
      tables_[static_cast<size_t>(namespaceOf(entity))][{entity.name.module, entity.name.name}];
  if (!kept) {
    kept = &entity;
    return;
  }
  const bool overridesPrelude = kept->module->builtIn || entity.module->builtIn;
  const bool completes = kept->module->extracted && entity.module->extracted &&
                         std::min(precedence(*kept), precedence(entity)) == 0;
  if (!overridesPrelude && !completes)
    diagnostics.error(DiagnosticKind::Name, entity.decl->nameRange,
                      fmt::format("`{}` is declared twice", entity.name.str()),
                      {{kept->decl->nameRange, "the first declaration is here"}});
  Entity *replaced =
      precedence(entity) > precedence(*kept) ? std::exchange(kept, &entity) : &entity;
  replaced->ordinal = UINT32_MAX;
}

void Environment::declareMembers(Entity &type) {
  const auto add = [&](const auto &members) {
    for (uint32_t i = 0; i < members.size(); ++i)
      members_.try_emplace({&type, members[i].name}, i);
  };
  if (type.is(DeclKind::Record))
    add(type.decl->cases.front().fields);
  if (!type.is(DeclKind::Variant))
    return;
  add(type.decl->cases);
  // Where two types of a module share a constructor, the expected type tells them apart.
  for (const surface::CaseDecl &each : type.decl->cases)
    tables_[static_cast<size_t>(Namespace::Constructor)].try_emplace({type.name.module, each.name},
                                                                     &type);
}

void Environment::attach(Entity &contract) {
  if (Entity *target = find(Namespace::Value, contract.name, contract.module->name))
    return target->contracts.push_back(&contract);
  diagnostics.error(DiagnosticKind::Name, contract.decl->nameRange,
                    "no input declares what this contract is about: " +
                        describeMissing(Namespace::Value, contract.name, contract.module->name));
}

Entity *Environment::find(Namespace space, QualifiedName name, Symbol from) const {
  const Table &table = tables_[static_cast<size_t>(space)];
  if (name.module == builtinModule_ && space != Namespace::Value &&
      !table.count({name.module, name.name}))
    return table.lookup({openModule_, name.name});
  if (!name.module.empty())
    return table.lookup({name.module, name.name});
  Entity *own = table.lookup({from, name.name});
  return own || space == Namespace::Value ? own : table.lookup({openModule_, name.name});
}

std::optional<surface::Builtin> Environment::findBuiltin(QualifiedName name) const {
  const auto found = builtins_.find(name.name);
  if (found == builtins_.end() || !(name.module.empty() || name.module == builtinModule_))
    return std::nullopt;
  return found->second;
}

std::optional<uint32_t> Environment::findMember(const Entity &type, Symbol name) const {
  const auto found = members_.find({&type, name});
  return found == members_.end() ? std::nullopt : std::optional(found->second);
}

Symbol Environment::componentName(size_t position) const {
  return context.symbols.intern(spellComponent(position));
}

std::optional<uint32_t> Environment::findComponent(Symbol name, size_t count) {
  auto position =
      static_cast<uint32_t>(llvm::find(firstComponents, name.str()) - firstComponents.begin());
  if (position == firstComponents.size() && name.str().drop_front().getAsInteger(10, position))
    return std::nullopt;
  return position < count && spellComponent(position) == name.view() ? std::optional(position)
                                                                     : std::nullopt;
}

Symbol Environment::prefixOf(Symbol module) const {
  if (const auto found = prefixes_.find(module); found != prefixes_.end())
    return found->second;
  std::string prefix(module.view());
  std::ranges::replace(prefix, '.', '_');
  return context.symbols.intern(prefix);
}

Entity &Environment::foreignType(QualifiedName name) {
  const std::lock_guard lock(foreignMutex_);
  Entity *&entity = foreign_[{name.module, name.name}];
  if (!entity) {
    entity = &foreignStorage_.emplace_back();
    entity->name = name;
  }
  return *entity;
}

std::string
Environment::describeMissing(Namespace space, QualifiedName name, Symbol from,
                             llvm::function_ref<void(std::vector<llvm::StringRef> &)> nearby) {
  constexpr std::string_view nouns[] = {"name", "type", "constructor"};
  std::string missing =
      fmt::format("unknown {} `{}`", nouns[static_cast<size_t>(space)], name.str());
  // Each suggestion reads every name, which many errors in a huge program cannot afford.
  constexpr size_t mostNames = 4'000;
  const Table &table = tables_[static_cast<size_t>(space)];
  if (table.size() > mostNames)
    return missing;

  const Symbol module = name.module.empty() ? from : name.module;
  std::vector<llvm::StringRef> names, modules, homes;
  for (const auto &[key, entity] : table) {
    modules.push_back(key.first.str());
    if (key.first == module)
      names.push_back(key.second.str());
    else if (key.second == name.name && !entity->module->builtIn)
      homes.push_back(key.first.str());
  }
  if (!homes.empty())
    return fmt::format("{}; did you mean `{}.{}`?", missing, std::ranges::min(homes).str(),
                       name.name.view());
  if (names.empty() && !name.module.empty())
    return fmt::format("{}: no input defines it in a module `{}`{}", missing, module.view(),
                       suggestion(module.str(), modules));
  if (nearby && name.module.empty())
    nearby(names);
  return missing + suggestion(name.name.str(), names);
}

std::string suggestion(llvm::StringRef wrong, llvm::ArrayRef<llvm::StringRef> candidates) {
  constexpr size_t longest = 200;
  const auto farthest = static_cast<unsigned>(wrong.size() < 4 ? 1 : wrong.size() / 4 + 1);
  std::pair<unsigned, llvm::StringRef> best = {farthest + 1, ""};
  if (wrong.size() > 1 && wrong.size() <= longest)
    for (const llvm::StringRef candidate : candidates)
      if (candidate != wrong)
        best = std::min(best, {wrong.edit_distance(candidate, true, farthest), candidate});
  return best.second.empty() ? "" : fmt::format("; did you mean `{}`?", best.second.str());
}

} // namespace kc::typing
