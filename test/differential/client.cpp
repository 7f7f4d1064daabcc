#include "test/differential/client.h"

#include "ast/support/text.h"
#include "test/differential/generator/random.h"

namespace kc::differential {
namespace {

constexpr unsigned clientLength = 16;
constexpr unsigned callsOfEach = 3;

class Client {
public:
  explicit Client(eval::Evaluator &evaluator) : evaluator_(evaluator) {}

  eval::Value make(const core::Type &type) {
    if (type.isPointer() && type.element->isInteger())
      return eval::Value::ofPointer(partOfBuffer(*type.element));
    if (type.isPointer())
      return eval::Value::ofPointer(filled(*type.element, 1));
    if (!type.isRecordOrTuple())
      return eval::Value::ofInteger(random_.below(type.isInteger() ? clientLength : 2));
    llvm::SmallVector<eval::Value> fields;
    for (const core::Variable &field : type.data->fields)
      fields.push_back(make(*field.type));
    return evaluator_.layout().construct(type, 0, fields);
  }

private:
  eval::Pointer filled(const core::Type &element, unsigned count) {
    const eval::Pointer start = evaluator_.allocate(element, count);
    for (unsigned i = 0; i < count; ++i)
      evaluator_.store(evaluator_.offset(start, element, i), element, make(element));
    return start;
  }

  eval::Pointer partOfBuffer(const core::Type &element) {
    constexpr unsigned slack = 2;
    if (buffers_.count(&element) == 0)
      buffers_[&element] = filled(element, clientLength + slack);
    return evaluator_.offset(buffers_[&element], element, random_.below(slack + 1));
  }

  eval::Evaluator &evaluator_;
  Random random_{0};
  llvm::DenseMap<const core::Type *, eval::Pointer> buffers_;
};

} // namespace

std::optional<eval::Fault> callAsClient(const core::Program &program, World &world) {
  Client client(world.evaluator);
  for (const auto &function : program.functions) {
    if (!startsWith(function->name.name.str(), "api") || function->generated ||
        !function->isExported())
      continue;
    for (unsigned call = 0; call < callsOfEach; ++call) {
      llvm::SmallVector<eval::Value> arguments;
      for (const core::Variable &parameter : function->parameters())
        arguments.push_back(client.make(*parameter.type));
      eval::Outcome outcome = world.evaluator.call(*function, arguments);
      if (outcome.fault)
        return std::move(outcome.fault);
      if (outcome.value.kind == eval::Value::Kind::Integer)
        world.show(static_cast<uint64_t>(outcome.value.bits));
    }
  }
  return std::nullopt;
}

} // namespace kc::differential
