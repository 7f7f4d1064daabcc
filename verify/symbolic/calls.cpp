// Calls: by contract, by running the body, and through pointers.
#include "verify/symbolic/executor.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

Value Executor::call(const Function &callee, llvm::ArrayRef<Value> arguments, Range site) {
  const Type &type = *callee.result().type;
  // The start-up function has its own proof, and `main` assumes nothing of what it leaves.
  if (path_.isImpossible() || plan_.isStartUp(callee))
    return zeroOf(type);
  if (!reading_.isFormula)
    return plan_[callee].isInlined ? runBody(callee, arguments, site)
                                   : callByContract(callee, arguments, site);
  if (const std::optional<Value> result = pureResult(callee, arguments))
    return *result;
  throw GiveUp{fmt::format(
      "a formula calls `{}`, whose result is not a function of its arguments; write a `spec`",
      callee.name.name.view())};
}

Value Executor::runBody(const Function &callee, llvm::ArrayRef<Value> arguments, Range site) {
  if (!reading_.isFormula && !llvm::is_contained(report_.inlined, &callee))
    report_.inlined.push_back(&callee);
  Junction returns{path_.mark(), false};
  Frame body = frameFor(callee, arguments);
  body.returns = &returns;
  const llvm::SaveAndRestore inBody(frame_, &body);
  calls_.emplace_back(&callee, site);
  inScope([&] {
    for (uint32_t i = 0; i < callee.parameterCount; ++i)
      declare(LocalId{i}, arguments[i]);
    execute(callee.body);
    if (callee.result().type->isUnit())
      arrive(returns);
  });
  calls_.pop_back();
  join(returns);
  return returns.value.empty() ? zeroOf(*callee.result().type) : returns.value;
}

/// What a formula means by a call of a function: its body where that is an expression in effect,
/// and otherwise some function of the arguments and of memory.
std::optional<Value> Executor::pureResult(const Function &callee, llvm::ArrayRef<Value> arguments) {
  if (!plan_[callee].isProcedural) {
    const Hypothesis scope(path_);
    const llvm::SaveAndRestore inFormula(reading_.isFormula, true);
    const llvm::SaveAndRestore inCode(reading_.isCalledCode, true);
    return runBody(callee, arguments, {});
  }
  const Type &type = *callee.result().type;
  const Effects &effects = callee.effects;
  const bool isPure = callee.hasBody() ? !effects.writes && !effects.external && !effects.allocates
                                       : callee.attributes.has(AttributeKind::Pure);
  if (!isPure || plan_[callee].readsAddresses || type.kind != TypeKind::Scalar)
    return std::nullopt;
  if (plan_.isBuiltIn(callee.range) && callee.name.name.view() == "strlen")
    for (const auto &[text, number] : strings_)
      if (number == arguments[0][0])
        return single(terms_.number(text.view().size()));
  TermList leaves;
  bool readsMemory = callee.hasBody() && effects.reads;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Shape &shape = shapes_.of(*callee.locals[i].type);
    if (holdsVaryingArray(arguments[i], *callee.locals[i].type))
      return std::nullopt;
    // The prelude's own types, such as byte strings, never change.
    readsMemory |= plan_.isBuiltIn(callee.range) && !callee.hasBody()
                       ? callee.locals[i].type->isPointer()
                       : shape.hasPointers;
    for (size_t j = 0; j < shape.leaves.size(); ++j)
      if (shape.leaves[j].kind.part != LeafKind::Part::End)
        leaves.push_back(asInteger(arguments[i][j]));
  }
  const Memory *memory = readsMemory ? memory_ : memories_.initial();
  noteRead(memory);
  const Unknown *&function = functions_[{&callee, memory, 0, 0, {}}];
  if (!function) {
    Unknown &made = memories_.declare({&type}, {});
    made.birth = memory->birth;
    function = &made;
  }
  return single(terms_.apply(*function, leaves));
}

Term Executor::asInteger(Term leaf) {
  return leaf->isBoolean ? terms_.choice(leaf, terms_.number(1), terms_.number(0)) : leaf;
}

