// The order in which the transformations are tried. Each checks for itself that it is legal, and
// cost_model.h says where it is worth trying.
#include "passes/optimise/loops/loops.h"

#include "passes/optimise/editing/versioning.h"
#include "passes/optimise/loops/blocks.h"
#include "passes/optimise/loops/copy_loops.h"
#include "passes/optimise/loops/cost_model.h"
#include "passes/optimise/loops/counted_loops.h"
#include "passes/optimise/loops/expansion.h"
#include "passes/optimise/loops/flattening.h"
#include "passes/optimise/loops/hoisting.h"
#include "passes/optimise/loops/indices.h"
#include "passes/optimise/loops/nests.h"
#include "passes/optimise/loops/no_wrap.h"
#include "passes/optimise/loops/recursion.h"
#include "passes/optimise/loops/reductions.h"
#include "passes/optimise/loops/scalar_loops.h"
#include "passes/optimise/loops/scalar_promotion.h"
#include "passes/optimise/loops/unrolling.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// A promoted pointer can lead to more locations, as in `s->state[0]`.
constexpr AnalysisLimit promotionRounds{2};
constexpr llvm::StringLiteral noWrapRemark = "The test shows that the indices do not wrap.";

class LoopOptimiser {
public:
  LoopOptimiser(bool mayUseRestrict, Editor &editor)
      : editor_(editor), builder_(editor.builder), mayUseRestrict_(mayUseRestrict) {}

  /// Whether the block has a loop.
  bool visit(Block &block);
  void optimiseRecursion();

private:
  Replacement optimise(Stmt &stmt, Block before, bool &hasLoop);
  Replacement optimiseNest(For &loop);
  Replacement nestWithoutWrapping(For &nest);
  Replacement optimiseInnermost(For &loop);
  Replacement optimiseCounted(While &loop, Block before, bool needsCounter);
  Replacement restructureExpanded(const For &loop);
  Replacement widen(For &loop);
  Replacement withoutWrapping(const For &loop, bool isEntered,
                              llvm::function_ref<Replacement(For &)> rewrite);

  // These take a loop with simple bounds. `isEntered` says that it has an iteration.
  Replacement restructure(For &loop, bool isEntered);
  Replacement splitByPeriod(For &loop, uint64_t period, const LoopSummary &summary);
  Replacement improve(For &loop, const LoopSummary &summary, size_t rounds, bool isEntered);
  Replacement vectorise(For &loop, const LoopSummary &summary, bool isEntered);
  Replacement promote(For &loop, size_t rounds, bool isEntered);
  Statements withRest(const Runs &runs, const For &loop);

  Editor &editor_;
  Builder &builder_;
  bool mayUseRestrict_;
};

/// Rewrites a copy whose indices do not wrap, behind a test of that. Nothing if no test would help.
Replacement LoopOptimiser::withoutWrapping(const For &loop, bool isEntered,
                                           llvm::function_ref<Replacement(For &)> rewrite) {
  if (!isWorthWrapTest(loop) || !hasArithmeticToUnwrap(loop, editor_))
    return std::nullopt;
  return withSimpleBounds(loop, editor_, [&](For &named) -> Replacement {
    For &exact = *editor_.copyLoop(named);
    Expr *test = assumeNoWrap(exact, editor_).build(editor_, loop.range);
    const Replacement fast = test ? rewrite(exact) : std::nullopt;
    if (!fast)
      return std::nullopt;
    editor_.markRare(named.body, loop.range);
    return Statements{editor_.comment(noWrapRemark, loop.range),
                      versionLoop(named, test, *fast, isEntered, editor_)};
  });
}

Replacement LoopOptimiser::promote(For &loop, size_t rounds, bool isEntered) {
  const std::optional<PromotedLoop> promoted = promoteScalars(loop, isWorthTests(loop), editor_);
  if (!promoted)
    return std::nullopt;
  For &rest = *promoted->loop;
  const LoopSummary summary = *summarise(rest, editor_);
  if (const Replacement inner = improve(rest, summary, rounds - 1, true))
    return promoted->around(*inner, loop, isEntered, editor_);
  if (isWorthTests(rest) && isVectorisedAsItIs(rest, summary, editor_))
    rest.unroll = vectorUnroll;
  else if (promoted->savesWork)
    hintScalarLoop(rest, summary, editor_);
  else
    return std::nullopt;
  widenIndices(rest, editor_);
  return promoted->around({&rest}, loop, isEntered, editor_);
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
  if (constantTripCount(rest) == 0U)
    return out;
  const Replacement blocks = withSimpleBounds(rest, editor_, [&](For &named) {
    return splitIntoBlocks(named, *summarise(named, editor_), {false, mayUseRestrict_, false},
                           editor_);
  });
  llvm::append_range(out, blocks.value_or(Statements{&rest}));
  return out;
}

