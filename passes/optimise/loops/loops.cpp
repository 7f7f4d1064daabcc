#include "passes/optimise/loops/loops.h"

#include "passes/optimise/loops/blocks.h"
#include "passes/optimise/loops/cells.h"
#include "passes/optimise/loops/copy_loops.h"
#include "passes/optimise/loops/counted_loops.h"
#include "passes/optimise/loops/expansion.h"
#include "passes/optimise/loops/flattening.h"
#include "passes/optimise/loops/indices.h"
#include "passes/optimise/loops/lifting.h"
#include "passes/optimise/loops/recursion.h"
#include "passes/optimise/loops/reductions.h"
#include "passes/optimise/loops/scalar_loops.h"
#include "passes/optimise/loops/unrolling.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// A loop of fewer turns is not worth a second copy behind a test.
constexpr uint64_t fewestTestedTurns = 32;
constexpr uint64_t fewestExpandedTurns = 8;
/// A pointer in a cell can lead to more cells, as in `s->state[0]`.
constexpr unsigned cellRounds = 2;

/// What runs in place of a loop. Nothing if the loop stays, perhaps with a hint.
using Replacement = std::optional<Statements>;

bool hasCostlyCall(Block body) {
  return anyNodeIn(body, [](const Expr &node) {
    return node.kind == ExprKind::CallIndirect ||
           (node.kind == ExprKind::Call && !isPureCall(node) && !wordWidth(node));
  });
}

bool callsPrivateFunction(Block body) {
  return anyNodeIn(body, [](const Expr &node) {
    return node.kind == ExprKind::Call && node.function->hasBody() && !node.function->isExported();
  });
}

size_t countPlaced(const LoopSummary &summary) {
  return static_cast<size_t>(llvm::count_if(
      summary.accesses, [](const Access &access) { return access.address.offset.has_value(); }));
}

class LoopOptimiser {
public:
  LoopOptimiser(bool mayUseRestrict, Editor &editor)
      : editor_(editor), builder_(editor.builder), mayUseRestrict_(mayUseRestrict) {}

  /// Whether the block has a loop.
  bool visit(Block &block);
  void optimiseRecursion();

private:
  template <typename Rewrite>
  Replacement attempt(Rewrite &&rewrite);
  template <typename Rewrite>
  Replacement withSimpleBounds(const For &loop, const LoopSummary &summary, Rewrite &&rewrite);

  Replacement optimiseInnermost(For &loop);
  Replacement optimiseInnermost(const While &loop, Block before);
  Replacement optimiseNest(const For &loop);
  Replacement optimise(Stmt &stmt, Block before, bool &hasLoop);
  Replacement withRemark(Replacement replacement, llvm::StringRef remark);
  Replacement widen(For &loop);
  Replacement restructure(For &loop, const LoopSummary &summary, bool isEntered);
  Replacement restructureExpanded(const For &loop);
  Expr *makesManyTurns(const For &loop);
  Replacement splitByPeriod(For &loop, uint64_t period, const LoopSummary &summary);
  Replacement improve(For &loop, unsigned rounds, bool isEntered);
  Replacement improveWithCells(For &loop, unsigned rounds, bool isEntered);
  Statements withRest(const Runs &runs, const For &loop);
  Statements assemble(For &original, LoopWithLocals &kept, const Statements &loop, bool isEntered);

  Editor &editor_;
  Builder &builder_;
  bool mayUseRestrict_;
};

bool isWorthTests(const For &loop) {
  return constantTurns(loop).value_or(fewestTestedTurns) >= fewestTestedTurns;
}

/// A rewrite works on copies, so one that comes to nothing leaves only their locals behind.
template <typename Rewrite>
Replacement LoopOptimiser::attempt(Rewrite &&rewrite) {
  const size_t locals = editor_.function().locals.size();
  Replacement replacement = rewrite();
  if (!replacement)
    editor_.dropLocalsFrom(locals);
  return replacement;
}

