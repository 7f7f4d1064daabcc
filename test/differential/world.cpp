#include "test/differential/world.h"

#include "ast/support/text.h"

namespace kc::differential {

using eval::Access;
using eval::Pointer;
using eval::Value;

World::World(const core::Program &program, const eval::Options &options)
    : evaluator(options, this), types_(program.types) {
  for (const auto &global : program.globals) {
    if (!isOfWorld(*global))
      continue;
    const llvm::StringRef name = global->name.name.str();
    const Pointer address = evaluator.addressOf(*global);
    const unsigned value = endsWith(name, "_seven") ? 7 : name == "is_on" ? 1 : 0;
    evaluator.store(address, *global->variable.type, Value::ofInteger(value));
    if (name == "pokes")
      pokes_ = address;
  }
}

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

void World::poke() {
  store(pokes_, Scalar::U32, 0, load(pokes_, Scalar::U32, 0) + 1);
  if (kept_.isNull())
    return;
  pokeByte(kept_);
  if (!poked_.isNull())
    callBack(poked_, kept_);
}

void World::pokeByte(Pointer byte) {
  const uint64_t value = load(byte, Scalar::U8, 0);
  show(value);
  store(byte, Scalar::U8, 0, value + 1);
}

void World::callBack(const Value &function, Pointer bytes) {
  if (const auto fault = evaluator.call(*function.function, Value::ofPointer(bytes)).fault)
    throw eval::Fault(*fault);
}

/// The externals that take or give a pointer in some other way. A box or a handle is the pointer.
std::optional<Value> World::passPointer(llvm::StringRef name, llvm::ArrayRef<Value> arguments,
                                        const core::Function &function) {
  const core::Type &byte = *types_.scalar(Scalar::U8);
  const auto advanced = [&](size_t first) {
    return Value::ofPointer(evaluator.offset(arguments[first].pointer, byte,
                                             static_cast<SignedBits>(arguments[first + 1].bits)));
  };
  if (name == "kept")
    return Value::ofPointer(kept_);
  if (name == "find" || name == "advance")
    return advanced(0);
  if (startsWith(name, "to_") || startsWith(name, "from_"))
    return arguments[0];
  if (name == "allocate") {
    const auto count = static_cast<uint64_t>(arguments[0].bits);
    const Pointer start = evaluator.allocate(byte, count);
    for (uint64_t i = 0; i < count; ++i)
      store(start, Scalar::U8, i, 0);
    return Value::ofPointer(start);
  }
  if (name == "advance_into") {
    const core::Type &pointer = *function.parameters()[0].type->element;
    evaluator.store(arguments[0].pointer, pointer, advanced(1));
    accessing({Access::Kind::Write, arguments[0].pointer, evaluator.layout().sizeOf(pointer), {}});
  } else if (startsWith(name, "poke_")) {
    pokeByte(arguments[0].pointer);
  } else if (name == "on_poke") {
    poked_ = arguments[0];
  } else if (name == "call_with") {
    callBack(arguments[0], arguments[1].pointer);
  } else if (name != "check_wide" && name != "expect" && name != "vouch") {
    return std::nullopt;
  }
  return Value();
}

/// Of the first and third arguments, each followed by its length in units of these sizes.
static bool overlap(llvm::ArrayRef<Value> arguments, uint64_t firstUnit, uint64_t secondUnit) {
  const Pointer a = arguments[0].pointer;
  const Pointer b = arguments[2].pointer;
  const Bits bytesOfA = arguments[1].bits * firstUnit;
  const Bits bytesOfB = arguments[3].bits * secondUnit;
  return a.serial == b.serial && bytesOfA != 0 && bytesOfB != 0 && a.offset < b.offset + bytesOfB &&
         b.offset < a.offset + bytesOfA;
}

/// `name` is such as `kc_load32_le`.
Value World::accessWord(llvm::StringRef name, llvm::ArrayRef<Value> arguments) {
  const unsigned bytes = name.contains("16") ? 2 : 4;
  uint64_t word = 0;
  for (unsigned i = 0; i < bytes; ++i) {
    const unsigned shift = 8 * (endsWith(name, "le") ? i : bytes - 1 - i);
    if (arguments.size() == 1)
      word |= load(arguments[0].pointer, Scalar::U8, i) << shift;
    else
      store(arguments[0].pointer, Scalar::U8, i, static_cast<uint64_t>(arguments[1].bits >> shift));
  }
  return arguments.size() == 1 ? Value::ofInteger(word) : Value();
}

std::optional<Value> World::callRuntime(llvm::StringRef name, llvm::ArrayRef<Value> arguments,
                                        const core::Expr &call) {
  const auto unit = [&](size_t i) {
    return evaluator.layout().sizeOf(*call.operand(i)->type->element);
  };
  if (name == "KC_KEEP_SCALAR" || name == "KC_RARE_LOOP")
    return Value();
  if (name == "KC_APART")
    return Value::ofInteger(overlap(arguments, unit(0), unit(2)) ? 0 : 1);
  if (name == "kc_overlap")
    return Value::ofInteger(overlap(arguments, 1, 1) ? 1 : 0);
  if (name == "kc_checked_index") {
    if (arguments[1].bits != 0 && arguments[0].bits + arguments[1].bits > arguments[2].bits)
      throw eval::Fault::abort(call.range, arguments[3].text.str().str());
    return arguments[0];
  }
  if (startsWith(name, "kc_load") || startsWith(name, "kc_store"))
    return accessWord(name, arguments);
  return std::nullopt;
}

std::optional<Value> World::callExternal(const core::Function &function,
                                         llvm::ArrayRef<Value> arguments, const core::Expr *call) {
  if (llvm::any_of(arguments, [](const Value &v) { return v.kind == Value::Kind::Undefined; }))
    return std::nullopt;
  const Attribute *cName = function.attributes.find(AttributeKind::Name);
  const llvm::StringRef name = cName ? cName->text : function.name.name.str();
  if (!isOfWorld(function))
    return callRuntime(name, arguments, *call);
  if (name == "input" || name == "seven")
    return Value::ofInteger(name == "input" ? input() : 7);
  if (name == "show") {
    show(static_cast<uint64_t>(arguments[0].bits));
  } else if (name == "keep" || name == "keep_view") {
    kept_ = arguments[0].pointer;
  } else if (name == "poke") {
    poke();
  } else if (name == "checksum") {
    uint32_t sum = 0;
    for (uint64_t i = 0; i < arguments[1].bits; ++i)
      sum = sum * 31 + static_cast<uint32_t>(load(arguments[0].pointer, Scalar::U8, i));
    return Value::ofInteger(sum);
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
    return passPointer(name, arguments, function);
  }
  return Value();
}

} // namespace kc::differential
