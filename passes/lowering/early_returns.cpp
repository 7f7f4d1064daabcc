#include "passes/lowering/early_returns.h"

#include "ast/core/walk.h"

#include <llvm/ADT/DenseSet.h>

namespace kc::lowering {

using namespace core;

namespace {

class ReturnRemover {
public:
  ReturnRemover(Function &function, Builder &builder) : function_(function), builder_(builder) {}

  std::optional<BodyWithoutReturns> run(Block body, unsigned deepest) {
    findReturns(body);
    if (returns_ > deepest)
      return std::nullopt;
    body = rewrite(body, Position::Last);
    if (depthOf(body) > deepest)
      return std::nullopt;
    if (!flag_)
      return BodyWithoutReturns{body};
    const Range range = function_[*flag_].range;
    Statements all{builder_.stmt(Declare{range, *flag_, builder_.boolean(false, range)})};
    llvm::append_range(all, body);
    return BodyWithoutReturns{builder_.block(all), true};
  }

private:
  using Statements = llvm::SmallVector<Stmt *, 8>;
  /// Of a block, in the substituted body.
  enum class Position : uint8_t { Last, Followed, InLoop };

  bool findReturns(Block block) {
    bool any = false;
    for (Stmt *stmt : block) {
      bool found = stmt->kind == StmtKind::Return;
      returns_ += found ? 1 : 0;
      forEachBlock(*stmt, [&](Block inner) { found |= findReturns(inner); });
      if (found)
        returning_.insert(stmt);
      any |= found;
    }
    return any;
  }

  static unsigned depthOf(Block block) {
    unsigned depth = 0;
    for (const Stmt *stmt : block)
      forEachBlock(*stmt, [&](Block inner) { depth = std::max(depth, 1 + depthOf(inner)); });
    return depth;
  }

  Block rewrite(Block block, Position position) {
    Statements out;
    for (Block rest = block; !rest.empty();) {
      Stmt &stmt = *rest.front();
      rest = rest.drop_front();
      if (stmt.kind == StmtKind::Return) {
        leave(position, stmt.range, out);
        break;
      }
      out.push_back(&stmt);
      if (!returning_.contains(&stmt))
        continue;
      if (position != Position::InLoop && onlyJumps(stmt))
        stmt.as<If>().otherwise = std::exchange(rest, {});
      rewriteInside(stmt,
                    position == Position::Last && !rest.empty() ? Position::Followed : position);
      if (position != Position::InLoop && !rest.empty()) {
        out.push_back(when(builder_.negation(hasReturned(stmt.range)), rewrite(rest, position)));
        break;
      }
      if (position == Position::InLoop && isLoop(stmt))
        out.push_back(breakWhen(hasReturned(stmt.range)));
    }
    return builder_.block(out);
  }

  void leave(Position position, Range range, Statements &out) {
    if (position != Position::Last)
      out.push_back(
          builder_.stmt(Assign{range, hasReturned(range), builder_.boolean(true, range)}));
    if (position == Position::InLoop)
      out.push_back(builder_.stmt(Stmt(StmtKind::Break, range)));
  }

  void rewriteInside(Stmt &stmt, Position position) {
    if (auto *loop = stmt.dynCast<While>())
      moveReturningHeader(*loop);
    forEachBlock(stmt, [&](Block &inner) {
      inner = rewrite(inner, isLoop(stmt) ? Position::InLoop : position);
    });
  }

  /// Only the body of a loop may hold a Break.
  void moveReturningHeader(While &loop) {
    if (llvm::none_of(loop.header, [&](const Stmt *stmt) { return returning_.contains(stmt); }))
      return;
    Statements body(loop.header.begin(), loop.header.end());
    body.push_back(breakWhen(builder_.negation(loop.condition)));
    llvm::append_range(body, loop.body);
    loop.header = {};
    loop.condition = builder_.boolean(true, loop.range);
    loop.body = builder_.block(body);
  }

  static bool isLoop(const Stmt &stmt) {
    return stmt.kind == StmtKind::While || stmt.kind == StmtKind::For;
  }

  /// An If after which control goes on only when no branch was taken.
  static bool onlyJumps(const Stmt &stmt) {
    const auto *choice = stmt.dynCast<If>();
    return choice && choice->otherwise.empty() &&
           llvm::none_of(choice->branches, [](const Branch &b) { return fallsThrough(b.body); });
  }

  Expr *hasReturned(Range range) {
    if (!flag_)
      flag_ =
          function_.addLocal({.type = builder_.types.boolean(), .range = range, .isMutable = true});
    return builder_.local(function_, *flag_, range);
  }

  Stmt *when(Expr *condition, Block body) {
    const auto branches = builder_.arena.array<Branch>(1);
    branches[0] = {condition, body};
    return builder_.stmt(If{condition->range, branches, {}});
  }

  Stmt *breakWhen(Expr *condition) {
    return when(condition,
                builder_.block({builder_.stmt(Stmt(StmtKind::Break, condition->range))}));
  }

  Function &function_;
  Builder &builder_;
  /// The Returns, and the statements that hold one.
  llvm::DenseSet<const Stmt *> returning_;
  unsigned returns_ = 0;
  std::optional<LocalId> flag_;
};

} // namespace

std::optional<BodyWithoutReturns> removeReturns(Block body, unsigned deepest, Function &function,
                                                Builder &builder) {
  return ReturnRemover(function, builder).run(body, deepest);
}

} // namespace kc::lowering
