// Removes the locals that nothing reads, with the stores, branches and loops that only serve them.
// It marks from the statements that have an effect, so chains and cycles go in one pass.
#include "ast/core/walk.h"
#include "passes/tidy/footprint.h"

namespace kc::tidying {

using namespace core;

namespace {

class UnusedCode {
public:
  explicit UnusedCode(Body &body) : body_(body), nodes_(body.localCount()) {}

  bool remove() {
    root_ = addNode();
    for (uint32_t parameter = 0; parameter < body_.function->parameterCount; ++parameter)
      need(root_, parameter);
    record(body_.function->body, root_);
    mark();
    sweep(body_.function->body);
    return changed_;
  }

private:
  /// A local, by its index; or the test of a branch or a loop.
  using NodeId = uint32_t;
  static constexpr uint32_t none = ~0U;
  struct Node {
    uint32_t firstEdge = none;
    bool needed = false;
  };
  struct Edge {
    NodeId target;
    uint32_t next;
  };

  NodeId addNode() {
    nodes_.emplace_back();
    return static_cast<NodeId>(nodes_.size() - 1);
  }

  void need(NodeId user, NodeId target) {
    edges_.push_back({target, nodes_[user].firstEdge});
    nodes_[user].firstEdge = static_cast<uint32_t>(edges_.size() - 1);
  }

  void needLocals(NodeId user, Expr *expr) {
    walkExpr(expr, [&](const Expr &node) {
      if (node.kind == ExprKind::Local)
        need(user, indexOf(node.local));
    });
  }

  bool hasEffect(const Expr &expr) { return (footprintOf(expr, body_) & does::effect) != 0; }

  /// The outermost parts that must still run where the value is not used, in order.
  template <typename Visit>
  void forEachEffect(Expr *expr, Visit &&visit) {
    if (expr->isCall() || expr->type->is(Scalar::Checked) || isConditionalOperand(*expr, 1)) {
      if (hasEffect(*expr))
        visit(expr);
      return;
    }
    for (Expr *operand : expr->operands())
      forEachEffect(operand, visit);
  }

  /// The local whose own storage holds the place.
  std::optional<LocalId> ownerOfPlace(Expr *place) {
    const Expr *root = rootOfPlace(place);
    if (root->kind == ExprKind::Local)
      return root->local;
    return root->kind == ExprKind::Index ? ownerOfPointee(root->operand(0)) : std::nullopt;
  }

  std::optional<LocalId> ownerOfPointee(Expr *pointer) {
    if (takesAddress(*pointer))
      return ownerOfPlace(pointer->operand(0));
    if (pointer->kind == ExprKind::Offset)
      return ownerOfPointee(pointer->operand(0));
    if (pointer->kind == ExprKind::Local && body_[pointer->local].isBuffer)
      return pointer->local;
    return std::nullopt;
  }

  /// The local that the statement does nothing but give contents to. Any other way to reach that
  /// storage is a read of the local, so without one the statement is useless. A Wipe always stays.
  std::optional<LocalId> targetOf(const Stmt &stmt) {
    switch (stmt.kind) {
    case StmtKind::Declare:
    case StmtKind::Allocate: return declaredLocal(stmt);
    case StmtKind::Assign: return ownerOfPlace(stmt.as<Assign>().place);
    case StmtKind::Fill: return ownerOfPointee(stmt.as<Fill>().target);
    default: return std::nullopt;
    }
  }

