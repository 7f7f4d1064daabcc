#include "codegen/translate/statements.h"

#include "ast/core/walk.h"
#include "codegen/translate/annotations.h"
#include "codegen/translate/checked_c.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::codegen {

using namespace core;

const Expr *variableSetBy(const Stmt &stmt) {
  const Expr *place = nullptr;
  if (const auto *assign = stmt.dynCast<Assign>())
    place = assign->place;
  else if (const auto *fill = stmt.dynCast<Fill>())
    place = fill->target;
  while (place && (place->kind == ExprKind::Index || place->kind == ExprKind::Field ||
                   place->kind == ExprKind::Decay))
    place = place->operand(0);
  return place;
}

void Statements::findRestarts(Block block, bool inLoop) {
  for (const Stmt *stmt : block) {
    if (stmt->kind == StmtKind::Restart) {
      restarts_ = true;
      restartsInLoop_ |= inLoop;
    }
    const bool isLoop = stmt->kind == StmtKind::While || stmt->kind == StmtKind::For;
    forEachBlock(*stmt, [&](Block inner) { findRestarts(inner, inLoop || isLoop); });
  }
}

void Statements::writeSideEffectIf(bool mayNotEnd) {
  if (mayNotEnd)
    out_.line("KC_MAY_NOT_END();");
}

/// The loader, `main` and the user's C may each call the start-up function.
void Statements::writeRunOnce() {
  const llvm::StringRef flag = target_.startUpGuard.flag;
  const c::Expr started =
      tree_.atom(flag.empty() ? work_.locals.inventForFunction("started") : flag);
  if (flag.empty())
    work_.top.out().line("static bool ", started, " = false;");
  out_.open("if (", started, ") {");
  writeReturn(nullptr, Ending::GoesOn);
  out_.close();
  out_.statement(tree_.assign(started, tree_.atom("true")));
}

void Statements::writeBody() {
  const Variable &result = function_.result();
  if (target_.options.singleReturn && !result.type->isUnit() && resultPointer_.empty()) {
    resultVariable_ = work_.locals.inventForFunction("result");
    work_.top.out().statement(tree_.assign(work_.declaration(*result.cType(), resultVariable_),
                                           expressions_.zeroInitializer(*result.type)));
  }
  if (&function_ == target_.startUp)
    writeRunOnce();
  if (function_.mayRestart)
    findRestarts(function_.body, false);
  if (restarts_) {
    if (restartsInLoop_)
      writeLabel("restart");
    work_.hasLoops = true;
    out_.open("for (;;) {");
    writeSideEffectIf(termination_.mayRecurseForever(function_));
    const bool runsOffEnd = fallsThrough(function_.body);
    write(function_.body, runsOffEnd ? Ending::GoesOn : Ending::Restarts);
    if (runsOffEnd)
      writeReturn(nullptr, Ending::GoesOn);
    out_.close();
  } else {
    writeSideEffectIf(termination_.mayRecurseForever(function_));
    write(function_.body, Ending::Returns);
  }
  if (jumpsToExit_)
    writeLabel("exit");
  if (!resultVariable_.empty())
    out_.line("return ", tree_.atom(resultVariable_), ";");
  else if (isMain(function_) && result.type->isUnit())
    out_.line("return 0;");
  else if (jumpsToExit_)
    out_.line("return;");
}

void Statements::write(Block block, Ending ending) {
  for (size_t i = 0; i < block.size(); ++i) {
    // No tree outlives the start of the next statement, at any depth.
    tree_.clear();
    if (target_.hasIfDefs)
      forEachOperand(*block[i], [&](Expr *operand) {
        if (mentionsIfDef(operand))
          mentionOuterLocals(operand);
      });
    // gcc warns of a record parameter whose arrays are only written, as of an unused one.
    const Expr *set = variableSetBy(*block[i]);
    const bool staysUnread = set && set->kind == ExprKind::Local && set->type->data &&
                             function_.isParameter(set->local) && !work_.locals.isRead(set->local);
    write(*block[i], i + 1 == block.size() ? ending : Ending::GoesOn);
    if (staysUnread)
      work_.locals.markUnread(set->local);
  }
}

void Statements::writeNested(Block block, Ending ending) {
  const size_t entered = work_.locals.enter();
  write(block, ending);
  work_.locals.leave(entered);
}

