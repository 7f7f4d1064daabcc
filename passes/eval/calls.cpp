// The Machine's calls, frames and limits.
#include "passes/eval/machine.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::eval {

using namespace core;

Outcome Machine::call(const Function &function, llvm::ArrayRef<Value> arguments) {
  return attempt(
      [&] { return invoke(function, Values(arguments.begin(), arguments.end()), nullptr); });
}

Outcome Machine::evaluate(const Expr &expr, bool closed) {
  const llvm::SaveAndRestore<Frame *> frame(frame_, closed ? nullptr : frame_);
  const llvm::SaveAndRestore<bool> hidden(inFormula_, inFormula_ || !closed);
  return attempt([&] { return valueOf(expr); });
}

Outcome Machine::attempt(llvm::function_ref<Value()> run) {
  const size_t callCount = calls_.size();
  const size_t lifetimeCount = lifetimes_.size();
  Outcome outcome;
  try {
    outcome.value = run();
  } catch (Fault &fault) {
    outcome.fault = std::move(fault);
    outcome.calls.assign(calls_.rbegin(), calls_.rend() - static_cast<ptrdiff_t>(callCount));
    calls_.resize(callCount);
    endLifetimes(lifetimeCount, Flow::Return);
  }
  return outcome;
}

void Machine::stopAtLimit(Range range) const {
  if (stepsLeft_ == 0)
    throw Fault::limit(range, fmt::format("it takes more than {} steps", options_.steps));
  throw Fault::limit(range, fmt::format("it nests more than {} levels deep", options_.depth));
}

void Machine::chargeBytes(uint64_t size, Range range) {
  constexpr uint64_t bytesPerStep = 16;
  stepsLeft_ -= std::min(stepsLeft_, size / bytesPerStep);
  if (stepsLeft_ == 0)
    stopAtLimit(range);
}

/// Ends all but the first `count`. The callee of a tail call may still use the memory, so that is
/// handed outwards instead.
void Machine::endLifetimes(size_t count, Flow flow) {
  for (; lifetimes_.size() > count; lifetimes_.pop_back()) {
    if (flow == Flow::TailCall)
      lifetimes_[count - 1].append(lifetimes_.back());
    else
      for (const Pointer pointer : lifetimes_.back())
        memory.release(pointer);
  }
}

Value Machine::callOf(const Expr &expr) {
  Values operands = valuesOf(expr.operands());
  if (expr.kind == ExprKind::Call)
    return invoke(*expr.function, std::move(operands), &expr);
  const Value callee = operands.front();
  if (callee.isNull())
    throw Fault::error(DiagnosticKind::Null, expr.range, "the function pointer is null");
  if (callee.kind != Value::Kind::Function)
    throw Fault::undecided(expr.range, "it calls an unknown function");
  operands.erase(operands.begin());
  const Type &signature = *expr.operand(0)->type;
  const auto matches = [](const Variable &parameter, const Type *type) {
    return sameRepresentation(*parameter.type, *type);
  };
  if (!std::ranges::equal(callee.function->parameters(), signature.parameters, matches) ||
      !matches(callee.function->result(), signature.element))
    throw Fault::undecided(expr.range, "it calls a function through a pointer of another type");
  return invoke(*callee.function, std::move(operands), &expr);
}

bool Machine::isSelfTailCall(const Expr &expr) const {
  if (expr.kind != ExprKind::Call || expr.function != frame_->function)
    return false;
  // Each call must then keep its own arguments for its own postconditions.
  return !options_.checkContracts || expr.function->contract.postconditions.empty();
}

void Machine::bindParameters(llvm::MutableArrayRef<Value> arguments) {
  for (uint32_t i = 0; i < arguments.size(); ++i)
    declare(LocalId{i}, std::move(arguments[i]));
}

Value Machine::invokeExternal(llvm::ArrayRef<Value> arguments, const Expr *call) {
  const Function &function = *frame_->function;
  const Range site = calls_.back();
  if (options_.checkContracts && !inFormula_) {
    Values copies(arguments.begin(), arguments.end());
    bindParameters(copies);
    checkEntry(site);
  }
  if (observer())
    if (std::optional<Value> result = observer_->callExternal(function, arguments, call))
      return *result;
  Values copies(arguments.begin(), arguments.end());
  for (uint32_t i = 0; i < copies.size(); ++i)
    frame_->slots[i] = {std::move(copies[i])};
  if (runEquations(function))
    return frame_->result;
  throw Fault::undecided(site, fmt::format("it calls the external `{}`", function.name.str()));
}

/// Looks through the conversion of a machine integer to `int`.
static const Expr &machineOperand(const Expr &expr) {
  return expr.kind == ExprKind::Cast && expr.type->is(Scalar::Int) ? *expr.operand(0) : expr;
}

/// The prelude defines a function of the runtime by postconditions of the form `result == e` or
/// `b[i] == e`. Running those as assignments keeps the evaluator and the verifier in agreement.
bool Machine::runEquations(const Function &external) {
  const Clauses equations = external.contract.postconditions;
  const auto assigns = [&](const Clause &clause) {
    if (!clause.expr->isBinary(Operator::Equal))
      return false;
    const Expr &place = machineOperand(*clause.expr->operand(0));
    return place.type->isInteger() &&
           (external.result().type->isUnit() ? place.kind == ExprKind::Index
                                             : place.isLocal(external.resultId()));
  };
  // A user's function may do more than its contract says, such as input and output.
  const Attribute *header = external.attributes.find(AttributeKind::Runtime);
  if (!header || !header->text.startswith("kc_") || equations.empty() ||
      !llvm::all_of(equations, assigns))
    return false;
  for (const Clause &clause : equations) {
    const Expr &place = machineOperand(*clause.expr->operand(0));
    const Bits bits = numberOf(machineOperand(*clause.expr->operand(1))).bits;
    Value value = Value::ofInteger(wrapTo(place.type->scalar, bits));
    if (place.kind == ExprKind::Local)
      frame_->result = std::move(value);
    else
      write(place, locate(place), std::move(value));
  }
  return true;
}

Value Machine::invoke(const Function &function, Values arguments, const Expr *call) {
  const Range site = call ? call->range : function.nameRange;
  const Level level(*this, site);
  chargeBytes(function.locals.size() * 4, site);
  Frame frame{.function = &function, .caller = frame_};
  frame.slots.resize(function.locals.size());
  const llvm::SaveAndRestore<Frame *> current(frame_, &frame);
  const size_t outerLifetimes = lifetimes_.size();
  const bool checked = options_.checkContracts && !inFormula_;
  calls_.push_back(site);

  uint64_t entries = 0;
  Flow flow = Flow::TailCall;
  lifetimes_.emplace_back();
  if (!function.hasBody()) {
    frame.result = invokeExternal(arguments, call);
    flow = Flow::Return;
  }
  for (; flow == Flow::TailCall || flow == Flow::Restart;
       arguments = std::move(frame.nextArguments)) {
    if (flow == Flow::TailCall && observer()) {
      observer_->entering(function, arguments);
      ++entries;
    }
    bindParameters(arguments);
    if (flow == Flow::TailCall && observer())
      observer_->entered(function);
    if (checked && flow == Flow::TailCall)
      checkEntry(calls_.back());
    flow = runInLifetime(function.body);
  }
  if (observer())
    observer_->binding(function.result(), frame.result);
  if (checked && function.hasBody())
    checkExit();
  endLifetimes(outerLifetimes, Flow::Return);
  for (; entries > 0; --entries)
    observer_->left(function, frame.result, site);
  calls_.pop_back();
  return std::move(frame.result);
}

} // namespace kc::eval
