#include "passes/lowering/emitter.h"

#include "ast/core/walk.h"
#include "ast/support/analysis_limit.h"
#include "passes/link/ifdef.h"

namespace kc::lowering {

using namespace core;

static bool holdsArray(const Type *type, unsigned &budget) {
  if (type->isArray() || budget == 0)
    return true;
  --budget;
  return type->data && llvm::any_of(type->data->fields, [&](const Variable &field) {
           return holdsArray(field.type, budget);
         });
}

bool holdsArray(const Type *type) {
  constexpr AnalysisLimit mostParts{256};
  unsigned budget = mostParts;
  return holdsArray(type, budget);
}

bool isArrayLiteral(const Expr *value) {
  return value->kind == ExprKind::ArrayValue || value->kind == ExprKind::ArrayRepeat;
}

const Expr *repeatableCondition(const Expr &value) {
  const Expr *leading = ifdef::leadingCondition(value);
  return leading && ifdef::isShort(*leading) ? leading : nullptr;
}

bool hasEffect(const Expr *value) {
  return anyNode(value, [](const Expr &node) {
    return node.isCall() || (node.type->is(Scalar::Checked) && node.operandCount != 0);
  });
}

void Emitter::emit(Stmt *statement, bool jumps) {
  if (saved_ < held_.size())
    saveHeld();
  if (!jumped_)
    statements_.push_back(statement);
  jumped_ |= jumps;
}

void Emitter::splice(Built built) {
  for (Stmt *statement : built.block)
    emit(statement);
  jumped_ |= built.jumps;
}

void Emitter::saveHeld() {
  const size_t end = held_.size();
  for (size_t i = std::exchange(saved_, end); i < end; ++i)
    *held_[i] = stabilise(*held_[i]);
}

bool Emitter::isStable(const Expr *value) const {
  if (value->kind != ExprKind::Local)
    return value->kind == ExprKind::Undefined || (value->operandCount == 0 && isLiteral(value)) ||
           repeatableCondition(*value) == value;
  return !function_[value->local].isMutable && !holdsArray(value->type);
}

Expr *Emitter::stabilise(Expr *value) {
  // Nothing else has a name for a temporary.
  const bool isTemporary = value->kind == ExprKind::Local && function_[value->local].name.empty() &&
                           !function_.isParameter(value->local) &&
                           !function_[value->local].addressTaken;
  if (isTemporary || isStable(value))
    return value;
  if (!isArrayLiteral(value))
    return copyToTemporary(value);
  for (Expr *&element : value->operands())
    element = stabilise(element);
  return value;
}

Expr *Emitter::copyToTemporary(Expr *value) {
  const LocalId temporary = addTemporary(value->type, value->range);
  declare(temporary, value, value->range);
  return read(temporary, value->range);
}

void Emitter::declare(LocalId local, Expr *value, Range range) {
  // Only a formula has other values of array type, and it is never C.
  const bool isPlace = value->kind == ExprKind::Local || value->kind == ExprKind::Field ||
                       value->kind == ExprKind::Index;
  if (!value->type->isArray() || !isPlace)
    return emit(Declare{range, local, value});
  function_[local].isMutable = true;
  emit(Declare{range, local});
  assign(read(local, range), value, range);
}

void Emitter::assign(Expr *place, Expr *value, Range range) {
  if (!value->type->isArray())
    return emit(Assign{range, place, value});
  const Type *u32 = builder_.types.scalar(Scalar::U32);
  Expr *length = builder_.integer(u32, value->type->length, range);
  Expr *target = stabilise(decay(place));
  if (value->kind == ExprKind::ArrayRepeat && !value->type->element->isArray())
    return emit(Fill{range, target, value->operand(0), length});

  // A loop, since the two may be the same array, which Blit does not allow.
  Expr *source = stabilise(decay(value));
  const LocalId index = addTemporary(u32, range);
  const Built body = nested([&] {
    assign(builder_.index(target, read(index, range), range),
           builder_.index(source, read(index, range), range), range);
  });
  emit(For{range, index, builder_.integer(u32, 0, range), length, body.block});
}

Expr *Emitter::giveAddress(Expr *place) {
  const Expr *root = rootOfPlace(place);
  if (root->kind == ExprKind::Global) {
    addressedGlobals_.push_back(root->global);
  } else if (root->kind == ExprKind::Local) {
    function_[root->local].addressTaken = true;
    ++frameObjects;
  } else if (root->kind != ExprKind::Index) {
    Expr **whole = &place;
    while (*whole != root)
      whole = &(*whole)->operands().front();
    *whole = copyToTemporary(*whole);
    return giveAddress(place);
  }
  return place;
}

Expr *Emitter::decay(Expr *array) {
  // A global array is a pointer already.
  if (array->type->isPointer())
    return array;
  array = giveAddress(array);
  const Expr *root = rootOfPlace(array);
  const PointerKind through =
      root->kind == ExprKind::Index ? root->operand(0)->type->pointer : PointerKind::Buffer;
  return builder_.decay(array, array->range, isWritable(through) ? PointerKind::Buffer : through);
}

Expr *Emitter::readElements(Expr *pointer, const Type *array) {
  if (containsCall(pointer))
    pointer = stabilise(pointer);
  const Range range = pointer->range;
  llvm::SmallVector<Expr *, 16> elements;
  for (uint64_t i = 0; i < array->length; ++i) {
    Expr *index = builder_.integer(builder_.types.scalar(Scalar::U32), i, range);
    Expr *element = builder_.index(builder_.clone(pointer), index, range);
    elements.push_back(element->type->isArray() ? readElements(decay(element), element->type)
                                                : element);
  }
  return builder_.expr(ExprKind::ArrayValue, array, range, elements);
}

} // namespace kc::lowering
