// The dispatch over expressions, conversions, literals and names.
#include "ast/support/limits.h"
#include "passes/typing/checker.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::typing {

using namespace surface;

static bool fits(const Integer &literal, Scalar type) {
  if (!literal.negative && literal.magnitude() <= INT8_MAX)
    return true;
  return literal.magnitude() <= (literal.negative ? Bits{0} - smallestOf(type) : largestOf(type));
}

Term *Checker::infer(const Expr &expr, Term *hint) {
  return resolved(inferKind(expr, hint ? resolved(hint) : nullptr));
}

Term *Checker::inferKind(const Expr &expr, Term *hint) {
  switch (expr.kind) {
  case ExprKind::Unit:
  case ExprKind::Comment: return terms_.unit();
  case ExprKind::Bool: return terms_.boolean();
  case ExprKind::String: return terms_.string();
  case ExprKind::Integer: return inferInteger(expr.as<Integer>(), hint);
  case ExprKind::Float: {
    const std::optional<Scalar> suffix = expr.as<Float>().suffix;
    return annotate(expr, suffix ? terms_.scalar(*suffix) : unknown(Bound::Float));
  }
  case ExprKind::Null: return annotate(expr, unknown(Bound::Nullable));
  case ExprKind::Name: {
    Term *type = inferName(expr.as<Name>());
    const Entity *named = entityOf(expr);
    if (named && named->is(DeclKind::Spec))
      return report(DiagnosticKind::Contract, expr.range, "a spec can only be called");
    return type;
  }
  case ExprKind::Unary: return inferUnary(expr.as<Unary>(), hint);
  case ExprKind::Binary: return inferBinary(expr.as<Binary>(), hint);
  case ExprKind::Cast: return annotate(expr, inferCast(expr.as<Cast>(), hint));
  case ExprKind::Ascribe: {
    Term *type = resolve(*expr.as<Ascribe>().type);
    check(*expr.as<Ascribe>().operand, type);
    return annotate(expr, type);
  }
  case ExprKind::Deref: return inferElement(expr, *expr.as<Deref>().pointer);
  case ExprKind::Index: {
    Term *element = inferElement(expr, *expr.as<Index>().base);
    checkCount(*expr.as<Index>().index);
    return element;
  }
  case ExprKind::AddressOf: {
    const Expr &place = *expr.as<AddressOf>().place;
    Term *type = infer(place, elementHint(hint));
    const PointerKind kind = reachedThrough(place);
    addressesFrame_ = true;
    if (isWritable(kind) && !inFormula())
      checkMutable(place);
    const PointerKind writable = extracted() ? PointerKind::Buffer : PointerKind::Reference;
    return annotate(expr, terms_.pointer(isWritable(kind) ? writable : kind, type));
  }
  case ExprKind::Span:
    return report(DiagnosticKind::Contract, expr.range,
                  "a range of elements can only be a location in a contract");
  case ExprKind::Field: return inferField(expr.as<Field>());
  case ExprKind::Call: return inferCall(expr.as<Call>(), hint);
  case ExprKind::Tuple: return annotate(expr, inferTuple(expr.as<Tuple>(), hint));
  case ExprKind::Construct: return annotate(expr, inferConstruct(expr.as<Construct>(), hint));
  case ExprKind::Record: return annotate(expr, inferRecord(expr.as<Record>(), hint));
  case ExprKind::List: return annotate(expr, inferList(expr.as<List>(), hint));
  case ExprKind::Repeat: {
    const auto &repeat = expr.as<Repeat>();
    if (repeat.count == 0 || repeat.count > limits::arrayLength)
      report(DiagnosticKind::Limit, expr.range,
             fmt::format("an array has from 1 to {} elements", limits::arrayLength));
    return annotate(expr,
                    terms_.array(join(nullptr, *repeat.value, elementHint(hint)), repeat.count));
  }
  case ExprKind::Quantifier: return inferQuantifier(expr.as<Quantifier>());
  case ExprKind::Block: return inferBlock(expr.as<Block>(), hint);
  case ExprKind::If: return annotate(expr, inferIf(expr.as<If>(), hint));
  case ExprKind::Match: return inferMatch(expr.as<Match>(), hint);
  default: return inferControl(expr, hint);
  }
}

