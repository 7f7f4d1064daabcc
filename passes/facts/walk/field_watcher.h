// Collects what one function says about the counts of pointer fields and globals: each place that
// sets one says which counts it keeps true.
#pragma once

#include "passes/facts/walk/walk.h"

namespace kc::facts {

class FieldWatcher {
public:
  explicit FieldWatcher(Walk &walk) : walk_(walk) {}

  std::vector<CountEvidence> evidence;

  static constexpr uint64_t allFields = ~uint64_t{0};
  static uint64_t bitOf(uint32_t field) { return field < 64 ? uint64_t{1} << field : allFields; }

  /// `record` is the value after the fields in `changed` were set.
  void noteRecord(core::DataType &type, const Value &record, uint64_t changed, Range range);
  /// The pointer is read from its field. `isChanging` if some record is yet to be judged.
  void noteRead(core::DataType &type, uint32_t field, const Value &pointer, bool isChanging,
                llvm::function_ref<Term(uint32_t)> sibling);
  void noteGlobal(core::Global &global, const Value &pointer, Range range);
  /// `valid` holds of the pointer that an argument has in a field.
  void noteContract(const Source &pointer);
  /// These fields may change unseen.
  void noteUnseenChange(const core::Type &type, uint64_t changed, Range range);

private:
  struct FieldPlace {
    core::DataType *record = nullptr;
    uint32_t field = 0;
    bool operator==(const FieldPlace &) const = default;
  };
  Term countOf(const Value &pointer, const core::Variable &variable);
  FieldPlace placeOf(const Source &pointer) const;
  const Source *sourceInField(const Value &pointer, FieldPlace place) const;
  Term siblingAtEntry(const Source &pointer, FieldPlace place, uint32_t sibling);

  Walk &walk_;
};

} // namespace kc::facts
