#include "passes/optimise/analysis/streams.h"

#include "passes/optimise/analysis/canonical.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

constexpr AnalysisLimit mostStreams{10};

bool isLane(const Type &type) { return type.kind == TypeKind::Scalar && !type.is(Scalar::U128); }

unsigned bytesOf(const Type &lane) { return std::max(widthOf(lane.scalar) / 8, 1U); }

/// Whether the 128-bit vector units that every 64-bit target has can do what the loop does.
class OperationCheck {
public:
  explicit OperationCheck(Editor &editor) : editor_(editor) {}

  bool accepts(Block block, bool inCallee = false);
  unsigned narrowest = 8;

private:
  bool accepts(const Expr &node, bool inCallee);
  bool acceptsCall(const Expr &call, bool inCallee);

  Editor &editor_;
};

bool OperationCheck::acceptsCall(const Expr &call, bool inCallee) {
  if (wordWidth(call))
    return !inCallee;
  const auto isScalar = [](const Expr *argument) { return isLane(*argument->type); };
  return isPureCall(call) && call.function->hasBody() && llvm::all_of(call.operands(), isScalar) &&
         editor_.callees.isInlined(call, editor_.function()) && accepts(call.function->body, true);
}

bool OperationCheck::accepts(const Expr &node, bool inCallee) {
  if (node.type->is(Scalar::U128) || node.kind == ExprKind::CallIndirect ||
      node.kind == ExprKind::Difference)
    return false;
  if (node.kind == ExprKind::Cast && isLane(*node.type)) {
    narrowest = std::min(narrowest, bytesOf(*node.type));
    return isLane(*node.operand(0)->type);
  }
  if (node.kind == ExprKind::Call)
    return acceptsCall(node, inCallee);
  if (node.kind != ExprKind::Binary)
    return true;
  const Type &operands = *node.operand(0)->type;
  if (!isLane(operands))
    return false;
  if (node.op == Operator::Divide || node.op == Operator::Remainder)
    return isFloat(operands.scalar) ||
           (node.operand(1)->kind == ExprKind::Integer && widthOf(operands.scalar) <= 32);
  return true;
}

bool OperationCheck::accepts(Block block, bool inCallee) {
  return !anyNodeIn(block, [&](const Expr &node) { return !accepts(node, inCallee); });
}

/// Whether a carried local only gathers values with one associative operator, or by keeping the
/// greater or lesser, so that each lane can gather its own.
class ReductionCheck {
public:
  explicit ReductionCheck(LocalId accumulator) : partials_{accumulator} {}
  bool accepts(Block body);

private:
  bool isPartial(const Expr &expr) const {
    return expr.kind == ExprKind::Local && llvm::is_contained(partials_, expr.local);
  }
  bool mentions(const Expr *expr) const {
    return anyNode(expr, [&](const Expr &node) { return isPartial(node); });
  }
  bool gathers(const Expr &expr);
  bool comparesPartial(const Expr &condition) const;
  bool accepts(Stmt &stmt);

  /// The accumulator, and the locals that hold it with more gathered in.
  llvm::SmallVector<LocalId, 4> partials_;
  std::optional<Operator> operator_;
};

std::optional<Operator> associativeForm(Operator op) {
  switch (op) {
  case Operator::Add:
  case Operator::Subtract: return Operator::Add;
  case Operator::BitAnd:
  case Operator::BitOr:
  case Operator::BitXor: return op;
  default: return std::nullopt;
  }
}

bool ReductionCheck::comparesPartial(const Expr &condition) const {
  return condition.kind == ExprKind::Binary && condition.op >= Operator::Less &&
         condition.op <= Operator::GreaterEqual &&
         (isPartial(*condition.operand(0)) || isPartial(*condition.operand(1)));
}

bool ReductionCheck::gathers(const Expr &expr) {
  if (isPartial(expr))
    return true;
  if (expr.kind == ExprKind::Conditional) {
    if (mentions(expr.operand(0)))
      return comparesPartial(*expr.operand(0)) &&
             isPartial(*expr.operand(1)) != isPartial(*expr.operand(2));
    return gathers(*expr.operand(1)) && gathers(*expr.operand(2));
  }
  const auto form =
      expr.kind == ExprKind::Binary ? associativeForm(canonical(expr)->op) : std::nullopt;
  if (!form || operator_.value_or(*form) != *form)
    return false;
  operator_ = form;
  const size_t side = mentions(expr.operand(0)) ? 0 : 1;
  return !mentions(expr.operand(1 - side)) && gathers(*expr.operand(side));
}

bool ReductionCheck::accepts(Stmt &stmt) {
  if (const auto *declare = stmt.dynCast<Declare>(); declare && declare->value) {
    if (!mentions(declare->value))
      return true;
    const bool gathered = gathers(*declare->value);
    partials_.push_back(declare->local);
    return gathered;
  }
  if (const auto *assign = stmt.dynCast<Assign>(); assign && isPartial(*assign->place))
    return gathers(*assign->value);
  if (const auto *choice = stmt.dynCast<If>()) {
    const Branch &first = choice->branches.front();
    if (comparesPartial(*first.condition))
      return choice->branches.size() == 1 && choice->otherwise.empty() && first.body.size() == 1;
  }
  bool accepted = true;
  forEachOperand(stmt, [&](const Expr *operand) { accepted = accepted && !mentions(operand); });
  forEachBlock(stmt, [&](Block inner) { accepted = accepted && accepts(inner); });
  return accepted;
}

