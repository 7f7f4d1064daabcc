// Folds each temporary that is read once into its reader, where nothing between the two could
// notice. A clock ticks in the order of evaluation, and remembers when each kind of thing was last
// done; a value may move down if nothing that must follow it was done since.
#include "ast/core/walk.h"
#include "passes/tidy/footprint.h"

#include <array>

namespace kc::tidying {

using namespace core;

namespace {

/// Taller expressions are hard to read, and a long chain of temporaries must not become one tree.
constexpr AnalysisLimit tallest{16};

class Temporaries {
public:
  explicit Temporaries(Body &body) : body_(body), candidates_(body.localCount()) {}

  bool fold() {
    rewrite(body_.function->body);
    return changed_;
  }

private:
  struct Summary {
    Footprint footprint = 0;
    unsigned height = 0;
  };
  struct Candidate {
    Declare *declaration = nullptr;
    Summary value;
    uint32_t time = 0;
    uint32_t block = 0;
    bool folded = false;
  };
  enum class Position : uint8_t { Always, Sometimes };

  void rewrite(Block &block, Expr **finalCondition = nullptr) {
    const uint32_t outer = std::exchange(block_, ++blockCount_);
    for (Stmt *stmt : block)
      visit(*stmt);
    if (finalCondition)
      visit(*finalCondition, Position::Always);
    block_ = outer;
    const auto kept = std::remove_if(block.begin(), block.end(), [&](const Stmt *stmt) {
      return stmt->kind == StmtKind::Declare &&
             candidates_[indexOf(stmt->as<Declare>().local)].folded;
    });
    block = block.take_front(static_cast<size_t>(kept - block.begin()));
  }

  void note(Footprint footprint) {
    for (unsigned flag = 0; footprint >> flag != 0; ++flag)
      if ((footprint >> flag & 1) != 0)
        lastDone_[flag] = time_;
  }

  bool wasDoneSince(Footprint footprint, uint32_t time) const {
    for (unsigned flag = 0; flag < does::flagCount; ++flag)
      if ((footprint >> flag & 1) != 0 && lastDone_[flag] > time)
        return true;
    return false;
  }

  void visit(Stmt &stmt) {
    switch (stmt.kind) {
    case StmtKind::Declare: return visitDeclare(stmt.as<Declare>());
    case StmtKind::Assign: return visitAssign(stmt.as<Assign>());
    case StmtKind::If: {
      Position position = Position::Always;
      for (Branch &branch : stmt.as<If>().branches)
        visit(branch.condition, std::exchange(position, Position::Sometimes));
      return forEachBlock(stmt, [&](Block &inner) { rewrite(inner); });
    }
    case StmtKind::While:
      rewrite(stmt.as<While>().header, &stmt.as<While>().condition);
      rewrite(stmt.as<While>().body);
      return note(does::stop);
    case StmtKind::For:
      visit(stmt.as<For>().from, Position::Always);
      if (stmt.as<For>().unroll == 0)
        visit(stmt.as<For>().to, Position::Always);
      return rewrite(stmt.as<For>().body);
    default: break;
    }
    forEachOperand(stmt, [&](Expr *&operand) { visit(operand, Position::Always); });
    forEachBlock(stmt, [&](Block &inner) { rewrite(inner); });
    note(footprintOfAction(stmt));
  }

  static Footprint footprintOfAction(const Stmt &stmt) {
    switch (stmt.kind) {
    case StmtKind::Allocate: return does::risk;
    case StmtKind::Reallocate:
    case StmtKind::Free:
    case StmtKind::Blit:
    case StmtKind::Fill:
    case StmtKind::Wipe: return does::readMemory | does::writeMemory | does::risk;
    case StmtKind::Return:
    case StmtKind::Restart:
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Abort: return does::stop;
    default: return 0;
    }
  }

  void visitDeclare(Declare &stmt) {
    if (!stmt.value)
      return;
    const Summary value = visit(stmt.value, Position::Always);
    const Usage &usage = body_[stmt.local];
    if (usage.reads == 1 && !usage.canChange() && body_.isTemporary(stmt.local) &&
        !stmt.value->type->isArray() && stmt.value->kind != ExprKind::Undefined &&
        value.height < tallest)
      candidates_[indexOf(stmt.local)] = {&stmt, value, time_++, block_};
  }

  void visitAssign(Assign &stmt) {
    Expr *root = rootOfPlace(stmt.place);
    visitOperands(*root, root->operands(), Position::Always);
    visit(stmt.value, Position::Always);
    const bool isVariable = root->kind == ExprKind::Local && !body_[root->local].addressTaken;
    note(isVariable ? does::writeVariable : does::writeMemory | does::risk);
  }

  Summary visit(Expr *&expr, Position position) {
    if (expr->kind == ExprKind::Local && canFold(candidates_[indexOf(expr->local)], position)) {
      Candidate &candidate = candidates_[indexOf(expr->local)];
      candidate.folded = changed_ = true;
      expr = candidate.declaration->value;
      note(candidate.value.footprint);
      return candidate.value;
    }
    Summary summary = visitOperands(
        *expr, takesAddress(*expr) ? operandsOfPlace(expr->operand(0)) : expr->operands(),
        position);
    const Footprint own = footprintOfNode(*expr, body_);
    note(own);
    return {summary.footprint | own, summary.height + 1};
  }

  Summary visitOperands(const Expr &parent, llvm::MutableArrayRef<Expr *> operands,
                        Position position) {
    Summary all;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (i == 0 && needsTypedPointer(parent) && isNullTemporary(*operands[0]))
        continue;
      const Summary one =
          visit(operands[i], isConditionalOperand(parent, i) ? Position::Sometimes : position);
      all = {all.footprint | one.footprint, std::max(all.height, one.height)};
    }
    return all;
  }

  static bool needsTypedPointer(const Expr &parent) {
    return parent.kind == ExprKind::Index || parent.kind == ExprKind::Offset ||
           parent.kind == ExprKind::CallIndirect || takesAddress(parent);
  }

  bool isNullTemporary(const Expr &expr) const {
    const Declare *declaration =
        expr.kind == ExprKind::Local ? candidates_[indexOf(expr.local)].declaration : nullptr;
    return declaration && declaration->value->kind == ExprKind::Null;
  }

  bool canFold(const Candidate &candidate, Position position) const {
    if (!candidate.declaration || candidate.block != block_)
      return false;
    // Skipping a load or a call for some values would also add a branch that the source lacks.
    constexpr Footprint unconditional = does::effect | does::readMemory | does::call;
    const Footprint footprint = candidate.value.footprint;
    return (position == Position::Always || (footprint & unconditional) == 0) &&
           !wasDoneSince(mustFollow(footprint), candidate.time);
  }

  Body &body_;
  llvm::SmallVector<Candidate, 32> candidates_;
  std::array<uint32_t, does::flagCount> lastDone_{};
  uint32_t time_ = 1;
  uint32_t block_ = 0;
  uint32_t blockCount_ = 0;
  bool changed_ = false;
};

} // namespace

bool foldTemporaries(Body &body) { return Temporaries(body).fold(); }

} // namespace kc::tidying
