// C evaluates operands in any order, and the C for a statement may repeat or skip one. This pass
// moves an operand into a temporary just where that could be noticed.
//
// It goes through each statement from right to left, so that it knows what the later operands do
// when it meets an earlier one. The new statements therefore collect in reverse.
#include "ast/core/walk.h"
#include "passes/link/ifdef.h"
#include "passes/tidy/footprint.h"

namespace kc::tidying {

using namespace core;

namespace {

/// What an operand must be to stay where it is.
struct Demand {
  /// What it must not do.
  Footprint forbidden = 0;
  /// A literal or a variable, since the C says it many times.
  bool simple = false;
  bool neverStays = false;
};

constexpr Demand anything;
constexpr Demand callFree{does::call | does::effect};
constexpr Demand unchanging{callFree.forbidden | does::readMemory};
constexpr Demand simple{unchanging.forbidden, true};

bool isSimple(const Expr &expr) {
  if (expr.kind == ExprKind::Cast)
    return isSimple(*expr.operand(0));
  return expr.operandCount == 0 || isLiteral(&expr);
}

bool isArrayValue(const Expr &expr) {
  return expr.kind == ExprKind::ArrayValue || expr.kind == ExprKind::ArrayRepeat;
}

/// C may define some externals as macros, which may evaluate an argument twice or never.
Demand demandOnOperands(const Expr &expr) {
  if (expr.kind != ExprKind::Call || expr.function->hasBody())
    return anything;
  const Function &callee = *expr.function;
  if (callee.attributes.has(AttributeKind::Macro) || !callee.typeArguments.empty())
    return callFree;
  return callee.attributes.has(AttributeKind::Runtime) ? Demand{does::effect} : anything;
}

class Sequencer {
public:
  explicit Sequencer(Body &body)
      : body_(body), builder_(body.builder), lastAssigned_(body.localCount()) {}

  bool run() {
    rewrite(body_.function->body);
    return madeBranch_;
  }

private:
  void rewrite(Block &block) {
    const size_t first = body_.statements.size();
    for (Stmt *stmt : block) {
      const uint32_t start = ++time_;
      forEachBlock(*stmt, [&](Block &inner) { rewrite(inner); });
      visit(*stmt, start);
      moveHoisted(0);
      body_.statements.push_back(stmt);
    }
    block = body_.takeBlock(first, block);
  }

  void moveHoisted(size_t first) {
    while (hoisted_.size() > first)
      if (Stmt *stmt = hoisted_.pop_back_val())
        body_.statements.push_back(stmt);
  }

  /// `before`, then what was hoisted from `first` on, then `last`.
  Block takeHoisted(size_t first, Stmt *last, Block before = {}) {
    const size_t start = body_.statements.size();
    llvm::append_range(body_.statements, before);
    moveHoisted(first);
    if (last)
      body_.statements.push_back(last);
    return body_.takeBlock(start);
  }

  struct Operand {
    Expr *&expr;
    Demand demand;
  };

  /// The operands are in the order of evaluation, and may be null.
  Footprint visitAll(std::initializer_list<Operand> operands, Footprint later = 0) {
    for (const Operand &operand : llvm::reverse(operands))
      if (operand.expr)
        later |= visit(operand.expr, later, operand.demand);
    return later;
  }

  Footprint visitEach(llvm::MutableArrayRef<Expr *> operands, Footprint later, Demand demand) {
    Footprint all = 0;
    for (Expr *&operand : llvm::reverse(operands))
      all |= visit(operand, later | all, demand);
    return all;
  }

  static Demand demandOnFill(const Expr *count, Demand ifShort) {
    return count->kind == ExprKind::Integer ? ifShort : simple;
  }

