// Checks accesses against their extents. A single access has its index checked in place, so the
// order of evaluation stays as it is.
#include "ast/core/walk.h"
#include "passes/checks/checks.h"
#include "passes/checks/machine_formula.h"

#include <fmt/format.h>

namespace kc::checks {

using namespace core;

namespace {

class AccessChecker {
public:
  AccessChecker(Function &function, Checks &checks)
      : function_(function), checks_(checks), builder_(checks.builder),
        machine_(function, checks.builder, checks.runsAtStartUp(function)) {}

  void checkBlock(Block &block) {
    std::vector<Stmt *> checked;
    for (Stmt *stmt : block) {
      forEachOperand(
          *stmt, [&](Expr *operand) { walkExpr(operand, [&](Expr &node) { checkNode(node); }); });
      forEachBlock(*stmt, [&](Block &inner) { checkBlock(inner); });
      checkRanges(*stmt, checked);
      checked.push_back(stmt);
    }
    if (checked.size() != block.size())
      block = builder_.block(checked);
  }

private:
  /// The elements that a pointer may reach: `count` of them, from `base` or else from itself.
  struct Limit {
    Expr *base;
    Expr *count;
    const AccessBound *bound;
  };

  std::optional<Limit> limitOf(const Expr *pointer) {
    const AccessBound *bound = checks_.facts.boundToCheck(function_, pointer);
    Expr *count = bound ? machine_.count(bound->extent->size) : nullptr;
    if (!count)
      return std::nullopt;
    const Expr *base = bound->extent->base;
    // The access goes through the base instead, which must allow what the pointer does.
    if (base && base->type->pointer != pointer->type->pointer && !isWritable(base->type->pointer))
      return std::nullopt;
    return Limit{base ? builder_.clone(base) : nullptr, count, bound};
  }

  /// The checked index, from the limit's base if it has one.
  Expr *checkedIndex(const Limit &limit, Expr *pointer, Expr *index, Expr *length, Range range) {
    const Type *u64 = checks_.scalar(Scalar::U64);
    if (limit.base) {
      Expr *distance = distanceOf(pointer, *limit.base);
      index = index->isInteger(0) ? distance
                                  : builder_.binary(Operator::WrappingAdd, distance,
                                                    builder_.cast(index, u64, index->range), {});
    }
    const std::string text = checks_.textOf(range);
    std::string failure = fmt::format("{}: {} is out of bounds", checks_.placeOf(range),
                                      text.empty() ? "an access" : text);
    const Extent &extent = *limit.bound->extent;
    if (const std::string clause = checks_.textOf(extent.reason);
        extent.basis == Extent::Basis::Contract && !clause.empty())
      failure += ", by " + clause;
    return checks_.checkedIndex(index, length, limit.count, failure);
  }

  /// As a u64. C may not even form a pointer that is out of bounds, so an offset is taken apart.
  Expr *distanceOf(Expr *pointer, const Expr &base) {
    const Type *u64 = checks_.scalar(Scalar::U64);
    if (sameExpr(pointer, &base))
      return literal(0);
    if (pointer->kind == ExprKind::Offset) {
      Expr *offset = builder_.cast(pointer->operand(1), u64, {});
      return sameExpr(pointer->operand(0), &base)
                 ? offset
                 : builder_.binary(Operator::WrappingAdd, distanceOf(pointer->operand(0), base),
                                   offset, {});
    }
    return builder_.cast(builder_.expr(ExprKind::Difference, checks_.scalar(Scalar::ISize), {},
                                       {pointer, builder_.clone(&base)}),
                         u64, {});
  }

  Expr *literal(Bits value) { return builder_.integer(checks_.scalar(Scalar::U64), value, {}); }

  void checkNode(Expr &node) {
    if (node.kind == ExprKind::Index)
      checkIndex(node);
    else if (node.kind == ExprKind::Call)
      for (Expr *&argument : node.operands())
        checkArgument(argument, node.range);
  }

