// Joins a declaration with the assignments that give it its value, so that it can be const:
//   T x; ...; x = a;                     becomes  ...; T x = a;
//   T x; if (c) x = a; else x = b;       becomes  T x = c ? a : b;
//   bool t = a; if (t) t = b;            becomes  bool t = a && b;
#include "ast/core/walk.h"
#include "passes/tidy/footprint.h"

namespace kc::tidying {

using namespace core;

namespace {

/// A longer chain reads better as the `if` or `switch` that it is.
constexpr AnalysisLimit mostConditions{3};
/// Of the variables of one pattern.
constexpr AnalysisLimit mostNames{3};

class Declarations {
public:
  explicit Declarations(Body &body) : body_(body), waiting_(body.localCount()) {}

  bool join() {
    rewrite(body_.function->body);
    return changed_;
  }

private:
  /// A declaration with no value, until something assigns the local.
  struct Waiting {
    const Block *block = nullptr;
    /// In `Body::statements`.
    size_t position = 0;
  };

  void rewrite(Block &block) {
    std::vector<Stmt *> &out = body_.statements;
    const size_t first = out.size();
    for (Stmt *stmt : block) {
      forEachBlock(*stmt, [&](Block &inner) { rewrite(inner); });
      if (out.size() > first && stmt->kind == StmtKind::If &&
          extendCondition(out.back(), stmt->as<If>()))
        continue;
      if (const auto *declared = stmt->dynCast<Declare>(); declared && !declared->value)
        waiting_[indexOf(declared->local)] = {&block, out.size()};
      Stmt *joined = withDeclaration(*stmt, block);
      out.push_back(joined ? joined : stmt);
    }
    out.erase(std::remove(out.begin() + static_cast<ptrdiff_t>(first), out.end(), nullptr),
              out.end());
    block = body_.takeBlock(first, block);
  }

  /// The local that the statement assigns, or that its first branch assigns last.
  static std::optional<LocalId> assignedLocal(const Stmt &stmt) {
    if (const auto *choice = stmt.dynCast<If>()) {
      const Block first = choice->branches[0].body;
      return !first.empty() && first.back()->kind == StmtKind::Assign ? assignedLocal(*first.back())
                                                                      : std::nullopt;
    }
    const auto *assignment = stmt.dynCast<Assign>();
    if (assignment && assignment->place->kind == ExprKind::Local)
      return assignment->place->local;
    return std::nullopt;
  }

  /// Whether it only names a part of a local, as a pattern does, which no expression can change.
  bool namesPart(const Stmt *stmt) {
    const auto *declared = stmt->dynCast<Declare>();
    if (!declared || !declared->value || declared->value->kind != ExprKind::Field ||
        declared->value->type->isArray() || body_[declared->local].canChange())
      return false;
    const Expr *root = rootOfPlace(declared->value);
    return root->kind == ExprKind::Local && !body_[root->local].addressTaken;
  }

  /// A copy of the value, with the parts in place of their names.
  Expr *withParts(Expr *value, llvm::ArrayRef<Stmt *> names) {
    value = body_.builder.clone(value);
    for (const Stmt *name : llvm::reverse(names))
      substitute(value, name->as<Declare>());
    return value;
  }

  void substitute(Expr *&expr, const Declare &name) {
    if (expr->isLocal(name.local))
      expr = body_.builder.clone(name.value);
    else
      for (Expr *&operand : expr->operands())
        substitute(operand, name);
  }

  /// The value that the block does nothing but assign to the local, or null.
  Expr *valueOf(llvm::ArrayRef<Stmt *> block, LocalId local, uint32_t &assignments) {
    if (block.empty() || block.size() > mostNames + 1 || assignments > mostConditions)
      return nullptr;
    if (const auto names = block.drop_back(); !names.empty()) {
      const bool areParts = llvm::all_of(names, [&](const Stmt *stmt) { return namesPart(stmt); });
      Expr *value = areParts ? valueOf(block.back(), local, assignments) : nullptr;
      return value ? withParts(value, names) : nullptr;
    }
    if (const auto *assignment = block[0]->dynCast<Assign>()) {
      ++assignments;
      const bool isPlain =
          assignment->place->isLocal(local) && assignment->value->kind != ExprKind::Undefined;
      return isPlain ? assignment->value : nullptr;
    }
    const auto *choice = block[0]->dynCast<If>();
    if (!choice || choice->branches.size() > mostConditions)
      return nullptr;
    Expr *value = valueOf(choice->otherwise, local, assignments);
    for (const Branch &branch : llvm::reverse(choice->branches)) {
      Expr *then = value ? valueOf(branch.body, local, assignments) : nullptr;
      if (!then || mentionsIfDef(branch.condition))
        return nullptr;
      value = body_.builder.expr(ExprKind::Conditional, (*body_.function)[local].type,
                                 choice->range, {branch.condition, then, value});
    }
    return value;
  }

  Stmt *withDeclaration(Stmt &stmt, const Block &block) {
    const std::optional<LocalId> local = assignedLocal(stmt);
    if (!local || waiting_[indexOf(*local)].block != &block)
      return nullptr;
    Usage &usage = body_[*local];
    const size_t position = waiting_[indexOf(*local)].position;
    uint32_t assignments = 0;
    Stmt *only = &stmt;
    Expr *value = valueOf(only, *local, assignments);
    // Nothing can have used the local yet if this is next, or holds all that can set it.
    const bool isNext = position + 1 == body_.statements.size();
    if (!value || !(isNext || (assignments == usage.assignments && !usage.addressTaken)))
      return nullptr;
    body_.statements[position] = nullptr;
    waiting_[indexOf(*local)] = {};
    forgetAssignments(*local, assignments);
    return body_.declare(*local, value, stmt.range);
  }

  bool extendCondition(Stmt *previous, const If &choice) {
    auto *declared = previous ? previous->dynCast<Declare>() : nullptr;
    if (!declared || !declared->value || choice.branches.size() != 1 || !choice.otherwise.empty() ||
        !body_.isTemporary(declared->local) || body_[declared->local].addressTaken)
      return false;
    const Expr *test = choice.branches[0].condition;
    const bool negated = test->kind == ExprKind::Unary;
    if (!(negated ? test->operand(0) : test)->isLocal(declared->local))
      return false;
    uint32_t assignments = 0;
    Expr *rest = valueOf(choice.branches[0].body, declared->local, assignments);
    if (!rest || anyNode(rest, [&](const Expr &node) { return node.isLocal(declared->local); }))
      return false;
    declared->value = body_.builder.binary(negated ? Operator::Or : Operator::And, declared->value,
                                           rest, choice.range);
    forgetAssignments(declared->local, assignments);
    return true;
  }

  void forgetAssignments(LocalId local, uint32_t count) {
    changed_ = true;
    body_[local].assignments -= count;
    if (!body_[local].canChange())
      (*body_.function)[local].isMutable = false;
  }

  Body &body_;
  llvm::SmallVector<Waiting, 32> waiting_;
  bool changed_ = false;
};

} // namespace

bool joinDeclarations(Body &body) { return Declarations(body).join(); }

} // namespace kc::tidying
