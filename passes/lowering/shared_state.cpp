#include "passes/lowering/shared_state.h"

#include "passes/link/generic_state.h"

#include <fmt/format.h>

#include <deque>
#include <map>
#include <set>

namespace kc::lowering {
namespace {

using typing::Entity;
using typing::Term;
using typing::TermKind;

bool hasState(const Entity &entity) {
  return entity.isLowered && link::isGenericWithState(*entity.decl, *entity.module);
}

/// Follows the instances of the source that lead to a global with state.
class SourceInstances {
public:
  SourceInstances(typing::Environment &environment, TypeCatalogue &types,
                  typing::Workspace &workspace)
      : environment_(environment), types_(types), workspace_(workspace) {}

  void check() {
    findSelectors();
    for (const Entity *entity : environment_.entities())
      addUses(*entity, {});
    // Breadth first: types that grow without end soon become one in the core.
    for (; !pending_.empty(); pending_.pop_front()) {
      const auto &[entity, arguments] = pending_.front();
      if (hasState(*entity))
        requireOwnObject(*entity, arguments);
      addUses(*entity, arguments);
    }
  }

private:
  using Parameter = std::pair<const Entity *, size_t>;
  using SourceInstance = std::pair<const Entity *, std::vector<Term *>>;
  using Shape = std::tuple<TermKind, Scalar, PointerKind, uint64_t, SourceInstance>;

  void findSelectors() {
    std::multimap<Parameter, Parameter> passed;
    std::vector<Parameter> pending;
    for (const Entity *entity : environment_.entities()) {
      for (size_t i = 0; hasState(*entity) && i < entity->decl->typeParameters.size(); ++i)
        pending.emplace_back(entity, i);
      for (const typing::Use &use : entity->body.uses)
        for (size_t i = 0; i < use.typeArguments.size(); ++i)
          for (const size_t own : parametersIn(use.typeArguments[i]))
            passed.emplace(Parameter(use.entity, i), Parameter(entity, own));
    }
    while (!pending.empty()) {
      const Parameter next = pending.back();
      pending.pop_back();
      if (selectors_.insert(next).second)
        llvm::append_range(pending,
                           llvm::make_second_range(llvm::make_range(passed.equal_range(next))));
    }
  }

  static std::set<size_t> parametersIn(Term *type) {
    std::set<size_t> found;
    llvm::SmallPtrSet<Term *, 8> seen;
    for (llvm::SmallVector<Term *> pending{type}; !pending.empty();) {
      Term *term = typing::resolved(pending.pop_back_val());
      if (term->kind == TermKind::Parameter)
        found.insert(term->number);
      else if (!term->ground && seen.insert(term).second)
        llvm::append_range(pending, term->arguments);
    }
    return found;
  }

  /// With no `arguments`, only the uses that need none.
  void addUses(const Entity &user, typing::Terms arguments) {
    llvm::DenseMap<Term *, Term *> known;
    for (const typing::Use &use : user.body.uses) {
      SourceInstance instance(use.entity, {});
      for (size_t i = 0; i < use.typeArguments.size(); ++i)
        instance.second.push_back(selectors_.contains({use.entity, i})
                                      ? unique(use.typeArguments[i], arguments, known)
                                      : workspace_.terms.unit());
      if (use.entity && !instance.second.empty() && !llvm::is_contained(instance.second, nullptr) &&
          seen_.insert(instance).second)
        pending_.push_back(std::move(instance));
    }
  }

  /// The one term for this type, or null if it needs an argument and there are none.
  Term *unique(Term *term, typing::Terms arguments, llvm::DenseMap<Term *, Term *> &known) {
    term = typing::resolved(term);
    if (term->kind == TermKind::Parameter)
      return arguments.empty() ? nullptr : arguments[term->number];
    if (const auto found = known.find(term); found != known.end())
      return found->second;
    std::vector<Term *> parts;
    for (Term *part : term->arguments)
      parts.push_back(unique(part, arguments, known));
    if (llvm::is_contained(parts, nullptr))
      return known[term] = nullptr;
    Term *&made =
        terms_[Shape(term->kind, term->scalar, term->pointer, term->number, {term->entity, parts})];
    if (!made)
      made = workspace_.terms.compound(*term, parts);
    return known[term] = made;
  }

  void requireOwnObject(const Entity &global, const std::vector<Term *> &arguments) {
    const Range range = global.decl->nameRange;
    std::vector<const core::Type *> lowered;
    lowered.reserve(arguments.size());
    for (Term *argument : arguments)
      lowered.push_back(types_.lower(argument, {}, range, workspace_));
    const std::vector<Term *> &first =
        objects_.try_emplace({&global, lowered}, arguments).first->second;
    const auto [one, other] = std::ranges::mismatch(first, arguments);
    if (one == first.end())
      return;
    environment_.diagnostics.error(
        DiagnosticKind::Unsupported, range,
        fmt::format("`{}` would be one object for `{}` and `{}`, which are one type in C; make "
                    "them differ in their data",
                    global.name.name.view(), toString(*one), toString(*other)));
    throw Failure();
  }

  typing::Environment &environment_;
  TypeCatalogue &types_;
  typing::Workspace &workspace_;
  /// The type parameters that decide which instance of a global with state is used.
  std::set<Parameter> selectors_;
  std::map<Shape, Term *> terms_;
  std::set<SourceInstance> seen_;
  std::deque<SourceInstance> pending_;
  std::map<std::pair<const Entity *, std::vector<const core::Type *>>, std::vector<Term *>>
      objects_;
};

} // namespace

void refuseSharedState(typing::Environment &environment, TypeCatalogue &types,
                       typing::Workspace &workspace) {
  if (environment.diagnostics.hasErrors() ||
      llvm::none_of(environment.entities(), [](const Entity *each) { return hasState(*each); }))
    return;
  try {
    SourceInstances(environment, types, workspace).check();
  } catch (const Failure &) {
    return;
  }
}

} // namespace kc::lowering