Value Executor::callByContract(const Function &callee, llvm::ArrayRef<Value> arguments,
                               Range site) {
  if (!plan_[callee].isProved && !llvm::is_contained(report_.trusted, &callee))
    report_.trusted.push_back(&callee);
  Frame contract = frameFor(callee, arguments);
  const llvm::SaveAndRestore inContract(frame_, &contract);
  const Interface interface = interfaceOf();
  const std::string subject = fmt::format("this call of `{}`", callee.name.name.view());
  Claims claims = preconditions(interface);
  for (size_t i = 0; i < interface.freed.size(); ++i)
    claimFreeable(claims, interface.freed[i], subject, callee.contract.frees[i].range);
  // Callers would not know of it. Only a callback can hide so much behind a `modifies` clause.
  if (interface.mayFreeAnything && callee.contract.modifiesClause && !interface_.mayFreeAnything &&
      plan_[function_].isCalled && !plan_.isStartUp(function_))
    claims.push_back({DiagnosticKind::Modifies, terms_.boolean(false),
                      subject + " is given a callback that may write or free any memory",
                      *callee.contract.modifiesClause});
  checkWrite(site, std::move(claims), interface.footprint, subject);
  const Type &type = *callee.result().type;
  if (path_.isImpossible())
    return zeroOf(type);
  checkRecursion(callee, interface, site);
  checkCastInputs(callee, interface, site);
  const UnsetInputs unsetInputs = handOver(callee, interface, site);
  const CallSummary summary = summaryOf(callee, unsetInputs);
  for (const UnsetInput &input : summary.readsUnset ? unsetInputs : UnsetInputs()) {
    const NamedPointer &named = interface.pointers[input.pointer];
    checkSet(site, reachOf(named), fmt::format("{}, through `{}`,", subject, named.name));
  }

  hasForgotten_ = true;
  const uint32_t before = terms_.tick();
  std::optional<Value> result;
  if (plan_[callee].isUsedInFormulas || !callee.hasBody())
    result = pureResult(callee, arguments);
  if (interface.mayFreeAnything)
    record(site, "after this call, which may write or free anything, as it reaches C code with no "
                 "`modifies` clause");
  const BlockSet resultTargets = applyEffects(callee, interface, summary.leavesUnset);
  if (!result)
    result = memories_.anyValue(type, resultTargets);
  keepResultWritable(callee, arguments, *result);
  // Of a function with a body, nothing proves the attribute.
  if (!callee.hasBody() && callee.attributes.has(AttributeKind::NoReturn))
    abandonPath();
  if (!type.isUnit())
    record(site, "where this call gives", {{"result", *result, &type}});

  contract.locals[callee.parameterCount].value = *result;
  const llvm::SaveAndRestore inFormula(reading_, asFormula());
  NamedPointers onExit;
  reading_.onEntry = &interface.pointers;
  reading_.onExit = &onExit;
  reading_.describesAfter = before;
  reading_.isTrusted = !plan_[callee].isProved;
  addExtents(callee.contract.normal->onExit, onExit);
  assumeClauses(callee.contract.postconditions, summaryOf(callee, {}));
  setOutputs(interface, onExit, unsetInputs, summary);
  return *result;
}

/// An external with a `modifies` clause keeps no pointer, so it can give back only a constant that
/// it is given.
void Executor::keepResultWritable(const Function &callee, llvm::ArrayRef<Value> arguments,
                                  Value result) {
  const Type &type = *callee.result().type;
  if (!plan_.dropsConst() || callee.hasBody() || plan_[callee].followsPointers ||
      plan_.isBuiltIn(callee.range) || !type.isPointer() || !isWritable(type.pointer) ||
      !callee.contract.modifiesClause)
    return;
  TermList areWritable;
  for (size_t i = 0; i < arguments.size(); ++i)
    for (const Term block : blocksIn(arguments[i], *callee.locals[i].type))
      areWritable.push_back(terms_.isNatural(block));
  path_.assume(terms_.implies(terms_.all(areWritable), terms_.isNatural(result[0])));
}

