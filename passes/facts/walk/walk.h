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

struct Walk {
  Walk(ProgramFacts &tables, Arena &arena)
      : tables(tables), layouts(tables.layouts), arena(arena), builder(tables.program.types, arena),
        algebra(arena), prover(algebra, arena), pointsTo(tables.program, layouts, arena),
        memory(layouts, algebra, pointsTo, arena), flow(algebra, prover, pointsTo, memory, arena) {}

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
  /// The bytes from the pointer to the end of its window.
  Term remaining(const Value &pointer) {
    return pointer.window ? algebra.subtract(pointer.window->span.end, pointer.number) : Term();
  }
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
