// Walks one function in the order of execution, with abstract values, and gives its summary. The
// summaries of its callees must be there already.
//
// One walk visits each node once. A loop is entered with what any iteration may start with; where
// that guess proves too narrow, the function is walked again, a fixed number of times at most.
//
// interpreter.cpp   the walks, entry and exit, and the summary
// statements.cpp    statements, variables and frames
// loops.cpp         loops
// expressions.cpp   values
// accesses.cpp      places, and what an access does to its source
// calls.cpp         calls
// externals.cpp     what a function with no body may do
#pragma once

#include "passes/facts/walk/annotations.h"
#include "passes/facts/walk/arithmetic.h"
#include "passes/facts/walk/contracts.h"
#include "passes/facts/walk/permissions.h"
#include "passes/facts/walk/recursion.h"

namespace kc::facts {

class Interpreter : private Walk {
public:
  Interpreter(ProgramFacts &tables, Arena &arena)
      : Walk(tables, arena), arithmetic_(*this), findings_(*this), annotations_(*this),
        fields_(*this), recursiveFootprints_(*this),
        contract_(*this, fields_, [this](const Expr *expr) { return evaluate(expr); }),
        permissions_(*this, findings_) {}

  /// What a call within the function's own component does.
  enum class Recursion : uint8_t { None, BySummary, AsUnknownCode };
  /// Replaces the function's facts.
  void analyse(core::Function &analysed, Recursion recursion);
  /// What a global's constant value says about the counts of pointers.
  std::vector<CountEvidence> evidenceOf(core::Global &global);

private:
  using Expr = core::Expr;
  using Type = core::Type;
  using LocalId = core::LocalId;
  using Site = Findings::Site;

  // interpreter.cpp
  void walk(core::Function &walked);
  void walkOnce();
  void enter();
  void leave(const Value &result, Range range);
  void keepCommonStores(const Value &result);
  llvm::SmallVector<Source *, 4> reachedFrom(const Value &value);
  void handOverResult();
  void summarise();
  void summariseEffects(FunctionFacts &facts);
  void findCallsLeavingFrame(FunctionFacts &facts);

  // statements.cpp
  void run(core::Stmt &stmt);
  void runBlock(core::Block block);
  template <typename Body>
  void inFrame(Range range, Body &&body);
  void runIf(const core::If &stmt);
  void runAllocate(const core::Allocate &stmt);
  void runReallocate(core::Reallocate &stmt);
  void runBlit(const core::Blit &stmt);
  void runFill(const Expr *target, const Expr *value, const Expr *count, Range range);
  Value allocate(const void *site, Origin::Kind kind, const Type &element, Term count, Range range);
  void release(const Value &pointer, Life life, const Site &site);
  void declare(LocalId id, const Value &value);
  void assignLocal(LocalId id, Value value);
  LocalFacts &factsOf(LocalId id);

  // loops.cpp
  /// A local that the loop assigns. With a known step, it is an induction variable.
  struct Carried {
    LocalId local;
    /// No assignment in the loop makes it smaller, or none makes it larger.
    bool rises, falls;
    /// What each iteration adds to it, if that is always the same. For a pointer, in bytes.
    Term step;
    Value before, atHead;
    /// An addition among its steps may wrap.
    bool wraps = false;
  };
  struct Loop {
    llvm::SmallVector<Carried, 2> carried;
    llvm::SmallDenseMap<uint32_t, size_t, 4> indexOfLocal;
    bool breaks = false, continues = false, leavesFunction = false;
    size_t firstFreed = 0;
    /// By accesses that only some iterations make.
    llvm::SmallVector<std::pair<const Source *, Term>, 2> reachedInSomeIteration;
  };
  void runFor(const core::For &stmt);
  void runWhile(const core::While &stmt);
  enum class Nesting : uint8_t { None, InBranch, InLoop };
  void scanLoop(core::Block block, Loop &loop, Nesting nesting);
  void scanAssignment(const core::Assign &assign, Loop &loop, Nesting nesting);
  Term stepOf(const core::Assign &assign);
  bool assumeExact(const core::Assign &assign);
  void checkExact(const core::Assign &assign, Term value);
  void enterLoop(Loop &loop, Term completed);
  void leaveLoop(Loop &loop);
  void forgetCarried(Loop &loop, Term completed);
  void noteCarried(LocalId id, const Value &value);
  void advanceToLastIteration(const Iterations &all, const Loop &loop);
  template <typename Body>
  void runAside(const Value &condition, Body &&body);
  template <typename Change>
  Value withEachPart(Value value, Change change);
  Term lastIteration(const Value &condition, const Atom &iteration);

  // expressions.cpp
  Value evaluate(const Expr *expr);
  Term number(const Expr *expr);
  void evaluateEffects(const Expr *expr);
  /// Never unknown: a value of which nothing is known gets an atom.
  Term integer(const Expr *expr);
  Value operandValue(const Expr *expr) {
    return expr->type->isInteger() ? Value(integer(expr)) : evaluate(expr);
  }
  Value local(const Expr *expr);
  const Value &mentioned(const Expr *expr, const Value &value);
  Value global(const Expr *expr);
  void readMacro(const core::Global &macro);
  Value field(const Expr *expr);
  Value binary(const Expr *expr);
  Term calculation(const Expr *expr);
  Value comparison(const Expr *expr);
  Value shortCircuit(const Expr *expr);
  Value conditional(const Expr *expr);
  Value cast(const Expr *expr);
  Value castPointer(const Expr *expr);
  Value construct(const Expr *expr);
  void noteCheckedArithmetic(const Type &type);
  void readString();

