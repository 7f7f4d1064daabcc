#include "ast/core/checker.h"

#include "ast/core/expr_types.h"
#include "ast/core/formulas.h"
#include "ast/core/printer.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kc::core {
namespace {

class FunctionChecker {
public:
  /// `seen` holds the nodes of the functions that were checked before.
  FunctionChecker(const Function &function, Stage stage, llvm::DenseSet<const void *> &seen)
      : function_(function), stage_(stage), seen_(seen), locals_(function.locals.size()) {}

  /// Throws a Malformation.
  void check() {
    for (uint32_t i = 0; i < function_.parameterCount; ++i)
      declare(LocalId{i}, function_.nameRange, stage_ >= Stage::Looped);
    {
      const llvm::SaveAndRestore result(locals_[function_.parameterCount].isInScope, true);
      checkContract(&function_.contract);
    }
    const llvm::SaveAndRestore inSpec(inFormula_, function_.kind == FunctionKind::Spec);
    checkBlock(function_.body);
    require(!function_.hasBody() || isFoldedInitializer(function_) ||
                function_.result().type->isUnit() || !fallsThrough(function_.body),
            function_.nameRange, "it can end with no result");
  }

private:
  struct LocalState {
    bool isInScope = false;
    bool wasDeclared = false;
    bool isAssignable = false;
  };

  void require(bool holds, Range range, std::string_view problem) const {
    if (!holds)
      throw Malformation{range.known() ? range : function_.nameRange,
                         fmt::format("in `{}`, {}", function_.name.str(), problem)};
  }
  void require(bool holds, const Expr &node, std::string_view problem) const {
    if (!holds)
      require(false, node.range, fmt::format("`{}` {}", toString(function_, &node), problem));
  }
  void requireType(const Expr *value, const Type *expected) const {
    if (value && !standsFor(value->type, expected))
      require(false, *value,
              fmt::format("is a `{}`, not a `{}`", toString(*value->type), toString(*expected)));
  }
  void requireIntegers(std::initializer_list<const Expr *> values) const {
    for (const Expr *value : values)
      if (value)
        require(value->type->isInteger(), *value, "is not an integer");
  }
  void requireCondition(const Expr *value) const {
    require(value->type->is(Scalar::Bool), *value, "is not a condition");
  }
  const Type *elementOf(const Type *pointer, Range range) const {
    require(pointer->isPointer(), range, "a buffer is not a pointer");
    return pointer->element;
  }

  void declare(LocalId id, Range range, bool isAssignable) {
    require(indexOf(id) < locals_.size(), range, "a local does not exist");
    require(!locals_[indexOf(id)].wasDeclared, range, "a local is declared twice");
    locals_[indexOf(id)] = {true, true, isAssignable};
    scope_.push_back(id);
  }
  void leaveScope(size_t size) {
    for (; scope_.size() > size; scope_.pop_back())
      locals_[indexOf(scope_.back())].isInScope = false;
  }

  void checkContract(const Contract *contract) {
    // Later passes neither read nor update the clauses.
    if (!contract || stage_ > Stage::Normalised)
      return;
    forEachFormula(*contract, [&](const Expr *formula) { checkFormula(formula); });
    for (const Clause &location : contract->modifies)
      checkLocation(*location.expr);
  }

  void checkFormula(const Expr *formula) {
    const llvm::SaveAndRestore inside(inFormula_, true);
    checkExpr(*formula);
  }

  void checkLocation(const Expr &location) const {
    const bool isOneElement = location.type->pointer == PointerKind::Reference &&
                              location.kind != ExprKind::Span &&
                              location.kind != ExprKind::AddressOf;
    require(stage_ < Stage::Normalised || (location.kind != ExprKind::Slice &&
                                           (!isOneElement || isPath(function_, &location))),
            location, "is not a location in normal form");
  }

