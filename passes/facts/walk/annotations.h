// What the analysis writes down at single statements: `oldCount` of a Reallocate, the offsets
// that may be of null and, on request, the extents of locals, the bounds to check at run time, and
// the state of each mentioned buffer.
#pragma once

#include "passes/facts/walk/walk.h"

namespace kc::facts {

class Annotations {
public:
  explicit Annotations(Walk &walk) : walk_(walk), options_(walk.tables.options) {}
  void beginWalk();

  void noteDeclaration(core::LocalId id, const Value &pointer);
  void noteMention(Range range, const core::Type &type, const Value &pointer) {
    if (options_.references)
      recordState(range, type, pointer);
  }
  /// An access of `count` elements, `index` elements after the pointer.
  void noteAccess(const core::Expr *operand, const Value &pointer, Term index, Term count) {
    if (options_.accessBounds && walk_.mustStayInWindow(pointer))
      recordBound(operand, pointer, index, count);
  }
  /// The callee is certain to need so many bytes.
  void noteArgument(const core::Expr *operand, const Value &pointer, Term bytes) {
    if (options_.accessBounds && walk_.mustStayInWindow(pointer))
      recordArgumentBound(operand, pointer, bytes);
  }
  void noteCall(const core::Expr &call, llvm::ArrayRef<Value> arguments) {
    if (options_.localExtents && !walk_.tables.unknownCallers[call.function->id])
      recordCounts(call, arguments);
  }
  void noteReallocation(core::Reallocate &statement, const Value &pointer);
  /// `arithmetic` moves the pointer by `index` elements.
  void noteOffset(const core::Expr *arithmetic, const Value &pointer, Term index);
  /// What is now done through the pointer would be a fault if it were null.
  void noteNotNull(const Value &pointer);
  /// An argument, a result, or a value that is stored.
  void notePassed(const core::Expr *operand, const Value &value) {
    if (operand->type->isPointer() && walk_.flow.isNotNull(value))
      notNull_.push_back(operand);
  }
  /// Code that the analysis cannot see may free what has been exposed.
  void noteUnknownFree() { unknownFreeSeen_ = true; }

  void finish(FunctionFacts &facts);

private:
  /// Which of the two holds depends on what is assigned to the local later.
  struct Candidates {
    core::LocalId local;
    const Window *window;
    std::optional<core::Extent> count, bounds;
  };
  void recordState(Range range, const core::Type &type, const Value &pointer);
  BufferState::Life lifeOf(const Source &source);
  void recordCounts(const core::Expr &call, llvm::ArrayRef<Value> arguments);
  void recordArgumentBound(const core::Expr *operand, const Value &pointer, Term bytes);
  void recordBound(const core::Expr *operand, const Value &pointer, Term index, Term count);

  Walk &walk_;
  const FactsOptions &options_;
  std::vector<Candidates> locals_;
  std::vector<AccessBound> bounds_;
  struct Offset {
    const core::Expr *arithmetic;
    const Source *object;
    /// Flow::decisions there.
    uint32_t decisions;
  };
  std::vector<Offset> offsets_;
  std::vector<const core::Expr *> notNull_;
  std::vector<PassedCount> counts_;
  std::vector<BufferState> buffers_;
  bool unknownFreeSeen_ = false;
};

/// An extent that rests on the window, in the arena.
const core::Extent *keepExtent(Arena &arena, std::optional<core::Extent> extent,
                               const Window &window);

} // namespace kc::facts