/// The new code mentions the bounds several times, and the source evaluates them once.
template <typename Rewrite>
Replacement LoopOptimiser::withSimpleBounds(const For &loop, const LoopSummary &summary,
                                            Rewrite &&rewrite) {
  return attempt([&]() -> Replacement {
    Statements out;
    const auto name = [&](Expr *&bound, llvm::StringRef text) {
      const bool isStable = bound->kind == ExprKind::Local &&
                            !livesInMemory(*bound, editor_.function()) &&
                            !llvm::is_contained(summary.carried, bound->local);
      if (isStable || bound->kind == ExprKind::Integer)
        return;
      const LocalId local = editor_.addLocal(text, bound->type, bound->range);
      out.push_back(builder_.stmt(Declare{bound->range, local, bound}));
      bound = editor_.use(local, bound->range);
    };
    For &named = *builder_.stmt(loop);
    name(named.from, "first");
    name(named.to, "end");
    const Replacement rewritten = rewrite(named);
    if (!rewritten)
      return std::nullopt;
    llvm::append_range(out, *rewritten);
    return out;
  });
}

Statements LoopOptimiser::assemble(For &original, LoopWithLocals &kept, const Statements &loop,
                                   bool isEntered) {
  Statements fast = loop;
  llvm::append_range(fast, kept.stores);
  Statements out;
  if (!kept.loads.empty())
    out.push_back(editor_.comment(kept.test ? "What each turn would load again is kept in locals, "
                                              "unless the buffers overlap."
                                            : "What each turn would load again is kept in locals.",
                                  original.range));
  llvm::append_range(out, kept.loads);
  if (kept.test)
    out.push_back(editor_.ifThen(kept.test, fast, {&original}));
  else
    llvm::append_range(out, fast);
  return isEntered ? out : editor_.ifEntered(original, out);
}

Replacement LoopOptimiser::improveWithCells(For &loop, unsigned rounds, bool isEntered) {
  std::optional<LoopWithLocals> kept = keepCellsInLocals(loop, isWorthTests(loop), editor_);
  if (!kept)
    return std::nullopt;
  For &rest = *kept->loop;
  if (const Replacement inner = improve(rest, rounds - 1, true))
    return assemble(loop, *kept, *inner, isEntered);
  const LoopSummary summary = *summarise(rest, editor_);
  if (isWorthTests(rest) && isVectorisedAsItIs(rest, summary, editor_))
    rest.unroll = vectorUnroll;
  else if (kept->savesWork)
    hintScalarLoop(rest, summary, editor_);
  else
    return std::nullopt;
  widenIndices(rest, editor_);
  return assemble(loop, *kept, {&rest}, isEntered);
}

Statements LoopOptimiser::withRest(const Runs &runs, const For &loop) {
  runs.whole.inner->unroll = vectorUnroll;
  widenIndices(*runs.whole.inner, editor_);
  Statements out{editor_.comment(runs.areNarrow ? "Whole runs can be added up in narrow vectors."
                                                : "Whole runs can be vectorised.",
                                 loop.range),
                 runs.whole.outer};
  For &rest = *builder_.stmt(loop);
  rest.from = runs.whole.end;
  if (constantTurns(rest) == 0U)
    return out;
  const auto inBlocks = [&](For &named) {
    return splitIntoBlocks(named, *summarise(named, editor_), {false, mayUseRestrict_, false},
                           editor_);
  };
  const Replacement blocks = withSimpleBounds(rest, *summarise(rest, editor_), inBlocks);
  llvm::append_range(out, blocks.value_or(Statements{&rest}));
  return out;
}

Replacement LoopOptimiser::improve(For &loop, unsigned rounds, bool isEntered) {
  const std::optional<LoopSummary> summary = summarise(loop, editor_);
  if (!summary)
    return std::nullopt;
  const bool mayTest = isWorthTests(loop);
  if (Replacement copy = copyAtOnce(loop, *summary, mayTest, isEntered, editor_))
    return copy;
  if (const std::optional<Runs> runs = gatherInRuns(loop, *summary, editor_)) {
    const Statements all = withRest(*runs, loop);
    return isEntered || loop.from->isInteger(0) ? all : editor_.ifEntered(loop, all);
  }
  Replacement blocks =
      splitIntoBlocks(loop, *summary, {mayTest, mayUseRestrict_, isEntered}, editor_);
  const bool mayHaveCells =
      !summary->carried.empty() || llvm::any_of(summary->accesses, [](const Access &access) {
        return access.address.isFixed();
      });
  if (blocks || rounds == 0 || !mayHaveCells)
    return blocks;
  return attempt([&] { return improveWithCells(loop, rounds, isEntered); });
}

