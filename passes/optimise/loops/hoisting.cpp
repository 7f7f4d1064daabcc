#include "passes/optimise/loops/hoisting.h"

#include "passes/optimise/analysis/linear.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

bool dividesByLiteral(const Expr &expr) {
  return expr.isBinary(Operator::Divide) && expr.operand(1)->kind == ExprKind::Integer &&
         !expr.operand(1)->isInteger(0);
}

/// The local that the expression only converts, divides or rounds down.
const Expr *roundedLocal(const Expr &expr) {
  if (!isUnsignedWord(*expr.type))
    return nullptr;
  const bool roundsDown = expr.isBinary(Operator::Multiply) && dividesByLiteral(*expr.operand(0)) &&
                          sameExpr(expr.operand(0)->operand(1), expr.operand(1));
  if (roundsDown || dividesByLiteral(expr) || expr.kind == ExprKind::Cast)
    return roundedLocal(*expr.operand(0));
  return expr.kind == ExprKind::Local ? &expr : nullptr;
}

class LengthHoister {
public:
  explicit LengthHoister(Editor &editor)
      : editor_(editor), function_(editor.function()), depths_(function_.locals.size()) {}

  void visit(Block &block);

private:
  bool hoist(Stmt &stmt);

  Editor &editor_;
  const Function &function_;
  /// By local: how many loops are around its declaration.
  std::vector<uint32_t> depths_;
  /// For each loop around the current statement, what will stand before it.
  llvm::SmallVector<Statements, 4> hoisted_;
};

bool LengthHoister::hoist(Stmt &stmt) {
  const auto *declare = stmt.dynCast<Declare>();
  if (!declare || !declare->value || !editor_.isAdded(declare->local) ||
      function_[declare->local].isMutable)
    return false;
  const Expr *length = roundedLocal(*declare->value);
  if (!length || function_[length->local].isMutable || function_[length->local].addressTaken)
    return false;
  const uint32_t depth = depths_[indexOf(length->local)];
  if (depth == hoisted_.size())
    return false;
  depths_[indexOf(declare->local)] = depth;
  hoisted_[depth].push_back(&stmt);
  return true;
}

void LengthHoister::visit(Block &block) {
  Statements out;
  for (Stmt *stmt : block) {
    if (hoist(*stmt))
      continue;
    const bool isLoop = stmt->kind == StmtKind::For || stmt->kind == StmtKind::While;
    if (isLoop)
      hoisted_.emplace_back();
    if (const std::optional<LocalId> local = declaredLocal(*stmt))
      depths_[indexOf(*local)] = static_cast<uint32_t>(hoisted_.size());
    forEachBlock(*stmt, [&](Block &inner) { visit(inner); });
    if (isLoop) {
      // A comment stays with the loop that it is about.
      const auto isCode = [](const Stmt *earlier) { return earlier->kind != StmtKind::Comment; };
      const Statements lengths = hoisted_.pop_back_val();
      out.insert(llvm::find_if(llvm::reverse(out), isCode).base(), lengths.begin(), lengths.end());
    }
    out.push_back(stmt);
  }
  if (!std::ranges::equal(out, block))
    block = editor_.builder.block(out);
}

} // namespace

void hoistLengths(Editor &editor) { LengthHoister(editor).visit(editor.function().body); }

} // namespace kc::optimisation
