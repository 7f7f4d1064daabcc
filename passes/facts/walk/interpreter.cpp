// The walks over a function, its entry and exits, and the summary that they leave.
#include "passes/facts/walk/interpreter.h"

#include "passes/facts/walk/extents.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::facts {

using namespace core;

namespace {

/// After this many, the next walk is the last resort, which always settles.
constexpr AnalysisLimit preciseWalks{5};
constexpr AnalysisLimit mostReturnedSources{12};

} // namespace

void Interpreter::analyse(Function &analysed, Recursion recursion) {
  recursion_ = recursion;
  walk(analysed);
  summarise();
}

std::vector<CountEvidence> Interpreter::evidenceOf(Global &global) {
  Function initializer;
  initializer.locals.push_back({.type = builder.types.unit()});
  Stmt *stmt = builder.stmt(Evaluate{global.range, global.value});
  if (!global.isArray)
    stmt = builder.stmt(Assign{global.range, builder.global(global, global.range), global.value});
  initializer.body = builder.block(stmt);
  walk(initializer);
  function = nullptr;
  return std::move(fields_.evidence);
}

void Interpreter::walk(Function &walked) {
  function = &walked;
  algebra.beginFunction();
  pointsTo.beginFunction();
  memory.beginFunction(walked);
  carriedValues_.clear();
  mayWrap_.clear();
  for (unsigned walks = 0;; ++walks) {
    pointsTo.unsettled = false;
    pointsTo.isLastResort = walks == preciseWalks;
    walkOnce();
    const bool isLast = !pointsTo.unsettled || pointsTo.isLastResort;
    scopes.endWalk(!isLast);
    if (isLast)
      return;
  }
}

void Interpreter::walkOnce() {
  memory.beginWalk();
  flow.beginWalk(*function);
  scopes.reset(*function);
  annotations_.beginWalk();
  recursiveFootprints_.beginWalk();
  findings_.diagnostics.clear();
  permissions_.suspicions.clear();
  fields_.evidence.clear();
  locals_.clear();
  localIndex_.assign(function->locals.size(), 0);
  freed_.clear();
  calls_.clear();
  selfCalls_.clear();
  stored_.clear();
  effects_.allocates = effects_.external = effects_.mayNotReturn = mayAbort_ = false;
  unknownCode_ = nullptr;
  exits_ = 0;
  returned_.clear();
  returnsInLoop_ = mayHaveJumped = pointersMayBeEqual = false;
  assumedExact_.clear();
  result_ = {};
  for (Source *source : pointsTo.all()) {
    source->footprint = nullptr;
    source->atExit = {};
    source->written = source->freed = Certainty::Unseen;
  }

  inFrame(function->range, [&] {
    enter();
    if (function->hasBody())
      runBlock(function->body);
    else
      runExternal();
    if (flow.reachable)
      leave({}, function->range);
  });
}

void Interpreter::enter() {
  // The contract is about the arguments, and gives their pointers windows.
  for (uint32_t i = 0; i < function->parameterCount; ++i)
    flow[LocalId{i}] = memory.argument(*function, LocalId{i});
  {
    const llvm::SaveAndRestore<bool> formula(inFormula, true);
    contract_.read();
    // Run-time checks read what the preconditions do, so a caller must count that as an access.
    for (const Clause &clause : function->contract.preconditions)
      if (tables.options.accessBounds && function->hasBody() && tables.unknownCallers[function->id])
        noteReadsOf(clause.expr);
  }
  const bool isChanged = !function->contract.preconditions.empty();
  for (uint32_t i = 0; i < function->parameterCount; ++i)
    if (const LocalId id{i};
        layouts.carriesPointers(*(*function)[id].type) || (*function)[id].addressTaken)
      declare(id, isChanged ? memory.argument(*function, id) : Value(flow[id]));
}

