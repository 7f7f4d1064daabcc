// Calls, which apply the callee's summary.
#include "passes/facts/walk/binding.h"
#include "passes/facts/walk/interpreter.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::facts {

using namespace core;

Value Interpreter::call(const Expr *expr) {
  const Function &callee = *expr->function;
  if (inFormula || callee.kind == FunctionKind::Spec)
    return pointsTo.unknownValue(*expr->type);
  llvm::SmallVector<Value, 6> arguments;
  for (const Expr *operand : expr->operands()) {
    arguments.push_back(operand->type->is(Scalar::U64) ? evaluate(operand) : operandValue(operand));
    annotations_.notePassed(operand, arguments.back());
  }

  annotations_.noteCall(*expr, arguments);
  if (&callee == function) {
    Sources passed;
    for (const Value &argument : arguments)
      passed = pointsTo.unite(passed, pointsTo.sourcesIn(argument));
    selfCalls_.emplace_back(expr, passed);
    markOpenFrames();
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

void Interpreter::markOpenFrames() {
  for (Source *source : llvm::drop_begin(frameSources_, markedFrameSources_))
    source->livesAtSelfCall = true;
  markedFrameSources_ = frameSources_.size();
}

Value Interpreter::callIndirect(const Expr *expr) {
  if (inFormula)
    return pointsTo.unknownValue(*expr->type);
  if (const DirectCall direct = tables.directCalls.lookup(expr); direct.call) {
    const bool isCertain = evaluate(expr->operand(0)).number.isConstant() || !direct.isOptional;
    const llvm::SaveAndRestore<const Expr *> optional(optionalCall_,
                                                      isCertain ? nullptr : direct.call);
    return call(direct.call);
  }
  llvm::SmallVector<Value, 6> arguments;
  for (const Expr *operand : expr->operands())
    arguments.push_back(evaluate(operand));
  if (const Term id = arguments[0].number; id.isConstant()) {
    const Function *callee = &*tables.program.functions[static_cast<size_t>(id.constant())];
    for (uint32_t i = 1; i < arguments.size(); ++i)
      permissions_.blameLater(arguments[i], LocalId{i - 1}, {expr->range, callee});
  }
  return callUnknown(arguments, *expr->type, Exposure::Lent, expr->range);
}

Value Interpreter::callUnknown(llvm::ArrayRef<Value> arguments, const Type &result,
                               Exposure exposure, Range range) {
  settleFields();
  ++flow.decisions;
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
  llvm::SmallVector<Reach, 4> reaches(callee.ways.size());
  for (const Source *way : callee.ways) {
    Reach &reach = reaches[way->way];
    findReach(*way, callee, binding, isRecursive, reach);
    reach.isDeferred =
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
      checkWay(call, *way, binding.pointer(*way), reaches[way->way], arguments, isRecursive);
  recordCallSite(call, callee, binding, reaches);
  // A callee that may abort can refuse null, so it does not settle the offsets before it.
  flow.decisions += callee.mayAbort ? 1 : 0;
  for (const Source *way : callee.ways)
    if (const Value &pointer = binding.pointer(*way);
        way->isArgument() && !isRecursive && !flow.isNotNull(pointer) &&
        (way->atExit.isNotNull || flow.atMost(1, reaches[way->way].demanded)))
      annotations_.noteNotNull(pointer);
  flow.decisions += callee.alwaysReturns ? 0 : 1;

  for (const Source *way : callee.ways)
    for (Source *target : binding.pointer(*way).sources)
      pointsTo.write(*target, reaches[way->way].stored);
  for (const Source *way : callee.ways)
    if (!way->isRecord)
      applyWay(call, *way, binding.pointer(*way), reaches[way->way], isRecursive);
  if (!call.function->hasBody())
    followHiddenPointers(callee, binding, call.range);
  for (size_t i = 0; i < stored.size(); ++i) {
    const Stored &one = callee.stored[i];
    if (const auto &[target, value] = stored[i]; target.definite())
      memory.store(moved(target, one.position), *one.type, value, &call, call.range);
  }

  effects_.allocates |= callee.effects.allocates;
  effects_.external |= callee.effects.external;
  effects_.mayNotReturn |= !callee.alwaysReturns;
  mayAbort_ |= callee.mayAbort;
  if (!unknownCode_)
    unknownCode_ = callee.unknownCode;
  if (callee.mayAbort)
    flow.iterations = nullptr;
  flow.reachable &= callee.returns || isRecursive;
  return result;
}

void Interpreter::findReach(const Source &way, const FunctionFacts &callee, Binding &binding,
                            bool isRecursive, Reach &reach) {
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
}

void Interpreter::checkWay(const Expr &call, const Source &way, const Value &pointer,
                           const Reach &reach, llvm::ArrayRef<Value> arguments, bool isRecursive) {
  const Function &callee = *call.function;
  if (!isRecursive && reach.demanded.known() && !reach.demanded.is(0)) {
    const Range where = way.certainlyValid ? way.window->range
                        : way.footprint    ? way.footprint->reason()
                                           : Range();
    findings_.checkAccess(pointer, reach.demanded, *way.element, {call.range, &callee, where});
    if (way.isPointerParameter() && (way.certainlyValid || !tables.functions[callee.id].mayStop()))
      annotations_.noteArgument(call.operand(indexOf(way.parameter)), pointer, reach.demanded);
  } else if (!callee.hasBody() && way.isPointerParameter() && !way.certainlyValid) {
    findings_.checkPassed(pointer, {call.range, &callee});
  }
  if (&call == optionalCall_)
    return;
  const bool visiblyFrees = way.visibleChange(callee).frees;
  for (const bool frees : {false, true})
    if (const Range where = frees ? way.freedAt : way.writtenAt; where.known())
      permissions_.blame(pointer, frees, {call.range, &callee, where},
                         frees == visiblyFrees
                             ? permissions_.certaintyAt(call, way, reach, arguments)
                             : Certainty::Unseen);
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
  // `separate` is broken only by a pointer that is known to be written. Past a limit, one that is
  // only read may count as written too.
  const Contract &contract = call.function->contract;
  const auto isKnownToChange = [&](const Source &way) {
    return way.listedInModifies || way.listedInFrees ||
           (!contract.modifiesClause && (way.writtenAt.known() || way.freedAt.known()));
  };
  for (const Promise &promise : callee.promises) {
    if (promise.clause == contract.separateClause && !isKnownToChange(*promise.first.source) &&
        !isKnownToChange(*promise.second.source))
      continue;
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
  if (way.isExtended)
    pointsTo.extend(pointer.sources);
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
           (limitOf(a) && flow.atMost(a.window->span.end, start));
  };
  return allEndBy(ofB.start) || (limitOf(b) && allEndBy(b.window->span.start));
}

void Interpreter::recordCallSite(const Expr &call, const FunctionFacts &callee,
                                 const Binding &binding, llvm::ArrayRef<Reach> reaches) {
  // Whatever its calls here pass, C code may pass anything but a pointer to a hidden global.
  const bool inherits = !tables.unknownCallers[call.function->id] ||
                        llvm::any_of(callee.ways, [](const Source *way) { return way->global; });
  if (!inherits || !call.function->hasBody() || !callee.effects.writes)
    return;
  const llvm::ArrayRef<Source *> ways = callee.ways.take_front(waysWithBits);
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

} // namespace kc::facts
