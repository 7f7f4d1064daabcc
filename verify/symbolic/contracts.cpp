// Reads a contract at the arguments of the current frame. The function's own proof and each of its
// calls use this one reading, so what one assumes is exactly what the other proves.
#include "ast/core/walk.h"
#include "verify/symbolic/executor.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

namespace {

bool isValid(const Expr &expr) {
  return expr.kind == ExprKind::Valid || expr.kind == ExprKind::ValidBytes;
}

bool isApartness(const Expr &expr) {
  return expr.kind == ExprKind::Disjoint || expr.kind == ExprKind::EqOrDisjoint;
}

/// The pointer whose memory a location is part of.
const Expr &baseOf(const Expr &location) {
  switch (location.kind) {
  case ExprKind::Span:
  case ExprKind::Slice:
  case ExprKind::Offset:
  case ExprKind::Cast: return baseOf(*location.operand(0));
  case ExprKind::AddressOf:
  case ExprKind::Decay: {
    const Expr &root = *rootOfPlace(location.operand(0));
    return root.kind == ExprKind::Index ? baseOf(*root.operand(0)) : location;
  }
  default: return location;
  }
}

bool comparesWithNull(const Expr *formula, LocalId local,
                      llvm::DenseSet<std::pair<const Function *, uint32_t>> &seen) {
  const auto isSubject = [&](const Expr *operand) {
    return (operand->kind == ExprKind::Old ? operand->operand(0) : operand)->isLocal(local);
  };
  return anyNode(formula, [&](const Expr &expr) {
    if (expr.isBinary(Operator::Equal) || expr.isBinary(Operator::NotEqual))
      return llvm::any_of(expr.operands(), isSubject) &&
             llvm::any_of(expr.operands(),
                          [](const Expr *operand) { return operand->kind == ExprKind::Null; });
    if (expr.kind != ExprKind::Call || expr.function->kind != FunctionKind::Spec)
      return false;
    for (uint32_t i = 0; i < expr.operandCount; ++i)
      if (isSubject(expr.operand(i)) && seen.insert({expr.function, i}).second &&
          comparesWithNull(expr.function->body.back()->as<Return>().value, LocalId{i}, seen))
        return true;
    return false;
  });
}

bool mayBeNullByContract(const Function &function, uint32_t parameter) {
  llvm::DenseSet<std::pair<const Function *, uint32_t>> seen;
  const auto compares = [&](const Clause &clause) {
    return comparesWithNull(clause.expr, LocalId{parameter}, seen);
  };
  return llvm::any_of(function.contract.preconditions, compares) ||
         llvm::any_of(function.contract.postconditions, compares);
}

NamedPointer *findByKey(NamedPointers &pointers, const std::string &key) {
  const auto found =
      llvm::find_if(pointers, [&](const NamedPointer &named) { return named.key == key; });
  return found == pointers.end() ? nullptr : &*found;
}

bool isBehind(const NamedPointer &named, const std::string &root) {
  return named.key.size() > root.size() && named.key.starts_with(root) &&
         !llvm::isDigit(named.key[root.size()]);
}

} // namespace

Interface Executor::interfaceOf() {
  const Function &function = *frame_->function;
  const Contract &contract = function.contract;
  const llvm::SaveAndRestore inFormula(reading_, asFormula());
  Interface interface;
  for (uint32_t i = 0; i < function.parameterCount; ++i) {
    const Type &type = *function.locals[i].type;
    if (!type.isPointer())
      continue;
    NamedPointer &named = interface.pointers.emplace_back(
        NamedPointer{frame_->keys[i], &type, Region::of(frame_->arguments[i])});
    if (type.pointer != PointerKind::Reference)
      continue;
    const Term isGiven = mayBeNullByContract(function, i)
                             ? terms_.negation(terms_.isZero(named.value.block))
                             : terms_.boolean(true);
    named.bytes =
        terms_.choice(isGiven, terms_.number(shapes_.sizeOf(*type.element)), terms_.number(0));
  }
  reading_.onEntry = &interface.pointers;
  findExtents(contract.preconditions, interface.pointers, interface.hasUnnamedExtents);

  for (const Clause &clause : contract.modifies) {
    interface.footprint.parts.push_back(
        {location(*clause.expr).region, clause.expr->type->element});
    // A global pointer names the variable as well as what it points to.
    if (const Global *global =
            clause.expr->kind == ExprKind::Global ? clause.expr->global : nullptr;
        global && !global->isArray && global->variable.isMutable)
      interface.footprint.parts.push_back({placeOfGlobal(*global).region});
    if (NamedPointer *named = findByKey(interface.pointers, keyOf(baseOf(*clause.expr))))
      named->isWritten = true;
  }
  const std::vector<Write> writes =
      function.hasBody() ? job_.facts.writesOf(function) : std::vector<Write>();
  // Even with a clause, since a location there need not name the pointer that `separate` is about.
  for (const Write &write : writes)
    if (NamedPointer *named =
            write.origin->use.writes ? pointerOf(write, interface.pointers) : nullptr)
      named->isWritten = named->isWrittenByBody = true;
  if (!contract.modifiesClause)
    inferFootprint(interface, writes);
  for (const Clause &clause : contract.frees) {
    interface.freed.push_back(pointer(*clause.expr));
    const std::string key = keyOf(*clause.expr);
    if (!key.empty() && !findByKey(interface.pointers, key))
      interface.pointers.push_back({key, clause.expr->type, interface.freed.back()});
    if (NamedPointer *named = findByKey(interface.pointers, key))
      named->isWritten = named->isFreed = true;
  }
  if (!contract.decreases.empty())
    interface.measure = evaluateAt(0, *contract.decreases.front().expr)[0];
  return interface;
}

