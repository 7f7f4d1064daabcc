#include "passes/lowering/type_catalogue.h"

#include "ast/support/limits.h"
#include "passes/typing/checker.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::lowering {

using core::DataKind;
using core::DataType;
using core::Type;
using core::TypeKind;
using surface::DeclKind;
using typing::Entity;
using typing::Term;
using typing::TermKind;

namespace {

/// The data type that a value of this type holds within itself, and not behind a pointer.
const DataType *heldData(const Type *type) {
  while (type->isArray())
    type = type->element;
  return type->data;
}

DataKind kindOf(const Entity *entity) {
  if (!entity)
    return DataKind::Tuple;
  if (entity->is(DeclKind::Record))
    return entity->has(AttributeKind::Union) ? DataKind::Variant : DataKind::Record;
  if (entity->is(DeclKind::Variant) && !entity->decl->cases.empty())
    return DataKind::Variant;
  return entity->decl && !entity->has(AttributeKind::Runtime) ? DataKind::Opaque
                                                              : DataKind::Foreign;
}

enum class Visit : uint8_t { New, Open, Done };

const DataType *findSelfContaining(const DataType &data, std::vector<Visit> &visits) {
  if (visits[data.id] != Visit::New)
    return visits[data.id] == Visit::Open ? &data : nullptr;
  visits[data.id] = Visit::Open;
  for (const core::Variable &field : data.fields)
    if (const DataType *inner = heldData(field.type))
      if (const DataType *found = findSelfContaining(*inner, visits))
        return found;
  visits[data.id] = Visit::Done;
  return nullptr;
}

/// The numbers and pointers in a value, counted until they pass the limit. `known` is by a data
/// type's id.
uint64_t scalarsIn(const Type &type, std::vector<uint64_t> &known) {
  constexpr uint64_t tooMany = limits::scalarsInType + 1;
  if (type.isArray())
    return std::min(llvm::SaturatingMultiply(type.length, scalarsIn(*type.element, known)),
                    tooMany);
  if (!type.data || type.data->fields.empty())
    return 1;
  uint64_t &count = known[type.data->id];
  if (count == 0)
    for (const core::Variable &field : type.data->fields)
      count = std::min(count + scalarsIn(*field.type, known), tooMany);
  return count;
}

std::strong_ordering compareType(const Type *a, const Type *b) {
  if (a == b)
    return std::strong_ordering::equal;
  const auto head = [](const Type *t) {
    // Large types go by size first, so that comparing deep ones does not descend them.
    constexpr uint32_t large = 32;
    return std::tuple(std::max(t->parts, large), t->kind, t->scalar, t->pointer, t->length);
  };
  if (const auto order = head(a) <=> head(b); std::is_neq(order))
    return order;
  if (a->data)
    return compareDeclarations(*a->data, *b->data);
  const auto order = compareTypes(a->parameters, b->parameters);
  return std::is_neq(order) ? order : compareType(a->element, b->element);
}

} // namespace

std::strong_ordering compareTypes(Types a, Types b) {
  return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(),
                                                compareType);
}

const Type *boxedType(const Type *type) {
  const bool boxed = type->isPointer() && type->element->data &&
                     type->element->data->attributes.has(AttributeKind::Boxed);
  return boxed ? type->element : nullptr;
}

TypeCatalogue::TypeCatalogue(typing::Environment &environment, core::Program &program)
    : environment_(environment), program_(program), arena_(program.arenas.add()),
      plain_(environment.entities().size()) {}

void TypeCatalogue::fail(DiagnosticKind kind, Range range, std::string message) {
  environment_.diagnostics.error(kind, range, std::move(message));
  throw Failure();
}

void TypeCatalogue::failAsEndless(Range range, std::string message) {
  endless_ = true;
  fail(DiagnosticKind::Limit, range, std::move(message));
}

void TypeCatalogue::requireDefined(const Type *type, Range range) {
  if (type->kind == TypeKind::Any || (type->data && type->data->kind == DataKind::Opaque))
    fail(DiagnosticKind::Type, range,
         fmt::format("`{}` has no definition, so there can only be pointers to it",
                     toString(*type)));
}

Declaration TypeCatalogue::declarationOf(const Entity &entity, bool isInstance) const {
  if (!entity.decl)
    return {.name = entity.name,
            .placement = {.prefix = environment_.prefixOf(entity.name.module),
                          .visibility = Visibility::Private}};
  Declaration declaration = *entity.decl;
  declaration.name = entity.name;
  declaration.extracted = entity.module->extracted;
  if (isInstance || entity.module->builtIn)
    declaration.placement.file = {};
  if (entity.module->builtIn)
    declaration.placement = {.prefix = declaration.placement.prefix,
                             .visibility = Visibility::Private};
  return declaration;
}

const Type *TypeCatalogue::lower(Term *term, Types arguments, Range range,
                                 typing::Workspace &workspace, Memo *memo) {
  Request request{arguments, range, workspace, memo};
  return lower(term, request);
}