void Interpreter::leave(const Value &result, Range range) {
  settleFields();
  if (!std::exchange(flow.reachable, false))
    return;
  findings_.checkEscape(result, true, range);
  keepCommonStores(result);
  for (Source *way : pointsTo.ways().take_front(waysWithBits)) {
    const Status now = flow.status(*way);
    way->atExit = exits_ == 0 ? now : flow.join({way->atExit, exitPath_}, {now, flow.path});
  }
  const Term earlier = result_.sources.empty() ? result_.number : Term();
  result_ = exits_ == 0 ? result : pointsTo.join(result_, result);
  if (exits_ != 0 && result.sources.empty() && earlier.known() && result.number.known() &&
      !result_.number.known())
    result_.number = algebra.either(earlier, result.number);
  exitPath_ = exits_++ == 0 ? flow.path : commonPath(exitPath_, flow.path);
}

/// The sources of the value, and those that its own memory leads to while that is followed. It
/// stops soon after there are too many.
llvm::SmallVector<Source *, 4> Interpreter::reachedFrom(const Value &value) {
  llvm::SmallVector<Source *, 4> reached = llvm::to_vector<4>(pointsTo.sourcesIn(value));
  for (size_t i = 0; i < reached.size() && reached.size() <= mostReturnedSources; ++i)
    if (reached[i]->isOwn() && !reached[i]->isExposed())
      for (Source *inside : reached[i]->contents)
        if (!llvm::is_contained(reached, inside))
          reached.push_back(inside);
  return reached;
}

/// What is in memory at one return counts only if it is there at each where the caller can see it.
void Interpreter::keepCommonStores(const Value &result) {
  llvm::SmallVector<Stored, 4> now;
  for (Source *way : pointsTo.ways().take_front(waysWithBits))
    memory.collectStored(*way, now);
  const llvm::SmallVector<Source *, 4> reached = reachedFrom(result);
  for (Source *source : reached)
    if (source->kind == Origin::Kind::Heap && !source->inLoop)
      memory.collectStored(*source, now);
  returnsInLoop_ |= !loops_.empty() && !reached.empty();
  for (const Stored &stored : now)
    findings_.checkEscape(stored.value, false, stored.range);

  llvm::erase_if(stored_, [&](Stored &old) {
    if (old.source->isOwn() && !llvm::is_contained(reached, old.source))
      return false;
    const Stored *same = llvm::find_if(now, [&](const Stored &stored) {
      return stored.source == old.source && stored.position == old.position &&
             stored.type == old.type;
    });
    if (same != now.end())
      old.value = pointsTo.join(old.value, same->value);
    return same == now.end();
  });
  if (returned_.size() > mostReturnedSources)
    return;
  for (const Stored &stored : now)
    if (stored.source->isOwn() ? !llvm::is_contained(returned_, stored.source) : exits_ == 0)
      stored_.push_back(stored);
  for (const Source *source : reached)
    if (!llvm::is_contained(returned_, source))
      returned_.push_back(source);
}

/// A caller follows a small structure that it gets back. Inside any other it sees only Unknown.
void Interpreter::handOverResult() {
  const llvm::SmallVector<Source *, 4> reached = reachedFrom(result_);
  // To its caller, a function that gives new memory or reports a failure is one more allocator.
  const auto isNew = [](const Source *source) {
    return source->kind == Origin::Kind::Heap && !source->isExposed();
  };
  if (result_.nullReportsFailure && !result_.sources.empty() &&
      llvm::all_of(result_.sources, isNew))
    result_.mayBeNull = result_.nullReportsFailure = false;
  const bool isFollowed = reached.size() <= mostReturnedSources && recursion_ == Recursion::None;
  for (Source *source : reached) {
    source->use.keeps = true;
    if (!source->isOwn())
      continue;
    if (!isFollowed || source->isExposed())
      pointsTo.expose(source->contents, Exposure::Kept);
    else
      source->isHandedOver = true;
    for (Source *inside : source->contents)
      inside->untracked = true;
  }
  llvm::erase_if(stored_, [&](const Stored &stored) {
    return stored.source->isOwn() && (!isFollowed || returnsInLoop_ || stored.source->isExposed());
  });
}

