#include "passes/optimise/loop_summary.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr size_t mostNodes = 600;
constexpr size_t mostAccesses = 64;
/// Of an invariant expression once the loop's locals are replaced by their values.
constexpr size_t mostExpandedNodes = 24;

bool isVariable(const Expr &expr) {
  return expr.kind == ExprKind::Local || expr.kind == ExprKind::Global;
}

/// An overlap test may compute an address from a cell that the source would first have overwritten.
bool mayTrap(const Expr &binary) {
  return (binary.op == Operator::Divide || binary.op == Operator::Remainder) &&
         binary.operand(1)->kind != ExprKind::Integer;
}

bool areAlike(const Access &a, const Access &b) {
  return a.kind == b.kind && a.width == b.width && a.isWrite == b.isWrite &&
         a.address.isSameAs(b.address);
}

class Summariser {
public:
  explicit Summariser(Editor &editor) : editor_(editor), function_(editor.function()) {}

  std::optional<LoopSummary> run(const For &loop);

  Address addressOfPlace(const Expr *place, bool &exact);

private:
  struct LocalState {
    /// Of an immutable local of the loop.
    const Expr *value = nullptr;
    bool isInside = false;
    bool isAssigned = false;
    /// The nodes of its value if that is invariant, else 0.
    size_t invariantSize = 0;
    std::optional<Linear> linear;
    std::optional<Address> address;
  };

  bool survey(Block block);
  const LocalState *stateOf(const Expr &local) const;
  size_t invariantSize(const Expr *expr) const;
  size_t fixedPlaceSize(const Expr *place) const;
  const Expr *expand(const Expr *invariant);
  std::optional<Linear> linear(const Expr *expr);
  std::optional<Linear> linearOfArithmetic(const Expr &expr);
  Address addressOfPointer(const Expr *pointer);
  Address advance(Address address, const Expr *index);

  void visit(Block block, bool certain);
  void visitDeclare(Declare &declare, bool certain);
  void visitIf(If &choice, bool certain);
  void visit(Expr *&expr, bool certain);
  void visitOperandsOfPlace(Expr *place, bool certain);
  void visitCall(Expr &call, bool certain);
  void addAccess(Expr *&place, bool isWrite, bool certain);
  void spreadCertainty();

  Editor &editor_;
  const Function &function_;
  std::optional<LocalId> index_;
  llvm::SmallDenseMap<uint32_t, LocalState, 8> locals_;
  LoopSummary summary_;
  size_t nodes_ = 0;
  bool opaque_ = false;
};

/// Finds the locals that change, and refuses the statements that a summary cannot describe.
bool Summariser::survey(Block block) {
  for (Stmt *stmt : block) {
    if (++nodes_ > mostNodes)
      return false;
    switch (stmt->kind) {
    case StmtKind::Declare: {
      const LocalId local = stmt->as<Declare>().local;
      locals_[indexOf(local)].isInside = true;
      if (function_[local].addressTaken)
        return false;
      break;
    }
    case StmtKind::Assign: {
      const Expr &root = *rootOfPlace(stmt->as<Assign>().place);
      if (root.kind != ExprKind::Local || livesInMemory(root, function_))
        break;
      LocalState &state = locals_[indexOf(root.local)];
      if (!std::exchange(state.isAssigned, true) && !state.isInside)
        summary_.carried.push_back(root.local);
      break;
    }
    case StmtKind::If:
    case StmtKind::Scope: {
      bool accepted = true;
      forEachBlock(*stmt, [&](Block inner) { accepted = accepted && survey(inner); });
      if (!accepted)
        return false;
      break;
    }
    case StmtKind::Evaluate:
    case StmtKind::Assert:
    case StmtKind::Assume:
    case StmtKind::Comment: break;
    default: return false;
    }
  }
  return true;
}

const Summariser::LocalState *Summariser::stateOf(const Expr &local) const {
  const auto found = locals_.find(indexOf(local.local));
  return found == locals_.end() ? nullptr : &found->second;
}

