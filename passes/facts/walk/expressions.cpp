// The values of expressions. Evaluating one also records its accesses and calls.
#include "ast/core/walk.h"
#include "passes/facts/walk/interpreter.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::facts {

using namespace core;

namespace {

/// Wider integers are mostly data, so they get an atom only when an index needs one.
bool isIndexType(const Type &type) {
  return type.isInteger() && !type.is(Scalar::U64) && !type.is(Scalar::U128);
}

/// Its values are followed as the numbers of their cases.
bool isEnumeration(const Type &type) {
  return type.kind == TypeKind::Data && type.data->fields.empty();
}

Term literal(const Expr &expr) {
  if (!expr.isWide && expr.narrow >= 0 && expr.narrow <= INT32_MAX)
    return expr.narrow;
  const auto value = static_cast<SignedBits>(expr.bits());
  const Interval fits = Interval::portable(*expr.type);
  const bool isExact =
      value >= fits.low && value <= fits.high && (value >= 0 || isSigned(expr.type->scalar));
  return isExact ? Term(static_cast<int64_t>(value)) : Term();
}

} // namespace

Value Interpreter::evaluate(const Expr *expr) {
  switch (expr->kind) {
  case ExprKind::Integer: return literal(*expr);
  case ExprKind::Null: {
    Value null;
    null.mayBeNull = true;
    null.nullReportsFailure = flow.allocationFailed;
    return null;
  }
  case ExprKind::Local: return local(expr);
  case ExprKind::Global: return global(expr);
  case ExprKind::FunctionAddress: return Term(expr->function->id);
  case ExprKind::Index: return read(expr);
  case ExprKind::Field: return mentioned(expr, isInMemory(expr) ? read(expr) : field(expr));
  case ExprKind::Unary: {
    const Value operand = evaluate(expr->operand(0));
    noteCheckedArithmetic(*expr->type);
    if (expr->op == Operator::Not)
      return arithmetic_.negation(operand);
    return expr->op == Operator::Negate && isSigned(expr->type->scalar)
               ? algebra.scale(operand.number, -1)
               : Term();
  }
  case ExprKind::Binary: return binary(expr);
  case ExprKind::Conditional: return conditional(expr);
  case ExprKind::Cast: return cast(expr);
  case ExprKind::AddressOf: {
    const Expr *place = expr->operand(0);
    if (place->kind != ExprKind::Index)
      return addressOf(place);
    const Value pointer = evaluate(place->operand(0));
    return movedBy(expr, pointer, integer(place->operand(1)), *place->type);
  }
  case ExprKind::Decay:
    return narrowed(addressOf(expr->operand(0)), layouts.sizeOf(*expr->operand(0)->type),
                    Window::Basis::Array, expr->range);
  case ExprKind::Offset: {
    const Value pointer = evaluate(expr->operand(0));
    return movedBy(expr, pointer, integer(expr->operand(1)), *expr->operand(0)->type->element);
  }
  case ExprKind::Slice: return slice(expr);
  case ExprKind::Call: return call(expr);
  case ExprKind::CallIndirect: return callIndirect(expr);
  case ExprKind::Construct:
  case ExprKind::ArrayValue:
  case ExprKind::ArrayRepeat: return construct(expr);
  case ExprKind::IsCase: {
    const Term tag = evaluate(expr->operand(0)).number;
    return isEnumeration(*expr->operand(0)->type) && tag.isConstant() ? Term(tag.is(expr->member))
                                                                      : Term();
  }
  case ExprKind::Difference:
    movedBy(expr, evaluate(expr->operand(0)), 0, *expr->operand(0)->type->element);
    evaluate(expr->operand(1));
    pointersMayBeEqual = true;
    return {};
  case ExprKind::Old: return evaluate(expr->operand(0));
  case ExprKind::Bind:
    flow[expr->local] = evaluate(expr->operand(0));
    return evaluate(expr->operand(1));
  default: return {};
  }
}

