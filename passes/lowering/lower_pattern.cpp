// `let` and `match`: patterns become tests and declarations.
#include "passes/lowering/body_lowerer.h"

namespace kc::lowering {

using namespace core;
using surface::Pattern;
using surface::PatternKind;
using typing::TypedBody;

static llvm::ArrayRef<const Expr *> view(llvm::ArrayRef<Expr *> subject) {
  return {subject.data(), subject.size()};
}

void BodyLowerer::lowerLet(const surface::Let &let) {
  const Pattern &pattern = *let.pattern;
  const Range range = frames_.at(let.range);
  if (pattern.kind == PatternKind::Wildcard)
    return frames_.inFormula || closureOf(*let.value) ? void() : into(*let.value, {});
  if (pattern.kind == PatternKind::Variable) {
    const typing::Local &source = frames_.body().locals[pattern.annotation];
    if (!source.isMutable)
      if (const std::optional<Binding> closure = closureOf(*let.value)) {
        frames_.bindingOf(pattern.annotation) = *closure;
        return;
      }
    const size_t firstFresh = function_.locals.size();
    return bindVariable(pattern.annotation, value(*let.value), range, firstFresh);
  }
  const Subject subject = lowerSubject(*let.value, let.pattern);
  Expr *matches =
      TypedBody::flagged(let) || frames_.inFormula ? nullptr : test(pattern, view(subject));
  if (matches)
    emitChoice(Alternative{{{}, builder_.negation(matches)}, abortUnmatched(range)}, {}, {}, range);
  bindPattern(pattern, view(subject));
}

void BodyLowerer::bindVariable(uint32_t local, Expr *value, Range range, size_t firstFresh) {
  const typing::Local &source = frames_.body().locals[local];
  const Type *type = frames_.lowerType(source.type, range);
  value = converter_.convert(value, type, range);
  Binding &binding = frames_.bindingOf(local);
  if (!value) {
    binding = {};
    return;
  }
  catalogue_.types.requireDefined(type, frames_.at(source.range));
  // The preprocessor cannot test a variable, so each use repeats what it can test of the value.
  const Expr *leading = source.isMutable ? nullptr : repeatableCondition(*value);
  if (leading == value) {
    binding = {.kind = Binding::Kind::Constant, .constant = value};
    return;
  }

  // The temporary that was made for the value can be the variable itself, unless it points to a new
  // buffer and the variable may move.
  if (value->kind == ExprKind::Local && indexOf(value->local) >= firstFresh) {
    Variable &made = function_[value->local];
    const bool sameInC =
        made.type == type || (isWritable(made.type->pointer) && isWritable(type->pointer));
    if (made.name.empty() && sameInC && (made.isMutable || !source.isMutable)) {
      made.name = source.name;
      made.type = type;
      made.range = frames_.at(source.range);
      binding = bound(value->local);
      return;
    }
  }
  binding = bound(function_.addLocal({.name = source.name,
                                      .type = type,
                                      .range = frames_.at(source.range),
                                      .isMutable = source.isMutable}));
  binding.constant = leading;
  emitter_.declare(binding.local, frames_.inFormula ? converter_.arrayOperand(value) : value,
                   range);
}

void BodyLowerer::lowerMatch(const surface::Match &match, const Destination &destination) {
  const Range range = frames_.at(match.range);
  llvm::SmallVector<const Pattern *, 8> patterns;
  for (const surface::Arm &arm : match.arms)
    patterns.push_back(arm.pattern);
  const Subject subject = lowerSubject(*match.subject, patterns);

  llvm::SmallVector<Alternative, 4> alternatives;
  for (const surface::Arm &arm : match.arms) {
    // The last arm of an exhaustive match takes what is left.
    const bool isLast = &arm == &match.arms.back() && TypedBody::flagged(match);
    Expr *matches = isLast ? nullptr : test(*arm.pattern, view(subject));
    const Built body = emitter_.nested([&] {
      bindPattern(*arm.pattern, view(subject));
      into(*arm.body, destination);
    });
    if (!matches)
      return emitChoice(alternatives, body, destination, range);
    alternatives.push_back({{{}, matches}, body});
  }
  emitChoice(alternatives, abortUnmatched(range), destination, range);
}

BodyLowerer::Built BodyLowerer::abortUnmatched(Range range) {
  return emitter_.nested([&] { emitter_.emit(Abort{range, "no pattern matches", true}, true); });
}

BodyLowerer::Subject BodyLowerer::lowerSubject(const Source &source,
                                               llvm::ArrayRef<const Pattern *> patterns) {
  const auto takesApart = [&](const Pattern *pattern) {
    return pattern->kind != PatternKind::Variable ||
           frames_.body().locals[pattern->annotation].uses == 0;
  };
  const auto *tuple = source.dynCast<surface::Tuple>();
  if (!tuple || !llvm::all_of(patterns, takesApart)) {
    Expr *whole = value(source);
    // All tests and bindings come before an arm runs, so even a mutable variable holds still.
    return {!whole || whole->kind == ExprKind::Local ? whole : emitter_.stabilise(whole)};
  }
  Subject parts;
  for (const Source *part : tuple->parts) {
    typing::Term *term =
        typing::resolved(frames_.termAt(tuple->annotation)->arguments[parts.size()]);
    // A global array would otherwise be held by its address.
    Expr *component = term->kind == typing::TermKind::Array
                          ? valueAs(*part, frames_.lowerType(term, part->range))
                          : value(*part);
    parts.push_back(component ? emitter_.stabilise(component) : nullptr);
  }
  return parts;
}

uint32_t BodyLowerer::caseOf(uint32_t typeSlot, Symbol constructor) const {
  const typing::Entity &variant = *frames_.termAt(typeSlot)->entity;
  return *catalogue_.environment.findMember(variant, constructor);
}

void BodyLowerer::forEachPart(const Pattern &pattern, llvm::ArrayRef<const Expr *> subject,
                              llvm::function_ref<void(const Pattern &, const Expr *)> visit) {
  const uint32_t caseIndex =
      pattern.kind == PatternKind::Construct ? caseOf(pattern.annotation, pattern.name.name) : 0;
  for (size_t i = 0; i < pattern.parts.size(); ++i) {
    const Pattern &part = *pattern.parts[i];
    if (subject.size() > 1) {
      visit(part, subject[i]);
      continue;
    }
    if (part.kind == PatternKind::Wildcard)
      continue;
    Symbol field;
    if (pattern.kind == PatternKind::Record)
      field = pattern.fields[i].name;
    else if (pattern.kind == PatternKind::Tuple)
      field = catalogue_.environment.componentName(i);
    else
      field = frames_.termAt(pattern.annotation)->entity->decl->cases[caseIndex].fields[i].name;
    Expr *whole = subject.front() ? unbox(builder_.clone(subject.front()), builder_) : nullptr;
    visit(part, project(whole, caseIndex, field, frames_.at(part.range)));
  }
}

Expr *BodyLowerer::test(const Pattern &pattern, llvm::ArrayRef<const Expr *> subject) {
  const Range range = frames_.at(pattern.range);
  const Expr *whole = subject.front();
  if (pattern.kind == PatternKind::Literal) {
    if (!whole && pattern.literal->kind == surface::ExprKind::Null)
      refuseErasedComparison(range);
    if (!whole)
      return nullptr;
    Expr *copy = builder_.clone(whole);
    if (const auto *truth = pattern.literal->dynCast<surface::Bool>();
        truth && whole->type->is(Scalar::Bool))
      return truth->value ? copy : builder_.negation(copy);
    return builder_.binary(Operator::Equal, copy, valueAs(*pattern.literal, whole->type), range);
  }
  Expr *all = nullptr;
  if (pattern.kind == PatternKind::Construct && whole) {
    Expr *variant = unbox(
        converter_.convert(builder_.clone(whole), frames_.typeAt(pattern.annotation, range), range),
        builder_);
    // A union has no tag, so its first pattern says which case it is read as.
    const DataType &data = *variant->type->data;
    if (data.cases.size() > 1 && !data.attributes.has(AttributeKind::Union))
      all = builder_.isCase(variant, caseOf(pattern.annotation, pattern.name.name), range);
  }
  forEachPart(pattern, subject, [&](const Pattern &part, const Expr *component) {
    if (Expr *matches = test(part, component))
      all = all ? builder_.binary(Operator::And, all, matches, range) : matches;
  });
  return all;
}

void BodyLowerer::bindPattern(const Pattern &pattern, llvm::ArrayRef<const Expr *> subject) {
  if (pattern.kind != PatternKind::Variable)
    return forEachPart(pattern, subject, [&](const Pattern &part, const Expr *component) {
      bindPattern(part, component);
    });
  if (frames_.body().locals[pattern.annotation].uses != 0)
    bindVariable(pattern.annotation, subject.front() ? builder_.clone(subject.front()) : nullptr,
                 frames_.at(pattern.range));
}

} // namespace kc::lowering
