#include "passes/qualifiers/levels.h"

#include <fmt/format.h>

#include <algorithm>

namespace kc::qualifiers {

using namespace core;

uint32_t nestedLevelCount(const Type &type) {
  uint32_t count = (type.isPointer() ? 1 : 0) + levelCount(*type.element);
  for (const Type *parameter : type.parameters)
    count += levelCount(*parameter);
  return count;
}

Levels::Levels(const Program &program) : program_(program) {
  auto variables = static_cast<uint32_t>(program.globals.size());
  for (const auto &data : program.dataTypes) {
    firstField_.push_back(variables);
    variables += static_cast<uint32_t>(data->fields.size());
  }
  for (const auto &function : program.functions) {
    firstLocal_.push_back(variables);
    variables += static_cast<uint32_t>(function->locals.size());
  }

  first_.reserve(variables + 1);
  Level next = variables + 1;
  const auto add = [&](const Variable &variable) {
    first_.push_back(next);
    next += variable.type ? levelCount(*variable.type) : 0;
  };
  for (const auto &global : program.globals)
    add(global->variable);
  for (const auto &data : program.dataTypes)
    std::ranges::for_each(data->fields, add);
  for (const auto &function : program.functions)
    std::ranges::for_each(function->locals, add);
  first_.push_back(next);
}

/// The index of the last run that starts at or before `position`.
static uint32_t runOf(const std::vector<uint32_t> &starts, uint32_t position) {
  return static_cast<uint32_t>(std::ranges::upper_bound(starts, position) - starts.begin() - 1);
}

static std::string describeLocal(const Function &function, LocalId local) {
  const Symbol name = function[local].name;
  if (local == function.resultId())
    return fmt::format("the result of `{}`", function.name.str());
  if (name.empty())
    return {};
  if (function.isParameter(local))
    return fmt::format("parameter `{}` of `{}`", name.view(), function.name.str());
  return fmt::format("`{}`", name.view());
}

std::string Levels::describe(Level level) const {
  if (level == noLevel || level >= end())
    return {};
  const uint32_t index = level < first_.front() ? level - 1 : runOf(first_, level);
  if (index < program_.globals.size())
    return fmt::format("`{}`", program_.globals[index]->name.str());
  if (firstLocal_.empty() || index < firstLocal_.front()) {
    const DataType &data = *program_.dataTypes[runOf(firstField_, index)];
    return fmt::format("field `{}` of `{}`", data.fields[index - firstField_[data.id]].name.view(),
                       toString(*data.type));
  }
  const Function &function = *program_.functions[runOf(firstLocal_, index)];
  return describeLocal(function, LocalId{index - firstLocal_[function.id]});
}

} // namespace kc::qualifiers
