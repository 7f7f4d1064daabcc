// Tuples, records and variants: their values, fields and patterns.
#include "passes/typing/checker.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::typing {

using namespace surface;

// A field is annotated with the type that it belongs to.
Term *Checker::inferField(const Field &field) {
  Term *base = annotate(field, infer(*field.base));
  if (base->kind == TermKind::Tuple)
    if (const auto position = Environment::findComponent(field.field.name, base->arguments.size()))
      return base->arguments[*position];
  return fieldType(base, field.field);
}

Term *Checker::fieldType(Term *record, const Identifier &field) {
  if (record->kind == TermKind::Error)
    return record;
  if (record->isOpen())
    return fail(field.range, "the type that has the field `{}` is not known here; state it",
                field.name.view());
  if (record->kind != TermKind::Named || !record->entity->is(DeclKind::Record))
    return fail(field.range, "`{}` has no field `{}`{}", toString(record), field.name.view(),
                record->kind == TermKind::Pointer ? "; to reach through a pointer, write `->`"
                                                  : "");

  Entity &entity = *record->entity;
  const auto fields = entity.decl->cases.front().fields;
  const std::optional<uint32_t> position = environment_.findMember(entity, field.name);
  if (!position) {
    std::vector<llvm::StringRef> names;
    for (const FieldDecl &each : fields)
      names.push_back(each.name.str());
    return report(DiagnosticKind::Name, field.range,
                  fmt::format("`{}` has no field `{}`{}", toString(record), field.name.view(),
                              suggestion(field.name.str(), names)));
  }
  const Signature &signature = workspace_.signatureOf(entity);
  resolver_->failed |= signature.failed;
  Term *type = terms_.substitute(signature.cases.front()[*position], record->arguments);
  refer(Reference::Kind::Field, field.range, fields[*position].range, entity.decl, type);
  return type;
}

Term *Checker::inferTuple(const Tuple &tuple, Term *hint) {
  const bool guided =
      hint && hint->kind == TermKind::Tuple && hint->arguments.size() == tuple.parts.size();
  llvm::SmallVector<Term *, 4> parts;
  for (size_t i = 0; i < tuple.parts.size(); ++i)
    parts.push_back(
        joinAlternative(nullptr, *tuple.parts[i], guided ? hint->arguments[i] : nullptr));
  return terms_.tuple(parts);
}

Term *Checker::instantiate(Entity &type, Term *hint) {
  if (hint && hint->entity == &type)
    return hint;
  llvm::SmallVector<Term *, 4> arguments;
  for (size_t i = 0; i < type.decl->typeParameters.size(); ++i)
    arguments.push_back(unknown());
  return terms_.named(type, arguments);
}

Term *Checker::findVariant(QualifiedName name, Range range, size_t given, Term *hint,
                           llvm::SmallVectorImpl<Term *> &fields) {
  fields.assign(given, terms_.error());
  if (hint && hint->kind == TermKind::Error)
    return hint;
  Entity *type = hint ? hint->entity : nullptr;
  const Symbol module = resolver_->writer->name.module;
  // F* may qualify a constructor by the module of an alias.
  if (!type || !type->is(DeclKind::Variant) || !environment_.findMember(*type, name.name) ||
      !(name.module.empty() || name.module == type->name.module || extracted()))
    type = environment_.find(Namespace::Constructor, name, module);
  if (!type)
    return report(DiagnosticKind::Name, range,
                  environment_.describeMissing(Namespace::Constructor, name, module));

  const uint32_t position = *environment_.findMember(*type, name.name);
  const Signature &signature = workspace_.signatureOf(*type);
  resolver_->failed |=
      signature.failed || !workspace_.checkAccess(*type, *resolver_->writer, range);
  const Terms declared = signature.cases[position];
  if (declared.size() != given)
    return fail(range, "`{}` has {} field{}, but is given {}", name.name.view(), declared.size(),
                declared.size() == 1 ? "" : "s", given);
  Term *variant = instantiate(*type, hint);
  for (size_t i = 0; i < given; ++i)
    fields[i] = terms_.substitute(declared[i], variant->arguments);
  const Range written = {
      range.begin, std::min(range.end, range.begin + static_cast<uint32_t>(name.str().size()))};
  refer(Reference::Kind::Constructor, written, type->decl->cases[position].range, type->decl,
        variant);
  return variant;
}