void Executor::findExtents(llvm::ArrayRef<Clause> clauses, NamedPointers &pointers,
                           bool &hasUnnamed) {
  for (const Clause &clause : clauses)
    if (plan_.describesPointers(clause.expr))
      forEachConjunct(*clause.expr, terms_.boolean(true), [&](const Expr &conjunct, Term guard) {
        findExtentsIn(conjunct, guard, pointers, hasUnnamed);
      });
}

void Executor::findExtentsIn(const Expr &conjunct, Term guard, NamedPointers &pointers,
                             bool &hasUnnamed) {
  if (isApartness(conjunct) || !plan_.describesPointers(&conjunct))
    return;
  if (conjunct.isBinary(Operator::Or)) {
    for (const Expr *side : conjunct.operands())
      forEachConjunct(*side, terms_.all({guard, evaluateAt(0, *side)[0]}),
                      [&](const Expr &inner, Term itsGuard) {
                        findExtentsIn(inner, itsGuard, pointers, hasUnnamed);
                      });
    return;
  }
  const std::string key = isValid(conjunct) ? keyOf(*conjunct.operand(0)) : "";
  if (key.empty()) {
    hasUnnamed = true;
    return;
  }
  const Term bytes = terms_.choice(guard, bytesOf(conjunct), terms_.number(0));
  if (NamedPointer *named = findByKey(pointers, key))
    named->bytes = named->bytes ? terms_.maximum(named->bytes, bytes) : bytes;
  else
    pointers.push_back({key, conjunct.operand(0)->type, pointer(*conjunct.operand(0)), bytes});
}

/// With no `modifies` clause, the pointer analysis says through which pointers a function writes.
/// Its proof keeps each write within the extent of its pointer.
void Executor::inferFootprint(Interface &interface, llvm::ArrayRef<Write> writes) {
  const Function &function = *frame_->function;
  Footprint &footprint = interface.footprint;
  const bool isTrusted = function.hasBody() && !plan_[function].isProved;
  interface.mayFreeAnything =
      plan_[function].reachesOutside || (isTrusted && function.effects.writes);
  bool writesAnything = interface.mayFreeAnything;
  for (const Write &write : writes) {
    const Origin &origin = *write.origin;
    if (origin.kind == Origin::Kind::Global) {
      footprint.parts.push_back(
          {placeOfGlobal(*origin.global).region, origin.global->variable.type});
      if (origin.global->isArray)
        footprint.parts.back().element = origin.global->value->type;
      if (!footprint.parts.back().region.block)
        footprint.parts.pop_back();
      // The analysis counts what a global pointer points to as part of the global.
      writesAnything |=
          !origin.global->isArray && shapes_.of(*origin.global->variable.type).hasPointers;
    } else if (origin.isArgument()) {
      // To free is no write, and `frees` must list it.
      if (origin.use.frees && !origin.use.writes)
        continue;
      markWritten(interface.pointers, write);
      writesAnything |= interface.hasUnnamedExtents;
    } else {
      writesAnything |= origin.kind == Origin::Kind::Unknown;
    }
  }
  if (writesAnything)
    footprint.beyond = Footprint::Beyond::Escaped;
  for (NamedPointer &named : interface.pointers) {
    named.isWritten |= !function.hasBody() && writesAnything && isWritable(named.type->pointer);
    if (named.isWritten)
      footprint.parts.push_back({locationOf(named, named.value).region, named.type->element});
  }
}

/// Null unless the write is through one of the pointers.
NamedPointer *Executor::pointerOf(const Write &write, NamedPointers &pointers) {
  if (!write.origin->isArgument())
    return nullptr;
  const std::string &root = frame_->keys[indexOf(write.origin->parameter)];
  if (write.origin->kind == Origin::Kind::Parameter)
    return findByKey(pointers, root);
  const auto found = llvm::find_if(pointers, [&](const NamedPointer &named) {
    return write.isExpression && isBehind(named, root) && nameOf(named.key) == write.location;
  });
  return found == pointers.end() ? nullptr : &*found;
}

