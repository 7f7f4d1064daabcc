// Checks what kc has inferred against what a run really does: const, restrict, extents and effects.
// A wrong claim often changes no result, so comparing results is not enough.
//
// A pointer's tag is its provenance: the chain of parameters that it is based on, in the sense of
// C11 6.7.3.1, whether it has passed through a pointer to const, and the counted field that it came
// from.
#pragma once

#include "test/differential/world.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace kc::differential {

/// A claim that a run contradicts.
struct Violation {
  /// "const", "restrict", "extent" or "effects".
  std::string kind;
  Range range;
  std::string message;
};

/// How many claims were put to the test, once for each call or binding.
struct ClaimCounts {
  uint64_t constPointers = 0;
  uint64_t restricted = 0;
  uint64_t extents = 0;
  uint64_t fieldExtents = 0;

  void operator+=(const ClaimCounts &more) {
    constPointers += more.constPointers;
    restricted += more.restricted;
    extents += more.extents;
    fieldExtents += more.fieldExtents;
  }
};

class Monitor : public World {
public:
  Monitor(const core::Program &program, const eval::Options &options);

  void accessing(const eval::Access &access) override;
  void reaching(eval::Pointer start, uint64_t size) override;
  void entering(const core::Function &function,
                llvm::MutableArrayRef<eval::Value> arguments) override;
  void entered(const core::Function &function) override;
  void left(const core::Function &function, const eval::Value &result, Range site) override;
  void binding(const core::Variable &variable, eval::Value &value) override;
  void readField(const core::Expr &place, const eval::Value &record, eval::Value &value) override;
  std::optional<eval::Value> callExternal(const core::Function &function,
                                          llvm::ArrayRef<eval::Value> arguments,
                                          const core::Expr *call) override;
  /// After a run that ended in an abort.
  void aborted(Range range);

  /// Whether an access or a call at just this place went well, with no contract to limit it.
  bool passed(Range range) const { return passed_.lookup({range.begin, range.end}); }
  /// The same, whatever limited it.
  bool reached(Range range) const { return passed_.count({range.begin, range.end}) != 0; }

  /// Findings, and the extents of locals, describe the core only until it is transformed.
  bool isAsWritten = false;
  /// The first one.
  std::optional<Violation> violation;
  ClaimCounts counts;

private:
  struct Provenance {
    uint32_t parent = 0;
    const core::Variable *constant = nullptr;
    /// The tag that this one becomes in a pointer to const, once that has been made.
    uint32_t asConstant = 0;
    const core::Variable *field = nullptr;
    /// The offset at which that field's count ends.
    SignedBits fieldEnd = 0;
  };
  /// One pointer parameter of a call that is under way.
  struct Argument {
    const core::Variable *parameter;
    /// With a tag of its own.
    eval::Pointer pointer;
    /// In bytes, where the extent was inferred from the uses.
    std::optional<SignedBits> limit;
    /// How many bytes the call has touched through it, or has relied on.
    SignedBits needed = 0;
    /// For a restrict parameter, what has been done to each byte.
    std::vector<uint8_t> history;
  };
  struct Activation {
    const core::Function *function;
    uint32_t firstSerial;
    std::vector<Argument> arguments;
  };

  uint32_t addTag(uint32_t parent);
  bool isLocal(const core::Variable &variable) const;
  bool isBasedOn(uint32_t tag, uint32_t base) const;
  void checkConst(const eval::Access &access, const eval::Allocation &allocation);
  void checkEffects(const Activation &call, const eval::Access &access,
                    const eval::Allocation &allocation);
  void checkRestrict(const Activation &call, Argument &argument, const eval::Access &access);
  void checkUse(const Activation &call, const Argument &argument, const eval::Access &access);
  SignedBits strideOf(const core::Variable &variable);
  std::optional<SignedBits> bytesIn(const core::Variable &variable);
  void checkReach(const core::Variable &variable, const eval::Value &value);
  void checkRoom(const core::Variable &variable, eval::Pointer start, SignedBits size);
  void noteRequired(const core::Expr &formula);
  void notePassed(Range range);
  void report(const char *kind, Range range, std::string message);

  llvm::DenseSet<const core::Variable *> globals_;
  std::vector<Provenance> tags_{1};
  std::vector<Activation> calls_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, bool> passed_;
};

} // namespace kc::differential
