// The start and the end of the function that is being proved.
#include "ast/core/walk.h"
#include "verify/symbolic/executor.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

namespace {

/// One proof may do the work of so many of the hardest questions.
constexpr uint64_t questionsPerProof = 10;
/// This bounds the memory.
constexpr size_t mostTerms = 4'000'000;

} // namespace

Report proveFunction(const Function &function, const Job &job) {
  Report report;
  try {
    Executor(function, job, report).run();
  } catch (const GiveUp &giveUp) {
    report.diagnostics.push_back(
        {Severity::Error, DiagnosticKind::Unknown,
         giveUp.place.known() ? giveUp.place : function.nameRange,
         fmt::format("cannot verify `{}`: {}", function.name.name.view(), giveUp.reason)});
  }
  report.function = job.watchdog.isCancelled() ? nullptr : &function;
  return report;
}

Executor::Executor(const Function &function, const Job &job, Report &report, SummaryRun *summary)
    : function_(function), job_(job), plan_(job.plan), report_(report), summary_(summary),
      prover_(terms_, job.watchdog, job.options.resourceLimit, job.options.timeLimit) {}

void Executor::run() {
  if (plan_[function_].runsFirst) {
    setInitialValues();
    std::erase_if(inputs_.globals, [](const Inputs::Global &each) { return each.global->value; });
  }
  entry_ = now();
  enter();
  memories_.noteEntry();
  Frame body = frameFor(function_, inputs_.arguments);
  frame_ = &body;
  for (const Expr *made : plan_.constantCasts())
    (void)evaluate(*made);
  for (uint32_t i = 0; i < function_.parameterCount; ++i)
    declare(LocalId{i}, inputs_.arguments[i]);
  execute(function_.body);
  if (!path_.isImpossible() && function_.result().type->isUnit())
    finish({});
  frame_ = nullptr;
}

