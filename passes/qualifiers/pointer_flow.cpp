#include "passes/qualifiers/pointer_flow.h"

#include "ast/core/formulas.h"
#include "passes/qualifiers/initialisers.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::qualifiers {

using namespace core;

namespace {

uint32_t innerLevelCount(const Type &type) { return levelCount(type) - (type.isPointer() ? 1 : 0); }

ValueLevels elementOf(const Type &container, ValueLevels levels) {
  return container.element ? ValueLevels::at(*container.element, levels.inner) : ValueLevels{};
}

class FlowCollector {
public:
  FlowCollector(Boundary &boundary, Mutability &result)
      : boundary_(boundary), result_(result), levels_(result.levels), graph_(result.graph) {}

  void addGlobal(Global &global);
  void addFunction(Function &function);

private:
  ValueLevels levelsOf(const Function &function, LocalId local) const {
    return ValueLevels::at(*function[local].type, levels_.of(function, local).first);
  }

  void visit(Block block);
  void visit(Stmt &stmt);
  void visitDeclare(Declare &declare);
  void visitAllocate(Allocate &allocation);
  void visitReallocate(Reallocate &reallocation);
  void visitBlit(Blit &blit);
  void visitRestart(Restart &restart);

  ValueLevels visit(Expr *expr) {
    // Most nodes are scalar leaves.
    if (expr->operandCount == 0 && !expr->type->element)
      return {};
    return visitNode(*expr);
  }
  ValueLevels visitNode(Expr &expr);
  template <typename OnCell>
  ValueLevels visitPlace(Expr *place, OnCell &&onCell);
  ValueLevels visitAddress(Expr &address);
  ValueLevels visitCast(Expr &cast);
  ValueLevels visitConditional(Expr &conditional);
  ValueLevels visitCall(Expr &call);
  ValueLevels visitIndirectCall(Expr &call);
  void visitComparison(Expr &comparison);
  void visitConstruct(Expr &construct);

  ValueLevels writePlace(Expr *place, Reason reason);
  ValueLevels writeThrough(Expr *pointer, Reason reason);
  void assignLocal(LocalId local, Reason reason);
  void flowInto(Expr *&value, const Type &targetType, ValueLevels target);
  void flowIntoLocal(Expr *&value, const Function &function, LocalId local) {
    flowInto(value, *function[local].type, levelsOf(function, local));
  }
  void connect(const Type &type, ValueLevels source, ValueLevels target, Range range);
  void agreeInside(const Type &type, ValueLevels a, ValueLevels b, Range range);
  void noteUninitialisedMemory();

