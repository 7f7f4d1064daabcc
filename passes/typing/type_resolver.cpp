#include "passes/typing/type_resolver.h"

#include "ast/support/limits.h"

#include <fmt/format.h>

#include <bit>

namespace kc::typing {

using surface::DeclKind;
using surface::TypeKind;

/// The scalar that C spells `uint32_t` or `size_t`, with or without the suffix.
static std::optional<Scalar> scalarSpelledAsInC(llvm::StringRef name) {
  name.consume_back("_t");
  if (name == "size")
    return Scalar::USize;
  if (name == "float" || name == "double")
    return name == "float" ? Scalar::F32 : Scalar::F64;
  const char *sign = name.consume_front("u") ? "u" : "i";
  return name.consume_front("int") ? scalarNamed(sign + name.str()) : std::nullopt;
}

const Signature &Workspace::signatureOf(Entity &entity) {
  entity.signatureOnce.run([&] {
    if (!entity.decl)
      return;
    const surface::Decl &decl = *entity.decl;
    Signature &signature = entity.signature;
    TypeResolver resolver(*this, entity);
    resolver.allowsInt = decl.kind == DeclKind::Spec;
    const auto resolveAll = [&](const auto &items) {
      llvm::SmallVector<Term *, 8> types;
      for (const auto &item : items)
        types.push_back(resolver.resolve(*item.type));
      return types;
    };
    if (decl.type)
      signature.type = resolver.resolve(*decl.type);
    if (decl.kind == DeclKind::Function || decl.kind == DeclKind::ExternalFunction ||
        decl.kind == DeclKind::Spec)
      signature.type = terms.function(resolveAll(decl.parameters), signature.type);
    const auto cases = terms.arena.array<Terms>(decl.cases.size());
    for (size_t i = 0; i < cases.size(); ++i)
      cases[i] = terms.arena.copy(resolveAll(decl.cases[i].fields));
    signature.cases = cases;
    signature.typeParametersUsed = resolver.typeParametersUsed;
    signature.failed = resolver.failed;
  });
  return entity.signature;
}

bool Workspace::checkAccess(const Entity &used, const Entity &user, Range range) {
  if (used.module->name != user.module->name && !used.module->builtIn && !user.is(DeclKind::Spec))
    moduleUses.insert({user.module, used.module->name});
  if (used.decl->placement.visibility != Visibility::Private ||
      used.name.module == user.name.module || used.module->extracted || used.module->builtIn ||
      used.has(AttributeKind::OnDemand))
    return true;
  environment.diagnostics.error(DiagnosticKind::Name, range,
                                fmt::format("`{}` is private to its module", used.name.str()),
                                {{used.decl->nameRange, "it is declared here"}});
  return false;
}

Term *TypeResolver::fail(DiagnosticKind kind, Range range, std::string message) {
  failed = true;
  workspace_.environment.diagnostics.error(kind, range, std::move(message));
  return workspace_.terms.error();
}

Term *TypeResolver::resolve(const surface::Type &type) {
  steps_ = 0;
  Term *term = resolve(type, nullptr);
  if (steps_ <= limits::typeSize)
    return term;
  return fail(DiagnosticKind::Limit, type.range,
              fmt::format("this type has more than {} parts once its aliases are expanded",
                          limits::typeSize));
}

Term *TypeResolver::resolve(const surface::Type &type, const Expansion *expansion) {
  TermFactory &terms = workspace_.terms;
  if (++steps_ > limits::typeSize)
    return terms.error();
  llvm::SmallVector<Term *, 4> arguments;
  for (const surface::Type *argument : type.arguments)
    arguments.push_back(resolve(*argument, expansion));

  switch (type.kind) {
  case TypeKind::Scalar:
    if (type.scalar == Scalar::Int && !allowsInt)
      return fail(DiagnosticKind::Type, type.range,
                  "`int` is unbounded, so only specs and contracts may use it");
    return terms.scalar(type.scalar);
  case TypeKind::Unit: return terms.unit();
  case TypeKind::String: return terms.string();
  case TypeKind::Any:
    // F* writes `any` where it lost track of a type, which inference can often find again.
    return makeUnknown_ && !expansion && writer->module->extracted ? makeUnknown_(Bound::Unstated)
                                                                   : terms.any();
  case TypeKind::Inferred:
    if (makeUnknown_ && !expansion)
      return makeUnknown_(writer->module->extracted ? Bound::Unstated : Bound::Anything);
    return fail(DiagnosticKind::Type, type.range, "a declaration must state its types");
  case TypeKind::Pointer: return terms.pointer(type.pointer, arguments.front());
  case TypeKind::Array:
    if (type.length == 0 || type.length > limits::arrayLength)
      return fail(DiagnosticKind::Limit, type.range,
                  fmt::format("an array has from 1 to {} elements", limits::arrayLength));
    return terms.array(arguments.front(), type.length);
  case TypeKind::Tuple: return terms.tuple(arguments);
  case TypeKind::Function:
    // F* is curried: an arrow to an alias of an arrow is one function type.
    if (arguments.back()->kind == TermKind::Function &&
        (expansion ? expansion->alias : *writer).module->extracted)
      llvm::append_range(arguments, arguments.pop_back_val()->arguments);
    return terms.compound({.kind = TermKind::Function}, arguments);
  case TypeKind::Named: break;
  }
  if (Term *parameter = resolveParameter(type, expansion))
    return parameter;
  return resolveNamed(type, arguments, expansion);
}

Term *TypeResolver::resolveParameter(const surface::Type &type, const Expansion *expansion) {
  if (!type.name.module.empty() || !type.arguments.empty())
    return nullptr;
  const auto parameters = (expansion ? expansion->alias : owner_).decl->typeParameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].name != type.name.name)
      continue;
    if (expansion)
      return expansion->arguments[i];
    typeParametersUsed |= i < 64 ? uint64_t{1} << i : 0;
    return workspace_.terms.parameter(type.name.name, i);
  }
  return nullptr;
}

