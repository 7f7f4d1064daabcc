// The summary of an external, from its type and its contract.
#include "passes/facts/walk/interpreter.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace kc::facts {

using namespace core;

namespace {

/// Whether `holds` is true of a type that a value of `type` has inside it or, with
/// `throughPointers`, leads to.
bool leadsTo(const Type &type, bool throughPointers, llvm::function_ref<bool(const Type &)> holds) {
  llvm::SmallPtrSet<const Type *, 8> seen;
  llvm::SmallVector<const Type *> pending{&type};
  while (!pending.empty()) {
    const Type &next = *pending.pop_back_val();
    if (!seen.insert(&next).second)
      continue;
    if (holds(next))
      return true;
    if (next.isArray() || (next.isPointer() && throughPointers))
      pending.push_back(next.element);
    else if (next.kind == TypeKind::Data)
      for (const Variable &field : next.data->fields)
        pending.push_back(field.type);
  }
  return false;
}

/// C code defines it, so it may hold pointers that the analysis cannot see.
bool isForeign(const Type &type) {
  return type.kind == TypeKind::Data &&
         (type.data->kind == DataKind::Foreign || type.data->kind == DataKind::Opaque);
}

} // namespace

/// Reads all that the value leads to, and returns those sources.
Sources Interpreter::readDeeply(const Value &value, const Type &type) {
  if (value.parts) {
    Sources all;
    for (uint32_t i = 0; i < value.parts->fields.size(); ++i)
      all = pointsTo.unite(all, readDeeply(value.parts->fields[i], *type.data->fields[i].type));
    return all;
  }
  markUse(value.sources, reading, function->nameRange);
  widenFootprint(value, {type.isPointer() ? value.number : Term(), {}}, function->nameRange);
  const auto holdsPointers = [&](const Type &inner) {
    return inner.isPointer() && layouts.carriesPointers(*inner.element);
  };
  if (!leadsTo(type, false, holdsPointers))
    return value.sources;
  const Source *source = type.isPointer() ? value.definite() : nullptr;
  if (!source) {
    pointsTo.expose(value.sources, Exposure::Lent);
    markUse(pointsTo.unknown().alone(), reading, function->nameRange);
    return pointsTo.unite(value.sources, pointsTo.unknown().alone());
  }
  const bool isSingle = value.window && value.window->span.end.is(layouts.sizeOf(*type.element));
  const Value inside = isSingle ? memory.load(value, *type.element, &type) : memory.loadAny(value);
  return pointsTo.unite(value.sources, readDeeply(inside, *type.element));
}

void Interpreter::runExternal() {
  const Attributes &attributes = function->attributes;
  const Type &resultType = *function->result().type;
  const Range range = function->nameRange;
  const auto takes = [&](llvm::function_ref<bool(const Type &)> holds) {
    return llvm::any_of(function->parameters(), [&](const Variable &parameter) {
      return leadsTo(*parameter.type, true, holds);
    });
  };
  llvm::SmallVector<Value, 6> arguments;
  for (uint32_t i = 0; i < function->parameterCount; ++i)
    arguments.push_back(memory.argument(*function, LocalId{i}));

  const bool isPure = attributes.has(AttributeKind::Pure);
  const bool isConfined = (function->contract.modifiesClause || isPure) &&
                          !takes([](const Type &type) { return type.kind == TypeKind::Function; });
  Value result;
  if (isConfined) {
    Sources reached = pointsTo.unknown().alone();
    for (uint32_t i = 0; i < function->parameterCount; ++i)
      reached = pointsTo.unite(reached, readDeeply(arguments[i], *function->locals[i].type));
    if (takes(isForeign))
      markUse(pointsTo.unknown().alone(), reading, range);
    if (takes([](const Type &type) { return type.kind == TypeKind::String; }))
      readString();
    if (leadsTo(resultType, false, isForeign))
      pointsTo.expose(reached, Exposure::Lent);
    for (Source *way : llvm::to_vector<8>(pointsTo.all())) {
      const bool pointers = !way->element || layouts.carriesPointers(*way->element);
      markUse(way->alone(), {false, way->listedInModifies, way->listedInFrees}, range);
      if (way->listedInModifies || way->listedInFrees)
        widenFootprint(memory.pointerTo(*way), {0, {}}, range);
      if (way->listedInModifies && pointers)
        pointsTo.write(*way, reached);
      if (way->listedInModifies && way->element && leadsTo(*way->element, false, isForeign))
        pointsTo.expose(reached, Exposure::Lent);
      if (way->listedInModifies)
        memory.clobber(way->alone(), {}, pointers);
    }
    // A pointer that it returns may be into any argument, or into memory of its own.
    result = pointsTo.unknownValue(resultType);
    if (layouts.carriesPointers(resultType) && !resultIsFresh_)
      result.sources = pointsTo.unite(reached, result.sources);
    result.vague = true;
    effects_.allocates = effects_.external = effects_.mayNotReturn = !isPure;
  } else {
    result = callUnknown(arguments, resultType, Exposure::Lent, range);
    unknownCode_ = function;
  }
  const auto mayMake = [&](const Type &type) {
    fields_.noteUnseenChange(type, FieldWatcher::allFields, range);
    return false;
  };
  leadsTo(resultType, true, mayMake);
  for (const Source *way : pointsTo.ways())
    if (way->isArgument() && way->use.writes && way->element)
      leadsTo(*way->element, !isConfined, mayMake);
  if (attributes.has(AttributeKind::NoReturn)) {
    mayAbort_ = true;
    flow.reachable = false;
  }
  leave(result, range);
}

} // namespace kc::facts
