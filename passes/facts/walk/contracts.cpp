#include "passes/facts/walk/contracts.h"

#include "ast/core/formulas.h"

#include <llvm/Support/SaveAndRestore.h>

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

void ContractReader::read() {
  const Contract &contract = walk_.function->contract;
  const PointerClaims &onEntry = contract.normal->onEntry;
  stated_.clear();
  promises_.clear();
  forgetPromises();

  for (const Clause &clause : contract.preconditions) {
    assumePrecondition(clause.expr);
    walk_.pointersMayBeEqual |= anyNode(clause.expr, relatesPointers);
  }
  for (const StatedExtent &extent : onEntry.extents)
    // The one element of a `ref` is in its source's window already.
    if (Source *source = extent.clause.known() ? entrySource(extent.pointer()) : nullptr;
        source && source->isArgument())
      stateExtent(*source, extent, evaluate_(extent.count()).number);
  readResultContract();
  if (!walk_.function->hasBody())
    readExtensions();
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
  // A location that a function computes may be any pointer.
  for (const auto locations : {contract.modifies, contract.frees})
    for (const Clause &clause : locations)
      walk_.pointersMayBeEqual |= containsCall(pointerOfLocation(clause.expr));
  for (const Clause &clause : contract.modifies)
    for (Source *source : evaluate_(pointerOfLocation(clause.expr)).sources) {
      source->listedInModifies = true;
      source->writtenAt = clause.range;
    }
  for (const Clause &clause : contract.frees)
    for (Source *source : evaluate_(pointerOfLocation(clause.expr)).sources) {
      source->listedInFrees = true;
      source->freedAt = clause.range;
    }
}

/// The way that a pointer is at entry, if it is one way from its start.
Source *ContractReader::entrySource(const Expr *path) {
  const Value pointer = evaluate_(path);
  Source *source = pointer.definite();
  const bool isWay = source && source->way != Source::noWay;
  return isWay && pointer.number.is(0) && !pointer.mayBeNull ? source : nullptr;
}

void ContractReader::assumePrecondition(const Expr *formula) {
  if (formula->isBinary(Operator::And)) {
    assumePrecondition(formula->operand(0));
    assumePrecondition(formula->operand(1));
  } else if (formula->kind == ExprKind::Bind) {
    walk_.flow[formula->local] = evaluate_(formula->operand(0));
    assumePrecondition(formula->operand(1));
  } else if (isIntegerComparison(*formula)) {
    walk_.flow.assume(evaluate_(formula), true);
  } else if (formula->kind == ExprKind::Local) {
    walk_.flow[formula->local] = Term(1);
  } else if (formula->kind == ExprKind::Unary && formula->operand(0)->kind == ExprKind::Local) {
    walk_.flow[formula->operand(0)->local] = Term(0);
  }
}

void ContractReader::readResultContract() {
  const PointerClaims &onExit = walk_.function->contract.normal->onExit;
  const Type &type = *walk_.function->result().type;
  const LocalId result = walk_.function->resultId();
  promisedResult_ = nullptr;
  resultIsFresh_ = llvm::any_of(onExit.fresh, [&](const FreshPointer &fresh) {
    return fresh.pointer->isLocal(result) && fresh.guard.kind != Guard::Kind::Sometimes;
  });
  if (!type.isPointer() || walk_.function->contract.postconditions.empty())
    return;
  promisedResult_ = &walk_.pointsTo.own(walk_.function, 0, Origin::Kind::Heap, type.element,
                                        walk_.function->nameRange);
  // A postcondition is read at entry, when memory does not hold what it speaks of.
  for (const StatedExtent &extent : onExit.extents)
    if (extent.pointer()->isLocal(result))
      stateExtent(*promisedResult_, extent,
                  readsOnlyLocals(extent.count()) ? evaluate_(extent.count()).number : Term());
  for (const UnstatedExtent &unstated : onExit.unstatedExtents)
    if (unstated.ofItself && unstated.path->isLocal(result))
      statedOf(*promisedResult_).isAmbiguous = true;
}

/// The proof of a body never finds more than it was given. But an external is trusted, and may say
/// that an argument is longer than it asked for, as a function that measures a string does.
void ContractReader::readExtensions() {
  const NormalContract &normal = *walk_.function->contract.normal;
  const auto isRestated = [&](const StatedExtent &extent) {
    return llvm::any_of(normal.onEntry.extents, [&](const StatedExtent &required) {
      return samePath(extent.pointer(), required.pointer()) &&
             extent.inBytes() == required.inBytes() && sameExpr(extent.count(), required.count()) &&
             (extent.pointer()->kind != ExprKind::Local || readsOnlyLocals(extent.count()));
    });
  };
  const auto extend = [&](const Expr *path) {
    const auto isPath = [&](const FreshPointer &fresh) { return samePath(fresh.pointer, path); };
    if (llvm::any_of(normal.onExit.fresh, isPath))
      return;
    walk_.pointsTo.extend(walk_.pointsTo.sourcesIn(evaluate_(path)));
    // A pointer that it returns or stores may be into any argument that it asks no length of.
    if (path->kind != ExprKind::Local || path->isLocal(walk_.function->resultId()))
      for (Source *way : walk_.pointsTo.ways())
        if (!way->window)
          walk_.pointsTo.extend(way->alone());
  };
  for (const StatedExtent &extent : normal.onExit.extents)
    if (!isRestated(extent))
      extend(extent.pointer());
  for (const UnstatedExtent &unstated : normal.onExit.unstatedExtents)
    extend(unstated.path);
}

