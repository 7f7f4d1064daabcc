// The summary of an external, from its type and its contract.
#include "passes/facts/walk/binding.h"
#include "passes/facts/walk/interpreter.h"

namespace kc::facts {

using namespace core;

namespace {

/// Whether an external that makes a value of the type may put pointers where the value itself does
/// not show them: in a type of C's, a string, a number, or memory of its own that it points to.
bool mayHoldUnseen(const Type &type, const ProgramFacts &tables) {
  const auto hidesPointers = [&](const Type &part) {
    return isForeign(part) || part.kind == TypeKind::String ||
           (tables.casts.numberToPointer && part.isInteger() && widthOf(part.scalar) >= 64);
  };
  const auto mayBePointer = [&](const Type &part) {
    return part.isPointer() || part.kind == TypeKind::Any || hidesPointers(part);
  };
  return contains(type, [&](const Type &part) {
    return hidesPointers(part) || (part.isPointer() && contains(*part.element, mayBePointer));
  });
}

bool takes(const Function &function, TypeTest holds) {
  return llvm::any_of(function.parameters(),
                      [&](const Variable &parameter) { return leadsTo(*parameter.type, holds); });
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
  if (!contains(type, holdsPointers))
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

/// It reads all that its arguments lead to, and changes what its contract lists. A pointer that it
/// returns or stores may be into any of that, or into memory of its own.
Value Interpreter::runConfined(llvm::ArrayRef<Value> arguments) {
  const Type &resultType = *function->result().type;
  const Range range = function->nameRange;
  Sources reached = pointsTo.unknown().alone();
  for (uint32_t i = 0; i < function->parameterCount; ++i)
    reached = pointsTo.unite(reached, readDeeply(arguments[i], *function->locals[i].type));
  if (takes(*function, isForeign))
    markUse(pointsTo.unknown().alone(), reading, range);
  if (takes(*function, [](const Type &type) { return type.kind == TypeKind::String; }))
    readString();
  if (mayHoldUnseen(resultType, tables))
    pointsTo.expose(reached, Exposure::Lent);
  for (Source *way : llvm::to_vector<8>(pointsTo.all())) {
    if (!way->listedInModifies && !way->listedInFrees)
      continue;
    markUse(way->alone(), {false, way->listedInModifies, way->listedInFrees}, range);
    widenFootprint(memory.pointerTo(*way), {0, {}}, range);
    if (!way->listedInModifies)
      continue;
    const bool pointers = !way->element || layouts.carriesPointers(*way->element);
    if (pointers)
      pointsTo.write(*way, reached);
    if (!way->element || mayHoldUnseen(*way->element, tables))
      pointsTo.expose(reached, Exposure::Lent);
    memory.clobber(way->alone(), {}, pointers);
  }
  Value result = pointsTo.unknownValue(resultType);
  if (layouts.carriesPointers(resultType) && !contract_.resultIsFresh())
    result.sources = pointsTo.unite(reached, result.sources);
  result.vague = true;
  return result;
}

/// C may give an argument back as bytes, through which the program can copy or replace the pointers
/// in it.
void Interpreter::punViewedArguments() {
  const bool returnsView =
      contains(*function->result().type, pointsToBytes) && !contract_.resultIsFresh();
  for (Source *way : pointsTo.ways()) {
    const auto receivesView = [&](const Source *other) {
      return other != way && other->use.writes && other->element && pointsToBytes(*other->element);
    };
    if (way->isArgument() && !way->isRecord && way->element &&
        layouts.carriesPointers(*way->element) &&
        (returnsView || llvm::any_of(pointsTo.ways(), receivesView)))
      pointsTo.pun(way->alone());
  }
}

void Interpreter::runExternal() {
  const Type &resultType = *function->result().type;
  const Range range = function->nameRange;
  llvm::SmallVector<Value, 6> arguments;
  for (uint32_t i = 0; i < function->parameterCount; ++i)
    arguments.push_back(memory.argument(*function, LocalId{i}));

  const bool isPure = function->attributes.has(AttributeKind::Pure);
  const bool isConfined =
      (function->contract.modifiesClause || isPure) &&
      !takes(*function, [](const Type &type) { return type.kind == TypeKind::Function; });
  Value result;
  if (isConfined) {
    result = runConfined(arguments);
    effects_.allocates = effects_.external = !isPure;
    // The runtime's functions that write a buffer do nothing else.
    const bool onlyStores =
        function->attributes.has(AttributeKind::Runtime) && !function->contract.modifies.empty();
    effects_.mayNotReturn = !isPure && !onlyStores;
  } else {
    result = callUnknown(arguments, resultType, Exposure::Lent, range);
    unknownCode_ = function;
  }
  punViewedArguments();
  const auto mayMake = [&](const Type &type) {
    fields_.noteUnseenChange(type, FieldWatcher::allFields, range);
    return false;
  };
  leadsTo(resultType, mayMake);
  for (const Source *way : pointsTo.ways())
    if (way->isArgument() && way->use.writes && way->element)
      (isConfined ? contains : leadsTo)(*way->element, mayMake);
  if (function->attributes.has(AttributeKind::NoReturn)) {
    mayAbort_ = true;
    flow.reachable = false;
  }
  leave(result, range);
}

/// The summary of an external takes an `any` for bytes, and only its caller knows if they may be
/// pointers. The external may then follow them, and replace them by any pointer that it is given.
void Interpreter::followHiddenPointers(const FunctionFacts &external, const Binding &binding,
                                       Range call) {
  const auto mayHidePointers = [](const Source *source) {
    return source->punned || !source->element || source->element->kind == TypeKind::Any ||
           contains(*source->element, isForeign);
  };
  bool mayStore = false;
  for (const Source *way : external.ways)
    if (way->isArgument() && way->element && way->element->kind == TypeKind::Any &&
        llvm::any_of(binding.pointer(*way).sources, mayHidePointers)) {
      markUse(pointsTo.unknown().alone(), reading, call);
      mayStore |= way->use.writes;
    }
  if (mayStore)
    for (const Source *way : external.ways)
      pointsTo.expose(binding.pointer(*way).sources, Exposure::Lent);
}

} // namespace kc::facts
