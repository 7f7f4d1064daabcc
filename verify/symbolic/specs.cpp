// Specs. One that does not recurse is expanded. One that does is a function of its arguments for
// each state of memory, with a definition that the prover unfolds, but only where that cannot be
// contradictory: where some measure falls, or where it is a Boolean that calls itself only
// positively, under no negation.
#include "verify/symbolic/executor.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

/// The evaluation of a recursive spec's body, in which its calls of itself go to `recur`.
struct Executor::Recursion {
  const Function &spec;
  llvm::function_ref<Term(llvm::ArrayRef<Term> leaves)> recur;
  /// Reading::present, at the start.
  const Memory *present;
};

Frame Executor::frameForSpec(const Expr &call) {
  llvm::SmallVector<Value, 4> arguments;
  for (const Expr *argument : call.operands())
    arguments.push_back(evaluateAt(0, *argument));
  return frameFor(*call.function, arguments);
}

Value Executor::evaluateSpec(Frame &&frame) {
  spend();
  const llvm::SaveAndRestore inSpec(frame_, &frame);
  const Expr *body = frame.function->body.back()->as<Return>().value;
  return body ? evaluate(*body) : Value();
}

Term Executor::evaluateSpec(const Function &spec, llvm::ArrayRef<Term> leaves,
                            Recursion &recursion) {
  llvm::SmallVector<Value, 4> arguments;
  for (const Variable &parameter : spec.parameters()) {
    TermList argument;
    for (const Leaf &leaf : shapes_.of(*parameter.type).leaves) {
      argument.push_back(leaf.kind.type->is(Scalar::Bool) ? terms_.isPositive(leaves.front())
                                                          : leaves.front());
      leaves = leaves.drop_front();
    }
    arguments.push_back(shapes_.keep(argument));
  }
  const llvm::SaveAndRestore inside(recursion_, &recursion);
  const llvm::SaveAndRestore inDefinition(reading_, Reading{.isFormula = true,
                                                            .polarity = 1,
                                                            .present = reading_.present,
                                                            .isDefinition = true,
                                                            .before = reading_.before,
                                                            .quantifiers = reading_.quantifiers,
                                                            .outerConstants = outerConstants()});
  return evaluateSpec(frameFor(spec, arguments))[0];
}

Value Executor::callSpec(const Expr &expr) {
  const Function &spec = *expr.function;
  Frame frame = frameForSpec(expr);
  if (!plan_[spec].isRecursive)
    return evaluateSpec(std::move(frame));
  const auto refuse = [&](std::string_view why) {
    return GiveUp{fmt::format("the recursive spec `{}` {}", spec.name.name.view(), why)};
  };
  if (expr.type->kind != TypeKind::Scalar)
    throw refuse("must give a number or a Boolean");
  TermList leaves;
  // The definition bounds a pointer's extent, which for a trusted formula must be its real end.
  bool mayOutgrow = false;
  for (const auto &[parameter, argument] : llvm::zip(spec.parameters(), frame.arguments)) {
    mayOutgrow |= reading_.isTrusted && parameter.type->isPointer() &&
                  parameter.type->pointer != PointerKind::Reference && !argument[0]->is(0) &&
                  realEnd(argument[0], argument[2]) != argument[2];
    if (holdsVaryingArray(argument, *parameter.type))
      throw refuse("is given an array that is copied inside a quantifier or a recursive spec; pass "
                   "a pointer to the original");
    for (const Term leaf : argument)
      leaves.push_back(asInteger(leaf));
  }
  if (!recursion_ || plan_[recursion_->spec].component != plan_[spec].component) {
    const Term applied = applyRecursive(spec, leaves);
    if (plan_[spec].describesPointers && (reading_.polarity != 1 || mayOutgrow))
      return single(applied->isBoolean ? unreliable(applied, leaves)
                                       : throw refuse("uses `valid`, but is not a Boolean"));
    return single(applied);
  }
  if (reading_.present != recursion_->present)
    throw refuse("calls itself inside `old`");
  if (&recursion_->spec != &spec)
    throw refuse("is one of several that call each other, and none of them lies on every cycle");
  return single(recursion_->recur(leaves));
}

