// Calls, which apply the callee's summary, and the summaries of externals.
#include "passes/facts/binding.h"
#include "passes/facts/interpreter.h"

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

bool mayHidePointers(const Source *source) {
  return source->punned || !source->element || source->element->kind == TypeKind::Any;
}

} // namespace

Value Interpreter::call(const Expr *expr) {
  const Function &callee = *expr->function;
  if (callee.kind == FunctionKind::Spec)
    return specCall(expr);
  if (inFormula_)
    return pointsTo.unknownValue(*expr->type);
  llvm::SmallVector<Value, 6> arguments;
  for (const Expr *operand : expr->operands())
    arguments.push_back(operand->type->is(Scalar::U64) ? evaluate(operand) : operandValue(operand));

  annotations_.noteCall(*expr, arguments);
  if (&callee == function) {
    Sources passed;
    for (const Value &argument : arguments)
      passed = pointsTo.unite(passed, pointsTo.sourcesIn(argument));
    selfCalls_.emplace_back(expr, passed);
  }
  if (tables.component[callee.id] == tables.component[function->id]) {
    effects_.mayNotReturn = true;
    if (recursion_ == Recursion::AsUnknownCode)
      return callUnknown(arguments, *expr->type, Exposure::Kept, expr->range);
  }
  // In a cycle, the callee may have no summary yet. This function is analysed again once it has.
  const FunctionFacts &summary = tables.functions[callee.id];
  return summary.function ? callSummarised(*expr, summary, arguments) : Value();
}

Value Interpreter::callIndirect(const Expr *expr) {
  if (inFormula_)
    return pointsTo.unknownValue(*expr->type);
  llvm::SmallVector<Value, 6> arguments;
  for (const Expr *operand : expr->operands())
    arguments.push_back(evaluate(operand));
  if (const Term id = arguments[0].number; id.isConstant()) {
    const Function *callee = &*tables.program.functions[static_cast<size_t>(id.constant())];
    for (uint32_t i = 1; i < arguments.size(); ++i)
      findings_.checkPermissionLater(arguments[i], LocalId{i - 1}, {expr->range, callee});
  }
  return callUnknown(arguments, *expr->type, Exposure::Lent, expr->range);
}

Value Interpreter::callUnknown(llvm::ArrayRef<Value> arguments, const Type &result,
                               Exposure exposure, Range range) {
  settleFields();
  for (const Value &argument : arguments) {
    const Value pointer = argument.parts ? blurred(argument) : argument;
    for (Source *source : pointer.sources)
      markUse(source->alone(), source->immutable ? reading : anyAccess, range);
    widenFootprint(pointer, {}, range);
    pointsTo.expose(pointer.sources, exposure);
  }
  // All that is exposed may overlap Unknown, so this covers the arguments too.
  Source &unknown = pointsTo.unknown();
  markUse(unknown.alone(), anyAccess, range);
  pointsTo.write(unknown, unknown.alone());
  memory.clobber(unknown.alone(), {}, true);
  annotations_.noteUnknownFree();
  effects_.allocates = effects_.external = effects_.mayNotReturn = true;
  return pointsTo.unknownValue(result);
}

