// The values of expressions, in code and in formulas alike.
#include "ast/core/walk.h"
#include "verify/symbolic/executor.h"

#include <llvm/ADT/bit.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

Value Executor::evaluate(const Expr &expr) {
  // Only connectives pass their polarity on; the operands of anything else count both ways.
  const int polarity = reading_.polarity;
  const bool isConnective = (expr.kind == ExprKind::Binary && isShortCircuit(expr.op)) ||
                            (expr.kind == ExprKind::Unary && expr.op == Operator::Not);
  if (isConnective)
    return single(logical(expr));
  if (expr.kind >= ExprKind::Span)
    return formula(expr);
  if (expr.kind == ExprKind::Binary && isComparison(expr.op))
    return single(comparison(expr));
  if (expr.kind == ExprKind::Call && expr.function->kind == FunctionKind::Spec)
    return callSpec(expr);
  target_.noteWidthOf(expr);
  const llvm::SaveAndRestore bothWays(reading_.polarity, 0);
  switch (expr.kind) {
  case ExprKind::Local:
  case ExprKind::Index:
  case ExprKind::Field: return load(place(expr));
  case ExprKind::Global:
    return expr.global->isArray ? shapes_.keep(placeOfGlobal(*expr.global).region)
                                : load(place(expr));
  case ExprKind::Unary: return single(unary(expr));
  case ExprKind::Binary: return single(binary(expr));
  case ExprKind::Conditional:
    return conditional(
        scalar(*expr.operand(0)), [&] { return evaluateAt(polarity, *expr.operand(1)); },
        [&] { return evaluateAt(polarity, *expr.operand(2)); });
  case ExprKind::Cast: return cast(expr);
  case ExprKind::AddressOf:
  case ExprKind::Decay: return shapes_.keep(addressOf(expr));
  case ExprKind::Offset:
  case ExprKind::Slice: return shapes_.keep(slice(expr));
  case ExprKind::Difference: return single(difference(expr));
  case ExprKind::Call: {
    llvm::SmallVector<Value, 4> arguments;
    for (const Expr *argument : expr.operands())
      arguments.push_back(evaluate(*argument));
    return call(*expr.function, arguments, expr.range);
  }
  case ExprKind::CallIndirect: return callIndirect(expr);
  case ExprKind::IsCase: {
    const Value variant = evaluate(*expr.operand(0));
    return single(hasCases(*expr.operand(0)->type)
                      ? terms_.equal(variant[0], terms_.number(expr.member))
                      : terms_.boolean(true));
  }
  case ExprKind::Construct: return construct(expr);
  case ExprKind::ArrayValue:
  case ExprKind::ArrayRepeat: return array(expr);
  default: return literal(expr);
  }
}

Value Executor::literal(const Expr &expr) {
  const Type &type = *expr.type;
  switch (expr.kind) {
  case ExprKind::Integer:
    return single(type.is(Scalar::Bool) ? terms_.boolean(expr.bits() != 0)
                                        : terms_.number(Number::of(type.scalar, expr.bits())));
  case ExprKind::Float:
    return single(terms_.number(type.is(Scalar::F32)
                                    ? llvm::bit_cast<uint32_t>(static_cast<float>(expr.real))
                                    : llvm::bit_cast<uint64_t>(expr.real)));
  case ExprKind::String:
    return single(
        strings_.try_emplace(expr.text, terms_.number(strings_.size() + 1)).first->second);
  case ExprKind::Null: return zeroOf(type);
  case ExprKind::SizeOf: return single(target_.sizeOf(*expr.measured));
  case ExprKind::FunctionAddress: return single(terms_.number(expr.function->id + 1));
  default: return memories_.anyValue(type, blocks_.existing());
  }
}

Value Executor::zeroOf(const Type &type) {
  TermList leaves;
  for (const Leaf &leaf : shapes_.of(type).leaves)
    leaves.push_back(leaf.kind.type->is(Scalar::Bool) ? terms_.boolean(false) : terms_.number(0));
  return shapes_.keep(leaves);
}