Term *Checker::inferConstruct(const Construct &construct, Term *hint) {
  llvm::SmallVector<Term *, 4> fields;
  Term *variant =
      findVariant(construct.constructor, construct.range, construct.arguments.size(), hint, fields);
  for (size_t i = 0; i < fields.size(); ++i)
    check(*construct.arguments[i], fields[i]);
  return variant;
}

Term *Checker::inferRecord(const Record &record, Term *hint) {
  Term *type = resolve(*record.type);
  if (hint && (hint->entity == type->entity || type->kind == TermKind::Unknown))
    agree(type, hint, record.range);
  type = resolved(type);
  const bool isRecord = type->entity && type->entity->is(DeclKind::Record);
  if (!isRecord && type->kind != TermKind::Error)
    type = fail(record.type->range, "`{}` is not a record", toString(type));

  const unsigned errorsBefore = errors_;
  NameSet seen;
  for (const FieldValue &each : record.fields) {
    requireDistinct(each.field, "fields", seen);
    check(*each.value, fieldType(type, each.field));
  }
  if (isRecord && type->entity->has(AttributeKind::Union))
    return seen.size() == 1 ? type
                            : fail(record.range, "a value of a union gives exactly one field");
  if (isRecord && errors_ == errorsBefore &&
      seen.size() != type->entity->decl->cases.front().fields.size())
    for (const FieldDecl &field : type->entity->decl->cases.front().fields)
      if (!seen.contains(field.name))
        fail(record.range, "the field `{}` has no value", field.name.view());
  return type;
}

void Checker::checkPattern(const Pattern &pattern, Term *type, bool isMutable, size_t firstLocal) {
  // The error may be in a signature. Patterns then need not agree, and must not be compared.
  resolver_->failed |= resolved(type)->kind == TermKind::Error;
  switch (pattern.kind) {
  case PatternKind::Wildcard: return;
  case PatternKind::Variable: {
    const Symbol name = pattern.name.name;
    if (locals_.size() != firstLocal && !extracted() && isBoundSince(name, firstLocal))
      report(DiagnosticKind::Name, pattern.range,
             fmt::format("this pattern binds `{}` twice", name.view()));
    pattern.annotation = declareLocal(name, pattern.range, type, isMutable);
    return;
  }
  case PatternKind::Literal: {
    Term *literal = infer(*pattern.literal, type);
    if (!coerce(*pattern.literal, literal, resolved(type)))
      mismatch(pattern.range, literal, type);
    return;
  }
  default: break;
  }
  llvm::SmallVector<Term *, 4> parts;
  Term *own = inferCompoundPattern(pattern, resolved(type), parts);
  // Not even `any` has parts to match.
  if (unify(own, type, false) != Agreement::Agree)
    mismatch(pattern.range, own, type);
  pattern.annotation = slotFor(own);
  for (size_t i = 0; i < parts.size(); ++i)
    checkPattern(*pattern.parts[i], parts[i], isMutable, firstLocal);
}

Term *Checker::inferCompoundPattern(const Pattern &pattern, Term *type,
                                    llvm::SmallVectorImpl<Term *> &parts) {
  if (pattern.kind == PatternKind::Construct)
    return findVariant(pattern.name, pattern.range, pattern.parts.size(), type, parts);
  if (pattern.kind == PatternKind::Tuple) {
    for (size_t i = 0; i < pattern.parts.size(); ++i)
      parts.push_back(unknown());
    return terms_.tuple(parts);
  }
  Term *record = type;
  if (!pattern.name.name.empty()) {
    record = resolve({.kind = TypeKind::Named, .range = pattern.range, .name = pattern.name});
    if (record->entity == type->entity)
      agree(record, type, pattern.range);
  }
  if (record->kind != TermKind::Error && !(record->entity && record->entity->is(DeclKind::Record)))
    record = fail(pattern.range, "`{}` is not a record", toString(record));
  NameSet seen;
  for (size_t i = 0; i < pattern.parts.size(); ++i) {
    requireDistinct(pattern.fields[i], "fields", seen);
    parts.push_back(fieldType(record, pattern.fields[i]));
  }
  return record;
}

} // namespace kc::typing
