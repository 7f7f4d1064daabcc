#include "passes/tidy/escapes.h"

#include "ast/core/walk.h"
#include "passes/tidy/footprint.h"

#include <numeric>

namespace kc::tidying {

using namespace core;

namespace {

class Escapes {
public:
  explicit Escapes(Body &body)
      : body_(body), memory_(static_cast<uint32_t>(body.localCount())), depths_(memory_ + 1),
        sources_(memory_ + 1) {}

  std::vector<uint32_t> find() {
    record(body_.function->body, 0);
    std::vector<uint32_t> holders(depths_.size());
    std::iota(holders.begin(), holders.end(), 0);
    std::ranges::stable_sort(holders, {}, [&](uint32_t holder) { return depths_[holder]; });
    for (const uint32_t holder : holders)
      spread(holder);
    return std::move(depths_);
  }

private:
  bool holdsPointers(const Type &type) {
    if (type.isArray())
      return holdsPointers(*type.element);
    if (type.kind != TypeKind::Data)
      return type.isPointer() || type.kind == TypeKind::Any || type.kind == TypeKind::String;
    if (const auto found = dataWithPointers_.find(type.data); found != dataWithPointers_.end())
      return found->second;
    const bool holds =
        type.data->cases.empty() || llvm::any_of(type.data->fields, [&](const Variable &field) {
          return holdsPointers(*field.type);
        });
    return dataWithPointers_[type.data] = holds;
  }

  void record(Block block, uint32_t depth) {
    for (Stmt *stmt : block) {
      uint32_t holder = memory_;
      if (const std::optional<LocalId> local = declaredLocal(*stmt)) {
        holder = indexOf(*local);
        depths_[holder] = depth;
      }
      if (const auto *assignment = stmt->dynCast<Assign>()) {
        const Expr *root = rootOfPlace(assignment->place);
        const bool isVariable = root->kind == ExprKind::Local && !body_[root->local].addressTaken;
        flow(*assignment->place, nowhere);
        flow(*assignment->value, isVariable ? indexOf(root->local) : memory_);
      } else {
        if (stmt->kind == StmtKind::Evaluate || (holder == memory_ && !copiesPointers(*stmt)))
          holder = nowhere;
        forEachOperand(*stmt, [&](const Expr *operand) { flow(*operand, holder); });
      }
      forEachBlock(*stmt, [&](Block inner) { record(inner, depth + 1); });
    }
  }

  bool copiesPointers(const Stmt &stmt) {
    if (const auto *blit = stmt.dynCast<Blit>())
      return holdsPointers(*blit->target->type->element);
    return stmt.kind == StmtKind::Fill && holdsPointers(*stmt.as<Fill>().value->type);
  }

  /// A pointer that is loaded through another counts as coming from that one.
  void flow(const Expr &expr, uint32_t holder) {
    if (!holdsPointers(*expr.type))
      holder = nowhere;
    if (takesAddress(expr)) {
      const Expr &root = *rootOfPlace(expr.operand(0));
      if (root.kind == ExprKind::Local)
        return addSource(holder, root.local);
      for (const Expr *operand : root.operands())
        flow(*operand, holder);
      return;
    }
    if (expr.kind == ExprKind::Local)
      return addSource(holder, expr.local);
    if (losesTrack(expr))
      holder = memory_;
    for (const Expr *operand : expr.operands())
      flow(*operand, holder);
  }

  /// A cast or a union may hide a pointer in a number.
  bool losesTrack(const Expr &expr) {
    if (expr.kind == ExprKind::Call)
      return expr.function->effects.keepsPointers;
    if (expr.kind != ExprKind::Cast)
      return expr.kind == ExprKind::CallIndirect ||
             (expr.kind == ExprKind::Construct && expr.type->isUnion());
    const Type &from = *expr.operand(0)->type;
    return from.isPointer() && (!expr.type->isPointer() || holdsPointers(*from.element));
  }

  void addSource(uint32_t holder, LocalId source) {
    if (holder != nowhere)
      sources_[holder].push_back(indexOf(source));
  }

  /// Holders come outermost first, so each local is lowered at most once.
  void spread(uint32_t first) {
    llvm::SmallVector<uint32_t> pending{first};
    while (!pending.empty())
      for (const uint32_t source : std::exchange(sources_[pending.pop_back_val()], {}))
        if (depths_[source] > depths_[first]) {
          depths_[source] = depths_[first];
          pending.push_back(source);
        }
  }

  static constexpr uint32_t nowhere = ~0U;

  Body &body_;
  /// The holder that stands for all of memory. The others are the locals.
  uint32_t memory_;
  std::vector<uint32_t> depths_;
  std::vector<llvm::SmallVector<uint32_t, 2>> sources_;
  llvm::DenseMap<const DataType *, bool> dataWithPointers_;
};

} // namespace

std::vector<uint32_t> findOutermostHolders(Body &body) { return Escapes(body).find(); }

} // namespace kc::tidying
