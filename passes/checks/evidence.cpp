#include "passes/checks/evidence.h"

#include "ast/core/formulas.h"
#include "ast/support/analysis_limit.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::checks {

using namespace core;

namespace {

constexpr AnalysisLimit mostDisjointLocations{16};
constexpr AnalysisLimit mostRooms{3};
constexpr AnalysisLimit deepestCount{3};
constexpr AnalysisLimit mostConditions{32};

/// Leaves out those that are true, or that repeat one of the first few.
void addConjuncts(Expr *condition, llvm::SmallVectorImpl<Expr *> &conjuncts) {
  if (condition->isBinary(Operator::And)) {
    addConjuncts(condition->operand(0), conjuncts);
    addConjuncts(condition->operand(1), conjuncts);
  } else if (!condition->isInteger(1) &&
             llvm::none_of(
                 llvm::ArrayRef<Expr *>(conjuncts).take_front(mostConditions),
                 [&](const Expr *known) { return known && sameExpr(known, condition); })) {
    conjuncts.push_back(condition);
  }
}

bool isArrayGlobal(const Expr &pointer) {
  return pointer.kind == ExprKind::Global && pointer.global->isArray;
}

} // namespace

Expr *Evidence::that(const Expr *formula, bool holds) {
  if (formula->kind == ExprKind::Unary && formula->op == Operator::Not)
    return that(formula->operand(0), !holds);
  if (formula->kind == ExprKind::Binary && isShortCircuit(formula->op)) {
    Expr *left = that(formula->operand(0), holds != (formula->op == Operator::Implies));
    Expr *right = that(formula->operand(1), holds);
    return holds == (formula->op == Operator::And) ? all({left, right}) : either(left, right);
  }
  const auto isChoice = [](const Expr &node) { return node.kind == ExprKind::Conditional; };
  // The condition is read twice, so one that has a choice of its own would double at each level.
  if (isChoice(*formula) && !anyNode(formula->operand(0), isChoice))
    return either(all({that(formula->operand(0), true), that(formula->operand(1), holds)}),
                  all({that(formula->operand(0), false), that(formula->operand(2), holds)}));
  if (Expr *code = machine_.value(formula))
    return all({ofValues(formula), holds ? code : builder_.negation(code)});
  return holds ? nullptr : ofBreach(*formula);
}

/// Of a predicate about memory. The true length of a buffer cannot be seen, but null has none.
Expr *Evidence::ofBreach(const Expr &predicate) {
  if (isExtentPredicate(predicate))
    return all({ofValues({predicate.operand(0), predicate.operand(1)}),
                comparedWithNull(Operator::Equal, predicate.operand(0)),
                compared(Operator::Greater, predicate.operand(1), number(0))});
  if (!isSeparationPredicate(predicate))
    return nullptr;
  const llvm::ArrayRef<Expr *> locations = predicate.operands().take_front(mostDisjointLocations);
  Expr *any = nullptr;
  for (size_t i = 0; i < locations.size(); ++i)
    for (const Expr *other : locations.drop_front(i + 1))
      any = either(any, ofOverlap(locations[i], other, predicate.kind == ExprKind::EqOrDisjoint));
  return any;
}

Expr *Evidence::ofOverlap(const Expr *a, const Expr *b, bool mayBeEqual) {
  Conditions conditions;
  const std::array parts{startOf(a, conditions), bytesOf(a), startOf(b, conditions), bytesOf(b)};
  if (llvm::is_contained(parts, nullptr))
    return nullptr;
  if (mayBeEqual)
    conditions.push_back(builder_.binary(Operator::NotEqual,
                                         checks_.asBytes(builder_.clone(parts[0])),
                                         checks_.asBytes(builder_.clone(parts[2])), {}));
  conditions.push_back(checks_.overlap(parts[0], parts[1], parts[2], parts[3]));
  return all(conditions);
}

Expr *Evidence::ofValues(llvm::ArrayRef<const Expr *> values) {
  Conditions conditions;
  for (const Expr *value : values)
    addDefinedness(value, conditions);
  return all(conditions);
}

