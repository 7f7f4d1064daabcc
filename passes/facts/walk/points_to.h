// The sources of one function, and where their pointers may get to. All of it only grows, and it
// is kept when the function is walked again.
//
// The rule that makes Unknown sound: a pointer is replaced by an Unknown one only after its source
// has been exposed, and an exposed source may overlap Unknown.
#pragma once

#include "passes/facts/model/layout.h"
#include "passes/facts/model/value.h"

#include <llvm/ADT/DenseMap.h>

namespace kc::facts {

class PointsTo {
public:
  PointsTo(const core::Program &program, const Layouts &layouts, Arena &arena)
      : program_(program), layouts_(layouts), arena_(arena) {}
  void beginFunction();

  llvm::ArrayRef<Source *> all() const { return all_; }
  llvm::ArrayRef<Source *> ways() const { return ways_; }
  llvm::ArrayRef<Source *> globals() const { return globals_; }
  Sources storedInArguments() const { return storedInArguments_; }

  Source &unknown() { return *ways_[0]; }
  /// Unknown memory that nothing writes.
  Source &constants();
  /// A new Value::identity.
  Source &identity(Range range, bool isNullable);
  Source &parameter(const core::Function &function, core::LocalId id);
  Source &global(const core::Global &global);
  /// Whether global() would give a way. Past a limit, Unknown stands for globals in the summary.
  bool hasWayFor(const core::Global &global) const;
  /// The memory that `site` makes. A call tells its several results apart by `key`.
  Source &own(const void *site, uint32_t key, Origin::Kind kind, const core::Type *element,
              Range range);
  /// The pointer that an argument holds at entry; with Source::anywhere, all of them.
  Source &loaded(Source &parent, int64_t position, const core::Type *type);
  /// Of one value of the type.
  Window *windowOf(const core::Type &type, Window::Basis basis, Range range);

  Sources unite(Sources a, Sources b);
  /// Of every pointer in the value.
  Sources sourcesIn(const Value &value);
  /// What holds of both.
  Value join(const Value &a, const Value &b);
  Value unknownValue(const core::Type &type);

  /// What a pointer that lies at `position` in the source may point to.
  Sources read(Source &source, int64_t position, const core::Type *type);
  void write(Source &source, Sources stored);
  void expose(Sources sources, Exposure exposure);
  /// The pointers in these sources are also accessed as something else.
  void pun(Sources sources);
  /// A trusted `valid` may let the function use more of these arguments than its contract asks for.
  void extend(Sources sources);

  /// Between these two, growth of something that was read makes the walk unsettled, since the
  /// next iteration of the loop would have seen it.
  void enterLoop();
  void leaveLoop() { --loopDepth_; }
  bool isInLoop() const { return loopDepth_ != 0; }
  void noteReliance(const Source &source);
  /// Before the free is marked in the source's use.
  void noteFree(const Source &source);
  /// Some memory that existed before the call is punned. Any argument may overlap it, so a write of
  /// bytes may change the pointers in any.
  bool hasPunnedWay() const { return hasPunnedWay_; }

  bool unsettled = false;
  /// The last resort: every stored pointer is exposed, so that nothing can grow.
  bool isLastResort = false;

private:
  Source &add(Origin::Kind kind, const core::Type *element, Range range, bool isWay);
  void applyType(Source &source, const core::Type &pointer);
  Window *joinWindows(Window *a, Window *b);
  void grow(Sources &set, Sources more, uint32_t readInLoop);

  const core::Program &program_;
  const Layouts &layouts_;
  Arena &arena_;
  std::vector<Source *> all_, ways_, globals_, loaded_;
  Source *constants_ = nullptr;
  llvm::DenseMap<std::pair<const void *, uint32_t>, Source *> bySite_;
  std::vector<Source *> parameters_;
  Sources storedInArguments_;

  /// Outermost loops are numbered from 1. By source, the last one that read it.
  std::vector<uint32_t> readInLoop_;
  uint32_t argumentsReadInLoop_ = 0;
  uint32_t outermostLoop_ = 0;
  uint32_t loopDepth_ = 0;
  bool hasPunnedWay_ = false;
};

} // namespace kc::facts
