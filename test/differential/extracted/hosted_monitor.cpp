#include "test/differential/extracted/hosted_monitor.h"

#include "ast/support/text.h"
#include "passes/eval/fold_globals.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::differential {

using eval::Value;

namespace {

/// The first number in a name such as `kc_load32_le`.
unsigned widthInName(llvm::StringRef name) {
  unsigned width = 0;
  name.drop_until(llvm::isDigit).take_while(llvm::isDigit).getAsInteger(10, width);
  return width;
}

std::vector<uint8_t> bytesOf(Bits word, unsigned count, bool isBigEndian) {
  std::vector<uint8_t> bytes(count);
  for (unsigned i = 0; i < count; ++i)
    bytes[isBigEndian ? count - 1 - i : i] = static_cast<uint8_t>(word >> 8 * i);
  return bytes;
}

Value wordOf(llvm::ArrayRef<uint8_t> bytes, bool isBigEndian) {
  Bits word = 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    word |= Bits{bytes[isBigEndian ? bytes.size() - 1 - i : i]} << 8 * i;
  return Value::ofInteger(word);
}

Value truthValue(bool truth) { return Value::ofInteger(truth ? 1 : 0); }

std::string decimal(const Value &value) {
  return fmt::format("{}", static_cast<SignedBits>(value.bits));
}

} // namespace

HostedMonitor::HostedMonitor(const core::Program &program, Context &context,
                             const eval::Options &options)
    : Monitor(program, options), program_(program), context_(context),
      byte_(*program.types.scalar(Scalar::U8)) {}

std::optional<eval::Fault> HostedMonitor::run(const core::Function &entry) {
  std::vector<Value> arguments;
  if (entry.parameterCount == 2) {
    const core::Type &word = *entry.locals[1].type->element;
    const eval::Pointer words = evaluator.allocate(word, 1);
    evaluator.store(words, word, makeString("program"));
    arguments = {Value::ofInteger(1), Value::ofPointer(words)};
  }
  // `main` calls the start-up function by itself.
  eval::Outcome outcome;
  const core::Function *startUp = findStartUp(program_);
  if (startUp && entry.name.name.str() != "main")
    outcome = evaluator.call(*startUp);
  if (!outcome.fault)
    outcome = evaluator.call(entry, arguments);

  if (outcome.fault && outcome.fault->cause == eval::Fault::Cause::Abort)
    aborted(outcome.fault->range);
  if (hasExited_)
    return std::nullopt;
  if (outcome.value.kind == Value::Kind::Integer)
    status = static_cast<int>(outcome.value.bits);
  return outcome.fault;
}

std::optional<Value> HostedMonitor::callExternal(const core::Function &function,
                                                 Arguments arguments, const core::Expr *call) {
  const Attribute *cName = function.attributes.find(AttributeKind::Name);
  const std::string name = function.name.str();
  Result result = cName ? callWordFunction(cName->text, arguments) : std::nullopt;
  if (!result)
    result = callStringFunction(name, arguments);
  if (!result)
    result = callTestFunction(name, arguments);
  if (!result)
    result = callSystemFunction(function, arguments);
  return result ? result : Monitor::callExternal(function, arguments, call);
}

HostedMonitor::Result HostedMonitor::callWordFunction(llvm::StringRef name, Arguments arguments) {
  const unsigned bytes = widthInName(name) / 8;
  if (bytes == 0 || !name.consume_front("kc_"))
    return std::nullopt;
  const bool isBigEndian = name.contains("be");
  if (startsWith(name, "load"))
    return wordOf(readBytes(arguments[0], bytes), isBigEndian);
  if (arguments.back().kind != Value::Kind::Integer)
    return std::nullopt;
  if (startsWith(name, "store")) {
    writeBytes(arguments[0], bytesOf(arguments[1].bits, bytes, isBigEndian));
    return Value();
  }
  if (startsWith(name, "le") || startsWith(name, "be"))
    return wordOf(bytesOf(arguments[0].bits, bytes, isBigEndian), false);
  if (!name.contains("_mask"))
    return std::nullopt;
  const bool holds = startsWith(name, "eq") ? arguments[0].bits == arguments[1].bits
                                            : arguments[0].bits >= arguments[1].bits;
  return wordOf(std::vector<uint8_t>(bytes, holds ? 0xff : 0), false);
}

