// The Machine's variables and memory: finding a place, then reading or writing it.
#include "passes/eval/machine.h"

#include <fmt/format.h>

namespace kc::eval {

using namespace core;

Machine::Slot &Machine::slotOf(LocalId local, Range range) {
  if (!frame_)
    throw Fault::undecided(range, "it depends on a local variable");
  return frame_->slots[indexOf(local)];
}

void Machine::declare(LocalId local, Value value) {
  if (observer())
    observer_->binding((*frame_->function)[local], value);
  Slot &slot = frame_->slots[indexOf(local)];
  slot.value = std::move(value);
  slot.address = {};
  slot.lifetime = lifetimes_.size() - 1;
}

Pointer Machine::allocate(const Allocation &allocation, Bits count) {
  const uint64_t size = static_cast<uint64_t>(std::min<Bits>(count, Layout::tooLarge)) *
                        layout.sizeOf(*allocation.element);
  const Pointer start = memory.allocate(allocation, size);
  chargeBytes(size, allocation.range);
  return start;
}

void Machine::initialise(Pointer start, const Type &element, uint64_t count, const Value &value) {
  const uint32_t stride = layout.sizeOf(element);
  Bytes &bytes = memory.writable(start, count * stride, {});
  for (uint32_t i = 0; i < count; ++i)
    bytes.write(start.offset + i * stride, element, stride, value);
}

Pointer Machine::addressOf(const Global &global) {
  if (const auto found = globals_.find(&global); found != globals_.end())
    return found->second;
  const Type &type = global.isArray && global.value ? *global.value->type : *global.variable.type;
  const Pointer address = allocate({.storage = Storage::Static,
                                    .element = global.isArray ? type.element : &type,
                                    .global = &global,
                                    .isVariable = !global.isArray,
                                    .range = global.nameRange},
                                   global.isArray ? type.length : 1);
  // Its value may hold its own address.
  globals_[&global] = address;
  if (!global.value)
    return address;
  try {
    Value value = valueOf(*global.value);
    if (observer() && !global.isArray)
      observer_->binding(global.variable, value);
    initialise(address, type, global.isArray && type.length == 0 ? 0 : 1, value);
  } catch (const Fault &) {
    globals_.erase(&global);
    throw;
  }
  return address;
}

void Machine::adopt(Pointer start, const Global &global) {
  memory.setGlobal(start, global);
  globals_[&global] = start;
}

Pointer Machine::locateGlobal(const Expr &place) {
  const Global &global = *place.global;
  if (const auto found = globals_.find(&global); found != globals_.end())
    return found->second;
  if (observer_)
    observer_->needing(global, place.range);
  if (global.isExternal || global.initializer || global.isIfDef())
    throw Fault::undecided(place.range,
                           fmt::format("only the C knows the value of `{}`", global.name.str()));
  return addressOf(global);
}

Pointer Machine::moveToMemory(LocalId local, Range range) {
  Slot &slot = slotOf(local, range);
  if (!slot.address.isNull())
    return slot.address;
  const Variable &variable = (*frame_->function)[local];
  slot.address = allocate({.element = variable.type,
                           .function = frame_->function,
                           .local = local,
                           .isVariable = true,
                           .range = variable.range},
                          1);
  lifetimes_[std::min(slot.lifetime, lifetimes_.size() - 1)].push_back(slot.address);
  initialise(slot.address, *variable.type, 1, slot.value);
  return slot.address;
}

Pointer Machine::advance(Pointer pointer, const Type &element, SignedBits count, Range range) {
  if (count == 0)
    return pointer;
  memory.live(pointer, range);
  const SignedBits stride = layout.sizeOf(element);
  const SignedBits target = pointer.offset + count * stride;
  if (target < pointer.begin || target > pointer.end)
    throw Fault::error(DiagnosticKind::Bounds, range,
                       fmt::format("the index is {}, and the buffer has {} elements", count,
                                   (pointer.end - pointer.offset) / stride));
  requirePortableDistance(pointer, static_cast<uint32_t>(target), element, range);
  pointer.offset = static_cast<uint32_t>(target);
  return pointer;
}

/// A cast pointer may count in other elements than the memory has, whose sizes vary by target.
void Machine::requirePortableDistance(Pointer from, uint32_t to, const Type &element, Range range) {
  if (!options_.portable || from.offset == to)
    return;
  const Type &stored = *memory.live(from, range).element;
  const auto [low, high] = std::minmax(from.offset, to);
  if (!(layout.exact.isPortable(stored) && layout.exact.isPortable(element)) &&
      !layout.hasElementsAt(stored, low, high - low, element))
    throw Fault::undecided(range, "how far a cast pointer moves depends on the target");
}

Pointer Machine::narrow(Pointer pointer, uint64_t size, Range range) {
  if (size != 0)
    memory.readable(pointer, size, range);
  pointer.begin = pointer.offset;
  pointer.end = pointer.offset + static_cast<uint32_t>(size);
  if (observer())
    observer_->reaching(pointer, size);
  return pointer;
}

void Machine::requireCase(const Expr &field, const Bytes &bytes, uint32_t offset) {
  const DataType &data = *field.operand(0)->type->data;
  // The cases of a union overlay each other, so with no tag any of them may be used.
  if (data.cases.size() > 1 && layout.exact.tagSizeOf(data) != 0 &&
      layout.caseOf(bytes, offset, data) != data.caseOfField(field.member))
    throw Fault::undecided(field.range, "it uses a field of another case of the variant");
}

Pointer Machine::locateField(const Expr &place) {
  const Type &whole = *place.operand(0)->type;
  Pointer address = locate(*place.operand(0));
  requireCase(place, memory.readable(address, layout.sizeOf(whole), place.range), address.offset);
  address.offset += layout.offsetOf(*whole.data, place.member);
  return address;
}

Pointer Machine::locate(const Expr &place) {
  const Level level(*this, place.range);
  switch (place.kind) {
  case ExprKind::Local: return moveToMemory(place.local, place.range);
  case ExprKind::Global: return locateGlobal(place);
  case ExprKind::Field: return locateField(place);
  case ExprKind::Index: {
    const Values operands = valuesOf(place.operands());
    const Pointer address = advance(asPointer(operands[0], place.range), *place.type,
                                    asIndex(operands[1], *place.operand(1)), place.range);
    memory.readable(address, layout.sizeOf(*place.type), place.range);
    return address;
  }
  default: throw Fault::undecided(place.range, "it takes the address of a temporary value");
  }
}

bool Machine::isInMemory(const Expr &place) {
  switch (place.kind) {
  case ExprKind::Local: return !slotOf(place.local, place.range).address.isNull();
  case ExprKind::Field: return isInMemory(*place.operand(0));
  default: return place.kind == ExprKind::Index || place.kind == ExprKind::Global;
  }
}

/// Every check of a read, write or free.
void Machine::access(const Access &access, const Type &type) {
  if (access.kind != Access::Kind::Free)
    memory.readable(access.pointer, access.size, access.range);
  chargeBytes(access.size, access.range);
  if (options_.portable && !layout.hasElementsAt(*memory.find(access.pointer)->element,
                                                 access.pointer.offset, access.size, type))
    throw Fault::undecided(access.range, "what a cast pointer finds depends on the target");
  if (inFormula_)
    return;
  if (options_.checkContracts && access.kind != Access::Kind::Read)
    checkModifies(access);
  if (observer_)
    observer_->accessing(access);
}

Value Machine::readFromMemory(const Expr &place) {
  const Pointer address = locate(place);
  if (place.kind == ExprKind::Global && place.global->isArray)
    return Value::ofPointer(address);
  const uint32_t size = layout.sizeOf(*place.type);
  access({Access::Kind::Read, address, size, place.range}, *place.type);
  const Bytes &bytes = *memory.find(address)->bytes;
  Value value = bytes.read(address.offset, *place.type, size);
  if (place.kind == ExprKind::Field && place.field().extent && observer()) {
    const Type &record = *place.operand(0)->type;
    const uint32_t start = address.offset - layout.offsetOf(*record.data, place.member);
    observer_->readField(place, bytes.read(start, record, layout.sizeOf(record)), value);
  }
  return value;
}

Value Machine::read(const Expr &place) {
  if (isInMemory(place))
    return readFromMemory(place);
  if (place.kind == ExprKind::Local)
    return frame_->slots[indexOf(place.local)].value;
  const Value whole = valueOf(*place.operand(0));
  if (whole.kind == Value::Kind::Aggregate)
    requireCase(place, *whole.parts, 0);
  chargeBytes(layout.sizeOf(*place.type), place.range);
  Value value = layout.fieldOf(whole, *place.operand(0)->type->data, place.member);
  if (place.field().extent && observer())
    observer_->readField(place, whole, value);
  return value;
}

void Machine::write(const Expr &place, Pointer address, Value value) {
  if (observer() && place.kind == ExprKind::Field)
    observer_->binding(place.field(), value);
  if (observer() && place.kind == ExprKind::Global)
    observer_->binding(place.global->variable, value);
  access({Access::Kind::Write, address, layout.sizeOf(*place.type), place.range}, *place.type);
  initialise(address, *place.type, 1, value);
}

} // namespace kc::eval
