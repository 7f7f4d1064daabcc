#include "passes/facts/walk/extents.h"

#include "passes/facts/model/naming.h"
#include "passes/facts/walk/annotations.h"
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

class ExtentFinder {
public:
  ExtentFinder(Walk &walk, const ContractReader &contract, const Value &result)
      : walk_(walk), contract_(contract), result_(result) {}
  llvm::ArrayRef<LeastExtent> run();

private:
  const Extent *statedExtent(const Source &source);
  const Extent *parameterExtent(const Source &source);
  const Extent *extentFromUses(const Source &source);
  const Extent *reachedExtent(const Source &source);
  const Extent *resultExtent();
  const Extent *single(Extent extent);

  Walk &walk_;
  const ContractReader &contract_;
  const Value &result_;
};

llvm::ArrayRef<LeastExtent> ExtentFinder::run() {
  llvm::SmallVector<LeastExtent> least;
  for (const Source *way : walk_.pointsTo.ways()) {
    if (way->isPointerParameter()) {
      const Extent *extent = (*walk_.function)[way->parameter].extent = parameterExtent(*way);
      if (extent && extent->required)
        continue;
    } else if (const Extent *stated = statedExtent(*way)) {
      least.push_back({way, stated});
      continue;
    }
    if (const Extent *reached = walk_.tables.options.accessBounds ? reachedExtent(*way) : nullptr)
      least.push_back({way, reached});
  }
  if (walk_.function->result().type->isPointer())
    walk_.function->result().extent = resultExtent();
  return walk_.arena.copy(least);
}

const Extent *ExtentFinder::single(Extent extent) {
  extent.kind = Extent::Kind::Single;
  extent.size = walk_.builder.integer(walk_.builder.types.scalar(Scalar::Int), 1, {});
  return walk_.arena.make<Extent>(extent);
}

const Extent *ExtentFinder::statedExtent(const Source &source) {
  const ContractReader::Stated *stated = contract_.findStated(source);
  if (!stated || stated->isAmbiguous)
    return nullptr;
  const StatedExtent &clause = *stated->extent;
  const bool isOfParameters = !anyNode(clause.count(), [&](const Expr &node) {
    return node.kind == ExprKind::Local && node.local > walk_.function->resultId();
  });
  std::optional<Extent> extent;
  if (isOfParameters) {
    extent.emplace();
    const bool inBytes = clause.inBytes() || source.element->kind == TypeKind::Any;
    extent->kind = inBytes ? Extent::Kind::ByteCount : Extent::Kind::Count;
    extent->size = walk_.builder.cast(walk_.builder.clone(clause.count()),
                                      walk_.builder.types.scalar(Scalar::Int), {});
  } else if (source.window) {
    extent = Speller(walk_, Speller::At::Entry).extent(source.window->span.end, *source.element);
  }
  if (!extent)
    return nullptr;
  extent->reason = clause.valid->range;
  extent->mayBeNull = clause.guard.kind != Guard::Kind::Always;
  const Type &type = *(source.isArgument() ? source.pointerType : walk_.function->result().type);
  const bool isOne = extent->kind == Extent::Kind::Count && extent->size->isInteger(1);
  return isOne && type.pointer == PointerKind::Reference ? single(*extent)
                                                         : walk_.arena.make<Extent>(*extent);
}

const Extent *ExtentFinder::parameterExtent(const Source &source) {
  if (const Extent *stated = statedExtent(source))
    return stated;
  // A `ref` has no window if the contract may ask for more than its one element.
  if (!pointsToOne(*source.pointerType) || !source.window)
    return extentFromUses(source);
  Extent extent;
  extent.basis = Extent::Basis::Type;
  extent.mayBeNull = !walk_.prover.positive(source.atExit.reached, nullptr);
  extent.reason = source.range;
  return single(extent);
}

