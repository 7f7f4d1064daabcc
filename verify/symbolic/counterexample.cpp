#include "verify/symbolic/counterexample.h"

#include <fmt/format.h>
#include <llvm/ADT/bit.h>

namespace kc::verify {

using namespace core;

namespace {

constexpr int shownElements = 8;
constexpr int mostReplayedBytes = 20'000;
constexpr uint64_t replaySteps = 1'000'000;

double realOf(Scalar type, const Number &pattern) {
  const auto bits = static_cast<uint64_t>(pattern.bits());
  return type == Scalar::F32 ? llvm::bit_cast<float>(static_cast<uint32_t>(bits))
                             : llvm::bit_cast<double>(bits);
}

uint32_t narrowed(const Number &small) { return static_cast<uint32_t>(small.bits()); }

bool isRecord(const Type &type) { return type.data && type.data->kind == DataKind::Record; }

} // namespace

Number Counterexample::countOf(const Inputs::Buffer &buffer) {
  const Number bytes = number(buffer.region.end) - number(buffer.region.begin);
  return number(buffer.region.block) == 0 || bytes < 0
             ? 0
             : bytes / shapes_.sizeOf(*buffer.type->element);
}

Value Counterexample::elementAt(Term block, const Number &offset, const Type &type) {
  return memories_.read(memories_.initial(), block, terms_.number(offset), type);
}

std::string Counterexample::listOf(Term block, const Number &begin, const Number &count,
                                   const Type &element) {
  std::vector<std::string> shown;
  for (int i = 0; i < count && i < shownElements; ++i)
    shown.push_back(
        text(elementAt(block, begin + i * Number(shapes_.sizeOf(element)), element), element));
  if (count > shownElements)
    shown.push_back(fmt::format("... {} in all", count.str()));
  return fmt::format("[{}]", fmt::join(shown, ", "));
}

std::string Counterexample::text(Value value, const Type &type) {
  if (type.isArray())
    return listOf(value[0], 0, type.length, *type.element);
  const Number first = number(value[0]);
  if (type.is(Scalar::Bool))
    return first == 0 ? "false" : "true";
  if (type.kind == TypeKind::Scalar)
    return isFloat(type.scalar) ? fmt::format("{:#}", realOf(type.scalar, first)) : first.str();
  if (!type.data || type.data->cases.empty())
    return first == 0 && !type.data ? "null" : "_";
  const Case &chosen = type.data->cases[hasCases(type) ? narrowed(first) : 0];
  std::vector<std::string> fields;
  for (uint32_t i = chosen.firstField; i < chosen.firstField + chosen.fieldCount; ++i) {
    const Variable &field = type.data->fields[i];
    fields.push_back((isRecord(type) ? field.name.str().str() + " = " : "") +
                     text(shapes_.fieldOf(value, type, i), *field.type));
  }
  if (isRecord(type))
    return fmt::format("{{ {} }}", fmt::join(fields, ", "));
  return chosen.name.str().str() +
         (fields.empty() ? "" : fmt::format("({})", fmt::join(fields, ", ")));
}

void Counterexample::describe(const std::string &name, Value value, const Type &type,
                              std::vector<std::string> &parts) {
  if (isRecord(type))
    return describeFields(name + ".", value, type, parts);
  if (const std::string shown = value.empty() ? "_" : text(value, type); shown != "_")
    parts.push_back(name + " = " + shown);
}

void Counterexample::describeFields(const std::string &prefix, Value value, const Type &type,
                                    std::vector<std::string> &parts) {
  for (uint32_t i = 0; i < type.data->fields.size(); ++i) {
    const Variable &field = type.data->fields[i];
    describe(prefix + field.name.str().str(), shapes_.fieldOf(value, type, i), *field.type, parts);
  }
}

std::vector<std::string> Counterexample::describeInputs() {
  std::vector<std::string> parts;
  const auto parameters = inputs_.function->parameters();
  for (const bool pointers : {false, true})
    for (size_t i = 0; i < parameters.size(); ++i)
      if (parameters[i].type->isPointer() == pointers)
        describe(parameters[i].name.str().str(), inputs_.arguments[i], *parameters[i].type, parts);
  for (const auto &[global, block] : inputs_.globals)
    if (const Type &type = *global->variable.type; !global->isArray)
      describe(global->name.name.str().str(), elementAt(block, 0, type), type, parts);
  for (const Inputs::Buffer &buffer : inputs_.buffers) {
    const Type &element = *buffer.type->element;
    const Region &region = buffer.region;
    if (number(region.block) == 0 || element.kind == TypeKind::Any)
      continue;
    if (countOf(buffer) != 1 ||
        (buffer.type->pointer != PointerKind::Reference && !isRecord(element)))
      parts.push_back(buffer.name + " = " +
                      listOf(region.block, number(region.begin), countOf(buffer), element));
    else if (isRecord(element))
      describeFields(buffer.name + "->", elementAt(region.block, number(region.begin), element),
                     element, parts);
    else
      describe("*" + buffer.name, elementAt(region.block, number(region.begin), element), element,
               parts);
  }
  describeOverlaps(parts);
  return parts;
}

const Global *Counterexample::globalUnder(const Inputs::Buffer &buffer) {
  for (const auto &[global, block] : inputs_.globals)
    if (number(buffer.region.block) == block->number)
      return global;
  return nullptr;
}

void Counterexample::describeOverlaps(std::vector<std::string> &parts) {
  const auto &buffers = inputs_.buffers;
  for (const Inputs::Buffer &buffer : buffers)
    if (const Global *global = globalUnder(buffer))
      parts.push_back(fmt::format("{} points into {}", buffer.name, global->name.name.view()));
  for (size_t i = 0; i < buffers.size(); ++i)
    for (size_t j = 0; j < i; ++j) {
      if (!model_.holds(memories_.overlap(buffers[i].region, buffers[j].region)))
        continue;
      const Number distance = number(buffers[i].region.begin) - number(buffers[j].region.begin);
      const Inputs::Buffer &later = buffers[distance < 0 ? j : i];
      const Inputs::Buffer &earlier = buffers[distance < 0 ? i : j];
      const Number size = shapes_.sizeOf(*earlier.type->element);
      if (later.type->element != earlier.type->element || distance % size != 0)
        parts.push_back(fmt::format("{} overlaps {}", later.name, earlier.name));
      else if (distance == 0)
        parts.push_back(fmt::format("{} == {}", later.name, earlier.name));
      else
        parts.push_back(fmt::format("{} == offset({}, {})", later.name, earlier.name,
                                    (distance.magnitude() / size).str()));
    }
}

std::optional<eval::Outcome> Counterexample::run() {
  eval::Evaluator evaluator({.steps = replaySteps, .checkContracts = true});
  try {
    if (!allocateBuffers(evaluator))
      return std::nullopt;
    for (const Inputs::Buffer &buffer : inputs_.buffers)
      if (buffer.type->element->kind != TypeKind::Any)
        storeElements(evaluator, concretePointer(evaluator, buffer.region, *buffer.type),
                      buffer.region.block, number(buffer.region.begin), countOf(buffer),
                      *buffer.type->element);
    for (const auto &[global, block] : inputs_.globals) {
      const Type &type = global->isArray ? *global->value->type : *global->variable.type;
      if (shapes_.sizeOf(type) > mostReplayedBytes)
        return std::nullopt;
      storeElements(evaluator, evaluator.addressOf(*global), block, 0, 1, type);
    }
    std::vector<eval::Value> arguments;
    for (size_t i = 0; i < inputs_.arguments.size(); ++i)
      arguments.push_back(
          concrete(evaluator, inputs_.arguments[i], *inputs_.function->locals[i].type));
    return evaluator.call(*inputs_.function, arguments);
  } catch (const eval::Fault &) {
    return std::nullopt;
  }
}

/// Buffers in one block share an allocation, so that they overlap as they do in the model.
bool Counterexample::allocateBuffers(eval::Evaluator &evaluator) {
  for (const Inputs::Buffer &buffer : inputs_.buffers) {
    if (globalUnder(buffer))
      return false;
    const Number begin = number(buffer.region.begin);
    const Number end = std::max(begin, number(buffer.region.end));
    Allocation &allocation =
        allocations_.try_emplace(number(buffer.region.block), Allocation{begin, end}).first->second;
    allocation.begin = std::min(allocation.begin, begin);
    allocation.end = std::max(allocation.end, end);
  }
  allocations_.erase(0);
  static constexpr Type byte{.kind = TypeKind::Scalar, .scalar = Scalar::U8};
  for (auto &[block, allocation] : allocations_) {
    allocation.begin = allocation.begin - allocation.begin % eval::Bytes::addressSize;
    if (allocation.end - allocation.begin > mostReplayedBytes)
      return false;
    allocation.start = evaluator.allocate(byte, narrowed(allocation.end - allocation.begin));
  }
  return true;
}

void Counterexample::storeElements(eval::Evaluator &evaluator, eval::Pointer to, Term block,
                                   const Number &begin, const Number &count, const Type &element) {
  for (int i = 0; i < count; ++i)
    evaluator.store(evaluator.offset(to, element, i), element,
                    concrete(evaluator,
                             elementAt(block, begin + i * Number(shapes_.sizeOf(element)), element),
                             element));
}

eval::Pointer Counterexample::concretePointer(eval::Evaluator &evaluator, const Region &pointer,
                                              const Type &type) {
  const Number block = number(pointer.block);
  if (block == 0)
    return {};
  const Number begin = number(pointer.begin);
  const Inputs::Buffer *stated = nullptr;
  for (const Inputs::Buffer &buffer : inputs_.buffers)
    if (number(buffer.region.block) == block && number(buffer.region.begin) == begin &&
        (!stated || buffer.region == pointer))
      stated = &buffer;
  if (!stated)
    return evaluator.allocate(*type.element, 0);
  const Allocation &allocation = allocations_.at(block);
  eval::Pointer made = allocation.start;
  made.begin = made.offset = narrowed(begin - allocation.begin);
  made.end = narrowed(std::max(begin, number(stated->region.end)) - allocation.begin);
  return made;
}

eval::Value Counterexample::concrete(eval::Evaluator &evaluator, Value value, const Type &type) {
  if (type.isPointer())
    return eval::Value::ofPointer(concretePointer(evaluator, Region::of(value), type));
  if (type.isArray()) {
    const eval::Pointer elements = evaluator.allocate(*type.element, type.length);
    storeElements(evaluator, elements, value[0], 0,
                  std::min<uint64_t>(type.length, mostReplayedBytes), *type.element);
    return evaluator.load(elements, type);
  }
  const Number first = value.empty() ? 0 : number(value[0]);
  if (type.kind == TypeKind::Scalar)
    return isFloat(type.scalar) ? eval::Value::ofFloat(realOf(type.scalar, first))
                                : eval::Value::ofInteger(first.bits());
  if (!type.data || type.data->cases.empty())
    return first == 0 && !type.data ? eval::Value::null() : eval::Value();
  const uint32_t index = hasCases(type) ? narrowed(first) : 0;
  const Case &chosen = type.data->cases[index];
  std::vector<eval::Value> fields;
  for (uint32_t i = chosen.firstField; i < chosen.firstField + chosen.fieldCount; ++i)
    fields.push_back(
        concrete(evaluator, shapes_.fieldOf(value, type, i), *type.data->fields[i].type));
  return evaluator.layout().construct(type, index, fields);
}

} // namespace kc::verify
