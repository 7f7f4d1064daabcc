// Clauses, and what only formulas can say.
#include "passes/typing/checker.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::typing {

using namespace surface;

static bool isFieldOfElement(const Expr &expr, bool insideField = false) {
  switch (expr.kind) {
  case ExprKind::Field: return isFieldOfElement(*expr.as<Field>().base, true);
  case ExprKind::Deref: return isFieldOfElement(*expr.as<Deref>().pointer, insideField);
  case ExprKind::Index: return insideField;
  default: return false;
  }
}

void Checker::checkContract(const Entity &contract, const Entity &target) {
  const Decl &decl = *contract.decl;
  const llvm::SaveAndRestore writer(resolver_->writer, &contract);
  const auto refuse = [&](std::string message) {
    report(DiagnosticKind::Contract, decl.nameRange, std::move(message),
           {{target.decl->nameRange, "it is declared here"}});
  };
  Term *type = target.signature.type;
  refer(Reference::Kind::Declaration, decl.nameRange, target.decl->nameRange, target.decl, type);
  resolver_->failed |= decl.incomplete;
  if (decl.kind == DeclKind::ImmutableContract) {
    if (type->kind != TermKind::Pointer && type->kind != TermKind::Array)
      refuse(fmt::format("`{}` is not a global buffer", target.name.str()));
    return;
  }
  if (!target.isFunction() || target.is(DeclKind::Spec))
    return refuse(fmt::format("`{}` is not a function", target.name.str()));

  // The contract may leave out all the parameters that C does not have.
  const Terms parameters = type->parameters();
  llvm::SmallVector<uint32_t, 8> named;
  for (uint32_t i = 0; i < parameters.size(); ++i)
    if (parameters.size() == decl.parameters.size() || parameters[i]->kind != TermKind::Unit)
      named.push_back(i);
  if (named.size() != decl.parameters.size())
    return refuse(fmt::format("`{}` has {} parameter{}, but this contract names {}",
                              target.name.str(), named.size(), named.size() == 1 ? "" : "s",
                              decl.parameters.size()));
  NameSet seen;
  for (size_t i = 0; i < named.size(); ++i) {
    const Parameter &parameter = decl.parameters[i];
    if (parameter.name != environment_.wildcardName)
      requireDistinct({parameter.name, parameter.range}, "parameters", seen);
    bindName(parameter.name, named[i]);
    refer(Reference::Kind::Parameter, parameter.range, locals_[named[i]].range, nullptr,
          parameters[named[i]]);
    if (locals_[named[i]].name == environment_.wildcardName)
      locals_[named[i]].name = parameter.name;
  }
  checkClauses(decl.clauses, false);
  leaveScope(0);
}

void Checker::checkClauses(llvm::ArrayRef<Clause> clauses, bool onLoop) {
  const llvm::SaveAndRestore where(formula_, onLoop ? Formula::Inside : Formula::OnEntry);
  unsigned measures = 0;
  for (const Clause &clause : clauses) {
    const bool forLoops = clause.kind == ClauseKind::Invariant;
    const bool forBoth =
        clause.kind == ClauseKind::Modifies || clause.kind == ClauseKind::Decreases;
    if (!forBoth && forLoops != onLoop) {
      report(DiagnosticKind::Contract, clause.range,
             fmt::format("this clause belongs on a {}", forLoops ? "loop" : "function"));
      continue;
    }
    const size_t depth = hidden_.size();
    switch (clause.kind) {
    case ClauseKind::Requires: hasPrecondition_ = true; [[fallthrough]];
    case ClauseKind::Invariant: checkFormula(*clause.operands.front(), formula_); break;
    case ClauseKind::Ensures:
      bindName(environment_.resultName,
               static_cast<uint32_t>(entity_->signature.type->parameters().size()));
      checkFormula(*clause.operands.front(), Formula::OnExit);
      break;
    case ClauseKind::Modifies:
      for (const Expr *location : clause.operands)
        checkLocation(*location);
      break;
    case ClauseKind::Frees:
      for (const Expr *pointer : clause.operands)
        inferWritable(*pointer);
      break;
    case ClauseKind::Decreases:
      if (++measures > 1)
        report(DiagnosticKind::Contract, clause.range, "there can be only one `decreases`");
      checkCount(*clause.operands.front());
      break;
    case ClauseKind::Separate: break;
    }
    leaveScope(depth);
  }
}

