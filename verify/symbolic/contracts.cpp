// Reads a contract at the arguments of the current frame. The function's own proof and each of its
// calls use this one reading, so what one assumes is exactly what the other proves.
#include "ast/core/formulas.h"
#include "ast/core/printer.h"
#include "verify/symbolic/executor.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::verify {

using namespace core;

namespace {

/// The pointer whose memory a location is part of.
const Expr &pointerUnder(const Expr &location) {
  switch (location.kind) {
  case ExprKind::Span:
  case ExprKind::Slice:
  case ExprKind::Offset:
  case ExprKind::Cast: return pointerUnder(*location.operand(0));
  case ExprKind::AddressOf:
  case ExprKind::Decay: {
    const Expr &root = *rootOfPlace(location.operand(0));
    return root.kind == ExprKind::Index ? pointerUnder(*root.operand(0)) : location;
  }
  default: return location;
  }
}

NamedPointer *findNamed(NamedPointers &pointers, const Expr &expr) {
  return const_cast<NamedPointer *>(verify::findNamed(pointers, expr));
}

/// Null unless the write is through one of the pointers.
NamedPointer *pointerOf(const Write &write, NamedPointers &pointers) {
  const Origin &origin = *write.origin;
  const auto found = llvm::find_if(pointers, [&](const NamedPointer &named) {
    return origin.isArgument() && named.root == origin.parameter &&
           (origin.kind == Origin::Kind::Parameter
                ? !named.path
                : named.path && write.path && samePath(named.path, write.path));
  });
  return found == pointers.end() ? nullptr : &*found;
}

void markWritten(NamedPointers &pointers, const Write &write) {
  if (NamedPointer *named = pointerOf(write, pointers))
    named->isWritten = true;
  else if (write.origin->kind == Origin::Kind::Loaded)
    for (NamedPointer &any : pointers)
      any.isWritten |=
          any.path && any.root == write.origin->parameter && isWritable(any.type->pointer);
}

} // namespace

const NamedPointer *findNamed(const NamedPointers &pointers, const Expr &expr) {
  const auto found = llvm::find_if(pointers, [&](const NamedPointer &named) {
    return named.path ? samePath(named.path, &expr) : expr.isLocal(*named.root);
  });
  return found == pointers.end() ? nullptr : &*found;
}