  Boundary &boundary_;
  Mutability &result_;
  const Levels &levels_;
  LevelGraph &graph_;
  /// Null in the value of a global.
  Function *function_ = nullptr;
};

void FlowCollector::agreeInside(const Type &type, ValueLevels a, ValueLevels b, Range range) {
  if (a.inner == noLevel || b.inner == noLevel)
    return;
  for (uint32_t i = 0, count = innerLevelCount(type); i < count; ++i)
    graph_.agree(a.inner + i, b.inner + i, {Cause::Agrees, range});
}

void FlowCollector::connect(const Type &type, ValueLevels source, ValueLevels target, Range range) {
  graph_.flow(source.outer, target.outer, {Cause::Flows, range});
  agreeInside(type, source, target, range);
}

void FlowCollector::flowInto(Expr *&value, const Type &targetType, ValueLevels target) {
  if (!targetType.element) {
    visit(value);
    return;
  }
  if (value->kind == ExprKind::ArrayValue || value->kind == ExprKind::ArrayRepeat) {
    for (Expr *&element : value->operands())
      flowInto(element, *targetType.element, elementOf(targetType, target));
    return;
  }
  connect(targetType, visit(value), target, value->range);
  if (targetType.isPointer() && isWritable(targetType.pointer) && value->type->isPointer() &&
      !isWritable(value->type->pointer) && value->kind != ExprKind::Null)
    result_.implicitUnconsts.push_back({&value, &targetType, target});
}

/// Calls `onCell` on each level that a write to the place would write.
template <typename OnCell>
ValueLevels FlowCollector::visitPlace(Expr *place, OnCell &&onCell) {
  const auto variable = [&](VariableLevels levels) {
    onCell(levels.cell);
    return ValueLevels::at(*place->type, levels.first);
  };
  switch (place->kind) {
  case ExprKind::Local: return variable(levels_.of(*function_, place->local));
  case ExprKind::Global: return variable(levels_.of(*place->global));
  case ExprKind::Field:
    visitPlace(place->operand(0), onCell);
    return variable(levels_.of(*place->operand(0)->type->data, place->member));
  case ExprKind::Index: {
    const ValueLevels pointer = visit(place->operand(0));
    visit(place->operand(1));
    onCell(pointer.outer);
    return ValueLevels::at(*place->type, pointer.inner);
  }
  default: return visit(place);
  }
}

ValueLevels FlowCollector::writePlace(Expr *place, Reason reason) {
  boundary_.assignWhole(*place->type, reason);
  return visitPlace(place, [&](Level cell) { graph_.markWritten(cell, reason); });
}

ValueLevels FlowCollector::writeThrough(Expr *pointer, Reason reason) {
  const ValueLevels levels = visit(pointer);
  graph_.markWritten(levels.outer, reason);
  boundary_.assignWhole(*pointer->type->element, reason);
  return levels;
}

void FlowCollector::assignLocal(LocalId local, Reason reason) {
  graph_.markWritten(levels_.of(*function_, local).cell, reason);
  boundary_.assignWhole(*(*function_)[local].type, reason);
}

ValueLevels FlowCollector::visitAddress(Expr &address) {
  const Level outer = graph_.add(1);
  const ValueLevels place = visitPlace(address.operand(0), [&](Level cell) {
    graph_.flow(cell, outer, {Cause::Flows, address.range});
  });
  return {outer, place.outer != noLevel ? place.outer : place.inner};
}

ValueLevels FlowCollector::visitCast(Expr &cast) {
  const Type &from = *cast.operand(0)->type;
  const Type &to = *cast.type;
  const ValueLevels source = visit(cast.operand(0));
  if (!from.element && !to.element)
    return {};

  const Level first = to.element ? graph_.add(levelCount(to)) : noLevel;
  const ValueLevels target = ValueLevels::at(to, first);
  if (to.element)
    result_.casts.push_back({&cast, first});
  if (from.isPointer() && to.isPointer() && from.element == to.element) {
    connect(to, source, target, cast.range);
    return target;
  }

  // Whatever is stored under one type may be loaded under the other, so the insides of both stay
  // as declared. A string is a pointer to const that has no level of its own.
  const Reason reason{Cause::Reinterpreted, cast.range};
  boundary_.reinterpret(from.isPointer() ? *from.element : from, source.inner, reason);
  boundary_.reinterpret(to.isPointer() ? *to.element : to, target.inner, reason);
  const auto outerOf = [&](const Type &type, ValueLevels levels) {
    return type.kind == TypeKind::String ? graph_.outside() : levels.outer;
  };
  if (from.kind == TypeKind::Scalar)
    boundary_.forgePointer(target.outer, cast.range);
  if (outerOf(to, target) != noLevel)
    graph_.flow(outerOf(from, source), outerOf(to, target), {Cause::Flows, cast.range});
  else
    graph_.markWritten(source.outer, reason);
  return target;
}

ValueLevels FlowCollector::visitConditional(Expr &conditional) {
  visit(conditional.operand(0));
  const Type &type = *conditional.type;
  const ValueLevels both =
      type.element ? ValueLevels::at(type, graph_.add(levelCount(type))) : ValueLevels{};
  for (Expr *&side : conditional.operands().drop_front())
    flowInto(side, type, both);
  return both;
}

ValueLevels FlowCollector::visitCall(Expr &call) {
  const Function &callee = *call.function;
  std::optional<Boundary::Outputs> outputs;
  for (uint32_t i = 0; i < call.operandCount; ++i) {
    ValueLevels target = levelsOf(callee, LocalId{i});
    // The argument gets a level of its own, so that the external's prototype stays as it is.
    if (!callee.hasBody() && target.outer != noLevel) {
      if (!outputs)
        outputs = Boundary::outputsOf(callee, call.operands());
      const Level parameter = std::exchange(target.outer, graph_.add(1));
      graph_.flow(target.outer, parameter, {Cause::Flows, call.range});
      boundary_.passToExternal(callee, LocalId{i}, *outputs, target.outer, call.range);
    }
    flowInto(call.operands()[i], *callee.locals[i].type, target);
  }
  return levelsOf(callee, callee.resultId());
}

ValueLevels FlowCollector::visitIndirectCall(Expr &call) {
  const Type &signature = *call.operand(0)->type;
  Level next = visit(call.operand(0)).inner;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Type &parameter = *signature.parameters[i];
    flowInto(call.operands()[i + 1], parameter, ValueLevels::at(parameter, next));
    next += next == noLevel ? 0 : levelCount(parameter);
  }
  return ValueLevels::at(*signature.element, next);
}