void Checker::checkFormula(const Expr &formula, Formula where) {
  const llvm::SaveAndRestore inside(formula_, where);
  check(formula, terms_.boolean());
}

void Checker::checkLocation(const Expr &location) {
  if (const auto *span = location.dynCast<Span>()) {
    inferPointer(*span->base);
    checkCount(*span->start);
    checkCount(*span->length);
    return;
  }
  Term *type = infer(location);
  if (type->kind == TermKind::Pointer || type->kind == TermKind::Array ||
      type->kind == TermKind::Error)
    return;
  // Any other location is one variable, field or element, which must be able to change.
  const Expr *root = &location;
  while (const auto *field = root->dynCast<Field>())
    root = field->base;
  const Entity *global = entityOf(*root);
  const bool variable = root->kind == ExprKind::Name &&
                        (global ? !global->isFunction() : locals_[root->annotation].isMutable);
  if (!variable && root->kind != ExprKind::Index && root->kind != ExprKind::Deref)
    report(DiagnosticKind::Contract, location.range,
           fmt::format("expected a location in memory, but this is `{}`", toString(type)));
}

Term *Checker::inferPredicate(const Call &call, Builtin builtin, Term *hint) {
  const auto refuse = [&](std::string_view why) {
    return report(DiagnosticKind::Contract, call.range,
                  fmt::format("`{}` {}", builtinNames[builtin], why));
  };
  if (!inFormula())
    return refuse("has a meaning only in a formula");
  const Expr &first = *call.arguments.front();
  switch (builtin) {
  case Builtin::Old:
  case Builtin::Fresh:
    if (formula_ == Formula::OnEntry || entity_->is(DeclKind::Global))
      return refuse("compares with the state on entry, so it has no meaning here");
    if (builtin == Builtin::Old)
      return infer(first, hint);
    inferPointer(first);
    break;
  case Builtin::Valid:
  case Builtin::ValidBytes:
    inferPointer(first);
    checkCount(*call.arguments[1]);
    if (formula_ == Formula::OnEntry && isFieldOfElement(first))
      return refuse("cannot give an extent to a field of an array element");
    break;
  default:
    for (const Expr *location : call.arguments)
      checkLocation(*location);
  }
  return terms_.boolean();
}

Term *Checker::inferQuantifier(const Quantifier &quantifier) {
  if (!inFormula())
    return report(DiagnosticKind::Contract, quantifier.range,
                  "a quantifier has a meaning only in a formula");
  Term *machine = terms_.scalar(Scalar::U32);
  const llvm::SaveAndRestore outer(inComputedRange_);
  const Term *start = nullptr;
  for (const Expr *bound : {quantifier.from, quantifier.to}) {
    Term *type = infer(*bound);
    start = start ? start : type;
    if (!constrain(type, Bound::Integer))
      fail(bound->range, "expected an integer, but this is `{}`", toString(type));
    else if (type->isSomeInteger() && machineTypeOf(type))
      machine = machineTypeOf(type);
    const auto *literal = bound->dynCast<Integer>();
    if (literal && literal->magnitude() > Bits{1} << 32 && machine->is(Scalar::U32))
      machine = terms_.scalar(literal->negative ? Scalar::I64 : Scalar::U64);
    inComputedRange_ |= literal ? literal->negative : type->is(Scalar::Int);
  }
  // The type of one bound need not hold the other.
  if (machine->isInteger()) {
    const auto *end = quantifier.to->dynCast<Integer>();
    inComputedRange_ |=
        (end && end->magnitude() > 0 && end->magnitude() - 1 > largestOf(machine->scalar)) ||
        (quantifier.from->kind != ExprKind::Integer && start->isInteger() &&
         isSigned(start->scalar) && !fitsIn(start->scalar, machine->scalar));
  }
  const size_t depth = hidden_.size();
  quantifier.annotation = declareLocal(quantifier.variable.name, quantifier.variable.range,
                                       terms_.integerFrom(machine));
  check(*quantifier.body, terms_.boolean());
  leaveScope(depth);
  return terms_.boolean();
}

} // namespace kc::typing
