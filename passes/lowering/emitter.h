// Collects the statements of one function, and keeps evaluation left to right as it does.
//
// An expression that has been lowered but not yet used is *held*. A statement that is emitted
// meanwhile runs before the expression would, so every held value that it could change is first
// saved in a temporary.
#pragma once

#include "ast/core/builder.h"

namespace kc::lowering {

class Emitter {
public:
  struct Built {
    core::Block block;
    /// Control never reaches its end.
    bool jumps = false;
  };

  /// Holds the expressions in the given slots, until it ends.
  class Hold {
  public:
    explicit Hold(Emitter &emitter) : emitter_(emitter), before_(emitter.held_.size()) {}
    Hold(const Hold &) = delete;
    ~Hold() {
      emitter_.held_.truncate(before_);
      emitter_.saved_ = std::min(emitter_.saved_, before_);
    }
    void operator()(core::Expr *&slot) {
      if (slot && slot->kind != core::ExprKind::Integer)
        emitter_.held_.push_back(&slot);
    }

  private:
    Emitter &emitter_;
    size_t before_;
  };

  Emitter(core::Function &function, core::Builder &builder,
          std::vector<core::Global *> &addressedGlobals)
      : function_(function), builder_(builder), addressedGlobals_(addressedGlobals) {}

  template <typename Statement>
  void emit(const Statement &statement, bool jumps = false) {
    emit(static_cast<core::Stmt *>(builder_.stmt(statement)), jumps);
  }
  /// Statements after a jump are dropped.
  void emit(core::Stmt *statement, bool jumps = false);
  void splice(Built built);
  /// The last statement of the open block; null if there is none.
  core::Stmt **last() { return statements_.size() > blockStart_ ? &statements_.back() : nullptr; }
  void noteJump() { jumped_ = true; }

  /// Collects what `body` emits in a block of its own. Values held outside it are saved when the
  /// statement that contains the block is emitted.
  template <typename Body>
  Built nested(Body &&body) {
    const size_t start = std::exchange(blockStart_, statements_.size());
    const size_t saved = std::exchange(saved_, held_.size());
    const bool jumped = std::exchange(jumped_, false);
    body();
    const Built built = {
        builder_.block(llvm::ArrayRef<core::Stmt *>(statements_).drop_front(blockStart_)), jumped_};
    statements_.truncate(blockStart_);
    blockStart_ = start;
    saved_ = saved;
    jumped_ = jumped;
    return built;
  }

  /// Lowers operands in order, each holding while the later ones are lowered.
  template <typename Lower>
  void inOrder(llvm::MutableArrayRef<core::Expr *> slots, Lower &&lower) {
    Hold hold(*this);
    for (size_t i = 0; i < slots.size(); ++i)
      hold(slots[i] = lower(i));
  }

  core::LocalId addTemporary(const core::Type *type, Range range, bool isMutable = false) {
    return function_.addLocal({.type = type, .range = range, .isMutable = isMutable});
  }
  core::Expr *read(core::LocalId local, Range range) {
    return builder_.local(function_, local, range);
  }
  /// Whether it is a literal, a preprocessor condition, or a local that no statement can change.
  bool isStable(const core::Expr *value) const;
  /// A stable expression for the value that `value` has now; for an array, a copy.
  core::Expr *stabilise(core::Expr *value);
  core::Expr *copyToTemporary(core::Expr *value);

  // These also take arrays, which C copies only element by element.
  void declare(core::LocalId local, core::Expr *value, Range range);
  void assign(core::Expr *place, core::Expr *value, Range range);
  /// A pointer to the elements of an array, which is first stored if it is not in memory.
  core::Expr *decay(core::Expr *array);
  /// The elements that a pointer reaches, as an array value.
  core::Expr *readElements(core::Expr *pointer, const core::Type *array);

  /// Marks the variable that holds the place, storing the value first if there is none.
  core::Expr *giveAddress(core::Expr *place);
  /// Counts the stack buffers and addressed locals so far; a `scope` with none is not needed.
  unsigned frameObjects = 0;

private:
  void saveHeld();

  core::Function &function_;
  core::Builder &builder_;
  std::vector<core::Global *> &addressedGlobals_;
  llvm::SmallVector<core::Stmt *, 32> statements_;
  size_t blockStart_ = 0;
  bool jumped_ = false;
  llvm::SmallVector<core::Expr **, 16> held_;
  /// The held values before this need no saving in the open block.
  size_t saved_ = 0;
};

/// An array's elements can be written even where the variable that holds it is not `mutable`.
/// True where the type is too large to tell.
bool holdsArray(const core::Type *type);
bool isArrayLiteral(const core::Expr *value);
/// The preprocessor condition that a value is or begins with, unless it is too large to copy.
const core::Expr *repeatableCondition(const core::Expr &value);
/// Whether it has a call, or arithmetic on `cint`, which may abort.
bool hasEffect(const core::Expr *value);

} // namespace kc::lowering