  void checkExpr(const Expr &node) {
    require(node.type && !llvm::is_contained(node.operands(), nullptr), node.range,
            "an expression lacks its type or an operand");
    const bool binds = node.kind == ExprKind::Forall || node.kind == ExprKind::Exists ||
                       node.kind == ExprKind::Bind;
    require((!binds && node.kind != ExprKind::Local) || indexOf(node.local) < locals_.size(),
            node.range, "a local does not exist");
    for (const Expr *operand : node.operands().drop_back(binds ? 1 : 0))
      checkExpr(*operand);
    if (binds) {
      const llvm::SaveAndRestore bound(locals_[indexOf(node.local)].isInScope, true);
      checkExpr(*node.operands().back());
    }
    // An ill-typed node may not even be printable.
    if (!isWellTyped(node)) {
      std::string operands;
      for (const Expr *operand : node.operands())
        operands +=
            fmt::format(" (`{}`: {})", toString(function_, operand), toString(*operand->type));
      require(false, node.range,
              fmt::format("an expression of type `{}` does not fit its operands:{}",
                          toString(*node.type), operands));
    }
    require(seen_.insert(&node).second, node, "has two parents");
    if (node.kind == ExprKind::Local) {
      require(locals_[indexOf(node.local)].isInScope, node, "is out of scope");
      requireType(&node, function_[node.local].type);
    }
    if (isSeparationPredicate(node) && function_.kind != FunctionKind::Spec)
      for (const Expr *location : node.operands())
        checkLocation(*location);
    if (!inFormula_)
      checkCode(node);
  }

  void checkCode(const Expr &node) const {
    const Function *callee = node.kind == ExprKind::Call || node.kind == ExprKind::FunctionAddress
                                 ? node.function
                                 : nullptr;
    require(node.kind < ExprKind::Span && !node.type->is(Scalar::Int) &&
                !(callee && callee->kind == FunctionKind::Spec),
            node, "belongs in a formula");
    require(stage_ < Stage::Tidied || node.kind != ExprKind::Slice, node, "is left after tidying");
    if (node.kind == ExprKind::AddressOf)
      if (const Expr *root = rootOfPlace(node.operand(0)); root->kind == ExprKind::Local)
        require(function_[root->local].addressTaken, node, "takes an address that is not marked");
    if (stage_ >= Stage::Qualified && function_.placement.needed)
      require(callee ? callee->placement.needed
                     : node.kind != ExprKind::Global || node.global->placement.needed,
              node, "names what is not emitted");
  }

  void checkStatements(Block block) {
    for (const Stmt *stmt : block) {
      require(seen_.insert(stmt).second, stmt->range, "a statement stands in two places");
      if (stmt->kind == StmtKind::While) {
        checkLoop(stmt->as<While>());
        continue;
      }
      forEachOperand(*stmt, [&](const Expr *operand) { checkExpr(*operand); });
      checkStatement(*stmt);
    }
  }

  void checkBlock(Block block) {
    const size_t outside = scope_.size();
    checkStatements(block);
    leaveScope(outside);
  }

  void checkStatement(const Stmt &stmt) {
    switch (stmt.kind) {
    case StmtKind::Declare: {
      const auto &s = stmt.as<Declare>();
      declare(s.local, s.range, true);
      return requireType(s.value, function_[s.local].type);
    }
    case StmtKind::Assign: return checkAssignment(stmt.as<Assign>());
    case StmtKind::Allocate: {
      const auto &s = stmt.as<Allocate>();
      declare(s.local, s.range, false);
      const Type *element = elementOf(function_[s.local].type, s.range);
      for (const Expr *value : s.elements)
        requireType(value, element);
      requireType(s.fill, element);
      return requireIntegers({s.count});
    }
    case StmtKind::Reallocate: {
      const auto &s = stmt.as<Reallocate>();
      declare(s.local, s.range, true);
      requireType(s.pointer, function_[s.local].type);
      requireType(s.fill, elementOf(s.pointer->type, s.range));
      return requireIntegers({s.count, s.oldCount});
    }
    case StmtKind::Free: elementOf(stmt.as<Free>().pointer->type, stmt.range); return;
    case StmtKind::Blit: {
      const auto &s = stmt.as<Blit>();
      elementOf(s.target->type, s.range);
      requireType(s.source, s.target->type);
      return requireIntegers({s.sourceIndex, s.targetIndex, s.count});
    }
    case StmtKind::Fill: {
      const auto &s = stmt.as<Fill>();
      requireType(s.value, elementOf(s.target->type, s.range));
      return requireIntegers({s.count});
    }
    case StmtKind::Wipe:
      elementOf(stmt.as<Wipe>().target->type, stmt.range);
      return requireIntegers({stmt.as<Wipe>().count});
    case StmtKind::If:
      for (const Branch &branch : stmt.as<If>().branches)
        requireCondition(branch.condition);
      [[fallthrough]];
    case StmtKind::Scope: return forEachBlock(stmt, [&](Block block) { checkBlock(block); });
    case StmtKind::For: return checkLoop(stmt.as<For>());
    case StmtKind::Return: return checkReturn(stmt.as<Return>());
    case StmtKind::Restart: return checkRestart(stmt.as<Restart>());
    case StmtKind::Break:
    case StmtKind::Continue: return require(inLoop_, stmt.range, "a jump is outside every loop");
    case StmtKind::Assert: return checkAssertion(stmt.as<Assert>().formula);
    case StmtKind::Assume: return checkAssertion(stmt.as<Assume>().formula);
    default: return;
    }
  }

