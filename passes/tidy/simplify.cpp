// Removes what the C need not say: formulas, decided conditions, unreachable code, scopes that free
// nothing early, and jumps to where control goes anyway.
#include "ast/core/walk.h"
#include "passes/tidy/conditions.h"
#include "passes/tidy/footprint.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::tidying {

using namespace core;

namespace {

/// `x` for `*&x`, which is how the C says it.
const Expr *directly(const Expr *expr) {
  while (expr->kind == ExprKind::Index && expr->operand(0)->kind == ExprKind::AddressOf &&
         expr->operand(1)->isInteger(0))
    expr = expr->operand(0)->operand(0);
  return expr;
}

class Simplifier {
public:
  explicit Simplifier(Body &body) : body_(body), builder_(body.builder), out_(body.statements) {}

  void run() {
    rewrite(body_.function->body, true);
    dropTrailing(body_.function->body, StmtKind::Return);
  }

private:
  /// `endsLifetime`: stack memory ends with the block anyway. Returns whether its end is reached.
  bool rewrite(Block &block, bool endsLifetime) {
    const size_t first = out_.size();
    const bool reachesEnd = append(block, endsLifetime);
    if (!reachesEnd)
      joinReturns(first);
    block = body_.takeBlock(first, block);
    return reachesEnd;
  }

  /// The value, if all that the block does is to return one.
  static Expr *returnedBy(llvm::ArrayRef<Stmt *> block) {
    return block.size() == 1 && block[0]->kind == StmtKind::Return ? block[0]->as<Return>().value
                                                                   : nullptr;
  }

  /// For the statements from `first` on, which end in a jump.
  void joinReturns(size_t first) {
    const auto block = llvm::ArrayRef<Stmt *>(out_).drop_front(first);
    for (const size_t length : {size_t{1}, size_t{2}}) {
      Expr *value = block.size() < length ? nullptr : returnedByEnding(block.take_back(length));
      if (!value)
        continue;
      out_.resize(out_.size() - length);
      return out_.push_back(builder_.stmt(Return{value->range, value}));
    }
  }

  /// `c` for `if (c) return true; return false;`, and `s.f` for `T x = s.f; return x;`.
  Expr *returnedByEnding(llvm::ArrayRef<Stmt *> ending) {
    Expr *last = returnedBy(ending.drop_front());
    if (const auto *part = ending[0]->dynCast<Declare>())
      return last && last->isLocal(part->local) && part->value &&
                     part->value->kind == ExprKind::Field
                 ? part->value
                 : nullptr;
    const auto *choice = ending[0]->dynCast<If>();
    if (!choice || choice->branches.size() != 1 || (last && !choice->otherwise.empty()))
      return nullptr;
    const Branch &branch = choice->branches[0];
    const Expr *then = returnedBy(branch.body);
    const Expr *otherwise = ending.size() == 1 ? returnedBy(choice->otherwise) : last;
    if (!then || !otherwise || !then->type->is(Scalar::Bool) || then->kind != ExprKind::Integer ||
        !otherwise->isInteger(1 - then->bits()) || mentionsIfDef(branch.condition))
      return nullptr;
    return then->isInteger(1) ? branch.condition : builder_.negation(branch.condition);
  }

  bool append(Block block, bool endsLifetime) {
    for (size_t i = 0; i < block.size(); ++i) {
      const bool isLast =
          i + 1 == block.size() ? endsLifetime : block[i + 1]->kind == StmtKind::Return;
      if (!append(*block[i], isLast))
        return false;
    }
    return true;
  }

  bool append(Stmt &stmt, bool isLast) {
    if (stmt.kind == StmtKind::If)
      return appendIf(stmt.as<If>(), isLast);
    if (stmt.kind == StmtKind::While)
      return appendWhile(stmt.as<While>());
    forEachOperand(stmt, [&](Expr *&operand) { simplifyExpr(operand); });
    switch (stmt.kind) {
    case StmtKind::Assert:
    case StmtKind::Assume: return true;
    case StmtKind::Assign:
      if (sameExpr(directly(stmt.as<Assign>().place), directly(stmt.as<Assign>().value)) &&
          canBeDropped(stmt.as<Assign>().value))
        return true;
      break;
    case StmtKind::Allocate:
      if (stmt.as<Allocate>().storage != Storage::Heap)
        buffers_.insert(indexOf(stmt.as<Allocate>().local));
      break;
    case StmtKind::For:
      stmt.as<For>().contract = nullptr;
      if (isEmpty(stmt.as<For>()))
        return true;
      rewriteLoopBody(stmt.as<For>().body);
      break;
    case StmtKind::Scope:
      if (isLast || !declaresMemory(stmt.as<Scope>().body))
        return append(stmt.as<Scope>().body, isLast);
      out_.push_back(&stmt);
      return rewrite(stmt.as<Scope>().body, true);
    case StmtKind::Return:
      if (Expr *&value = stmt.as<Return>().value; value && value->type->isUnit())
        out_.push_back(builder_.stmt(Evaluate{stmt.range, std::exchange(value, nullptr)}));
      [[fallthrough]];
    case StmtKind::Restart:
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Abort: out_.push_back(&stmt); return false;
    default: break;
    }
    out_.push_back(&stmt);
    return true;
  }

