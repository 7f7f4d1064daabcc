// What only formulas can say. A formula has no obligations of its own: a read out of bounds, or a
// division by zero, just has some value.
#include "verify/symbolic/executor.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

namespace {

/// A quantifier over no more values than this is written out.
constexpr AnalysisLimit shortRange{8};

} // namespace

Reading Executor::asFormula() const {
  return {.isFormula = true, .polarity = 1, .before = &frame_->entry};
}

Value Executor::evaluateAt(int polarity, const Expr &expr) {
  const llvm::SaveAndRestore at(reading_.polarity, polarity);
  return evaluate(expr);
}

Value Executor::formula(const Expr &expr) {
  switch (expr.kind) {
  case ExprKind::Valid:
  case ExprKind::ValidBytes: return single(valid(expr));
  case ExprKind::Disjoint:
  case ExprKind::EqOrDisjoint: return single(disjoint(expr));
  case ExprKind::Fresh: return single(fresh(expr));
  case ExprKind::Old: return old(expr);
  case ExprKind::Forall:
  case ExprKind::Exists: return single(quantifier(expr));
  case ExprKind::Bind: bind(expr); return evaluate(*expr.operand(1));
  default: return shapes_.keep(location(expr).region);
  }
}

void Executor::bind(const Expr &expr) {
  const Value value = evaluateAt(0, *expr.operand(0));
  frame_->locals[indexOf(expr.local)] = {value};
}

Value Executor::old(const Expr &expr) {
  const llvm::SaveAndRestore present(reading_.present,
                                     reading_.present ? reading_.present : memory_);
  const llvm::SaveAndRestore memory(memory_, reading_.before->memory);
  return evaluate(*expr.operand(0));
}

Term Executor::quantifier(const Expr &expr) {
  const Term from = evaluateAt(0, *expr.operand(0))[0];
  const Term to = evaluateAt(0, *expr.operand(1))[0];
  const bool isUniversal = expr.kind == ExprKind::Forall;
  const auto bodyAt = [&](Term value) {
    spend();
    frame_->locals[indexOf(expr.local)] = {single(value)};
    const Term body = scalar(*expr.operand(2));
    return isUniversal ? body : terms_.negation(body);
  };
  Term all = nullptr;
  if (from->isConstant() && to->isConstant() &&
      to->number - from->number <= Number(size_t{shortRange})) {
    TermList instances;
    for (Number value = from->number; value < to->number; value = value + 1)
      instances.push_back(bodyAt(terms_.number(value)));
    all = terms_.all(instances);
  } else {
    if (reading_.quantifiers == Terms::quantifierDepth)
      throw GiveUp{"its quantifiers are nested too deeply"};
    const Term variable = terms_.boundVariable(reading_.quantifiers);
    const llvm::SaveAndRestore depth(reading_.quantifiers, reading_.quantifiers + 1);
    const llvm::SaveAndRestore constants(reading_.outerConstants, outerConstants());
    const Hypothesis scope(path_, terms_.between(from, variable, to));
    all = path_.isImpossible() ? terms_.boolean(true)
                               : terms_.forall(variable, from, to, bodyAt(variable));
  }
  return isUniversal ? all : terms_.negation(all);
}

std::optional<Number> Executor::outerConstants() const {
  return reading_.outerConstants.value_or(blocks_.lowestConstant());
}

/// An array value is a number that stands for its elements. One that is made inside a quantifier or
/// a definition has one number for all values of their variables, so a function of that number
/// would wrongly be the same for all of them.
bool Executor::holdsVaryingArray(Value value, const Type &type) {
  const auto varies = [&](const auto &self, Term block) -> bool {
    if (block->range.atLeast(*reading_.outerConstants))
      return false;
    return block->op == Op::Choice ? self(self, (*block)[1]) || self(self, (*block)[2])
                                   : block->isConstant();
  };
  if (reading_.outerConstants)
    for (const auto &[leaf, term] : llvm::zip(shapes_.of(type).leaves, value))
      if (leaf.kind.isBlock() && varies(varies, term))
        return true;
  return false;
}

Term Executor::bytesOf(const Expr &valid) {
  const Term count = evaluateAt(0, *valid.operand(1))[0];
  if (valid.kind == ExprKind::ValidBytes)
    target_.noteLayoutOf(*valid.operand(0)->type->element);
  return valid.kind == ExprKind::Valid
             ? terms_.scale(count, shapes_.sizeOf(*valid.operand(0)->type->element))
             : count;
}

/// A callee's extents may be shorter than its caller's, and an equality lengthens an extent. So a
/// predicate that a longer extent could turn against the formula cannot be assumed, and is replaced
/// by one of which nothing is known.
Term Executor::unreliable(Term predicate, llvm::ArrayRef<Term> subjects) {
  if (reading_.isDefinition)
    throw GiveUp{"a recursive spec denies `valid`, or has `disjoint` on a buffer with no range"};
  return reading_.describesAfter || reading_.isTrusted
             ? terms_.apply(terms_.declareBoolean(), subjects)
             : predicate;
}

/// Which blocks are live for the formula. Inside `old`, those that were on entry.
Blocks::Mark Executor::lifetimes() const {
  return reading_.present ? reading_.before->blocks : blocks_.mark();
}

/// What a trusted `valid` may bound. It speaks of real memory, and an extent that a contract or a
/// `sub` has fixed may be shorter than that.
Term Executor::realEnd(Term block, Term end) {
  if (end->op == Op::Choice)
    return terms_.choice((*end)[0], realEnd(block, (*end)[1]), realEnd(block, (*end)[2]));
  if (end->op == Op::Apply && end->range.high == endOfAddresses())
    return end;
  const Term size = addresses_.sizeOf(block);
  return size ? size : terms_.number(endOfAddresses());
}