/// What evaluate gives of a scalar, but quicker for the commonest nodes.
Term Interpreter::number(const Expr *expr) {
  if (expr->kind == ExprKind::Integer)
    return literal(*expr);
  if (expr->kind == ExprKind::Local && !(*function)[expr->local].addressTaken)
    return flow[expr->local].number;
  if (expr->kind == ExprKind::Binary && expr->op < Operator::Equal)
    return calculation(expr);
  return evaluate(expr).number;
}

/// Records the accesses and calls of an expression whose value is of no use.
void Interpreter::evaluateEffects(const Expr *expr) {
  if (expr->kind == ExprKind::Binary && expr->op >= Operator::WrappingAdd &&
      expr->op < Operator::Equal && !expr->type->is(Scalar::Checked)) {
    evaluateEffects(expr->operand(0));
    evaluateEffects(expr->operand(1));
  } else if (expr->kind != ExprKind::Integer) {
    number(expr);
  }
}

Term Interpreter::integer(const Expr *expr) {
  Term value = number(expr);
  if (value.known())
    return value;
  value = algebra.valueOf(*expr->type);
  // Later reads of the local get the same atom.
  if (expr->kind == ExprKind::Local && !(*function)[expr->local].addressTaken) {
    flow[expr->local].number = value;
    if (!(*function)[expr->local].isMutable)
      scopes.giveName(value.newest().name, expr->local);
  }
  return value;
}

Value Interpreter::local(const Expr *expr) {
  const bool isStored = (*function)[expr->local].addressTaken && isInMemory(expr);
  // Later reads of the local get the same identity.
  if (Value &held = flow[expr->local]; !isStored && expr->type->isPointer() && held.needsIdentity())
    held.identity = &pointsTo.identity((*function)[expr->local].range, held.mayBeNull);
  const Value value = isStored ? read(expr) : flow[expr->local];
  if (expr->type->kind == TypeKind::Data)
    settleFields();
  return mentioned(expr, value);
}

const Value &Interpreter::mentioned(const Expr *expr, const Value &value) {
  if (expr->type->isPointer() && !inFormula)
    annotations_.noteMention(expr->range, *expr->type, value);
  return value;
}

Value Interpreter::global(const Expr *expr) {
  const Global &named = *expr->global;
  if (isInMemory(expr))
    return read(expr);
  // Either side of an `#if` may be the one that is compiled.
  const Expr *value = named.isIfDef() ? nullptr : named.value;
  if (!value && !inFormula)
    markUse(pointsTo.constants().alone(), reading, expr->range);
  if (value && !inFormula && named.attributes.has(AttributeKind::Macro))
    readMacro(named);
  if (expr->type->isPointer() && (named.isArray || named.immutableElements))
    return memory.pointerTo(pointsTo.global(named));
  const auto isPlain = [](const Expr *node) {
    return node->kind == ExprKind::Integer ||
           (node->kind == ExprKind::Construct && isEnumeration(*node->type)) ||
           (node->kind == ExprKind::Global && node->global->isArray);
  };
  if (value && (isPlain(value) ||
                (value->kind == ExprKind::Offset && llvm::all_of(value->operands(), isPlain))))
    return evaluate(value);
  return pointsTo.unknownValue(*expr->type);
}

/// C expands a macro at each use, which so reads the variables that it names.
void Interpreter::readMacro(const Global &macro) {
  llvm::SmallSetVector<const Global *, 4> macros;
  macros.insert(&macro);
  for (size_t i = 0; i < macros.size(); ++i)
    walkExpr(macros[i]->value, [&](const Expr &node) {
      if (node.kind != ExprKind::Global)
        return;
      if (node.global->value && node.global->attributes.has(AttributeKind::Macro))
        macros.insert(node.global);
      else
        evaluate(&node);
    });
}