void Checker::check(const Expr &expr, Term *expected) {
  Term *actual = infer(expr, expected);
  if (actual != expected && !coerce(expr, actual, resolved(expected)))
    mismatch(expr.kind == ExprKind::Block ? expr.as<Block>().items.back()->range : expr.range,
             actual, expected);
}

bool Checker::agree(Term *a, Term *b, Range range) {
  const Agreement agreement = unify(a, b, extracted());
  if (agreement == Agreement::TooLarge)
    report(DiagnosticKind::Limit, range,
           fmt::format("the type of this has more than {} parts", limits::typeSize));
  return agreement != Agreement::Differ;
}

bool Checker::coerce(const Expr &expr, Term *actual, Term *expected) {
  if (expected->kind == TermKind::Pointer && actual->kind == TermKind::Array)
    actual = asPointer(expr, actual);
  if (expected->kind == TermKind::Pointer && actual->kind == TermKind::Pointer)
    return (converts(actual->pointer, expected->pointer) || extracted()) &&
           agree(actual->element(), expected->element(), expr.range);
  // F* has no array values, so it fills a field of that type from a buffer.
  if (extracted() && expected->kind == TermKind::Array && actual->kind == TermKind::Pointer)
    return agree(actual->element(), expected->element(), expr.range);
  // A formula's integers are numbers first, and of a type second.
  if (inFormula() && ((expected->isInteger() && actual->isInteger()) ||
                      (expected->is(Scalar::Int) && actual->isOpenInteger()) ||
                      (expected->isOpenInteger() && actual->is(Scalar::Int))))
    return true;
  // F* erases a ghost argument to `()`, even where it leaves the parameter's type.
  if (extracted() && expr.kind == ExprKind::Unit && expected->kind == TermKind::Named &&
      !expected->entity->decl)
    return true;
  if (extracted() && actual->kind == TermKind::Any) {
    if (expected->kind == TermKind::Unknown)
      expected->standsForAny = true;
    else if (expected->standsForAny)
      return false;
  }
  if (extracted() && expected->isOpen() && expected->bound == Bound::Unstated &&
      actual->kind == TermKind::Scalar)
    actual = terms_.forAny(actual);
  if (actual->staysAnyFor(*expected) || expected->staysAnyFor(*actual))
    return true;
  return agree(actual, expected, expr.range) || expected->kind == TermKind::Any ||
         actual->kind == TermKind::Any;
}

Term *Checker::mismatch(Range range, Term *actual, Term *expected) {
  actual = resolved(actual);
  expected = resolved(expected);
  const std::string types =
      fmt::format("expected `{}`, but this is `{}`", toString(expected), toString(actual));
  if (actual->kind == TermKind::Pointer && expected->kind == TermKind::Pointer &&
      !converts(actual->pointer, expected->pointer))
    return report(DiagnosticKind::Immutable, range,
                  types + (isWritable(expected->pointer) ? ", which may not be written"
                                                         : ", which others may write"));
  return fail(range, "{}{}", types,
              actual->isInteger() && expected->isInteger() ? "; convert it with `as`" : "");
}

Term *Checker::join(Term *joined, const Expr &expr, Term *hint) {
  // In a formula, a literal need not fit the type that the code will give to another branch.
  const auto *literal = inFormula() ? expr.dynCast<Integer>() : nullptr;
  const bool standsAlone = literal && joined && resolved(joined)->isOpenInteger() &&
                           (literal->negative || !fits(*literal, Scalar::I8));
  return joinInferred(joined, expr, infer(expr, hint || standsAlone ? hint : joined), hint);
}

Term *Checker::joinAlternative(Term *joined, const Expr &expr, Term *hint) {
  hint = hint ? resolved(hint) : nullptr;
  if (!extracted() || inFormula() || (hint && !hint->isOpen() && !hint->standsForAny))
    return join(joined, expr, hint);
  Term *type = infer(expr, hint || !joined ? hint : terms_.forAny(joined));
  if (hint && hint->bound == Bound::Unstated && type->kind == TermKind::Scalar)
    type = terms_.forAny(type);
  joined = joined ? resolved(joined) : type;
  // A unit can be a value of any type.
  if (joined->kind == TermKind::Unit && type->kind == TermKind::Scalar && type->standsForAny)
    return type;
  const auto cuts = [](const Term *number, const Term *opaque) {
    return number->isNarrowInteger() && opaque->kind == TermKind::Any;
  };
  return cuts(joined, type) || cuts(type, joined) ? terms_.any()
                                                  : joinInferred(joined, expr, type, hint);
}