  void visit(Stmt &stmt, uint32_t start) {
    switch (stmt.kind) {
    case StmtKind::Assign: return visitAssign(stmt.as<Assign>());
    case StmtKind::Allocate: {
      auto &s = stmt.as<Allocate>();
      if (s.storage == Storage::Static)
        return;
      const Footprint later = visit(s.count, 0, simple);
      visitEach(s.elements, later, s.storage == Storage::Heap ? callFree : anything);
      visitAll({{s.fill, demandOnFill(s.count, callFree)}}, later);
      return;
    }
    case StmtKind::Reallocate: {
      auto &s = stmt.as<Reallocate>();
      visitAll(
          {{s.pointer, unchanging}, {s.fill, simple}, {s.count, simple}, {s.oldCount, simple}});
      return;
    }
    case StmtKind::Blit: {
      auto &s = stmt.as<Blit>();
      visitAll({{s.source, callFree},
                {s.sourceIndex, callFree},
                {s.target, callFree},
                {s.targetIndex, callFree},
                {s.count, simple}});
      return;
    }
    case StmtKind::Fill: {
      auto &s = stmt.as<Fill>();
      visitAll({{s.target, unchanging},
                {s.value, demandOnFill(s.count, unchanging)},
                {s.count, simple}});
      return;
    }
    case StmtKind::Wipe:
      visitAll({{stmt.as<Wipe>().target, callFree}, {stmt.as<Wipe>().count, simple}});
      return;
    case StmtKind::If: return visitIf(stmt.as<If>());
    case StmtKind::While: {
      auto &loop = stmt.as<While>();
      visit(loop.condition, 0, anything);
      if (!hoisted_.empty())
        loop.header = takeHoisted(0, nullptr, loop.header);
      return;
    }
    case StmtKind::For: return visitFor(stmt.as<For>(), start);
    case StmtKind::Restart: return visitRestart(stmt.as<Restart>());
    default:
      if (body_.hasOrderedOperands)
        forEachOperand(stmt, [&](Expr *&operand) { visit(operand, 0, anything); });
    }
  }

  void visitAssign(Assign &stmt) {
    const Expr *root = rootOfPlace(stmt.place);
    if (root->kind == ExprKind::Local && indexOf(root->local) < lastAssigned_.size())
      lastAssigned_[indexOf(root->local)] = time_;
    if (body_.hasOrderedOperands)
      visitEach(operandsOfPlace(stmt.place), visit(stmt.value, 0, anything), anything);
  }

  /// What a later condition needs first must not run before the earlier ones are tested.
  void visitIf(If &stmt) {
    for (size_t i = stmt.branches.size(); i-- > 0;) {
      visit(stmt.branches[i].condition, 0, anything);
      if (i == 0 || hoisted_.empty())
        continue;
      Stmt *rest = builder_.stmt(If{stmt.range, stmt.branches.drop_front(i), stmt.otherwise});
      stmt.branches = stmt.branches.take_front(i);
      stmt.otherwise = takeHoisted(0, rest);
    }
  }

  void visitFor(For &loop, uint32_t start) {
    const bool changes = anyNode(loop.to, [&](const Expr &node) {
      return node.kind == ExprKind::Local && indexOf(node.local) < lastAssigned_.size() &&
             lastAssigned_[indexOf(node.local)] > start;
    });
    visitAll({{loop.from, anything}, {loop.to, {unchanging.forbidden, false, changes}}});
  }

  /// C assigns the parameters in order, so an argument must not need one that comes before it.
  void visitRestart(Restart &stmt) {
    // A parameter in memory is replaced even by itself, since a later argument may write to it.
    const auto isReplaced = [&](uint32_t i) {
      return !stmt.arguments[i]->isLocal(LocalId{i}) || body_[LocalId{i}].addressTaken;
    };
    uint32_t firstInMemory = 0;
    while (firstInMemory < stmt.arguments.size() && !body_[LocalId{firstInMemory}].addressTaken)
      ++firstInMemory;
    Footprint later = 0;
    for (auto i = static_cast<uint32_t>(stmt.arguments.size()); i-- > 0;) {
      if (!isReplaced(i))
        continue;
      const bool readsEarlier = anyNode(stmt.arguments[i], [&](const Expr &node) {
        return node.kind == ExprKind::Local && indexOf(node.local) < i &&
               isReplaced(indexOf(node.local));
      });
      const Footprint forbidden = i > firstInMemory ? does::readMemory | does::writeMemory : 0;
      const size_t before = hoisted_.size();
      const Footprint footprint = visit(stmt.arguments[i], later, {forbidden, false, readsEarlier});
      if (hoisted_.size() > before)
        later |= footprint;
    }
  }

