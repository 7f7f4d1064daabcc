#include "passes/facts/passed_extents.h"

#include "ast/core/builder.h"
#include "ast/core/walk.h"

#include <llvm/ADT/DenseMap.h>

#include <bit>

namespace kc::facts {

using namespace core;

namespace {

/// What all the calls so far pass with one pointer parameter.
struct Agreement {
  /// 0 if they differ.
  int64_t constant;
  /// The integer parameters that equal the count.
  uint64_t parameters;
  Range call;
};

bool isParameterIn(Term term, uint64_t parameters) {
  const Atom *atom = term.asAtom();
  const EntryPlace *place = atom ? atom->place : nullptr;
  return place && !place->holder && indexOf(place->parameter) < 64 &&
         (parameters >> indexOf(place->parameter) & 1) != 0;
}

class CountInheritance {
public:
  CountInheritance(ProgramFacts &tables, Arena &arena) : builder_(tables.program.types, arena) {}

  void passDown(const FunctionFacts &caller) {
    for (const PassedCount &passed : caller.passedCounts) {
      const Agreement one = agreementOf(*caller.function, passed);
      Agreement &all =
          agreements_.try_emplace(&(*passed.call->function)[passed.parameter], one).first->second;
      all.parameters &= one.parameters;
      all.constant = all.constant == one.constant ? one.constant : 0;
    }
  }

  /// Once all its callers have passed theirs down.
  void give(Function &function) {
    for (Variable &parameter : function.parameters()) {
      const Agreement all = agreements_.lookup(&parameter);
      if ((parameter.extent && parameter.extent->basis != Extent::Basis::Uses) ||
          (all.parameters == 0 && all.constant <= 0))
        continue;
      const Type *formula = builder_.types.scalar(Scalar::Int);
      const LocalId first{static_cast<uint32_t>(std::countr_zero(all.parameters))};
      Extent extent;
      extent.kind = parameter.type->element->kind == TypeKind::Any ? Extent::Kind::ByteCount
                                                                   : Extent::Kind::Count;
      extent.basis = Extent::Basis::Allocation;
      extent.size = all.parameters != 0
                        ? builder_.cast(builder_.local(function, first, {}), formula, {})
                        : builder_.integer(formula, all.constant, {});
      extent.reason = all.call;
      parameter.extent = builder_.arena.make<Extent>(extent);
    }
  }

  void forget(const Function &function) {
    for (const Variable &parameter : function.parameters())
      agreements_[&parameter] = {};
  }

private:
  Agreement agreementOf(const Function &caller, const PassedCount &passed) const {
    const Agreement own =
        passed.forwarded ? agreements_.lookup(&caller[*passed.forwarded]) : Agreement{};
    const Term count = own.constant > 0 ? own.constant : passed.count;
    Agreement one{count.isConstant() ? count.constant() : 0, 0, passed.call->range};
    for (size_t i = 0; i < std::min<size_t>(passed.arguments.size(), 64); ++i)
      if (passed.arguments[i].sameAs(count) || isParameterIn(passed.arguments[i], own.parameters))
        one.parameters |= uint64_t{1} << i;
    return one;
  }

  Builder builder_;
  llvm::DenseMap<const Variable *, Agreement> agreements_;
};

} // namespace

void inheritExtents(ProgramFacts &tables, const CallGraph &graph, Arena &arena) {
  CountInheritance inheritance(tables, arena);
  for (const CallGraph::Component &component : llvm::reverse(graph.components())) {
    // In a cycle, not all calls are seen before their callee.
    for (const uint32_t id : component.functions)
      if (component.isRecursive)
        inheritance.forget(*tables.program.functions[id]);
    for (const uint32_t id : component.functions) {
      inheritance.give(*tables.program.functions[id]);
      inheritance.passDown(tables.functions[id]);
    }
  }
}

void boundLocalsByParameters(ProgramFacts &tables, Arena &arena) {
  Builder builder(tables.program.types, arena);
  for (const auto &function : tables.program.functions)
    for (const LocalFacts &facts : tables.functions[function->id].locals) {
      Variable &local = (*function)[facts.local];
      const Source *source = facts.value.definite();
      if (function->isParameter(facts.local) || local.extent || !local.type->isPointer() ||
          !source || !source->isPointerParameter() || source->element != local.type->element)
        continue;
      const Extent *whole = (*function)[source->parameter].extent;
      // A size that reads memory holds only at entry.
      if (!whole || whole->kind != Extent::Kind::Count ||
          anyNode(whole->size, [](const Expr &node) { return node.kind == ExprKind::Index; }))
        continue;
      Extent extent = *whole;
      extent.mayBeNull = true;
      if (!facts.value.number.is(0)) {
        extent.kind = Extent::Kind::Bounds;
        extent.base = builder.local(*function, source->parameter, {});
      }
      local.extent = arena.make<Extent>(extent);
    }
}

} // namespace kc::facts
