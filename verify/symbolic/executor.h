// Runs one function on unknown inputs that meet its precondition, and proves each obligation as it
// comes to it. Branches are joined again, a loop is one arbitrary iteration, and a call is its
// contract. An obligation is assumed once it has been tried, so a fault is reported only where it
// starts.
#pragma once

#include "verify/solver/prover.h"
#include "verify/state/addresses.h"
#include "verify/state/initialisation.h"
#include "verify/state/unions.h"
#include "verify/symbolic/counterexample.h"
#include "verify/symbolic/report.h"
#include "verify/symbolic/run_state.h"

#include <set>

namespace kc::verify {

class Executor {
public:
  Executor(const core::Function &function, const Job &job, Report &report,
           SummaryRun *summary = nullptr);
  void run();

private:
  using Expr = core::Expr;
  using Type = core::Type;
  using Writes = std::vector<Initialisation::Write>;

  struct Counter;
  struct Description;
  struct Loop;
  struct Prefix;
  struct Recursion;
  /// An integer or a pointer in a variable.
  struct Part {
    const Type *type;
    Value value;
  };
  struct SpecShape {
    /// For each leaf of the parameters, what the recursive calls do to it.
    std::vector<Trend> trends;
    TermList parameters;
    std::vector<bool> isBlock;
    /// The leaves that its value can depend on.
    std::vector<size_t> arguments;
    /// Of `parameters`: falls at each recursive call, for as long as it is not negative.
    Term measure = nullptr;
    /// A Boolean that calls itself under no negation, and so has a least solution.
    bool isMonotone = false;
    /// For Definition::step.
    const Unknown *anyFunction = nullptr;
    Term tag = nullptr;
  };
  using Conjuncts = llvm::function_ref<void(const Expr &conjunct, Term guard)>;

  // function.cpp
  void enter();
  void assumeChangeable();
  void checkStartOfMain();
  void assumeWholeElements();
  void assumeApartFromTables();
  void narrowToStatedExtents();
  void warnIfContradictory();
  void finish(Value result);
  Frame frameFor(const core::Function &function, llvm::ArrayRef<Value> arguments);
  Moment now() const { return {memory_, blocks_.mark()}; }
  void spend();

  // obligations.cpp
  void check(Range site, Claims claims);
  bool tryToProve(Range site, llvm::ArrayRef<Claim> claims);
  bool establishes(Term claim);
  void claimAccess(Claims &claims, const Region &pointer, const Region &wanted, Term isNeeded,
                   const std::string &subject, Range clause = {});
  void claimFreeable(Claims &claims, const Region &pointer, const std::string &subject,
                     Range clause = {});
  void claimWritable(Claims &claims, const Footprint &written, const std::string &subject);
  Term mayBeNull(Term block);
  Term covers(const Footprint &allowed, const Blocks::Mark &since, const Region &region);

  // failures.cpp
  TermList plainInputs(const Claim &claim);
  void reportFailure(Range site, const Claim &claim, Verdict verdict);
  std::optional<eval::Outcome> replay(Model &model);
  std::optional<Model> refuteWithInputsFrom(const Claim &claim, int least);
  void explain(Diagnostic &diagnostic, const Claim &claim, Model model);
  void record(Range range, std::string text, decltype(Step::values) values = {});
  Range visibleSite(Range site) const;
  std::string quote(Range range, std::string_view otherwise) const;

  // expressions.cpp
  Value evaluate(const Expr &expr);
  Term scalar(const Expr &expr) { return evaluate(expr)[0]; }
  Value single(Term leaf) { return shapes_.keep(llvm::ArrayRef<Term>(leaf)); }
  Value literal(const Expr &expr);
  Value zeroOf(const Type &type);
  Value construct(const Expr &expr);
  Value array(const Expr &expr);
  Value conditional(Term condition, llvm::function_ref<Value()> then,
                    llvm::function_ref<Value()> otherwise);
  Value choose(Term condition, Value then, Value otherwise);
  Term logical(const Expr &expr);
  Term comparison(const Expr &expr);

  // pointers.cpp
  Value cast(const Expr &expr);
  Region reinterpret(const Expr &cast, Region pointer);
  Term comparePointers(const Expr &expr, const Region &a, const Region &b);
  Term samePointer(const Region &a, const Region &b);
  Term keepsExtent(const Expr &side, const Region &value, const Region &other);
  bool isAsOnEntry(const Expr &pointer, const Region &value);
  Term reachesAsFar(const Expr &side, Term end, Term otherEnd);