/// 0 unless the expression reads no memory and has the same value in every turn.
size_t Summariser::invariantSize(const Expr *expr) const {
  switch (expr->kind) {
  case ExprKind::Local:
    if (const LocalState *state = stateOf(*expr))
      return state->invariantSize;
    return expr->local != index_ && !livesInMemory(*expr, function_);
  case ExprKind::Global: return !livesInMemory(*expr, function_);
  case ExprKind::AddressOf:
  case ExprKind::Decay: return fixedPlaceSize(expr->operand(0));
  case ExprKind::Undefined:
  case ExprKind::Index:
  case ExprKind::Call:
  case ExprKind::CallIndirect: return 0;
  case ExprKind::Binary:
    if (mayTrap(*expr))
      return 0;
    break;
  default: break;
  }
  size_t size = 1;
  for (const Expr *operand : expr->operands()) {
    const size_t added = invariantSize(operand);
    size += added;
    if (added == 0 || size > mostExpandedNodes)
      return 0;
  }
  return size;
}

size_t Summariser::fixedPlaceSize(const Expr *place) const {
  if (place->kind == ExprKind::Field)
    return fixedPlaceSize(place->operand(0));
  if (place->kind != ExprKind::Index)
    return isVariable(*place) && (place->kind == ExprKind::Global || !stateOf(*place));
  const size_t pointer = invariantSize(place->operand(0));
  const size_t index = pointer ? invariantSize(place->operand(1)) : 0;
  return index ? pointer + index : 0;
}

const Expr *Summariser::expand(const Expr *invariant) {
  const auto isInside = [&](const Expr &node) {
    return node.kind == ExprKind::Local && stateOf(node);
  };
  if (!anyNode(invariant, isInside))
    return invariant;
  Expr *expanded = editor_.builder.clone(invariant);
  rewriteExpr(expanded, [&](Expr *&node) {
    if (isInside(*node))
      node = editor_.builder.clone(expand(stateOf(*node)->value));
  });
  return expanded;
}

std::optional<Linear> Summariser::linearOfArithmetic(const Expr &expr) {
  if (expr.op != Operator::Add && expr.op != Operator::Subtract && expr.op != Operator::Multiply)
    return std::nullopt;
  const std::optional<Linear> lhs = linear(expr.operand(0));
  const std::optional<Linear> rhs = lhs ? linear(expr.operand(1)) : std::nullopt;
  if (!rhs)
    return std::nullopt;
  if (expr.op != Operator::Multiply)
    return lhs->plus(*rhs, expr.op == Operator::Add ? 1 : -1);
  if (lhs->isConstant())
    return Linear().plus(*rhs, lhs->constant);
  if (rhs->isConstant())
    return Linear().plus(*lhs, rhs->constant);
  return std::nullopt;
}

std::optional<Linear> Summariser::linear(const Expr *expr) {
  if (expr->kind == ExprKind::Integer && expr->bits() < Bits{Linear::largest})
    return Linear::of(expr->narrow);
  if (!isUnsignedWord(*expr->type))
    return std::nullopt;
  if (expr->kind == ExprKind::Local) {
    if (expr->local == index_)
      return Linear{.stride = 1};
    if (const LocalState *state = stateOf(*expr))
      return state->linear;
  }
  if (expr->kind == ExprKind::Cast && fitsIn(*expr->operand(0)->type, *expr->type))
    return linear(expr->operand(0));
  if (expr->kind == ExprKind::Binary)
    if (std::optional<Linear> sum = linearOfArithmetic(*expr); sum && sum->isSmall())
      return sum;
  if (invariantSize(expr) != 0)
    return Linear::ofValue(expand(expr));
  return std::nullopt;
}

Address Summariser::advance(Address address, const Expr *index) {
  const std::optional<Linear> step = address.offset ? linear(index) : std::nullopt;
  address.offset = step ? std::optional(address.offset->plus(*step)) : std::nullopt;
  if (address.offset && !address.offset->isSmall())
    address.offset.reset();
  return address;
}

Address Summariser::addressOfPointer(const Expr *pointer) {
  if (pointer->kind == ExprKind::Offset || pointer->kind == ExprKind::Slice)
    return advance(addressOfPointer(pointer->operand(0)), pointer->operand(1));
  if (pointer->kind == ExprKind::Local)
    if (const LocalState *state = stateOf(*pointer); state && state->address)
      return *state->address;
  if (invariantSize(pointer) != 0)
    return {.base = expand(pointer), .offset = Linear()};
  return {.base = pointer};
}