Value Interpreter::callSummarised(const Expr &call, const FunctionFacts &callee,
                                  llvm::ArrayRef<Value> arguments) {
  const bool isRecursive = tables.component[call.function->id] == tables.component[function->id];
  if (!changedRecords_.empty() && llvm::any_of(callee.ways, [](const Source *way) {
        return way->use.touches() && (!way->element || way->element->kind == TypeKind::Data);
      }))
    settleFields();

  Binding binding(*this, call, callee, arguments, isRecursive);
  llvm::SmallVector<Reach, 4> reaches;
  for (const Source *way : callee.ways) {
    reaches.push_back(reachOf(*way, callee, binding, isRecursive));
    reaches.back().isDeferred =
        call.function == function && way->footprint &&
        recursiveFootprints_.defer(*way, binding.pointer(*way), arguments, call.range);
  }
  const Value result = binding.value(callee.result);
  llvm::SmallVector<std::pair<Value, Value>, 2> stored;
  if (!isRecursive) {
    for (const Stored &one : callee.stored)
      stored.emplace_back(binding.start(*one.source), binding.value(one.value));
    checkPromises(call, callee, binding);
  }
  for (const Source *way : callee.ways)
    if (way->isArgument() && !way->isRecord)
      checkWay(call, *way, binding.pointer(*way), reaches[way->way], isRecursive);
  recordCallSite(call, callee, binding, reaches);

  for (const Source *way : callee.ways)
    for (Source *target : binding.pointer(*way).sources)
      pointsTo.write(*target, reaches[way->way].stored);
  for (const Source *way : callee.ways)
    if (!way->isRecord)
      applyWay(call, *way, binding.pointer(*way), reaches[way->way], isRecursive);
  for (size_t i = 0; i < stored.size(); ++i) {
    const Stored &one = callee.stored[i];
    if (const auto &[target, value] = stored[i]; target.definite())
      memory.store(moved(target, one.position), *one.type, value, &call, call.range);
  }

  effects_.allocates |= callee.effects.allocates;
  effects_.external |= callee.effects.external;
  effects_.mayNotReturn |= callee.effects.mayNotReturn;
  mayAbort_ |= callee.mayAbort;
  if (!unknownCode_)
    unknownCode_ = callee.unknownCode;
  if (callee.mayAbort)
    flow.sweeps = nullptr;
  flow.reachable &= callee.returns || isRecursive;
  return result;
}

Interpreter::Reach Interpreter::reachOf(const Source &way, const FunctionFacts &callee,
                                        Binding &binding, bool isRecursive) {
  Reach reach;
  const Term base = binding.pointer(way).number;
  reach.stored = binding.sources(way.contents);
  if (way.footprint && isRecursive) {
    reach.start = startsAtPointer(way) ? base : Term();
  } else if (way.footprint) {
    reach.start = algebra.add(base, binding.term(way.footprint->start()));
    if (way.footprint->bounded())
      for (const Footprint::End &end : way.footprint->ends())
        reach.ends.push_back(algebra.add(base, binding.term(end.term)));
  }
  if (reach.ends.empty())
    reach.ends.emplace_back();
  // A callee that may abort can refuse a short buffer before it touches it.
  if (way.certainlyValid)
    reach.demanded = binding.term(way.window->span.end);
  else if (!callee.mayAbort && way.atExit.reached.atEntry())
    reach.demanded = binding.term(way.atExit.reached);
  return reach;
}

void Interpreter::checkWay(const Expr &call, const Source &way, const Value &pointer,
                           const Reach &reach, bool isRecursive) {
  const Function &callee = *call.function;
  if (!isRecursive && reach.demanded.known() && !reach.demanded.is(0)) {
    const Range where = way.certainlyValid ? way.window->range
                        : way.footprint    ? way.footprint->reason()
                                           : Range();
    findings_.checkAccess(pointer, reach.demanded, *way.element, {call.range, &callee, where});
    if (way.isPointerParameter())
      annotations_.noteArgument(call.operand(indexOf(way.parameter)), pointer, reach.demanded);
  } else if (!callee.hasBody() && way.isPointerParameter() && !way.certainlyValid) {
    findings_.checkPassed(pointer, {call.range, &callee});
  }
  if (const Use use = way.visibleChange(callee); use.changes())
    blame(pointer, use.frees, {call.range, &callee, use.frees ? way.freedAt : way.writtenAt});
}

void Interpreter::checkPromises(const Expr &call, const FunctionFacts &callee, Binding &binding) {
  const auto bind = [&](const Location &location) {
    const Source &way = *location.source;
    const Term end = !location.whole ? location.span.end
                     : way.window    ? way.window->span.end
                                     : way.atExit.reached;
    return std::pair(
        moved(binding.pointer(way), binding.term(location.span.start)),
        binding.term(end.atEntry() ? algebra.subtract(end, location.span.start) : Term()));
  };
  for (const Promise &promise : callee.promises) {
    const Source *shared = binding.pointer(*promise.first.source).definite();
    if (!shared || shared != binding.pointer(*promise.second.source).definite())
      continue;
    const auto [first, firstSize] = bind(promise.first);
    const auto [second, secondSize] = bind(promise.second);
    findings_.checkApart(first, firstSize, second, secondSize, promise.mayBeEqual,
                         {call.range, call.function, promise.clause});
  }
}

