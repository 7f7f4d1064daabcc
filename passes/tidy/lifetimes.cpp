// Stack memory outlives the branch that makes it, but in C it ends with its block. Where a pointer
// to it may leave the branch, its declaration moves out, and its contents are set where they were.
//
// A buffer of variable length cannot be declared before its length is known, so the If is cut:
//   if (c) { A; T b[n]; B }    becomes    if (c) { A; length = n; taken = true; }
//                                         T b[length];
//                                         if (taken) { B }
// The second If repeats the tests of the preprocessor that led to B, so B stays under its `#if`.
// The sides of a plain `#if` have no braces, so their memory, whose type other configurations may
// lack, stays there unless it must also leave the block around them. A branch that has both an
// `#if` and braces is put off until after its If, where it can have a plain `#if` of its own:
//   if (P && c) { T b[2]; B } else { C }    becomes    if (P && c) { taken = true; } else { C }
//                                                      if (P) { T b[2]; if (taken) { B } }
// Nothing moves out of a loop, so the stack never grows with the iterations.
#include "ast/core/walk.h"
#include "passes/link/ifdef.h"
#include "passes/tidy/escapes.h"

namespace kc::tidying {

using namespace core;

namespace {

/// Up to this many literals are cheap enough to set on the paths that do not use them.
constexpr AnalysisLimit smallBuffer{64};

/// A literal that names no function, which may exist only under the `#if` of its branch.
bool isData(const Expr *expr) {
  return isLiteral(expr) &&
         !anyNode(expr, [](const Expr &node) { return node.kind == ExprKind::FunctionAddress; });
}

/// Whether the type is, or leads to, one that some configurations may lack.
bool mayBeMissing(const Type &type) {
  return type.data || (type.element && mayBeMissing(*type.element)) ||
         llvm::any_of(type.parameters, [](const Type *part) { return mayBeMissing(*part); });
}

class Hoister {
public:
  explicit Hoister(Body &body)
      : body_(body), builder_(body.builder), function_(*body.function),
        holders_(findOutermostHolders(body)) {}

  void run() {
    walkStatements(function_.body, [&](const Stmt &stmt) { mayCut_ |= hasVariableLength(stmt); });
    rewrite(function_.body, 0, false, 0);
    // A C compiler cannot tell that one half of a cut If runs whenever the other has.
    if (hasCut_)
      walkStatements(function_.body, [&](Stmt &stmt) {
        if (auto *declared = stmt.dynCast<Declare>(); declared && !declared->value)
          declared->value = undefined(function_[declared->local].type, stmt.range);
      });
  }

private:
  using Statements = llvm::SmallVector<Stmt *, 8>;

  /// The rest of a branch, from a buffer of variable length on.
  struct Remainder {
    Stmt *buffer;
    Stmt *rest;
  };

  /// `goesOn`: something runs after the block, before its memory ends. `braced`: the depth of the
  /// block whose braces hold this one in C, or 0 if no memory outlives those.
  void rewrite(Block &block, uint32_t depth, bool goesOn, uint32_t braced) {
    const size_t first = body_.statements.size();
    for (size_t i = 0; i < block.size(); ++i) {
      Stmt &stmt = *block[i];
      if (stmt.kind == StmtKind::If) {
        const bool followed = goesOn || i + 1 < block.size();
        const size_t bare = sidesWithoutBraces(stmt.as<If>(), braced);
        const uint32_t own = followed ? depth + 1 : 0;
        size_t side = 0;
        forEachBlock(stmt, [&](Block &inner) {
          rewrite(inner, depth + 1, followed, side++ < bare ? braced : own);
        });
        append(stmt.as<If>(), depth, followed, braced);
        continue;
      }
      forEachBlock(stmt, [&](Block &inner) {
        rewrite(inner, depth + 1,
                stmt.kind == StmtKind::While && &inner == &stmt.as<While>().header, 0);
      });
      body_.statements.push_back(&stmt);
    }
    block = body_.takeBlock(first, block);
  }

  /// Whether a cut may end those braces early, and with them the memory under an `#if` inside.
  bool mayEndEarly(uint32_t braced) const { return mayCut_ && braced != 0; }

  /// Counted from the first.
  size_t sidesWithoutBraces(const If &stmt, uint32_t braced) const {
    if (mayEndEarly(braced))
      return 0;
    for (size_t i = 0; i < stmt.branches.size(); ++i)
      if (!ifdef::isCondition(*stmt.branches[i].condition))
        return i;
    return stmt.branches.size() + 1;
  }