Replacement LoopOptimiser::vectorise(For &loop, const LoopSummary &summary, bool isEntered) {
  const bool mayTest = isWorthTests(loop);
  if (Replacement copy = copyAtOnce(loop, summary, mayTest, isEntered, editor_))
    return copy;
  if (const std::optional<Runs> runs = gatherInRuns(loop, summary, editor_)) {
    const Statements all = withRest(*runs, loop);
    return isEntered || loop.from->isInteger(0) ? all : editor_.ifEntered(loop, all);
  }
  return splitIntoBlocks(loop, summary, {mayTest, mayUseRestrict_, isEntered}, editor_);
}

Replacement LoopOptimiser::improve(For &loop, const LoopSummary &summary, size_t rounds,
                                   bool isEntered) {
  if (Replacement vectorised = vectorise(loop, summary, isEntered))
    return vectorised;
  if (Replacement versioned = withoutWrapping(loop, isEntered, [&](For &exact) {
        return vectorise(exact, *summarise(exact, editor_), true);
      }))
    return versioned;
  if (rounds == 0 || !mayGainFromPromotion(summary))
    return std::nullopt;
  return attempt(editor_, [&] { return promote(loop, rounds, isEntered); });
}

Replacement LoopOptimiser::splitByPeriod(For &loop, uint64_t period, const LoopSummary &summary) {
  if (!constantTripCount(loop) && walksSizedMemory(summary, editor_))
    return std::nullopt;
  const Strips periods = stripMine(loop, period, "period", editor_);
  const std::optional<LoopSummary> inner = forecast(*periods.inner, editor_);
  if (!inner || !hasMoreLinearAddresses(*inner, summary))
    return std::nullopt;
  Stmt *outer = periods.outer;
  Block nest(outer);
  visit(nest);
  Statements out{
      editor_.comment("In each whole period, the repeating index only counts up.", loop.range)};
  llvm::append_range(out, nest);
  loop.from = periods.end;
  if (constantTripCount(loop) != 0U)
    out.push_back(&loop);
  return out;
}

Replacement LoopOptimiser::restructure(For &loop, bool isEntered) {
  const std::optional<LoopSummary> summary = summarise(loop, editor_);
  if (!summary || summary->accesses.empty())
    return std::nullopt;
  if (const std::optional<uint64_t> period = periodOf(loop))
    if (Replacement split = attempt(
            editor_, [&] { return splitByPeriod(loop, *period, *forecast(loop, editor_)); }))
      return split;
  return improve(loop, *summary, promotionRounds, isEntered);
}

Replacement LoopOptimiser::restructureExpanded(const For &loop) {
  For *expanded = isUnsignedWord(*loop.to->type) ? flattened(loop, editor_) : nullptr;
  if (!expanded)
    return std::nullopt;
  expandCalls(*expanded, editor_);
  proveNoWrap(*expanded, editor_);
  return withSimpleBounds(*expanded, editor_, [&](For &named) -> Replacement {
    if (constantTripCount(named) || !callsPrivateFunction(loop))
      return withRemark(restructure(named, false),
                        "The calls and short inner loops are written out.", editor_);
    // So that the C still shows such a function as the source has it.
    For &asWritten = *builder_.stmt(loop);
    asWritten.from = builder_.clone(named.from);
    asWritten.to = builder_.clone(named.to);
    const Replacement fast = restructure(named, true);
    if (!fast)
      return std::nullopt;
    Expr *fewest = builder_.integer(asWritten.to->type, fewestExpandedIterations, loop.range);
    Expr *isLong =
        builder_.binary(Operator::GreaterEqual, editor_.tripCountOf(asWritten), fewest, loop.range);
    // From 0, that test is enough to show that the loop is entered.
    const bool showsEntry = asWritten.from->isInteger(0);
    return Statements{editor_.comment("For a long run, the calls are written out.", loop.range),
                      versionLoop(asWritten, isLong, *fast, showsEntry, editor_)};
  });
}

Replacement LoopOptimiser::widen(For &loop) {
  if (!widenIndices(loop, editor_))
    return std::nullopt;
  return withRemark(Statements{&loop}, "The indices cannot wrap, so they are size_t.", editor_);
}

