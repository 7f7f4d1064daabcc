#include "passes/optimise/analysis/separation.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

bool endsBefore(const Region &a, const Region &b) {
  return b.start.offset->minus(*a.start.offset).minus(a.count).isNeverNegative();
}

/// With one base, equal paths select equal types, so two that part select different fields.
bool selectDifferentFields(const Address &a, const Address &b) {
  const auto [inA, inB] = std::ranges::mismatch(a.fields, b.fields);
  return inA != a.fields.end() && inB != b.fields.end();
}

/// The place of the array that holds the region, if it is inside a record or variable.
std::optional<Region> enclosingArray(const Region &region, Editor &editor) {
  const Expr &base = *region.start.base;
  if (base.kind != ExprKind::Decay)
    return std::nullopt;
  // Only the base and the fields are of use, since the index may differ from iteration to
  // iteration.
  const Expr *root = rootOfPlace(base.operand(0));
  if (root->kind != ExprKind::Index && !isVariable(*root))
    return std::nullopt;
  return Region{.start = IterationValues(editor).addressOfPlace(base.operand(0))};
}

bool areDifferentFields(const Region &a, const Region &b, Editor &editor) {
  if (sameExpr(a.start.base, b.start.base))
    return selectDifferentFields(a.start, b.start);
  const std::optional<Region> aroundA = enclosingArray(a, editor);
  if (aroundA && areDifferentFields(*aroundA, b, editor))
    return true;
  const std::optional<Region> aroundB = aroundA ? std::nullopt : enclosingArray(b, editor);
  return aroundB && areDifferentFields(a, *aroundB, editor);
}

/// How much a C compiler knows of what a pointer points to.
enum class Sight : uint8_t {
  None,
  /// It is based on a parameter or a global, which others may point into.
  Named,
  /// No other name leads to the same writable memory.
  Exclusive,
};

Sight sightOf(const Expr *pointer, Editor &editor) {
  const Function &function = editor.function();
  Sight sight = Sight::Exclusive;
  for (const Origin *origin : editor.facts.originsOf(function, pointer)) {
    const bool isParameter = origin->kind == Origin::Kind::Parameter;
    if (origin->kind == Origin::Kind::Stack || origin->kind == Origin::Kind::Static ||
        (isParameter && function[origin->parameter].restricted) ||
        (origin->kind == Origin::Kind::Global && origin->immutable))
      continue;
    if (!isParameter && origin->kind != Origin::Kind::Global)
      return Sight::None;
    sight = Sight::Named;
  }
  return sight;
}

} // namespace

Region Region::of(const Access &access, const std::optional<Linear> &from,
                  const std::optional<Linear> &to) {
  Region region{access.address, Linear::of(access.width), access.isWrite, access.isCertain};
  std::optional<Linear> &offset = region.start.offset;
  if (!offset || offset->stride == 0)
    return region;
  if (!from || !to) {
    offset.reset();
    return region;
  }
  const int64_t stride = offset->stride;
  const Linear last = to->minus(Linear::of(1));
  region.count = region.count.plus(last.minus(*from), std::abs(stride));
  offset = offset->at(stride > 0 ? *from : last);
  return region;
}

bool Region::absorb(const Region &other) {
  if (!start.offset || !other.start.offset || !sameExpr(start.base, other.start.base))
    return false;
  const Linear startsLater = other.start.offset->minus(*start.offset);
  const Linear endsLater = startsLater.plus(other.count).minus(count);
  if (!startsLater.isConstant() || !endsLater.isConstant())
    return false;
  const int64_t below = std::max<int64_t>(-startsLater.constant, 0);
  start.offset->constant -= below;
  count.constant += below + std::max<int64_t>(endsLater.constant, 0);
  start.fields.clear();
  isWritten |= other.isWritten;
  isCertain &= other.isCertain;
  return true;
}

Expr *Region::buildStart(Builder &builder, Range range) const {
  Expr *base = builder.clone(start.base);
  if (start.offset->isZero())
    return base;
  return builder.expr(ExprKind::Offset, base->type, range,
                      {base, start.offset->buildIndex(builder, range)});
}

Separation separation(const Region &a, const Region &b, Editor &editor) {
  if ((!a.isWritten && !b.isWritten) || areDifferentFields(a, b, editor))
    return Separation::Evident;
  const bool placed = a.start.offset && b.start.offset;
  if (sameExpr(a.start.base, b.start.base)) {
    if (!placed)
      return Separation::Unknown;
    const bool constant = a.start.offset->minus(*b.start.offset).isConstant() &&
                          a.count.isConstant() && b.count.isConstant();
    if (endsBefore(a, b) || endsBefore(b, a))
      return constant ? Separation::Evident : Separation::Proved;
    if (constant || a.start.offset->minus(*b.start.offset).isZero())
      return Separation::Unknown;
  } else {
    const Expr *pointerA = editor.inSourceTerms(a.start.base);
    const Expr *pointerB = editor.inSourceTerms(b.start.base);
    if (editor.facts.apart(editor.function(), pointerA, pointerB)) {
      const auto [less, more] = std::minmax({sightOf(pointerA, editor), sightOf(pointerB, editor)});
      return less != Sight::None && more == Sight::Exclusive ? Separation::Evident
                                                             : Separation::Proved;
    }
  }
  const bool testable =
      placed && a.isCertain && b.isCertain && !a.start.isVariable && !b.start.isVariable;
  return testable ? Separation::Testable : Separation::Unknown;
}

bool areEqualOrApart(const Region &a, const Region &b, Editor &editor) {
  const Function &function = editor.function();
  const auto parameterOf = [&](const Region &region) -> const Origin * {
    const Expr *base = region.start.base;
    if (base->kind != ExprKind::Local || !function.isParameter(base->local))
      return nullptr;
    const Facts::Origins origins = editor.facts.originsOf(function, base);
    return origins.size() == 1 ? origins.front() : nullptr;
  };
  const Origin *originA = parameterOf(a);
  const Origin *originB = parameterOf(b);
  return originA && originB && a.start.offset->minus(*b.start.offset).isZero() &&
         editor.facts.overlap(function, originA, originB) == Overlap::EqualOrApart;
}

Expr *buildOverlapTest(const Region &a, const Region &b, Editor &editor, Range range) {
  Builder &builder = editor.builder;
  return builder.call(editor.overlapTest(),
                      {a.buildStart(builder, range), a.count.buildIndex(builder, range),
                       b.buildStart(builder, range), b.count.buildIndex(builder, range)},
                      range);
}

} // namespace kc::optimisation
