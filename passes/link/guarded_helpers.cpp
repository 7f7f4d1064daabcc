#include "passes/link/guarded_helpers.h"

#include "ast/core/walk.h"
#include "ast/support/components.h"
#include "passes/link/ifdef.h"

namespace kc::ifdef {

using namespace core;

namespace {

/// Its code was written for the places that use it, and C cannot name it. One that promises
/// something stays as it is, to be proved for every configuration.
bool isHelper(const Function &function) {
  return function.kind == FunctionKind::Defined && function.contract.postconditions.empty() &&
         !function.contract.modifiesClause &&
         function.placement.visibility == Visibility::Private &&
         (function.generated || function.attributes.has(AttributeKind::Substitute));
}

bool namesExternal(const Function &function) {
  bool found = false;
  walkExprs(function.body, [&](const Expr &node) {
    if (node.kind == ExprKind::Call || node.kind == ExprKind::FunctionAddress)
      found |= node.function->kind == FunctionKind::External;
    found |= node.kind == ExprKind::Global && node.global->isExternal && !isIfDef(node);
  });
  return found;
}

/// A guard is a preprocessor condition that holds wherever some code runs. Null stands for true,
/// which is always right. Guards share their nodes until they are put in a body.
class Guards {
public:
  Guards(Program &program, Builder &builder)
      : program_(program), builder_(builder), guards_(program.functions.size()) {}

  void run() {
    for (const auto &global : program_.globals)
      if (global->value)
        visit(*global->value, nullptr);
    Edges users(program_.functions.size());
    for (const auto &user : program_.functions)
      walkExprs(user->body, [&](const Expr &node) {
        if (namesHelper(node) && node.function != user.get())
          users[node.function->id].push_back(user->id);
      });
    // The users of a helper come before it.
    forEachComponent(users, [&](llvm::ArrayRef<uint32_t> members, bool isCycle) {
      for (const uint32_t id : members) {
        Function &function = *program_.functions[id];
        Expr *guard = isCycle ? nullptr : guards_[id].value_or(nullptr);
        visit(function.body, guard);
        if (guard && namesExternal(function))
          wrap(function, guard);
      }
    });
  }

private:
  static bool namesHelper(const Expr &node) {
    return (node.kind == ExprKind::Call || node.kind == ExprKind::FunctionAddress) &&
           isHelper(*node.function);
  }

  Expr *both(Expr *guard, const Expr *condition, bool holds = true) {
    if (!condition || !isShort(*condition))
      return guard;
    Expr *added = holds ? builder_.clone(condition) : builder_.negation(builder_.clone(condition));
    Expr *all = guard ? builder_.binary(Operator::And, guard, added, added->range) : added;
    return isShort(*all) ? all : guard;
  }

  Expr *either(Expr *a, Expr *b) {
    if (!a || !b)
      return nullptr;
    Expr *any = sameExpr(a, b) ? a : builder_.binary(Operator::Or, a, b, a->range);
    return isShort(*any) ? any : nullptr;
  }

  Expr *whereFalse(Expr *guard, const Expr &condition) {
    return both(guard, isCondition(condition) ? &condition : nullptr, false);
  }

  void visit(const Expr &expr, Expr *guard) {
    if (namesHelper(expr)) {
      std::optional<Expr *> &known = guards_[expr.function->id];
      known = known ? either(*known, guard) : guard;
    }
    for (const Expr *operand : expr.operands()) {
      visit(*operand, guard);
      if (operand != expr.operand(0))
        continue;
      if (expr.isBinary(Operator::And))
        guard = both(guard, leadingCondition(*operand));
      else if (expr.isBinary(Operator::Or))
        guard = whereFalse(guard, *operand);
    }
  }

  void visit(Block block, Expr *guard) {
    for (const Stmt *stmt : block) {
      const auto *choice = stmt->dynCast<If>();
      if (!choice) {
        forEachOperand(*stmt, [&](const Expr *operand) { visit(*operand, guard); });
        forEachBlock(*stmt, [&](Block inner) { visit(inner, guard); });
        continue;
      }
      Expr *rest = guard;
      for (const Branch &branch : choice->branches) {
        visit(*branch.condition, rest);
        visit(branch.body, both(rest, leadingCondition(*branch.condition)));
        rest = whereFalse(rest, *branch.condition);
      }
      visit(choice->otherwise, rest);
    }
  }

  void wrap(Function &function, const Expr *guard) {
    const Range range = function.nameRange;
    const Branch used{builder_.clone(guard), function.body};
    const Block unused = builder_.block({builder_.stmt(Abort{range, "unreachable code"})});
    function.body =
        builder_.block({builder_.stmt(If{range, *builder_.arena.make<Branch>(used), unused})});
  }

  Program &program_;
  Builder &builder_;
  /// By id, for the helpers of which a use has been seen.
  std::vector<std::optional<Expr *>> guards_;
};

} // namespace

void guardHelpers(Program &program, Builder &builder) {
  if (hasIfDefs(program))
    Guards(program, builder).run();
}

} // namespace kc::ifdef
