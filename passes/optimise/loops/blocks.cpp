#include "passes/optimise/loops/blocks.h"

#include "passes/optimise/analysis/separation.h"
#include "passes/optimise/loops/indices.h"
#include "passes/optimise/loops/workers.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::optimisation {

using namespace core;

namespace {

/// Two of the vectors that every target has, or one of AVX2's.
constexpr unsigned blockBytes = 32;
constexpr unsigned vectorBytes = 16;
constexpr AnalysisLimit mostTests{6};
constexpr AnalysisLimit mostInPlaceVersions{2};

/// Two streams that may overlap.
struct AliasPair {
  size_t written;
  size_t other;
  /// They may well be one buffer, and would then work in step.
  bool mayCoincide = false;
  bool equalOrApart = false;
};

class BlockSplitter {
public:
  BlockSplitter(const For &loop, const LoopSummary &summary, Editor &editor)
      : editor_(editor), builder_(editor.builder), range_(loop.range), summary_(summary),
        shape_(vectorShapeOf(loop, summary, editor)), iterations_(constantTripCount(loop)) {}

  bool findAliases();
  bool needsHelp() const {
    return needsWorker_ || !iterations_ || *iterations_ % (vectorBytes / shape_->narrowest) != 0;
  }
  bool isAllowed(BlockOptions options) const;
  Statements split(For &loop, bool isEntered);

private:
  Region regionOf(size_t stream, const Linear &end) const {
    return Region::of(shape_->streams[stream].window, summary_.from, end);
  }
  bool suitsWorkInPlace(const Stream &target, const Stream &source) const;
  bool addPair(size_t a, size_t b);
  Expr *wholeIterations(const For &loop, const Type *type);
  For *countingFromZero(const For &loop);
  void startAfter(Expr *done, For &loop);
  Expr *testsBut(std::optional<size_t> stream, const Linear &end);
  Stmt *chooseWorker(const For &loop, const Expr *whole, Stmt *onOverlap);