/// Compilers warn of `x = x`. Different trees can give it, since C may spell a record as its field.
static bool assignsItself(c::Expr made) {
  return made->kind == c::Kind::Infix && made->text == c::infix::assign.text &&
         c::sameText(made->operand(0), made->operand(1));
}

void Statements::write(const Stmt &stmt, Ending ending) {
  switch (stmt.kind) {
  case StmtKind::Declare: return writeDeclare(stmt.as<Declare>());
  case StmtKind::Assign: {
    const auto &assign = stmt.as<Assign>();
    const c::Expr made = expressions_.assignment(*assign.place, *assign.value);
    if (assignsItself(made) && !containsCall(assign.place))
      return writeEvaluate(*assign.place);
    return out_.statement(made);
  }
  case StmtKind::Evaluate: return writeEvaluate(*stmt.as<Evaluate>().expr);
  case StmtKind::Allocate: return writeAllocate(stmt.as<Allocate>());
  case StmtKind::Reallocate: return writeReallocate(stmt.as<Reallocate>());
  case StmtKind::Free: return writeFree(*stmt.as<Free>().pointer);
  case StmtKind::Blit: return writeBlit(stmt.as<Blit>());
  case StmtKind::Fill: return writeFill(stmt.as<Fill>());
  case StmtKind::Wipe: {
    const auto &wipe = stmt.as<Wipe>();
    const c::Expr secret = expressions_.value(*wipe.target);
    const c::Expr size = bytes(expressions_.size(*wipe.count), *wipe.target->type->element);
    return out_.statement(work_.call(Helper::Memory, "kc_wipe", {secret, size}));
  }
  case StmtKind::If: return writeBranches(stmt.as<If>().branches, stmt.as<If>().otherwise, ending);
  case StmtKind::While: return writeWhile(stmt.as<While>());
  case StmtKind::For: return writeFor(stmt.as<For>());
  case StmtKind::Scope:
    out_.open("{");
    writeNested(stmt.as<Scope>().body, ending);
    return out_.close();
  case StmtKind::Return: return writeReturn(stmt.as<Return>().value, ending);
  case StmtKind::Restart: return writeRestart(stmt.as<Restart>(), ending);
  case StmtKind::Break: return out_.line("break;");
  case StmtKind::Continue: return out_.line("continue;");
  case StmtKind::Abort:
    return out_.statement(
        work_.call(Helper::Host, "kc_abort", tree_.string(stmt.as<Abort>().message)));
  case StmtKind::Comment: return out_.comment(stmt.as<Comment>().text);
  case StmtKind::Assert:
  case StmtKind::Assume: return;
  }
}

void Statements::define(LocalId local, c::Expr value) {
  const Variable &variable = function_[local];
  const llvm::StringRef name = work_.locals.nameOf(local);
  const bool isHoisted = target_.language.hoistsLocals;
  const Qualifiers qualifiers{.isConst = variable.fixed && value && !isHoisted};
  c::Expr declaration = declareVariable(work_, variable, name, qualifiers);
  if (value && !isHoisted)
    return out_.statement(tree_.assign(declaration, value));
  if (target_.options.initializeLocals)
    declaration = tree_.assign(declaration, expressions_.zeroInitializer(*variable.type));
  (isHoisted ? work_.top.out() : out_).statement(declaration);
  if (value)
    out_.statement(tree_.assign(tree_.atom(name), value));
}

void Statements::writeDeclare(const Declare &stmt) {
  const c::Expr name = tree_.atom(work_.locals.declare(stmt.local));
  const Expr *value = stmt.value;
  if (!value) {
    work_.locals.markUnset(stmt.local);
    return define(stmt.local, nullptr);
  }
  if (function_[stmt.local].fixed && value->operandCount == 0)
    work_.locals.setConstant(
        stmt.local, value->kind == ExprKind::Local ? work_.locals.constantOf(value->local) : value);
  if (value->isCall() && target_.layouts.isByReference(*value->type)) {
    define(stmt.local, nullptr);
    return out_.statement(expressions_.callInto(*value, tree_.addressOf(name)));
  }
  if (!target_.language.hoistsLocals && expressions_.canInitialize(*value))
    return define(stmt.local, expressions_.initializer(*value, false));
  define(stmt.local, nullptr);
  writeParts(name, *value);
}

void Statements::writeParts(c::Expr place, const Expr &value) {
  llvm::SmallVector<c::Expr> steps;
  expressions_.assignParts(place, value, steps);
  for (const c::Expr step : steps)
    out_.statement(step);
}

