// Expressions that become statements: blocks, branches, loops and jumps.
#include "ast/core/walk.h"
#include "ast/support/analysis_limit.h"
#include "ast/support/limits.h"
#include "passes/lowering/body_lowerer.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::lowering {

using namespace core;
using Kind = surface::ExprKind;

/// The value, if the statement does nothing but assign it to the local.
static Expr *assignedTo(LocalId local, const Stmt *statement) {
  const auto *assign = statement->dynCast<Assign>();
  return assign && assign->place->isLocal(local) ? assign->value : nullptr;
}

void BodyLowerer::into(const Source &source, const Destination &destination) {
  const llvm::SaveAndRestore depth(depth_);
  descend(source);
  switch (source.kind) {
  case Kind::Block: return into(lowerItems(source.as<surface::Block>()), destination);
  case Kind::If: return lowerIf(source.as<surface::If>(), destination);
  case Kind::Match: return lowerMatch(source.as<surface::Match>(), destination);
  case Kind::Scope: return lowerScope(source.as<surface::Scope>(), destination);
  case Kind::Ascribe:
    if (!frames_.inFormula)
      return into(*source.as<surface::Ascribe>().operand, destination);
    break;
  case Kind::Call: {
    const auto &call = source.as<surface::Call>();
    auto inlinee = inlineeOf(call, destination.jumps());
    if (!inlinee)
      break;
    const Range range = frames_.at(call.range);
    // An array result is a copy, even where the destination takes a pointer to it. In tail
    // position, the callee's `return` can be the caller's.
    if (typing::resolved(inlinee->result)->kind == typing::TermKind::Array ||
        (inlinee->returnsEarly && !destination.jumps()))
      return deliver(expandToValue(*inlinee, call.arguments, range), destination, range);
    return expand(*inlinee, call.arguments, range, [&] { into(*inlinee->body, destination); });
  }
  default: break;
  }
  deliver(value(source), destination, frames_.at(source.range));
}

void BodyLowerer::deliver(Expr *value, const Destination &destination, Range range) {
  if (destination.kind == Destination::Kind::Discard)
    return converter_.discard(value);
  value = converter_.convert(value, destination.type, range);
  if (destination.kind == Destination::Kind::Assign)
    return emitter_.assign(emitter_.read(destination.local, range), value, range);
  if (destination.kind == Destination::Kind::Leave) {
    if (value)
      emitter_.assign(emitter_.read(destination.local, range), value, range);
    return destination.atEnd ? void() : emitter_.emit(Return{range}, true);
  }
  if (value)
    return emitter_.emit(Return{range, value}, true);

  Stmt **last = emitter_.last();
  const auto *evaluated = last ? (*last)->dynCast<Evaluate>() : nullptr;
  if (evaluated && evaluated->expr->kind == ExprKind::Call &&
      evaluated->expr->function == &function_) {
    *last = builder_.stmt(Return{evaluated->range, evaluated->expr});
    emitter_.noteJump();
  } else if (!destination.atEnd) {
    emitter_.emit(Return{range}, true);
  }
}

Expr *BodyLowerer::viaTemporary(const Source &source, Range range) {
  const Type *type = frames_.typeOf(source);
  if (frames_.inFormula)
    return formula(source, type);
  if (type->isUnit()) {
    into(source, {});
    return nullptr;
  }
  const LocalId result = emitter_.addTemporary(type, range, true);
  Built built = emitter_.nested([&] { into(source, {Destination::Kind::Assign, type, result}); });
  // Only one path reaches an assignment that ends the block, so there is no other.
  Expr *only = built.block.empty() ? nullptr : assignedTo(result, built.block.back());
  if (only)
    built.block = built.block.drop_back();
  else
    emitter_.emit(Declare{range, result});
  emitter_.splice(built);
  return only ? converter_.asValue(only) : emitter_.read(result, range);
}