  // operators.cpp
  Term unary(const Expr &expr);
  Term binary(const Expr &expr);
  Term divide(const Expr &expr, Term a, Term b);
  Term unspecified(const Expr &expr, Term a, Term b);
  Term shift(const Expr &expr, Term value, Term count);
  Term compareScalars(Operator op, const Type &type, Term a, Term b);
  Term convert(const Expr &expr, Term value);
  Term fitted(const Expr &expr, Term exact, Claims claims = {});
  Term wrapped(Term value, Scalar type);

  // places.cpp
  Place place(const Expr &expr);
  void selectCase(Place &part, const Type &type, const Expr &field);
  void checkSpecified(const Place &place);
  Place placeOfLocal(const Expr &expr);
  Place placeOfGlobal(const core::Global &global);
  Term blockOf(const core::Global &global);
  Value initialValue(const core::Global &global);
  void setInitialValues();
  Value load(const Place &place);
  void store(const Place &place, Value value, Range site);
  std::optional<Footprint> changedFields(const Place &place, Value value);
  Claims accessClaims(const Place &place);
  void checkAccess(const Place &place);
  Region clamped(Region made, const Region &from);
  Region addressOf(const Expr &expr);
  Region slice(const Expr &expr);
  Term difference(const Expr &expr);
  Region pointer(const Expr &expr) { return Region::of(evaluate(expr)); }
  Region elements(const Region &pointer, const Type &element, Term first, Term count);
  TermList blocksIn(Value value, const Type &type);
  void escape(Value value, const Type &type);

  // buffers.cpp
  Region allocate(core::Storage storage, const Type &element, Term count,
                  std::vector<Value> values);
  void allocate(const core::Allocate &stmt);
  Term allocationSucceeds(Range site);
  void reallocate(const core::Reallocate &stmt);
  void free(const core::Free &stmt);
  void blit(const core::Blit &stmt);
  void fill(const Expr &target, const Expr *value, const Expr &count, Range site);
  Claim nonNegative(const Expr &count, Term value);
  void checkWrite(Range site, Claims claims, const Footprint &written, const std::string &subject);
  void forget(const Footprint &footprint, bool overwritesRecords);
  void forgetMutableFields(const Region &record, const Type &type);
  void noteAllocation();
  void reserveBlocks(bool mayBeUnset);

  // cast_memory.cpp
  void noteCast(const Region &region, const Type &from, const Type &to, bool isWritable);
  void keepCastsOfTrial(const Loop &loop, size_t first);
  void checkReinterpretedBytes(Range site, const Region &region, const Type &element,
                               const std::string &subject);
  void checkElements(Range site, const TypedRegion &view, bool onlyWhereSet = true);
  void addViews(std::vector<TypedRegion> &views, TypedRegion view, const core::Function *user);
  void checkViews(Range site, llvm::ArrayRef<TypedRegion> views, bool hasUnnamedExtents);
  void checkCastInputs(const core::Function &callee, const Interface &interface, Range site);
  void checkCastOutputs(const NamedPointers &onExit);

  // unset_memory.cpp
  bool proveSet(Range site, Term claim, const std::string &subject);
  void checkSet(Range site, const Region &region, const std::string &subject);
  void checkReachableSet(Range site, llvm::ArrayRef<Term> blocks, const std::string &subject);
  Term areNewBlocksSet(const Blocks::Mark &since);
  void setPaddingAfter(const Region &record, const Type &type, uint32_t field);
  TermList inductionVariables(const Loop &loop);
  Initialisation::Write filledAt(const Loop &loop, const Initialisation::Write &filled,
                                 llvm::ArrayRef<Term> values);
  void findFilledRanges(Loop &loop, llvm::ArrayRef<Term> onEntry,
                        const Initialisation::Mark &atHead);
  void assumeFilledRanges(const Loop &loop);
  std::vector<Part> partsOf(uint32_t local);
  Region regionOf(const Prefix &prefix);
  void suggestSetPrefixes(Loop &loop);
  size_t dropUnsetPrefixes(Loop &loop);

  // external_outputs.cpp
  Writes describedMemory(const Interface &interface);
  Writes describedBy(const Expr &formula);
  Writes describedByEither(Term isFirst, const Writes &first, Term isSecond, const Writes &second);
  Writes describedByAll(const Expr &forall);
  Writes describedByAtom(const Expr &atom);
  std::optional<Writes> loadsOf(llvm::function_ref<void()> evaluation);
  void noteDescribed(const Region &region);
  std::vector<Region> outputsOf(const Interface &interface, const NamedPointer &named,
                                const Writes &described);
  void setExternalOutputs(const Interface &interface, const NamedPointers &onExit);

