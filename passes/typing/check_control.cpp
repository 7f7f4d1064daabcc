// Blocks, branches, loops, jumps and `fun`.
#include "passes/typing/checker.h"
#include "passes/typing/exhaustive.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::typing {

using namespace surface;

Term *Checker::inferControl(const Expr &expr, Term *hint) {
  if (inFormula())
    return report(DiagnosticKind::Contract, expr.range, "a formula must be a pure expression");
  switch (expr.kind) {
  case ExprKind::Lambda: return inferLambda(expr.as<Lambda>(), hint);
  case ExprKind::Scope: return annotate(expr, join(nullptr, *expr.as<Scope>().body, hint));
  case ExprKind::Assign: {
    const auto &assign = expr.as<Assign>();
    Term *type = annotate(assign, infer(*assign.place));
    if (type->kind != TermKind::Error)
      checkMutable(*assign.place);
    writesMemory_ |= assign.place->kind != ExprKind::Name || entityOf(*assign.place);
    check(*assign.value, type);
    return terms_.unit();
  }
  case ExprKind::While: {
    const auto &loop = expr.as<While>();
    const llvm::SaveAndRestore outside(callable_.inLoop, false);
    check(*loop.condition, terms_.boolean());
    checkLoopBody(*loop.body, loop.clauses);
    return terms_.unit();
  }
  case ExprKind::For: checkFor(expr.as<For>()); return terms_.unit();
  case ExprKind::Assert:
    checkFormula(*expr.as<Assert>().formula, Formula::Inside);
    return terms_.unit();
  case ExprKind::Assume:
    checkFormula(*expr.as<Assume>().formula, Formula::Inside);
    return terms_.unit();
  case ExprKind::Return:
    if (!callable_.canReturn)
      return fail(expr.range, "`return` must be in a function, and outside any `icreateL`");
    callable_.returnsEarly = true;
    check(*expr.as<Return>().value, callable_.result);
    break;
  case ExprKind::Break:
  case ExprKind::Continue:
    if (!callable_.inLoop)
      fail(expr.range, "`{}` must be in the body of a loop",
           expr.kind == ExprKind::Break ? "break" : "continue");
    break;
  default: break;
  }
  // A jump gives no value, so it can pass for any.
  return annotate(expr, unknown());
}

Term *Checker::inferBlock(const Block &block, Term *hint) {
  const size_t depth = hidden_.size();
  for (const Expr *item : block.items.drop_back())
    if (const auto *let = item->dynCast<Let>())
      checkLet(*let);
    else
      checkDiscarded(*item);
  Term *type = infer(*block.items.back(), hint);
  leaveScope(depth);
  return type;
}

void Checker::checkLet(const Let &let) {
  Term *type = let.type ? resolve(*let.type) : infer(*let.value);
  // A .krml's `any` is left out of a `let`, so a later value may be wider than the first.
  const bool mayWiden = extracted() && let.isMutable && (!let.type || type->isOpen());
  if (mayWiden && let.value->kind == ExprKind::Unit)
    type = unknown();
  else if (let.type)
    check(*let.value, type);
  else if (mayWiden && type->isNarrowInteger())
    type = terms_.forAny(type);
  // F* knows an inline array as a pointer, so its `let` names the array and does not copy it.
  if (!let.type && extracted() && type->kind == TermKind::Array &&
      let.value->kind == ExprKind::Field)
    type = asPointer(*let.value, type);
  checkPattern(*let.pattern, type, let.isMutable, locals_.size());
  const bool simple =
      let.pattern->kind == PatternKind::Variable || let.pattern->kind == PatternKind::Wildcard;
  let.annotation = simple || checkExhaustive(let.pattern, let.pattern->range) ? TypedBody::flag : 0;
}

Term *Checker::inferDropped(const Expr &expr) {
  Term *type = infer(expr);
  // A call may be made for its effect alone; any other value that is dropped is a slip.
  const bool meant = type == terms_.unit() || expr.kind == ExprKind::Call || extracted() ||
                     agree(type, terms_.unit(), expr.range);
  return meant ? nullptr : type;
}

void Checker::checkDiscarded(const Expr &expr) {
  if (Term *dropped = inferDropped(expr))
    fail(expr.range, "this `{}` is computed and then dropped; write `let _ = ... in` to mean that",
         toString(dropped));
}

