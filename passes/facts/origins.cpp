// Finds the origins of an expression after the walk, from what its locals may hold at any time.
#include "ast/core/walk.h"
#include "passes/facts/apartness.h"
#include "passes/facts/facts.h"
#include "passes/facts/model/tables.h"

namespace kc {

using namespace core;
using facts::FunctionFacts;
using facts::Source;
using facts::sourceOf;

namespace {

class OriginFinder {
public:
  OriginFinder(const facts::ProgramFacts &tables, const FunctionFacts &facts)
      : tables_(tables), facts_(facts) {}

  struct Found {
    Facts::Origins origins;
    /// From the start of each origin.
    std::optional<int64_t> position;
    /// For a record that lies in a local.
    const facts::Value *record = nullptr;

    void add(const Origin *origin) {
      if (!llvm::is_contained(origins, origin))
        origins.push_back(origin);
    }
    void add(const facts::Value &value) {
      for (const Source *source : value.sources)
        add(source);
      if (value.parts)
        for (const facts::Value &field : value.parts->fields)
          add(field);
    }
  };

  Found value(const Expr *expr) const {
    if (!tables_.layouts.carriesPointers(*expr->type))
      return {};
    switch (expr->kind) {
    case ExprKind::Null:
    case ExprKind::Undefined: return {};
    case ExprKind::Local:
    case ExprKind::Global:
    case ExprKind::Index:
    case ExprKind::Field: return place(expr);
    case ExprKind::AddressOf:
    case ExprKind::Decay: return address(expr->operand(0));
    case ExprKind::Cast:
      if (!expr->operand(0)->type->isPointer())
        return {{facts_.ways[0]}};
      [[fallthrough]];
    case ExprKind::Offset:
    case ExprKind::Slice: return {value(expr->operand(0)).origins};
    case ExprKind::Conditional:
    case ExprKind::Construct:
    case ExprKind::ArrayValue:
    case ExprKind::ArrayRepeat: {
      Found all;
      for (const Expr *operand : expr->operands())
        for (const Origin *origin : value(operand).origins)
          all.add(origin);
      return all;
    }
    default: return anything();
    }
  }

private:
  Found anything() const { return {{&tables_.anything}}; }

  /// Unknown replaces the sources of a variable that is given too many, though each access was
  /// filed under the one that it had then.
  bool mayHaveLostSources(const facts::LocalFacts &local) const {
    return (*facts_.function)[local.local].isMutable &&
           llvm::is_contained(from(local.value).origins, facts_.ways[0]);
  }

  static Found from(const facts::Value &value) {
    Found found{{}, std::nullopt, &value};
    found.add(value);
    if (value.number.isConstant())
      found.position = value.number.constant();
    return found;
  }

  const facts::LocalFacts *localFacts(LocalId id) const {
    const auto *found = llvm::partition_point(
        facts_.locals, [&](const facts::LocalFacts &local) { return local.local < id; });
    return found != facts_.locals.end() && found->local == id ? found : nullptr;
  }

  Found global(const Global &global) const {
    for (const Source *source : facts_.globals)
      if (source->global == &global)
        return {{source}, 0};
    return anything();
  }

  Found place(const Expr *expr) const {
    const Expr *root = rootOfPlace(const_cast<Expr *>(expr));
    const facts::LocalFacts *local =
        root->kind == ExprKind::Local ? localFacts(root->local) : nullptr;
    if (root->kind == ExprKind::Index || (local && local->storage))
      return load(address(expr), *expr->type);
    if (root->kind == ExprKind::Global)
      return root->global->isArray ? global(*root->global) : anything();
    if (expr->kind == ExprKind::Local)
      return local && !mayHaveLostSources(*local) ? from(local->value) : anything();
    if (expr->operand(0)->type->isUnion())
      return anything();
    const Found holder = value(expr->operand(0));
    const facts::Parts *parts = holder.record ? holder.record->parts : nullptr;
    if (parts && expr->member - parts->firstField < parts->fields.size())
      return from(parts->fields[expr->member - parts->firstField]);
    return {holder.origins};
  }

  Found address(const Expr *place) const {
    if (place->kind == ExprKind::Global)
      return global(*place->global);
    if (place->kind == ExprKind::Local) {
      const facts::LocalFacts *local = localFacts(place->local);
      return local && local->storage ? Found{{local->storage}, 0} : anything();
    }
    if (place->kind == ExprKind::Index) {
      Found pointer = value(place->operand(0));
      return {pointer.origins, place->operand(1)->isInteger(0) ? pointer.position : std::nullopt};
    }
    if (place->kind != ExprKind::Field)
      return anything();
    Found holder = address(place->operand(0));
    const Type &type = *place->operand(0)->type;
    if (holder.position && tables_.layouts.isSmallRecord(type))
      return {holder.origins,
              *holder.position + tables_.layouts.positionOf(*type.data, place->member)};
    return {holder.origins};
  }

  Found load(const Found &address, const Type &type) const {
    Found found;
    for (const Origin *origin : address.origins) {
      const Source &holder = sourceOf(origin);
      if (holder.punned || holder.isExposed() || (!holder.isArgument() && !holder.isOwn()))
        return anything();
      for (const Source *stored : holder.isOwn() ? holder.contents : facts_.storedInArguments)
        found.add(stored);
      if (holder.isArgument() && !addEntryValues(holder, address.position, type, found))
        return anything();
    }
    // The walk may have known which pointer was stored there, and filed its accesses under that.
    return llvm::is_contained(found.origins, facts_.ways[0]) ? anything() : found;
  }

  /// Returns false where the function never loads what the place held at entry.
  bool addEntryValues(const Source &holder, std::optional<int64_t> position, const Type &type,
                      Found &found) const {
    bool isLoaded = false;
    for (const Source *way : facts_.ways) {
      const bool isOutside =
          position && !way->isMany &&
          (way->position < *position || way->position >= *position + tables_.layouts.sizeOf(type));
      if (way->parent != &holder || isOutside)
        continue;
      found.add(way);
      isLoaded = true;
    }
    return isLoaded;
  }

  const facts::ProgramFacts &tables_;
  const FunctionFacts &facts_;
};

} // namespace

Facts::Origins Facts::originsOf(const Function &function, const Expr *value) const {
  const FunctionFacts *facts = tables->find(function);
  if (!facts)
    return {&tables->anything};
  OriginFinder::Found found = OriginFinder(*tables, *facts).value(value);
  // Where the walk lost track of a pointer, it filed the accesses under Unknown. Past a limit, it
  // or a callee's walk did the same for a global.
  const auto mayBeLost = [&](const Origin *origin) {
    const Source &source = sourceOf(origin);
    return source.exposure == facts::Exposure::Kept ||
           (source.global && !facts::isReadOnly(*tables, source));
  };
  if (facts->ways[0]->use.touches() && llvm::any_of(found.origins, mayBeLost))
    found.add(facts->ways[0]);
  return found.origins;
}

} // namespace kc
