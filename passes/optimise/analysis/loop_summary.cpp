#include "passes/optimise/analysis/loop_summary.h"

#include "passes/tidy/footprint.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr AnalysisLimit mostAccesses{64};

bool areAlike(const Access &a, const Access &b) {
  return a.kind == b.kind && a.width == b.width && a.isWrite == b.isWrite &&
         a.address.isSameAs(b.address);
}

class Summariser {
public:
  Summariser(const For &loop, bool ignoresWrapping, Editor &editor)
      : loop_(loop), facts_(editor.facts), function_(editor.function()), values_(editor, loop) {
    values_.ignoresWrapping = ignoresWrapping;
  }

  std::optional<LoopSummary> run();

private:
  void visit(Block block, bool certain);
  void visitIf(If &choice, bool certain);
  void visit(Expr *&expr, bool certain);
  void visitOperandsOfPlace(Expr *place, bool certain);
  void visitCall(Expr &call, bool certain);
  void addAccess(Expr *&place, bool isWrite, bool certain);
  void spreadCertainty();

  const For &loop_;
  const Facts &facts_;
  const Function &function_;
  IterationValues values_;
  LoopSummary summary_;
  size_t nodes_ = 0;
  bool opaque_ = false;
};

void Summariser::addAccess(Expr *&place, bool isWrite, bool certain) {
  const Expr &root = *rootOfPlace(place);
  if (root.kind != ExprKind::Index && !livesInMemory(root, function_))
    return;
  Address address = values_.addressOfPlace(place);
  summary_.accesses.push_back(
      {.kind = address.isInVariant ? Access::Kind::Other : Access::Kind::Place,
       .slot = &place,
       .address = std::move(address),
       .isWrite = isWrite,
       .isCertain = certain,
       .dominatesUpTo = certain ? SIZE_MAX : 0});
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
                                 .address = values_.addressOfPointer(call.operand(0)),
                                 .width = *width,
                                 .isWrite = !callee.contract.modifies.empty(),
                                 .isCertain = certain});
    return;
  }

  opaque_ |= callee.effects.mayNotReturn || callee.effects.external || callee.effects.allocates ||
             facts_.otherUseOf(callee).touches();
  for (uint32_t i = 0; i < call.operandCount && !opaque_; ++i) {
    if (call.operand(i)->type->kind == TypeKind::Scalar)
      continue;
    const Use use = facts_.useOf(callee, LocalId{i});
    opaque_ |= use.frees || facts_.indirectUseOf(callee, LocalId{i}).touches();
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
  // A checked integer aborts when it overflows, and strings are compared by reading them.
  const bool comparesText =
      expr->kind == ExprKind::Binary && expr->operand(0)->type->kind == TypeKind::String;
  opaque_ |= comparesText || ++nodes_ > mostLoopNodes || expr->type->is(Scalar::Checked) ||
             expr->kind == ExprKind::CallIndirect || isIfDef(*expr) ||
             tidying::isVaryingMacro(*expr);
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

/// An access is certain if every branch makes one like it.
void Summariser::visitIf(If &choice, bool certain) {
  auto &accesses = summary_.accesses;
  llvm::SmallVector<std::pair<size_t, size_t>, 2> arms;
  const auto visitArm = [&](Block body) {
    const size_t first = accesses.size();
    visit(body, certain);
    for (Access &access : llvm::drop_begin(accesses, first))
      access.dominatesUpTo = std::min(access.dominatesUpTo, accesses.size());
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
    if (auto *declare = stmt->dynCast<Declare>(); declare && declare->value) {
      visit(declare->value, certain);
      if (!opaque_)
        values_.define(*declare);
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

std::optional<LoopSummary> Summariser::run() {
  summary_.carried = values_.carried;
  visit(loop_.body, true);
  // Extracted code may drop `const` with no cast, and a rewritten store would keep it.
  const auto writesThroughConst = [](const Access &access) {
    return access.isWrite && !isWritable(access.address.base->type->pointer);
  };
  if (opaque_ || summary_.accesses.size() > mostAccesses ||
      llvm::any_of(summary_.accesses, writesThroughConst))
    return std::nullopt;
  spreadCertainty();
  if (isUnsignedWord(*function_[loop_.index].type)) {
    summary_.from = values_.linear(loop_.from);
    summary_.to = values_.linear(loop_.to);
  }
  return std::move(summary_);
}

/// Whether a summary can describe all of the loop's statements.
bool isStraightLoop(const For &loop, const Function &function) {
  size_t statements = 0;
  const auto isRefused = [&](const Stmt &stmt) {
    const std::optional<LocalId> local = declaredLocal(stmt);
    return ++statements > mostLoopNodes || !isStraight(stmt) ||
           (local && function[*local].addressTaken);
  };
  return !function[loop.index].addressTaken && !anyStatementIn(loop.body, isRefused);
}

std::optional<LoopSummary> summaryOf(const For &loop, bool ignoresWrapping, Editor &editor) {
  if (!isStraightLoop(loop, editor.function()))
    return std::nullopt;
  return Summariser(loop, ignoresWrapping, editor).run();
}

} // namespace

std::optional<LoopSummary> summarise(const For &loop, Editor &editor) {
  return summaryOf(loop, false, editor);
}

std::optional<LoopSummary> forecast(const For &loop, Editor &editor) {
  return summaryOf(loop, true, editor);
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

} // namespace kc::optimisation