void Interpreter::applyWay(const Expr &call, const Source &way, const Value &pointer,
                           const Reach &reach, bool isRecursive) {
  markUse(pointer.sources, {way.use.reads, way.use.writes}, call.range);
  // An external may follow the pointers that hide behind an `any`.
  if (!call.function->hasBody() && way.isArgument() && way.element &&
      way.element->kind == TypeKind::Any && llvm::any_of(pointer.sources, mayHidePointers))
    markUse(pointsTo.unknown().alone(), reading, call.range);
  if (way.footprint && !reach.isDeferred)
    for (const Term end : reach.ends)
      widenFootprint(pointer, {reach.start, end}, call.range);
  if (reach.demanded.known())
    noteReached(pointer, reach.demanded);

  if (way.exposure >= Exposure::Lent) {
    pointsTo.expose(pointer.sources, way.exposure);
    for (Source *source : pointer.sources)
      source->untracked |= way.untracked;
  }
  if (way.punned)
    pointsTo.pun(pointer.sources);
  if (way.use.writes) {
    if (way.writesPointers && !way.isArgument())
      pointsTo.write(pointsTo.unknown(), pointsTo.unknown().alone());
    memory.clobber(pointer.sources, {reach.start, reach.ends.size() == 1 ? reach.ends[0] : Term()},
                   way.writesPointers);
  }
  if (way.use.frees) {
    const bool isCertain = !isRecursive && way.atExit.isDead();
    release(pointer, isCertain ? way.atExit.life : Life::Unknown,
            {call.range, call.function, way.atExit.end});
  }
}

bool Interpreter::endsBefore(const Value &a, const Reach &ofA, const Value &b, const Reach &ofB) {
  const auto allEndBy = [&](Term start) {
    return llvm::all_of(ofA.ends, [&](Term end) { return flow.atMost(end, start); }) ||
           (a.window && flow.atMost(a.window->span.end, start));
  };
  return allEndBy(ofB.start) || (b.window && allEndBy(b.window->span.start));
}

void Interpreter::recordCallSite(const Expr &call, const FunctionFacts &callee,
                                 const Binding &binding, llvm::ArrayRef<Reach> reaches) {
  // Whatever its calls here pass, C code may pass anything but a pointer to a hidden global.
  const bool inherits = !tables.unknownCallers[call.function->id] ||
                        llvm::any_of(callee.ways, [](const Source *way) { return way->global; });
  if (!inherits || !call.function->hasBody() || !callee.effects.writes)
    return;
  const llvm::ArrayRef<Source *> ways = callee.ways.take_front(64);
  const auto passed = arena.array<Passed>(ways.size());
  for (size_t i = 0; i < ways.size(); ++i) {
    if (ways[i]->isRecord)
      continue;
    const Value &a = binding.pointer(*ways[i]);
    passed[i].sources = a.sources;
    for (size_t j = 1; j < i; ++j) {
      const Value &b = binding.pointer(*ways[j]);
      if (a.number.sameAs(b.number))
        passed[i].sameOffset |= ways[j]->bit();
      // A free ends the whole buffer, whatever range was accessed.
      const bool share = llvm::any_of(
          a.sources, [&](const Source *source) { return llvm::is_contained(b.sources, source); });
      if (share && !ways[i]->use.frees && !ways[j]->use.frees &&
          (endsBefore(a, reaches[i], b, reaches[j]) || endsBefore(b, reaches[j], a, reaches[i])))
        passed[i].otherRange |= ways[j]->bit();
    }
  }
  calls_.push_back({call.function, call.range, passed});
}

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