Replacement LoopOptimiser::splitByPeriod(For &loop, uint64_t period, const LoopSummary &summary) {
  if (!constantTurns(loop) && walksSizedMemory(summary, editor_))
    return std::nullopt;
  const Periods periods = wholePeriods(loop, period, "period", editor_);
  const std::optional<LoopSummary> inner = summarise(*periods.inner, editor_);
  if (!inner || countPlaced(*inner) <= countPlaced(summary))
    return std::nullopt;
  Stmt *outer = periods.outer;
  Block nest(outer);
  visit(nest);
  Statements out{
      editor_.comment("In each whole period, the repeating index only counts up.", loop.range)};
  llvm::append_range(out, nest);
  loop.from = periods.end;
  if (constantTurns(loop) != 0U)
    out.push_back(&loop);
  return out;
}

/// From here on, the loop's bounds are simple.
Replacement LoopOptimiser::restructure(For &loop, const LoopSummary &summary, bool isEntered) {
  if (summary.accesses.empty())
    return std::nullopt;
  if (const std::optional<uint64_t> period = periodOf(loop))
    if (Replacement split = attempt([&] { return splitByPeriod(loop, *period, summary); }))
      return split;
  return improve(loop, cellRounds, isEntered);
}

Replacement LoopOptimiser::restructureExpanded(const For &loop) {
  For *expanded = isUnsignedWord(*loop.to->type) ? flattened(loop, editor_) : nullptr;
  if (!expanded)
    return std::nullopt;
  expandCalls(*expanded, editor_);
  const std::optional<LoopSummary> summary = summarise(*expanded, editor_);
  if (!summary)
    return std::nullopt;
  return withSimpleBounds(*expanded, *summary, [&](For &named) -> Replacement {
    if (constantTurns(named) || !callsPrivateFunction(loop.body))
      return withRemark(restructure(named, *summary, false),
                        "The calls and short inner loops are written out.");
    // So that the C still shows such a function as the source has it.
    For &asWritten = *builder_.stmt(loop);
    asWritten.from = builder_.clone(named.from);
    asWritten.to = builder_.clone(named.to);
    const Replacement fast = restructure(named, *summary, true);
    if (!fast)
      return std::nullopt;
    return withRemark(Statements{editor_.ifThen(makesManyTurns(asWritten), *fast, {&asWritten})},
                      "For a long run, the calls are written out.");
  });
}

Expr *LoopOptimiser::makesManyTurns(const For &loop) {
  Expr *many =
      builder_.binary(Operator::GreaterEqual, editor_.turnsOf(loop),
                      builder_.integer(loop.to->type, fewestExpandedTurns, loop.range), loop.range);
  return editor_.both(loop.from->isInteger(0) ? nullptr : editor_.isEntered(loop), many);
}

Replacement LoopOptimiser::widen(For &loop) {
  if (!widenIndices(loop, editor_))
    return std::nullopt;
  return withRemark(Statements{&loop}, "The indices cannot wrap, so they are size_t.");
}

Replacement LoopOptimiser::withRemark(Replacement replacement, llvm::StringRef remark) {
  if (replacement)
    replacement->insert(replacement->begin(), editor_.comment(remark, replacement->front()->range));
  return replacement;
}

