// Statements, and the splitting and joining of paths.
#include "verify/symbolic/executor.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

void Executor::execute(Block block) {
  for (const Stmt *stmt : block)
    if (!path_.isImpossible())
      execute(*stmt);
}

void Executor::execute(const Stmt &stmt) {
  if (calls_.empty())
    statement_ = stmt.range;
  spend();
  switch (stmt.kind) {
  case StmtKind::Declare: {
    const LocalId local = stmt.as<Declare>().local;
    const Expr *value = stmt.as<Declare>().value;
    return declare(local,
                   value ? evaluate(*value)
                         : memories_.anyValue(*(*frame_->function)[local].type, blocks_.escaped()));
  }
  case StmtKind::Assign: {
    const Place target = place(*stmt.as<Assign>().place);
    return store(target, evaluate(*stmt.as<Assign>().value), stmt.range);
  }
  case StmtKind::Evaluate: return (void)evaluate(*stmt.as<Evaluate>().expr);
  case StmtKind::Allocate: return allocate(stmt.as<Allocate>());
  case StmtKind::Reallocate: return reallocate(stmt.as<Reallocate>());
  case StmtKind::Free: return free(stmt.as<Free>());
  case StmtKind::Blit: return blit(stmt.as<Blit>());
  case StmtKind::Fill:
    return fill(*stmt.as<Fill>().target, stmt.as<Fill>().value, *stmt.as<Fill>().count, stmt.range);
  case StmtKind::Wipe:
    return fill(*stmt.as<Wipe>().target, nullptr, *stmt.as<Wipe>().count, stmt.range);
  case StmtKind::If: return executeIf(stmt.as<If>());
  case StmtKind::While:
  case StmtKind::For: return executeLoop(stmt);
  case StmtKind::Scope: return inScope([&] { execute(stmt.as<Scope>().body); });
  case StmtKind::Return: return executeReturn(stmt.as<Return>());
  case StmtKind::Restart: throw GiveUp{"its tail calls have already become loops"};
  case StmtKind::Break: return arrive(*frame_->breaks);
  case StmtKind::Continue: return arrive(*frame_->continues);
  case StmtKind::Abort:
    // A function that a formula calls must have one value everywhere, even where no case applies.
    if (reading_.isFormula)
      return arrive(*frame_->returns, zeroOf(*frame_->function->result().type));
    // F* has proved its own matches exhaustive.
    if (stmt.as<Abort>().unreachable && !plan_.isExtracted(stmt.range))
      check(stmt.range, {{DiagnosticKind::Assertion, terms_.boolean(false),
                          "no case of this match may apply"}});
    return abandonPath();
  case StmtKind::Assert:
    if (!reading_.isFormula) {
      const llvm::SaveAndRestore inFormula(reading_, asFormula());
      const Clause clause{stmt.as<Assert>().formula, stmt.range};
      checkClauses(clause, DiagnosticKind::Assertion, "here");
    }
    return;
  case StmtKind::Assume: {
    const llvm::SaveAndRestore inFormula(reading_, asFormula());
    reading_.isTrusted = true;
    report_.assumptions.push_back(stmt.range);
    return assumeClauses(Clause{stmt.as<Assume>().formula, stmt.range});
  }
  case StmtKind::Comment: return;
  }
}

void Executor::declare(LocalId local, Value value) {
  const Variable &variable = (*frame_->function)[local];
  if (variable.addressTaken)
    value = shapes_.keep(allocate(Storage::Stack, *variable.type, terms_.number(1), {value}));
  frame_->locals[indexOf(local)] = {value, variable.addressTaken};
}

void Executor::executeIf(const If &stmt) {
  Junction after{path_.mark(), true};
  for (const Branch &branch : stmt.branches) {
    const Term condition = scalar(*branch.condition);
    fork(
        condition,
        [&] {
          record(branch.condition->range, "where this is true");
          execute(branch.body);
          arrive(after);
        },
        true);
    if (path_.isImpossible())
      break;
    if (stmt.branches.size() == 1)
      record(branch.condition->range, "where this is false");
  }
  execute(stmt.otherwise);
  arrive(after);
  join(after);
}

void Executor::executeReturn(const Return &stmt) {
  const Value result = stmt.value ? evaluate(*stmt.value) : Value();
  if (frame_->returns)
    arrive(*frame_->returns, result);
  else if (!path_.isImpossible())
    finish(result);
}

/// Every path that leaves the body, at its end or by a jump, goes on only after this returns. So
/// its stack buffers can end with no condition.
void Executor::inScope(llvm::function_ref<void()> body) {
  const size_t outer = stackBlocks_.size();
  body();
  for (; stackBlocks_.size() > outer; stackBlocks_.pop_back())
    blocks_.end(stackBlocks_.back(), terms_.boolean(true));
}

/// Runs `taken`, which must end its path, where the condition holds. Then goes on where it does
/// not.
void Executor::fork(Term condition, llvm::function_ref<void()> taken, bool savesLocals) {
  if (!path_.refutes(condition)) {
    const Hypothesis scope(path_);
    const llvm::SaveAndRestore memory(memory_);
    const std::vector<Slot> locals = savesLocals ? frame_->locals : std::vector<Slot>();
    path_.branch(condition);
    taken();
    if (savesLocals)
      frame_->locals = locals;
  }
  if (path_.proves(condition))
    abandonPath();
  path_.branch(terms_.negation(condition));
}

void Executor::arrive(Junction &junction, Value value) {
  if (path_.isImpossible())
    return;
  junction.arrivals.push_back(
      {terms_.all(path_.factsSince(junction.start)), path_.branchesSince(junction.start),
       junction.mergesLocals ? frame_->locals : std::vector<Slot>(), memory_, value});
  abandonPath();
}

void Executor::join(Junction &junction) {
  path_.rewind(junction.start);
  auto &arrivals = junction.arrivals;
  if (arrivals.empty())
    return abandonPath();
  TermList facts, selectors;
  for (const Junction::Arrival &arrival : arrivals) {
    facts.push_back(arrival.facts);
    selectors.push_back(arrival.selector);
  }
  path_.assume(terms_.factoredAny(facts));
  path_.branch(terms_.factoredAny(selectors));

  Junction::Arrival merged = std::move(arrivals.back());
  for (const Junction::Arrival &arrival :
       llvm::reverse(llvm::ArrayRef<Junction::Arrival>(arrivals).drop_back())) {
    merged.value = choose(arrival.selector, arrival.value, merged.value);
    merged.memory = memories_.merge(arrival.selector, arrival.memory, merged.memory);
    for (size_t i = 0; i < merged.locals.size(); ++i) {
      merged.locals[i].value =
          choose(arrival.selector, arrival.locals[i].value, merged.locals[i].value);
      merged.locals[i].inMemory |= arrival.locals[i].inMemory;
    }
  }
  memory_ = merged.memory;
  if (junction.mergesLocals)
    frame_->locals = std::move(merged.locals);
  junction.value = merged.value;
}

} // namespace kc::verify
