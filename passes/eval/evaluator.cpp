#include "passes/eval/evaluator.h"

#include "passes/eval/machine.h"

namespace kc::eval {

using namespace core;

Evaluator::Evaluator(const Options &options, Observer *observer)
    : machine_(std::make_unique<Machine>(options, observer)) {}

Evaluator::~Evaluator() = default;

Outcome Evaluator::call(const Function &function, llvm::ArrayRef<Value> arguments) {
  return machine_->call(function, arguments);
}

Outcome Evaluator::evaluate(const Expr &expr) { return machine_->evaluate(expr, false); }

Outcome Evaluator::evaluateClosed(const Expr &expr) { return machine_->evaluate(expr, true); }

Pointer Evaluator::allocate(const Type &element, uint64_t count, Storage storage) {
  return machine_->allocate({.storage = storage, .element = &element}, count);
}

Pointer Evaluator::addressOf(const Global &global) { return machine_->addressOf(global); }

void Evaluator::adopt(Pointer start, const Global &global) { machine_->adopt(start, global); }

Pointer Evaluator::offset(Pointer pointer, const Type &element, SignedBits count) {
  return machine_->advance(pointer, element, count, {});
}

Value Evaluator::load(Pointer pointer, const Type &type) {
  const uint32_t size = layout().sizeOf(type);
  return memory().readable(pointer, size, {}).read(pointer.offset, type, size);
}

void Evaluator::store(Pointer pointer, const Type &type, const Value &value) {
  const uint32_t size = layout().sizeOf(type);
  machine_->memory.writable(pointer, size, {}).write(pointer.offset, type, size, value);
}

Layout &Evaluator::layout() { return machine_->layout; }

const Memory &Evaluator::memory() const { return machine_->memory; }

} // namespace kc::eval