void Executor::markWritten(NamedPointers &pointers, const Write &write) {
  if (NamedPointer *named = pointerOf(write, pointers))
    named->isWritten = true;
  else if (write.origin->kind != Origin::Kind::Parameter)
    for (NamedPointer &any : pointers)
      any.isWritten |= isBehind(any, frame_->keys[indexOf(write.origin->parameter)]) &&
                       isWritable(any.type->pointer);
}

Claims Executor::preconditions(const Interface &interface) {
  const Function &function = *frame_->function;
  const llvm::SaveAndRestore inFormula(reading_, asFormula());
  reading_.onEntry = &interface.pointers;
  const std::string_view name = function.name.name.view();
  Claims claims;
  const auto claimExtent = [&](const Region &value, Term bytes, Term guard,
                               const std::string &subject, Range clause) {
    const size_t first = claims.size();
    const Term isNeeded = terms_.isPositive(bytes);
    claimAccess(claims, value, {value.block, value.begin, terms_.add(value.begin, bytes)}, isNeeded,
                subject, clause);
    // Null reaches nothing, so this follows from the extent; it is here for the callee to assume.
    claims.push_back({DiagnosticKind::Bounds,
                      terms_.implies(isNeeded, terms_.negation(terms_.isZero(value.block))),
                      subject + " may go through a null pointer", clause, value.block});
    claims.push_back({DiagnosticKind::Bounds, terms_.negation(blocks_.danglesOnEntry(value.block)),
                      subject + " is given a pointer that no `valid` says is live", clause});
    for (Claim &claim : llvm::drop_begin(claims, first))
      claim.holds = terms_.implies(guard, claim.holds);
  };
  for (uint32_t i = 0; i < function.parameterCount; ++i) {
    const Variable &parameter = function.locals[i];
    const Value argument = frame_->arguments[i];
    const bool isReference =
        parameter.type->isPointer() && parameter.type->pointer == PointerKind::Reference;
    if (!isReference && parameter.type->kind != TypeKind::Function)
      continue;
    const Term isNull = terms_.isZero(argument[0]);
    const Term isGiven =
        mayBeNullByContract(function, i) ? terms_.negation(isNull) : terms_.boolean(true);
    const std::string subject =
        fmt::format("this call of `{}`, through its parameter `{}`,", name, parameter.name.view());
    if (isReference)
      claimExtent(Region::of(argument), terms_.number(shapes_.sizeOf(*parameter.type->element)),
                  isGiven, subject, {});
    else if (function.hasBody())
      claims.push_back({DiagnosticKind::Null, terms_.implies(isGiven, terms_.negation(isNull)),
                        subject + " may go through a null pointer"});
  }
  for (const Clause &clause : function.contract.preconditions)
    forEachConjunct(*clause.expr, terms_.boolean(true), [&](const Expr &conjunct, Term guard) {
      if (isValid(conjunct))
        return claimExtent(pointer(*conjunct.operand(0)), bytesOf(conjunct), guard,
                           fmt::format("this call of `{}`, which requires {},", name,
                                       quote(conjunct.range, "an extent")),
                           clause.range);
      const DiagnosticKind kind = anyNode(&conjunct, isValid)       ? DiagnosticKind::Bounds
                                  : anyNode(&conjunct, isApartness) ? DiagnosticKind::Aliasing
                                                                    : DiagnosticKind::Precondition;
      claims.push_back({kind, guarded(conjunct, guard),
                        fmt::format("{} may not hold in this call of `{}`",
                                    quote(conjunct.range, "a precondition"), name),
                        clause.range});
    });
  if (function.contract.separateClause)
    claimSeparate(claims, interface);
  return claims;
}

void Executor::claimSeparate(Claims &claims, const Interface &interface) {
  // Of globals, only fields take part.
  const auto takesPart = [](const NamedPointer &named) {
    return named.isArgument() ||
           named.key.find_first_of(".>", named.key.find(' ')) != std::string::npos;
  };
  const NamedPointers &pointers = interface.pointers;
  for (size_t i = 0; i < pointers.size(); ++i)
    for (size_t j = 0; j < i; ++j) {
      const NamedPointer &a = pointers[j];
      const NamedPointer &b = pointers[i];
      if (takesPart(a) && takesPart(b) && (a.isWritten || b.isWritten))
        claims.push_back(
            {DiagnosticKind::Aliasing, apart(locationOf(a, a.value), locationOf(b, b.value)),
             fmt::format("`{}` and `{}` may overlap in this call of `{}`", nameOf(a.key),
                         nameOf(b.key), frame_->function->name.name.view()),
             *frame_->function->contract.separateClause});
    }
}

