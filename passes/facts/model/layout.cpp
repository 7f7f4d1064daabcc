#include "passes/facts/model/layout.h"

#include "ast/support/analysis_limit.h"

#include <llvm/ADT/SmallPtrSet.h>

#include <algorithm>

namespace kc::facts {

using namespace core;

namespace {

constexpr int64_t wordSize = core::Layout::pointerSize;
constexpr AnalysisLimit mostLeaves{24};

/// No C compiler accepts a type that is larger.
int64_t limited(SignedBits size) {
  return static_cast<int64_t>(std::clamp<SignedBits>(size, 1, SignedBits{1} << 61));
}

bool anyPart(const Type &type, bool throughPointers, TypeTest holds) {
  llvm::SmallPtrSet<const Type *, 8> seen;
  llvm::SmallVector<const Type *> pending{&type};
  while (!pending.empty()) {
    const Type &next = *pending.pop_back_val();
    if (!seen.insert(&next).second)
      continue;
    if (holds(next))
      return true;
    if (next.isArray() || (next.isPointer() && throughPointers))
      pending.push_back(next.element);
    else if (next.data)
      for (const Variable &field : next.data->fields)
        pending.push_back(field.type);
  }
  return false;
}

} // namespace

bool contains(const Type &type, TypeTest holds) { return anyPart(type, false, holds); }
bool leadsTo(const Type &type, TypeTest holds) { return anyPart(type, true, holds); }

Layouts::Layouts(const Program &program)
    : data_(program.dataTypes.size()), positions_(program.dataTypes.size()) {
  core::Layout bytes;
  for (const auto &data : program.dataTypes)
    if (data->type)
      measure(*data->type, bytes);
}

void Layouts::measure(const Type &type, core::Layout &bytes) {
  if (type.isArray())
    return measure(*type.element, bytes);
  if (type.kind != TypeKind::Data || data_[type.data->id].size != 0)
    return;
  const DataType &data = *type.data;
  // A type that wrongly contains itself stops here.
  data_[data.id].size = limited(bytes.sizeOf(type));

  Layout layout = data_[data.id];
  for (uint32_t caseIndex = 0; caseIndex < data.cases.size(); ++caseIndex) {
    int64_t leaves = 0;
    for (const Variable &field : data.fieldsOf(caseIndex)) {
      measure(*field.type, bytes);
      const Layout inner = layoutOf(*field.type);
      leaves = limited(SignedBits{leaves} + inner.leaves);
      layout.pointers |= inner.pointers;
      layout.pointerFields |= data.kind == DataKind::Record && field.type->isPointer();
    }
    layout.leaves = std::max(layout.leaves, leaves);
  }
  for (uint32_t field = 0; field < data.fields.size(); ++field)
    positions_[data.id].push_back(static_cast<int64_t>(bytes.offsetOf(data, field)));
  data_[data.id] = layout;
}

Layouts::Layout Layouts::layoutOf(const Type &type) const {
  switch (type.kind) {
  case TypeKind::Scalar: return {sizeOf(type)};
  case TypeKind::Unit:
  case TypeKind::Any: return {1};
  case TypeKind::String:
  case TypeKind::Function: return {wordSize};
  case TypeKind::Pointer: return {wordSize, 1, true};
  case TypeKind::Array: {
    const Layout element = layoutOf(*type.element);
    return {limited(SignedBits{element.size} * type.length), 1, element.pointers};
  }
  case TypeKind::Data: break;
  }
  // A type that was made after the analysis gets the worst answers.
  if (type.data->id >= data_.size())
    return {wordSize, INT64_MAX, true};
  return data_[type.data->id];
}

uint32_t Layouts::fieldAt(const DataType &record, int64_t position) const {
  const std::vector<int64_t> &positions = positions_[record.id];
  return static_cast<uint32_t>(llvm::upper_bound(positions, position) - positions.begin() - 1);
}

bool Layouts::isSmall(const Type &type) const {
  return type.kind == TypeKind::Data && static_cast<size_t>(layoutOf(type).leaves) <= mostLeaves;
}

bool Layouts::hasExactSize(const Type &type) {
  if (type.kind != TypeKind::Scalar)
    return type.kind == TypeKind::Any;
  return !type.is(Scalar::USize) && !type.is(Scalar::ISize) && !type.is(Scalar::Bool);
}

} // namespace kc::facts