void ContractReader::assumeExtents(const Expr *formula) {
  const llvm::SaveAndRestore<bool> isFormula(walk_.inFormula, true);
  const auto mayStateExtents = [](const Function &spec) {
    return formulaOf(spec) && anyNode(formulaOf(spec), [&](const Expr &node) {
             return isExtentPredicate(node) ||
                    (node.kind == ExprKind::Call && node.function != &spec);
           });
  };
  anyNode(formula, [&](const Expr &node) {
    if (node.kind == ExprKind::Bind)
      walk_.flow[node.local] = evaluate_(node.operand(0));
    else if (isExtentPredicate(node))
      walk_.pointsTo.extend(evaluate_(node.operand(0)).sources);
    else if (node.kind == ExprKind::Call && mayStateExtents(*node.function))
      walk_.pointsTo.extend(walk_.pointsTo.ways());
    return false;
  });
}

const ContractReader::Stated *ContractReader::findStated(const Source &source) const {
  const auto known =
      llvm::find_if(stated_, [&](const Stated &one) { return one.source == &source; });
  return known != stated_.end() ? &*known : nullptr;
}

ContractReader::Stated &ContractReader::statedOf(Source &source) {
  const Stated *known = findStated(source);
  return known ? stated_[known - stated_.data()] : stated_.emplace_back(Stated{&source});
}

/// Of several clauses about one source, the largest counts.
void ContractReader::stateExtent(Source &source, const StatedExtent &extent, Term count) {
  const Type &element = *extent.pointer()->type->element;
  Term size = extent.inBytes() ? count : walk_.sizeOf(count, element);
  if (!size.atEntry() || (extent.inBytes() && !Layouts::hasExactSize(element)))
    size = {};
  Stated &stated = statedOf(source);
  bool isLargest = true;
  if (stated.extent) {
    const Term known = source.window ? source.window->span.end : Term();
    if (walk_.flow.atMost(size, known))
      return;
    isLargest = walk_.flow.atMost(known, size);
  } else if (source.pointerType && pointsToOne(*source.pointerType)) {
    isLargest = walk_.flow.atMost(walk_.layouts.sizeOf(element), size);
  }
  stated.extent = &extent;
  stated.isAmbiguous |= !isLargest || extent.guard.kind == Guard::Kind::Sometimes;
  source.window = size.known() ? walk_.arena.make<Window>(Window{
                                     {0, size}, Window::Basis::Contract, extent.valid->range})
                               : nullptr;
  if (source.window)
    source.window->isLowerBound = source.isExtended;
  source.certainlyValid = size.known() && extent.guard.kind == Guard::Kind::Always;
}

/// More may exist behind these pointers than their stated extents say, and the body may use it.
void ContractReader::cancelExtents(const UnstatedExtent &unstated) {
  const auto cancel = [&](Source &source) {
    source.hasUnstatedExtent = true;
    statedOf(source).isAmbiguous = true;
  };
  for (Source *source : walk_.pointsTo.sourcesIn(evaluate_(unstated.path))) {
    if (!source->isArgument())
      continue;
    if (unstated.ofItself || !unstated.path->type->isPointer())
      cancel(*source);
    for (size_t i = 0; unstated.ofContents && i < stated_.size(); ++i)
      if (isWithin(stated_[i].source->parent, source))
        cancel(*stated_[i].source);
  }
}

std::optional<Location> ContractReader::location(const Expr *expr) {
  if (isPath(*walk_.function, expr)) {
    Source *source = entrySource(expr);
    return source ? std::optional(Location{source, {0, {}}, true}) : std::nullopt;
  }
  const bool isSpan = expr->kind == ExprKind::Span;
  if (!isSpan && expr->kind != ExprKind::AddressOf && expr->kind != ExprKind::Decay)
    return std::nullopt;
  const Value pointer = evaluate_(isSpan ? expr->operand(0) : expr);
  Source *source = pointer.definite();
  // Null overlaps nothing, so a location that may be null says nothing of its source.
  if (!source || pointer.mayBeNull || source->way == Source::noWay)
    return std::nullopt;
  Span span{pointer.number, {}};
  if (isSpan) {
    const Type &element = *expr->operand(0)->type->element;
    span.start =
        walk_.algebra.add(span.start, walk_.sizeOf(evaluate_(expr->operand(1)).number, element));
    span.end =
        walk_.algebra.add(span.start, walk_.sizeOf(evaluate_(expr->operand(2)).number, element));
  } else {
    span.end = walk_.algebra.add(span.start, walk_.layouts.sizeOf(*expr->operand(0)->type));
  }
  if (!span.start.atEntry() || !span.end.atEntry())
    return std::nullopt;
  return Location{source, span, false, expr};
}