  // accesses.cpp
  bool isInMemory(const Expr *place) const;
  Value address(const Expr *place, bool isAccessed);
  Value addressOf(const Expr *place);
  Value movedBy(const Expr *arithmetic, const Value &pointer, Term index, const Type &element);
  Value slice(const Expr *expr);
  Value read(const Expr *place);
  bool takesAllSources(const Expr *place, const Value &at, const Value &value);
  bool readsBufferField(const Expr *expr) const;
  void runAssign(const core::Assign &stmt);
  Value withField(const Value &record, llvm::ArrayRef<const Expr *> path, const Value &value);
  bool isFollowed(const Expr *place, const Value &at) const;
  Value accessRange(const Expr *operand, const Value &pointer, Term index, Term count, Use use,
                    Range range);
  bool isPlainRepeat(const Value &at, Term size);
  void access(const Value &at, Term size, const Type &element, Use use, Range range);
  void noteReadsOf(const Expr *formula);
  void markUse(Sources sources, Use use, Range range);
  void widenFootprint(const Value &pointer, Span span, Range range);
  void noteReached(const Value &at, Term size);
  void raiseReached(const Source &way, Term end);
  void noteFieldChange(const Expr *place, const Value *at);
  void settleFields();

  // calls.cpp
  Value call(const Expr *expr);
  void markOpenFrames();
  Value callIndirect(const Expr *expr);
  Value callUnknown(llvm::ArrayRef<Value> arguments, const Type &result, Exposure exposure,
                    Range range);
  Value callSummarised(const Expr &call, const FunctionFacts &callee,
                       llvm::ArrayRef<Value> arguments);
  void findReach(const Source &way, const FunctionFacts &callee, Binding &binding, bool isRecursive,
                 Reach &reach);
  void checkWay(const Expr &call, const Source &way, const Value &pointer, const Reach &reach,
                llvm::ArrayRef<Value> arguments, bool isRecursive);
  void checkPromises(const Expr &call, const FunctionFacts &callee, Binding &binding);
  void applyWay(const Expr &call, const Source &way, const Value &pointer, const Reach &reach,
                bool isRecursive);
  void recordCallSite(const Expr &call, const FunctionFacts &callee, const Binding &binding,
                      llvm::ArrayRef<Reach> reaches);
  bool endsBefore(const Value &a, const Reach &ofA, const Value &b, const Reach &ofB);

  // externals.cpp
  void runExternal();
  void punViewedArguments();
  Value runConfined(llvm::ArrayRef<Value> arguments);
  void followHiddenPointers(const FunctionFacts &external, const Binding &binding, Range call);
  Sources readDeeply(const Value &value, const Type &type);

  Arithmetic arithmetic_;
  Findings findings_;
  Annotations annotations_;
  FieldWatcher fields_;
  RecursiveFootprints recursiveFootprints_;
  ContractReader contract_;
  Permissions permissions_;

  // For the whole function.
  Recursion recursion_ = Recursion::None;
  /// What the loops assign to each local that they carry, beyond what it held before.
  llvm::DenseMap<uint32_t, Value> carriedValues_;
  /// The wrapping steps of induction variables that a walk could not show to be exact.
  llvm::DenseSet<const core::Assign *> mayWrap_;

  // For one walk.
  llvm::DenseSet<const core::Assign *> assumedExact_;
  core::Effects effects_;
  bool mayAbort_ = false;
  const core::Function *unknownCode_ = nullptr;
  std::vector<LocalFacts> locals_;
  /// By local: one more than its index in `locals_`, or 0.
  std::vector<uint32_t> localIndex_;
  std::vector<Loop *> loops_;
  std::vector<Source *> frameSources_, freed_;
  /// So many of the first `frameSources_` have Source::livesAtSelfCall.
  size_t markedFrameSources_ = 0;
  Range frameEnd_;
  std::vector<CallSite> calls_;
  /// The call of a callback that may be null. A caller that passes null is not to blame for it.
  const Expr *optionalCall_ = nullptr;
  std::vector<std::pair<const Expr *, Sources>> selfCalls_;

  /// A record whose fields were assigned, and which is judged once the run of assignments is over.
  struct ChangedRecord {
    const Expr *place;
    std::optional<Value> address;
    uint64_t fields;
  };
  llvm::SmallVector<ChangedRecord, 2> changedRecords_;

  /// Over all returns so far.
  size_t exits_ = 0;
  Path exitPath_ = nullptr;
  Value result_;
  llvm::SmallVector<Stored, 4> stored_;
  /// The function's own memory that a result has led to.
  llvm::SmallVector<const Source *, 4> returned_;
  bool returnsInLoop_ = false;
};

/// Stack memory that `body` makes ends with it, at the end of `range`.
template <typename Body>
void Interpreter::inFrame(Range range, Body &&body) {
  const Range end = range.end > range.begin ? Range{range.end - 1, range.end} : range;
  const Range outerEnd = std::exchange(frameEnd_, end);
  const size_t first = frameSources_.size();
  body();
  for (; frameSources_.size() > first; frameSources_.pop_back())
    flow.setLife(*frameSources_.back(), Life::Ended, end);
  markedFrameSources_ = std::min(markedFrameSources_, first);
  frameEnd_ = outerEnd;
}

} // namespace kc::facts
