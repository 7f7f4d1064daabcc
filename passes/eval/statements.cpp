// The Machine's statements.
#include "passes/eval/arithmetic.h"
#include "passes/eval/machine.h"
#include "passes/link/ifdef.h"

namespace kc::eval {

using namespace core;

Machine::Flow Machine::run(Block block) {
  for (const Stmt *stmt : block)
    if (const Flow flow = execute(*stmt); flow != Flow::Next)
      return flow;
  return Flow::Next;
}

Machine::Flow Machine::runInLifetime(Block block) {
  const size_t outer = lifetimes_.size();
  lifetimes_.emplace_back();
  const Flow flow = run(block);
  endLifetimes(outer, flow);
  return flow;
}

Machine::Flow Machine::execute(const Stmt &stmt) {
  const Level level(*this, stmt.range);
  switch (stmt.kind) {
  case StmtKind::Declare: {
    const auto &declared = stmt.as<Declare>();
    declare(declared.local, declared.value ? valueOf(*declared.value) : Value());
    break;
  }
  case StmtKind::Assign: assign(stmt.as<Assign>()); break;
  case StmtKind::Evaluate: valueOf(*stmt.as<Evaluate>().expr); break;
  case StmtKind::Allocate: allocate(stmt.as<Allocate>()); break;
  case StmtKind::Reallocate: reallocate(stmt.as<Reallocate>()); break;
  case StmtKind::Free:
    free(asPointer(valueOf(*stmt.as<Free>().pointer), stmt.range), stmt.range);
    break;
  case StmtKind::Blit: blit(stmt.as<Blit>()); break;
  case StmtKind::Fill: fill(stmt.as<Fill>()); break;
  case StmtKind::Wipe: wipe(stmt.as<Wipe>()); break;
  case StmtKind::If: return branch(stmt.as<If>());
  case StmtKind::While: return loop(stmt.as<While>());
  case StmtKind::For: return loop(stmt.as<For>());
  case StmtKind::Scope: return runInLifetime(stmt.as<Scope>().body);
  case StmtKind::Return: return leave(stmt.as<Return>());
  case StmtKind::Restart: {
    const auto arguments = stmt.as<Restart>().arguments;
    frame_->nextArguments.clear();
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      frame_->nextArguments.push_back(valueOf(*arguments[i]));
      if (options_.behaveAsC) {
        frame_->slots[i].value = frame_->nextArguments.back();
        frame_->slots[i].address = {};
      }
    }
    return Flow::Restart;
  }
  case StmtKind::Break: return Flow::Break;
  case StmtKind::Continue: return Flow::Continue;
  case StmtKind::Abort: throw Fault::abort(stmt.range, stmt.as<Abort>().message.str());
  case StmtKind::Assert:
  case StmtKind::Assume: checkAssertion(stmt); break;
  case StmtKind::Comment: break;
  }
  return Flow::Next;
}

void Machine::assign(const Assign &stmt) {
  const Expr &place = *stmt.place;
  if (place.kind != ExprKind::Local && !options_.behaveAsC) {
    const Pointer address = locate(place);
    return write(place, address, valueOf(*stmt.value));
  }
  Value value = valueOf(*stmt.value);
  if (place.kind == ExprKind::Local && observer())
    observer_->binding((*frame_->function)[place.local], value);
  if (place.kind == ExprKind::Local && !isInMemory(place))
    frame_->slots[indexOf(place.local)].value = std::move(value);
  else
    write(place, locate(place), std::move(value));
}

uint64_t Machine::sizeOfElements(const Type &element, SignedBits count, Range range) {
  if (count < 0)
    throw Fault::error(DiagnosticKind::Bounds, range, "the count is negative");
  return static_cast<uint64_t>(std::min<SignedBits>(count, Layout::tooLarge)) *
         layout.sizeOf(element);
}

Pointer Machine::allocateFor(LocalId local, Storage storage, SignedBits count, Range range) {
  const Type &element = *(*frame_->function)[local].type->element;
  const uint64_t size = sizeOfElements(element, count, range);
  if (options_.portable && storage == Storage::Heap && size > options_.bytes)
    throw Fault::undecided(range, "it allocates more than the compiler can hold");
  return allocate({.storage = storage,
                   .element = &element,
                   .function = frame_->function,
                   .local = local,
                   .range = range},
                  static_cast<Bits>(count));
}

void Machine::allocate(const Allocate &stmt) {
  const bool shared = stmt.storage == Storage::Static;
  if (const auto found = statics_.find(&stmt); shared && found != statics_.end())
    return declare(stmt.local, Value::ofPointer(found->second));

  const Value fill = stmt.fill ? valueOf(*stmt.fill) : Value();
  const Values elements = valuesOf(stmt.elements);
  const SignedBits count = asIndex(valueOf(*stmt.count), *stmt.count);
  const Type &element = *(*frame_->function)[stmt.local].type->element;
  const Pointer start = allocateFor(stmt.local, stmt.storage, count, stmt.range);
  if (stmt.storage == Storage::Stack)
    lifetimes_.back().push_back(start);
  if (shared)
    statics_[&stmt] = start;
  if (stmt.fill)
    initialise(start, element, static_cast<uint64_t>(count), fill);
  for (size_t i = 0; i < elements.size(); ++i)
    initialise(advance(start, element, i, stmt.range), element, 1, elements[i]);
  declare(stmt.local, Value::ofPointer(start));
}