  void append(If &stmt, uint32_t depth, bool followed, uint32_t braced) {
    llvm::SmallVector<Remainder, 1> remainders;
    Statements putOff;
    const size_t bare = sidesWithoutBraces(stmt, braced);
    size_t side = 0;
    const auto visitBranch = [&](Block &branch, const Expr *guard) {
      const uint32_t braces = side++ < bare ? braced : depth + 1;
      const auto leaves = [&](const Stmt *inner) { return escapes(*inner, braces); };
      if (!followed || llvm::none_of(branch, leaves) || !fallsThrough(branch))
        return;
      if (guard && needsOwnIfDef(branch, braced))
        putOff.push_back(underOwnIfDef(branch, *guard, depth, braced));
      else
        hoistFrom(branch, braces, guard, remainders);
    };
    // What the preprocessor has decided, if no branch so far is taken.
    Expr *earlierFail = nullptr;
    for (Branch &branch : stmt.branches) {
      const Expr *own = ifdef::leadingCondition(*branch.condition);
      visitBranch(branch.body,
                  own ? ifdef::guarded(builder_, earlierFail, builder_.clone(own)) : earlierFail);
      if (own == branch.condition)
        earlierFail = ifdef::guarded(builder_, earlierFail, builder_.negation(builder_.clone(own)));
    }
    visitBranch(stmt.otherwise, earlierFail);
    body_.statements.push_back(&stmt);
    llvm::append_range(body_.statements, putOff);
    for (const Remainder &remainder : remainders) {
      body_.statements.push_back(remainder.buffer);
      append(remainder.rest->as<If>(), depth, followed, braced);
    }
  }

  /// Whether the branch declares what may have to stay under an `#if`, and its memory could.
  bool needsOwnIfDef(Block branch, uint32_t braced) {
    const auto hasSuchType = [&](const Stmt *stmt) {
      const std::optional<LocalId> local = declaredLocal(*stmt);
      return local && mayBeMissing(*function_[*local].type);
    };
    return !mayEndEarly(braced) && llvm::any_of(branch, hasSuchType) &&
           llvm::none_of(branch, [&](const Stmt *stmt) { return escapes(*stmt, braced); });
  }

  /// Leaves the branch only to note that it is taken, and gives the statement that does its work.
  Stmt *underOwnIfDef(Block &branch, const Expr &guard, uint32_t depth, uint32_t braced) {
    hasCut_ = true;
    const Range range = guard.range;
    const LocalId taken = addTemporary(builder_.types.boolean(), range, 0);
    body_.statements.push_back(body_.declare(taken, builder_.boolean(false, range), range));
    Stmt *work = body_.ifElse(body_.read(taken, range), branch, {}, range);
    branch = builder_.block({body_.assign(taken, builder_.boolean(true, range), range)});
    const size_t first = body_.statements.size();
    append(work->as<If>(), depth, true, braced);
    return body_.ifElse(builder_.clone(&guard), body_.takeBlock(first), {}, range);
  }

  bool isMemory(const Stmt &stmt) {
    if (const auto *declared = stmt.dynCast<Declare>())
      return body_[declared->local].addressTaken;
    return stmt.kind == StmtKind::Allocate && stmt.as<Allocate>().storage == Storage::Stack;
  }

  /// Whether it declares memory that may be used outside the block at that depth.
  bool escapes(const Stmt &stmt, uint32_t depth) {
    return isMemory(stmt) && holders_[indexOf(*declaredLocal(stmt))] < depth;
  }

  static bool hasVariableLength(const Stmt &stmt) {
    const auto *buffer = stmt.dynCast<Allocate>();
    return buffer && buffer->storage == Storage::Stack && buffer->count->kind != ExprKind::Integer;
  }

  LocalId addTemporary(const Type *type, Range range, uint32_t holder) {
    holders_.resize(body_.localCount());
    holders_.push_back(holder);
    return body_.addTemporary(type, range);
  }

  /// Appends the declarations to the enclosing block, which the If has not joined yet.
  void hoistFrom(Block &branch, uint32_t depth, const Expr *guard,
                 llvm::SmallVectorImpl<Remainder> &remainders) {
    const bool mustCut = llvm::any_of(branch, [&](const Stmt *stmt) {
      return hasVariableLength(*stmt) && escapes(*stmt, depth);
    });
    Statements kept;
    for (size_t i = 0; i < branch.size(); ++i) {
      Stmt &stmt = *branch[i];
      if (mustCut && hasVariableLength(stmt)) {
        remainders.push_back(cut(stmt.as<Allocate>(), branch.drop_front(i), guard, kept));
        break;
      }
      // What comes after a cut is in another block, and may use any local from before it.
      const bool isLocal = declaredLocal(stmt) && stmt.kind != StmtKind::For;
      if (mustCut ? isLocal : escapes(stmt, depth))
        hoist(stmt, kept);
      else
        kept.push_back(&stmt);
    }
    branch = builder_.block(kept);
  }