const surface::Expr &BodyLowerer::lowerItems(const surface::Block &block) {
  for (const Source *item : block.items.drop_back())
    if (const auto *let = item->dynCast<surface::Let>())
      lowerLet(*let);
    else
      into(*item, {});
  return *block.items.back();
}

void BodyLowerer::lowerStatement(const Source &source, Range range) {
  const Type *boolean = builder_.types.boolean();
  switch (source.kind) {
  case Kind::Assign: return lowerAssign(source.as<surface::Assign>(), range);
  case Kind::While: return lowerWhile(source.as<surface::While>(), range);
  case Kind::For: return lowerFor(source.as<surface::For>(), range);
  case Kind::Return: return into(*source.as<surface::Return>().value, Destination(returned_));
  case Kind::Break: return emitter_.emit(Stmt(StmtKind::Break, range), true);
  case Kind::Continue: return emitter_.emit(Stmt(StmtKind::Continue, range), true);
  case Kind::Abort: return emitter_.emit(Abort{range, source.as<surface::Abort>().message}, true);
  case Kind::Assert:
    return emitter_.emit(Assert{range, formula(*source.as<surface::Assert>().formula, boolean)});
  case Kind::Assume:
    return emitter_.emit(Assume{range, formula(*source.as<surface::Assume>().formula, boolean)});
  default: return emitter_.emit(Comment{range, source.as<surface::Comment>().text});
  }
}

BodyLowerer::Guard BodyLowerer::guard(const Source &condition) {
  const Type *boolean = builder_.types.boolean();
  Guard made{};
  made.header = emitter_.nested([&] { made.condition = valueAs(condition, boolean); });
  // The locals that it names were dropped with the rest of the code after the jump.
  if (made.header.jumps)
    made.condition = builder_.boolean(false, made.condition->range);
  return made;
}

void BodyLowerer::lowerIf(const surface::If &choice, const Destination &destination) {
  const Range range = frames_.at(choice.range);
  llvm::SmallVector<Alternative, 2> alternatives;
  for (const surface::Branch &branch : choice.branches) {
    const Guard condition = guard(*branch.condition);
    alternatives.push_back({condition, emitter_.nested([&] {
                              if (choice.otherwise)
                                return into(*branch.body, destination);
                              into(*branch.body, destination.type && destination.type->isUnit()
                                                     ? destination
                                                     : Destination());
                            })});
  }
  const Built otherwise =
      choice.otherwise ? emitter_.nested([&] { into(*choice.otherwise, destination); }) : Built();
  emitChoice(alternatives, otherwise, choice.otherwise ? destination : Destination(), range);
  if (!choice.otherwise)
    deliver(nullptr, destination, range);
}

void BodyLowerer::emitChoice(llvm::ArrayRef<Alternative> alternatives, Built otherwise,
                             const Destination &destination, Range range) {
  // A condition that needs statements starts a new If, in the `else` of the one before.
  unsigned nesting = depth_;
  while (!alternatives.empty()) {
    size_t first = alternatives.size() - 1;
    while (first > 0 && alternatives[first].guard.header.block.empty())
      --first;
    if (++nesting > 2 * limits::nesting)
      frames_.fail(DiagnosticKind::Limit, range,
                   "this has too many conditions that need statements of their own");
    const auto chain = alternatives.drop_front(first);
    const bool jumps =
        otherwise.jumps && llvm::all_of(chain, [](const Alternative &a) { return a.body.jumps; });
    Stmt *choice = makeIf(chain, otherwise.block, destination, range);
    otherwise = emitter_.nested([&] {
      emitter_.splice(chain.front().guard.header);
      emitter_.emit(choice, jumps);
    });
    alternatives = alternatives.take_front(first);
  }
  emitter_.splice(otherwise);
}