Term *Checker::inferIf(const If &choice, Term *hint) {
  Term *type = nullptr;
  for (const Branch &branch : choice.branches) {
    check(*branch.condition, terms_.boolean());
    if (choice.otherwise)
      type = joinAlternative(type, *branch.body, hint);
    else if (Term *dropped = inferDropped(*branch.body))
      type = fail(choice.range, "this `if` gives `{}`, so it needs an `else`", toString(dropped));
  }
  if (choice.otherwise)
    return joinAlternative(type, *choice.otherwise, hint);
  return type ? type : terms_.unit();
}

Term *Checker::inferMatch(const Match &match, Term *hint) {
  Term *subject = infer(*match.subject);
  Term *type = nullptr;
  llvm::SmallVector<const Pattern *, 8> patterns;
  for (const Arm &arm : match.arms) {
    const size_t depth = hidden_.size();
    checkPattern(*patterns.emplace_back(arm.pattern), subject, false, locals_.size());
    type = joinAlternative(type, *arm.body, hint);
    leaveScope(depth);
  }
  type = annotate(match, type ? type : unknown());
  if (checkExhaustive(patterns, match.range))
    match.annotation |= TypedBody::flag;
  return type;
}

bool Checker::checkExhaustive(llvm::ArrayRef<const Pattern *> patterns, Range range) {
  if (errors_ != 0 || resolver_->failed)
    return false;
  const std::optional<std::string> unmatched = findUnmatched(patterns, environment_, types_);
  if (unmatched && !extracted() && !hasPrecondition_ && !entity_->module->builtIn)
    report(DiagnosticKind::Match, range,
           *unmatched == "_" ? "some values match no pattern here; add `case _`"
                             : fmt::format("no pattern here matches `{}`", *unmatched));
  return !unmatched;
}

void Checker::checkLoopBody(const Expr &body, llvm::ArrayRef<Clause> clauses) {
  checkClauses(clauses, true);
  const llvm::SaveAndRestore inside(callable_.inLoop, true);
  checkDiscarded(body);
}

void Checker::checkFor(const For &loop) {
  Term *type = infer(*loop.from);
  check(*loop.to, type);
  if (!constrain(type, Bound::Integer))
    type = fail(loop.from->range, "a loop counts in integers, but this is `{}`", toString(type));
  const size_t depth = hidden_.size();
  loop.annotation = declareLocal(loop.index.name, loop.index.range, type);
  checkLoopBody(*loop.body, loop.clauses);
  leaveScope(depth);
}

Term *Checker::inferLambda(const Lambda &lambda, Term *hint) {
  llvm::SmallVector<Term *, 4> parameters;
  for (const Parameter &parameter : lambda.parameters)
    parameters.push_back(parameter.type ? resolve(*parameter.type) : unknown());
  Term *result = lambda.result ? resolve(*lambda.result) : unknown();
  Term *type = terms_.function(parameters, result);
  // The body may need what the context knows of the parameters; the caller reports a mismatch.
  if (hint && hint->kind == TermKind::Function)
    agree(type, hint, lambda.range);
  // Its callers are not known yet, so the body's first use of an `any` must not decide its type.
  for (Term *parameter : parameters)
    if (Term *open = resolved(parameter); open->isOpen() && open->bound == Bound::Unstated)
      open->standsForAny = true;

  const size_t depth = hidden_.size();
  const auto first = static_cast<uint32_t>(locals_.size());
  const auto firstUse = static_cast<uint32_t>(uses_.size());
  const Callable outer = std::exchange(callable_, {.result = result});
  declareParameters(lambda.parameters, parameters);
  check(*lambda.body, result);
  leaveScope(depth);
  lambda.annotation = static_cast<uint32_t>(lambdas_.size());
  const Callable inner = std::exchange(callable_, outer);
  callable_.firstUsed = std::min(outer.firstUsed, inner.firstUsed);
  lambdas_.push_back({first, static_cast<uint32_t>(locals_.size()), firstUse,
                      static_cast<uint32_t>(uses_.size()), type, inner.returnsEarly,
                      inner.firstUsed < first});
  return type;
}

} // namespace kc::typing