Address Summariser::addressOfPlace(const Expr *place, bool &exact) {
  if (place->kind == ExprKind::Index)
    return advance(addressOfPointer(place->operand(0)), place->operand(1));
  if (place->kind == ExprKind::Field) {
    Address address = addressOfPlace(place->operand(0), exact);
    // The fields of a variant's cases overlap.
    exact = exact && place->operand(0)->type->isRecordOrTuple();
    if (exact)
      address.fields.push_back(place->member);
    return address;
  }
  Builder &builder = editor_.builder;
  const Type *reference = builder.types.pointer(PointerKind::Reference, place->type);
  return {.base =
              builder.expr(ExprKind::AddressOf, reference, place->range, {builder.clone(place)}),
          .offset = Linear(),
          .isVariable = true};
}

void Summariser::addAccess(Expr *&place, bool isWrite, bool certain) {
  const Expr &root = *rootOfPlace(place);
  if (root.kind != ExprKind::Index && !(isVariable(root) && livesInMemory(root, function_)))
    return;
  bool exact = true;
  Address address = addressOfPlace(place, exact);
  summary_.accesses.push_back({.kind = exact ? Access::Kind::Place : Access::Kind::Other,
                               .slot = &place,
                               .address = std::move(address),
                               .isWrite = isWrite,
                               .isCertain = certain});
}

void Summariser::visitOperandsOfPlace(Expr *place, bool certain) {
  while (place->kind == ExprKind::Field) {
    Expr *&whole = place->operands()[0];
    if (whole->kind != ExprKind::Field && whole->kind != ExprKind::Index && !isVariable(*whole))
      return visit(whole, certain);
    place = whole;
  }
  for (Expr *&operand : place->operands())
    visit(operand, certain);
}

void Summariser::visitCall(Expr &call, bool certain) {
  if (isPureCall(call))
    return;
  const Function &callee = *call.function;
  if (const auto width = wordWidth(call)) {
    summary_.accesses.push_back({.kind = Access::Kind::Word,
                                 .slot = &call.operands()[0],
                                 .address = addressOfPointer(call.operand(0)),
                                 .width = *width,
                                 .isWrite = !callee.contract.modifies.empty(),
                                 .isCertain = certain});
    return;
  }
  const Facts &facts = editor_.facts;
  opaque_ |= callee.effects.mayNotReturn || callee.effects.external || callee.effects.allocates ||
             facts.otherUseOf(callee).touches();
  for (uint32_t i = 0; i < call.operandCount && !opaque_; ++i) {
    if (call.operand(i)->type->kind == TypeKind::Scalar)
      continue;
    const Use use = facts.useOf(callee, LocalId{i});
    opaque_ |= use.frees || facts.indirectUseOf(callee, LocalId{i}).touches();
    if (call.operand(i)->type->isPointer())
      summary_.accesses.push_back({.kind = Access::Kind::Other,
                                   .slot = &call.operands()[i],
                                   .address = {.base = call.operand(i)},
                                   .isWrite = use.writes});
    else
      opaque_ |= use.touches();
  }
}

void Summariser::visit(Expr *&expr, bool certain) {
  // A checked integer aborts when it overflows.
  opaque_ |= ++nodes_ > mostNodes || expr->type->is(Scalar::Checked) ||
             expr->kind == ExprKind::CallIndirect || isIfDef(*expr);
  if (opaque_)
    return;
  switch (expr->kind) {
  case ExprKind::Local:
  case ExprKind::Global:
  case ExprKind::Index:
  case ExprKind::Field: visitOperandsOfPlace(expr, certain); return addAccess(expr, false, certain);
  case ExprKind::AddressOf:
  case ExprKind::Decay: return visitOperandsOfPlace(expr->operand(0), certain);
  default: break;
  }
  const bool chooses = choosesOperands(*expr);
  for (uint32_t i = 0; i < expr->operandCount; ++i)
    visit(expr->operands()[i], certain && (i == 0 || !chooses));
  if (expr->kind == ExprKind::Call)
    visitCall(*expr, certain);
}

void Summariser::visitDeclare(Declare &declare, bool certain) {
  if (!declare.value)
    return;
  visit(declare.value, certain);
  LocalState &state = locals_[indexOf(declare.local)];
  if (state.isAssigned || opaque_)
    return;
  state.value = declare.value;
  state.invariantSize = invariantSize(declare.value);
  if (declare.value->type->isPointer())
    state.address = addressOfPointer(declare.value);
  else
    state.linear = linear(declare.value);
}

