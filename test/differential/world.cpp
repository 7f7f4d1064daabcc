#include "test/differential/world.h"

namespace kc::differential {

using eval::Access;
using eval::Pointer;
using eval::Value;

void World::show(uint64_t value) {
  trace = (trace ^ value) * 0x100000001b3 + 1;
  trace ^= trace >> 29;
}

uint32_t World::input() {
  show(1);
  return static_cast<uint32_t>(trace >> 16);
}

uint64_t World::load(Pointer start, Scalar type, uint64_t index) {
  const Pointer address = evaluator.offset(start, *types_.scalar(type), index);
  const Value value = evaluator.load(address, *types_.scalar(type));
  if (value.kind != Value::Kind::Integer)
    throw eval::Fault::undecided({}, "an external reads memory that is not set");
  accessing({Access::Kind::Read, address, widthOf(type) / 8, {}});
  return static_cast<uint64_t>(value.bits);
}

void World::store(Pointer start, Scalar type, uint64_t index, uint64_t value) {
  const Pointer address = evaluator.offset(start, *types_.scalar(type), index);
  evaluator.store(address, *types_.scalar(type), Value::ofInteger(wrapTo(type, value)));
  accessing({Access::Kind::Write, address, widthOf(type) / 8, {}});
}

/// The runtime's test for overlap, which the optimiser calls.
bool World::areApart(llvm::ArrayRef<Value> arguments, const core::Expr &call) {
  const auto endsBefore = [&](size_t first, size_t second) {
    const uint32_t distance = arguments[second].pointer.offset - arguments[first].pointer.offset;
    return distance / evaluator.layout().sizeOf(*call.operand(first)->type->element) >=
           arguments[first + 1].bits;
  };
  return arguments[0].pointer.serial != arguments[2].pointer.serial ||
         (endsBefore(0, 2) && endsBefore(2, 0));
}

std::optional<Value> World::callExternal(const core::Function &function,
                                         llvm::ArrayRef<Value> arguments, const core::Expr *call) {
  if (llvm::any_of(arguments, [](const Value &v) { return v.kind == Value::Kind::Undefined; }))
    return std::nullopt;
  const Attribute *cName = function.attributes.find(AttributeKind::Name);
  const llvm::StringRef name = cName ? cName->text : function.name.name.str();
  if (name == "KC_APART")
    return Value::ofInteger(areApart(arguments, *call) ? 1 : 0);
  if (name == "input" || name == "seven")
    return Value::ofInteger(name == "input" ? input() : 7);
  if (name == "show") {
    show(static_cast<uint64_t>(arguments[0].bits));
  } else if (name == "keep") {
    kept_ = arguments[0].pointer;
  } else if (name == "poke") {
    if (!kept_.isNull()) {
      const uint64_t byte = load(kept_, Scalar::U8, 0);
      show(byte);
      store(kept_, Scalar::U8, 0, byte + 1);
    }
  } else if (name == "show_bytes") {
    for (uint64_t i = 0; i < arguments[1].bits; ++i)
      show(load(arguments[0].pointer, Scalar::U8, i));
  } else if (name == "randomise") {
    for (uint64_t i = 0; i < arguments[1].bits; ++i)
      store(arguments[0].pointer, Scalar::U8, i, input());
  } else if (name == "scramble") {
    for (uint64_t i = 0; i < arguments[1].bits; ++i)
      store(arguments[0].pointer, Scalar::U32, i,
            load(arguments[0].pointer, Scalar::U32, i) + input());
  } else {
    return std::nullopt;
  }
  return Value();
}

} // namespace kc::differential