  // summaries.cpp
  CallSummary summaryOf(const core::Function &callee, const UnsetInputs &unsetInputs);
  Region reachOf(const NamedPointer &named);
  std::vector<Region> possibleParts(const NamedPointer &named, bool withResult);
  UnsetInputs handOver(const core::Function &callee, const Interface &interface, Range site);
  Writes possibleOutputs(const Interface &interface, const NamedPointers &onExit,
                         const UnsetInputs &unsetInputs);
  void setOutputs(const Interface &interface, const NamedPointers &onExit,
                  const UnsetInputs &unsetInputs, const CallSummary &summary);
  void unsetInputs();
  void summariseReturn(const NamedPointers &onExit);

  // statements.cpp
  void execute(core::Block block);
  void execute(const core::Stmt &stmt);
  void declare(core::LocalId local, Value value);
  void executeIf(const core::If &stmt);
  void executeReturn(const core::Return &stmt);
  void inScope(llvm::function_ref<void()> body);
  void abandonPath() { path_.assume(terms_.boolean(false)); }
  void fork(Term condition, llvm::function_ref<void()> taken, bool savesLocals);
  void arrive(Junction &junction, Value value = {});
  void join(Junction &junction);

  // loops.cpp
  void executeLoop(const core::Stmt &stmt);
  void unroll(Loop &loop, unsigned iterations);
  void cutOff(const Loop &loop);
  void setIndex(Loop &loop, Term index);
  void permitListedWrites(Loop &loop);
  void checkInvariants(const Loop &loop, std::string_view when);
  void proveByInvariants(Loop &loop);
  void enterArbitraryIteration(Loop &loop);
  void testCondition(Loop &loop, Junction &done);
  void runIteration(Loop &loop, Junction &done);

  // loop_effects.cpp
  bool isInvariant(const Loop &loop, Term term) const;
  void giveUpFootprint(Loop &loop, const Region &written);
  void findChanges(Loop &loop);
  bool runTrial(Loop &loop);
  void findChangedLocals(Loop &loop, const std::vector<Slot> &atHead);
  void findEndings(Loop &loop, const Blocks::Mark &atHead);
  void forgetChanges(Loop &loop);
  void observeWrite(Loop &loop, const Footprint &written);
  std::vector<Region> generalisations(const Loop &loop, const Footprint::Part &part);

  // counters.cpp
  void listCounters(Loop &loop);
  Term valueOf(const Counter &counter);
  Interval stepOf(Term before, Term after, unsigned depth = 0);
  void assumeCounters(const Loop &loop);

  // calls.cpp
  Value call(const core::Function &callee, llvm::ArrayRef<Value> arguments, Range site);
  Value callIndirect(const Expr &expr);
  Value callUnknown(const Expr &expr, llvm::ArrayRef<Value> arguments);
  Value runBody(const core::Function &callee, llvm::ArrayRef<Value> arguments, Range site);
  Value callByContract(const core::Function &callee, llvm::ArrayRef<Value> arguments, Range site);
  Term asInteger(Term leaf);
  void keepResultWritable(const core::Function &callee, llvm::ArrayRef<Value> arguments,
                          Value result);
  BlockSet applyEffects(const core::Function &callee, const Interface &interface, bool leavesUnset);
  void checkRecursion(const core::Function &callee, const Interface &interface, Range site);
  void checkDescent(const core::Clause &clause, Term before, Term after, std::string_view when);
  std::optional<Value> pureResult(const core::Function &callee, llvm::ArrayRef<Value> arguments);

  // contracts.cpp
  Interface interfaceOf();
  NamedPointer &name(const Expr &path, NamedPointers &pointers);
  void addExtents(const core::PointerClaims &claims, NamedPointers &pointers);
  void addGlobal(Footprint &footprint, const core::Global &global);
  void addEffectsOfCallbacks(Interface &interface);
  void inferFootprint(Interface &interface, llvm::ArrayRef<Write> writes);
  Claims preconditions(const Interface &interface);
  void claimSeparate(Claims &claims, const Interface &interface,
                     const core::Separation &separation);
  void checkClauses(llvm::ArrayRef<core::Clause> clauses, DiagnosticKind kind,
                    std::string_view when);
  void assumeClauses(llvm::ArrayRef<core::Clause> clauses, const CallSummary &summary = {});
  void forEachConjunct(const Expr &formula, Term guard, Conjuncts visit);
  Term guarded(const Expr &conjunct, Term guard);

