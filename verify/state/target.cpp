#include "verify/state/target.h"

#include <fmt/format.h>

namespace kc::verify {

using namespace core;

/// A run with a 32-bit `usize` is also a run with a 64-bit one, as long as no operation makes a
/// value that needs more bits. Comparing, indexing and copying make none.
void Target::noteWidthOf(const Expr &expr) {
  if (!expr.type->is(Scalar::USize) && !expr.type->is(Scalar::ISize))
    return;
  switch (expr.kind) {
  case ExprKind::Integer: needs_.assumes64Bits |= expr.bits() > largestOf(Scalar::I32); return;
  case ExprKind::Cast: {
    const Type &from = *expr.operand(0)->type;
    needs_.assumes64Bits |= !from.isInteger() || !fitsIn(from.scalar, expr.type->scalar);
    return;
  }
  case ExprKind::Unary:
  case ExprKind::Binary:
  case ExprKind::Difference: needs_.assumes64Bits = true; return;
  default: return;
  }
}

void Target::noteLayoutOf(const Type &type) {
  if (type.kind == TypeKind::Any || shapes_.layout().isPortable(type))
    return;
  if (!shapes_.layout().isKnown(type))
    throw GiveUp{
        fmt::format("it depends on the bytes of `{}`, which only C code defines", toString(type))};
  // Some 32-bit targets also align 64-bit numbers to 4 bytes.
  const auto variesWithWidth = [&](const auto &self, const Type &part) -> bool {
    if (part.isArray())
      return self(self, *part.element);
    if (part.data)
      return llvm::any_of(part.data->fields,
                          [&](const Variable &field) { return self(self, *field.type); });
    return part.kind != TypeKind::Scalar || part.is(Scalar::USize) || part.is(Scalar::ISize) ||
           widthOf(part.scalar) > 32;
  };
  needs_.assumes64Bits |= variesWithWidth(variesWithWidth, type);
  if (!llvm::is_contained(needs_.measuredTypes, &type))
    needs_.measuredTypes.push_back(&type);
}

Term Target::sizeOf(const Type &type) {
  if (shapes_.layout().isKnown(type)) {
    noteLayoutOf(type);
    return terms_.number(shapes_.sizeOf(type));
  }
  Term &size = unknownSizes_[&type];
  if (!size)
    size = terms_.apply(terms_.declareTimeless(Interval::of(Scalar::USize)));
  return size;
}

} // namespace kc::verify