/// C compares and subtracts only pointers whose inner levels agree.
void FlowCollector::visitComparison(Expr &comparison) {
  const ValueLevels lhs = visit(comparison.operand(0));
  const ValueLevels rhs = visit(comparison.operand(1));
  if (lhs.inner == noLevel || rhs.inner == noLevel)
    return;
  agreeInside(*comparison.operand(0)->type, lhs, rhs, comparison.range);
  graph_.markCompared(lhs.outer);
  graph_.markCompared(rhs.outer);
}

void FlowCollector::visitConstruct(Expr &construct) {
  const DataType &data = *construct.type->data;
  uint32_t field = data.cases[construct.member].firstField;
  for (Expr *&value : construct.operands()) {
    const Type &type = *data.fields[field].type;
    flowInto(value, type, ValueLevels::at(type, levels_.of(data, field).first));
    ++field;
  }
}

ValueLevels FlowCollector::visitNode(Expr &expr) {
  switch (expr.kind) {
  case ExprKind::Local:
  case ExprKind::Global:
  case ExprKind::Index:
  case ExprKind::Field: return visitPlace(&expr, [](Level) {});
  case ExprKind::AddressOf:
  case ExprKind::Decay: return visitAddress(expr);
  case ExprKind::FunctionAddress: return {noLevel, levels_.of(*expr.function, LocalId{0}).first};
  case ExprKind::Cast: return visitCast(expr);
  case ExprKind::Conditional: return visitConditional(expr);
  case ExprKind::Call: return visitCall(expr);
  case ExprKind::CallIndirect: return visitIndirectCall(expr);
  case ExprKind::Binary:
  case ExprKind::Difference: visitComparison(expr); return {};
  case ExprKind::Construct: visitConstruct(expr); return {};
  case ExprKind::Offset:
  case ExprKind::Slice:
  case ExprKind::Span:
  case ExprKind::Old:
    for (Expr *operand : expr.operands().drop_front())
      visit(operand);
    return visit(expr.operand(0));
  default:
    for (Expr *operand : expr.operands())
      visit(operand);
    return {};
  }
}

void FlowCollector::noteUninitialisedMemory() {
  std::vector<Function *> &functions = result_.withUninitialisedMemory;
  if (functions.empty() || functions.back() != function_)
    functions.push_back(function_);
}

void FlowCollector::visitDeclare(Declare &declare) {
  if (declare.value)
    flowIntoLocal(declare.value, *function_, declare.local);
  if (isInitialiser(declare.value))
    return;
  assignLocal(declare.local, {Cause::FilledAfterDeclaration, declare.range});
  if ((*function_)[declare.local].addressTaken)
    noteUninitialisedMemory();
}

void FlowCollector::visitAllocate(Allocate &allocation) {
  const Type &type = *(*function_)[allocation.local].type;
  const ValueLevels buffer = levelsOf(*function_, allocation.local);
  if (allocation.fill)
    flowInto(allocation.fill, *type.element, elementOf(type, buffer));
  for (Expr *&element : allocation.elements)
    flowInto(element, *type.element, elementOf(type, buffer));
  if (allocation.count)
    visit(allocation.count);

  const Reason reason{Cause::FilledAfterDeclaration, allocation.range};
  const bool initialised = hasInitialiser(allocation);
  if (!initialised)
    graph_.markWritten(buffer.outer, reason);
  else if (mayBeWrittenByC(type, *function_))
    graph_.addStorage(buffer.outer, allocation.range);
  if (!initialised || allocation.elements.empty())
    boundary_.assignWhole(*type.element, reason);
  if (allocation.elements.empty() &&
      (!allocation.fill || allocation.fill->kind == ExprKind::Undefined))
    noteUninitialisedMemory();
  result_.allocations.emplace_back(function_, &allocation);
}

void FlowCollector::visitReallocate(Reallocate &reallocation) {
  const Type &type = *(*function_)[reallocation.local].type;
  const ValueLevels buffer = levelsOf(*function_, reallocation.local);
  const Range range = reallocation.range;
  graph_.markWritten(buffer.outer, {Cause::FilledAfterDeclaration, range});
  agreeInside(type, writeThrough(reallocation.pointer, {Cause::Freed, range}), buffer, range);
  if (reallocation.fill)
    flowInto(reallocation.fill, *type.element, elementOf(type, buffer));
  visit(reallocation.count);
}