  // formulas.cpp
  Reading asFormula() const;
  Value evaluateAt(int polarity, const Expr &expr);
  Value formula(const Expr &expr);
  Value old(const Expr &expr);
  void bind(const Expr &expr);
  Term quantifier(const Expr &expr);
  std::optional<Number> outerConstants() const;
  bool holdsVaryingArray(Value value, const Type &type);
  Blocks::Mark lifetimes() const;
  Term realEnd(Term block, Term end);
  Term valid(const Expr &expr);
  Term bytesOf(const Expr &valid);
  Term disjoint(const Expr &expr);
  Term apart(const Location &a, const Location &b);
  Term fresh(const Expr &expr);
  Term unreliable(Term predicate, llvm::ArrayRef<Term> subjects);
  Location location(const Expr &expr);
  Location locationOf(const NamedPointer &named, const Region &value);

  // specs.cpp
  Frame frameForSpec(const Expr &call);
  Value callSpec(const Expr &expr);
  Value evaluateSpec(Frame &&frame);
  Term evaluateSpec(const core::Function &spec, llvm::ArrayRef<Term> leaves, Recursion &recursion);
  Term applyRecursive(const core::Function &spec, llvm::ArrayRef<Term> leaves);
  Term anyResult(const core::Function &spec, llvm::ArrayRef<Term> leaves);
  const SpecShape &shapeOf(const core::Function &spec);
  const Memory *memoryUnder(const core::Function &spec, llvm::ArrayRef<Term> leaves);
  void define(Unknown &function, const core::Function &spec, llvm::ArrayRef<Term> parameters);
  TermList argumentsOf(const core::Function &spec, llvm::ArrayRef<Term> leaves);
  void noteRead(const Memory *memory);

  const core::Function &function_;
  const Job &job_;
  const Plan &plan_;
  Report &report_;
  /// Set where the run finds a summary, in place of a proof.
  SummaryRun *summary_;

  Terms terms_;
  Path path_{terms_};
  Shapes shapes_;
  Blocks blocks_{terms_};
  Memories memories_{terms_, path_, shapes_, blocks_, plan_};
  Initialisation initialisation_{terms_, path_};
  Addresses addresses_{terms_, path_, blocks_};
  Unions unions_{terms_, shapes_, blocks_, memories_, plan_};
  Target target_{terms_, shapes_, report_.target};
  Prover prover_;

  // The state of the run.
  Frame *frame_ = nullptr;
  const Memory *memory_ = memories_.initial();
  Reading reading_;
  std::vector<Term> stackBlocks_;
  std::vector<Permission> permissions_;
  /// The calls whose bodies are being run, outermost first.
  std::vector<std::pair<const core::Function *, Range>> calls_;
  std::vector<Step> steps_;
  /// The loop whose changes are being found by a trial iteration, in which nothing is proved.
  Loop *trial_ = nullptr;
  /// The statement that is being run, in the function that is being proved.
  Range statement_;
  /// An invariant or a contract has stood in for code, so a model may not be a real run.
  bool hasForgotten_ = false;

  // The function that is being proved.
  Inputs inputs_;
  Moment entry_;
  Interface interface_;
  std::set<std::pair<uint32_t, uint32_t>> failedSites_;
  /// Each takes the solver's whole allowance, and is then assumed, which makes the next harder.
  static constexpr unsigned mostUnknowns = 3;
  unsigned unknowns_ = 0;

  /// Blocks that some formula compares with null.
  llvm::DenseSet<Term> nullable_;
  /// Set while the loads of a part of an external's `ensures` are collected.
  Description *description_ = nullptr;
  /// The pointer of the latest `wipe`. A cast there reads nothing, and zero is a value of any type.
  const Expr *wiped_ = nullptr;
  /// The sides of assumed equations that `reachesAsFar` has given an extent.
  llvm::DenseSet<const Expr *> sidesGivenExtents_;
  /// Regions that the function has allocated, or that some assumed formula says are valid.
  std::vector<Region> validRegions_;
  llvm::DenseMap<const void *, Term> staticBlocks_;
  llvm::DenseMap<Symbol, Term> strings_;
  std::map<std::pair<Operator, Scalar>, const Unknown *> unspecifiedResults_;

  // Specs and pure functions.
  using FunctionKey =
      std::tuple<const core::Function *, const Memory *, uint32_t, uint32_t, TermList>;
  std::map<FunctionKey, const Unknown *> functions_;
  std::map<const core::Function *, SpecShape> specShapes_;
  Recursion *recursion_ = nullptr;
  /// While a spec's reads are being found: the youngest memory that one of them depends on.
  const Memory **youngestRead_ = nullptr;
};

} // namespace kc::verify