/// Returns what the pointers in the result may point into.
BlockSet Executor::applyEffects(const Function &callee, const Interface &interface,
                                bool leavesUnset) {
  const Footprint &footprint = interface.footprint;
  const bool givesPointers =
      footprint.beyond != Footprint::Beyond::Nothing ||
      shapes_.of(*callee.result().type).hasPointers ||
      llvm::any_of(footprint.parts, [&](const Footprint::Part &part) {
        return !part.element || plan_.hidesPointers() || shapes_.of(*part.element).hasPointers;
      });
  for (size_t i = 0; givesPointers && i < callee.parameterCount; ++i)
    escape(frame_->arguments[i], *callee.locals[i].type);
  const Term here = path_.branchesSince({});
  for (const Region &freed : interface.freed)
    blocks_.end(freed.block, terms_.all({here, terms_.apply(terms_.declareBoolean())}));
  if (interface.mayFreeAnything)
    blocks_.endSome(blocks_.escaped(), here);
  if (givesPointers)
    reserveBlocks(leavesUnset);
  forget(footprint, plan_[callee].overwritesRecords);
  return blocks_.escaped();
}

void Executor::checkRecursion(const Function &callee, const Interface &interface, Range site) {
  if (plan_[callee].component != plan_[function_].component)
    return;
  if (!interface.measure || !interface_.measure)
    return report_.unmeasured.push_back(site);
  record(site, "at this recursive call");
  checkDescent(function_.contract.decreases.front(), interface_.measure, interface.measure,
               "at a recursive call");
}

void Executor::checkDescent(const Clause &clause, Term before, Term after, std::string_view when) {
  const std::string subject = quote(clause.expr->range, "the measure");
  tryToProve(clause.range, {{DiagnosticKind::Termination, terms_.less(after, before),
                             fmt::format("{} may not decrease {}", subject, when)},
                            {DiagnosticKind::Termination, terms_.isNatural(before),
                             fmt::format("{} may be negative {}", subject, when)}});
}

Value Executor::callIndirect(const Expr &expr) {
  if (reading_.isFormula)
    throw GiveUp{"a formula calls through a function pointer"};
  const Type &type = *expr.operand(0)->type;
  const Term target = scalar(*expr.operand(0));
  llvm::SmallVector<Value, 4> arguments;
  for (const Expr *argument : expr.operands().drop_front())
    arguments.push_back(evaluate(*argument));
  if (!plan_.hasNullFunctions())
    path_.assume(terms_.isPositive(target));
  check(expr.range, {{DiagnosticKind::Null, terms_.isPositive(target),
                      quote(expr.operand(0)->range, "the function") + " may be null"}});
  Junction after{path_.mark(), false};
  for (const Function *callee : plan_.targetsOf(type))
    fork(
        terms_.equal(target, terms_.number(callee->id + 1)),
        [&] { arrive(after, call(*callee, arguments, expr.range)); }, false);
  if (plan_.isOpen(type) && !path_.isImpossible())
    arrive(after, callUnknown(expr, arguments));
  join(after);
  return after.value.empty() ? zeroOf(*expr.type) : after.value;
}

/// As a call of an external with no contract.
Value Executor::callUnknown(const Expr &expr, llvm::ArrayRef<Value> arguments) {
  report_.callbacks.push_back(visibleSite(expr.range));
  for (size_t i = 0; i < arguments.size(); ++i)
    escape(arguments[i], *expr.operand(i + 1)->type);
  const Footprint anything{.beyond = Footprint::Beyond::Escaped};
  checkWrite(expr.range, {}, anything, quote(expr.range, "this call"));
  checkReachableSet(expr.range, {}, quote(expr.range, "this call"));
  blocks_.endSome(blocks_.escaped(), path_.branchesSince({}));
  reserveBlocks(false);
  forget(anything, true);
  return memories_.anyValue(*expr.type, blocks_.escaped());
}

} // namespace kc::verify
