// The Machine's formulas, and its checks of contracts. A check fails only where the formula is
// certainly false: one that faults or is undecided is passed over.
#include "passes/eval/machine.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::eval {

using namespace core;

bool Machine::tryFormula(llvm::function_ref<void()> run) {
  const llvm::SaveAndRestore<bool> hidden(inFormula_, true);
  const Outcome outcome = attempt([&] {
    run();
    return Value();
  });
  if (outcome.fault && stepsLeft_ == 0)
    stopAtLimit(outcome.fault->range);
  return !outcome.fault;
}

bool Machine::isFalse(const Expr &formula) {
  bool result = true;
  return tryFormula([&] { result = holds(formula); }) && !result;
}

void Machine::check(Clauses clauses, DiagnosticKind kind, std::optional<Range> site) {
  for (const Clause &clause : clauses)
    if (isFalse(*clause.expr))
      throw Fault::error(kind, site.value_or(clause.range),
                         fmt::format("the {} is false", nameOf(kind)));
}

void Machine::checkAssertion(const Stmt &stmt) {
  if (!options_.checkContracts || inFormula_)
    return;
  if (const auto *assertion = stmt.dynCast<Assert>())
    return check(Clause{assertion->formula, stmt.range}, DiagnosticKind::Assertion);
  if (isFalse(*stmt.as<Assume>().formula))
    throw Fault::undecided(stmt.range, "the assumption is false");
}

void Machine::checkMeasure(Clauses clauses, std::optional<SignedBits> before,
                           std::optional<SignedBits> &now) {
  now.reset();
  if (clauses.empty())
    return;
  tryFormula([&] { now = static_cast<SignedBits>(numberOf(*clauses[0].expr).bits); });
  if (before && now && (*before < 0 || *now >= *before))
    throw Fault::error(DiagnosticKind::Termination, clauses[0].range,
                       fmt::format("the measure goes from {} to {}", *before, *now));
}

void Machine::checkEntry(Range site) {
  const Contract &contract = frame_->function->contract;
  frame_->moment = Moment::Entry;
  checkReferences(site);
  check(contract.preconditions, DiagnosticKind::Precondition, site);
  checkSeparate(site);
  const bool recursive = frame_->caller && frame_->caller->function == frame_->function;
  const bool tailCall = frame_->firstSerial != 0;
  checkMeasure(contract.decreases,
               recursive && !tailCall ? frame_->caller->measure : frame_->measure, frame_->measure);
  frame_->firstSerial = memory.nextSerial();
  chargeBytes(memory.slotCount() * sizeof(Allocation), site);
  frame_->memoryAtEntry = memory;

  frame_->modifiable.reset();
  if (contract.modifiesClause)
    tryFormula([&] {
      std::vector<Location> locations;
      for (const Clauses clauses : {contract.modifies, contract.frees})
        for (const Clause &clause : clauses)
          locations.push_back(locationOf(*clause.expr));
      frame_->modifiable = std::move(locations);
    });
  frame_->moment = Moment::Body;
}

void Machine::checkExit() {
  frame_->moment = Moment::Exit;
  frame_->slots[indexOf(frame_->function->resultId())].value = frame_->result;
  check(frame_->function->contract.postconditions, DiagnosticKind::Postcondition);
}

void Machine::checkTurn(const Contract *contract, std::optional<SignedBits> &measure) {
  if (!contract || !options_.checkContracts || inFormula_)
    return;
  check(contract->invariants, DiagnosticKind::Invariant);
  checkMeasure(contract->decreases, measure, measure);
}

bool Machine::isValid(const Expr &expr) {
  const Pointer pointer = asPointer(valueOf(*expr.operand(0)), expr.range);
  const SignedBits count = asIndex(valueOf(*expr.operand(1)), *expr.operand(1));
  if (count <= 0)
    return true;
  const uint32_t stride =
      expr.kind == ExprKind::Valid ? layout.sizeOf(*expr.operand(0)->type->element) : 1;
  return memory.find(pointer) && count * stride <= pointer.end - pointer.offset;
}

bool Machine::quantify(const Expr &expr) {
  const bool universal = expr.kind == ExprKind::Forall;
  const auto from = static_cast<SignedBits>(numberOf(*expr.operand(0)).bits);
  const auto to = static_cast<SignedBits>(numberOf(*expr.operand(1)).bits);
  for (SignedBits value = from; value < to; ++value) {
    slotOf(expr.local, expr.range) = {Value::ofInteger(static_cast<Bits>(value))};
    if (holds(*expr.operand(2)) != universal)
      return !universal;
  }
  return universal;
}

void Machine::inEntryState(Range range, llvm::function_ref<void()> run) {
  if (!frame_ || !frame_->memoryAtEntry)
    throw Fault::undecided(range, "the earlier state was not kept");
  const llvm::SaveAndRestore<Moment> moment(frame_->moment, Moment::Entry);
  // What this brings into the copy must not be remembered in the real memory's tables.
  const llvm::SaveAndRestore<Memory> earlier(memory, *frame_->memoryAtEntry);
  const llvm::SaveAndRestore<decltype(globals_)> globals(globals_);
  const llvm::SaveAndRestore<decltype(statics_)> statics(statics_);
  const llvm::SaveAndRestore<decltype(lifetimes_)> lifetimes(lifetimes_);
  const llvm::SaveAndRestore<decltype(frame_->slots)> slots(frame_->slots);
  chargeBytes((memory.slotCount() + frame_->slots.size()) * sizeof(Allocation), range);
  for (auto next = globals_.begin(); next != globals_.end();)
    if (const auto global = next++; !memory.find(global->second))
      globals_.erase(global);
  run();
}

Value Machine::oldValue(const Expr &expr) {
  Value value;
  inEntryState(expr.range, [&] { value = valueOf(*expr.operand(0)); });
  if (value.kind == Value::Kind::Pointer && value.pointer.serial >= frame_->firstSerial)
    throw Fault::undecided(expr.range, "the earlier state did not have this memory");
  return value;
}

Value Machine::formula(const Expr &expr) {
  const auto truth = [](bool holds) { return Value::ofInteger(holds ? 1 : 0); };
  switch (expr.kind) {
  case ExprKind::Valid:
  case ExprKind::ValidBytes: return truth(isValid(expr));
  case ExprKind::Disjoint:
  case ExprKind::EqOrDisjoint: return truth(areApart(expr));
  case ExprKind::Forall:
  case ExprKind::Exists: return truth(quantify(expr));
  case ExprKind::Old: return oldValue(expr);
  case ExprKind::Fresh: {
    const Pointer pointer = asPointer(valueOf(*expr.operand(0)), expr.range);
    const Allocation *allocation = memory.find(pointer);
    return truth(pointer.isNull() ||
                 (allocation && allocation->storage == Storage::Heap && pointer.offset == 0 &&
                  frame_ && pointer.serial >= frame_->firstSerial));
  }
  case ExprKind::Bind:
    slotOf(expr.local, expr.range) = {valueOf(*expr.operand(0))};
    return valueOf(*expr.operand(1));
  default: throw Fault::undecided(expr.range, "this formula cannot be run");
  }
}

} // namespace kc::eval