Value Executor::construct(const Expr &expr) {
  const Type &type = *expr.type;
  const Value blank = zeroOf(type);
  TermList leaves(blank.begin(), blank.end());
  if (hasCases(type))
    leaves[0] = terms_.number(expr.member);
  uint32_t field = type.data->cases[expr.member].firstField;
  const size_t first = expr.operandCount > 0 ? shapes_.of(type).firstLeaves[field] : 0;
  size_t count = 0;
  for (const Expr *operand : expr.operands()) {
    const Value value = evaluate(*operand);
    llvm::copy(value, leaves.begin() + shapes_.of(type).firstLeaves[field++]);
    count += value.size();
  }
  if (!type.isUnion())
    return shapes_.keep(leaves);
  // Its unknowns would wrongly be the same for every instance.
  if (reading_.quantifiers > 0 || reading_.isDefinition)
    throw GiveUp{"a quantifier or recursive spec makes a union"};
  const Value overlaid = unions_.overlay(type, leaves, first, count, true);
  leaves.assign(overlaid.begin(), overlaid.end());
  if (overlaysCases(type))
    leaves[0] = terms_.number(expr.member + 1);
  return shapes_.keep(leaves);
}

Value Executor::array(const Expr &expr) {
  const Type &element = *expr.type->element;
  std::vector<Value> values;
  for (const Expr *operand : expr.operands()) {
    values.push_back(evaluate(*operand));
    escape(values.back(), element);
  }
  const Term block = blocks_.addConstant();
  memories_.fix(block, element, terms_.number(expr.type->length), std::move(values));
  return single(block);
}

Value Executor::choose(Term condition, Value then, Value otherwise) {
  if (then.size() != otherwise.size())
    return then.empty() ? otherwise : then;
  if (then == otherwise)
    return then;
  TermList leaves;
  for (size_t i = 0; i < then.size(); ++i)
    leaves.push_back(terms_.choice(condition, then[i], otherwise[i]));
  return shapes_.keep(leaves);
}

Value Executor::conditional(Term condition, llvm::function_ref<Value()> then,
                            llvm::function_ref<Value()> otherwise) {
  condition = path_.decide(condition);
  if (condition->isConstant())
    return condition->isTrue() ? then() : otherwise();
  if (reading_.isFormula) {
    const auto under = [&](Term fact, llvm::function_ref<Value()> side) {
      const Hypothesis scope(path_, fact);
      return side();
    };
    const Value first = under(condition, then);
    return choose(condition, first, under(terms_.negation(condition), otherwise));
  }
  Junction after{path_.mark(), false};
  fork(
      condition, [&] { arrive(after, then()); }, false);
  const Value last = otherwise();
  arrive(after, last);
  join(after);
  return after.value.empty() ? last : after.value;
}

Term Executor::logical(const Expr &expr) {
  const int polarity = reading_.polarity;
  if (expr.op == Operator::Not)
    return terms_.negation(evaluateAt(-polarity, *expr.operand(0))[0]);
  const Term left =
      evaluateAt(expr.op == Operator::Implies ? -polarity : polarity, *expr.operand(0))[0];
  const Term goesOn = expr.op == Operator::Or ? terms_.negation(left) : left;
  const Term shortResult = terms_.boolean(expr.op != Operator::And);
  Term right = shortResult;
  if (reading_.isFormula) {
    const Hypothesis scope(path_, goesOn);
    if (!path_.isImpossible())
      right = scalar(*expr.operand(1));
  } else {
    (void)conditional(
        goesOn, [&] { return right = scalar(*expr.operand(1)), Value(); }, [] { return Value(); });
  }
  return expr.op == Operator::And ? terms_.all({left, right}) : terms_.implies(goesOn, right);
}

Term Executor::comparison(const Expr &expr) {
  const Type &type = *expr.operand(0)->type;
  const Value a = evaluateAt(0, *expr.operand(0));
  const Value b = evaluateAt(0, *expr.operand(1));
  return type.isPointer() ? comparePointers(expr, Region::of(a), Region::of(b))
                          : compareScalars(expr.op, type, a[0], b[0]);
}

} // namespace kc::verify