Replacement LoopOptimiser::optimiseInnermost(For &loop) {
  if (constantTurns(loop) == 0U)
    return std::nullopt;
  const std::optional<LoopSummary> summary = summarise(loop, editor_);
  if (summary && constantTurns(loop) && isVectorisedAsItIs(loop, *summary, editor_)) {
    hintVectorUnrolling(loop);
    return widen(loop);
  }
  if (isBestUnrolled(loop, summary, editor_)) {
    loop.unroll = static_cast<uint8_t>(*constantTurns(loop));
    return widen(loop);
  }
  const auto asItIs = [&](For &named) { return restructure(named, *summary, false); };
  if (Replacement restructured = summary ? withSimpleBounds(loop, *summary, asItIs) : std::nullopt)
    return restructured;
  if (hasSmallCall(loop, editor_))
    if (Replacement restructured = attempt([&] { return restructureExpanded(loop); }))
      return restructured;
  if (summary)
    hintScalarLoop(loop, *summary, editor_);
  return summary || !hasCostlyCall(loop.body) ? widen(loop) : std::nullopt;
}

/// The last statement gives the counter its final value.
Replacement LoopOptimiser::optimiseInnermost(const While &loop, Block before) {
  return attempt([&]() -> Replacement {
    const std::optional<CountedLoop> counted = asCountedLoop(loop, before, editor_);
    if (!counted)
      return std::nullopt;
    Replacement improved = optimiseInnermost(*counted->loop);
    if (!improved && counted->loop->unroll != 0)
      improved = {
          editor_.comment("The counter is an index, so that the loop can be unrolled.", loop.range),
          counted->loop};
    if (improved)
      improved->push_back(counted->finish);
    return improved;
  });
}

void LoopOptimiser::optimiseRecursion() {
  std::optional<RestatedRecursion> restated;
  Replacement body = attempt([&] {
    restated = restateRecursion(editor_);
    return restated ? optimiseInnermost(*restated->loop, {}) : std::nullopt;
  });
  if (!body)
    return;
  if (!restated->needsCounter)
    body->pop_back();
  llvm::append_range(*body, restated->exit);
  editor_.changed.insert(&editor_.function());
  editor_.function().body = builder_.block(*body);
}

Replacement LoopOptimiser::optimiseNest(const For &loop) {
  const auto isLoop = [](const Stmt *stmt) { return stmt->kind == StmtKind::For; };
  if (!isWorthTests(loop) || llvm::none_of(loop.body, isLoop))
    return std::nullopt;
  return attempt([&] { return restructureExpanded(loop); });
}

Replacement LoopOptimiser::optimise(Stmt &stmt, Block before, bool &hasLoop) {
  auto *loop = stmt.dynCast<For>();
  hasLoop |= loop || stmt.kind == StmtKind::While;
  if (Replacement nest = loop ? optimiseNest(*loop) : std::nullopt)
    return nest;
  bool hasInnerLoop = false;
  forEachBlock(stmt, [&](Block &inner) { hasInnerLoop |= visit(inner); });
  hasLoop |= hasInnerLoop;
  if (hasInnerLoop) {
    if (loop)
      hintOuterUnrolling(*loop, editor_);
    return std::nullopt;
  }
  if (const auto *general = stmt.dynCast<While>())
    return optimiseInnermost(*general, before);
  return loop ? optimiseInnermost(*loop) : std::nullopt;
}

bool LoopOptimiser::visit(Block &block) {
  bool hasLoop = false;
  std::optional<Statements> changed;
  for (size_t i = 0; i < block.size(); ++i) {
    Stmt &stmt = *block[i];
    const Replacement replacement = optimise(stmt, block.take_front(i), hasLoop);
    if (replacement && !changed)
      changed.emplace(block.begin(), block.begin() + i);
    if (replacement)
      llvm::append_range(*changed, *replacement);
    else if (changed)
      changed->push_back(&stmt);
  }
  if (changed) {
    block = builder_.block(*changed);
    editor_.changed.insert(&editor_.function());
  }
  return hasLoop;
}

} // namespace

void optimiseLoops(Function &function, bool mayUseRestrict, Editor &editor) {
  editor.begin(function);
  LoopOptimiser optimiser(mayUseRestrict, editor);
  if (!optimiser.visit(function.body))
    optimiser.optimiseRecursion();
  else if (editor.changed.count(&function))
    liftLengths(editor);
}

} // namespace kc::optimisation