  void checkAssignment(const Assign &s) const {
    require(isPlace(s.place) && !s.place->type->isArray(), *s.place, "cannot be assigned");
    requireType(s.value, s.place->type);
    const Expr &root = *rootOfPlace(s.place);
    if (root.kind == ExprKind::Local)
      require(locals_[indexOf(root.local)].isAssignable && function_[root.local].isMutable &&
                  !function_[root.local].fixed,
              root, "is assigned, but is not mutable");
    if (root.kind == ExprKind::Global)
      require(!root.global->variable.fixed, root, "is assigned, but is const");
  }

  void checkReturn(const Return &s) const {
    const Type *result = function_.result().type;
    if (result->isUnit())
      return require(!s.value || (s.value->isCall() && stage_ < Stage::Tidied), s.range,
                     "a function of unit returns a value");
    require(s.value != nullptr, s.range, "a return has no value");
    requireType(s.value, result);
  }

  void checkRestart(const Restart &s) const {
    require(stage_ >= Stage::Looped && function_.mayRestart, s.range, "a restart is not expected");
    require(s.arguments.size() == function_.parameterCount, s.range,
            "a restart does not give each parameter");
    for (const auto &[argument, parameter] : llvm::zip(s.arguments, function_.parameters()))
      requireType(argument, parameter.type);
  }

  void checkAssertion(const Expr *formula) {
    require(stage_ < Stage::Tidied, *formula, "is left after tidying");
    checkFormula(formula);
    requireCondition(formula);
  }

  void checkLoopContract(const Contract *contract, Range range) {
    require(!contract || stage_ < Stage::Tidied, range, "a loop's clauses are left after tidying");
    checkContract(contract);
  }

  void checkLoop(const While &loop) {
    checkLoopContract(loop.contract, loop.range);
    const size_t outside = scope_.size();
    const llvm::SaveAndRestore inside(inLoop_, true);
    checkStatements(loop.header);
    checkExpr(*loop.condition);
    requireCondition(loop.condition);
    checkStatements(loop.body);
    leaveScope(outside);
  }

  void checkLoop(const For &loop) {
    const size_t outside = scope_.size();
    declare(loop.index, loop.range, false);
    requireIntegers({loop.from});
    requireType(loop.from, function_[loop.index].type);
    requireType(loop.to, function_[loop.index].type);
    checkLoopContract(loop.contract, loop.range);
    const llvm::SaveAndRestore inside(inLoop_, true);
    checkStatements(loop.body);
    leaveScope(outside);
  }

  const Function &function_;
  Stage stage_;
  llvm::DenseSet<const void *> &seen_;
  std::vector<LocalState> locals_;
  std::vector<LocalId> scope_;
  bool inFormula_ = false;
  bool inLoop_ = false;
};

} // namespace

std::optional<Malformation> findMalformation(const Program &program, Stage stage) {
  llvm::DenseSet<const void *> seen;
  try {
    for (const auto &function : program.functions)
      if (stage <= Stage::Normalised ||
          (function->kind == FunctionKind::Defined && function->placement.needed))
        FunctionChecker(*function, stage, seen).check();
  } catch (Malformation &found) {
    return std::move(found);
  }
  for (const auto &global : program.globals)
    if (global->value && anyNode(global->value, [](const Expr &node) {
          return node.kind == ExprKind::Local || node.isCall() || !isWellTyped(node);
        }))
      return Malformation{global->nameRange,
                          fmt::format("the value of `{}` is no constant", global->name.str())};
  return std::nullopt;
}

} // namespace kc::core