Replacement LoopOptimiser::optimiseInnermost(For &loop) {
  if (constantTripCount(loop) == 0U)
    return std::nullopt;
  proveNoWrap(loop, editor_);
  const std::optional<LoopSummary> expected = forecast(loop, editor_);
  const auto hintAndWiden = [&](llvm::function_ref<void(For &)> hint, bool gainsFromTest) {
    const auto rewriteCopy = [&](For &exact) {
      hint(exact);
      widenIndices(exact, editor_);
      return Replacement(Statements{&exact});
    };
    Replacement versioned =
        gainsFromTest ? withoutWrapping(loop, false, rewriteCopy) : std::nullopt;
    if (versioned)
      return versioned;
    hint(loop);
    return widen(loop);
  };

  if (expected && constantTripCount(loop) && isVectorisedAsItIs(loop, *expected, editor_))
    return hintAndWiden(hintVectorUnrolling, true);
  if (isBestUnrolled(loop, expected, editor_)) {
    loop.unroll = static_cast<uint8_t>(*constantTripCount(loop));
    return widen(loop);
  }
  const auto asItIs = [&](For &named) { return restructure(named, false); };
  if (Replacement restructured = expected ? withSimpleBounds(loop, editor_, asItIs) : std::nullopt)
    return restructured;
  if (hasSmallCall(loop, editor_))
    if (Replacement restructured = attempt(editor_, [&] { return restructureExpanded(loop); }))
      return restructured;
  if (!expected)
    return hasCostlyCall(loop) ? std::nullopt : widen(loop);
  return hintAndWiden([&](For &scalar) { hintScalarLoop(scalar, *expected, editor_); },
                      isBoundByItsCounter(loop, *expected));
}

/// `needsCounter` says that what follows the loop may read its counter.
Replacement LoopOptimiser::optimiseCounted(While &loop, Block before, bool needsCounter) {
  return attempt(editor_, [&]() -> Replacement {
    const std::optional<CountedLoop> counted = asCountedLoop(loop, before, editor_);
    if (!counted)
      return std::nullopt;
    Replacement improved = optimiseInnermost(*counted->loop);
    if (!improved && counted->loop->unroll != 0)
      improved = {
          editor_.comment("The counter is an index, so that the loop can be unrolled.", loop.range),
          counted->loop};
    if (improved && needsCounter)
      improved->push_back(counted->finish);
    if (!improved || !counted->test)
      return improved;
    editor_.markRare(loop.body, loop.range);
    return Statements{editor_.comment("The test shows that the counter does not wrap.", loop.range),
                      editor_.ifThen(counted->test, *improved, {&loop})};
  });
}

void LoopOptimiser::optimiseRecursion() {
  std::optional<RestatedRecursion> restated;
  Replacement body = attempt(editor_, [&] {
    restated = restateRecursion(editor_);
    return restated ? optimiseCounted(*restated->loop, {}, restated->needsCounter) : std::nullopt;
  });
  if (!body)
    return;
  llvm::append_range(*body, restated->exit);
  editor_.changed.insert(&editor_.function());
  editor_.function().body = builder_.block(*body);
}

Replacement LoopOptimiser::nestWithoutWrapping(For &nest) {
  const std::optional<ExactNest> exact = assumeNoWrapInNest(nest, editor_);
  if (!exact)
    return std::nullopt;
  Block fast = builder_.block({exact->copy});
  visit(fast);
  editor_.markRare(exact->innermost->body, nest.range);
  return Statements{editor_.comment(noWrapRemark, nest.range),
                    editor_.ifThen(exact->test, fast, {&nest})};
}

Replacement LoopOptimiser::optimiseNest(For &loop) {
  const auto isLoop = [](const Stmt *stmt) { return stmt->kind == StmtKind::For; };
  if (!isWorthTests(loop) || llvm::none_of(loop.body, isLoop))
    return std::nullopt;
  if (Replacement flat = attempt(editor_, [&] { return restructureExpanded(loop); }))
    return flat;
  return attempt(editor_, [&] { return nestWithoutWrapping(loop); });
}

Replacement LoopOptimiser::optimise(Stmt &stmt, Block before, bool &hasLoop) {
  editor_.learnRange(stmt);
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
  if (auto *general = stmt.dynCast<While>())
    return optimiseCounted(*general, before, true);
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
  const bool hasLoop = anyStatementIn(function.body, [](const Stmt &stmt) {
    return stmt.kind == StmtKind::For || stmt.kind == StmtKind::While;
  });
  if (!hasLoop)
    return optimiser.optimiseRecursion();
  optimiser.visit(function.body);
  if (editor.changed.count(&function))
    hoistLengths(editor);
}

} // namespace kc::optimisation
