// The extents of a function's parameters and result: from the contract, else from the type or the
// allocation, else from the uses. None depends on the callers, so each holds for all of them.
#include "passes/facts/model/naming.h"
#include "passes/facts/walk/interpreter.h"
#include "passes/facts/walk/speller.h"

namespace kc::facts {

using namespace core;

namespace {

bool readsMemory(Term term) {
  return anyAtom(term, [](const Atom &atom) {
    return atom.place && atom.place->holder && !atom.place->holder->isRecord;
  });
}

/// Terms round down and formulas towards zero, so the formula for such a term may be too large.
bool mayRoundUp(Term term) {
  return anyAtom(term, [](const Atom &atom) {
    return atom.kind == Atom::Kind::Quotient && atom.dividend().interval().low < 0;
  });
}

/// Where such a quotient is subtracted, the formula may be too small instead.
bool mayFallShort(Term term) {
  return term.known() && llvm::any_of(term.monomials(), [](const Monomial &monomial) {
           return monomial.coefficient < 0 &&
                  (mayRoundUp(monomial.newer->term()) ||
                   (monomial.older && mayRoundUp(monomial.older->term())));
         });
}

} // namespace

void Interpreter::inferExtents(FunctionFacts &facts) {
  llvm::SmallVector<LeastExtent> least;
  for (const Source *way : pointsTo.ways()) {
    if (way->isPointerParameter()) {
      const Extent *extent = (*function)[way->parameter].extent = parameterExtent(*way);
      if (extent && extent->required)
        continue;
    } else if (const Extent *stated = statedExtent(*way)) {
      least.push_back({way, stated});
      continue;
    }
    if (const Extent *reached = tables.options.accessBounds ? reachedExtent(*way) : nullptr)
      least.push_back({way, reached});
  }
  facts.leastExtents = arena.copy(least);
  if (function->result().type->isPointer())
    function->result().extent = resultExtent();
}

const Extent *Interpreter::single(Extent extent) {
  extent.kind = Extent::Kind::Single;
  extent.size = builder.integer(builder.types.scalar(Scalar::Int), 1, {});
  return arena.make<Extent>(extent);
}

const Extent *Interpreter::statedExtent(const Source &source) {
  const auto stated =
      llvm::find_if(stated_, [&](const Stated &one) { return one.source == &source; });
  if (stated == stated_.end() || stated->isAmbiguous)
    return nullptr;
  const StatedExtent &clause = *stated->extent;
  const bool isOfParameters = !anyNode(clause.count(), [&](const Expr &node) {
    return node.kind == ExprKind::Local && node.local > function->resultId();
  });
  std::optional<Extent> extent;
  if (isOfParameters) {
    extent.emplace();
    const bool inBytes = clause.inBytes() || source.element->kind == TypeKind::Any;
    extent->kind = inBytes ? Extent::Kind::ByteCount : Extent::Kind::Count;
    extent->size =
        builder.cast(builder.clone(clause.count()), builder.types.scalar(Scalar::Int), {});
  } else if (source.window) {
    extent = Speller(*this, Speller::At::Entry).extent(source.window->span.end, *source.element);
  }
  if (!extent)
    return nullptr;
  extent->reason = clause.valid->range;
  extent->mayBeNull = clause.guard.kind != Guard::Kind::Always;
  const Type &type = *(source.isArgument() ? source.pointerType : function->result().type);
  const bool isOne = extent->kind == Extent::Kind::Count && extent->size->isInteger(1);
  return isOne && type.pointer == PointerKind::Reference ? single(*extent)
                                                         : arena.make<Extent>(*extent);
}

const Extent *Interpreter::parameterExtent(const Source &source) {
  if (const Extent *stated = statedExtent(source))
    return stated;
  if (!pointsToOne(*source.pointerType))
    return extentFromUses(source);
  Extent extent;
  extent.basis = Extent::Basis::Type;
  extent.mayBeNull = !prover.positive(source.atExit.reached, nullptr);
  extent.reason = source.range;
  return single(extent);
}

const Extent *Interpreter::extentFromUses(const Source &source) {
  const Footprint *footprint = source.footprint;
  const bool isReturned = llvm::is_contained(pointsTo.sourcesIn(result_), &source);
  if (!footprint || !footprint->bounded() || footprint->ends().size() > 2 || source.untracked ||
      isReturned || !prover.nonNegative(footprint->start(), nullptr))
    return nullptr;

  // An access to a part of an element needs all of it.
  const int64_t size = layouts.sizeOf(*source.element);
  const auto roundedUp = [&](Term bytes) {
    return algebra.scale(algebra.quotient(algebra.add(bytes, size - 1), size), size);
  };
  Speller speller(*this, Speller::At::Entry);
  Term needed = roundedUp(footprint->ends()[0].term);
  // A reader expects 16 elements for `table[x & 15]`, not a formula in `x`.
  if (needed.known() && !needed.isConstant() && needed.newest().kind == Atom::Kind::Quotient)
    if (const Term most = roundedUp(prover.constantUpper(needed)); most.known())
      needed = most;
  std::optional<Extent> extent = speller.extent(needed, *source.element);
  if (!extent || needed.interval().high <= 0 || mayFallShort(needed))
    return nullptr;
  extent->basis = Extent::Basis::Uses;
  extent->reason = footprint->reason();
  extent->required = footprint->ends().size() == 1 && !mayRoundUp(needed) &&
                     source.atExit.reached.atEntry() &&
                     prover.atMost(needed, roundedUp(source.atExit.reached), nullptr);
  extent->mayBeNull = !extent->required;
  if (footprint->ends().size() == 2) {
    const Term second = roundedUp(footprint->ends()[1].term);
    const std::optional<Extent> other = speller.extent(second, *source.element);
    if (!other || mayFallShort(second))
      return nullptr;
    Expr *isLarger = builder.binary(Operator::Greater, builder.clone(extent->size),
                                    builder.clone(other->size), {});
    extent->size = builder.expr(ExprKind::Conditional, extent->size->type, {},
                                {isLarger, extent->size, other->size});
  }
  if (!extent->required)
    extent->size = withGuardedDivisions(builder, extent->size);
  return arena.make<Extent>(*extent);
}

const Extent *Interpreter::reachedExtent(const Source &source) {
  const Term reached = source.atExit.reached;
  if (!source.isArgument() || !reached.atEntry() || reached.is(0) || mayRoundUp(reached))
    return nullptr;
  std::optional<Extent> extent =
      Speller(*this, Speller::At::Entry).extent(reached, *source.element);
  if (!extent)
    return nullptr;
  extent->basis = Extent::Basis::Uses;
  return arena.make<Extent>(*extent);
}

const Extent *Interpreter::resultExtent() {
  if (const Extent *stated = promisedResult_ ? statedExtent(*promisedResult_) : nullptr)
    return stated;
  const Type &type = *function->result().type;
  if (pointsToOne(type)) {
    Extent extent;
    extent.basis = Extent::Basis::Type;
    extent.reason = function->nameRange;
    return single(extent);
  }
  if (!result_.window)
    return nullptr;
  Speller speller(*this, Speller::At::Entry);
  const Term bytes = remaining(result_);
  // A count that is read from memory at entry may not be there any more at exit.
  const bool writes =
      llvm::any_of(pointsTo.ways(), [](const Source *way) { return way->use.changes(); });
  const bool isStable = bytes.atEntry() && !mayRoundUp(bytes) && !(writes && readsMemory(bytes));
  std::optional<Extent> extent = isStable ? speller.extent(bytes, *type.element) : std::nullopt;
  if (!extent && !readsMemory(result_.window->span.end))
    extent = speller.bounds(*result_.window, *type.element);
  // The function may return null, say, in the calls where it does not divide.
  if (extent)
    extent->size = withGuardedDivisions(builder, extent->size);
  return keepExtent(arena, extent, *result_.window);
}

} // namespace kc::facts
