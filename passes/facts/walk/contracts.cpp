// What a contract says about pointers. Contracts are trusted, but only in what they state for
// every call: nothing under `||` or `==>` counts, except a `valid` that a test for null guards.
#include "ast/core/formulas.h"
#include "passes/facts/walk/interpreter.h"
#include "passes/facts/walk/speller.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Support/SaveAndRestore.h>

#include <tuple>

namespace kc::facts {

using namespace core;

namespace {

/// Expansions of `spec` functions in one contract.
constexpr unsigned specExpansions = 200;
/// Each pair of a `disjoint` or `separate` is kept, so only this many take part.
constexpr AnalysisLimit mostLocations{64};

bool readsOnlyLocals(const Expr *formula) {
  return !anyNode(formula, [](const Expr &node) {
    return node.kind == ExprKind::Index || node.kind == ExprKind::Old ||
           (node.kind == ExprKind::Global && node.global->variable.isMutable);
  });
}

bool isWithin(const Source *source, const Source *outer) {
  return source && (source == outer || isWithin(source->parent, outer));
}

/// Whether the `spec`, or one that it leads to, has a `valid`.
bool mentionsValid(const Function &spec, llvm::SmallPtrSetImpl<const Function *> &seen) {
  const Expr *formula = seen.insert(&spec).second ? formulaOf(spec) : nullptr;
  return formula && anyNode(formula, [&](const Expr &node) {
           return node.kind == ExprKind::Valid || node.kind == ExprKind::ValidBytes ||
                  (node.kind == ExprKind::Call && mentionsValid(*node.function, seen));
         });
}

void promiseApart(Source &a, Source &b, bool mayBeEqual) {
  (mayBeEqual ? a.promisedEqualOrApart : a.promisedApart) |= b.bit();
  (mayBeEqual ? b.promisedEqualOrApart : b.promisedApart) |= a.bit();
}

} // namespace

void Interpreter::readContract() {
  const Contract &contract = function->contract;
  const llvm::SaveAndRestore<bool> formula(inFormula_, true);
  stated_.clear();
  passedToUnreadSpec_.clear();
  promises_.clear();
  promisedResult_ = nullptr;
  resultIsFresh_ = false;
  specBudget_ = specExpansions;

  for (const Clause &clause : contract.preconditions)
    readFormula(clause.expr, {}, clause.range);
  for (const Clause &clause : contract.modifies)
    for (Source *source : evaluate(pointerOfLocation(clause.expr)).sources) {
      source->listedInModifies = true;
      source->writtenAt = clause.range;
    }
  for (const Clause &clause : contract.frees)
    for (Source *source : evaluate(pointerOfLocation(clause.expr)).sources) {
      source->listedInFrees = true;
      source->freedAt = clause.range;
    }
  if (contract.separateClause)
    readSeparate(*contract.separateClause);

  const Type &resultType = *function->result().type;
  if (resultType.isPointer() && !contract.postconditions.empty()) {
    const llvm::SaveAndRestore<bool> postcondition(inPostcondition_, true);
    promisedResult_ =
        &pointsTo.own(function, 0, Origin::Kind::Heap, resultType.element, function->nameRange);
    flow[function->resultId()] = memory.pointerTo(*promisedResult_);
    for (const Clause &clause : contract.postconditions)
      readFormula(clause.expr, {}, clause.range);
  }

  for (StatedExtent &stated : stated_) {
    Source &source = *stated.source;
    stated.isAmbiguous |= llvm::any_of(
        passedToUnreadSpec_, [&](const Source *passed) { return isWithin(&source, passed); });
    if (stated.isAmbiguous) {
      source.window = nullptr;
      source.certainlyValid = false;
    }
    fields_.noteContract(source);
  }
  if (tables.options.accessBounds && !contract.preconditions.empty() && function->hasBody() &&
      tables.unknownCallers[function->id])
    noteEntryChecks();
}

/// A postcondition is read at entry, when memory does not hold what it speaks of.
Value Interpreter::valueInContract(const Expr *expr) {
  return inPostcondition_ && !readsOnlyLocals(expr) ? Value() : evaluate(expr);
}

template <typename Body>
bool Interpreter::inSpec(const Expr *call, Body &&body) {
  const Function &spec = *call->function;
  const Expr *formula = formulaOf(spec);
  if (!formula || specBudget_ == 0 || llvm::is_contained(openSpecs_, &spec))
    return false;
  --specBudget_;
  std::vector<Value> locals(spec.locals.size());
  for (size_t i = 0; i < call->operandCount; ++i)
    locals[i] = valueInContract(call->operand(i));
  const llvm::SaveAndRestore<std::vector<Value> *> frame(specLocals_, &locals);
  openSpecs_.push_back(&spec);
  body(formula);
  openSpecs_.pop_back();
  return true;
}

/// Run-time checks read what the preconditions do, so a caller must count that as an access.
void Interpreter::noteEntryChecks() {
  specBudget_ = specExpansions;
  for (const Clause &clause : function->contract.preconditions)
    noteReadsOf(clause.expr);
  for (uint32_t i = 0; specBudget_ == 0 && i < function->parameterCount; ++i)
    std::ignore = readDeeply(flow[LocalId{i}], *function->locals[i].type);
}

void Interpreter::noteReadsOf(const Expr *formula) {
  if (formula->kind == ExprKind::Bind)
    bindInFormula(formula);
  for (const Expr *operand : formula->operands())
    noteReadsOf(operand);
  if (formula->kind == ExprKind::Call) {
    inSpec(formula, [&](const Expr *body) { noteReadsOf(body); });
  } else if (formula->kind == ExprKind::Index ||
             (formula->kind == ExprKind::Global && isInMemory(formula))) {
    const Value at = address(formula, false);
    markUse(at.sources, reading, formula->range);
    widenFootprint(at, {at.number, algebra.add(at.number, layouts.sizeOf(*formula->type))},
                   formula->range);
  }
}

void Interpreter::bindInFormula(const Expr *bind) {
  (specLocals_ ? (*specLocals_)[indexOf(bind->local)] : flow[bind->local]) =
      valueInContract(bind->operand(0));
}

Value Interpreter::specCall(const Expr *call) {
  Value value = pointsTo.unknownValue(*call->type);
  if (!inPostcondition_)
    inSpec(call, [&](const Expr *body) { value = evaluate(body); });
  return value;
}

void Interpreter::readFormula(const Expr *formula, Holds holds, Range clause) {
  const bool always = holds.when == Holds::When::Always;
  switch (formula->kind) {
  case ExprKind::Valid:
  case ExprKind::ValidBytes: return readValid(formula, holds);
  case ExprKind::Disjoint:
  case ExprKind::EqOrDisjoint:
    if (always && !inPostcondition_)
      readApartness(formula, clause);
    return;
  case ExprKind::Fresh:
    if (inPostcondition_ && (always || holds.guard == promisedResult_))
      resultIsFresh_ |= evaluate(formula->operand(0)).definite() == promisedResult_;
    return;
  case ExprKind::Call:
    readPossibilities(formula->operands(), clause);
    if (!inSpec(formula, [&](const Expr *body) { readFormula(body, holds, clause); }))
      noteUnreadSpec(formula);
    return;
  case ExprKind::Bind:
    readPossibilities(formula->operands().take_front(), clause);
    bindInFormula(formula);
    return readFormula(formula->operand(1), holds, clause);
  default: break;
  }
  if (formula->isBinary(Operator::And)) {
    readFormula(formula->operand(0), holds, clause);
    readFormula(formula->operand(1), holds, clause);
  } else if (formula->kind == ExprKind::Binary && isComparison(formula->op) &&
             formula->operand(0)->type->isInteger()) {
    if (always && !inPostcondition_)
      flow.assume(evaluate(formula), true);
  } else {
    readAlternatives(formula, holds, clause);
  }
}

void Interpreter::readAlternatives(const Expr *formula, Holds holds, Range clause) {
  const bool isOr = formula->isBinary(Operator::Or);
  if (holds.when == Holds::When::Always && (isOr || formula->isBinary(Operator::Implies)))
    for (size_t side = 0; side < (isOr ? 2U : 1U); ++side)
      if (const Expr *pointer = pointerComparedWithNull(
              *formula->operand(side), isOr ? Operator::Equal : Operator::NotEqual))
        return readFormula(formula->operand(1 - side),
                           {Holds::When::UnlessNull, evaluate(pointer).definite()}, clause);
  readPossibilities(formula->operands(), clause);
}

void Interpreter::readPossibilities(llvm::ArrayRef<Expr *> operands, Range clause) {
  for (const Expr *operand : operands)
    if (operand->type->is(Scalar::Bool))
      readFormula(operand, {Holds::When::Sometimes}, clause);
}

/// A `spec` that is not expanded may state any extent for what its arguments lead to.
void Interpreter::noteUnreadSpec(const Expr *call) {
  if (llvm::SmallPtrSet<const Function *, 4> seen; !mentionsValid(*call->function, seen))
    return;
  for (const Expr *operand : call->operands())
    for (const Source *source : pointsTo.sourcesIn(valueInContract(operand)))
      if (!inPostcondition_ || source == promisedResult_)
        passedToUnreadSpec_.push_back(source);
}

void Interpreter::readValid(const Expr *formula, Holds holds) {
  const Value pointer = evaluate(formula->operand(0));
  if (pointer.window && pointer.window->basis >= Window::Basis::Array)
    return;
  const Type &element = *formula->operand(0)->type->element;
  const Expr *count = formula->operand(1);
  const bool inBytes = formula->kind == ExprKind::ValidBytes;
  Term size = valueInContract(count).number;
  if (!inBytes)
    size = sizeOf(size, element);
  size = algebra.add(pointer.number, size);
  if (!size.atEntry() || (inBytes && !Layouts::hasExactSize(element)))
    size = {};

  // What is said of a part of a buffer, or of one of several, gives no extent. But the buffer may
  // then be longer than another clause says.
  const bool isWhole = pointer.number.is(0) && pointer.definite() && !pointer.mayBeNull;
  const bool countsFromParameters = !specLocals_ && !anyNode(count, [&](const Expr &node) {
    return node.kind == ExprKind::Local && node.local > function->resultId();
  });
  for (Source *source : pointer.sources) {
    if ((inPostcondition_ ? source != promisedResult_ : !source->isArgument()) || source->isMany)
      continue;
    if (isWhole)
      stateExtent({source, countsFromParameters && source->element == &element ? formula : nullptr,
                   inBytes, holds.when == Holds::When::Always,
                   holds.when != Holds::When::Always && !isWithin(source, holds.guard)},
                  size, formula->range);
    else if (!source->window || !flow.atMost(size, source->window->span.end))
      stateExtent({.source = source, .isAmbiguous = true}, size, formula->range);
  }
}

/// Of several clauses about one source, the largest counts.
void Interpreter::stateExtent(StatedExtent stated, Term size, Range range) {
  Source *source = stated.source;
  const auto known =
      llvm::find_if(stated_, [&](const StatedExtent &one) { return one.source == source; });
  const bool isFirst = known == stated_.end();
  if (!isFirst && source->window && flow.atMost(size, source->window->span.end))
    return;
  const bool isLargest = isFirst || (source->window && flow.atMost(source->window->span.end, size));
  stated.isAmbiguous |= !isLargest || (!isFirst && known->isAmbiguous);
  (isFirst ? stated_.emplace_back() : *known) = stated;
  source->window = size.known()
                       ? arena.make<Window>(Window{{0, size}, Window::Basis::Contract, range})
                       : nullptr;
  source->certainlyValid = size.known() && stated.holdsAlways;
}

std::optional<Location> Interpreter::location(Expr *expr) {
  const Value pointer = evaluate(pointerOfLocation(expr));
  Source *source = pointer.definite();
  // Null overlaps nothing, so a location that may be null says nothing of its source.
  if (!source || pointer.mayBeNull || source->way == Source::noWay || !pointer.number.atEntry())
    return std::nullopt;
  Span span{pointer.number, {}};
  if (expr->kind == ExprKind::Span) {
    const Type &element = *expr->operand(0)->type->element;
    span.start = algebra.add(span.start, sizeOf(evaluate(expr->operand(1)).number, element));
    span.end = algebra.add(span.start, sizeOf(evaluate(expr->operand(2)).number, element));
  } else if (expr->kind == ExprKind::AddressOf) {
    span.end = algebra.add(span.start, layouts.sizeOf(*expr->operand(0)->type));
  } else if (pointer.window && pointer.window->basis >= Window::Basis::Array) {
    span.end = pointer.window->span.end;
  } else if (expr->type->element == source->element && pointer.number.is(0)) {
    return Location{source, span, true};
  }
  if (!span.start.atEntry() || !span.end.atEntry())
    return std::nullopt;
  return Location{source, span, false,
                  specLocals_ ? Speller(*this, Speller::At::Entry).span(*source, span) : expr};
}

void Interpreter::readApartness(const Expr *formula, Range clause) {
  const bool mayBeEqual = formula->kind == ExprKind::EqOrDisjoint;
  llvm::SmallVector<Location, 4> locations;
  for (Expr *operand : formula->operands().take_front(mostLocations)) {
    const std::optional<Location> next = location(operand);
    if (!next)
      continue;
    for (const Location &earlier : locations) {
      promises_.push_back({earlier, *next, mayBeEqual, clause});
      if (earlier.whole && next->whole && earlier.source != next->source)
        promiseApart(*earlier.source, *next->source, mayBeEqual);
    }
    locations.push_back(*next);
  }
}

/// Of any two, one that is written is apart from the other. Two that are only read may be the same,
/// which is all that Overlap::Apart claims.
void Interpreter::readSeparate(Range clause) {
  llvm::SmallVector<Source *, 8> members;
  for (Source *way : pointsTo.ways().take_front(mostLocations)) {
    const bool isStated = llvm::any_of(stated_, [&](const StatedExtent &stated) {
      return stated.source == way && !stated.isAmbiguous;
    });
    if (!isStated && (way->kind != Origin::Kind::Parameter || way->isRecord))
      continue;
    for (Source *earlier : members) {
      promiseApart(*earlier, *way, false);
      promises_.push_back({{earlier, {0, {}}, true}, {way, {0, {}}, true}, false, clause});
    }
    members.push_back(way);
  }
}

/// A `disjoint` of ranges keeps two ways apart only if the ranges hold every access to them.
void Interpreter::keepCoveredPromises() {
  llvm::erase_if(promises_, [&](const Promise &promise) {
    return promise.clause == function->contract.separateClause &&
           !promise.first.source->mayChange() && !promise.second.source->mayChange();
  });
  // The whole of a stated extent is what a bare pointer means. That is trusted to hold every
  // access, unless one is seen to leave it.
  const auto isWholeExtent = [&](const Source &source, Span span) {
    const Window *window = source.window;
    return window && window->basis == Window::Basis::Contract && span.start.is(0) &&
           prover.atMost(window->span.end, span.end, nullptr) &&
           !prover.atMost(source.footprint->start(), -1, nullptr) &&
           llvm::none_of(source.footprint->ends(), [&](const Footprint::End &end) {
             return prover.atMost(algebra.add(span.end, 1), end.term, end.path);
           });
  };
  const auto isCovered = [&](const Location &location) {
    const Source &source = *location.source;
    return location.whole ||
           (!source.use.frees &&
            (!source.footprint || source.footprint->liesWithin(location.span, prover) ||
             isWholeExtent(source, location.span)));
  };
  for (const Promise &promise : promises_) {
    const Location &a = promise.first;
    const Location &b = promise.second;
    const bool startTogether = a.span.start.sameAs(b.span.start);
    if (a.source != b.source && (!promise.mayBeEqual || startTogether) && isCovered(a) &&
        isCovered(b))
      promiseApart(*a.source, *b.source, promise.mayBeEqual);
  }
}

/// A caller must provide the whole of a stated extent, even where the body uses less.
void Interpreter::demandStatedExtents() {
  for (const StatedExtent &stated : stated_) {
    Source &source = *stated.source;
    if (!source.isArgument() || !source.window)
      continue;
    footprintOf(source).include(source.window->span, nullptr, source.window->range, prover);
  }
}

void Interpreter::applyResultContract() {
  if (!promisedResult_)
    return;
  Window *window = promisedResult_->window;
  const bool isOwn =
      llvm::all_of(result_.sources, [](const Source *source) { return source->isOwn(); });
  if (resultIsFresh_ && !isOwn) {
    // Unknown code that made it may have kept a pointer to it, or stored one in an argument.
    if (pointsTo.unknown().use.touches() ||
        llvm::any_of(pointsTo.ways(), [](const Source *way) { return way->writesPointers; }))
      promisedResult_->exposure = Exposure::Kept;
    // Callers see only Unknown inside the promised memory.
    for (const Source *source : result_.sources)
      if (source->isOwn())
        pointsTo.expose(source->contents, Exposure::Kept);
    result_ = memory.pointerTo(*promisedResult_);
  } else if (window && !(result_.window && result_.window->basis == Window::Basis::Allocation &&
                         remaining(result_).atEntry())) {
    result_ = narrowed(result_, window->span.end, Window::Basis::Contract, window->range);
  }
}

/// For invariants and `assume`. Only comparisons of locals are worth reading.
void Interpreter::assumeFormula(const Expr *formula) {
  const llvm::SaveAndRestore<bool> inFormula(inFormula_, true);
  if (formula->isBinary(Operator::And)) {
    assumeFormula(formula->operand(0));
    assumeFormula(formula->operand(1));
  } else if (formula->kind == ExprKind::Binary && isComparison(formula->op) &&
             formula->operand(0)->type->isInteger() && readsOnlyLocals(formula) &&
             !containsCall(formula)) {
    flow.assume(evaluate(formula), true);
  }
}

} // namespace kc::facts