  void checkIndex(Expr &access) {
    const std::optional<Limit> limit = limitOf(access.operand(0));
    if (!limit)
      return;
    access.operands()[1] =
        checkedIndex(*limit, access.operand(0), access.operand(1), literal(1), access.range);
    if (limit->base)
      access.operands()[0] = limit->base;
    access.alternateSpelling = false;
  }

  void checkArgument(Expr *&pointer, Range call) {
    const std::optional<Limit> limit = limitOf(pointer);
    Expr *needed = limit ? machine_.count(limit->bound->needed) : nullptr;
    if (!needed)
      return;
    const Type *type = pointer->type;
    Expr *checked =
        builder_.expr(ExprKind::Offset, type, pointer->range,
                      {limit->base, checkedIndex(*limit, pointer, literal(0), needed, call)});
    if (needed->kind == ExprKind::Integer) {
      pointer = checked;
      return;
    }
    // Where nothing is needed the buffer may be null, and nothing may be added to that.
    const auto null = [&] { return builder_.expr(ExprKind::Null, type, {}); };
    if (!containsCall(pointer))
      pointer =
          builder_.expr(ExprKind::Conditional, type, pointer->range,
                        {builder_.binary(Operator::Equal, builder_.clone(limit->base), null(), {}),
                         null(), checked});
  }

  void checkRanges(Stmt &stmt, std::vector<Stmt *> &into) {
    struct Access {
      Expr **pointer;
      Expr **index;
      std::optional<Limit> limit;
    };
    llvm::SmallVector<Access, 2> accesses;
    Expr **count = nullptr;
    if (auto *blit = stmt.dynCast<Blit>()) {
      accesses = {{&blit->source, &blit->sourceIndex}, {&blit->target, &blit->targetIndex}};
      count = &blit->count;
    } else if (auto *fill = stmt.dynCast<Fill>()) {
      accesses = {{&fill->target, nullptr}};
      count = &fill->count;
    } else if (auto *wipe = stmt.dynCast<Wipe>()) {
      accesses = {{&wipe->target, nullptr}};
      count = &wipe->count;
    }
    for (Access &access : accesses)
      access.limit = limitOf(*access.pointer);
    llvm::erase_if(accesses, [](const Access &access) { return !access.limit; });
    if (accesses.empty())
      return;

    nameOperands(stmt, into);
    std::vector<Stmt *> tests;
    for (const Access &access : accesses) {
      Expr *index = access.index ? builder_.clone(*access.index) : literal(0);
      Expr *test = checkedIndex(*access.limit, builder_.clone(*access.pointer), index,
                                builder_.clone(*count), stmt.range);
      tests.push_back(builder_.stmt(Evaluate{stmt.range, test}));
    }
    // With no elements the pointers may be null, and then have no distance.
    Expr *isEmpty = builder_.binary(Operator::Equal, builder_.clone(*count),
                                    builder_.integer((*count)->type, 0, {}), {});
    const std::array branches{Branch{builder_.negation(isEmpty), builder_.block(tests)}};
    into.push_back(builder_.stmt(If{stmt.range, builder_.arena.copy(branches), {}}));
  }

  /// So that each can be evaluated again.
  void nameOperands(Stmt &stmt, std::vector<Stmt *> &into) {
    bool hasCall = false;
    forEachOperand(stmt, [&](const Expr *operand) { hasCall |= containsCall(operand); });
    forEachOperand(stmt, [&](Expr *&operand) {
      if (!hasCall || isLiteral(operand))
        return;
      const LocalId named = function_.addLocal({.type = operand->type});
      into.push_back(builder_.stmt(Declare{stmt.range, named, operand}));
      operand = builder_.local(function_, named, operand->range);
    });
  }

  Function &function_;
  Checks &checks_;
  Builder &builder_;
  MachineFormula machine_;
};

} // namespace

void checkAccesses(Function &function, Checks &checks) {
  AccessChecker(function, checks).checkBlock(function.body);
}

} // namespace kc::checks
