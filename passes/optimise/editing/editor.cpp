#include "passes/optimise/editing/editor.h"

#include "ast/core/runtime_function.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>

namespace kc::optimisation {

using namespace core;

Editor::Editor(Program &program, const Facts &facts, Context &context)
    : program(program), facts(facts), context(context),
      builder(program.types, program.arenas.add()), callees(program),
      hasIfDefs_(hasIfDefs(program)) {}

void Editor::begin(Function &edited) {
  function_ = &edited;
  sourceLocals_ = edited.locals.size();
  sources_.clear();
  for (tidying::ValueRanges &target : ranges)
    target.forgetFrom(0);
}

LocalId Editor::addLocal(const Variable &original) {
  sources_.push_back(nullptr);
  return function_->addLocal(withoutExtent(original));
}

LocalId Editor::addLocal(const llvm::Twine &name, const Type *type, Range range) {
  llvm::SmallString<32> storage;
  const llvm::StringRef text = name.toStringRef(storage);
  return addLocal({.name = text.empty() ? Symbol() : context.symbols.intern(text),
                   .type = type,
                   .range = range});
}

llvm::StringRef Editor::nameFor(const Expr &expr) const {
  switch (expr.kind) {
  case ExprKind::Local: return (*function_)[expr.local].name.str();
  case ExprKind::Global: return expr.global->name.name.str();
  case ExprKind::Field: return expr.field().name.str();
  default: return expr.operandCount == 0 ? "" : nameFor(*expr.operand(0));
  }
}

void Editor::setSource(LocalId local, const Expr *source) {
  if ((*function_)[local].type->kind != TypeKind::Scalar)
    sources_[indexOf(local) - sourceLocals_] = builder.clone(inSourceTerms(source));
}

const Expr *Editor::inSourceTerms(const Expr *expr) {
  const auto sourceOf = [&](const Expr &node) {
    const bool isNew = node.kind == ExprKind::Local && isAdded(node.local);
    return isNew ? sources_[indexOf(node.local) - sourceLocals_] : nullptr;
  };
  if (!anyNode(expr, sourceOf))
    return expr;
  Expr *result = builder.clone(expr);
  rewriteExpr(result, [&](Expr *&node) {
    if (const Expr *source = sourceOf(*node))
      node = builder.clone(source);
  });
  return result;
}

void Editor::dropLocalsFrom(size_t count) {
  function_->locals.truncate(count);
  sources_.resize(count - sourceLocals_);
  for (tidying::ValueRanges &target : ranges)
    target.forgetFrom(count);
}

void Editor::learnRange(const Stmt &stmt) {
  for (tidying::ValueRanges &target : ranges)
    target.learn(stmt, *function_);
}

void Editor::learnRanges(const For &loop) {
  learnRange(loop);
  walkStatements(loop.body, [&](const Stmt &stmt) { learnRange(stmt); });
}

Stmt *Editor::ifThen(Expr *condition, llvm::ArrayRef<Stmt *> body,
                     llvm::ArrayRef<Stmt *> otherwise) {
  const std::array branches{Branch{condition, builder.block(body)}};
  return builder.stmt(If{condition->range, builder.arena.copy(branches), builder.block(otherwise)});
}

void Editor::prepend(Stmt *stmt, Block &block) {
  Statements all{stmt};
  llvm::append_range(all, block);
  block = builder.block(all);
}

Expr *Editor::both(Expr *lhs, Expr *rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  // Grouped to the left, a chain needs no brackets in C.
  if (rhs->isBinary(Operator::And))
    return both(both(lhs, rhs->operand(0)), rhs->operand(1));
  return builder.binary(Operator::And, lhs, rhs, lhs->range);
}

Expr *Editor::isEntered(const For &loop) {
  Expr *from = builder.clone(loop.from);
  Expr *to = builder.clone(loop.to);
  return from->isInteger(0) ? builder.binary(Operator::Greater, to, from, loop.range)
                            : builder.binary(Operator::Less, from, to, loop.range);
}

Statements Editor::ifEntered(const For &loop, const Statements &statements) {
  const bool isCertain = constantTripCount(loop).value_or(0) != 0;
  return isCertain ? statements : Statements{ifThen(isEntered(loop), statements)};
}

Expr *Editor::tripCountOf(const For &loop) {
  if (const auto iterations = constantTripCount(loop))
    return builder.integer(loop.to->type, *iterations, loop.range);
  Expr *to = builder.clone(loop.to);
  return loop.from->isInteger(0)
             ? to
             : builder.binary(Operator::Subtract, to, builder.clone(loop.from), loop.range);
}

LocalId Editor::copyLocal(LocalId local) {
  const LocalId copied = addLocal((*function_)[local]);
  setSource(copied, use(local, {}));
  return copied;
}

For *Editor::copyLoop(const For &loop) {
  const auto redeclare = [&](LocalId local, const Expr *) { return copyLocal(local); };
  return &Copier(builder, redeclare).copy(loop)->as<For>();
}

void Editor::moveInto(Function &target, Block block, Renaming &renaming) {
  const auto move = [&](LocalId &local) {
    const LocalId moved = target.addLocal(withoutExtent((*function_)[local]));
    renaming[indexOf(local)] = moved;
    local = moved;
  };
  walkStatements(block, [&](Stmt &stmt) {
    forEachOperand(stmt, [&](Expr *operand) { renameLocals(operand, renaming); });
    if (auto *declare = stmt.dynCast<Declare>())
      move(declare->local);
    else if (auto *loop = stmt.dynCast<For>())
      move(loop->index);
  });
}

Function &Editor::addHelper(const Function &model, llvm::StringRef suffix) {
  Function &helper = program.addFunction();
  helper.name = {model.name.module, context.symbols.intern((model.name.name.str() + suffix).str())};
  helper.nameRange = model.nameRange;
  helper.range = model.range;
  helper.generated = true;
  changed.insert(&helper);
  helper.typeArguments = model.typeArguments;
  // Its only calls may be under an `#if`.
  if (hasIfDefs_)
    helper.attributes.all =
        *builder.arena.make<Attribute>(Attribute{.kind = AttributeKind::MaybeUnused});
  helper.placement = model.placement;
  helper.placement.visibility = Visibility::Private;
  // With no file, it is repeated wherever it is used, so it adds no symbol.
  if (std::exchange(helper.placement.staticHeader, false))
    helper.placement.file = {};
  return helper;
}

Function &Editor::declareMacro(llvm::StringRef name, llvm::ArrayRef<const Type *> parameters,
                               const Type *result) {
  Function &macro = declareRuntimeFunction(program, builder.arena, "kc.h",
                                           context.symbols.intern(name), parameters, result);
  macro.effects = {false, false, false, false, false, false};
  return macro;
}

Function &Editor::overlapTest() {
  if (!overlapTest_) {
    const Type *pointer = builder.types.pointer(PointerKind::ReadOnly, builder.types.any());
    overlapTest_ = &declareMacro("KC_APART", {pointer, sizeType(), pointer, sizeType()},
                                 builder.types.boolean());
  }
  return *overlapTest_;
}

void Editor::addMark(Function *&macro, llvm::StringRef name, Block &body, Range range) {
  if (!macro) {
    macro = &declareMacro(name, {}, builder.types.unit());
    // Tidying would drop a call with no effect.
    macro->effects.external = true;
  }
  prepend(builder.stmt(Evaluate{range, builder.call(*macro, {}, range)}), body);
}

void Editor::markScalar(For &loop) {
  addMark(scalarMark_, "KC_KEEP_SCALAR", loop.body, loop.range);
}

void Editor::markRare(Block &body, Range range) { addMark(rareMark_, "KC_RARE_LOOP", body, range); }

std::optional<uint64_t> constantTripCount(const For &loop) {
  if (loop.from->kind != ExprKind::Integer || loop.to->kind != ExprKind::Integer ||
      loop.from->isWide || loop.to->isWide)
    return std::nullopt;
  if (loop.to->narrow <= loop.from->narrow)
    return 0;
  return static_cast<uint64_t>(loop.to->narrow) - static_cast<uint64_t>(loop.from->narrow);
}

} // namespace kc::optimisation