Term Executor::valid(const Expr &expr) {
  Region value = Region::of(evaluateAt(0, *expr.operand(0)));
  if (reading_.isTrusted && reading_.polarity == 1)
    value.end = realEnd(value.block, value.end);
  const Term bytes = bytesOf(expr);
  const Term isLive = blocks_.isLive(value.block, lifetimes());
  const Term reaches = terms_.all({terms_.negation(terms_.isZero(value.block)),
                                   terms_.atMost(terms_.add(value.begin, bytes), value.end)});
  const Term holds = terms_.all({isLive, terms_.negation(blocks_.danglesOnEntry(value.block)),
                                 terms_.implies(terms_.isPositive(bytes), reaches)});
  return reading_.polarity == 1 ? holds
                                : unreliable(holds, {value.block, value.begin, value.end, bytes});
}

Term Executor::apart(const Location &a, const Location &b) {
  const Term mayBeNull =
      a.isStated || b.isStated ? terms_.boolean(false) : terms_.isZero(a.region.block);
  const Term holds =
      terms_.any({mayBeNull, terms_.negation(memories_.overlap(a.region, b.region))});
  if ((!a.isVague && !b.isVague) ||
      (!reading_.onExit && !reading_.isDefinition && !reading_.transfersExtents))
    return holds;
  return unreliable(holds, {a.region.block, a.region.begin, a.region.end, b.region.block,
                            b.region.begin, b.region.end});
}

Term Executor::disjoint(const Expr &expr) {
  std::vector<Location> locations;
  TermList pairs;
  for (const Expr *operand : expr.operands()) {
    const Location next = location(*operand);
    for (const Location &earlier : locations)
      pairs.push_back(apart(earlier, next));
    locations.push_back(next);
  }
  if (expr.kind == ExprKind::Disjoint)
    return terms_.all(pairs);
  const Region &a = locations[0].region;
  const Region &b = locations[1].region;
  return terms_.any({terms_.all({terms_.equal(a.block, b.block), terms_.equal(a.begin, b.begin)}),
                     pairs.front()});
}

/// A fresh `ref` has its one element.
Term Executor::fresh(const Expr &expr) {
  const Type &type = *expr.operand(0)->type;
  // Proofs take an `ibuf` for a constant, which is never new, so this would say that it is null.
  if (reading_.isTrusted && reading_.polarity == 1 && plan_.isImmutable(type))
    return terms_.boolean(true);
  const Region value = Region::of(evaluateAt(0, *expr.operand(0)));
  TermList parts{blocks_.isNewer(value.block, reading_.before->blocks),
                 blocks_.isOnHeap(value.block), terms_.isZero(value.begin),
                 blocks_.isLive(value.block, blocks_.mark())};
  if (type.pointer == PointerKind::Reference && reading_.polarity == 1)
    parts.push_back(terms_.atMost(terms_.number(shapes_.sizeOf(*type.element)), value.end));
  return terms_.any({terms_.isZero(value.block), terms_.all(parts)});
}

Location Executor::location(const Expr &expr) {
  const llvm::SaveAndRestore asLocation(reading_.isLocation, true);
  const Type &element = *expr.type->element;
  switch (expr.kind) {
  case ExprKind::Span:
  case ExprKind::Slice: {
    const Region base = Region::of(evaluateAt(0, *expr.operand(0)));
    const Term first = evaluateAt(0, *expr.operand(1))[0];
    return {elements(base, element, first, evaluateAt(0, *expr.operand(2))[0])};
  }
  case ExprKind::Offset: {
    Location rest = location(*expr.operand(0));
    rest.region.begin =
        terms_.add(rest.region.begin,
                   terms_.scale(evaluateAt(0, *expr.operand(1))[0], shapes_.sizeOf(element)));
    return rest;
  }
  case ExprKind::Cast:
    if (expr.operand(0)->type->isPointer())
      return location(*expr.operand(0));
    break;
  default: break;
  }
  const Region value = Region::of(evaluateAt(0, expr));
  if (expr.kind == ExprKind::AddressOf || expr.kind == ExprKind::Decay ||
      (expr.kind == ExprKind::Global && expr.global->isArray))
    return {value};
  const bool isOld = expr.kind == ExprKind::Old;
  // The paths are those of the contract, so they mean nothing in the body of a spec.
  if (frame_->function->kind != FunctionKind::Spec)
    for (const NamedPointers *pointers :
         {isOld || reading_.present ? nullptr : reading_.onExit, reading_.onEntry})
      if (const NamedPointer *named =
              pointers ? findNamed(*pointers, isOld ? *expr.operand(0) : expr) : nullptr)
        return locationOf(*named, value);
  return locationOf({.type = expr.type, .value = value}, value);
}

Location Executor::locationOf(const NamedPointer &named, const Region &value) {
  // To free a pointer ends its whole allocation.
  if (named.isFreed && !reading_.onExit)
    return {{value.block, terms_.number(0), terms_.number(endOfAddresses())}};
  if (named.bytes)
    return {{value.block, value.begin, terms_.add(value.begin, named.bytes)}, value == named.value};
  if (named.type->pointer == PointerKind::Reference)
    return {elements(value, *named.type->element, terms_.number(0), terms_.number(1))};
  const bool mayReachFurther =
      frame_->function->hasBody() && plan_[*frame_->function].trustsExtents;
  return {.region = {value.block, value.begin,
                     mayReachFurther ? terms_.number(endOfAddresses()) : value.end},
          .isVague = true};
}

} // namespace kc::verify