Value Interpreter::field(const Expr *expr) {
  const Expr *holder = expr->operand(0);
  // Reading one field of a local does not let the record as a whole be seen.
  const Value record = holder->kind == ExprKind::Local ? flow[holder->local] : evaluate(holder);
  if (holder->type->isUnion()) {
    pointsTo.expose(pointsTo.sourcesIn(record), Exposure::Kept);
    return pointsTo.unknownValue(*expr->type);
  }
  const Value value = fieldOf(record, expr->member, *expr->type);
  if (readsBufferField(expr))
    fields_.noteRead(*holder->type->data, expr->member, value, !changedRecords_.empty(),
                     [&](uint32_t sibling) {
                       return record.parts ? record.parts->fields[sibling].number : Term();
                     });
  return value;
}

void Interpreter::noteCheckedArithmetic(const Type &type) {
  mayAbort_ |= type.is(Scalar::Checked) && !inFormula;
}

void Interpreter::readString() {
  if (tables.casts.pointerToString && !inFormula)
    markUse(pointsTo.unknown().alone(), reading, {});
}

Value Interpreter::binary(const Expr *expr) {
  if (isShortCircuit(expr->op))
    return shortCircuit(expr);
  if (isComparison(expr->op))
    return comparison(expr);
  return calculation(expr);
}

Term Interpreter::calculation(const Expr *expr) {
  const Type &type = *expr->type;
  noteCheckedArithmetic(type);
  if (!type.isInteger() || expr->op == Operator::BitXor || expr->op == Operator::BitOr) {
    evaluateEffects(expr->operand(0));
    evaluateEffects(expr->operand(1));
    return {};
  }
  const bool needsAtoms = isArithmetic(expr->op) && isIndexType(type);
  const Term a = needsAtoms ? integer(expr->operand(0)) : number(expr->operand(0));
  const Term b = needsAtoms ? integer(expr->operand(1)) : number(expr->operand(1));
  return a.known() || b.known() ? arithmetic_.binary(expr->op, type, a, b) : Term();
}

Value Interpreter::comparison(const Expr *expr) {
  const Value a = operandValue(expr->operand(0));
  const Value b = operandValue(expr->operand(1));
  const Type &type = *expr->operand(0)->type;
  if (type.isInteger())
    return arithmetic_.compare(expr->op, a.number, b.number);
  if (type.kind == TypeKind::String)
    readString();
  pointersMayBeEqual |= relatesPointers(*expr);
  const bool nullIsFirst = expr->operand(0)->kind == ExprKind::Null;
  if (!type.isPointer() || (!nullIsFirst && expr->operand(1)->kind != ExprKind::Null))
    return {};
  Source *object = (nullIsFirst ? b : a).object();
  if (!object)
    return {};
  const Value isNull = arithmetic_.test({Test::Kind::Null, {}, object});
  return expr->op == Operator::Equal ? isNull : arithmetic_.negation(isNull);
}

Value Interpreter::shortCircuit(const Expr *expr) {
  // All three are forms of `a && b`.
  const auto negatedIf = [&](bool negate, const Value &value) {
    return negate ? arithmetic_.negation(value) : value;
  };
  const bool isAnd = expr->op == Operator::And;
  const Value goesOn = negatedIf(expr->op == Operator::Or, evaluate(expr->operand(0)));
  Value right;
  settleFields();
  const llvm::SaveAndRestore<unsigned> inBranch(openBranches, openBranches + 1);
  // Of all expressions, only a call can be an error.
  const Doubts doubts =
      containsCall(expr->operand(1)) ? permissions_.doubtsOf(expr->operand(0)) : Doubts();
  const auto body = [&] { right = negatedIf(!isAnd, evaluate(expr->operand(1))); };
  Fork fork(flow);
  fork.branch(goesOn, body, expr->op == Operator::Or ? doubts.negated() : doubts);
  fork.finish([] {});
  return negatedIf(!isAnd, arithmetic_.conjunction(goesOn, right));
}