const Type *TypeCatalogue::lower(Term *term, Request &request) {
  term = typing::resolved(term);
  const bool isWorthKeeping =
      request.memo && !term->arguments.empty() &&
      !(term->kind == TermKind::Pointer && term->element()->kind == TermKind::Scalar);
  const Type *known = isWorthKeeping ? request.memo->lookup(term) : nullptr;
  if (term->kind == TermKind::Parameter) {
    known = request.arguments[term->number];
    ++request.parametersMet;
  }
  count(known ? known->parts : 1, request);
  if (known)
    return known;
  const unsigned metBefore = request.parametersMet;
  const Type *type = lowerKind(term, request);
  if (isWorthKeeping && request.parametersMet == metBefore)
    (*request.memo)[term] = type;
  return type;
}

void TypeCatalogue::count(unsigned parts, Request &request) {
  request.parts += parts;
  if (request.parts <= limits::typeSize)
    return;
  const std::string tooLarge = fmt::format("a type here has more than {} parts", limits::typeSize);
  if (request.arguments.empty())
    fail(DiagnosticKind::Limit, request.range, tooLarge);
  failAsEndless(request.range, tooLarge + "; does a generic use itself at ever larger types?");
}

const Type *TypeCatalogue::lowerKind(Term *term, Request &request) {
  core::TypeTable &types = program_.types;
  switch (term->kind) {
  case TermKind::Scalar: return types.scalar(term->scalar);
  case TermKind::Unit: return types.unit();
  case TermKind::String: return types.string();
  case TermKind::Any: return types.pointer(PointerKind::Buffer, types.any());

  case TermKind::Pointer:
  case TermKind::Array: {
    const bool opaque =
        term->kind == TermKind::Pointer && typing::resolved(term->element())->kind == TermKind::Any;
    const Type *element = opaque ? types.any() : lower(term->element(), request);
    if (element->isUnit())
      return element;
    if (term->kind == TermKind::Pointer)
      return types.pointer(term->pointer, element);
    return array(element, term->number, request.range);
  }
  case TermKind::Function: return lowerFunction(term, request);
  case TermKind::Tuple:
  case TermKind::Named: return lowerNamed(term, request);
  default: throw Failure();
  }
}

const Type *TypeCatalogue::array(const Type *element, uint64_t length, Range range) {
  requireDefined(element, range);
  const Type *type = program_.types.array(element, length);
  if (element->isArray() || element->data) {
    const std::lock_guard lock(mutex_);
    Range &first = nestedArrays_.try_emplace(type, range).first->second;
    first = range.begin < first.begin ? range : first;
  }
  return type;
}

const Type *TypeCatalogue::lowerFunction(Term *term, Request &request) {
  llvm::SmallVector<const Type *, 8> parts;
  for (Term *part : term->arguments) {
    const Type *type = parts.emplace_back(lower(part, request));
    if (type->isArray())
      fail(DiagnosticKind::Type, request.range,
           "C cannot pass an array by value; use a buffer, or a record that holds it");
  }
  const Type *result = parts.pop_back_val();
  llvm::erase_if(parts, std::mem_fn(&Type::isUnit));
  return program_.types.function(parts, result);
}

const Type *TypeCatalogue::lowerNamed(Term *term, Request &request) {
  Entity *entity = term->entity;
  const bool isPlain = entity && entity->decl && term->arguments.empty();
  if (isPlain)
    if (const Type *known = plain_[entity->ordinal].load(std::memory_order_acquire))
      return known;

  const std::lock_guard lock(mutex_);
  const uint64_t mattering =
      entity && !isPlain ? phantoms.mattering(*entity, request.workspace) : ~uint64_t{0};
  llvm::SmallVector<const Type *, 4> arguments;
  for (size_t i = 0; i < term->arguments.size(); ++i)
    arguments.push_back(hasParameter(mattering, i) ? lower(term->arguments[i], request)
                                                   : program_.types.unit());
  const Type *type = instance(entity, arguments, request);
  // Inside another definition, it may point to a type whose fields are still being added.
  if (isPlain && depth_ == 0)
    plain_[entity->ordinal].store(type, std::memory_order_release);
  return type;
}