Frame Executor::frameFor(const Function &function, llvm::ArrayRef<Value> arguments) {
  Frame frame{&function, {arguments.begin(), arguments.end()}, now()};
  frame.locals.resize(function.locals.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    frame.locals[i].value = arguments[i];
  return frame;
}

void Executor::enter() {
  inputs_.function = &function_;
  for (const Variable &parameter : function_.parameters())
    inputs_.arguments.push_back(memories_.anyValue(*parameter.type, blocks_.existing()));
  if (&function_ == plan_.main() && !plan_.hasStartUp()) {
    // Where the program calls `main` too, only this check is of the first call.
    const llvm::SaveAndRestore anyCall(memory_);
    if (!plan_[function_].runsFirst)
      setInitialValues();
    checkStartOfMain();
  }
  Frame contract = frameFor(function_, inputs_.arguments);
  const llvm::SaveAndRestore inContract(frame_, &contract);
  interface_ = interfaceOf();
  for (const Claim &claim : preconditions(interface_))
    path_.assume(claim.holds);
  assumeChangeable();
  narrowToStatedExtents();
  assumeWholeElements();
  assumeApartFromTables();
  // What was inferred in place of a clause is proved too, since callers rely on it alike.
  if (interface_.footprint.beyond == Footprint::Beyond::Nothing && !plan_.isStartUp(function_))
    permissions_.push_back({interface_.footprint, blocks_.mark(),
                            function_.contract.modifiesClause.value_or(Range())});
  if (summary_)
    unsetInputs();
  else
    warnIfContradictory();
}

/// A caller shows that what `frees` lists can be freed, and that what may be written is no
/// constant. Where that cannot be so, as of a table, to assume it would prove anything.
void Executor::assumeChangeable() {
  for (const Region &freed : interface_.freed)
    if (const Term isAllocation =
            terms_.all({blocks_.isOnHeap(freed.block), terms_.isZero(freed.begin),
                        terms_.negation(blocks_.danglesOnEntry(freed.block))});
        !path_.refutes(isAllocation))
      path_.assume(terms_.any({terms_.isZero(freed.block), isAllocation}));
  for (const Footprint::Part &part : interface_.footprint.parts)
    if (!part.region.block->range.atMost(0))
      path_.assume(terms_.implies(terms_.less(part.region.begin, part.region.end),
                                  terms_.isNatural(part.region.block)));
}

/// Where `main` starts. Only the initialisers can make true what it requires of the program's
/// globals. What it requires of its arguments, or of C code, is up to whoever runs it.
void Executor::checkStartOfMain() {
  const Function *main = plan_.main();
  if (!main)
    return;
  Frame contract = frameFor(*main, {});
  const llvm::SaveAndRestore inContract(frame_, &contract);
  const llvm::SaveAndRestore inFormula(reading_, asFormula());
  const auto isFromOutside = [&](const Expr &node) {
    return (node.kind == ExprKind::Local && main->isParameter(node.local)) ||
           (node.kind == ExprKind::Global && node.global->isExternal) ||
           (node.kind == ExprKind::Call && !node.function->hasBody() &&
            !plan_.isBuiltIn(node.function->range));
  };
  const auto checkPart = [&](const auto &self, const Clause &part) -> void {
    if (part.expr->isBinary(Operator::And))
      for (Expr *operand : part.expr->operands())
        self(self, {operand, part.range});
    else if (anyNode(part.expr, isFromOutside))
      assumeClauses(part);
    else
      checkClauses(part, DiagnosticKind::Precondition, "when `main` starts");
  };
  const Hypothesis scope(path_);
  for (const Clause &clause : main->contract.preconditions)
    checkPart(checkPart, clause);
  // What assumeChangeable takes from a caller.
  for (const Clause &clause : main->contract.frees)
    if (!anyNode(clause.expr, isFromOutside)) {
      Claims claims;
      claimFreeable(claims, pointer(*clause.expr), "`main`");
      tryToProve(clause.range, claims);
    }
  for (const Clause &clause : main->contract.modifies)
    if (plan_.dropsConst() && !anyNode(clause.expr, isFromOutside))
      tryToProve(clause.range,
                 {{DiagnosticKind::Modifies, terms_.isNatural(location(*clause.expr).region.block),
                   "`main` may write a constant"}});
}

/// A pointer reaches exactly as far as the contract says, however long the caller's buffer is. To
/// allow less than is really there is always safe.
void Executor::narrowToStatedExtents() {
  llvm::DenseMap<Term, Term> ends;
  for (const NamedPointer &named : interface_.pointers) {
    if (!named.bytes)
      continue;
    const Region stated{named.value.block, named.value.begin,
                        terms_.add(named.value.begin, named.bytes)};
    inputs_.buffers.push_back({named.name, stated, named.type});
    validRegions_.push_back(stated);
    // What a summary says of extents must hold of the caller's, whatever they are.
    if (named.value.end->op != Op::Apply || (summary_ && summary_->unsetInputs.empty()))
      continue;
    ends[named.value.end] = stated.end;
    memories_.narrow(named.value.end, stated.end);
  }
  for (Value &argument : inputs_.arguments) {
    TermList leaves(argument.begin(), argument.end());
    for (Term &leaf : leaves)
      if (const Term stated = ends.lookup(leaf))
        leaf = stated;
    argument = shapes_.keep(leaves);
  }
}

/// Buffers of one type overlap in whole elements or not at all. Alignment says so for scalars.
void Executor::assumeWholeElements() {
  const auto &buffers = inputs_.buffers;
  for (size_t i = 0; i < buffers.size(); ++i)
    for (size_t j = 0; j < i; ++j) {
      const Type &element = *buffers[i].type->element;
      const Shape &shape = shapes_.of(element);
      if (&element != buffers[j].type->element || shape.size == shape.alignment ||
          plan_.mayBeMisaligned(element))
        continue;
      const Term distance = terms_.subtract(buffers[i].region.begin, buffers[j].region.begin);
      path_.assume(
          terms_.implies(path_.decide(memories_.overlap(buffers[i].region, buffers[j].region)),
                         terms_.isZero(terms_.modulo(distance, terms_.number(shape.size)))));
    }
}

/// A pointer that the function writes through is never given a private table, or the pointer
/// analysis would count that as written. And C code has no pointer to one of its own.
void Executor::assumeApartFromTables() {
  if (plan_.privateTables().empty())
    return;
  for (const NamedPointer &named : interface_.pointers)
    if (named.isWrittenByBody || (named.root && !plan_.mayBeGivenTables(function_)))
      path_.assume(terms_.negation(blocks_.isPrivateTable(named.value.block)));
}

void Executor::warnIfContradictory() {
  const auto clauses = function_.contract.preconditions;
  if (clauses.empty() || !failedSites_.empty() || !establishes(terms_.boolean(false)))
    return;
  report_.diagnostics.push_back(
      {Severity::Warning, DiagnosticKind::Precondition, clauses.front().range,
       fmt::format("the preconditions of `{}` are contradictory, so no call can meet them "
                   "and its proof says nothing",
                   function_.name.name.view())});
  abandonPath();
}

void Executor::finish(Value result) {
  const auto clauses = function_.contract.postconditions;
  // No later code can be told which parts of a global's buffer are unset.
  if (plan_.isStartUp(function_)) {
    proveSet(statement_, areNewBlocksSet(entry_.blocks), "what runs after this initialiser");
    checkStartOfMain();
  }
  if (!trial_ && (!clauses.empty() || summary_ || !memories_.casts.empty())) {
    const Blocks::Mark beforeReturn = blocks_.mark();
    for (const Term block : stackBlocks_)
      blocks_.end(block, terms_.boolean(true));
    Frame contract = frameFor(function_, inputs_.arguments);
    contract.entry = entry_;
    contract.locals[function_.parameterCount].value = result;
    const llvm::SaveAndRestore inContract(frame_, &contract);
    const llvm::SaveAndRestore inFormula(reading_, asFormula());
    NamedPointers onExit;
    reading_.onEntry = &interface_.pointers;
    reading_.onExit = &onExit;
    addExtents(function_.contract.normal->onExit, onExit);
    if (summary_)
      summariseReturn(onExit);
    else
      checkClauses(clauses, DiagnosticKind::Postcondition, "on return");
    checkCastOutputs(onExit);
    blocks_.rewind(beforeReturn);
  }
  abandonPath();
}

void Executor::spend() {
  if (job_.watchdog.isCancelled())
    throw GiveUp{"the run was cancelled"};
  terms_.countStep();
  const auto stop = [&](std::string_view advice) {
    throw GiveUp{fmt::format("its proof reached the limit for one function here; {}", advice),
                 statement_};
  };
  if (terms_.size() > mostTerms)
    stop("split it, or give contracts to the functions that it calls");
  // A step of kc's own takes about as long as one of Z3's units.
  if (prover_.work() + terms_.steps() > questionsPerProof * job_.options.resourceLimit)
    stop("split it, give contracts to the functions that it calls, or raise --resource-limit");
}

} // namespace kc::verify
