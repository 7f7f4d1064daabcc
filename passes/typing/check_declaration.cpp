// Whole declarations, and the scopes and tables that their expressions share.
#include "passes/typing/checker.h"

namespace kc::typing {

using surface::DeclKind;

const TypedBody &Checker::bodyOf(Entity &entity) {
  entity.bodyOnce.run([&] { checkDeclaration(entity); });
  return entity.body;
}

void Checker::checkDeclaration(Entity &entity) {
  const surface::Decl &decl = *entity.decl;
  const Signature &signature = workspace_.signatureOf(entity);
  const auto makeUnknown = [this](Bound bound) { return unknown(bound); };
  TypeResolver resolver(workspace_, entity, makeUnknown);
  entity_ = &entity;
  resolver_ = &resolver;
  errors_ = 0;
  addressesFrame_ = writesMemory_ = false;
  refer(Reference::Kind::Declaration, decl.nameRange, decl.nameRange, &decl, signature.type);
  NameSet typeParameters;
  for (const surface::Identifier &parameter : decl.typeParameters)
    requireDistinct(parameter, "type parameters", typeParameters);
  if (surface::isType(decl.kind))
    checkMembers(decl);
  else
    checkValue(entity);
  finish(entity.body);
  entity.body.failed |= signature.failed || decl.incomplete;
}

void Checker::requireDistinct(const surface::Identifier &name, std::string_view plural,
                              NameSet &seen) {
  if (!seen.insert(name.name).second)
    report(DiagnosticKind::Name, name.range,
           fmt::format("there are two {} `{}`", plural, name.name.view()));
}

void Checker::checkMembers(const surface::Decl &type) {
  NameSet cases;
  for (size_t i = 0; i < type.cases.size(); ++i) {
    const surface::CaseDecl &each = type.cases[i];
    requireDistinct({each.name, each.range}, "constructors", cases);
    if (type.kind == DeclKind::Variant)
      refer(Reference::Kind::Constructor, each.range, each.range, &type, nullptr);
    NameSet fields;
    for (size_t j = 0; j < each.fields.size(); ++j) {
      const surface::FieldDecl &field = each.fields[j];
      requireDistinct({field.name, field.range}, "fields", fields);
      refer(Reference::Kind::Field, field.range, field.range, &type,
            entity_->signature.cases[i][j]);
    }
  }
}

void Checker::checkValue(Entity &entity) {
  const surface::Decl &decl = *entity.decl;
  Term *type = entity.signature.type;
  const bool isFunction = entity.isFunction();
  if (isFunction)
    declareParameters(decl.parameters, type->parameters());
  callable_ = {.result = isFunction ? type->result() : type, .canReturn = isFunction};
  locals_.push_back({environment_.resultName, decl.nameRange, callable_.result});

  hasPrecondition_ = false;
  if (isFunction)
    checkClauses(decl.clauses, false);
  else if (!decl.clauses.empty())
    report(DiagnosticKind::Contract, decl.clauses.front().range,
           "only a function can have clauses");
  if (!entity.contracts.empty()) {
    leaveScope(0);
    for (const Entity *contract : entity.contracts)
      checkContract(*contract, entity);
    for (uint32_t i = 0; i < decl.parameters.size(); ++i)
      bindName(decl.parameters[i].name, i);
  }

  if (decl.body && (entity.isDefinedHere() || entity.has(AttributeKind::Substitute))) {
    formula_ = decl.kind == DeclKind::Spec ? Formula::Inside : Formula::None;
    check(*decl.body, callable_.result);
    formula_ = Formula::None;
  }
  leaveScope(0);
}

void Checker::declareParameters(llvm::ArrayRef<surface::Parameter> parameters, Terms types) {
  const size_t first = locals_.size();
  for (size_t i = 0; i < types.size(); ++i) {
    // A `val` of function type names no parameters.
    const surface::Parameter parameter =
        i < parameters.size()
            ? parameters[i]
            : surface::Parameter{environment_.wildcardName, entity_->decl->nameRange};
    if (!extracted() && isBoundSince(parameter.name, first))
      report(DiagnosticKind::Name, parameter.range,
             fmt::format("there are two parameters `{}`", parameter.name.view()));
    locals_.push_back({parameter.name, parameter.range, types[i], false, true});
    bindName(parameter.name, static_cast<uint32_t>(locals_.size() - 1));
    if (i < parameters.size())
      refer(Reference::Kind::Parameter, parameter.range, parameter.range, nullptr, types[i]);
  }
}

void Checker::finish(TypedBody &body) {
  for (Term *each : unknowns_) {
    if (each->solution)
      continue;
    switch (each->bound) {
    case Bound::Anything: each->solution = terms_.unit(); break;
    case Bound::Unstated: each->solution = terms_.any(); break;
    case Bound::Number:
    case Bound::Integer: each->solution = terms_.scalar(Scalar::U32); break;
    case Bound::Float: each->solution = terms_.scalar(Scalar::F64); break;
    case Bound::Nullable: each->solution = terms_.pointer(PointerKind::Buffer, terms_.any()); break;
    }
  }
  // After this, no look-up shortens a chain of solutions, so other threads can read them.
  for (Term *each : unknowns_)
    resolved(each);
  for (const surface::Integer *literal : uncheckedLiterals_)
    checkFits(*literal, *typeAt(literal->annotation));
  for (auto &[reference, type] : references_) {
    reference.type = type ? toString(type) : "";
    workspace_.references.push_back(std::move(reference));
  }

  Arena &arena = terms_.arena;
  body = {.locals = arena.copy(locals_),
          .uses = arena.copy(uses_),
          .lambdas = arena.copy(lambdas_),
          .types = arena.copy(types_),
          .typeParametersUsed = resolver_->typeParametersUsed,
          .returnsEarly = callable_.returnsEarly,
          .addressesFrame = addressesFrame_,
          .writesMemory = writesMemory_,
          .failed = errors_ != 0 || resolver_->failed};
  locals_.clear();
  uses_.clear();
  lambdas_.clear();
  types_.clear();
  unknowns_.clear();
  uncheckedLiterals_.clear();
  coercions_.clear();
  references_.clear();
}

uint32_t Checker::declareLocal(Symbol name, Range range, Term *type, bool isMutable) {
  const auto local = static_cast<uint32_t>(locals_.size());
  locals_.push_back({name, range, type, isMutable});
  bindName(name, local);
  refer(Reference::Kind::Local, range, range, nullptr, type);
  return local;
}

void Checker::bindName(Symbol name, uint32_t local) {
  if (name != environment_.wildcardName)
    hidden_.emplace_back(name,
                         std::exchange(scope_.try_emplace(name, unbound).first->second, local));
}

void Checker::leaveScope(size_t depth) {
  for (; hidden_.size() > depth; hidden_.pop_back())
    scope_[hidden_.back().first] = hidden_.back().second;
}

Term *Checker::unknown(Bound bound) {
  Term *made = unknowns_.emplace_back(terms_.unknown(bound));
  made->isOfCode = !inFormula();
  return made;
}

Term *Checker::resolve(const surface::Type &type) {
  resolver_->allowsInt = inFormula();
  return resolver_->resolve(type);
}

uint32_t Checker::slotFor(Term *type) {
  if (type->kind == TermKind::Scalar)
    return static_cast<uint32_t>(type->scalar);
  if (types_.empty() || types_.back() != type)
    types_.push_back(type);
  return static_cast<uint32_t>(scalarCount + types_.size() - 1);
}

Term *Checker::typeAt(uint32_t slot) {
  return slot < scalarCount ? terms_.scalar(static_cast<Scalar>(slot))
                            : resolved(types_[slot - scalarCount]);
}

Term *Checker::report(DiagnosticKind kind, Range range, std::string message,
                      std::vector<Note> notes) {
  // All errors in a declaration of a .krml have one place, so the first says enough.
  const unsigned most = extracted() ? 1 : 50;
  if (errors_++ < most)
    environment_.diagnostics.error(kind, range, std::move(message), std::move(notes));
  return terms_.error();
}

} // namespace kc::typing