/// Not one unknown value, which under a quantifier would be the same for all its instances.
Term Executor::anyResult(const Function &spec, llvm::ArrayRef<Term> leaves) {
  return terms_.apply(memories_.declare({spec.result().type}, {}), leaves);
}

const Executor::SpecShape &Executor::shapeOf(const Function &spec) {
  if (const auto found = specShapes_.find(&spec); found != specShapes_.end())
    return found->second;

  SpecShape shape{.isMonotone = spec.result().type->is(Scalar::Bool)};
  TermList counters;
  for (const Variable &parameter : spec.parameters())
    for (const Leaf &leaf : shapes_.of(*parameter.type).leaves) {
      const Type &type = *leaf.kind.type;
      const Interval range = type.kind == TypeKind::Scalar ? Interval::of(type.scalar) : Interval{};
      if (leaf.kind.part != LeafKind::Part::End || plan_[spec].describesPointers)
        shape.arguments.push_back(shape.parameters.size());
      shape.parameters.push_back(terms_.apply(terms_.declare(Unknown::Role::Hidden, range)));
      shape.isBlock.push_back(leaf.kind.isBlock());
      if (type.isInteger())
        counters.push_back(shape.parameters.back());
    }
  shape.trends.resize(shape.parameters.size(), Trend::Same);
  TermList measures = counters;
  for (const Term a : counters)
    for (const Term b : counters)
      measures.push_back(terms_.subtract(a == b ? terms_.number(endOfAddresses()) : a, b));

  const auto observe = [&](llvm::ArrayRef<Term> leaves) {
    Terms::Substitution next;
    for (const auto &[before, after, trend] : llvm::zip(shape.parameters, leaves, shape.trends)) {
      next[before] = after;
      if (before == after)
        continue;
      const bool falls = (trend == Trend::Same || trend == Trend::Falls) &&
                         path_.proves(terms_.atMost(after, before));
      const bool rises = (trend == Trend::Same || trend == Trend::Rises) &&
                         path_.proves(terms_.atMost(before, after));
      trend = falls ? Trend::Falls : rises ? Trend::Rises : Trend::Varies;
    }
    const auto descends = [&](Term measure) {
      return terms_.implies(terms_.isNatural(measure),
                            terms_.less(terms_.substitute(measure, next), measure));
    };
    const bool isEasy =
        llvm::any_of(measures, [&](Term measure) { return path_.proves(descends(measure)); });
    llvm::erase_if(measures, [&](Term measure) {
      return !(isEasy ? path_.proves(descends(measure)) : establishes(descends(measure)));
    });
    shape.isMonotone &= reading_.polarity == 1;
    return anyResult(spec, leaves);
  };
  // What is found must hold in every state, so it is found in one of which nothing is known.
  const llvm::SaveAndRestore anywhere(path_, Path(terms_));
  const llvm::SaveAndRestore anyMemory(memory_, memories_.arbitrary());
  const Moment anyEntry{memories_.arbitrary(), reading_.before->blocks};
  const llvm::SaveAndRestore sinceAnyEntry(reading_.before, &anyEntry);
  const llvm::SaveAndRestore unobserved(youngestRead_, static_cast<const Memory **>(nullptr));
  Recursion recursion{spec, observe, reading_.present};
  evaluateSpec(spec, shape.parameters, recursion);
  shape.anyFunction = &memories_.declare({spec.result().type}, {});
  shape.tag = terms_.apply(terms_.declare(Unknown::Role::Hidden, {}));
  shape.measure = measures.empty() ? nullptr : measures.front();
  return specShapes_[&spec] = std::move(shape);
}

void Executor::noteRead(const Memory *memory) {
  if (youngestRead_ && memory->birth > (*youngestRead_)->birth)
    *youngestRead_ = memory;
}