const Type *TypeCatalogue::instance(Entity *entity, Types arguments, const Request &request) {
  const auto [entry, isNew] = instances_.try_emplace(Key(entity, arguments.vec()));
  if (!isNew && !entry->second)
    throw Failure();
  if (!isNew) {
    namedAgain_.insert(entry->second);
    return entry->second;
  }
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > limits::nesting)
    fail(DiagnosticKind::Limit, request.range,
         fmt::format("data types here name each other more than {} levels deep", limits::nesting));
  if (instances_.size() > limits::instances)
    failAsEndless(request.range,
                  fmt::format("the program needs more than {} data types", limits::instances));

  DataType &data = *made_.emplace_back(std::make_unique<DataType>());
  if (entity)
    static_cast<Declaration &>(data) =
        declarationOf(*entity, entity->decl && phantoms.isGeneric(*entity, request.workspace));
  else
    data.placement.visibility = Visibility::Private;
  data.id = entity ? entity->ordinal : UINT32_MAX;
  data.kind = kindOf(entity);

  llvm::SmallVector<const Type *, 4> shown;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (!entity || hasParameter(phantoms.mattering(*entity, request.workspace), i))
      shown.push_back(arguments[i]);
  data.typeArguments = arena_.copy(shown);
  data.type = program_.types.data(data);

  const bool boxed = data.attributes.has(AttributeKind::Boxed);
  entry->second = boxed ? program_.types.pointer(PointerKind::Buffer, data.type) : data.type;
  try {
    if (define(data, entity, arguments, request)->isUnit()) {
      // A type that was defined meanwhile points to it, and would have been erased in turn.
      if (namedAgain_.contains(entry->second))
        fail(DiagnosticKind::Unsupported, entity ? entity->decl->nameRange : request.range,
             fmt::format("`{}` is recursive but holds no data; give it a field that does",
                         toString(*data.type)));
      entry->second = program_.types.unit();
    }
  } catch (const Failure &) {
    // Types that were finished meanwhile may point to it, so it stays, with nothing inside.
    entry->second = nullptr;
    data.kind = DataKind::Opaque;
    data.cases.clear();
    data.fields.clear();
    throw;
  }
  return entry->second;
}

const Type *TypeCatalogue::define(DataType &data, Entity *entity, Types arguments,
                                  const Request &request) {
  if (!entity) {
    data.cases.emplace_back();
    // Its fields get no place, since the first to ask differs from run to run.
    for (size_t i = 0; i < arguments.size(); ++i)
      addField(data, {.name = environment_.componentName(i), .type = arguments[i]}, request.range);
  } else if (entity->decl) {
    if (typing::Checker(request.workspace).bodyOf(*entity).failed)
      throw Failure();
    const typing::Signature &signature = request.workspace.signatureOf(*entity);
    for (size_t i = 0; i < signature.cases.size(); ++i) {
      const surface::CaseDecl &declared = entity->decl->cases[i];
      const auto startCase = [&](Symbol name, Range range) {
        data.cases.push_back({name, range, static_cast<uint32_t>(data.fields.size())});
      };
      // Each field of a union is a case of its own.
      const bool casePerField = data.kind == DataKind::Variant && entity->is(DeclKind::Record);
      if (!casePerField)
        startCase(declared.name, declared.range);
      for (size_t j = 0; j < declared.fields.size(); ++j) {
        const surface::FieldDecl &field = declared.fields[j];
        if (casePerField)
          startCase(field.name, field.range);
        addField(data,
                 {.name = field.name,
                  .type = lower(signature.cases[i][j], arguments, field.range, request.workspace),
                  .range = field.range,
                  .isMutable = field.isMutable},
                 field.range);
      }
    }
  }
  const bool isEmpty = data.kind <= DataKind::Tuple && data.fields.empty();
  return isEmpty ? program_.types.unit() : data.type;
}

void TypeCatalogue::addField(DataType &data, const core::Variable &field, Range range) {
  if (field.type->isUnit())
    return;
  requireDefined(field.type, range);
  data.fields.push_back(field);
  ++data.cases.back().fieldCount;
}

std::vector<const Type *> TypeCatalogue::unions() const {
  std::vector<const Type *> found;
  for (const auto &data : made_)
    if (data->attributes.has(AttributeKind::Union))
      found.push_back(data->type);
  return found;
}

// Only the innermost such types are reported.
void TypeCatalogue::reportTooLarge() const {
  std::vector<uint64_t> known(program_.dataTypes.size());
  const auto fits = [&](const Type *type) {
    return scalarsIn(*type, known) <= limits::scalarsInType;
  };
  const auto report = [&](const Type *type, Range range) {
    environment_.diagnostics.error(
        DiagnosticKind::Limit, range,
        fmt::format("`{}` is too large for C: it holds more than {} numbers and pointers",
                    toString(*type), limits::scalarsInType));
  };
  for (const auto &[type, range] : nestedArrays_)
    if (!fits(type) && fits(type->element))
      report(type, range);
  for (const auto &data : program_.dataTypes)
    if (!fits(data->type) &&
        llvm::all_of(data->fields, [&](const core::Variable &field) { return fits(field.type); }))
      report(data->type, data->nameRange);
}

bool TypeCatalogue::finish() {
  if (instances_.size() > limits::instances)
    return false;
  std::erase_if(made_, [](const auto &data) {
    return data->kind <= DataKind::Tuple && data->fields.empty();
  });
  appendInOrder(program_.dataTypes, made_);
  std::vector<Visit> visits(program_.dataTypes.size());
  for (const auto &data : program_.dataTypes)
    if (const DataType *found = findSelfContaining(*data, visits)) {
      environment_.diagnostics.error(
          DiagnosticKind::Type, found->nameRange.known() ? found->nameRange : data->nameRange,
          fmt::format("`{}` contains itself, so it has no size; put a `ref` in between",
                      toString(*found->type)));
      return false;
    }
  reportTooLarge();
  return true;
}

} // namespace kc::lowering
