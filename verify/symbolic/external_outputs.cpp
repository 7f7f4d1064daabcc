// What an external sets. A `modifies` clause only permits a write, and `fresh` only gives room. So
// an element counts as set only where an `ensures` says what it holds, whatever that is.
#include "ast/core/walk.h"
#include "verify/symbolic/executor.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

/// The loads of one part of a formula that has no connective at its top.
struct Executor::Description {
  /// A load under a further condition or quantifier does not count.
  size_t facts;
  unsigned quantifiers;
  Writes writes = {};
  /// It speaks of what an output held before, so the new value may be as unset as that.
  bool readsOldOutput = false;
};

/// In the frame of a callee's contract. Before the call, the result is unknown.
Executor::Writes Executor::describedMemory(const Interface &interface) {
  Writes described;
  if (frame_->function->hasBody() || plan_.isBuiltIn(frame_->function->range))
    return described;
  const llvm::SaveAndRestore inFormula(reading_, asFormula());
  reading_.onEntry = &interface.pointers;
  for (const Clause &clause : frame_->function->contract.postconditions)
    llvm::append_range(described, describedBy(*clause.expr));
  return described;
}

Executor::Writes Executor::describedBy(const Expr &formula) {
  spend();
  const auto operand = [&](size_t i) -> const Expr & { return *formula.operand(i); };
  const auto valueOf = [&](size_t i) { return evaluateAt(0, operand(i))[0]; };
  if (formula.isBinary(Operator::And)) {
    Writes both = describedBy(operand(0));
    llvm::append_range(both, describedBy(operand(1)));
    return both;
  }
  if (formula.isBinary(Operator::Implies))
    return describedByEither(valueOf(0), describedBy(operand(1)), nullptr, {});
  if (formula.isBinary(Operator::Or)) {
    const Term left = valueOf(0);
    const Term right = valueOf(1);
    const Writes first = describedBy(operand(0));
    return describedByEither(terms_.negation(right), first, terms_.negation(left),
                             describedBy(operand(1)));
  }
  switch (formula.kind) {
  case ExprKind::Conditional: {
    const Term condition = valueOf(0);
    const Writes first = describedBy(operand(1));
    return describedByEither(condition, first, terms_.negation(condition), describedBy(operand(2)));
  }
  case ExprKind::Bind: return loadsOf([&] { bind(formula); }) ? describedBy(operand(1)) : Writes();
  case ExprKind::Forall: return describedByAll(formula);
  default: break;
  }
  if (formula.kind != ExprKind::Call || formula.function->kind != FunctionKind::Spec ||
      plan_[*formula.function].isRecursive)
    return describedByAtom(formula);
  Frame frame{};
  if (!loadsOf([&] { frame = frameForSpec(formula); }))
    return {};
  const llvm::SaveAndRestore inSpec(frame_, &frame);
  return describedBy(*formula.function->body.back()->as<Return>().value);
}

/// One of two formulas holds. Each is known to hold under its condition.
Executor::Writes Executor::describedByEither(Term isFirst, const Writes &first, Term isSecond,
                                             const Writes &second) {
  Writes described;
  const auto add = [&](Term condition, const Writes &writes, const Writes &others) {
    for (Initialisation::Write write : writes) {
      if (!llvm::is_contained(others, write))
        write.condition = terms_.all({write.condition, condition});
      described.push_back(write);
    }
  };
  add(isFirst, first, second);
  add(isSecond, second, first);
  return described;
}

/// Keeps the loads that move by a constant step with the variable, in every instance.
Executor::Writes Executor::describedByAll(const Expr &forall) {
  Writes described;
  if (reading_.quantifiers == Terms::quantifierDepth)
    return described;
  const Term from = evaluateAt(0, *forall.operand(0))[0];
  const Term to = evaluateAt(0, *forall.operand(1))[0];
  const Term variable = terms_.boundVariable(reading_.quantifiers);
  const llvm::SaveAndRestore depth(reading_.quantifiers, reading_.quantifiers + 1);
  const llvm::SaveAndRestore constants(reading_.outerConstants, outerConstants());
  const Hypothesis scope(path_, terms_.between(from, variable, to));
  frame_->locals[indexOf(forall.local)] = {single(variable)};
  const auto varies = [&](Term term) {
    return (term->freeVariables & variable->freeVariables) != 0;
  };
  for (const Initialisation::Write &write : describedBy(*forall.operand(2))) {
    const auto &[block, begin, end] = write.region;
    const Number step = Linear(begin).coefficientOf(variable);
    const Term base = terms_.subtract(begin, terms_.scale(variable, step));
    const Term width = terms_.subtract(end, begin);
    if (step <= 0 || write.stride ||
        llvm::any_of(TermList{write.condition, block, base, width}, varies))
      continue;
    const Region all{block, terms_.add(base, terms_.scale(from, step)),
                     terms_.add(base, terms_.scale(to, step))};
    described.push_back(
        width->is(step) ? Initialisation::Write{write.condition, all}
                        : Initialisation::Write{write.condition, all, terms_.number(step), width});
  }
  return described;
}