/// Splits a formula at `&&`, through implications, `let`s and specs that do not recurse.
void Executor::forEachConjunct(const Expr &formula, Term guard, Conjuncts visit) {
  const auto under = [&](Term condition, const Expr &rest) {
    if (!path_.refutes(condition))
      forEachConjunct(rest, terms_.all({guard, condition}), visit);
  };
  const auto operand = [&](size_t i) -> const Expr & { return *formula.operand(i); };
  if (formula.isBinary(Operator::And)) {
    forEachConjunct(operand(0), guard, visit);
    forEachConjunct(operand(1), guard, visit);
  } else if (formula.isBinary(Operator::Implies)) {
    under(evaluateAt(-1, operand(0))[0], operand(1));
  } else if (formula.isBinary(Operator::Or) &&
             plan_.describesPointers(&operand(0)) != plan_.describesPointers(&operand(1))) {
    const size_t main = plan_.describesPointers(&operand(0)) ? 0 : 1;
    under(terms_.negation(evaluateAt(1, operand(1 - main))[0]), operand(main));
  } else if (formula.kind == ExprKind::Conditional) {
    const Term condition = evaluateAt(0, operand(0))[0];
    under(condition, operand(1));
    under(terms_.negation(condition), operand(2));
  } else if (formula.kind == ExprKind::Bind) {
    bind(formula);
    forEachConjunct(operand(1), guard, visit);
  } else if (formula.kind == ExprKind::Call && formula.function->kind == FunctionKind::Spec &&
             !plan_[*formula.function].isRecursive) {
    spend();
    Frame spec = frameForSpec(formula);
    const llvm::SaveAndRestore inSpec(frame_, &spec);
    forEachConjunct(*formula.function->body.back()->as<Return>().value, guard, visit);
  } else {
    visit(formula, guard);
  }
}

Term Executor::guarded(const Expr &conjunct, Term guard) {
  const Hypothesis scope(path_, guard);
  return path_.isImpossible() ? terms_.boolean(true)
                              : terms_.implies(guard, evaluateAt(1, conjunct)[0]);
}

/// A clause that is proved helps with the next. One that fails hides no other, unless it is an
/// assertion, which the code after it relies on.
void Executor::checkClauses(llvm::ArrayRef<Clause> clauses, DiagnosticKind kind,
                            std::string_view when) {
  for (const Clause &clause : clauses) {
    Claims claims;
    {
      const Hypothesis scope(path_);
      forEachConjunct(*clause.expr, terms_.boolean(true), [&](const Expr &conjunct, Term guard) {
        const bool isInSpec =
            conjunct.range.begin < clause.range.begin || conjunct.range.begin >= clause.range.end;
        claims.push_back(
            {kind, guarded(conjunct, guard),
             fmt::format("{} may not hold {}",
                         quote(conjunct.range, fmt::format("this {}", kc::nameOf(kind))), when),
             isInSpec ? conjunct.range : Range()});
        path_.learn(claims.back().holds);
      });
    }
    if (tryToProve(clause.range, claims) || kind == DiagnosticKind::Assertion)
      for (const Claim &claim : claims)
        path_.assume(claim.holds);
  }
}

/// Plain conjuncts go first, since they are what lets the reads in the others be resolved.
void Executor::assumeClauses(llvm::ArrayRef<Clause> clauses) {
  const auto isIntricate = [&](const Expr &expr) {
    return expr.kind == ExprKind::Forall || expr.kind == ExprKind::Exists ||
           expr.kind == ExprKind::Call;
  };
  const auto isDisjoint = [](const Expr &expr) { return expr.kind == ExprKind::Disjoint; };
  // Whether a longer extent keeps a formula true is known only while no extent must be apart.
  const llvm::SaveAndRestore transfers(reading_.transfersExtents,
                                       reading_.onExit ||
                                           llvm::none_of(clauses, [&](const Clause &clause) {
                                             return anyNode(clause.expr, isDisjoint);
                                           }));
  for (const bool intricate : {false, true})
    for (const Clause &clause : clauses)
      forEachConjunct(*clause.expr, terms_.boolean(true), [&](const Expr &conjunct, Term guard) {
        if (anyNode(&conjunct, isIntricate) != intricate)
          return;
        path_.assume(guarded(conjunct, guard));
        if (!isValid(conjunct))
          return;
        const Region value = pointer(*conjunct.operand(0));
        const Term bytes = bytesOf(conjunct);
        path_.assume(terms_.implies(terms_.all({guard, terms_.isPositive(bytes)}),
                                    terms_.negation(terms_.isZero(value.block))));
        validRegions_.push_back({value.block, value.begin, terms_.add(value.begin, bytes)});
      });
}

} // namespace kc::verify
