// Casts and comparisons of pointers, and the extents that equations pass on.
#include "ast/core/walk.h"
#include "verify/symbolic/executor.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

Value Executor::cast(const Expr &expr) {
  const Type &from = *expr.operand(0)->type;
  const Type &to = *expr.type;
  const Value value = evaluate(*expr.operand(0));
  if (from.kind == TypeKind::Scalar && to.kind == TypeKind::Scalar)
    return single(convert(expr, value[0]));
  if (from.isPointer() && to.isPointer() && !sameRepresentation(*from.element, *to.element))
    return shapes_.keep(reinterpret(expr, Region::of(value)));
  if (plan_.mayForge(from, to))
    check(expr.range, {{DiagnosticKind::Bounds, terms_.isZero(value[0]),
                        quote(expr.range, "this cast") +
                            (to.kind == TypeKind::String
                                 ? " may make a string of other memory"
                                 : " may make a function of what is none of that signature")}});
  if (from.kind == to.kind)
    return value;
  escape(value, from);
  if (from.isPointer() && to.isInteger())
    return single(wrapped(addresses_.addressOf(Region::of(value)), to.scalar));
  if (reading_.quantifiers > 0 || reading_.isDefinition)
    throw GiveUp{"a quantifier or recursive spec casts between kinds of address"};
  // An address that is made from a number reaches nothing.
  return choose(terms_.isZero(value[0]), zeroOf(to), memories_.anyValue(to, blocks_.escaped()));
}

/// A pointer that is not aligned for its element reaches nothing. So one that reaches anything is
/// aligned, and only a cast has to ask.
Region Executor::reinterpret(const Expr &cast, Region pointer) {
  const Type &from = *cast.operand(0)->type->element;
  const Type &to = *cast.type->element;
  const bool isOpaque = from.kind == TypeKind::Any || to.kind == TypeKind::Any;
  // A pointer that goes to `any` and back needs no layout.
  for (const Type *side : {&from, &to})
    if (!isOpaque || shapes_.layout().isKnown(*side))
      target_.noteLayoutOf(*side);
  if (!reading_.isFormula && &cast != wiped_)
    noteCast(pointer, from, to, isWritable(cast.type->pointer));
  const uint32_t given =
      from.kind == TypeKind::Any ? plan_.alignmentOfAny() : shapes_.of(from).alignment;
  const uint32_t needed = shapes_.of(to).alignment;
  if (to.kind == TypeKind::Any && given > plan_.alignmentOfAny() && !reading_.isFormula)
    path_.assume(terms_.implies(terms_.less(pointer.begin, pointer.end),
                                addresses_.isAligned(pointer, given)));
  if (needed <= given)
    return pointer;
  const Term fits = path_.decide(
      terms_.implies(addresses_.isAligned(pointer, given), addresses_.isAligned(pointer, needed)));
  pointer.end = terms_.choice(fits, pointer.end, pointer.begin);
  const Hypothesis scope(path_);
  path_.branch(terms_.negation(fits));
  record(
      cast.range,
      fmt::format("where this pointer is not aligned to {} bytes, and so reaches nothing", needed));
  return pointer;
}

Term Executor::comparePointers(const Expr &expr, const Region &a, const Region &b) {
  if (expr.op != Operator::Equal && expr.op != Operator::NotEqual) {
    const std::string subject = quote(expr.range, "this");
    check(expr.range, {{DiagnosticKind::Lifetime, blocks_.isLive(a.block, blocks_.mark()),
                        subject + " may order pointers whose life has ended"},
                       {DiagnosticKind::Bounds, terms_.equal(a.block, b.block),
                        subject + " may order pointers into different buffers"}});
    return compareScalars(expr.op, *expr.operand(0)->type, a.begin, b.begin);
  }
  const bool isDenied = expr.op == Operator::NotEqual;
  const llvm::SaveAndRestore polarity(reading_.polarity,
                                      isDenied ? -reading_.polarity : reading_.polarity);
  Term isEqual = samePointer(a, b);
  const Expr &left = *expr.operand(0);
  const Expr &right = *expr.operand(1);
  const bool passesExtents = reading_.polarity == 1 && !a.block->is(0) && !b.block->is(0);
  if (!reading_.isFormula || reading_.isCalledCode)
    isEqual = terms_.any({isEqual, addresses_.coincide(a, b)});
  else if (passesExtents && reading_.provesExtents)
    isEqual = terms_.all({isEqual, keepsExtent(left, a, b), keepsExtent(right, b, a)});
  else if (passesExtents && reading_.transfersExtents && reading_.describesAfter &&
           frame_->function->kind != FunctionKind::Spec)
    // A summary does not look inside specs. Null has no offset to speak of, so it can be given the
    // same.
    isEqual = terms_.all({terms_.equal(a.block, b.block), terms_.equal(a.begin, b.begin),
                          reachesAsFar(left, a.end, b.end), reachesAsFar(right, b.end, a.end)});
  return isDenied ? terms_.negation(isEqual) : isEqual;
}

Term Executor::samePointer(const Region &a, const Region &b) {
  for (const auto &[one, other] : {std::pair(a, b), std::pair(b, a)})
    if (other.block->is(0)) {
      if (reading_.isFormula)
        nullable_.insert(one.block);
      return terms_.isZero(one.block);
    }
  return terms_.all(
      {terms_.equal(a.block, b.block),
       terms_.any({path_.decide(terms_.isZero(a.block)), terms_.equal(a.begin, b.begin)})});
}

/// What must be proved of an equation for `reachesAsFar` to be right: a side that is given the
/// other's extent really has it, and was not made by `sub` or from a shorter alias.
Term Executor::keepsExtent(const Expr &side, const Region &value, const Region &other) {
  const bool isExempt =
      reading_.onExit ? isAsOnEntry(side, value) : sidesGivenExtents_.count(&side) == 0;
  return terms_.any(
      {terms_.boolean(isExempt), terms_.isZero(value.block), terms_.atMost(other.end, value.end)});
}

/// Of a pointer in `ensures`. A caller may forget one in memory, even if the callee leaves it
/// alone.
bool Executor::isAsOnEntry(const Expr &pointer, const Region &value) {
  const auto mayBeNew = [&](const Expr &node) {
    if (node.type->kind == TypeKind::Scalar)
      return false;
    if (node.kind == ExprKind::Local)
      return frame_->function != &function_ || !function_.isParameter(node.local);
    return node.kind == ExprKind::Index || node.kind == ExprKind::Call ||
           (node.kind == ExprKind::Global && !node.global->isArray);
  };
  const llvm::SaveAndRestore onEntry(memory_, entry_.memory);
  return !anyNode(&pointer, mayBeNew) && evaluateAt(0, pointer)[2] == value.end;
}

/// An assumed equation gives a pointer that a call or a loop has changed the extent of the other
/// side. It constrains only extents that are still unknown, so it can contradict nothing.
Term Executor::reachesAsFar(const Expr &side, Term end, Term otherEnd) {
  if (end->op == Op::Choice)
    return terms_.choice((*end)[0], reachesAsFar(side, (*end)[1], otherEnd),
                         reachesAsFar(side, (*end)[2], otherEnd));
  if (end->op != Op::Apply || end->unknown->birth <= *reading_.describesAfter ||
      end->unknown->role != Unknown::Role::Hidden)
    return terms_.boolean(true);
  sidesGivenExtents_.insert(&side);
  return terms_.atMost(otherEnd, end);
}

} // namespace kc::verify