const Extent *ExtentFinder::extentFromUses(const Source &source) {
  const Footprint *footprint = source.footprint;
  const bool isReturned = llvm::is_contained(walk_.pointsTo.sourcesIn(result_), &source);
  if (!footprint || !footprint->bounded() || footprint->ends().size() > 2 || source.untracked ||
      isReturned || !walk_.prover.nonNegative(footprint->start(), nullptr))
    return nullptr;

  // An access to a part of an element needs all of it.
  const int64_t size = walk_.layouts.sizeOf(*source.element);
  const auto roundedUp = [&](Term bytes) {
    return walk_.algebra.scale(walk_.algebra.quotient(walk_.algebra.add(bytes, size - 1), size),
                               size);
  };
  Speller speller(walk_, Speller::At::Entry);
  Term needed = roundedUp(footprint->ends()[0].term);
  // A reader expects 16 elements for `table[x & 15]`, not a formula in `x`.
  if (needed.known() && !needed.isConstant() && needed.newest().kind == Atom::Kind::Quotient)
    if (const Term most = roundedUp(walk_.prover.constantUpper(needed)); most.known())
      needed = most;
  std::optional<Extent> extent = speller.extent(needed, *source.element);
  if (!extent || needed.interval().high <= 0 || mayFallShort(needed))
    return nullptr;
  extent->basis = Extent::Basis::Uses;
  extent->reason = footprint->reason();
  extent->required = footprint->ends().size() == 1 && !mayRoundUp(needed) &&
                     source.atExit.reached.atEntry() &&
                     walk_.prover.atMost(needed, roundedUp(source.atExit.reached), nullptr);
  extent->mayBeNull = !extent->required;
  if (footprint->ends().size() == 2) {
    const Term second = roundedUp(footprint->ends()[1].term);
    const std::optional<Extent> other = speller.extent(second, *source.element);
    if (!other || mayFallShort(second))
      return nullptr;
    Expr *isLarger = walk_.builder.binary(Operator::Greater, walk_.builder.clone(extent->size),
                                          walk_.builder.clone(other->size), {});
    extent->size = walk_.builder.expr(ExprKind::Conditional, extent->size->type, {},
                                      {isLarger, extent->size, other->size});
  }
  if (!extent->required)
    extent->size = withGuardedDivisions(walk_.builder, extent->size);
  return walk_.arena.make<Extent>(*extent);
}

const Extent *ExtentFinder::reachedExtent(const Source &source) {
  const Term reached = source.atExit.reached;
  if (!source.isArgument() || !reached.atEntry() || reached.is(0) || mayRoundUp(reached))
    return nullptr;
  std::optional<Extent> extent =
      Speller(walk_, Speller::At::Entry).extent(reached, *source.element);
  if (!extent)
    return nullptr;
  extent->basis = Extent::Basis::Uses;
  return walk_.arena.make<Extent>(*extent);
}

const Extent *ExtentFinder::resultExtent() {
  const Source *promised = contract_.promisedResult();
  if (const Extent *stated = promised ? statedExtent(*promised) : nullptr)
    return stated;
  const Type &type = *walk_.function->result().type;
  if (pointsToOne(type)) {
    Extent extent;
    extent.basis = Extent::Basis::Type;
    extent.reason = walk_.function->nameRange;
    return single(extent);
  }
  if (!result_.window)
    return nullptr;
  Speller speller(walk_, Speller::At::Entry);
  const Term bytes = walk_.remaining(result_);
  // A count that is read from memory at entry may not be there any more at exit.
  const bool writes =
      llvm::any_of(walk_.pointsTo.ways(), [](const Source *way) { return way->use.changes(); });
  const bool isStable = bytes.atEntry() && !mayRoundUp(bytes) && !(writes && readsMemory(bytes));
  std::optional<Extent> extent = isStable ? speller.extent(bytes, *type.element) : std::nullopt;
  if (!extent && !readsMemory(result_.window->span.end))
    extent = speller.bounds(*result_.window, *type.element);
  // The function may return null, say, in the calls where it does not divide.
  if (extent)
    extent->size = withGuardedDivisions(walk_.builder, extent->size);
  return keepExtent(walk_.arena, extent, *result_.window);
}

} // namespace

llvm::ArrayRef<LeastExtent> inferExtents(Walk &walk, const ContractReader &contract,
                                         const Value &result) {
  return ExtentFinder(walk, contract, result).run();
}

} // namespace kc::facts