void FlowCollector::visitBlit(Blit &blit) {
  const Type &type = *blit.target->type;
  const ValueLevels source = visit(blit.source);
  const ValueLevels target = writeThrough(blit.target, {Cause::Assigned, blit.range});
  if (type.element->element)
    connect(*type.element, elementOf(type, source), elementOf(type, target), blit.range);
  for (Expr *number : {blit.sourceIndex, blit.targetIndex, blit.count})
    visit(number);
}

void FlowCollector::visitRestart(Restart &restart) {
  for (uint32_t i = 0; i < restart.arguments.size(); ++i) {
    if (restart.arguments[i]->isLocal(LocalId{i}))
      continue;
    flowIntoLocal(restart.arguments[i], *function_, LocalId{i});
    assignLocal(LocalId{i}, {Cause::Assigned, restart.range});
  }
}

void FlowCollector::visit(Stmt &stmt) {
  const Reason assigned{Cause::Assigned, stmt.range};
  switch (stmt.kind) {
  case StmtKind::Declare: return visitDeclare(stmt.as<Declare>());
  case StmtKind::Allocate: return visitAllocate(stmt.as<Allocate>());
  case StmtKind::Reallocate: return visitReallocate(stmt.as<Reallocate>());
  case StmtKind::Blit: return visitBlit(stmt.as<Blit>());
  case StmtKind::Restart: return visitRestart(stmt.as<Restart>());
  case StmtKind::Assign: {
    auto &assign = stmt.as<Assign>();
    return flowInto(assign.value, *assign.place->type, writePlace(assign.place, assigned));
  }
  case StmtKind::Free:
    return graph_.markWritten(visit(stmt.as<Free>().pointer).outer, {Cause::Freed, stmt.range});
  case StmtKind::Fill: {
    auto &fill = stmt.as<Fill>();
    const Type &type = *fill.target->type;
    flowInto(fill.value, *type.element, elementOf(type, writeThrough(fill.target, assigned)));
    visit(fill.count);
    return;
  }
  case StmtKind::Wipe:
    writeThrough(stmt.as<Wipe>().target, {Cause::Wiped, stmt.range});
    visit(stmt.as<Wipe>().count);
    return;
  case StmtKind::Return:
    if (stmt.as<Return>().value)
      flowIntoLocal(stmt.as<Return>().value, *function_, function_->resultId());
    return;
  case StmtKind::For: assignLocal(stmt.as<For>().index, assigned); [[fallthrough]];
  default:
    forEachOperand(stmt, [&](Expr *operand) { visit(operand); });
    forEachBlock(stmt, [&](Block block) { visit(block); });
  }
}

void FlowCollector::visit(Block block) {
  for (Stmt *stmt : block)
    visit(*stmt);
}

void FlowCollector::addFunction(Function &function) {
  function_ = &function;
  for (const auto locations : {function.contract.modifies, function.contract.frees})
    for (const Clause &location : locations)
      graph_.markWritten(visit(pointerOfLocation(location.expr)).outer,
                         {Cause::ListedInContract, location.expr->range});
  visit(function.body);
}

void FlowCollector::addGlobal(Global &global) {
  function_ = nullptr;
  const Type &type = *global.variable.type;
  const auto [cell, first] = levels_.of(global);
  if (global.value) {
    const bool isTableOfScalars = global.isArray && type.element->kind == TypeKind::Scalar;
    if (!isTableOfScalars)
      flowInto(global.value, type, ValueLevels::at(type, first));
    return;
  }
  if (global.isExternal)
    return;
  const Reason reason{Cause::FilledAfterDeclaration, global.nameRange};
  graph_.markWritten(cell, reason);
  boundary_.assignWhole(type, reason);
  if (const Function *initializer = global.initializer)
    connect(type, levelsOf(*initializer, initializer->resultId()), ValueLevels::at(type, first),
            global.nameRange);
}

} // namespace

void addPointerFlows(const Program &program, Boundary &boundary, Mutability &result) {
  FlowCollector collector(boundary, result);
  for (const auto &global : program.globals)
    if (global->placement.needed)
      collector.addGlobal(*global);
  for (const auto &function : program.functions)
    if (function->placement.needed && function->kind != FunctionKind::Spec)
      collector.addFunction(*function);
}

} // namespace kc::qualifiers