Term *Checker::joinInferred(Term *joined, const Expr &expr, Term *type, Term *hint) {
  if (hint && resolved(hint)->kind == TermKind::Pointer && type->kind == TermKind::Array)
    type = asPointer(expr, type);
  // A pointer takes the expected kind at once, so that `buf` and `ibuf` can meet in a `cbuf`.
  if (hint && resolved(hint)->kind == TermKind::Pointer && type->kind == TermKind::Pointer &&
      converts(type->pointer, resolved(hint)->pointer))
    type = terms_.pointer(resolved(hint)->pointer, type->element());
  if (!joined || joined == type)
    return type;
  joined = resolved(joined);
  if (joined->kind == TermKind::Unknown && type->is(Scalar::Int) &&
      constrain(joined, Bound::Integer))
    return type;
  if (inFormula() && joined->isInteger() && type->isInteger() && joined->scalar != type->scalar)
    return terms_.integerFrom(widerOf(joined, type));
  if (joined->kind == TermKind::Pointer && type->kind == TermKind::Pointer &&
      !converts(type->pointer, joined->pointer))
    joined = terms_.pointer(PointerKind::ReadOnly, joined->element());
  if (joined->kind == TermKind::Any && type->isOpen())
    type->standsForAny = extracted();
  const auto meetsAny = [&](Term *a, Term *b) {
    return a->kind == TermKind::Any && extracted() &&
           (b->kind == TermKind::Unit || (b->standsForAny && b->isInteger()));
  };
  if (meetsAny(joined, type) || meetsAny(type, joined))
    return terms_.any();
  if (joined->standsForAny && type->standsForAny && joined->isInteger() && type->isInteger())
    return fitsIn(type->scalar, joined->scalar)   ? joined
           : fitsIn(joined->scalar, type->scalar) ? type
                                                  : terms_.any();
  if (!coerce(expr, type, joined))
    return mismatch(expr.range, type, joined);
  return joined->kind == TermKind::Any ? type : resolved(joined);
}

Term *Checker::inferInteger(const Integer &literal, Term *hint) {
  Term *type = literal.suffix ? terms_.scalar(*literal.suffix) : hint;
  if (literal.suffix == Scalar::Int && !inFormula())
    return fail(literal.range, "`int` is unbounded, so only specs and contracts may use it");
  // The elements of a long list share one unknown.
  const bool shares = type && type->isOpenInteger();
  if (inFormula() && !literal.suffix && !shares &&
      !(type && type->isInteger() && fits(literal, type->scalar)))
    type = terms_.scalar(fits(literal, Scalar::Int) ? Scalar::Int : Scalar::U128);
  if (type && type->isInteger()) {
    checkFits(literal, *type);
    return annotate(literal, type);
  }
  uncheckedLiterals_.push_back(&literal);

  return annotate(literal, shares ? type : unknown(Bound::Integer));
}

void Checker::checkFits(const Integer &literal, const Term &type) {
  if (type.isInteger() && !fits(literal, type.scalar))
    fail(literal.range, "{}{} does not fit `{}`", literal.negative ? "-" : "", literal.magnitude(),
         nameOf(type.scalar));
}

void Checker::checkCount(const Expr &expr) {
  Term *hint = nullptr;
  if (const auto *literal = expr.dynCast<Integer>())
    hint = terms_.scalar(fits(*literal, Scalar::U32) ? Scalar::U32
                         : literal->negative         ? Scalar::I64
                                                     : Scalar::U64);
  Term *type = infer(expr, hint);
  if (!type->isInteger() && !constrain(type, Bound::Integer))
    fail(expr.range, "expected an integer, but this is `{}`", toString(type));
}