void Interpreter::summarise() {
  FunctionFacts facts;
  facts.function = function;
  handOverResult();
  for (const Source *global : pointsTo.globals())
    if (global->way == Source::noWay) {
      Source &standIn = global->immutable ? pointsTo.constants() : pointsTo.unknown();
      markUse(standIn.alone(), global->use, global->changedAt);
      standIn.writesPointers |= global->writesPointers;
    }
  recursiveFootprints_.finish();
  contract_.keepCoveredPromises();
  contract_.demandStatedExtents();
  for (Source *way : pointsTo.ways())
    if (way->footprint)
      way->footprint->simplify(prover);
  facts.leastExtents = inferExtents(*this, contract_, result_);
  contract_.applyToResult(result_);

  facts.ways = arena.copy(pointsTo.ways());
  facts.globals = arena.copy(pointsTo.globals());
  facts.storedInArguments = pointsTo.storedInArguments();
  facts.result = result_;
  facts.stored = arena.copy(stored_);
  facts.promises = arena.copy(contract_.promises());
  facts.calls = arena.copy(calls_);
  facts.countEvidence = arena.copy(fields_.evidence);
  llvm::sort(locals_, [](const LocalFacts &a, const LocalFacts &b) { return a.local < b.local; });
  facts.locals = arena.copy(locals_);
  facts.diagnostics = std::move(findings_.diagnostics);
  facts.suspicions = std::move(permissions_.suspicions);
  summariseEffects(facts);
  findCallsLeavingFrame(facts);
  annotations_.finish(facts);
  tables.functions[function->id] = std::move(facts);
}

void Interpreter::summariseEffects(FunctionFacts &facts) {
  Effects &effects = facts.effects = effects_;
  effects.reads = effects.writes = effects.keepsPointers = false;
  facts.alwaysReturns = !effects_.mayNotReturn && !mayAbort_;
  effects.mayNotReturn = !facts.alwaysReturns || effects.external;
  for (const Source *way : pointsTo.ways()) {
    effects.reads |= way->use.reads && !(way->global && way->immutable);
    effects.writes |= way->use.changes();
    effects.keepsPointers |=
        way->isArgument() && (way->untracked || way->exposure != Exposure::None);
  }
  function->effects = effects;
  facts.mayAbort = mayAbort_;
  facts.unknownCode = unknownCode_;
  facts.returns = exits_ != 0;
}

void Interpreter::findCallsLeavingFrame(FunctionFacts &facts) {
  if (selfCalls_.empty())
    return;
  std::vector<bool> leadsToFrame(pointsTo.all().size());
  llvm::SmallVector<const Source *> pending;
  std::vector<llvm::SmallVector<const Source *, 1>> holders(pointsTo.all().size());
  for (const Source *source : pointsTo.all()) {
    for (const Source *inside : source->contents)
      holders[inside->index].push_back(source);
    if (!source->livesAtSelfCall)
      continue;
    // Whoever has been given the pointer may have kept it, and may use it during the inner call.
    if (source->isExposed())
      return;
    pending.push_back(source);
  }
  while (!pending.empty())
    if (const Source *source = pending.pop_back_val(); !leadsToFrame[source->index]) {
      leadsToFrame[source->index] = true;
      pending.append(holders[source->index]);
    }

  llvm::SmallVector<const Expr *> leaving;
  for (const auto &[call, passed] : selfCalls_)
    if (llvm::none_of(passed, [&](const Source *source) { return leadsToFrame[source->index]; }))
      leaving.push_back(call);
  llvm::sort(leaving);
  facts.callsLeavingFrame = arena.copy(leaving);
}

} // namespace kc::facts
