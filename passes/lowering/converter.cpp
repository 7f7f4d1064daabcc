#include "passes/lowering/converter.h"

#include "ast/core/walk.h"
#include "ast/support/limits.h"
#include "passes/typing/unify.h"

namespace kc::lowering {

using namespace core;

static bool isAddress(const Type *type) {
  return type->isPointer() || type->kind == TypeKind::String || type->kind == TypeKind::Function;
}

static bool isOpaquePointer(const Type *type) {
  return type->isPointer() && type->element->kind == TypeKind::Any;
}

/// The user's C defines it, and so decides whether it can be cast.
static bool isForeign(const Type *type) {
  return type->data && type->data->kind == DataKind::Foreign;
}

/// Whether a `void *` can carry it on every target.
static bool fitsPointer(const Type *type) {
  return type->is(Scalar::USize) || (type->isInteger() && widthOf(type->scalar) <= 32);
}

static bool isListable(const Type *array) {
  uint64_t elements = 1;
  for (; array->isArray() && elements <= limits::listedElements; array = array->element)
    elements *= array->length;
  return elements <= limits::listedElements;
}

bool alwaysFits(const Expr &integer, Scalar type) {
  const Scalar own = integer.type->scalar;
  if (type == Scalar::Int || integer.kind != ExprKind::Integer)
    return type == Scalar::Int || fitsIn(own, type);
  const bool isNegative = isSigned(own) && static_cast<SignedBits>(integer.bits()) < 0;
  return isNegative ? isSigned(type) && integer.bits() >= smallestOf(type)
                    : integer.bits() <= largestOf(type);
}

void Converter::discard(Expr *value) {
  if (!value || value->operandCount + static_cast<unsigned>(value->isCall()) == 0 ||
      frames_.inFormula)
    return;
  if (!isArrayLiteral(value))
    return emitter_.emit(
        Evaluate{value->range, value->type->isArray() ? emitter_.decay(value) : value});
  for (Expr *element : value->operands())
    discard(element);
}

Expr *Converter::undefined(const Type *type, Range range) {
  if (type->isUnit())
    return nullptr;
  if (type->isArray())
    return builder_.expr(ExprKind::ArrayRepeat, type, range, {undefined(type->element, range)});
  return builder_.expr(ExprKind::Undefined, type, range);
}

Expr *Converter::writable(Expr *pointer) {
  if (!pointer || isWritable(pointer->type->pointer))
    return pointer;
  return builder_.cast(pointer, builder_.types.pointer(PointerKind::Buffer, pointer->type->element),
                       pointer->range);
}

Expr *Converter::pointerToArray(Expr *elements, const Type *array) {
  return builder_.cast(elements, builder_.types.pointer(elements->type->pointer, array),
                       elements->range);
}

Expr *Converter::asValue(Expr *value) {
  // To F*, an array in a record is a pointer, so there it stays where it is.
  const bool couldBeWritten = value && !frames_.inFormula && !frames_.inExtractedCode() &&
                              isPlace(value) && holdsArray(value->type);
  return couldBeWritten ? emitter_.stabilise(value) : value;
}

Expr *Converter::convert(Expr *value, const Type *type, Range range) {
  if (value && value->type == type)
    return value;
  range = frames_.at(range);
  if (type->isUnit()) {
    discard(value);
    return nullptr;
  }
  if (!value || value->kind == ExprKind::Undefined)
    return undefined(type, range);
  if (value->kind == ExprKind::Null && isAddress(type))
    return builder_.expr(ExprKind::Null, type, value->range);
  if (frames_.inFormula && value->type->isInteger() && type->isInteger())
    return sameNumber(value, type, range);
  // Typing gives an `any` that holds numbers of several types the widest of them.
  if (value->type->isInteger() && type->isInteger() && frames_.inExtractedCode() &&
      fitsIn(value->type->scalar, type->scalar))
    return builder_.cast(value, type, range);
  if (value->type->isArray() && type->isPointer())
    value = emitter_.decay(value);
  if (value->type->isPointer() && value->type->element == type->element &&
      type->kind != TypeKind::Function) {
    if (type->isArray())
      return isListable(type) ? emitter_.readElements(value, type)
                              : builder_.deref(pointerToArray(value, type), range);
    // F* has one type for all buffers, and has proved which of them are immutable.
    if (type->pointer == PointerKind::Immutable &&
        !(value->kind == ExprKind::Global && value->global->immutableElements))
      worker_.reinterpreted.push_back(type);
    return isWritable(type->pointer) ? writable(value) : value;
  }
  return convertOpaque(value, type, range);
}

// If it wrapped, `result == Some(a + b)` could be proved of code that overflows.
Expr *Converter::sameNumber(Expr *value, const Type *type, Range range) {
  if (alwaysFits(*value, type->scalar))
    return builder_.cast(value, type, range);
  Expr *made = builder_.expr(ExprKind::Cast, type, range, {value});
  made->op = Operator::Equal;
  return made;
}

// Typing lets `any` pass for every type; only some of them have a C conversion.
Expr *Converter::convertOpaque(Expr *value, const Type *type, Range range) {
  const bool opaque = isOpaquePointer(value->type) || isOpaquePointer(type);
  const bool pointers = value->type->isPointer() && type->isPointer();
  const auto castable = [](const Type *each) { return isAddress(each) || isForeign(each); };
  const bool direct = pointers || (opaque && castable(value->type) && castable(type));
  if (!direct && !(opaque && (fitsPointer(value->type) || fitsPointer(type))))
    frames_.fail(
        DiagnosticKind::Type, range,
        fmt::format("`{}` cannot be converted to `{}`", toString(*value->type), toString(*type)));
  checkReinterpretation(value->type, type, range);
  if (!direct)
    value = builder_.cast(value, builder_.types.scalar(Scalar::USize), range);
  // A negative number has become a large address, on which the conversion to `cint` would abort.
  if (type->is(Scalar::Checked))
    value = builder_.cast(value, builder_.types.scalar(Scalar::I32), range);
  return builder_.cast(value, type, range);
}

void Converter::checkReinterpretation(const Type *from, const Type *to, Range range) {
  const bool pointers = from->isPointer() && to->isPointer();
  // A string is read-only, and any other value says nothing of who may write.
  const PointerKind held = from->kind == TypeKind::String ? PointerKind::ReadOnly : from->pointer;
  const bool forges = pointers ? forgesPointers(*from, *to, false, worker_.pointerKinds)
                               : to->isPointer() && !typing::converts(held, to->pointer);
  if (forges && !frames_.inExtractedCode() && !frames_.current->entity->module->builtIn)
    frames_.fail(DiagnosticKind::Immutable, range,
                 fmt::format("`{}` cannot be made from `{}`: they differ in who may write",
                             toString(*to), toString(*from)));
  if (forges && to->pointer == PointerKind::Immutable)
    worker_.reinterpreted.push_back(to);
  if (!pointers || from->element != to->element)
    for (const Type *type : {from, to})
      worker_.reinterpreted.push_back(type->isPointer() ? type->element : type);
}

Expr *Converter::cast(Expr *operand, const Type *type, Range range) {
  const bool extracted = frames_.inExtractedCode();
  if (!operand && !type->isUnit() && !isOpaquePointer(type) && !extracted)
    frames_.fail(DiagnosticKind::Type, range,
                 fmt::format("`unit` cannot be converted to `{}`", toString(*type)));
  if (!operand || operand->type == type || operand->kind == ExprKind::Undefined ||
      operand->kind == ExprKind::Null)
    return asValue(convert(operand, type, range));
  if (operand->type->isArray() && type->isPointer())
    operand = emitter_.decay(operand);

  const Type *from = operand->type;
  if (from->isPointer() && type->isPointer())
    checkReinterpretation(from, type, range);
  if (from->isInteger() && type->is(Scalar::Bool))
    return builder_.binary(Operator::NotEqual, operand, builder_.integer(from, 0, range), range);
  const bool numbers =
      from->kind == TypeKind::Scalar && type->kind == TypeKind::Scalar && !type->is(Scalar::Bool);

  const bool readsText = from->kind == TypeKind::String && type->isPointer() &&
                         (!isWritable(type->pointer) || extracted);
  const bool makesText = from->isPointer() && type->kind == TypeKind::String &&
                         (extracted || frames_.current->entity->module->builtIn);
  const bool toNumber = from->isPointer() && type->is(Scalar::USize);
  if (from->kind == TypeKind::String && type->isPointer() && !readsText)
    frames_.fail(DiagnosticKind::Immutable, range,
                 "a string may not be written; cast it to a `cbuf`");
  if (readsText || makesText || toNumber)
    checkReinterpretation(from, type, range);
  if (numbers || readsText || makesText || toNumber)
    return builder_.cast(operand, type, range);
  return convert(operand, type, range);
}

Expr *Converter::arrayOperand(Expr *value) {
  if (!value || !value->type->isArray() || isArrayLiteral(value))
    return value;
  if (!isListable(value->type))
    frames_.fail(DiagnosticKind::Limit, value->range,
                 fmt::format("an array that is copied here has at most {} elements",
                             limits::listedElements));
  return emitter_.readElements(emitter_.decay(value), value->type);
}

} // namespace kc::lowering
