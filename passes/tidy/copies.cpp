// Drops a declaration that only gives a second name to a literal or a local, where one of the two
// names is a temporary's.
#include "ast/core/walk.h"
#include "passes/tidy/body.h"

namespace kc::tidying {

using namespace core;

namespace {

class Copies {
public:
  explicit Copies(Body &body)
      : body_(body), function_(*body.function), locals_(body.localCount()) {}

  bool drop() {
    rewrite(function_.body);
    return changed_;
  }

private:
  struct LocalState {
    const Expr *replacement = nullptr;
    /// The block that declares it.
    const Block *block = nullptr;
    uint32_t assignmentsSeen = 0;
  };

  void rewrite(Block &block) {
    const size_t first = body_.statements.size();
    for (Stmt *stmt : block) {
      // A While's condition sees the locals of its header.
      forEachBlock(*stmt, [&](Block &inner) { rewrite(inner); });
      forEachOperand(*stmt, [&](Expr *operand) { substitute(operand); });
      if (const std::optional<LocalId> local = declaredLocal(*stmt))
        locals_[indexOf(*local)].block = &block;
      if (const auto *assignment = stmt->dynCast<Assign>())
        if (const Expr *root = rootOfPlace(assignment->place); root->kind == ExprKind::Local)
          ++locals_[indexOf(root->local)].assignmentsSeen;
      if (stmt->kind == StmtKind::Declare && isCopy(stmt->as<Declare>(), block))
        changed_ = true;
      else
        body_.statements.push_back(stmt);
    }
    block = body_.takeBlock(first, block);
  }

  void substitute(Expr *expr) {
    walkExpr(expr, [&](Expr &node) {
      if (node.kind != ExprKind::Local || !locals_[indexOf(node.local)].replacement)
        return;
      const Range range = node.range;
      node = *locals_[indexOf(node.local)].replacement;
      node.range = range;
    });
  }

  bool isCopy(const Declare &copy, const Block &block) {
    const Expr *value = copy.value;
    if (!value || body_[copy.local].canChange())
      return false;
    const bool isTemporary = body_.isTemporary(copy.local);
    if (value->kind == ExprKind::Local) {
      if (!holdsItsValue(value->local, block) ||
          !(isTemporary || takeName(value->local, copy.local)))
        return false;
    } else if (!isTemporary ||
               (value->kind != ExprKind::Integer && value->kind != ExprKind::Float)) {
      return false;
    }
    locals_[indexOf(copy.local)].replacement = value;
    return true;
  }

  /// Whether the local keeps its present value to the end of the block.
  bool holdsItsValue(LocalId local, const Block &block) {
    const LocalState &state = locals_[indexOf(local)];
    const Usage &usage = body_[local];
    return !usage.canChange() || (!usage.addressTaken && state.block == &block &&
                                  state.assignmentsSeen == usage.assignments);
  }

  bool takeName(LocalId temporary, LocalId named) {
    if (!body_.isTemporary(temporary) || function_[temporary].type != function_[named].type ||
        function_[named].isMutable)
      return false;
    function_[temporary].name = function_[named].name;
    function_[temporary].range = function_[named].range;
    if (!function_[temporary].extent)
      function_[temporary].extent = function_[named].extent;
    return true;
  }

  Body &body_;
  Function &function_;
  llvm::SmallVector<LocalState, 32> locals_;
  bool changed_ = false;
};

} // namespace

bool dropCopies(Body &body) { return Copies(body).drop(); }

} // namespace kc::tidying