  void hoist(Stmt &stmt, Statements &kept) {
    const Range range = stmt.range;
    auto *buffer = stmt.dynCast<Allocate>();
    if (buffer && buffer->storage != Storage::Heap) {
      const bool isSmall = buffer->count->bits() <= smallBuffer &&
                           (!buffer->fill || isData(buffer->fill)) &&
                           llvm::all_of(buffer->elements, isData);
      if (!isSmall && buffer->storage == Storage::Stack)
        separateContents(*buffer, buffer->fill, kept);
      return body_.statements.push_back(&stmt);
    }
    const LocalId local = *declaredLocal(stmt);
    Expr *value = nullptr;
    if (auto *declared = stmt.dynCast<Declare>()) {
      value = declared->value;
    } else {
      const LocalId made = addTemporary(function_[local].type, range, 0);
      (buffer ? buffer->local : stmt.as<Reallocate>().local) = made;
      kept.push_back(&stmt);
      value = body_.read(made, range);
    }
    declareUnset(local, range);
    if (value && value->kind != ExprKind::Undefined)
      assignParts(body_.read(local, range), value, kept);
  }

  /// With a value all the same, since a C compiler cannot tell that every reader has set it.
  void declareUnset(LocalId local, Range range) {
    function_[local].isMutable = true;
    ++body_[local].assignments;
    body_.statements.push_back(
        body_.declare(local, undefined(function_[local].type, range), range));
  }

  Expr *undefined(const Type *type, Range range) {
    return builder_.expr(ExprKind::Undefined, type, range);
  }

  /// Leaves the buffer uninitialised, and appends the statements that set it.
  void separateContents(Allocate &buffer, Expr *fill, Statements &out) {
    const Range range = buffer.range;
    const Type *&type = function_[buffer.local].type;
    type = builder_.types.pointer(isWritable(type->pointer) ? type->pointer : PointerKind::Buffer,
                                  type->element);
    if (fill)
      out.push_back(builder_.stmt(
          Fill{range, body_.read(buffer.local, range), fill, builder_.clone(buffer.count)}));
    for (size_t i = 0; i < buffer.elements.size(); ++i)
      assignParts(builder_.index(body_.read(buffer.local, range), number(i, range), range),
                  buffer.elements[i], out);
    buffer.fill = nullptr;
    buffer.elements = {};
  }

  Expr *number(uint64_t value, Range range) {
    return builder_.integer(builder_.types.scalar(Scalar::U32), value, range);
  }

  /// C cannot assign an array.
  void assignParts(Expr *place, Expr *value, Statements &out) {
    const Range range = value->range;
    if (!place->type->isArray())
      return out.push_back(builder_.stmt(Assign{range, place, value}));
    const auto first = [&] { return builder_.decay(builder_.clone(place), range); };
    const uint64_t length = place->type->length;
    if (value->kind == ExprKind::ArrayRepeat && !place->type->element->isArray())
      return out.push_back(
          builder_.stmt(Fill{range, first(), value->operand(0), number(length, range)}));
    for (size_t i = 0; i < length && value->operandCount > 0; ++i)
      assignParts(builder_.index(first(), number(i, range), range),
                  value->kind == ExprKind::ArrayRepeat ? builder_.clone(value->operand(0))
                                                       : value->operand(i),
                  out);
  }

  /// `rest` starts with the buffer, and is reused for what replaces it.
  Remainder cut(Allocate &buffer, Block rest, const Expr *guard, Statements &kept) {
    hasCut_ = true;
    const Range range = buffer.range;
    const auto carry = [&](Expr *value, Expr *initial) {
      const LocalId local = addTemporary(value->type, range, 0);
      body_.statements.push_back(body_.declare(local, initial, range));
      kept.push_back(body_.assign(local, value, range));
      return body_.read(local, range);
    };
    Expr *fill = buffer.fill;
    if (fill && !isLiteral(fill))
      fill = carry(fill, undefined(fill->type, range));
    buffer.count = carry(buffer.count, builder_.integer(buffer.count->type, 1, range));
    Expr *taken = carry(builder_.boolean(true, range), builder_.boolean(false, range));

    Statements filling;
    separateContents(buffer, fill, filling);
    if (filling.empty())
      rest = rest.drop_front();
    else
      rest[0] = filling[0];
    return {&buffer, body_.ifElse(ifdef::guarded(builder_, guard, taken), rest, {}, range)};
  }

  Body &body_;
  Builder &builder_;
  Function &function_;
  std::vector<uint32_t> holders_;
  bool mayCut_ = false;
  bool hasCut_ = false;
};

} // namespace

void hoistMemory(Body &body) { Hoister(body).run(); }

} // namespace kc::tidying
