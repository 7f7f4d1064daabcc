#include "passes/lowering/frames.h"

#include "ast/support/limits.h"

namespace kc::lowering {

using core::Type;

Frame Frames::makeFrame(const typing::Entity &entity, Types typeArguments) {
  return {.entity = &entity,
          .typeArguments = typeArguments,
          .bindings = worker_.workspace.terms.arena.array<Binding>(entity.body.locals.size())};
}

Frame Frames::makeFrame(const surface::Lambda &lambda, Frame &enclosing) {
  const typing::LambdaInfo &info = enclosing.body().lambdas[lambda.annotation];
  Frame frame = enclosing;
  frame.enclosing = &enclosing;
  frame.firstLocal = info.firstLocal;
  frame.bindings = worker_.workspace.terms.arena.array<Binding>(info.endLocal - info.firstLocal);
  return frame;
}

Binding &Frames::bindingOf(uint32_t local) {
  Frame *frame = current;
  while (local < frame->firstLocal)
    frame = frame->enclosing;
  return frame->bindings[local - frame->firstLocal];
}

void Frames::countSubstitutions(unsigned count, Range range, std::string_view what) {
  substitutions_ += count;
  if (substitutions_ > limits::substitutions)
    fail(DiagnosticKind::Limit, range, fmt::format("more than {} {}", limits::substitutions, what));
}

const Type *Frames::lowerType(typing::Term *term, Range range) {
  if (term->kind == typing::TermKind::Scalar)
    return worker_.builder.types.scalar(term->scalar);
  return catalogue_.types.lower(term, current->typeArguments, at(range), worker_.workspace,
                                &worker_.loweredTypes);
}

const Type *Frames::typeAt(uint32_t slot, Range range) {
  return slot < scalarCount ? worker_.builder.types.scalar(static_cast<Scalar>(slot))
                            : lowerType(current->body().types[slot - scalarCount], range);
}

void Frames::fail(DiagnosticKind kind, Range range, std::string message) {
  catalogue_.environment.diagnostics.error(kind, at(range), std::move(message));
  throw Failure();
}

} // namespace kc::lowering