void Machine::reallocate(const Reallocate &stmt) {
  const Values operands = valuesOf({stmt.pointer, stmt.fill, stmt.count});
  const Pointer old = asPointer(operands[0], stmt.range);
  const SignedBits count = asIndex(operands[2], *stmt.count);
  const Type &element = *stmt.pointer->type->element;
  const uint64_t size = sizeOfElements(element, count, stmt.range);
  const Pointer start = allocateFor(stmt.local, Storage::Heap, count, stmt.range);
  initialise(start, element, static_cast<uint64_t>(count), operands[1]);
  if (!old.isNull()) {
    const Bytes &source = *memory.live(old, stmt.range).bytes;
    const auto kept = static_cast<uint32_t>(std::min<uint64_t>(size, source.size()));
    memory.writable(start, kept, stmt.range).copy(0, source, 0, kept);
    free(old, stmt.range);
  }
  declare(stmt.local, Value::ofPointer(start));
}

void Machine::free(Pointer pointer, Range range) {
  if (pointer.isNull())
    return;
  const Allocation &allocation = memory.live(pointer, range);
  if (allocation.storage != Storage::Heap || pointer.offset != 0)
    throw Fault::error(DiagnosticKind::Lifetime, range, "this is not the start of a heap buffer");
  access({Access::Kind::Free, pointer, allocation.bytes->size(), range}, *allocation.element);
  memory.release(pointer);
}

void Machine::blit(const Blit &stmt) {
  const Values operands =
      valuesOf({stmt.source, stmt.sourceIndex, stmt.target, stmt.targetIndex, stmt.count});
  const Type &element = *stmt.target->type->element;
  const uint64_t size = sizeOfElements(element, asIndex(operands[4], *stmt.count), stmt.range);
  if (size == 0)
    return;
  const Pointer source = advance(asPointer(operands[0], stmt.range), element,
                                 asIndex(operands[1], *stmt.sourceIndex), stmt.range);
  const Pointer target = advance(asPointer(operands[2], stmt.range), element,
                                 asIndex(operands[3], *stmt.targetIndex), stmt.range);
  memory.readable(source, size, stmt.range);
  memory.readable(target, size, stmt.range);
  if (source.serial == target.serial && source.offset < target.offset + size &&
      target.offset < source.offset + size)
    throw Fault::error(DiagnosticKind::Aliasing, stmt.range, "the ranges of the copy overlap");
  access({Access::Kind::Read, source, size, stmt.range}, element);
  access({Access::Kind::Write, target, size, stmt.range}, element);
  Bytes &written = memory.writable(target, size, stmt.range);
  written.copy(target.offset, *memory.find(source)->bytes, source.offset,
               static_cast<uint32_t>(size));
}

void Machine::fill(const Fill &stmt) {
  const Values operands = valuesOf({stmt.target, stmt.value, stmt.count});
  const Type &element = *stmt.target->type->element;
  const SignedBits count = asIndex(operands[2], *stmt.count);
  const uint64_t size = sizeOfElements(element, count, stmt.range);
  if (size == 0)
    return;
  const Pointer target = asPointer(operands[0], stmt.range);
  access({Access::Kind::Write, target, size, stmt.range}, element);
  initialise(target, element, static_cast<uint64_t>(count), operands[1]);
}

void Machine::wipe(const Wipe &stmt) {
  const Values operands = valuesOf({stmt.target, stmt.count});
  const Type &element = *stmt.target->type->element;
  const uint64_t size = sizeOfElements(element, asIndex(operands[1], *stmt.count), stmt.range);
  if (size == 0)
    return;
  const Pointer target = asPointer(operands[0], stmt.range);
  access({Access::Kind::Write, target, size, stmt.range}, element);
  memory.writable(target, size, stmt.range).zero(target.offset, static_cast<uint32_t>(size));
}

Machine::Flow Machine::branch(const If &stmt) {
  Block chosen = stmt.otherwise;
  // The sides of an `#if` are no blocks in C.
  bool isBlock = false;
  for (const Branch &branch : stmt.branches) {
    isBlock |= !ifdef::isCondition(*branch.condition);
    if (holds(*branch.condition)) {
      chosen = branch.body;
      break;
    }
  }
  return options_.behaveAsC && isBlock ? runInLifetime(chosen) : run(chosen);
}

Machine::Flow Machine::loop(const While &stmt) {
  const size_t outer = lifetimes_.size();
  std::optional<SignedBits> measure;
  Flow flow = Flow::Next;
  while (flow == Flow::Next || flow == Flow::Continue) {
    checkTurn(stmt.contract, measure);
    lifetimes_.emplace_back();
    flow = run(stmt.header);
    if (flow == Flow::Next)
      flow = holds(*stmt.condition) ? run(stmt.body) : Flow::Break;
    endLifetimes(outer, flow);
  }
  return flow == Flow::Break ? Flow::Next : flow;
}

Machine::Flow Machine::loop(const For &stmt) {
  const Scalar type = stmt.from->type->scalar;
  Bits index = numberOf(*stmt.from).bits;
  Bits end = numberOf(*stmt.to).bits;
  std::optional<SignedBits> measure;
  for (;; ++index) {
    const Level level(*this, stmt.range);
    declare(stmt.index, Value::ofInteger(index));
    checkTurn(stmt.contract, measure);
    if (!compareIntegers(Operator::Less, type, index, end))
      return Flow::Next;
    const Flow flow = runInLifetime(stmt.body);
    if (flow != Flow::Next && flow != Flow::Continue)
      return flow == Flow::Break ? Flow::Next : flow;
    if (options_.behaveAsC)
      end = numberOf(*stmt.to).bits;
  }
}

Machine::Flow Machine::leave(const Return &stmt) {
  if (stmt.value && isSelfTailCall(*stmt.value)) {
    frame_->nextArguments = valuesOf(stmt.value->operands());
    calls_.back() = stmt.value->range;
    return Flow::TailCall;
  }
  if (stmt.value)
    frame_->result = valueOf(*stmt.value);
  return Flow::Return;
}

} // namespace kc::eval