void Statements::writeEvaluate(const Expr &expr) {
  const c::Expr evaluated = expressions_.value(expr);
  const bool isPlainCall =
      evaluated->kind == c::Kind::Call && expr.isCall() &&
      (expr.kind == ExprKind::CallIndirect || purityMacro(target_, *expr.function).empty());
  out_.statement(isPlainCall ? evaluated : tree_.prefix("(void)", evaluated));
}

void Statements::writeLoopBody(Block body) {
  const llvm::SaveAndRestore<unsigned> deeper(loopDepth_, loopDepth_ + 1);
  write(body, Ending::GoesOn);
}

void Statements::writeWhile(const While &loop) {
  const size_t entered = work_.locals.enter();
  const bool testsFirst = loop.header.empty() && !loop.condition->isInteger(1);
  work_.hasLoops = true;
  if (testsFirst)
    out_.open("while (", expressions_.value(*loop.condition), ") {");
  else
    out_.open("for (;;) {");
  writeSideEffectIf(termination_.mayNotEnd(function_, loop));
  if (!testsFirst) {
    writeLoopBody(loop.header);
    if (!loop.condition->isInteger(1)) {
      out_.open("if (", expressions_.negated(*loop.condition), ") {");
      out_.line("break;");
      out_.close();
    }
  }
  writeLoopBody(loop.body);
  out_.close();
  work_.locals.leave(entered);
}

void Statements::openFor(const Type &type, llvm::StringRef index, c::Expr from, c::Expr condition) {
  const c::Expr name = tree_.atom(index);
  c::Expr declared = work_.declaration(type, index);
  work_.hasLoops = true;
  if (target_.language.hoistsLocals) {
    work_.top.out().statement(target_.options.initializeLocals
                                  ? tree_.assign(declared, expressions_.zeroInitializer(type))
                                  : declared);
    declared = name;
  }
  out_.openFor(tree_.assign(declared, from), condition, expressions_.increment(name, type));
}

void Statements::writeFor(const For &loop) {
  const size_t entered = work_.locals.enter();
  const llvm::StringRef index = work_.locals.declare(loop.index);
  if (loop.unroll != 0)
    out_.line("KC_UNROLL(" + std::to_string(loop.unroll) + ")");
  const c::Expr from = expressions_.converted(*loop.from);
  openFor(*function_[loop.index].type, index, from,
          expressions_.comparison(Operator::Less, tree_.atom(index), *loop.to));
  writeLoopBody(loop.body);
  out_.close();
  work_.locals.leave(entered);
}

void Statements::writeReturn(const Expr *value, Ending ending) {
  if (value && !resultPointer_.empty()) {
    setsResult_ = true;
    out_.statement(
        tree_.assign(tree_.deref(tree_.atom(resultPointer_)), expressions_.value(*value)));
  } else if (value && !resultVariable_.empty()) {
    out_.statement(tree_.assign(tree_.atom(resultVariable_), expressions_.converted(*value)));
  } else if (value) {
    const bool convertsToInt = isMain(function_) && value->type->isInteger() &&
                               !value->type->is(Scalar::I32) && value->kind != ExprKind::Integer;
    const c::Expr result = expressions_.converted(*value);
    return out_.line("return ", convertsToInt ? tree_.prefix("(int)", result) : result, ";");
  }
  if (ending == Ending::Returns)
    return;
  jumpsToExit_ |= target_.options.singleReturn;
  if (target_.options.singleReturn)
    out_.line("goto exit;");
  else
    out_.line(isMain(function_) ? "return 0;" : "return;");
}

/// Every jump to it may stand under an `#if`.
void Statements::writeLabel(llvm::StringRef name) {
  out_.directive(tree_.join({name, target_.hasIfDefs ? ": KC_MAYBE_UNUSED;" : ":"}));
}

void Statements::writeRestart(const Restart &stmt, Ending ending) {
  for (uint32_t i = 0; i < stmt.arguments.size(); ++i) {
    if (stmt.arguments[i]->isLocal(LocalId{i}))
      continue;
    const c::Expr made = tree_.assign(tree_.atom(work_.locals.nameOf(LocalId{i})),
                                      expressions_.converted(*stmt.arguments[i]));
    if (assignsItself(made))
      writeEvaluate(*stmt.arguments[i]);
    else
      out_.statement(made);
  }
  if (ending != Ending::Restarts)
    out_.line(loopDepth_ == 0 ? "continue;" : "goto restart;");
}

} // namespace kc::codegen
