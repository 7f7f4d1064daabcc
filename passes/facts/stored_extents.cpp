#include "passes/facts/stored_extents.h"

#include "ast/core/builder.h"

#include <llvm/ADT/MapVector.h>

#include <bit>

namespace kc::facts {

using namespace core;

namespace {

void combine(CountEvidence &all, const CountEvidence &one) {
  if (!all.range.known() || (one.fromContract && !all.fromContract) ||
      (one.suggested != 0 && all.suggested == 0))
    all.range = one.range;
  if (one.constant)
    all.constant = !all.constant || all.constant == one.constant ? *one.constant : 0;
  all.fromContract |= one.fromContract;
  all.enough &= one.enough;
  all.suggested |= one.suggested;
  all.setFromContract |= one.setFromContract;
  all.exactWhenSet &= one.exactWhenSet;
  all.exactWhenRead &= one.exactWhenRead;
  all.exactWhenStated &= one.exactWhenStated;
}

/// A C compiler takes a field's count as a limit on accesses too, so a sibling that is merely
/// small enough does not do.
std::optional<Extent> extentFrom(const CountEvidence &all, bool isHidden, Builder &builder) {
  const Type *formula = builder.types.scalar(Scalar::Int);
  Extent extent;
  extent.kind = all.pointer->type->element->kind == TypeKind::Any ? Extent::Kind::ByteCount
                                                                  : Extent::Kind::Count;
  extent.basis = all.fromContract ? Extent::Basis::Contract : Extent::Basis::Allocation;
  extent.reason = all.range;
  // Where C code can set the fields, the program's own records may agree by chance. And a contract
  // binds only the callers of its own function, so every read must be under one.
  const uint64_t candidates = all.enough & all.suggested;
  const uint64_t stated = all.fromContract ? all.exactWhenStated : all.setFromContract;
  const uint64_t siblings =
      candidates & (isHidden ? all.exactWhenSet | all.exactWhenRead : stated & all.exactWhenRead);
  // What an allocator states describes the program's own records, and asks nothing of C's.
  extent.required = isHidden || all.fromContract;
  if (siblings != 0) {
    Expr *self = builder.expr(ExprKind::Self, all.record->type, {});
    const auto first = static_cast<uint32_t>(std::countr_zero(siblings));
    extent.size = builder.cast(builder.field(self, first, {}), formula, {});
  } else if (isHidden && all.constant.value_or(0) > 0) {
    extent.size = builder.integer(formula, *all.constant, {});
  }
  return extent.size ? std::optional(extent) : std::nullopt;
}

} // namespace

void inferStoredExtents(ProgramFacts &tables, llvm::ArrayRef<CountEvidence> ofConstants,
                        Arena &arena) {
  llvm::MapVector<const Variable *, CountEvidence> byPointer;
  const auto add = [&](const CountEvidence &one) {
    combine(byPointer.insert({one.pointer, one}).first->second, one);
  };
  llvm::for_each(ofConstants, add);
  for (const FunctionFacts &facts : tables.functions)
    llvm::for_each(facts.countEvidence, add);

  // C code that can set the pointer may give it a buffer of any length.
  Builder builder(tables.program.types, arena);
  const auto give = [&](const CountEvidence &all, bool isHidden) {
    if (const std::optional<Extent> extent = extentFrom(all, isHidden, builder))
      all.pointer->extent = arena.make<Extent>(*extent);
  };
  for (const auto &[pointer, all] : byPointer)
    if (all.record)
      give(all, !tables.isNamedByC(*all.record));
  for (const auto &global : tables.program.globals)
    if (const auto found = byPointer.find(&global->variable); found != byPointer.end())
      give(found->second,
           !global->isExternal && (!global->variable.isMutable ||
                                   !(tables.isNamedByC(*global) || global->variable.addressTaken)));
}

} // namespace kc::facts