  /// `later` is what comes after the expression in the source, and might come before it in C.
  /// Returns all that it does, hoisted or not.
  Footprint visit(Expr *&expr, Footprint later, Demand demand) {
    // No variable can hold an array, so its elements stand in for it.
    if (isArrayValue(*expr))
      return visitEach(expr->operands(), later,
                       expr->kind == ExprKind::ArrayRepeat ? simple : demand);
    const size_t reserved = hoisted_.size();
    hoisted_.push_back(nullptr);
    const Expr *original = expr;
    const Footprint footprint = visitParts(expr) | footprintOfNode(*original, body_);
    const bool mustMove = demand.neverStays || (mustFollow(footprint) & later) != 0 ||
                          (footprint & demand.forbidden) != 0 ||
                          (demand.simple && !isSimple(*expr));
    if (mustMove && expr == original) {
      const LocalId temporary = body_.addTemporary(expr->type, expr->range);
      hoisted_[reserved] = body_.declare(temporary, expr, expr->range);
      expr = body_.read(temporary, expr->range);
    } else if (hoisted_.size() == reserved + 1) {
      hoisted_.pop_back();
    }
    return footprint;
  }

  Footprint visitParts(Expr *&expr) {
    if (expr->operandCount == 0)
      return 0;
    if (isConditionalOperand(*expr, 1))
      return visitChoice(expr);
    return visitEach(takesAddress(*expr) ? operandsOfPlace(expr->operand(0)) : expr->operands(), 0,
                     demandOnOperands(*expr));
  }

  /// A `?:`, `&&` or `||` becomes an If when an operand that may not run needs statements.
  Footprint visitChoice(Expr *&expr) {
    const bool isConditional = expr->kind == ExprKind::Conditional;
    const auto operands = expr->operands();
    const size_t secondStart = hoisted_.size();
    Footprint footprint = isConditional ? visit(operands[2], 0, anything) : 0;
    const size_t firstStart = hoisted_.size();
    footprint |= visit(operands[1], 0, anything);
    if (hoisted_.size() == secondStart)
      return footprint | visit(operands[0], 0, anything);

    madeBranch_ = true;
    const Range range = expr->range;
    const LocalId result = body_.addTemporary(expr->type, range);
    const Block then = takeHoisted(firstStart, body_.assign(result, operands[1], range));
    const Block otherwise = isConditional
                                ? takeHoisted(secondStart, body_.assign(result, operands[2], range))
                                : Block();
    hoisted_.resize(secondStart + 2);
    footprint |= visit(operands[0], 0, anything);
    // A test of the preprocessor's stays in the If, and in what reads the result, so that all the
    // code that it guards stays under its `#if`.
    const Expr *guard = isConditional ? nullptr : ifdef::leadingCondition(*operands[0]);
    const bool isOr = expr->isBinary(Operator::Or);
    Expr *test = isConditional || guard ? operands[0] : body_.read(result, range);
    Expr *initial = guard ? builder_.boolean(isOr, range) : isConditional ? nullptr : operands[0];
    hoisted_[secondStart] =
        body_.ifElse(isOr ? builder_.negation(test) : test, then, otherwise, range);
    hoisted_[secondStart + 1] = body_.declare(result, initial, range);
    expr = ifdef::guarded(builder_, isOr ? nullptr : guard, body_.read(result, range));
    return footprint;
  }

  Body &body_;
  Builder &builder_;
  /// What must run before the current statement, last first. Null entries are skipped.
  llvm::SmallVector<Stmt *, 32> hoisted_;
  /// Statements are numbered in order; this is by local, for those that were there before the pass.
  llvm::SmallVector<uint32_t, 64> lastAssigned_;
  uint32_t time_ = 0;
  bool madeBranch_ = false;
};

} // namespace

bool sequence(Body &body) { return Sequencer(body).run(); }

} // namespace kc::tidying
