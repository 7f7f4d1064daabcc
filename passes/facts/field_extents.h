// The count of a pointer field, as a sibling field or a constant. Each place that makes or changes
// a record says which counts it keeps true, and a count is given only if all places agree.
#pragma once

#include "passes/facts/walk.h"

namespace kc::facts {

/// Collects the evidence of one function.
class FieldWatcher {
public:
  explicit FieldWatcher(Walk &walk) : walk_(walk) {}

  std::vector<FieldEvidence> evidence;

  /// A record with a pointer field of its own.
  static bool describesBuffers(const core::Type &type);

  static constexpr uint64_t allFields = ~uint64_t{0};
  static uint64_t bitOf(uint32_t field) { return field < 64 ? uint64_t{1} << field : allFields; }

  /// `record` is the value after the fields in `changed` were set.
  void noteRecord(core::DataType &type, const Value &record, uint64_t changed, Range range);
  /// `valid` holds of the pointer that an argument has in a field.
  void noteContract(const Source &pointer);
  /// These fields may change unseen.
  void noteUnseenChange(const core::Type &type, uint64_t changed, Range range);

private:
  struct FieldPlace {
    core::DataType *record = nullptr;
    uint32_t field = 0;
  };
  FieldPlace placeOf(const Source &pointer) const;
  Term siblingAtEntry(const Source &pointer, FieldPlace place, uint32_t sibling);

  Walk &walk_;
};

/// Sets Variable::extent on fields, from the evidence of all functions.
void inferFieldExtents(ProgramFacts &tables, Arena &arena);

} // namespace kc::facts