Interface Executor::interfaceOf() {
  const Function &function = *frame_->function;
  const Contract &contract = function.contract;
  const llvm::SaveAndRestore inFormula(reading_, asFormula());
  Interface interface;
  for (uint32_t i = 0; i < function.parameterCount; ++i)
    if (const Variable &parameter = function.locals[i]; parameter.type->isPointer())
      interface.pointers.push_back({nullptr, LocalId{i}, parameter.name.str().str(), parameter.type,
                                    Region::of(frame_->arguments[i])});
  reading_.onEntry = &interface.pointers;
  addExtents(contract.normal->onEntry, interface.pointers);
  interface.hasUnnamedExtents = !contract.normal->onEntry.unstatedExtents.empty();

  for (const Clause &clause : contract.modifies) {
    const Location listed = location(*clause.expr);
    interface.footprint.parts.push_back({listed.region, clause.expr->type->element});
    // A global pointer names the variable as well as what it points to.
    if (const Global *global =
            clause.expr->kind == ExprKind::Global ? clause.expr->global : nullptr;
        global && !global->isArray && global->variable.isMutable)
      interface.footprint.parts.push_back({placeOfGlobal(*global).region});
    if (NamedPointer *named = findNamed(interface.pointers, pointerUnder(*clause.expr))) {
      named->isWritten = true;
      if (!listed.isVague)
        interface.countedWrites.emplace_back(named - interface.pointers.data(), listed.region);
    }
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
  else if (!function.hasBody())
    addEffectsOfCallbacks(interface);
  for (const Clause &clause : contract.frees) {
    interface.freed.push_back(pointer(*clause.expr));
    if (isPath(function, clause.expr)) {
      NamedPointer &named = name(*clause.expr, interface.pointers);
      named.isWritten = named.isFreed = true;
    }
  }
  if (!contract.decreases.empty())
    interface.measure = evaluateAt(0, *contract.decreases.front().expr)[0];
  return interface;
}

NamedPointer &Executor::name(const Expr &path, NamedPointers &pointers) {
  if (NamedPointer *known = findNamed(pointers, path))
    return *known;
  const Expr *root = &path;
  while (root->operandCount > 0)
    root = root->operand(0);
  return pointers.emplace_back(NamedPointer{
      &path, root->kind == ExprKind::Local ? std::optional(root->local) : std::nullopt,
      path.isLocal(frame_->function->resultId()) ? "result" : toString(*frame_->function, &path),
      path.type, pointer(path)});
}

/// The extent of a path is the largest of those whose guard holds.
void Executor::addExtents(const PointerClaims &claims, NamedPointers &pointers) {
  for (const StatedExtent &extent : claims.extents) {
    const Term guard =
        extent.guard.condition ? evaluateAt(0, *extent.guard.condition)[0] : terms_.boolean(true);
    const Term bytes = terms_.choice(guard, bytesOf(*extent.valid), terms_.number(0));
    NamedPointer &named = name(*extent.pointer(), pointers);
    named.bytes = named.bytes ? terms_.maximum(named.bytes, bytes) : bytes;
  }
}

/// The pointer analysis counts what a global pointer points to as part of the global.
void Executor::addGlobal(Footprint &footprint, const Global &global) {
  const Place whole = placeOfGlobal(global);
  if (whole.inMemory())
    footprint.parts.push_back({whole.region, whole.type});
  if (!global.isArray && shapes_.of(*whole.type).hasPointers)
    footprint.beyond = Footprint::Beyond::Escaped;
}

/// An external's `modifies` clause speaks for its C code. The program's functions that it is given
/// may still write or free their globals, and call other C code.
void Executor::addEffectsOfCallbacks(Interface &interface) {
  for (const auto &[parameter, argument] :
       llvm::zip(frame_->function->parameters(), frame_->arguments))
    for (const Function *callback : plan_.callbacksIn(*parameter.type)) {
      if (parameter.type->kind == TypeKind::Function &&
          path_.refutes(terms_.equal(argument[0], terms_.number(callback->id + 1))))
        continue;
      interface.mayFreeAnything |= plan_[*callback].reachesOutside;
      for (const Clause &freed : callback->contract.frees)
        interface.mayFreeAnything |=
            anyNode(freed.expr, [](const Expr &node) { return node.kind == ExprKind::Global; });
      for (const Write &write : job_.facts.writesOf(*callback))
        if (write.origin->kind == Origin::Kind::Global)
          addGlobal(interface.footprint, *write.origin->global);
    }
  if (interface.mayFreeAnything)
    interface.footprint.beyond = Footprint::Beyond::Escaped;
}

/// With no `modifies` clause, the pointer analysis says through which pointers a function writes.
/// Its proof keeps each write within the extent of its pointer.
void Executor::inferFootprint(Interface &interface, llvm::ArrayRef<Write> writes) {
  const Function &function = *frame_->function;
  Footprint &footprint = interface.footprint;
  interface.mayFreeAnything = plan_[function].reachesOutside;
  bool writesAnything = interface.mayFreeAnything;
  for (const Write &write : writes) {
    const Origin &origin = *write.origin;
    if (origin.kind == Origin::Kind::Global) {
      addGlobal(footprint, *origin.global);
      writesAnything |= footprint.beyond != Footprint::Beyond::Nothing;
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
    const bool isReadString = parameter.type->kind == TypeKind::String && !function.hasBody() &&
                              plan_.isBuiltIn(function.range) && plan_.hasNullStrings();
    if (!isReference && !isReadString && parameter.type->kind != TypeKind::Function)
      continue;
    const Term isNull = terms_.isZero(argument[0]);
    const Term isGiven = llvm::is_contained(function.contract.normal->nullable, LocalId{i})
                             ? terms_.negation(isNull)
                             : terms_.boolean(true);
    const std::string subject =
        fmt::format("this call of `{}`, through its parameter `{}`,", name, parameter.name.view());
    if (isReference)
      claimExtent(Region::of(argument), terms_.number(shapes_.sizeOf(*parameter.type->element)),
                  isGiven, subject, {});
    else if (function.hasBody() || plan_.isBuiltIn(function.range))
      claims.push_back({DiagnosticKind::Null, terms_.implies(isGiven, terms_.negation(isNull)),
                        subject + " may go through a null pointer"});
  }
  for (const Clause &clause : function.contract.preconditions)
    forEachConjunct(*clause.expr, terms_.boolean(true), [&](const Expr &conjunct, Term guard) {
      if (isExtentPredicate(conjunct))
        return claimExtent(pointer(*conjunct.operand(0)), bytesOf(conjunct), guard,
                           fmt::format("this call of `{}`, which requires {},", name,
                                       quote(conjunct.range, "an extent")),
                           clause.range);
      const DiagnosticKind kind = anyNode(&conjunct, isExtentPredicate) ? DiagnosticKind::Bounds
                                  : anyNode(&conjunct, isSeparationPredicate)
                                      ? DiagnosticKind::Aliasing
                                      : DiagnosticKind::Precondition;
      claims.push_back({kind, guarded(conjunct, guard),
                        fmt::format("{} may not hold in this call of `{}`",
                                    quote(conjunct.range, "a precondition"), name),
                        clause.range});
    });
  // The other separations are conjuncts of the clauses.
  for (const Separation &separation : function.contract.normal->onEntry.separations)
    if (separation.kind == Separation::Kind::WhereWritten)
      claimSeparate(claims, interface, separation);
  return claims;
}

void Executor::claimSeparate(Claims &claims, const Interface &interface,
                             const Separation &separation) {
  llvm::SmallVector<const NamedPointer *, 8> earlier;
  for (const Expr *path : separation.locations) {
    const NamedPointer &b = *verify::findNamed(interface.pointers, *path);
    for (const NamedPointer *a : earlier)
      if (a->isWritten || b.isWritten)
        claims.push_back({DiagnosticKind::Aliasing,
                          apart(locationOf(*a, a->value), locationOf(b, b.value)),
                          fmt::format("`{}` and `{}` may overlap in this call of `{}`", a->name,
                                      b.name, frame_->function->name.name.view()),
                          separation.clause});
    earlier.push_back(&b);
  }
}

/// Splits a formula at `&&`, through implications and `let`s.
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
void Executor::assumeClauses(llvm::ArrayRef<Clause> clauses, const CallSummary &summary) {
  const auto isIntricate = [&](const Expr &expr) {
    return expr.kind == ExprKind::Forall || expr.kind == ExprKind::Exists ||
           expr.kind == ExprKind::Call;
  };
  const auto isDisjoint = [](const Expr &expr) { return expr.kind == ExprKind::Disjoint; };
  // Whether a longer extent keeps a formula true is known only while no extent must be apart.
  const bool needsApart = !reading_.onExit && llvm::any_of(clauses, [&](const Clause &clause) {
    return anyNode(clause.expr, isDisjoint);
  });
  for (const bool intricate : {false, true})
    for (const Clause &clause : clauses)
      forEachConjunct(*clause.expr, terms_.boolean(true), [&](const Expr &conjunct, Term guard) {
        if (anyNode(&conjunct, isIntricate) != intricate)
          return;
        const llvm::SaveAndRestore transfers(reading_.transfersExtents,
                                             !needsApart && summary.keepsExtents(conjunct));
        path_.assume(guarded(conjunct, guard));
        if (!isExtentPredicate(conjunct))
          return;
        const Region value = pointer(*conjunct.operand(0));
        const Term bytes = bytesOf(conjunct);
        path_.assume(terms_.implies(terms_.all({guard, terms_.isPositive(bytes)}),
                                    terms_.negation(terms_.isZero(value.block))));
        validRegions_.push_back({value.block, value.begin, terms_.add(value.begin, bytes)});
      });
}

} // namespace kc::verify