Value Interpreter::conditional(const Expr *expr) {
  const Value condition = evaluate(expr->operand(0));
  llvm::SmallVector<Flow::On<Value>, 2> outcomes;
  const auto arm = [&](size_t operand) {
    const Value value = evaluate(expr->operand(operand));
    if (flow.reachable)
      outcomes.push_back({value, flow.path});
  };
  settleFields();
  const llvm::SaveAndRestore<unsigned> inBranch(openBranches, openBranches + 1);
  const Doubts doubts = permissions_.doubtsOf(expr->operand(0));
  Fork fork(flow);
  const auto first = [&] { arm(1); };
  fork.branch(condition, first, doubts);
  fork.finish([&] { arm(2); });
  if (outcomes.empty())
    return {};
  const llvm::SaveAndRestore<bool> doubt(flow.mayBeRuledOut,
                                         flow.mayBeRuledOut || doubts.ifTrue || doubts.ifFalse);
  return outcomes.size() == 1 ? outcomes[0].known : flow.join(outcomes[0], outcomes[1]);
}

Value Interpreter::cast(const Expr *expr) {
  const Expr *operand = expr->operand(0);
  const Type &to = *expr->type;
  if (operand->type->isPointer() && to.isPointer())
    return castPointer(expr);
  noteCheckedArithmetic(to);
  if (operand->type->isInteger() && to.isInteger()) {
    const Term value = isIndexType(to) ? integer(operand) : number(operand);
    const Type &from = *operand->type;
    const bool widens = isUnsigned(from.scalar) && isUnsigned(to.scalar) && !to.is(Scalar::USize) &&
                        widthOf(from.scalar) <= widthOf(to.scalar);
    return widens ? value : arithmetic_.cast(value, to);
  }
  // A pointer that becomes an integer or a string may come back anywhere, as any type.
  const Value value = evaluate(operand);
  if (operand->type->isPointer() && layouts.carriesPointers(*operand->type->element))
    pointsTo.pun(value.sources);
  pointsTo.expose(value.sources, Exposure::Kept);
  return pointsTo.unknownValue(to);
}

Value Interpreter::castPointer(const Expr *expr) {
  Value pointer = evaluate(expr->operand(0));
  const Type &from = *expr->operand(0)->type->element;
  const Type &to = *expr->type->element;
  if (&from == &to || (Layouts::hasExactSize(from) && Layouts::hasExactSize(to))) {
    // A `ref` may be the first element of something larger than its type.
    if (&from != &to && pointer.window && pointer.window->basis == Window::Basis::Reference)
      pointer.window = nullptr;
    return pointer;
  }
  // The sizes may differ on the target, so nothing is known of the position any more.
  pointer.number = {};
  pointer.window = nullptr;
  if (layouts.carriesPointers(from) || layouts.carriesPointers(to))
    pointsTo.pun(pointer.sources);
  fields_.noteUnseenChange(from, FieldWatcher::allFields, expr->range);
  return pointer;
}

Value Interpreter::construct(const Expr *expr) {
  const Type &type = *expr->type;
  if (isEnumeration(type))
    return Term(expr->member);
  Value made;
  if (layouts.isSmall(type) && !type.isUnion()) {
    const auto fields = arena.array<Value>(expr->operandCount);
    const bool hasCounts = layouts.carriesPointers(type);
    for (size_t i = 0; i < fields.size(); ++i) {
      fields[i] = hasCounts ? operandValue(expr->operand(i)) : evaluate(expr->operand(i));
      annotations_.notePassed(expr->operand(i), fields[i]);
    }
    made.parts = arena.make<Parts>(Parts{type.data->cases[expr->member].firstField, fields});
  } else {
    for (const Expr *operand : expr->operands())
      made.sources = pointsTo.unite(made.sources, pointsTo.sourcesIn(evaluate(operand)));
    if (type.isUnion())
      pointsTo.expose(made.sources, Exposure::Kept);
    made = blurred(made);
  }
  if (!inFormula && layouts.describesBuffers(type))
    fields_.noteRecord(*type.data, made, FieldWatcher::allFields, expr->range);
  return made;
}

} // namespace kc::facts
