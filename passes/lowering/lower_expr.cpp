// The dispatch over expressions that give a value, and the simplest of them.
#include "ast/core/walk.h"
#include "ast/support/limits.h"
#include "passes/link/ifdef.h"
#include "passes/lowering/body_lowerer.h"

#include <cmath>
#include <cstdlib>

namespace kc::lowering {

using namespace core;
using Kind = surface::ExprKind;

void BodyLowerer::descend(const Source &source) {
  if (++depth_ > 2 * limits::nesting)
    frames_.fail(DiagnosticKind::Limit, source.range,
                 "this nests too deeply once its calls are substituted");
}

Expr *BodyLowerer::value(const Source &source) {
  descend(source);
  Expr *result = valueOfKind(source, frames_.at(source.range));
  --depth_;
  return result;
}

Expr *BodyLowerer::valueOfKind(const Source &source, Range range) {
  switch (source.kind) {
  case Kind::Unit: return nullptr;
  case Kind::Bool: return builder_.boolean(source.as<surface::Bool>().value, range);
  case Kind::Integer: {
    const auto &literal = source.as<surface::Integer>();
    Expr *made = builder_.integer(
        frames_.typeOf(source),
        literal.negative ? Bits{0} - literal.magnitude() : literal.magnitude(), range);
    made->alternateSpelling = literal.hexadecimal;
    return made;
  }
  case Kind::Float: return lowerFloat(source.as<surface::Float>(), range);
  case Kind::String: {
    Expr *made = builder_.expr(ExprKind::String, builder_.types.string(), range);
    // A string ends at its first zero byte.
    made->text = catalogue_.environment.context.symbols.intern(
        source.as<surface::String>().bytes.split('\0').first);
    return made;
  }
  case Kind::Null: {
    const Type *type = frames_.typeOf(source);
    return type->isUnit() ? nullptr : builder_.expr(ExprKind::Null, type, range);
  }
  case Kind::Name: return lowerName(source.as<surface::Name>(), range);
  case Kind::Unary: return lowerUnary(source.as<surface::Unary>(), range);
  case Kind::Binary: return lowerBinary(source.as<surface::Binary>(), range);
  case Kind::Cast: {
    const Type *type = frames_.typeOf(source);
    return converter_.cast(value(*source.as<surface::Cast>().operand), type, range);
  }
  case Kind::Ascribe:
    return valueAs(*source.as<surface::Ascribe>().operand, frames_.typeOf(source));
  case Kind::Deref: return lowerIndex(*source.as<surface::Deref>().pointer, nullptr, range);
  case Kind::Index:
    return lowerIndex(*source.as<surface::Index>().base, source.as<surface::Index>().index, range);
  case Kind::AddressOf: return lowerAddressOf(source.as<surface::AddressOf>(), range);
  case Kind::Field: {
    const auto &field = source.as<surface::Field>();
    Expr *base = value(*field.base);
    Expr *selected = project(unbox(base, builder_), 0, field.field.name, range);
    if (!selected)
      converter_.discard(base);
    return selected;
  }
  case Kind::Call: return lowerCall(source.as<surface::Call>(), range);
  case Kind::Tuple:
  case Kind::Construct:
  case Kind::Record: return lowerConstruction(source, range);
  case Kind::List: return lowerList(source.as<surface::List>(), range);
  case Kind::Repeat: return lowerArray(source, range);
  case Kind::Lambda: return lift(source.as<surface::Lambda>());
  case Kind::Quantifier: return lowerQuantifier(source.as<surface::Quantifier>(), range);
  case Kind::Block: return value(lowerItems(source.as<surface::Block>()));
  case Kind::If:
  case Kind::Match:
  case Kind::Scope: return viaTemporary(source, range);
  case Kind::Return:
  case Kind::Break:
  case Kind::Continue:
  case Kind::Abort:
    lowerStatement(source, range);
    return converter_.undefined(frames_.typeOf(source), range);
  default: lowerStatement(source, range); return nullptr;
  }
}

Expr *BodyLowerer::integer(const Source &source) {
  Expr *made = value(source);
  return made && made->type->isInteger()
             ? made
             : converter_.convert(made, scalar(Scalar::U32), source.range);
}

Expr *BodyLowerer::pointer(const Source &source) {
  Expr *made = value(source);
  if (made && made->type->isArray())
    return emitter_.decay(made);
  if (made && !made->type->isPointer())
    frames_.fail(DiagnosticKind::Type, source.range,
                 fmt::format("expected a pointer, but this is `{}`", toString(*made->type)));
  return made;
}

Expr *BodyLowerer::lowerFloat(const surface::Float &literal, Range range) {
  Expr *made = builder_.expr(ExprKind::Float, frames_.typeOf(literal), range);
  const std::string text = literal.text.str();
  made->real = made->type->is(Scalar::F32) ? std::strtof(text.c_str(), nullptr)
                                           : std::strtod(text.c_str(), nullptr);
  if (!std::isfinite(made->real))
    frames_.fail(DiagnosticKind::Type, range,
                 fmt::format("{} does not fit `{}`", text, toString(*made->type)));
  return made;
}

Expr *BodyLowerer::lowerName(const surface::Name &name, Range range) {
  const typing::Use *use = frames_.body().useOf(name);
  if (!use)
    return read(name.annotation, range);
  typing::Entity &entity = *use->entity;

  if (!frames_.inFormula && isSubstitutedGlobal(entity, worker_.checker) &&
      !frames_.current->isInside(entity)) {
    Inlinee inlinee{frames_.makeFrame(entity, typeArgumentsOf(*use, range)), entity.decl->body,
                    entity.signature.type};
    inlinee.frame.caller = frames_.current;
    return expandToValue(inlinee, {}, range);
  }
  const Instance &instance = instanceOf(*use, range);
  if (entity.isFunction())
    return addressOf(instance, range);
  return instance.result->isUnit() ? nullptr : builder_.global(*instance.global, range);
}

Expr *BodyLowerer::lowerAddressOf(const surface::AddressOf &address, Range range) {
  Expr *place = value(*address.place);
  if (!place)
    return nullptr;
  const Type *type = frames_.typeOf(address);
  // A global array stands for a pointer to its elements, and there is no variable that holds it.
  if (type->element->isArray() && place->type->isPointer())
    return builder_.cast(place, type, range);
  // Extracted code may write any global through its address.
  if (const Expr *root = rootOfPlace(place);
      root->kind == ExprKind::Global && frames_.inExtractedCode() && !frames_.inFormula)
    worker_.assignedGlobals.push_back(root->global);
  return builder_.expr(ExprKind::AddressOf, builder_.types.pointer(type->pointer, place->type),
                       range, {emitter_.giveAddress(place)});
}

Expr *BodyLowerer::lowerUnary(const surface::Unary &unary, Range range) {
  if (unary.op == Operator::Not) {
    Expr *operand = valueAs(*unary.operand, builder_.types.boolean());
    return builder_.unary(unary.op, operand, range);
  }
  const Type *type = frames_.typeOf(unary);
  Expr *operand = valueAs(*unary.operand, type);
  if (unary.op != Operator::Negate || !isUnsigned(type->scalar))
    return builder_.unary(unary.op, operand, range);
  if (!frames_.inExtractedCode())
    frames_.fail(DiagnosticKind::Type, range,
                 fmt::format("`{}` has no negative values; `0 -% x` wraps", toString(*type)));
  return builder_.binary(Operator::WrappingSubtract, builder_.integer(type, 0, range), operand,
                         range);
}

/// F* extracts `add_underspec`, which may overflow, to the same operator as `add`, and likewise
/// `sub` and `mul`. Only its unsigned types have these forms.
static Operator extractedOperator(Operator op, const Type &type) {
  if (!type.isInteger() || !isUnsigned(type.scalar))
    return op;
  switch (op) {
  case Operator::Add: return Operator::WrappingAdd;
  case Operator::Subtract: return Operator::WrappingSubtract;
  case Operator::Multiply: return Operator::WrappingMultiply;
  default: return op;
  }
}

Expr *BodyLowerer::lowerBinary(const surface::Binary &binary, Range range) {
  if (isShortCircuit(binary.op))
    return lowerShortCircuit(binary, range);
  const Type *type = frames_.typeOf(binary);
  if (frames_.inFormula && type->isInteger() && !isArithmetic(binary.op) &&
      !isComparison(binary.op))
    return lowerMachineOperator(binary, type, range);
  Expr *lhs = valueAs(*binary.lhs, type);
  Expr *rhs = nullptr;
  {
    Emitter::Hold hold(emitter_);
    hold(lhs);
    rhs = isShift(binary.op) ? builder_.cast(integer(*binary.rhs), scalar(Scalar::U32),
                                             frames_.at(binary.rhs->range))
                             : valueAs(*binary.rhs, type);
  }
  // Extracted code may have such a shift where it never runs.
  if (const auto *count = binary.rhs->dynCast<surface::Integer>();
      count && isShift(binary.op) && !frames_.inExtractedCode() &&
      count->magnitude() >= widthOf(type->scalar))
    frames_.fail(DiagnosticKind::Overflow, range,
                 fmt::format("`{}` can only be shifted by less than {}", toString(*type),
                             widthOf(type->scalar)));
  if (type->kind == TypeKind::Scalar ||
      (binary.op != Operator::Equal && binary.op != Operator::NotEqual))
    return builder_.binary(frames_.inExtractedCode() ? extractedOperator(binary.op, *type)
                                                     : binary.op,
                           lhs, rhs, range);

  // F* has no `==` on values that hold pointers, only on a pointer itself.
  if (typing::Term *term = frames_.termAt(binary.annotation);
      (term->kind == typing::TermKind::Pointer || !frames_.inExtractedCode()) &&
      !worker_.erasedPointers.noteComparison(term, frames_.siteAt(range)))
    refuseErasedComparison(range);
  if (type->isUnit())
    return builder_.boolean(binary.op == Operator::Equal, range);
  if (!frames_.inFormula && !frames_.inExtractedCode())
    catalogue_.types.requireDefined(type, range);
  // Arrays are read where they lie, so the left is copied if computing the right could change it.
  if (type->isArray() && containsCall(rhs) && !frames_.inFormula)
    lhs = emitter_.copyToTemporary(lhs);
  Expr *same = equality_.equal(lhs, rhs, range);
  return binary.op == Operator::Equal ? same : builder_.negation(same);
}

void BodyLowerer::refuseErasedComparison(Range range) {
  frames_.fail(DiagnosticKind::Unsupported, range, std::string(erasedComparison));
}

Expr *BodyLowerer::lowerShortCircuit(const surface::Binary &binary, Range range) {
  const Type *boolean = builder_.types.boolean();
  Expr *lhs = valueAs(*binary.lhs, boolean);
  if (frames_.inFormula)
    return builder_.binary(binary.op, lhs, formula(*binary.rhs, boolean), range);
  const Guard rhs = guard(*binary.rhs);
  if (rhs.header.block.empty())
    return builder_.binary(binary.op, lhs, rhs.condition, range);

  const bool isAnd = binary.op == Operator::And;
  // The preprocessor must see its conditions where the right side runs, and where the result is
  // tested.
  const bool isPreprocessed = ifdef::isCondition(*lhs);
  const Expr *leading = isAnd ? ifdef::leadingCondition(*lhs) : nullptr;
  const LocalId result = emitter_.addTemporary(boolean, range, true);
  const auto soFar = [&] {
    return ifdef::guarded(builder_, leading, emitter_.read(result, range));
  };
  emitter_.emit(Declare{range, result, isPreprocessed ? builder_.boolean(!isAnd, range) : lhs});
  const Built undecided = emitter_.nested([&] {
    emitter_.splice(rhs.header);
    emitter_.emit(Assign{range, emitter_.read(result, range), rhs.condition});
  });
  Expr *left = isPreprocessed ? lhs : soFar();
  emitChoice(Alternative{{{}, isAnd ? left : builder_.negation(left)}, undecided}, {}, {}, range);
  return soFar();
}

Expr *BodyLowerer::lowerIndex(const Source &base, const Source *index, Range range) {
  std::array<Expr *, 2> parts{};
  emitter_.inOrder({parts.data(), index ? size_t{2} : size_t{1}},
                   [&](size_t i) { return i == 0 ? pointer(base) : integer(*index); });
  if (!parts[0]) {
    converter_.discard(parts[1]);
    return nullptr;
  }
  if (parts[0]->type->element->kind == TypeKind::Any)
    frames_.fail(DiagnosticKind::Type, range,
                 "an element of type `any` has no size; cast the pointer first");
  return index ? builder_.index(parts[0], parts[1], range) : builder_.deref(parts[0], range);
}

void BodyLowerer::lowerAssign(const surface::Assign &assign, Range range) {
  Expr *place = value(*assign.place);
  if (!place)
    return converter_.discard(value(*assign.value));
  if (!isPlace(place))
    frames_.fail(DiagnosticKind::Type, assign.place->range,
                 "this is a value, not a place in memory");
  Expr *root = rootOfPlace(place);
  if (root->kind == ExprKind::Index)
    root->operands()[0] = converter_.writable(root->operand(0));
  const Type *type = frames_.typeOf(assign);
  catalogue_.types.requireDefined(type, range);
  // Extracted code may assign a global that is not `mutable`.
  if (root->kind == ExprKind::Global && !type->isArray())
    worker_.assignedGlobals.push_back(root->global);

  Expr *assigned = nullptr;
  {
    Emitter::Hold hold(emitter_);
    for (Expr *&operand : root->operands())
      hold(operand);
    assigned = valueAs(*assign.value, type);
  }
  emitter_.assign(place, assigned, range);
}

} // namespace kc::lowering