bool ReductionCheck::accepts(Block body) {
  return llvm::all_of(body, [&](Stmt *stmt) { return accepts(*stmt); });
}

/// How many elements `access` lies above `window` in the same iteration, if that is a constant.
std::optional<int64_t> distance(const Access &window, const Access &access) {
  if (!sameExpr(window.address.base, access.address.base))
    return std::nullopt;
  const Linear difference = access.address.offset->minus(*window.address.offset);
  return difference.isConstant() ? std::optional(difference.constant) : std::nullopt;
}

bool suitsVectors(const Access &access) {
  if (access.kind == Access::Kind::Other || !access.isCertain || !access.address.offset)
    return false;
  if (access.kind == Access::Kind::Place && !isLane(access.type()))
    return false;
  const int64_t stride = access.address.offset->stride;
  const int64_t words = stride % access.width == 0 ? stride / access.width : 0;
  // Reversing bytes needs a shuffle that x86-64 does not promise.
  const bool reverses =
      stride == -1 && access.kind == Access::Kind::Place && bytesOf(access.type()) >= 4;
  return words == 1 || words == 2 || words == 4 || words == 8 || reverses;
}

/// Takes the accesses lowest first, so that each window starts at its first.
void addToStream(size_t index, const Access &access, llvm::SmallVectorImpl<Stream> &streams) {
  const int64_t span = std::abs(access.address.offset->stride);
  auto *stream = llvm::find_if(streams, [&](const Stream &known) {
    const std::optional<int64_t> above = distance(known.window, access);
    return above && *above + access.width <= span;
  });
  if (stream == streams.end()) {
    stream = &streams.emplace_back(Stream{access, {}});
    stream->window.width = span;
    stream->window.address.fields.clear();
  }
  stream->window.isWrite |= access.isWrite;
  stream->accesses.push_back(index);
}

bool hasGap(const Stream &stream, const LoopSummary &summary) {
  int64_t covered = 0;
  for (const size_t index : stream.accesses) {
    const Access &access = summary.accesses[index];
    const int64_t above = *distance(stream.window, access);
    if (above > covered)
      return true;
    covered = std::max(covered, above + access.width);
  }
  return covered != stream.window.width;
}

} // namespace

bool spellsWordsInBytes(const LoopSummary &summary) {
  const auto movesBy = [](const Access &access) {
    return access.address.offset ? access.address.offset->stride : 0;
  };
  const auto storesBytes = [&](const Access &access) {
    return access.isWrite && access.integerWidth() == 8 && movesBy(access) >= 4;
  };
  const auto loadsWord = [&](const Access &access) {
    return !access.isWrite && access.integerWidth() >= 32 && movesBy(access) != 0;
  };
  return llvm::any_of(summary.accesses, storesBytes) && llvm::any_of(summary.accesses, loadsWord);
}

std::optional<VectorShape> vectorShapeOf(const For &loop, const LoopSummary &summary,
                                         Editor &editor) {
  const auto isReduction = [&](LocalId local) {
    return editor.function()[local].type->isInteger() && ReductionCheck(local).accepts(loop.body);
  };
  OperationCheck operations(editor);
  if (!summary.from || !summary.to || summary.accesses.empty() || spellsWordsInBytes(summary) ||
      !llvm::all_of(summary.accesses, suitsVectors) ||
      !llvm::all_of(summary.carried, isReduction) || !operations.accepts(loop.body))
    return std::nullopt;

  llvm::SmallVector<std::pair<int64_t, size_t>, 8> lowestFirst;
  for (size_t i = 0; i < summary.accesses.size(); ++i)
    lowestFirst.emplace_back(summary.accesses[i].address.offset->constant, i);
  llvm::sort(lowestFirst);
  VectorShape shape{{}, operations.narrowest};
  for (const auto &[constant, index] : lowestFirst) {
    const Access &access = summary.accesses[index];
    addToStream(index, access, shape.streams);
    shape.narrowest = std::min(shape.narrowest, access.kind == Access::Kind::Word
                                                    ? static_cast<unsigned>(access.width)
                                                    : bytesOf(access.type()));
  }
  if (shape.streams.size() > mostStreams ||
      llvm::any_of(shape.streams, [&](const Stream &stream) { return hasGap(stream, summary); }))
    return std::nullopt;
  return shape;
}

bool areNeighbours(const Stream &a, const Stream &b) {
  constexpr int64_t farthest = 32;
  const std::optional<int64_t> apart = distance(a.window, b.window);
  return apart && std::abs(*apart) < farthest * std::abs(a.stride());
}

} // namespace kc::optimisation
