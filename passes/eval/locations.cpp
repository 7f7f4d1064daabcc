// The memory that a contract names, read as ast/core/contract.h says, and the Machine's checks of
// `disjoint`, `separate` and `modifies`. Each fails only where the contract is certainly broken.
#include "ast/core/formulas.h"
#include "passes/eval/machine.h"

#include <fmt/format.h>

namespace kc::eval {

using namespace core;

static bool overlap(Pointer a, uint64_t aSize, Pointer b, uint64_t bSize) {
  return a.serial == b.serial && aSize != 0 && bSize != 0 && a.offset < b.offset + bSize &&
         b.offset < a.offset + aSize;
}

/// The largest of the path's stated extents whose guard holds in the present state.
std::optional<Machine::Location> Machine::statedLocation(const PointerClaims &claims,
                                                         const Expr &path) {
  std::optional<uint64_t> size;
  for (const StatedExtent &extent : claims.extents) {
    if (!samePath(extent.pointer(), &path) ||
        (extent.guard.condition && !holds(*extent.guard.condition)))
      continue;
    const Expr &count = *extent.count();
    const SignedBits elements = std::max<SignedBits>(asIndex(valueOf(count), count), 0);
    const uint64_t bytes =
        extent.inBytes() ? static_cast<uint64_t>(std::min<SignedBits>(elements, Layout::tooLarge))
                         : sizeOfElements(*path.type->element, elements, path.range);
    size = std::max(size.value_or(0), bytes);
  }
  if (!size)
    return std::nullopt;
  return Location{asPointer(valueOf(path), path.range), *size, claims.unstatedExtents.empty()};
}

Machine::Location Machine::locationOf(const Expr &expr) {
  if (expr.kind != ExprKind::Span && !expr.type->isPointer())
    return {locate(expr), layout.sizeOf(*expr.type), true};
  const Expr &base = expr.kind == ExprKind::Span ? *expr.operand(0) : expr;
  const Type &element = *base.type->element;
  const Pointer start = asPointer(valueOf(base), expr.range);
  const auto number = [&](const Expr *operand) { return asIndex(valueOf(*operand), *operand); };
  if (start.isNull())
    return {start, 0, true};
  switch (expr.kind) {
  case ExprKind::Span:
    return {advance(start, element, number(expr.operand(1)), expr.range),
            sizeOfElements(element, number(expr.operand(2)), expr.range), true};
  case ExprKind::AddressOf:
  case ExprKind::Decay:
  case ExprKind::Slice: return {start, start.end - start.offset, true};
  case ExprKind::Offset: {
    const Location whole = locationOf(*expr.operand(0));
    const uint64_t end = std::max<uint64_t>(whole.start.offset + whole.size, start.offset);
    return {start, end - start.offset, whole.exact};
  }
  default: break;
  }

  const bool isReference = expr.type->pointer == PointerKind::Reference;
  const uint64_t byType = isReference ? layout.sizeOf(element) : 0;
  if (!frame_ || !isPath(*frame_->function, &expr))
    return {start, byType, false};
  const NormalContract &normal = *frame_->function->contract.normal;
  std::optional<Location> stated;
  if (frame_->moment == Moment::Exit)
    stated = statedLocation(normal.onExit, expr);
  const auto findOnEntry = [&] { stated = statedLocation(normal.onEntry, expr); };
  if (frame_->moment == Moment::Entry)
    findOnEntry();
  else if (!stated)
    inEntryState(expr.range, findOnEntry);
  // An extent belongs to the pointer's value, so it is lost when the path is given another.
  if (stated && stated->start.serial == start.serial && stated->start.offset == start.offset)
    return *stated;
  return {start, byType, isReference && normal.onEntry.unstatedExtents.empty()};
}

bool Machine::areApart(const Expr &expr) {
  llvm::SmallVector<Location, 4> locations;
  for (const Expr *operand : expr.operands())
    locations.push_back(locationOf(*operand));
  const auto most = [](const Location &location) -> uint64_t {
    return location.exact ? location.size : location.start.end - location.start.offset;
  };
  bool isSure = true;
  for (size_t i = 0; i < locations.size(); ++i)
    for (size_t j = 0; j < i; ++j) {
      const Location &a = locations[i];
      const Location &b = locations[j];
      if (expr.kind == ExprKind::EqOrDisjoint && a.start.offset == b.start.offset)
        continue;
      if (overlap(a.start, a.size, b.start, b.size))
        return false;
      isSure &= !overlap(a.start, most(a), b.start, most(b));
    }
  if (!isSure)
    throw Fault::undecided(expr.range, "the extent of a location is not stated");
  return true;
}

/// The one element that the type of a `ref` parameter states. A private function with no
/// precondition is checked by what it does instead.
void Machine::checkReferences(Range site) {
  const Function &function = *frame_->function;
  if (!function.isExported() && function.contract.preconditions.empty())
    return;
  for (const StatedExtent &extent : function.contract.normal->onEntry.extents) {
    if (extent.clause.known())
      continue;
    bool broken = false;
    tryFormula([&] {
      if (!extent.guard.condition || holds(*extent.guard.condition))
        broken = !isValid(*extent.valid);
    });
    if (broken)
      throw Fault::error(DiagnosticKind::Precondition, site,
                         "a `ref` argument does not point to a live element");
  }
}

/// Only a `modifies` or `frees` clause says for certain that a member is written.
void Machine::checkSeparate(Range site) {
  const Contract &contract = frame_->function->contract;
  const auto isWritten = [&](const Expr *member) {
    const auto names = [&](const Clause &clause) {
      return samePath(member, pointerOfLocation(clause.expr)) && locationOf(*clause.expr).size != 0;
    };
    return llvm::any_of(contract.modifies, names) || llvm::any_of(contract.frees, names);
  };
  for (const Separation &separation : contract.normal->onEntry.separations) {
    if (separation.kind != Separation::Kind::WhereWritten)
      continue;
    std::vector<std::pair<Location, bool>> members;
    for (const Expr *member : separation.locations)
      tryFormula([&] { members.emplace_back(locationOf(*member), isWritten(member)); });
    for (size_t i = 0; i < members.size(); ++i)
      for (size_t j = 0; j < i; ++j) {
        const auto &[a, writesA] = members[i];
        const auto &[b, writesB] = members[j];
        if ((writesA || writesB) && overlap(a.start, a.size, b.start, b.size))
          throw Fault::error(DiagnosticKind::Aliasing, site,
                             "a written argument overlaps another, against `separate`");
      }
  }
}

void Machine::checkModifies(const Access &access) {
  const Pointer written = access.pointer;
  const bool isGlobal = memory.find(written)->global != nullptr;
  Range site = access.range;
  size_t call = calls_.size();
  for (const Frame *frame = frame_; frame; frame = frame->caller, site = calls_[--call]) {
    // A global comes into memory at its first use, but was there all along.
    if (!frame->modifiable || (written.serial >= frame->firstSerial && !isGlobal))
      continue;
    // One write may span several locations.
    uint64_t covered = written.offset;
    for (size_t round = 0; round < frame->modifiable->size(); ++round)
      for (const Location &location : *frame->modifiable) {
        const Pointer start = location.start;
        if (start.serial != written.serial)
          continue;
        if (!location.exact || access.kind == Access::Kind::Free)
          covered = written.offset + access.size;
        else if (start.offset <= covered)
          covered = std::max(covered, start.offset + location.size);
      }
    if (covered < written.offset + access.size)
      throw Fault::error(DiagnosticKind::Modifies, site,
                         fmt::format("the write is outside the `modifies` clause of `{}`",
                                     frame->function->name.str()));
  }
}

} // namespace kc::eval