/// The oldest memory in which the application has the same value: no later change touches what the
/// spec reads at any arguments that its recursion can reach.
const Memory *Executor::memoryUnder(const Function &spec, llvm::ArrayRef<Term> leaves) {
  const SpecShape &shape = shapeOf(spec);
  if (plan_[spec].looksBack)
    return memory_;
  const Hypothesis scope(path_);
  TermList reached;
  for (const auto &[leaf, parameter, trend] : llvm::zip(leaves, shape.parameters, shape.trends)) {
    reached.push_back(trend == Trend::Same
                          ? leaf
                          : terms_.apply(terms_.declare(Unknown::Role::Hidden, parameter->range)));
    if (trend == Trend::Falls || trend == Trend::Rises)
      path_.assume(trend == Trend::Falls ? terms_.atMost(reached.back(), leaf)
                                         : terms_.atMost(leaf, reached.back()));
  }
  const Memory *youngest = memories_.initial();
  const llvm::SaveAndRestore observed(youngestRead_, &youngest);
  const auto recur = [&](llvm::ArrayRef<Term> next) { return anyResult(spec, next); };
  Recursion recursion{spec, recur, reading_.present};
  evaluateSpec(spec, reached, recursion);
  return youngest;
}

TermList Executor::argumentsOf(const Function &spec, llvm::ArrayRef<Term> leaves) {
  TermList arguments;
  for (const size_t i : shapeOf(spec).arguments)
    arguments.push_back(leaves[i]);
  return arguments;
}

Term Executor::applyRecursive(const Function &spec, llvm::ArrayRef<Term> leaves) {
  const Memory *memory = memoryUnder(spec, leaves);
  noteRead(memory);
  // A table of constants is known only by its number, so the definition is made for that number.
  const SpecShape &shape = shapeOf(spec);
  TermList parameters = shape.parameters;
  for (size_t i = 0; i < leaves.size(); ++i)
    if (shape.trends[i] == Trend::Same && shape.isBlock[i] && memories_.isFixed(leaves[i]))
      parameters[i] = leaves[i];
  const uint32_t endings = plan_[spec].describesPointers ? blocks_.lastEnding(lifetimes()) : 0;
  const Unknown *&function =
      functions_[{&spec, memory, endings, plan_[spec].looksBack ? terms_.tick() : 0, parameters}];
  if (!function) {
    Unknown &made = memories_.declare({spec.result().type}, {});
    made.role = Unknown::Role::Defined;
    made.birth = plan_[spec].describesPointers ? made.birth : memory->birth;
    function = &made;
    const llvm::SaveAndRestore inMemory(memory_, memory);
    if (shape.measure || shape.isMonotone)
      define(made, spec, parameters);
  }
  return terms_.apply(*function, argumentsOf(spec, leaves));
}

void Executor::define(Unknown &function, const Function &spec, llvm::ArrayRef<Term> parameters) {
  const SpecShape &shape = shapeOf(spec);
  TermList conditions;
  const auto recur = [&](llvm::ArrayRef<Term> leaves) {
    const Term condition = terms_.all(path_.factsSince({}));
    conditions.push_back(condition->freeVariables == 0 ? condition : terms_.boolean(true));
    return terms_.apply(function, argumentsOf(spec, leaves));
  };
  const llvm::SaveAndRestore anywhere(path_, Path(terms_));
  const llvm::SaveAndRestore unobserved(youngestRead_, static_cast<const Memory **>(nullptr));
  Recursion recursion{spec, recur, reading_.present};
  const Term body = evaluateSpec(spec, parameters, recursion);
  const Term recurses = terms_.any(conditions);
  const Term guard = shape.measure ? terms_.implies(recurses, terms_.isNatural(shape.measure))
                                   : terms_.boolean(true);
  const auto recurAnyhow = [&](llvm::ArrayRef<Term> leaves) {
    TermList changing{shape.tag};
    for (const size_t i : shape.arguments)
      if (shape.trends[i] != Trend::Same)
        changing.push_back(leaves[i]);
    return terms_.apply(*shape.anyFunction, changing);
  };
  Recursion arbitrary{spec, recurAnyhow, reading_.present};
  Definition definition{.guard = guard,
                        .body = body,
                        .recurses = recurses,
                        .step = evaluateSpec(spec, parameters, arbitrary),
                        .tag = shape.tag};
  for (const size_t i : shape.arguments) {
    definition.parameters.push_back(shape.parameters[i]);
    definition.trends.push_back(shape.trends[i]);
  }
  function.definition = std::move(definition);
}

} // namespace kc::verify