Term *TypeResolver::resolveNamed(const surface::Type &type,
                                 llvm::SmallVectorImpl<Term *> &arguments,
                                 const Expansion *expansion) {
  Environment &environment = workspace_.environment;
  const Entity &user = expansion ? expansion->alias : *writer;
  Entity *entity = environment.find(Namespace::Type, type.name, user.name.module);
  if (!entity && user.module->extracted) {
    const Symbol module = type.name.module.empty() ? user.name.module : type.name.module;
    return workspace_.terms.named(environment.foreignType({module, type.name.name}), arguments);
  }
  if (!entity) {
    if (const std::optional<Scalar> meant = scalarSpelledAsInC(type.name.name.str()))
      return fail(
          DiagnosticKind::Name, type.range,
          fmt::format("unknown type `{}`; did you mean `{}`?", type.name.str(), nameOf(*meant)));
    const auto builtIn = [](std::vector<llvm::StringRef> &names) {
      for (unsigned s = 0; s < scalarCount; ++s)
        names.emplace_back(nameOf(static_cast<Scalar>(s)));
      names.insert(names.end(), {"unit", "string", "any", "buf", "ref", "cbuf", "ibuf", "array"});
    };
    return fail(DiagnosticKind::Name, type.range,
                environment.describeMissing(Namespace::Type, type.name, user.name.module, builtIn));
  }
  failed |= !workspace_.checkAccess(*entity, user, type.range) || entity->decl->incomplete;
  if (entity->decl->incomplete)
    return workspace_.terms.error();
  if (workspace_.keepsReferences && !expansion)
    workspace_.references.push_back(
        {Reference::Kind::Declaration, type.range, entity->decl->nameRange, entity->decl});

  const size_t expected = entity->decl->typeParameters.size();
  while (type.arguments.empty() && makeUnknown_ && !expansion && arguments.size() < expected)
    arguments.push_back(makeUnknown_(Bound::Anything));
  // F* versions differ in the ghost parameters that their library's types end with.
  if (user.module->extracted && entity->module->builtIn && arguments.size() > expected)
    arguments.resize(expected);
  if (arguments.size() != expected)
    return fail(DiagnosticKind::Type, type.range,
                fmt::format("`{}` takes {} type argument{}, but has {}", type.name.str(), expected,
                            expected == 1 ? "" : "s", arguments.size()));
  if (!entity->is(DeclKind::Alias))
    return workspace_.terms.named(*entity, arguments);
  if (!entity->isExpanded.load(std::memory_order_relaxed))
    entity->isExpanded.store(true, std::memory_order_relaxed);
  return expand(*entity, arguments, type.range, expansion);
}

Term *TypeResolver::expand(const Entity &alias, Terms arguments, Range range,
                           const Expansion *outer) {
  // Brent's method: a cycle comes back to the alias at the last depth that was a power of two.
  if (&alias == &owner_ || (outer && &alias == outer->landmark))
    return fail(DiagnosticKind::Type, range,
                fmt::format("the alias `{}` stands for itself", alias.name.str()));
  const unsigned depth = outer ? outer->depth + 1 : 1;
  const Expansion expansion{alias, arguments, depth,
                            outer && !std::has_single_bit(depth) ? outer->landmark : &alias};
  return resolve(*alias.decl->type, &expansion);
}

} // namespace kc::typing
