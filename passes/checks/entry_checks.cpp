// Checks a contract's `requires` and `separate` when the function starts. What cannot be computed,
// such as the true length of a buffer, is taken on trust.
#include "ast/core/formulas.h"
#include "ast/core/printer.h"
#include "ast/support/analysis_limit.h"
#include "passes/checks/checks.h"
#include "passes/checks/evidence.h"
#include "passes/eval/fold_globals.h"

#include <fmt/format.h>

namespace kc::checks {

using namespace core;

namespace {

class EntryChecker {
public:
  EntryChecker(Function &function, Checks &checks)
      : function_(function), checks_(checks), builder_(checks.builder),
        machine_(function, checks.builder, checks.runsAtStartUp(function)),
        evidence_(function, checks, machine_) {}

  std::vector<Stmt *> run() {
    std::vector<Stmt *> body;
    for (const Clause &clause : function_.contract.preconditions)
      checkClause(clause.expr, clause.range, body);
    for (const Separation &separation : function_.contract.normal->onEntry.separations)
      if (separation.kind == Separation::Kind::WhereWritten)
        checkSeparate(separation, body);
    return body;
  }

private:
  /// A failure quotes the conjunct, which may stand in a spec.
  void checkClause(const Expr *formula, Range clause, std::vector<Stmt *> &into) {
    if (formula->isBinary(Operator::And)) {
      checkClause(formula->operand(0), clause, into);
      checkClause(formula->operand(1), clause, into);
    } else if (formula->kind == ExprKind::Bind) {
      machine_.hide(formula->local);
      checkClause(formula->operand(1), clause, into);
    } else {
      const Range part = formula->range;
      const bool isInSpec = part.begin < clause.begin || part.begin >= clause.end;
      std::string text = checks_.textOf(part);
      if (text.empty() || isInSpec)
        text = toString(function_, formula);
      setFailure(isInSpec ? clause : part, text);
      check(formula, into);
    }
  }

  void checkSeparate(const Separation &separation, std::vector<Stmt *> &into) {
    const Interface interface = checks_.facts.interfaceOf(function_);
    const Contract &contract = function_.contract;
    const auto isChanged = [&](const Expr *path) {
      const auto mentionsIt = [&](const Clause &location) {
        return anyNode(location.expr, [&](const Expr &node) { return samePath(path, &node); });
      };
      // Past a limit the analysis takes any pointer for written, but a clause rules that out.
      if (contract.modifiesClause && llvm::none_of(contract.modifies, mentionsIt) &&
          llvm::none_of(contract.frees, mentionsIt))
        return false;
      const auto isIt = [&](const Interface::Location &changed) {
        return !changed.deep && samePath(path, changed.expr);
      };
      return llvm::any_of(interface.writes, isIt) || llvm::any_of(interface.frees, isIt);
    };
    constexpr AnalysisLimit mostMembers{64};
    const llvm::ArrayRef<Expr *> members = separation.locations.take_front(mostMembers);
    const llvm::SmallVector<bool> changed(llvm::map_range(members, isChanged));
    for (size_t i = 0; i < members.size(); ++i)
      for (size_t j = 0; j < i; ++j) {
        if (!changed[j] && !changed[i])
          continue;
        setFailure(separation.clause,
                   fmt::format("{} and {} to be separate", toString(function_, members[j]),
                               toString(function_, members[i])));
        abortIf(evidence_.ofOverlap(members[j], members[i], false), into);
      }
  }

  void setFailure(Range range, const std::string &requirement) {
    range_ = range;
    failure_ = fmt::format("{}: {} requires {}", checks_.placeOf(range), function_.name.name.view(),
                           requirement);
  }

  void addIf(Expr *condition, llvm::ArrayRef<Stmt *> body, std::vector<Stmt *> &into) {
    const std::array branches{Branch{condition, builder_.block(body)}};
    into.push_back(builder_.stmt(If{range_, builder_.arena.copy(branches), {}}));
  }

  void abortIf(Expr *condition, std::vector<Stmt *> &into) {
    if (condition)
      addIf(condition, builder_.stmt(Abort{range_, builder_.arena.save(failure_)}), into);
  }

  /// Of a formula that must hold wherever the statements run.
  void check(const Expr *formula, std::vector<Stmt *> &into) {
    std::vector<Stmt *> inner;
    const bool isImplication = formula->isBinary(Operator::Implies);
    if (formula->isBinary(Operator::And)) {
      check(formula->operand(0), into);
      check(formula->operand(1), into);
    } else if (formula->kind == ExprKind::Bind) {
      machine_.hide(formula->local);
      check(formula->operand(1), into);
    } else if (formula->kind == ExprKind::Forall) {
      Expr *hasRange = evidence_.ofValues(formula->operands().take_front(2));
      For *loop = hasRange ? machine_.loopOf(*formula) : nullptr;
      if (loop)
        check(formula->operand(2), inner);
      if (inner.empty())
        return;
      loop->body = builder_.block(inner);
      if (hasRange->isInteger(1))
        into.push_back(loop);
      else
        addIf(hasRange, loop, into);
    } else if ((isImplication || formula->isBinary(Operator::Or)) &&
               anyNode(formula, [](const Expr &node) { return node.kind == ExprKind::Forall; })) {
      Expr *applies = evidence_.that(formula->operand(0), isImplication);
      if (applies)
        check(formula->operand(1), inner);
      if (!inner.empty())
        addIf(applies, inner, into);
    } else {
      abortIf(evidence_.that(formula, false), into);
    }
  }

  Function &function_;
  Checks &checks_;
  Builder &builder_;
  MachineFormula machine_;
  Evidence evidence_;
  Range range_;
  std::string failure_;
};

} // namespace

void checkOnEntry(Function &function, Checks &checks) {
  std::vector<Stmt *> body = EntryChecker(function, checks).run();
  if (body.empty())
    return;
  // `main` may start by giving the globals their values, which its contract speaks of.
  const auto *first = function.body.empty() ? nullptr : function.body[0]->dynCast<Evaluate>();
  const bool startsUp =
      first && first->expr->kind == ExprKind::Call && isStartUp(*first->expr->function);
  if (startsUp)
    body.insert(body.begin(), function.body[0]);
  llvm::append_range(body, function.body.drop_front(startsUp ? 1 : 0));
  function.body = checks.builder.block(body);
  // Either promise would let the C compiler delete a check.
  for (Variable &parameter : function.parameters()) {
    parameter.restricted = false;
    if (parameter.extent) {
      Extent extent = *parameter.extent;
      extent.mayBeNull = true;
      parameter.extent = checks.builder.arena.make<Extent>(extent);
    }
  }
}

} // namespace kc::checks
