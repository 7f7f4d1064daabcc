// The Machine's expressions, apart from places, calls and formulas.
#include "passes/eval/arithmetic.h"
#include "passes/eval/machine.h"

namespace kc::eval {

using namespace core;

namespace {

void requireSet(const Value &value, Range range) {
  if (value.kind == Value::Kind::Undefined)
    throw Fault::undecided(range, "it uses a value that is not set");
}

bool isSize(const Type &type) { return type.is(Scalar::USize) || type.is(Scalar::ISize); }

} // namespace

Value Machine::valueOf(const Expr &expr) {
  const Level level(*this, expr.range);
  switch (expr.kind) {
  case ExprKind::Integer:
  case ExprKind::Float:
  case ExprKind::String:
  case ExprKind::Null:
  case ExprKind::Undefined:
  case ExprKind::SizeOf:
  case ExprKind::FunctionAddress: return literal(expr);
  case ExprKind::Local:
  case ExprKind::Global:
  case ExprKind::Index:
  case ExprKind::Field: return read(expr);
  case ExprKind::Unary: return unary(expr);
  case ExprKind::Binary: return binary(expr);
  case ExprKind::Conditional: return valueOf(*expr.operand(holds(*expr.operand(0)) ? 1 : 2));
  case ExprKind::Cast: return cast(expr);
  case ExprKind::AddressOf:
  case ExprKind::Decay:
  case ExprKind::Offset:
  case ExprKind::Slice:
  case ExprKind::Difference: return pointerArithmetic(expr);
  case ExprKind::Call:
  case ExprKind::CallIndirect: return callOf(expr);
  case ExprKind::IsCase: return isCase(expr);
  case ExprKind::Construct: return construct(expr);
  case ExprKind::ArrayValue:
  case ExprKind::ArrayRepeat: return arrayValue(expr);
  default: return formula(expr);
  }
}

Machine::Values Machine::valuesOf(llvm::ArrayRef<Expr *> exprs) {
  Values values(exprs.size());
  for (size_t i = 0; i < exprs.size(); ++i) {
    const size_t next = options_.behaveAsC ? exprs.size() - 1 - i : i;
    if (exprs[next])
      values[next] = valueOf(*exprs[next]);
  }
  return values;
}

Value Machine::numberOf(const Expr &expr) {
  Value value = valueOf(expr);
  requireSet(value, expr.range);
  return value;
}

/// Anything too large to be an index stays so, with room to multiply it by a size.
SignedBits Machine::asIndex(const Value &value, const Expr &expr) {
  requireSet(value, expr.range);
  constexpr SignedBits far = SignedBits{1} << 64;
  if (isUnsigned(expr.type->scalar))
    return static_cast<SignedBits>(std::min<Bits>(value.bits, far));
  return std::clamp(static_cast<SignedBits>(value.bits), -far, far);
}

Pointer Machine::asPointer(const Value &value, Range range) {
  requireSet(value, range);
  if (value.kind != Value::Kind::Pointer)
    throw Fault::undecided(range, "it uses a string or a function as a buffer");
  return value.pointer;
}

Value Machine::literal(const Expr &expr) {
  switch (expr.kind) {
  case ExprKind::Integer: {
    Value value = Value::ofInteger(expr.bits());
    value.hexadecimal = expr.alternateSpelling;
    return portably(std::move(value), expr);
  }
  case ExprKind::Float:
    return Value::ofFloat(expr.type->is(Scalar::F32) ? static_cast<float>(expr.real) : expr.real);
  case ExprKind::String: return Value::ofString(expr.text);
  case ExprKind::Null: return Value::null();
  case ExprKind::FunctionAddress: return Value::ofFunction(*expr.function);
  case ExprKind::SizeOf:
    if (options_.portable ? !layout.exact.isPortable(*expr.measured)
                          : !layout.exact.isKnown(*expr.measured))
      throw Fault::undecided(expr.range, "this size depends on the target");
    return portably(Value::ofInteger(layout.exact.sizeOf(*expr.measured)), expr);
  default: return {};
  }
}

/// While every size fits 32 bits, each operation but a long shift gives the same on all targets.
Value Machine::portably(Value value, const Expr &expr) const {
  if (!options_.portable || !isSize(*expr.type))
    return value;
  if (!fitsEveryTarget(expr.type->scalar, value.bits))
    throw Fault::undecided(expr.range, "this value depends on the target's width of sizes");
  return value;
}

Value Machine::unary(const Expr &expr) {
  return portably(applyUnary(expr.op, expr.type->scalar, numberOf(*expr.operand(0)), expr.range),
                  expr);
}

Value Machine::binary(const Expr &expr) {
  const Expr &left = *expr.operand(0);
  const Expr &right = *expr.operand(1);
  if (isShortCircuit(expr.op)) {
    if (holds(left) == (expr.op == Operator::Or))
      return Value::ofInteger(expr.op == Operator::And ? 0 : 1);
    return numberOf(right);
  }
  const bool reversed = options_.behaveAsC;
  const Value first = numberOf(reversed ? right : left);
  const Value second = numberOf(reversed ? left : right);
  const Value &lhs = reversed ? second : first;
  const Value &rhs = reversed ? first : second;
  if (left.type->kind != TypeKind::Scalar)
    return compareAddresses(expr, lhs, rhs);
  if (options_.portable && isShift(expr.op) && isSize(*left.type) && rhs.bits >= 32)
    throw Fault::undecided(expr.range, "this shift depends on the target's width of sizes");
  return portably(applyBinary(expr.op, left.type->scalar, lhs, rhs, expr.range), expr);
}

Value Machine::compareAddresses(const Expr &expr, const Value &lhs, const Value &rhs) {
  const bool sameKind = lhs.kind == rhs.kind;
  if (sameKind && lhs.kind == Value::Kind::Pointer && lhs.pointer.serial == rhs.pointer.serial) {
    if (const Type &type = *expr.operand(0)->type; type.isPointer() && memory.find(lhs.pointer))
      requirePortableDistance(lhs.pointer, rhs.pointer.offset, *type.element, expr.range);
    const bool result =
        compareIntegers(expr.op, Scalar::U32, lhs.pointer.offset, rhs.pointer.offset);
    return Value::ofInteger(result ? 1 : 0);
  }
  if (expr.op != Operator::Equal && expr.op != Operator::NotEqual)
    throw Fault::undecided(expr.range, "it orders the addresses of different objects");
  // C may reuse the address of a dead object, and may put one object right after another.
  const auto mayMeet = [&](Pointer a, Pointer b) {
    const Allocation *allocation = memory.find(a);
    return !allocation || (a.offset == allocation->bytes->size() && b.offset == 0);
  };
  if (sameKind && lhs.kind == Value::Kind::Pointer && !lhs.isNull() && !rhs.isNull() &&
      (mayMeet(lhs.pointer, rhs.pointer) || mayMeet(rhs.pointer, lhs.pointer)))
    throw Fault::undecided(expr.range, "only the C can tell whether these addresses are equal");
  if (options_.portable && sameKind && lhs.kind == Value::Kind::Function &&
      lhs.function != rhs.function && !(lhs.function->hasBody() && rhs.function->hasBody()))
    throw Fault::undecided(expr.range, "an external may be another name for the same function");
  bool equal = false;
  if (sameKind && lhs.kind == Value::Kind::String)
    equal = lhs.text == rhs.text;
  else if (sameKind && lhs.kind == Value::Kind::Function)
    equal = lhs.function == rhs.function;
  return Value::ofInteger(equal == (expr.op == Operator::Equal) ? 1 : 0);
}

Value Machine::cast(const Expr &expr) {
  const Type &from = *expr.operand(0)->type;
  const Type &to = *expr.type;
  Value value = valueOf(*expr.operand(0));
  if (value.kind == Value::Kind::Undefined)
    return value;
  if (from.kind == TypeKind::Scalar && to.kind == TypeKind::Scalar)
    return portably(convert(value, from.scalar, to.scalar, expr.range), expr);
  if (from.kind != TypeKind::Scalar && to.kind != TypeKind::Scalar)
    return value;
  if (value.isNull())
    return Value::ofInteger(0);
  if (value.kind == Value::Kind::Integer && value.bits == 0)
    return Value::null();
  throw Fault::undecided(expr.range, "it converts between an address and a number");
}

Value Machine::pointerArithmetic(const Expr &expr) {
  const Expr &first = *expr.operand(0);
  if (expr.kind == ExprKind::AddressOf || expr.kind == ExprKind::Decay)
    return Value::ofPointer(narrow(locate(first), layout.sizeOf(*first.type), expr.range));

  const Values operands = valuesOf(expr.operands());
  const Type &element = *first.type->element;
  const Pointer base = asPointer(operands[0], expr.range);
  if (expr.kind == ExprKind::Difference) {
    const Pointer other = asPointer(operands[1], expr.range);
    if (base.serial != other.serial)
      throw Fault::error(DiagnosticKind::Bounds, expr.range, "the pointers are in two buffers");
    requirePortableDistance(base, other.offset, element, expr.range);
    const int64_t distance = (int64_t{base.offset} - other.offset) / layout.sizeOf(element);
    return Value::ofInteger(wrapTo(expr.type->scalar, static_cast<Bits>(distance)));
  }
  const Pointer moved = advance(base, element, asIndex(operands[1], *expr.operand(1)), expr.range);
  if (observer())
    observer_->reaching(moved, 0);
  if (expr.kind == ExprKind::Offset)
    return Value::ofPointer(moved);
  const SignedBits count = asIndex(operands[2], *expr.operand(2));
  return Value::ofPointer(narrow(moved, sizeOfElements(element, count, expr.range), expr.range));
}

/// Before a record or an array is built, since a short expression can make a huge one.
void Machine::chargeValue(const Expr &expr) {
  const uint32_t size = layout.sizeOf(*expr.type);
  memory.requireRoom(size, expr.range);
  chargeBytes(size, expr.range);
}

Value Machine::construct(const Expr &expr) {
  chargeValue(expr);
  Values fields = valuesOf(expr.operands());
  if (observer())
    for (size_t i = 0; i < fields.size(); ++i)
      observer_->binding(expr.type->data->fieldsOf(expr.member)[i], fields[i]);
  return layout.construct(*expr.type, expr.member, fields);
}

Value Machine::arrayValue(const Expr &expr) {
  chargeValue(expr);
  const Type &element = *expr.type->element;
  const uint32_t stride = layout.sizeOf(element);
  const Values values = valuesOf(expr.operands());
  Bytes parts(layout.sizeOf(*expr.type));
  for (uint32_t i = 0; i < expr.type->length; ++i)
    parts.write(i * stride, element, stride, values[expr.kind == ExprKind::ArrayValue ? i : 0]);
  return Value::ofParts(std::move(parts));
}

Value Machine::isCase(const Expr &expr) {
  const Value variant = numberOf(*expr.operand(0));
  const auto actual = layout.caseOf(*variant.parts, 0, *expr.operand(0)->type->data);
  if (!actual)
    throw Fault::undecided(expr.range, "it matches a value that is not set");
  return Value::ofInteger(*actual == expr.member ? 1 : 0);
}

} // namespace kc::eval