/// Operands come first, so each condition can be computed if those before it hold.
void Evidence::addDefinedness(const Expr *value, Conditions &conditions) {
  for (const Expr *operand : value->operands())
    addDefinedness(operand, conditions);
  if (conditions.size() > mostConditions || llvm::is_contained(conditions, nullptr))
    return conditions.assign(1, nullptr);
  const auto add = [&](Expr *condition) {
    if (condition)
      addConjuncts(condition, conditions);
    else
      conditions.push_back(nullptr);
  };
  const Expr *first = value->operandCount > 0 ? value->operand(0) : nullptr;
  switch (value->kind) {
  case ExprKind::Index: return add(ofBound(first, value->operand(1), Operator::Less));
  case ExprKind::Offset:
  case ExprKind::Slice: return add(ofBound(first, value->operand(1), Operator::LessEqual));
  case ExprKind::Difference: return add(nullptr);
  case ExprKind::Field:
    if (const DataType &data = *first->type->data; data.cases.size() > 1) {
      Expr *variant = first->type->isUnion() ? nullptr : machine_.value(first);
      add(variant ? builder_.isCase(variant, data.caseOfField(value->member), {}) : nullptr);
    }
    return;
  case ExprKind::Cast:
    // These may not fit.
    if (value->type->is(Scalar::Checked) ||
        (value->type->isInteger() && first->type->kind == TypeKind::Scalar &&
         isFloat(first->type->scalar)))
      add(nullptr);
    return;
  case ExprKind::Binary:
    if (first->type->kind == TypeKind::String)
      for (const Expr *text : value->operands())
        add(text->kind == ExprKind::String || pointerComparedWithNull(*value, value->op)
                ? builder_.boolean(true, {})
                : comparedWithNull(Operator::NotEqual, text));
    if (first->type->isPointer() && !pointerComparedWithNull(*value, value->op))
      add(ofComparison(first, value->operand(1)));
    if (!value->type->isInteger())
      return;
    if (value->op == Operator::Divide || value->op == Operator::Remainder)
      add(compared(Operator::NotEqual, value->operand(1), number(0)));
    else if (value->op == Operator::ShiftLeft && value->type->is(Scalar::Checked))
      add(nullptr);
    else if (isShift(value->op))
      add(compared(Operator::Less, value->operand(1),
                   number(value->type->is(Scalar::USize) || value->type->is(Scalar::ISize)
                              ? widthOf(Scalar::U32)
                              : widthOf(value->type->scalar))));
    return;
  default: return;
  }
}

/// In a formula, pointers into two allocations differ. In C they may be equal, unless each points
/// at an element.
Expr *Evidence::ofComparison(const Expr *a, const Expr *b) {
  Expr *left = machine_.value(a);
  Expr *right = machine_.value(b);
  if (!left || !right)
    return nullptr;
  Expr *atElements =
      all({ofBound(a, number(0), Operator::Less), ofBound(b, number(0), Operator::Less)});
  if (atElements && atElements->isInteger(1))
    return atElements;
  return either(builder_.binary(Operator::NotEqual, left, right, {}),
                either(comparedWithNull(Operator::Equal, a), atElements));
}

/// That the pointer is not null, and that `0 <= index` and `index relation count` for its extent.
Expr *Evidence::ofBound(const Expr *pointer, const Expr *index, Operator relation) {
  if (depth_ >= deepestCount)
    return nullptr;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const Type &element = *pointer->type->element;
  Expr *isWithin = nullptr;
  for (const Room &room : roomsOf(pointer))
    if (!room.inBytes || element.is(Scalar::U8))
      isWithin =
          either(isWithin, all({room.guard ? that(room.guard, true) : builder_.boolean(true, {}),
                                ofValues(room.count), compared(relation, index, room.count)}));
  const bool isGiven =
      pointer->kind == ExprKind::Decay || isArrayGlobal(*pointer) ||
      (pointer->kind == ExprKind::Local && pointer->type->pointer == PointerKind::Reference &&
       !llvm::is_contained(function_.contract.normal->nullable, pointer->local));
  return all({isGiven ? builder_.boolean(true, {}) : comparedWithNull(Operator::NotEqual, pointer),
              compared(Operator::GreaterEqual, index, number(0)), isWithin});
}

/// The length of an array, the stated extents, or else what every call is certain to reach. A `ref`
/// that is no parameter, and a global that points to the heap, may dangle, so they have none.
llvm::SmallVector<Evidence::Room, 2> Evidence::roomsOf(const Expr *pointer) {
  llvm::SmallVector<Room, 2> rooms;
  if (pointer->kind == ExprKind::Decay)
    return {{number(pointer->operand(0)->type->length)}};
  for (const StatedExtent &stated : function_.contract.normal->onEntry.extents)
    if (samePath(stated.pointer(), pointer) && rooms.size() < mostRooms)
      rooms.push_back(
          {stated.count(), stated.inBytes(),
           stated.guard.kind == Guard::Kind::Sometimes ? stated.guard.condition : nullptr});
  if (!rooms.empty() || (pointer->kind == ExprKind::Global && !pointer->global->isArray))
    return rooms;
  if (const Extent *extent = checks_.facts.leastExtent(function_, pointer); extent && !extent->base)
    rooms.push_back({extent->size, extent->kind == Extent::Kind::ByteCount});
  return rooms;
}

/// A range may run past its buffer, and is then still apart from the next one in memory. So only
/// the part within an extent counts, unless the range is all that the contract says of the pointer.
bool Evidence::isTakenToExist(const Expr &span) const {
  const Expr *base = span.operand(0);
  const PointerClaims &claims = function_.contract.normal->onEntry;
  if (base->type->pointer == PointerKind::Reference && span.operand(1)->isInteger(0) &&
      span.operand(2)->isInteger(1))
    return true;
  return isPath(function_, base) && !isArrayGlobal(*base) && claims.unstatedExtents.empty() &&
         llvm::none_of(claims.extents, [&](const StatedExtent &stated) {
           return samePath(stated.pointer(), base);
         });
}