HostedMonitor::Result HostedMonitor::callStringFunction(llvm::StringRef name, Arguments arguments) {
  if (name == "Prims.string_of_int" ||
      (startsWith(name, "FStar.") && name.contains("Int") && endsWith(name, ".to_string")))
    return makeString(decimal(arguments[0]));
  if (name == "C.char_of_uint8" || name == "C.uint8_of_char")
    return arguments[0];
  if (name == "C.String.memcpy") {
    const std::string text = arguments[1].text.str().str() + '\0';
    const auto count = static_cast<size_t>(arguments[2].bits);
    writeBytes(arguments[0], llvm::arrayRefFromStringRef(text).take_front(count));
    return Value();
  }
  if (arguments.empty() || arguments[0].kind != Value::Kind::String)
    return std::nullopt;
  const std::string text = arguments[0].text.str().str();
  if (name == "Prims.strcat")
    return makeString(text + arguments[1].text.str().str());
  if (name == "Prims.__eq__string")
    return truthValue(text == arguments[1].text.str());
  if (name == "C.String.strlen" || (name == "FStar.String.strlen" && llvm::isASCII(text)))
    return Value::ofInteger(text.size());
  return std::nullopt;
}

HostedMonitor::Result HostedMonitor::callTestFunction(llvm::StringRef name, Arguments arguments) {
  if (!name.consume_front("TestLib."))
    return std::nullopt;
  if (name == "unsafe_malloc") {
    const auto count = static_cast<size_t>(arguments[0].bits);
    const eval::Pointer start = evaluator.allocate(byte_, count);
    for (size_t i = 0; i < count; ++i)
      evaluator.store(evaluator.offset(start, byte_, i), byte_, Value::ofInteger(0));
    return Value::ofPointer(start);
  }
  if (name == "compare_and_print") {
    if (readBytes(arguments[1], arguments[3].bits) != readBytes(arguments[2], arguments[3].bits))
      exitWith(1);
    output += fmt::format("[test] {} is a success\n", arguments[0].text.view());
  } else if (startsWith(name, "check")) {
    constexpr int failedCheck = 253;
    if (arguments[0].bits != (name == "check" ? 1 : arguments[1].bits))
      exitWith(failedCheck);
  } else if (name != "touch" && name != "perr") {
    return std::nullopt;
  }
  return Value();
}

HostedMonitor::Result HostedMonitor::callSystemFunction(const core::Function &function,
                                                        Arguments arguments) {
  const std::string name = function.name.str();
  if (!function.attributes.has(AttributeKind::Runtime))
    return std::nullopt;
  if (name == "C.exit" || name == "C.portable_exit")
    exitWith(static_cast<int>(arguments[0].bits));
  if (name == "C.rand" || name == "C.fflush")
    return Value::ofInteger(0);
  if (name == "C.print_bytes") {
    output += llvm::toHex(readBytes(arguments[0], arguments[1].bits), true) + "\n";
    return Value();
  }
  if (name != "C.srand" && !function.name.name.str().contains("print"))
    return std::nullopt;
  for (const Value &argument : arguments)
    if (argument.kind == Value::Kind::String)
      output += argument.text.view();
    else if (argument.kind == Value::Kind::Integer)
      output += decimal(argument);
  return name == "FStar.IO.debug_print_string" ? truthValue(false) : Value();
}

std::vector<uint8_t> HostedMonitor::readBytes(const Value &start, Bits count) {
  std::vector<uint8_t> bytes;
  for (uint64_t i = 0; i < count; ++i) {
    const eval::Pointer address = evaluator.offset(start.pointer, byte_, i);
    const Value value = evaluator.load(address, byte_);
    if (value.kind != Value::Kind::Integer)
      throw eval::Fault::undecided({}, "an external reads memory that is not set");
    accessing({eval::Access::Kind::Read, address, 1, {}});
    bytes.push_back(static_cast<uint8_t>(value.bits));
  }
  return bytes;
}

void HostedMonitor::writeBytes(const Value &start, llvm::ArrayRef<uint8_t> bytes) {
  for (size_t i = 0; i < bytes.size(); ++i) {
    const eval::Pointer address = evaluator.offset(start.pointer, byte_, i);
    evaluator.store(address, byte_, Value::ofInteger(bytes[i]));
    accessing({eval::Access::Kind::Write, address, 1, {}});
  }
}

Value HostedMonitor::makeString(const std::string &text) {
  return Value::ofString(context_.symbols.intern(text));
}

/// The fault only unwinds the evaluator.
void HostedMonitor::exitWith(int code) {
  status = code;
  hasExited_ = true;
  throw eval::Fault::abort({}, "exit");
}

} // namespace kc::differential
