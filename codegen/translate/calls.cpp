// Calls, and the structs that they pass through pointers.
#include "ast/core/walk.h"
#include "codegen/naming/reserved_words.h"
#include "codegen/translate/expressions.h"

namespace kc::codegen {

using namespace core;

/// A variable or a field may have the name of a library function, which a header may define as a
/// macro. Only a name that `(` follows is replaced.
static bool mayBeLibraryMacro(c::Expr callee) {
  return reservationOf(callee->text.ltrim("->.")) != Reserved::No;
}

c::Expr Expressions::callInto(const Expr &expr, c::Expr result) {
  work_.types.needWhole(*expr.type);
  return call(expr, result);
}

c::Expr Expressions::call(const Expr &call, c::Expr result) {
  const bool isDirect = call.kind == ExprKind::Call;
  c::Expr callee = isDirect ? function(*call.function) : value(*call.operand(0));
  if (!isDirect && mayBeLibraryMacro(callee))
    callee = tree_.parentheses(callee);
  // What kc does not declare may be a macro, which converts nothing.
  const bool converts = !isDirect || call.function->hasBody() ||
                        !(isDeclaredElsewhere(*call.function) || isMacro(*call.function));
  llvm::SmallVector<c::Expr, 8> arguments;
  for (const Expr *argument : call.operands().drop_front(isDirect ? 0 : 1))
    if (target_.layouts.isByReference(*argument->type))
      arguments.push_back(argumentByReference(*argument));
    else if (converts)
      arguments.push_back(converted(*argument));
    else
      arguments.push_back(argumentOfMacro(*argument));
  if (isDirect)
    hideRepeats(call, arguments);
  if (result)
    arguments.push_back(result);
  return tree_.call(callee, arguments);
}

/// gcc warns of one expression that is given twice, once as `restrict`, though the call may well
/// use the two for ranges that are apart.
void Expressions::hideRepeats(const Expr &call, llvm::MutableArrayRef<c::Expr> arguments) {
  const llvm::ArrayRef<Variable> parameters = call.function->parameters();
  if (llvm::none_of(parameters, [](const Variable &parameter) { return parameter.restricted; }))
    return;
  const auto withoutCasts = [&](size_t i) {
    const Expr *argument = call.operand(i);
    while (argument->kind == ExprKind::Cast ||
           (argument->kind == ExprKind::Offset && argument->operand(1)->isInteger(0)))
      argument = argument->operand(0);
    return argument;
  };
  for (size_t i = 1; i < parameters.size(); ++i) {
    if (!parameters[i].type->isPointer() || call.operand(i)->kind == ExprKind::Null)
      continue;
    for (size_t earlier = 0; earlier < i; ++earlier)
      if ((parameters[i].restricted || parameters[earlier].restricted) &&
          sameExpr(withoutCasts(i), withoutCasts(earlier))) {
        arguments[i] = tree_.prefix(work_.castTo(*parameters[i].cType()),
                                    tree_.call("kc_again", arguments[i]));
        break;
      }
  }
}

c::Expr Expressions::argumentOfMacro(const Expr &argument) {
  const c::Expr whole = value(argument);
  return c::hasBareComma(whole) ? tree_.parentheses(whole) : whole;
}

/// Only a copy is sure to be apart from all that the callee writes.
c::Expr Expressions::argumentByReference(const Expr &argument) {
  if (argument.kind == ExprKind::Local && !(*work_.locals.function())[argument.local].addressTaken)
    return tree_.addressOf(value(argument));
  const c::Expr copy = work_.temporary(*argument.type);
  llvm::SmallVector<c::Expr> steps;
  assignParts(copy, argument, steps);
  steps.push_back(tree_.addressOf(copy));
  return tree_.parentheses(steps);
}

} // namespace kc::codegen