/// Under `separate`, two that are only read may be the same. Overlap::Apart allows that too.
void ContractReader::readSeparation(const core::Separation &separation) {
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

/// A promise rests on the extents, which a walk may find to be too short.
void ContractReader::forgetPromises() {
  for (Source *way : walk_.pointsTo.ways())
    way->promisedApart = way->promisedEqualOrApart = 0;
}

/// A `disjoint` of ranges keeps two ways apart only if the ranges hold every access to them.
void ContractReader::keepCoveredPromises() {
  forgetPromises();
  // The whole of a stated extent is what a bare pointer means. That is trusted to hold every
  // access, unless one is seen to leave it.
  const auto isWholeExtent = [&](const Source &source, Span span) {
    const Window *window = source.window;
    return window && window->basis == Window::Basis::Contract && !window->isLowerBound &&
           span.start.is(0) && walk_.prover.atMost(window->span.end, span.end, nullptr) &&
           !walk_.prover.atMost(source.footprint->start(), -1, nullptr) &&
           llvm::none_of(source.footprint->ends(), [&](const Footprint::End &end) {
             return walk_.prover.atMost(walk_.algebra.add(span.end, 1), end.term, end.path);
           });
  };
  const auto isCovered = [&](const Location &location) {
    const Source &source = *location.source;
    if (location.whole)
      return location.holdsEveryAccess();
    return !source.use.frees &&
           (!source.footprint || source.footprint->liesWithin(location.span, walk_.prover) ||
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
  llvm::erase_if(promises_, [&](const Promise &promise) {
    return promise.clause == walk_.function->contract.separateClause &&
           !promise.first.source->mayChange() && !promise.second.source->mayChange();
  });
}

/// A caller must provide the whole of a stated extent, even where the body uses less.
void ContractReader::demandStatedExtents() {
  for (const Stated &stated : stated_) {
    Source &source = *stated.source;
    if (!source.isArgument() || !source.window)
      continue;
    walk_.footprintOf(source).include(source.window->span, nullptr, source.window->range,
                                      walk_.prover);
  }
}

/// `fresh` says that the result did not exist before the call. It does not say that the result is
/// apart from the other memory that the call allocates, so those sources stay.
void ContractReader::keepFreshSources(Value &result) {
  // An Unknown pointer may be to any of the function's own memory that has got out.
  const bool mayHideOwn = llvm::any_of(walk_.pointsTo.all(), [](const Source *source) {
    return source->isOwn() && source->isExposed();
  });
  const bool mayBeUnknown = llvm::is_contained(result.sources, &walk_.pointsTo.unknown());
  Sources kept = !mayBeUnknown ? Sources()
                 : mayHideOwn  ? walk_.pointsTo.unknown().alone()
                               : promisedResult_->alone();
  // Unknown code that made it may have kept a pointer to it, or stored one in an argument.
  const auto mayHoldIt = [](const Source *way) {
    return way->writesPointers ||
           (way->use.writes && way->element && way->element->kind == TypeKind::Any);
  };
  if (walk_.pointsTo.unknown().use.touches() || llvm::any_of(walk_.pointsTo.ways(), mayHoldIt))
    promisedResult_->exposure = Exposure::Kept;
  for (Source *source : result.sources)
    if (source->isOwn())
      kept = walk_.pointsTo.unite(kept, source->alone());
  if (kept.empty())
    return;
  Value fresh;
  fresh.sources = kept;
  fresh.mayBeNull = result.mayBeNull;
  // It need not be the start of an allocation, to which the caller may have another pointer.
  fresh.number = kept == promisedResult_->alone() ? 0 : result.number;
  result = fresh;
}

void ContractReader::applyToResult(Value &result) {
  if (!promisedResult_)
    return;
  const auto isOwn = [](const Source *source) { return source->isOwn(); };
  if (resultIsFresh_ && !llvm::all_of(result.sources, isOwn))
    keepFreshSources(result);
  const Window *window = promisedResult_->window;
  if (window && !(result.window && result.window->basis == Window::Basis::Allocation &&
                  walk_.remaining(result).atEntry()))
    result = walk_.narrowed(result, window->span.end, Window::Basis::Contract, window->range);
}

/// Only comparisons of locals are worth reading.
void ContractReader::assume(const Expr *formula) {
  const llvm::SaveAndRestore<bool> isFormula(walk_.inFormula, true);
  if (formula->isBinary(Operator::And)) {
    assume(formula->operand(0));
    assume(formula->operand(1));
  } else if (isIntegerComparison(*formula) && readsOnlyLocals(formula) && !containsCall(formula)) {
    walk_.flow.assume(evaluate_(formula), true);
  }
}

} // namespace kc::facts