Stmt *BodyLowerer::makeIf(llvm::ArrayRef<Alternative> alternatives, Block otherwise,
                          const Destination &destination, Range range) {
  const auto soleValue = [&](Block block) {
    return block.size() == 1 ? assignedTo(destination.local, block.front()) : nullptr;
  };
  constexpr AnalysisLimit mostInOneExpression{4};
  if (destination.kind == Destination::Kind::Assign && alternatives.size() <= mostInOneExpression &&
      soleValue(otherwise) && llvm::all_of(alternatives, [&](const Alternative &a) {
        return soleValue(a.body.block) && !mentionsIfDef(a.guard.condition);
      })) {
    Expr *chosen = soleValue(otherwise);
    for (const Alternative &each : llvm::reverse(alternatives))
      chosen = builder_.expr(ExprKind::Conditional, destination.type, range,
                             {each.guard.condition, soleValue(each.body.block), chosen});
    return builder_.stmt(Assign{range, emitter_.read(destination.local, range), chosen});
  }
  const auto branches = builder_.arena.array<Branch>(alternatives.size());
  for (size_t i = 0; i < branches.size(); ++i)
    branches[i] = {alternatives[i].guard.condition, alternatives[i].body.block};
  return builder_.stmt(If{range, branches, otherwise});
}

void BodyLowerer::lowerScope(const surface::Scope &scope, const Destination &destination) {
  const llvm::SaveAndRestore inside(frameDepth_, frameDepth_ + 1);
  const unsigned before = emitter_.frameObjects;
  const Built body = emitter_.nested([&] { into(*scope.body, destination); });
  // A scope that ends with the function, or that holds no memory, adds nothing.
  if (std::exchange(emitter_.frameObjects, before) == before ||
      destination.kind == Destination::Kind::Return)
    return emitter_.splice(body);
  emitter_.emit(Scope{frames_.at(scope.range), body.block}, body.jumps);
}

Block BodyLowerer::lowerLoopBody(const Source &body) {
  const llvm::SaveAndRestore inside(frameDepth_, frameDepth_ + 1);
  const llvm::SaveAndRestore ownFrame(emitter_.frameObjects);
  // A loop body is a scope already.
  const auto *scope = body.dynCast<surface::Scope>();
  const Block block = emitter_.nested([&] { into(scope ? *scope->body : body, {}); }).block;
  return block.size() == 1 && block.front()->kind == StmtKind::Scope
             ? block.front()->as<Scope>().body
             : block;
}

void BodyLowerer::lowerWhile(const surface::While &loop, Range range) {
  const Contract *contract = lowerLoopClauses(loop.clauses);
  ++frameDepth_;
  const Guard condition = guard(*loop.condition);
  --frameDepth_;
  emitter_.emit(While{range, condition.header.block, condition.condition, lowerLoopBody(*loop.body),
                      contract});
}

void BodyLowerer::lowerFor(const surface::For &loop, Range range) {
  const typing::Local &source = frames_.body().locals[loop.annotation];
  if (source.isMutable)
    frames_.fail(DiagnosticKind::Immutable, source.range,
                 "the index of a `for` cannot be assigned");
  const Type *type = frames_.lowerType(source.type, range);
  std::array<Expr *, 2> bounds{};
  emitter_.inOrder(bounds, [&](size_t i) { return valueAs(i == 0 ? *loop.from : *loop.to, type); });
  const bool named =
      !frames_.current->borrowedRange.known() && source.name != catalogue_.environment.wildcardName;
  const LocalId index = function_.addLocal(
      {.name = named ? source.name : Symbol(), .type = type, .range = frames_.at(source.range)});
  frames_.bindingOf(loop.annotation) = bound(index);
  const llvm::SaveAndRestore nameable(unnamedIndex_, named ? std::nullopt : std::optional(index));
  const Contract *contract = lowerLoopClauses(loop.clauses);
  const Block body = lowerLoopBody(*loop.body);
  if (function_[index].name.empty())
    function_[index].name = catalogue_.environment.context.symbols.intern("i");
  emitter_.emit(For{range, index, bounds[0], bounds[1], body, contract});
}

} // namespace kc::lowering