  /// Not in an inner scope or loop, which ends it by itself.
  bool declaresMemory(Block block) const {
    return llvm::any_of(block, [&](const Stmt *stmt) {
      if (const auto *declared = stmt->dynCast<Declare>())
        return (*body_.function)[declared->local].addressTaken;
      if (const auto *buffer = stmt->dynCast<Allocate>())
        return buffer->storage == Storage::Stack;
      bool found = false;
      if (stmt->kind == StmtKind::If)
        forEachBlock(*stmt, [&](Block inner) { found = found || declaresMemory(inner); });
      return found;
    });
  }

  bool isEmpty(const For &loop) {
    Expr *test = builder_.binary(Operator::Less, loop.from, loop.to, loop.range);
    return simplifyNode(test)->isInteger(0);
  }

  void rewriteLoopBody(Block &block) {
    rewrite(block, true);
    dropTrailing(block, StmtKind::Continue);
  }

  bool appendWhile(While &loop) {
    loop.hasMeasure |= loop.contract && !loop.contract->decreases.empty();
    loop.contract = nullptr;
    if (!rewrite(loop.header, false)) {
      loop.condition = builder_.boolean(true, loop.range);
      loop.body = {};
    }
    simplifyExpr(loop.condition);
    if (loop.condition->isInteger(0))
      loop.body = {};
    rewriteLoopBody(loop.body);
    if (!loop.header.empty() || !loop.condition->isInteger(0))
      out_.push_back(&loop);
    return true;
  }

  bool appendIf(If &stmt, bool isLast) {
    llvm::SmallVector<Branch, 4> branches;
    Block otherwise = collectBranches(stmt, branches);
    if (branches.empty())
      return append(otherwise, isLast);

    bool reachesEnd = false;
    for (Branch &branch : branches)
      reachesEnd |= rewrite(branch.body, isLast);
    reachesEnd |= rewrite(otherwise, isLast);
    Branch &last = branches.back();
    if (last.body.empty() && !otherwise.empty() && !mentionsIfDef(last.condition))
      last = {builder_.negation(last.condition), std::exchange(otherwise, {})};

    if (branches.size() > stmt.branches.size())
      stmt.branches = builder_.arena.array<Branch>(branches.size());
    stmt.branches = stmt.branches.take_front(branches.size());
    llvm::copy(branches, stmt.branches.begin());
    stmt.otherwise = otherwise;
    out_.push_back(&stmt);
    return reachesEnd;
  }

  /// Takes an `else` that is one `if` as more branches. Returns what runs when none is taken.
  Block collectBranches(If &first, llvm::SmallVectorImpl<Branch> &branches) {
    for (If *stmt = &first;; stmt = &stmt->otherwise[0]->as<If>()) {
      for (Branch &branch : stmt->branches) {
        simplifyExpr(branch.condition);
        if (branch.condition->isInteger(1))
          return branch.body;
        if (!branch.condition->isInteger(0))
          branches.push_back(branch);
      }
      if (stmt->otherwise.size() != 1 || stmt->otherwise[0]->kind != StmtKind::If)
        return stmt->otherwise;
    }
  }

  static void dropTrailing(Block &block, StmtKind jump) {
    if (block.empty())
      return;
    Stmt &last = *block.back();
    if (last.kind == StmtKind::If || last.kind == StmtKind::Scope)
      return forEachBlock(last, [&](Block &inner) { dropTrailing(inner, jump); });
    if (last.kind != jump || (jump == StmtKind::Return && last.as<Return>().value))
      return;
    block = block.drop_back();
    dropTrailing(block, jump);
  }

  void simplifyExpr(Expr *&expr) {
    if (expr->operandCount == 0)
      return;
    if (expr->kind == ExprKind::Slice) {
      expr->kind = ExprKind::Offset;
      expr->operandCount = 2;
    }
    for (Expr *&operand : expr->operands())
      simplifyExpr(operand);
    if (expr->kind == ExprKind::Binary && expr->type->isInteger())
      expr = simplifyArithmetic(expr, builder_);
    else if (expr->kind == ExprKind::Conditional || expr->type->is(Scalar::Bool) ||
             expr->kind == ExprKind::Offset || expr->kind == ExprKind::Field ||
             expr->kind == ExprKind::AddressOf)
      expr = simplifyNode(expr);
  }

  Expr *simplifyNode(Expr *node) {
    Expr *first = node->operand(0);
    if (node->kind == ExprKind::Offset)
      return node->operand(1)->isInteger(0) && first->kind != ExprKind::Null ? first : node;
    if (node->kind == ExprKind::AddressOf)
      return first->kind == ExprKind::Index && first->operand(1)->isInteger(0) &&
                     first->operand(0)->kind == ExprKind::Local
                 ? first->operand(0)
                 : node;
    if (node->kind == ExprKind::Field && first->kind == ExprKind::Construct)
      return selectField(node);
    return simplifyCondition(node, builder_,
                             [&](LocalId local) { return buffers_.contains(indexOf(local)); });
  }

  static Expr *selectField(Expr *field) {
    const Expr &whole = *field->operand(0);
    const uint32_t position = field->member - whole.type->data->cases[whole.member].firstField;
    const bool canSelect = position < whole.operandCount && !field->type->isArray() &&
                           whole.operand(position)->kind != ExprKind::Null && canBeDropped(&whole);
    return canSelect ? whole.operand(position) : field;
  }

  Body &body_;
  Builder &builder_;
  std::vector<Stmt *> &out_;
  llvm::SmallDenseSet<uint32_t, 8> buffers_;
};

} // namespace

void simplify(Body &body) { Simplifier(body).run(); }

} // namespace kc::tidying
