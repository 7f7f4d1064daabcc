#include "passes/optimise/editing/callees.h"

#include "ast/core/walk.h"
#include "ast/support/analysis_limit.h"
#include "passes/optimise/editing/copier.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr AnalysisLimit mostStraightNodes{3'000};
constexpr AnalysisLimit mostRepeatedNodes{200};
constexpr AnalysisLimit deepestCalls{32};

/// The others say how the function is to be compiled or called.
bool allowsInlining(const Attribute &attribute) {
  switch (attribute.kind) {
  case AttributeKind::Inline:
  case AttributeKind::MustInline:
  case AttributeKind::OnDemand:
  case AttributeKind::Internal:
  case AttributeKind::MaybeUnused:
  case AttributeKind::Name:
  case AttributeKind::Const: return true;
  default: return false;
  }
}

bool isKnownEverywhere(const Type *type) {
  if (const DataType *data = type->data) {
    if (data->kind == DataKind::Foreign || data->attributes.has(AttributeKind::Abstract))
      return false;
    return data->placement.file.empty() ? llvm::all_of(data->typeArguments, isKnownEverywhere)
                                        : data->placement.visibility == Visibility::Public;
  }
  return (!type->element || isKnownEverywhere(type->element)) &&
         llvm::all_of(type->parameters, isKnownEverywhere);
}

} // namespace

class Callees::Survey {
public:
  Survey(Callees &callees, const Function &function) : callees_(callees), function_(function) {}

  Entry run() {
    visit(function_.body);
    if (isStraight_)
      for (const Variable &local : function_.locals)
        visit(*local.type);
    entry_.size = isStraight_ ? entry_.size + 1 : 0;
    return entry_;
  }

private:
  void bindTo(Symbol file) {
    entry_.isRepeatable &= !file.empty() && (entry_.home.empty() || entry_.home == file);
    entry_.home = file;
  }

  void visit(const Type &type) {
    const Type &word = type.isPointer() ? *type.element : type;
    entry_.isArithmetic &= word.kind == TypeKind::Scalar || word.isUnit();
    if (!isKnownEverywhere(&type))
      bindTo(function_.placement.file);
  }

  void visitCall(const Expr &call) {
    const Function &callee = *call.function;
    if (!callee.hasBody()) {
      isStraight_ = isPureCall(call) || wordWidth(call);
      if (!callee.attributes.has(AttributeKind::Runtime))
        bindTo(function_.placement.file);
      return;
    }
    const Entry inner = callees_.entryOf(callee);
    isStraight_ = inner.size != 0;
    entry_.size += inner.size;
    entry_.isRepeatable &= inner.isRepeatable;
    entry_.isArithmetic &= inner.isArithmetic;
    if (!inner.home.empty())
      bindTo(inner.home);
    if (callee.placement.visibility == Visibility::Private && !callee.placement.file.empty())
      bindTo(callee.placement.file);
  }

  void visit(const Expr &node) {
    isStraight_ &= ++entry_.size <= mostStraightNodes && node.kind != ExprKind::CallIndirect;
    if (!isStraight_)
      return;
    if (node.kind == ExprKind::Call)
      visitCall(node);
    if (node.kind == ExprKind::Global || node.kind == ExprKind::FunctionAddress ||
        node.kind == ExprKind::SizeOf)
      bindTo(function_.placement.file);
    visit(*node.type);
  }

  void visit(Block block) {
    for (const Stmt *stmt : block) {
      isStraight_ &= isStraight(*stmt) || stmt->kind == StmtKind::Return;
      entry_.isArithmetic &= stmt->kind != StmtKind::If;
      if (!isStraight_)
        return;
      forEachOperand(
          *stmt, [&](Expr *operand) { walkExpr(operand, [&](const Expr &node) { visit(node); }); });
      forEachBlock(*stmt, [&](Block inner) { visit(inner); });
    }
  }

  Callees &callees_;
  const Function &function_;
  Entry entry_{.isMeasured = true};
  bool isStraight_ = true;
};

Callees::Entry Callees::entryOf(const Function &function) {
  if (function.id >= entries_.size() || depth_ >= deepestCalls)
    return {};
  Entry &entry = entries_[function.id];
  // It has no size while it is being measured, which refuses recursion.
  if (!std::exchange(entry.isMeasured, true) && function.kind == FunctionKind::Defined &&
      !function.effects.mayNotReturn && llvm::all_of(function.attributes.all, allowsInlining)) {
    ++depth_;
    entry = Survey(*this, function).run();
    --depth_;
  }
  return entry;
}

bool Callees::canRepeatIn(const Function &callee, const Function &caller) {
  const Entry entry = entryOf(callee);
  const bool isAtHome = entry.home == caller.placement.file && !caller.placement.staticHeader;
  return entry.size != 0 && entry.size <= mostRepeatedNodes && entry.isRepeatable &&
         (entry.home.empty() || isAtHome);
}

bool Callees::needsClone(const Function &callee, const Function &caller) {
  return !isSeenByCallers(callee) && canRepeatIn(callee, caller) && entryOf(callee).isArithmetic;
}

bool Callees::isInlined(const Expr &call, const Function &caller) {
  if (call.kind != ExprKind::Call)
    return false;
  const Function &callee = *call.function;
  if (!callee.hasBody())
    return wordWidth(call) || (isPureCall(call) && callee.attributes.has(AttributeKind::Runtime));
  return callee.alwaysInline || needsClone(callee, caller) ||
         (isSeenByCallers(callee) && sizeOf(callee) != 0 && sizeOf(callee) <= mostRepeatedNodes);
}

std::optional<int64_t> wordWidth(const Expr &call) {
  const Function &callee = *call.function;
  const Attribute *header = callee.attributes.find(AttributeKind::Runtime);
  if (!header || header->text != "kc_endian.h" || callee.contract.preconditions.size() != 1)
    return std::nullopt;
  const Expr &extent = *callee.contract.preconditions.front().expr;
  if (extent.kind != ExprKind::Valid || !extent.operand(0)->isLocal(LocalId{0}) ||
      extent.operand(1)->kind != ExprKind::Integer)
    return std::nullopt;
  return extent.operand(1)->narrow;
}

bool isPureCall(const Expr &call) {
  const Effects &effects = call.function->effects;
  return !effects.reads && !effects.writes && !effects.allocates && !effects.external &&
         !effects.mayNotReturn;
}

} // namespace kc::optimisation
