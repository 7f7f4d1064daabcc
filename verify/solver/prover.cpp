// The solver is asked a weaker question with no quantifiers. No model means a proof. A model is
// checked against the real question, and if it fails, the lemmas that it violates are added.
#include "verify/solver/prover.h"

#include "verify/solver/lemmas.h"
#include "verify/solver/outline.h"

#include <algorithm>
#include <array>

namespace kc::verify {
namespace {

constexpr unsigned mostRounds = 48;
/// A long computation is first tried with only so many of its last operations.
constexpr std::array<unsigned, 2> outlineDepths = {2, 5};
/// A question that is no obligation gets this share of the resource limit.
constexpr unsigned sideQuestionsPerLimit = 20;
/// Most proofs end within these rounds, which do not spend time on small values.
constexpr unsigned hopefulRounds = 3;
/// Rounds in which linear arithmetic may get an operation wrong, before it is given up.
constexpr unsigned toleratedBitMistakes = 1;
constexpr unsigned toleratedProductMistakes = 16;
constexpr unsigned mostShrinkingChecks = 48;
constexpr size_t mostLemmas = 12'000;
/// The magnitudes that a value is held to, in turn, until there is a model.
constexpr std::array<int, 5> smallLimits = {1, 4, 20, 300, 70'000};

class Search {
public:
  Search(Terms &terms, SolverContext &context, Watchdog::Alarm &alarm, unsigned resourceLimit,
         Term question, llvm::ArrayRef<Term> preferences)
      : terms_(terms), context_(context), alarm_(alarm), resourceLimit_(resourceLimit),
        question_(question), preferences_(preferences.begin(), preferences.end()), lemmas_(terms) {
    lemmas_.start(question);
    use(Encoding::Linear);
  }

  Verdict run(Prover::Want want) {
    const bool wantsModel = want == Prover::Want::Counterexample;
    const unsigned rounds = wantsModel ? mostRounds : 2 * hopefulRounds;
    for (unsigned round = 0; round < rounds && lemmas_.formulas().size() < mostLemmas; ++round) {
      const Answer answer = check();
      if (answer == Answer::Unsatisfiable)
        return {Verdict::Kind::Proved};
      if (answer == Answer::Unknown) {
        if (alarm_.hasRung())
          return {Verdict::Kind::TimedOut};
        if (wantsModel && (switchTo(Encoding::BitVectors) || switchTo(Encoding::Nonlinear)))
          continue;
        return {Verdict::Kind::TooHard};
      }
      if (isOverBudget())
        return {Verdict::Kind::TooHard};
      if (round < hopefulRounds || !wantsModel) {
        Model model(solver_);
        if (lemmas_.refineSymbolically(*solver_, model))
          continue;
        if (!wantsModel)
          break;
      }
      lemmas_.mention(preferences_);
      if (sentRanges_ < lemmas_.uninterpreted().size() && check() != Answer::Satisfiable)
        continue;
      shrink();
      Model model(solver_);
      if (model.holds(question_))
        return {Verdict::Kind::Refuted, std::move(model)};
      if (!refine(model))
        break;
    }
    return {Verdict::Kind::Inconclusive};
  }

private:
  void use(Encoding encoding) {
    encoding_ = encoding;
    solver_ = std::make_shared<Solver>(context_, encoding, resourceLimit_);
    sentFormulas_ = sentRanges_ = 0;
  }

  /// Each encoding gets one try.
  bool switchTo(Encoding encoding) {
    const bool isUseful = encoding == Encoding::BitVectors
                              ? lemmas_.isBounded() && lemmas_.wantsBitVectors()
                              : lemmas_.multiplies();
    if (!isUseful || llvm::is_contained(tried_, encoding))
      return false;
    tried_.push_back(encoding);
    use(encoding);
    return true;
  }

  /// The limit holds for each check by itself, so many rounds need a limit too.
  bool isOverBudget() {
    if (++checks_ < hopefulRounds)
      return false;
    const uint64_t work = context_.work();
    if (!firstWork_)
      firstWork_ = work;
    return work - *firstWork_ > uint64_t{2} * resourceLimit_;
  }

  Answer check() {
    if (encoding_ == Encoding::BitVectors && !lemmas_.isBounded())
      use(Encoding::Linear);
    const bool isExact = encoding_ == Encoding::BitVectors;
    for (const Lemmas::Formula &formula : lemmas_.formulas().drop_front(sentFormulas_))
      if (!formula.isLaw || !isExact)
        solver_->add(formula.term);
    for (const Term term : lemmas_.uninterpreted().drop_front(sentRanges_))
      if (term->op == Op::Apply || !isExact)
        solver_->restrictToRange(term);
    sentFormulas_ = lemmas_.formulas().size();
    sentRanges_ = lemmas_.uninterpreted().size();
    return solver_->check({}, alarm_);
  }

  bool refine(Model &model) {
    bool added = lemmas_.refineSymbolically(*solver_, model);
    added |= lemmas_.refineConcretely(*solver_, model);
    if (encoding_ == Encoding::BitVectors)
      return added;
    // A few true results often give a real counterexample, but seldom a proof.
    const Lemmas::Mistakes mistakes = lemmas_.refineOperations(*solver_);
    if (mistakes.inBits && ++bitMistakes_ > toleratedBitMistakes)
      switchTo(Encoding::BitVectors);
    else if (mistakes.inProducts && ++productMistakes_ > toleratedProductMistakes)
      switchTo(Encoding::Nonlinear);
    return added || mistakes.inBits || mistakes.inProducts;
  }

  /// Asks for every value to be small, and relaxes those that the solver says cannot be. The last
  /// model stands if that does not lead to a better one.
  void shrink() {
    for (unsigned checks = 0; checks < mostShrinkingChecks; ++checks) {
      llvm::DenseMap<Term, Term> subjects;
      TermList wishes = preferences_;
      for (const Term term : lemmas_.uninterpreted()) {
        const unsigned level = levels_.lookup(term);
        if (!term->unknown || term->unknown->role != Unknown::Role::Data ||
            level == smallLimits.size())
          continue;
        const Term wish = terms_.within(term, {-smallLimits[level], smallLimits[level]});
        if (!wish->isTrue() && subjects.try_emplace(wish, term).second)
          wishes.push_back(wish);
      }
      if (wishes.empty() || solver_->check(wishes, alarm_) != Answer::Unsatisfiable)
        return;
      const TermList conflict = solver_->conflict();
      if (conflict.empty())
        return;
      const auto *preference = llvm::find_if(
          conflict, [&](Term wish) { return llvm::is_contained(preferences_, wish); });
      if (preference != conflict.end()) {
        preferences_.erase(llvm::find(preferences_, *preference));
        continue;
      }
      unsigned lowest = smallLimits.size();
      for (const Term wish : conflict)
        lowest = std::min(lowest, levels_.lookup(subjects[wish]));
      relax(conflict, subjects, lowest);
    }
  }

  /// Raises the limit of one value of a short conflict, and of all in a long one.
  void relax(const TermList &conflict, const llvm::DenseMap<Term, Term> &subjects,
             unsigned lowest) {
    constexpr size_t shortConflict = 4;
    for (const Term wish : llvm::reverse(conflict)) {
      unsigned &level = levels_[subjects.lookup(wish)];
      if (level != lowest)
        continue;
      ++level;
      if (conflict.size() <= shortConflict)
        return;
    }
  }

  Terms &terms_;
  SolverContext &context_;
  Watchdog::Alarm &alarm_;
  unsigned resourceLimit_;
  Term question_;
  TermList preferences_;
  Lemmas lemmas_;
  Encoding encoding_ = Encoding::Linear;
  std::shared_ptr<Solver> solver_;
  size_t sentFormulas_ = 0, sentRanges_ = 0;
  unsigned checks_ = 0, bitMistakes_ = 0, productMistakes_ = 0;
  std::optional<uint64_t> firstWork_;
  llvm::SmallVector<Encoding, 2> tried_;
  /// For each value, its index in smallLimits.
  llvm::DenseMap<Term, unsigned> levels_;
};

} // namespace

Verdict Prover::prove(llvm::ArrayRef<Term> facts, Term claim, Want want,
                      llvm::ArrayRef<Term> preferences) {
  const Term question = terms_.all({terms_.all(facts), terms_.negation(claim)});
  if (question->isFalse())
    return {Verdict::Kind::Proved};
  if (!context_)
    context_.emplace();
  Watchdog::Alarm alarm(watchdog_, timeLimit_);
  const unsigned sideLimit = resourceLimit_ / sideQuestionsPerLimit + 1;
  for (const unsigned depth : outlineDepths)
    if (const Term rough = outline(terms_, question, depth);
        rough && Search(terms_, *context_, alarm, sideLimit, rough, {}).run(Want::Proof).isProved())
      return {Verdict::Kind::Proved};
  const unsigned limit = want == Want::Proof ? sideLimit : resourceLimit_;
  Verdict verdict = Search(terms_, *context_, alarm, limit, question, preferences).run(want);
  timeouts_ += verdict.kind == Verdict::Kind::TimedOut ? 1 : 0;
  return verdict;
}

} // namespace kc::verify