Term *Checker::inferName(const Name &name) {
  // If it does not resolve, it passes for the first local, which every declaration has.
  name.annotation = 0;
  if (const std::optional<uint32_t> bound = findLocal(name.name)) {
    Local &local = locals_[*bound];
    name.annotation = *bound;
    callable_.firstUsed = std::min(callable_.firstUsed, *bound);
    ++local.uses;
    local.isInContract |= formula_ == Formula::OnEntry;
    refer(local.isParameter ? Reference::Kind::Parameter : Reference::Kind::Local, name.range,
          local.range, nullptr, local.type);
    return name.typeArguments ? fail(name.range, "a variable takes no type arguments") : local.type;
  }
  if (Entity *entity =
          environment_.find(Namespace::Value, name.name, resolver_->writer->name.module))
    return inferUse(name, *entity);
  return reportUnknown(name);
}

Term *Checker::inferUse(const Name &name, Entity &entity) {
  const Signature &signature = workspace_.signatureOf(entity);
  if (!workspace_.checkAccess(entity, *resolver_->writer, name.range) || signature.failed)
    resolver_->failed = true;

  const size_t expected = entity.decl->typeParameters.size();
  const auto given = name.typeArguments ? *name.typeArguments : llvm::ArrayRef<const Type *>();
  // F* versions differ in the ghost type arguments that they pass to their library.
  if (name.typeArguments && given.size() != expected && !extracted())
    return fail(name.range, "`{}` takes {} type argument{}, but has {}", name.name.str(), expected,
                expected == 1 ? "" : "s", given.size());
  const auto arguments = terms_.arena.array<Term *>(expected);
  for (size_t i = 0; i < expected; ++i)
    arguments[i] = i < given.size() ? resolve(*given[i]) : unknown();

  name.annotation = TypedBody::flag | static_cast<uint32_t>(uses_.size());
  uses_.push_back({.entity = &entity,
                   .isInAssertion = formula_ == Formula::Inside,
                   .typeArguments = arguments});
  addressesFrame_ |= entity.has(AttributeKind::Substitute);
  Term *type = terms_.substitute(signature.type, arguments);
  refer(Reference::Kind::Declaration, name.range, entity.decl->nameRange, entity.decl, type);
  return type;
}

Term *Checker::reportUnknown(const Name &name) {
  if (environment_.findBuiltin(name.name))
    return fail(name.range, "`{}` is built in, and can only be called", name.name.str());
  if (name.name == QualifiedName{{}, environment_.resultName})
    return report(DiagnosticKind::Contract, name.range, "`result` has a meaning only in `ensures`");
  if (extracted())
    return report(DiagnosticKind::Name, name.range,
                  fmt::format("unknown name `{}`: no input defines it, and F* writes nothing for "
                              "what is `noextract`, or both assumed and polymorphic",
                              name.name.str()));
  const auto nearby = [&](std::vector<llvm::StringRef> &names) {
    for (const auto &binding : hidden_)
      names.push_back(binding.first.str());
    names.insert(names.end(), builtinNames.names.begin(), builtinNames.names.end());
  };
  constexpr unsigned mostSuggestions = 50;
  const Symbol module = resolver_->writer->name.module;
  return report(DiagnosticKind::Name, name.range,
                errors_ < mostSuggestions
                    ? environment_.describeMissing(Namespace::Value, name.name, module, nearby)
                    : "");
}

Term *Checker::inferList(const List &list, Term *hint) {
  if (inFormula() && list.listKind != ListKind::Array)
    return report(DiagnosticKind::Contract, list.range, "a formula cannot allocate");
  // Nothing surrounds the elements of a table, as they are computed at compile time.
  const bool isTable = list.listKind == ListKind::Immutable;
  const llvm::SaveAndRestore canReturn(callable_.canReturn, callable_.canReturn && !isTable);
  const llvm::SaveAndRestore inLoop(callable_.inLoop, callable_.inLoop && !isTable);
  addressesFrame_ |= list.listKind == ListKind::Stack;
  Term *expected = elementHint(hint);
  Term *element = nullptr;
  for (const Expr *each : list.elements)
    element = joinAlternative(element, *each, expected);
  if (!element)
    element = unknown();
  switch (list.listKind) {
  case ListKind::Array:
    if (list.elements.empty())
      return fail(list.range, "an array has at least one element");
    return terms_.array(element, list.elements.size());
  case ListKind::Immutable: return bufferOf(element, PointerKind::Immutable);
  default: return bufferOf(element);
  }
}

} // namespace kc::typing