  Editor &editor_;
  Builder &builder_;
  Range range_;
  const LoopSummary &summary_;
  std::optional<VectorShape> shape_;
  std::optional<uint64_t> iterations_;
  llvm::SmallVector<AliasPair, 4> aliases_;
  bool needsWorker_ = false;
};

/// A loop that updates its target is in place already, and a stencil cannot be.
bool BlockSplitter::suitsWorkInPlace(const Stream &target, const Stream &source) const {
  const auto isStore = [&](size_t access) { return summary_.accesses[access].isWrite; };
  const auto isNextTo = [&](const Stream &any) {
    return &any != &source && areNeighbours(source, any);
  };
  return llvm::all_of(target.accesses, isStore) && llvm::none_of(shape_->streams, isNextTo);
}

bool BlockSplitter::addPair(size_t a, size_t b) {
  if (!shape_->streams[a].window.isWrite)
    std::swap(a, b);
  const Stream &first = shape_->streams[a];
  const Stream &second = shape_->streams[b];
  const Region regionA = regionOf(a, *summary_.to);
  const Region regionB = regionOf(b, *summary_.to);
  const Separation found = separation(regionA, regionB, editor_);
  // clang passes a value that two streams read from iteration to iteration, and then cannot
  // vectorise. It does not when each has a pointer of its own.
  const bool neighbours = areNeighbours(first, second);
  needsWorker_ |= found != Separation::Evident || (neighbours && !regionA.isWritten);
  if (found <= Separation::Proved)
    return true;
  if (found == Separation::Unknown || neighbours)
    return false;
  const Expr *baseA = regionA.start.base;
  const Expr *baseB = regionB.start.base;
  const bool areInStep = !regionB.isWritten && first.stride() == second.stride() &&
                         baseA->type->element == baseB->type->element && !sameExpr(baseA, baseB);
  const bool equalOrApart = areInStep && areEqualOrApart(regionA, regionB, editor_);
  aliases_.push_back(
      {a, b, equalOrApart || (areInStep && suitsWorkInPlace(first, second)), equalOrApart});
  return true;
}

bool BlockSplitter::findAliases() {
  if (!shape_)
    return false;
  for (size_t b = 0; b < shape_->streams.size(); ++b)
    for (size_t a = 0; a < b; ++a)
      if (!addPair(a, b))
        return false;
  std::stable_partition(aliases_.begin(), aliases_.end(), std::mem_fn(&AliasPair::equalOrApart));
  return aliases_.size() <= mostTests;
}

bool BlockSplitter::isAllowed(BlockOptions options) const {
  if (iterations_ && *iterations_ < vectorBytes / shape_->narrowest)
    return false;
  const bool mayTest =
      options.mayTest || llvm::all_of(aliases_, std::mem_fn(&AliasPair::equalOrApart));
  return !needsWorker_ || (options.mayUseWorkers && mayTest && summary_.carried.size() <= 1);
}

Expr *BlockSplitter::wholeIterations(const For &loop, const Type *type) {
  if (iterations_)
    return builder_.integer(type, *iterations_ - *iterations_ % (vectorBytes / shape_->narrowest),
                            range_);
  Expr *block = builder_.integer(type, blockBytes / shape_->narrowest, range_);
  Expr *iterations = builder_.cast(editor_.tripCountOf(loop), type, range_);
  return builder_.binary(Operator::Multiply,
                         builder_.binary(Operator::Divide, iterations, block, range_),
                         builder_.clone(block), range_);
}

/// A copy whose end is still to be set. Only from zero does gcc see that the iterations are a
/// multiple of the block.
For *BlockSplitter::countingFromZero(const For &loop) {
  For &blocks = *editor_.copyLoop(loop);
  blocks.unroll = vectorUnroll;
  if (!loop.from->isInteger(0)) {
    const Type *type = loop.from->type;
    const LocalId iteration = editor_.addLocal("iteration", type, range_);
    Expr *index =
        builder_.binary(Operator::Add, blocks.from, editor_.use(iteration, range_), range_);
    editor_.prepend(builder_.stmt(Declare{range_, blocks.index, index}), blocks.body);
    blocks.index = iteration;
    blocks.from = builder_.integer(type, 0, range_);
  }
  widenIndices(blocks, editor_);
  return &blocks;
}

void BlockSplitter::startAfter(Expr *done, For &loop) {
  if (done->type != loop.from->type)
    widenCounter(loop, editor_);
  if (loop.from->isInteger(0))
    loop.from = done;
  else if (done->kind == ExprKind::Integer && loop.from->kind == ExprKind::Integer)
    loop.from = builder_.integer(done->type, loop.from->bits() + done->bits(), range_);
  else
    loop.from = builder_.binary(Operator::Add, loop.from, done, range_);
}

/// The tests that remain once `stream` is known to coincide with another, whose tests cover it.
Expr *BlockSplitter::testsBut(std::optional<size_t> stream, const Linear &end) {
  Expr *tests = nullptr;
  // By the stream that is written. One test covers neighbours, as in a stencil.
  llvm::SmallVector<std::pair<size_t, Region>, 4> ranges;
  for (const AliasPair &alias : aliases_) {
    if (alias.other == stream)
      continue;
    const Region other = regionOf(alias.other, end);
    const auto absorbs = [&](std::pair<size_t, Region> &known) {
      return known.first == alias.written && known.second.absorb(other);
    };
    if (alias.equalOrApart) {
      Expr *written = builder_.clone(regionOf(alias.written, end).start.base);
      tests = editor_.both(tests, builder_.binary(Operator::NotEqual, written,
                                                  builder_.clone(other.start.base), range_));
    } else if (llvm::none_of(ranges, absorbs)) {
      ranges.emplace_back(alias.written, other);
    }
  }
  for (const auto &[written, other] : ranges)
    tests = editor_.both(tests, buildOverlapTest(regionOf(written, end), other, editor_, range_));
  return tests;
}

Stmt *BlockSplitter::chooseWorker(const For &loop, const Expr *whole, Stmt *onOverlap) {
  const Linear end = summary_.from->plus(Linear::ofValue(whole));
  const auto call = [&](std::optional<std::pair<size_t, size_t>> inPlace) {
    return builder_.block({callNewWorker({loop, whole, inPlace, vectorUnroll}, editor_)});
  };
  const auto inPlace = [&](const AliasPair &alias) { return call({{alias.other, alias.written}}); };
  if (aliases_.empty())
    return call(std::nullopt).front();

  llvm::SmallVector<Branch, 3> branches{{testsBut(std::nullopt, end), call(std::nullopt)}};
  if (!onOverlap)
    return builder_.stmt(If{range_, builder_.arena.copy(branches), inPlace(aliases_.front())});
  for (const AliasPair &alias : aliases_) {
    // Without a contract to go by, one guess is enough.
    if (!alias.mayCoincide ||
        branches.size() > (alias.equalOrApart ? size_t{mostInPlaceVersions} : 1))
      continue;
    Expr *coincide =
        builder_.binary(Operator::Equal, regionOf(alias.written, end).buildStart(builder_, range_),
                        regionOf(alias.other, end).buildStart(builder_, range_), range_);
    branches.push_back({editor_.both(coincide, testsBut(alias.other, end)), inPlace(alias)});
  }
  return builder_.stmt(If{range_, builder_.arena.copy(branches), builder_.block({onOverlap})});
}

Statements BlockSplitter::split(For &loop, bool isEntered) {
  const bool mayOverlap =
      aliases_.size() > 1 || (aliases_.size() == 1 && !aliases_[0].equalOrApart);
  Statements out{editor_.comment(mayOverlap ? "Whole blocks can be vectorised, unless the buffers "
                                              "overlap."
                                            : "Whole blocks can be vectorised.",
                                 range_)};
  For *inlined = needsWorker_ ? nullptr : countingFromZero(loop);
  // The length has the type of the counter that it bounds, so that gcc has no cast to move.
  const Type *type = inlined ? inlined->from->type : loop.from->type;
  if (!inlined && !iterations_ && fitsIn(*type, *editor_.sizeType()))
    type = editor_.sizeType();
  const auto zero = [&] { return builder_.integer(type, 0, range_); };
  const auto declare = [&](llvm::StringRef name, const Expr *value) {
    const LocalId local = editor_.addLocal(name, type, range_);
    out.push_back(builder_.stmt(Declare{range_, local, builder_.clone(value)}));
    return editor_.use(local, range_);
  };

  Expr *whole =
      iterations_ ? wholeIterations(loop, type) : declare("whole", wholeIterations(loop, type));
  const bool hasRest = !iterations_ || !whole->isInteger(*iterations_);
  Expr *done = builder_.clone(whole);
  Stmt *onOverlap = mayOverlap ? &loop : nullptr;
  if (mayOverlap && hasRest) {
    done = declare("done", whole);
    editor_.function()[done->local].isMutable = true;
    onOverlap = builder_.stmt(Assign{range_, builder_.clone(done), zero()});
  }

  if (inlined)
    inlined->to = whole;
  Stmt *blocks = inlined ? inlined : chooseWorker(loop, whole, onOverlap);
  // With no iteration to make, the pointers may be null, and C allows no arithmetic on that.
  if (!inlined && !iterations_)
    blocks = editor_.ifThen(builder_.binary(Operator::Greater, whole, zero(), range_), {blocks});
  out.push_back(blocks);

  Expr *guard =
      isEntered || iterations_ || loop.from->isInteger(0) ? nullptr : editor_.isEntered(loop);
  if (hasRest) {
    startAfter(done, loop);
    out.push_back(&loop);
  }
  return guard ? Statements{editor_.ifThen(guard, out)} : out;
}

} // namespace

std::optional<Statements> splitIntoBlocks(For &loop, const LoopSummary &summary,
                                          BlockOptions options, Editor &editor) {
  BlockSplitter splitter(loop, summary, editor);
  if (!splitter.findAliases() || !splitter.needsHelp() || !splitter.isAllowed(options))
    return std::nullopt;
  return splitter.split(loop, options.isEntered);
}

bool isVectorisedAsItIs(const For &loop, const LoopSummary &summary, Editor &editor) {
  BlockSplitter splitter(loop, summary, editor);
  return splitter.findAliases() && !splitter.needsHelp();
}

} // namespace kc::optimisation