  /// `guard` is the test that decides whether the block runs.
  void record(Block block, NodeId guard) {
    for (Stmt *stmt : block) {
      if (const std::optional<LocalId> target = targetOf(*stmt)) {
        need(indexOf(*target), guard);
        forEachOperand(*stmt, [&](Expr *operand) { needLocals(indexOf(*target), operand); });
        recordEffects(*stmt, guard);
        continue;
      }
      switch (stmt->kind) {
      case StmtKind::Evaluate: recordEffects(*stmt, guard); break;
      case StmtKind::If: recordIf(stmt->as<If>(), guard); break;
      case StmtKind::For: {
        For &loop = stmt->as<For>();
        record(loop.body, addTest(loop.to, addTest(loop.from, guard)));
        break;
      }
      case StmtKind::Scope: record(stmt->as<Scope>().body, guard); break;
      default:
        need(root_, guard);
        forEachOperand(*stmt, [&](Expr *operand) { needLocals(root_, operand); });
        forEachBlock(*stmt, [&](Block inner) { record(inner, guard); });
      }
    }
  }

  void recordEffects(Stmt &stmt, NodeId guard) {
    forEachOperand(stmt, [&](Expr *operand) {
      forEachEffect(operand, [&](Expr *effect) {
        need(root_, guard);
        needLocals(root_, effect);
      });
    });
  }

  NodeId addTest(Expr *expr, NodeId guard) {
    const NodeId test = addNode();
    need(test, guard);
    needLocals(test, expr);
    if (hasEffect(*expr))
      need(root_, test);
    return test;
  }

  void recordIf(If &stmt, NodeId guard) {
    for (Branch &branch : stmt.branches) {
      guard = addTest(branch.condition, guard);
      record(branch.body, guard);
    }
    record(stmt.otherwise, guard);
  }

  void mark() {
    llvm::SmallVector<NodeId, 32> pending{root_};
    while (!pending.empty()) {
      Node &node = nodes_[pending.pop_back_val()];
      if (std::exchange(node.needed, true))
        continue;
      for (uint32_t edge = node.firstEdge; edge != none; edge = edges_[edge].next)
        pending.push_back(edges_[edge].target);
    }
  }

  bool isNeeded(LocalId local) const { return nodes_[indexOf(local)].needed; }

  void sweep(Block &block) {
    const size_t first = body_.statements.size();
    for (Stmt *stmt : block) {
      forEachBlock(*stmt, [&](Block &inner) { sweep(inner); });
      if (!isUseless(*stmt)) {
        body_.statements.push_back(stmt);
        continue;
      }
      changed_ = true;
      forEachOperand(*stmt, [&](Expr *operand) {
        forEachEffect(operand, [&](Expr *effect) {
          body_.statements.push_back(body_.builder.stmt(Evaluate{stmt->range, effect}));
        });
      });
    }
    block = body_.takeBlock(first, block);
  }

  /// Whether only the effects of its operands need stay. Its blocks are swept already.
  bool isUseless(Stmt &stmt) {
    if (const std::optional<LocalId> target = targetOf(stmt))
      return !isNeeded(*target);
    switch (stmt.kind) {
    case StmtKind::Evaluate: {
      bool isWhole = false;
      Expr *expr = stmt.as<Evaluate>().expr;
      forEachEffect(expr, [&](const Expr *effect) { isWhole = effect == expr; });
      return !isWhole;
    }
    case StmtKind::If: return dropEmptyBranches(stmt.as<If>());
    case StmtKind::For: return stmt.as<For>().body.empty();
    case StmtKind::Scope: return stmt.as<Scope>().body.empty();
    default: return false;
    }
  }

  bool dropEmptyBranches(If &stmt) {
    while (stmt.otherwise.empty() && stmt.branches.back().body.empty()) {
      if (stmt.branches.size() == 1)
        return true;
      if (hasEffect(*stmt.branches.back().condition))
        break;
      stmt.branches = stmt.branches.drop_back();
      changed_ = true;
    }
    return false;
  }

  Body &body_;
  llvm::SmallVector<Node, 64> nodes_;
  llvm::SmallVector<Edge, 128> edges_;
  NodeId root_ = 0;
  bool changed_ = false;
};

} // namespace

bool removeUnused(Body &body) { return UnusedCode(body).remove(); }

} // namespace kc::tidying