/// An access is certain if every branch makes one like it.
void Summariser::visitIf(If &choice, bool certain) {
  auto &accesses = summary_.accesses;
  llvm::SmallVector<std::pair<size_t, size_t>, 2> arms;
  const auto visitArm = [&](Block body) {
    const size_t first = accesses.size();
    visit(body, certain);
    arms.emplace_back(first, accesses.size() - first);
  };
  for (Branch &branch : choice.branches) {
    visit(branch.condition, certain && &branch == choice.branches.begin());
    visitArm(branch.body);
  }
  visitArm(choice.otherwise);
  opaque_ |= accesses.size() > mostAccesses;
  if (opaque_)
    return;

  const auto accessesOf = [&](std::pair<size_t, size_t> arm) {
    return llvm::MutableArrayRef<Access>(accesses).slice(arm.first, arm.second);
  };
  for (const auto &arm : arms)
    for (Access &access : accessesOf(arm))
      access.isCertain = access.isCertain && llvm::all_of(arms, [&](const auto &other) {
                           return llvm::any_of(accessesOf(other), [&](const Access &match) {
                             return match.isCertain && areAlike(match, access);
                           });
                         });
}

void Summariser::visit(Block block, bool certain) {
  for (Stmt *stmt : block) {
    if (auto *declare = stmt->dynCast<Declare>()) {
      visitDeclare(*declare, certain);
    } else if (auto *assign = stmt->dynCast<Assign>()) {
      visitOperandsOfPlace(assign->place, certain);
      visit(assign->value, certain);
      if (!opaque_)
        addAccess(assign->place, true, certain);
    } else if (auto *choice = stmt->dynCast<If>()) {
      visitIf(*choice, certain);
    } else {
      forEachOperand(*stmt, [&](Expr *&operand) { visit(operand, certain); });
      forEachBlock(*stmt, [&](Block inner) { visit(inner, certain); });
    }
  }
}

void Summariser::spreadCertainty() {
  for (Access &access : summary_.accesses)
    access.isCertain =
        access.isCertain || llvm::any_of(summary_.accesses, [&](const Access &other) {
          return other.isCertain && areAlike(other, access);
        });
}

std::optional<LoopSummary> Summariser::run(const For &loop) {
  index_ = loop.index;
  if (!survey(loop.body))
    return std::nullopt;
  visit(loop.body, true);
  // Extracted code may drop `const` with no cast, and a rewritten store would keep it.
  const auto writesThroughConst = [](const Access &access) {
    return access.isWrite && !isWritable(access.address.base->type->pointer);
  };
  if (opaque_ || summary_.accesses.size() > mostAccesses ||
      llvm::any_of(summary_.accesses, writesThroughConst))
    return std::nullopt;
  spreadCertainty();
  if (isUnsignedWord(*function_[loop.index].type)) {
    summary_.from = linear(loop.from);
    summary_.to = linear(loop.to);
  }
  return std::move(summary_);
}

} // namespace

bool Address::isSameAs(const Address &other) const {
  return offset && other.offset && fields == other.fields && sameExpr(base, other.base) &&
         offset->minus(*other.offset).isZero();
}

std::optional<LoopSummary> summarise(const For &loop, Editor &editor) {
  return Summariser(editor).run(loop);
}

bool hasRecurrence(const LoopSummary &summary) {
  const auto feeds = [](const Access &store, const Access &load) {
    if (load.isWrite || !sameExpr(load.address.base, store.address.base))
      return false;
    if (!load.address.offset || !store.address.offset)
      return true;
    const Linear distance = store.address.offset->minus(*load.address.offset);
    const int64_t stride = store.address.offset->stride;
    return stride != 0 && distance.isConstant() && distance.constant / stride > 0;
  };
  return llvm::any_of(summary.accesses, [&](const Access &store) {
    return store.isWrite &&
           llvm::any_of(summary.accesses, [&](const Access &load) { return feeds(store, load); });
  });
}

Address addressOfFixedPlace(const Expr *place, Editor &editor) {
  bool exact = true;
  return Summariser(editor).addressOfPlace(place, exact);
}

} // namespace kc::optimisation
