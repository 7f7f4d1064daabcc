// The state of one walk over one function, which all parts of the analysis share. A worker has one,
// and reuses its storage from function to function.
#pragma once

#include "ast/core/builder.h"
#include "passes/facts/walk/flow.h"

namespace kc::facts {

/// Which locals can be named at the current statement.
class Scopes {
public:
  void reset(const core::Function &function) {
    blockOf_.assign(function.locals.size(), undeclared);
    std::fill_n(blockOf_.begin(), function.parameterCount, outermost);
    isOpen_ = {false, true};
    current_ = outermost;
  }
  template <typename Body>
  void inBlock(Body &&body) {
    const uint32_t outer = std::exchange(current_, static_cast<uint32_t>(isOpen_.size()));
    isOpen_.push_back(true);
    body();
    isOpen_[std::exchange(current_, outer)] = false;
  }
  void declare(core::LocalId id) { blockOf_[indexOf(id)] = current_; }
  /// Sets Atom::name or Window::base. Some of those outlive the walk, and a walk that is repeated
  /// may have been wrong about what the local holds.
  void giveName(std::optional<core::LocalId> &name, core::LocalId id) {
    name = id;
    names_.push_back(&name);
  }
  void endWalk(bool isRepeated) {
    for (std::optional<core::LocalId> *name : names_)
      if (isRepeated)
        name->reset();
    names_.clear();
  }
  bool isVisible(std::optional<core::LocalId> id) const {
    return id && isOpen_[blockOf_[indexOf(*id)]];
  }

private:
  static constexpr uint32_t undeclared = 0;
  static constexpr uint32_t outermost = 1;
  std::vector<uint32_t> blockOf_;
  std::vector<uint8_t> isOpen_;
  std::vector<std::optional<core::LocalId> *> names_;
  uint32_t current_ = outermost;
};

/// Compares two pointers, neither of which is `null`.
inline bool relatesPointers(const core::Expr &node) {
  const auto isPointer = [](const core::Expr *operand) {
    return operand->type->isPointer() && operand->kind != core::ExprKind::Null;
  };
  return (node.kind == core::ExprKind::Binary || node.kind == core::ExprKind::Difference) &&
         llvm::all_of(node.operands(), isPointer);
}

struct Walk {
  Walk(ProgramFacts &tables, Arena &arena)
      : tables(tables), layouts(tables.layouts), arena(arena), builder(tables.program.types, arena),
        algebra(arena), prover(algebra, arena), pointsTo(tables.program, layouts, arena),
        memory(tables, algebra, pointsTo, arena), flow(algebra, prover, pointsTo, memory, arena) {}

  ProgramFacts &tables;
  const Layouts &layouts;
  Arena &arena;
  core::Builder builder;
  Algebra algebra;
  Prover prover;
  PointsTo pointsTo;
  Memory memory;
  Flow flow;
  Scopes scopes;
  core::Function *function = nullptr;
  /// A formula is being evaluated, which accesses nothing.
  bool inFormula = false;
  /// The conditions that the current statement is inside.
  unsigned openBranches = 0;
  /// In which calls the loops around it have an iteration.
  Certainty loopsRun = Certainty::Always;
  /// Some earlier statement is a `return`, `break`, `continue` or `abort`.
  bool mayHaveJumped = false;
  /// The contract, or the code so far, may have found two pointers to be in the same buffer.
  bool pointersMayBeEqual = false;

  Footprint &footprintOf(Source &way) {
    if (!way.footprint)
      way.footprint = arena.make<Footprint>();
    return *way.footprint;
  }
  /// In bytes.
  Term sizeOf(Term count, const core::Type &element) {
    return algebra.scale(count, layouts.sizeOf(element));
  }
  Value moved(Value pointer, Term bytes) {
    pointer.number = algebra.add(pointer.number, bytes);
    return pointer;
  }
  /// With a window of `size` bytes that starts at the pointer.
  Value narrowed(Value pointer, Term size, Window::Basis basis, Range range) {
    if (!pointer.number.known()) {
      const Span outer = limitOf(pointer) ? pointer.window->span : Span();
      pointer.number = algebra.opaque({}, outer.start, algebra.subtract(outer.end, size));
    }
    pointer.window = arena.make<Window>(
        Window{{pointer.number, algebra.add(pointer.number, size)}, basis, range});
    return pointer;
  }
  /// The bytes from the pointer to the end of its window.
  Term remaining(const Value &pointer) {
    return pointer.window ? algebra.subtract(pointer.window->span.end, pointer.number) : Term();
  }
  /// The window, if no access through the pointer leaves it. An allocation, an array and a `sub`
  /// have exact lengths, and a proof keeps a function inside the extents that it requires. A `ref`
  /// converts back to a `buf`, so its type limits only an external, of which nothing else is known.
  const Window *limitOf(const Value &pointer) const {
    const Window *window = pointer.window;
    const bool limits = window && !window->isLowerBound &&
                        (window->basis != Window::Basis::Reference || !function->hasBody());
    return limits ? window : nullptr;
  }
  /// Whether to leave the pointer's window is a fault. That includes a `ref` in a function that is
  /// proved by itself, since it can rely on no more than its interface.
  bool mustStayInWindow(const Value &pointer) const {
    const Window *window = pointer.window;
    return limitOf(pointer) || (window && !window->isLowerBound && isProvedAlone());
  }
  bool isProvedAlone() const {
    const core::Contract &contract = function->contract;
    return function->isExported() || !contract.preconditions.empty() ||
           !contract.postconditions.empty() || contract.modifiesClause;
  }
  /// Whether every call that gets to the loops around the current statement also runs it.
  bool isUnconditional() const { return openBranches == 0 && !mayHaveJumped; }
  /// A field of a record or variant value.
  Value fieldOf(const Value &value, uint32_t field, const core::Type &type) {
    if (value.parts && field - value.parts->firstField < value.parts->fields.size())
      return value.parts->fields[field - value.parts->firstField];
    return layouts.carriesPointers(type) ? blurred(value) : Value();
  }
  /// Any one of the pointers in a value.
  Value blurred(const Value &value) {
    Value some;
    some.sources = pointsTo.sourcesIn(value);
    some.mayBeNull = some.stale = true;
    some.vague = value.vague || some.sources.size() > 1;
    return some;
  }
};

} // namespace kc::facts
