// What a contract says about pointers, read from the lists of ast/core/contract.h. The verifier
// proves those same lists at each call, and that the body keeps within its stated extents.
#include "ast/core/formulas.h"
#include "passes/facts/walk/interpreter.h"

#include <llvm/Support/SaveAndRestore.h>

#include <tuple>

namespace kc::facts {

using namespace core;

namespace {

/// Each pair of a `disjoint` or `separate` is kept, so only this many take part.
constexpr AnalysisLimit mostLocations{64};

bool readsOnlyLocals(const Expr *formula) {
  return !anyNode(formula, [](const Expr &node) {
    return node.kind == ExprKind::Index || node.kind == ExprKind::Old ||
           (node.kind == ExprKind::Global && node.global->variable.isMutable);
  });
}

bool isIntegerComparison(const Expr &formula) {
  return formula.kind == ExprKind::Binary && isComparison(formula.op) &&
         formula.operand(0)->type->isInteger();
}

bool isWithin(const Source *source, const Source *outer) {
  return source && (source == outer || isWithin(source->parent, outer));
}

void promiseApart(Source &a, Source &b, bool mayBeEqual) {
  (mayBeEqual ? a.promisedEqualOrApart : a.promisedApart) |= b.bit();
  (mayBeEqual ? b.promisedEqualOrApart : b.promisedApart) |= a.bit();
}

} // namespace

void Interpreter::readContract() {
  const Contract &contract = function->contract;
  const PointerClaims &onEntry = contract.normal->onEntry;
  const llvm::SaveAndRestore<bool> formula(inFormula_, true);
  stated_.clear();
  promises_.clear();

  for (const Clause &clause : contract.preconditions) {
    assumePrecondition(clause.expr);
    pointersMayBeEqual |= anyNode(clause.expr, relatesPointers);
  }
  for (const StatedExtent &extent : onEntry.extents)
    // The one element of a `ref` is in its source's window already.
    if (Source *source = extent.clause.known() ? entrySource(extent.pointer()) : nullptr;
        source && source->isArgument())
      stateExtent(*source, extent, evaluate(extent.count()).number);
  readResultContract();
  for (const UnstatedExtent &unstated : onEntry.unstatedExtents)
    cancelExtents(unstated);
  for (const Stated &stated : stated_) {
    Source &source = *stated.source;
    if (stated.isAmbiguous) {
      source.window = nullptr;
      source.certainlyValid = false;
    }
    fields_.noteContract(source);
  }

  for (const Separation &separation : onEntry.separations)
    readSeparation(separation);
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
  // Run-time checks read what the preconditions do, so a caller must count that as an access.
  for (const Clause &clause : contract.preconditions)
    if (tables.options.accessBounds && function->hasBody() && tables.unknownCallers[function->id])
      noteReadsOf(clause.expr);
}

/// The way that a pointer is at entry, if it is one way from its start.
Source *Interpreter::entrySource(const Expr *path) {
  const Value pointer = evaluate(path);
  Source *source = pointer.definite();
  const bool isWay = source && source->way != Source::noWay;
  return isWay && pointer.number.is(0) && !pointer.mayBeNull ? source : nullptr;
}

void Interpreter::assumePrecondition(const Expr *formula) {
  if (formula->isBinary(Operator::And)) {
    assumePrecondition(formula->operand(0));
    assumePrecondition(formula->operand(1));
  } else if (formula->kind == ExprKind::Bind) {
    flow[formula->local] = evaluate(formula->operand(0));
    assumePrecondition(formula->operand(1));
  } else if (isIntegerComparison(*formula)) {
    flow.assume(evaluate(formula), true);
  }
}

void Interpreter::readResultContract() {
  const PointerClaims &onExit = function->contract.normal->onExit;
  const Type &type = *function->result().type;
  const LocalId result = function->resultId();
  promisedResult_ = nullptr;
  resultIsFresh_ = llvm::any_of(onExit.fresh, [&](const FreshPointer &fresh) {
    return fresh.pointer->isLocal(result) && fresh.guard.kind != Guard::Kind::Sometimes;
  });
  if (!type.isPointer() || function->contract.postconditions.empty())
    return;
  promisedResult_ =
      &pointsTo.own(function, 0, Origin::Kind::Heap, type.element, function->nameRange);
  // A postcondition is read at entry, when memory does not hold what it speaks of.
  for (const StatedExtent &extent : onExit.extents)
    if (extent.pointer()->isLocal(result))
      stateExtent(*promisedResult_, extent,
                  readsOnlyLocals(extent.count()) ? evaluate(extent.count()).number : Term());
  for (const UnstatedExtent &unstated : onExit.unstatedExtents)
    if (unstated.ofItself && unstated.path->isLocal(result))
      statedOf(*promisedResult_).isAmbiguous = true;
}

Interpreter::Stated &Interpreter::statedOf(Source &source) {
  const auto known =
      llvm::find_if(stated_, [&](const Stated &one) { return one.source == &source; });
  return known != stated_.end() ? *known : stated_.emplace_back(Stated{&source});
}

/// Of several clauses about one source, the largest counts.
void Interpreter::stateExtent(Source &source, const StatedExtent &extent, Term count) {
  const Type &element = *extent.pointer()->type->element;
  Term size = extent.inBytes() ? count : sizeOf(count, element);
  if (!size.atEntry() || (extent.inBytes() && !Layouts::hasExactSize(element)))
    size = {};
  Stated &stated = statedOf(source);
  bool isLargest = true;
  if (stated.extent) {
    const Term known = source.window ? source.window->span.end : Term();
    if (flow.atMost(size, known))
      return;
    isLargest = flow.atMost(known, size);
  } else if (source.pointerType && pointsToOne(*source.pointerType)) {
    isLargest = flow.atMost(layouts.sizeOf(element), size);
  }
  stated.extent = &extent;
  stated.isAmbiguous |= !isLargest || extent.guard.kind == Guard::Kind::Sometimes;
  source.window =
      size.known()
          ? arena.make<Window>(Window{{0, size}, Window::Basis::Contract, extent.valid->range})
          : nullptr;
  source.certainlyValid = size.known() && extent.guard.kind == Guard::Kind::Always;
}

/// More may exist behind these pointers than their stated extents say, and the body may use it.
void Interpreter::cancelExtents(const UnstatedExtent &unstated) {
  const auto cancel = [&](Source &source) {
    source.hasUnstatedExtent = true;
    statedOf(source).isAmbiguous = true;
  };
  for (Source *source : pointsTo.sourcesIn(evaluate(unstated.path))) {
    if (!source->isArgument())
      continue;
    if (unstated.ofItself || !unstated.path->type->isPointer())
      cancel(*source);
    for (size_t i = 0; unstated.ofContents && i < stated_.size(); ++i)
      if (isWithin(stated_[i].source->parent, source))
        cancel(*stated_[i].source);
  }
}

std::optional<Location> Interpreter::location(const Expr *expr) {
  if (isPath(*function, expr)) {
    Source *source = entrySource(expr);
    return source ? std::optional(Location{source, {0, {}}, true}) : std::nullopt;
  }
  const bool isSpan = expr->kind == ExprKind::Span;
  if (!isSpan && expr->kind != ExprKind::AddressOf && expr->kind != ExprKind::Decay)
    return std::nullopt;
  const Value pointer = evaluate(isSpan ? expr->operand(0) : expr);
  Source *source = pointer.definite();
  // Null overlaps nothing, so a location that may be null says nothing of its source.
  if (!source || pointer.mayBeNull || source->way == Source::noWay)
    return std::nullopt;
  Span span{pointer.number, {}};
  if (isSpan) {
    const Type &element = *expr->operand(0)->type->element;
    span.start = algebra.add(span.start, sizeOf(evaluate(expr->operand(1)).number, element));
    span.end = algebra.add(span.start, sizeOf(evaluate(expr->operand(2)).number, element));
  } else {
    span.end = algebra.add(span.start, layouts.sizeOf(*expr->operand(0)->type));
  }
  if (!span.start.atEntry() || !span.end.atEntry())
    return std::nullopt;
  return Location{source, span, false, expr};
}

/// Under `separate`, two that are only read may be the same. Overlap::Apart allows that too.
void Interpreter::readSeparation(const core::Separation &separation) {
  const bool mayBeEqual = separation.kind == core::Separation::Kind::EqOrDisjoint;
  llvm::SmallVector<Location, 4> locations;
  for (const Expr *operand : separation.locations.take_front(mostLocations)) {
    const std::optional<Location> next = location(operand);
    if (!next)
      continue;
    for (const Location &earlier : locations) {
      promises_.push_back({earlier, *next, mayBeEqual, separation.clause});
      if (earlier.holdsEveryAccess() && next->holdsEveryAccess() && earlier.source != next->source)
        promiseApart(*earlier.source, *next->source, mayBeEqual);
    }
    locations.push_back(*next);
  }
}

void Interpreter::noteReadsOf(const Expr *formula) {
  if (formula->kind == ExprKind::Bind)
    flow[formula->local] = evaluate(formula->operand(0));
  for (const Expr *operand : formula->operands()) {
    noteReadsOf(operand);
    if (formula->kind == ExprKind::Call)
      std::ignore = readDeeply(evaluate(operand), *operand->type);
  }
  if (formula->kind == ExprKind::Index ||
      (formula->kind == ExprKind::Global && isInMemory(formula))) {
    const Value at = address(formula, false);
    markUse(at.sources, reading, formula->range);
    widenFootprint(at, {at.number, algebra.add(at.number, layouts.sizeOf(*formula->type))},
                   formula->range);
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
    if (location.whole)
      return location.holdsEveryAccess();
    return !source.use.frees &&
           (!source.footprint || source.footprint->liesWithin(location.span, prover) ||
            isWholeExtent(source, location.span));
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
  for (const Stated &stated : stated_) {
    Source &source = *stated.source;
    if (!source.isArgument() || !source.window)
      continue;
    footprintOf(source).include(source.window->span, nullptr, source.window->range, prover);
  }
}

/// `fresh` says that the result did not exist before the call. It does not say that the result is
/// apart from the other memory that the call allocates, so those sources stay.
void Interpreter::keepFreshSources() {
  // An Unknown pointer may be to any of the function's own memory that has got out.
  const bool mayHideOwn = llvm::any_of(
      pointsTo.all(), [](const Source *source) { return source->isOwn() && source->isExposed(); });
  const bool mayBeUnknown = llvm::is_contained(result_.sources, &pointsTo.unknown());
  Sources kept = !mayBeUnknown ? Sources()
                 : mayHideOwn  ? pointsTo.unknown().alone()
                               : promisedResult_->alone();
  // Unknown code that made it may have kept a pointer to it, or stored one in an argument.
  const auto mayHoldIt = [](const Source *way) {
    return way->writesPointers ||
           (way->use.writes && way->element && way->element->kind == TypeKind::Any);
  };
  if (pointsTo.unknown().use.touches() || llvm::any_of(pointsTo.ways(), mayHoldIt))
    promisedResult_->exposure = Exposure::Kept;
  for (Source *source : result_.sources)
    if (source->isOwn())
      kept = pointsTo.unite(kept, source->alone());
  if (kept.empty())
    return;
  result_ = {};
  result_.sources = kept;
  if (!llvm::is_contained(kept, &pointsTo.unknown()))
    result_.number = 0;
}

void Interpreter::applyResultContract() {
  if (!promisedResult_)
    return;
  const auto isOwn = [](const Source *source) { return source->isOwn(); };
  if (resultIsFresh_ && !llvm::all_of(result_.sources, isOwn))
    keepFreshSources();
  const Window *window = promisedResult_->window;
  if (window && !(result_.window && result_.window->basis == Window::Basis::Allocation &&
                  remaining(result_).atEntry()))
    result_ = narrowed(result_, window->span.end, Window::Basis::Contract, window->range);
}

/// For invariants and `assume`. Only comparisons of locals are worth reading.
void Interpreter::assumeFormula(const Expr *formula) {
  const llvm::SaveAndRestore<bool> inFormula(inFormula_, true);
  if (formula->isBinary(Operator::And)) {
    assumeFormula(formula->operand(0));
    assumeFormula(formula->operand(1));
  } else if (isIntegerComparison(*formula) && readsOnlyLocals(formula) && !containsCall(formula)) {
    flow.assume(evaluate(formula), true);
  }
}

} // namespace kc::facts