Executor::Writes Executor::describedByAtom(const Expr &atom) {
  const auto isCompound = [](const Expr &node) {
    return node.kind == ExprKind::Forall || node.kind == ExprKind::Exists ||
           (node.kind == ExprKind::Binary && isShortCircuit(node.op));
  };
  if (anyNode(&atom, isCompound))
    return {};
  return loadsOf([&] { (void)evaluateAt(0, atom); }).value_or(Writes());
}

/// Nothing if the evaluation reads what an output held before the call.
std::optional<Executor::Writes> Executor::loadsOf(llvm::function_ref<void()> evaluation) {
  Description description{path_.mark().facts, reading_.quantifiers};
  const llvm::SaveAndRestore collecting(description_, &description);
  evaluation();
  return description.readsOldOutput ? std::nullopt : std::optional(std::move(description.writes));
}

void Executor::noteDescribed(const Region &region) {
  const auto isOutput = [&](const NamedPointer &named) {
    return named.isWritten && named.value.block == region.block;
  };
  if (reading_.present)
    description_->readsOldOutput |= !reading_.onEntry || llvm::any_of(*reading_.onEntry, isOutput);
  else if (path_.mark().facts == description_->facts && !reading_.isDefinition &&
           reading_.quantifiers == description_->quantifiers)
    description_->writes.push_back({terms_.boolean(true), region});
}

/// The locations that an external may be given unset through this pointer, since it only writes
/// them: those that its `modifies` clause counts and its `ensures` describes, at least in part.
std::vector<Region> Executor::outputsOf(const Interface &interface, const NamedPointer &named,
                                        const Writes &described) {
  std::vector<Region> outputs;
  for (const auto &counted : interface.countedWrites) {
    const auto touches = [&](const Initialisation::Write &write) {
      return write.region.block == counted.second.block &&
             !path_.refutes(memories_.overlap(write.region, counted.second));
    };
    if (!frame_->function->hasBody() && &interface.pointers[counted.first] == &named &&
        (plan_.isBuiltIn(frame_->function->range) || llvm::any_of(described, touches)))
      outputs.push_back(counted.second);
  }
  return outputs;
}

/// After the call, in the frame of its contract. The prelude writes all that it lists.
void Executor::setExternalOutputs(const Interface &interface, const NamedPointers &onExit) {
  const Function &callee = *frame_->function;
  if (plan_.isBuiltIn(callee.range)) {
    for (const NamedPointer &named : interface.pointers)
      for (const Region &output : outputsOf(interface, named, {}))
        initialisation_.set(output);
    return;
  }
  TermList unsetBlocks;
  for (const FreshPointer &fresh : callee.contract.normal->onExit.fresh) {
    const Location made = location(*fresh.pointer);
    // What C code keeps in a type of its own is its own business.
    const Type &element = *fresh.pointer->type->element;
    if (callee.hasBody() || made.isVague ||
        (element.kind != TypeKind::Any && !shapes_.layout().isKnown(element)))
      continue;
    const Term isNew = blocks_.isNewer(made.region.block, frame_->entry.blocks);
    initialisation_.addUnset(made.region, terms_.all({path_.branchesSince({}), isNew}));
    unsetBlocks.push_back(made.region.block);
  }
  if (!initialisation_.hasUnset())
    return;
  // Any other buffer that it gives is C code's own, and so is set, unless it is an argument.
  for (const NamedPointer &named : interface.pointers)
    unsetBlocks.push_back(named.value.block);
  for (const NamedPointer &named : onExit) {
    TermList isOther{terms_.boolean(!callee.hasBody() || !plan_[callee].allocatesUnset)};
    for (const Term block : unsetBlocks)
      isOther.push_back(terms_.differ(named.value.block, block));
    initialisation_.set({terms_.all(isOther), reachOf(named)});
  }
  for (const Initialisation::Write &write : describedMemory(interface))
    initialisation_.set(write);
}

} // namespace kc::verify