Expr *Evidence::startOf(const Expr *location, Conditions &conditions) {
  if (location->kind != ExprKind::Span) {
    addDefinedness(location, conditions);
    return machine_.value(location);
  }
  const Expr *base = location->operand(0);
  for (const Expr *operand : location->operands())
    addDefinedness(operand, conditions);
  Expr *pointer = machine_.value(base);
  Expr *start = machine_.integer(location->operand(1));
  if (!pointer || !start || start->isInteger(0))
    return start ? pointer : nullptr;
  // C may not even form a pointer that is out of bounds.
  if (isTakenToExist(*location)) {
    conditions.push_back(comparedWithNull(Operator::NotEqual, base));
    conditions.push_back(compared(Operator::Greater, location->operand(2), number(0)));
  } else {
    conditions.push_back(ofBound(base, location->operand(1), Operator::LessEqual));
  }
  return builder_.expr(ExprKind::Offset, pointer->type, {}, {pointer, start});
}

/// As a u64. It may be less than the location holds, which only misses an overlap.
Expr *Evidence::bytesOf(const Expr *location) {
  const Type &element = *location->type->element;
  if (location->kind != ExprKind::Span) {
    Expr *bytes = bytesFrom(location, number(0));
    return !bytes && location->type->pointer == PointerKind::Reference
               ? inBytes(machine_.count(number(1)), element)
               : bytes;
  }
  Expr *bytes = inBytes(machine_.count(location->operand(2)), element);
  if (!bytes || isTakenToExist(*location))
    return bytes;
  Expr *left = bytesFrom(location->operand(0), location->operand(1));
  return left ? extreme(Operator::Less, bytes, left) : nullptr;
}

/// What is left of the pointer's largest room after `start` elements.
Expr *Evidence::bytesFrom(const Expr *pointer, const Expr *start) {
  const Type &element = *pointer->type->element;
  Expr *largest = nullptr;
  for (const Room &room : roomsOf(pointer)) {
    if (room.inBytes && !element.is(Scalar::U8) && !start->isInteger(0))
      continue;
    Expr *count = machine_.count(
        start->isInteger(0)
            ? room.count
            : builder_.binary(Operator::Subtract, unbounded(room.count), unbounded(start), {}));
    Expr *bytes = room.inBytes ? count : inBytes(count, element);
    Expr *holds = all(
        {room.guard ? that(room.guard, true) : builder_.boolean(true, {}), ofValues(room.count)});
    if (!bytes || !holds)
      continue;
    if (!holds->isInteger(1))
      bytes = builder_.expr(ExprKind::Conditional, bytes->type, {},
                            {holds, bytes, builder_.integer(bytes->type, 0, {})});
    largest = largest ? extreme(Operator::Greater, bytes, largest) : bytes;
  }
  return largest;
}

/// The smaller of two sizes by Less, and the larger by Greater.
Expr *Evidence::extreme(Operator op, Expr *a, Expr *b) {
  if (sameExpr(a, b))
    return a;
  return builder_.expr(ExprKind::Conditional, a->type, {},
                       {builder_.binary(op, builder_.clone(a), builder_.clone(b), {}), a, b});
}

Expr *Evidence::inBytes(Expr *count, const Type &element) {
  // The size of a type that C code defines, or never does, may not be known here.
  if (!count || element.kind == TypeKind::Any || element.is(Scalar::U8) ||
      (element.kind == TypeKind::Data && element.data->kind >= DataKind::Opaque))
    return count;
  Expr *size = builder_.expr(ExprKind::SizeOf, checks_.scalar(Scalar::USize), {});
  size->measured = &element;
  size = builder_.cast(size, count->type, {});
  return count->isInteger(1) ? size : builder_.binary(Operator::WrappingMultiply, count, size, {});
}

Expr *Evidence::number(Bits value) {
  return builder_.integer(checks_.scalar(Scalar::Int), value, {});
}

Expr *Evidence::unbounded(const Expr *value) {
  return builder_.cast(builder_.clone(value), checks_.scalar(Scalar::Int), {});
}

/// Of two integers of any types, which must be defined.
Expr *Evidence::compared(Operator op, const Expr *a, const Expr *b) {
  return machine_.value(builder_.binary(op, unbounded(a), unbounded(b), {}));
}

Expr *Evidence::comparedWithNull(Operator op, const Expr *pointer) {
  Expr *code = machine_.value(pointer);
  return code ? builder_.binary(op, code, builder_.expr(ExprKind::Null, code->type, {}), {})
              : nullptr;
}

Expr *Evidence::all(llvm::ArrayRef<Expr *> conditions) {
  Conditions distinct;
  for (Expr *condition : conditions) {
    if (!condition || condition->isInteger(0))
      return nullptr;
    addConjuncts(condition, distinct);
  }
  Expr *whole = nullptr;
  for (Expr *condition : distinct)
    whole = whole ? builder_.binary(Operator::And, whole, condition, {}) : condition;
  return whole ? whole : builder_.boolean(true, {});
}

Expr *Evidence::either(Expr *a, Expr *b) {
  if (!a || !b)
    return a ? a : b;
  return a->isInteger(1) ? a : builder_.binary(Operator::Or, a, b, {});
}

} // namespace kc::checks
