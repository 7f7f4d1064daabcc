// Tells the solver, a piece at a time, what it does not know: instances of quantifiers, unfoldings
// of definitions, and laws of bit operations and products. Each lemma is true whatever the unknowns
// are, so the choice of lemmas affects only whether a proof is found.
#pragma once

#include "verify/solver/laws.h"
#include "verify/solver/model.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace kc::verify {

class Lemmas {
public:
  struct Formula {
    Term term;
    /// It says nothing that bit vectors do not.
    bool isLaw;
  };
  struct Mistakes {
    bool inBits = false;
    bool inProducts = false;
  };

  explicit Lemmas(Terms &terms) : terms_(terms), laws_(terms) {}

  /// Adds the question itself, and the lemmas that it is likely to need.
  void start(Term question);
  /// Makes the unknowns of these terms part of the question, without saying that they hold.
  void mention(llvm::ArrayRef<Term> terms);
  /// Adds instances and unfoldings that the model violates, at terms of the question. Says whether
  /// there were any, as does the next.
  bool refineSymbolically(const Solver &solver, Model &model);
  /// Adds violated instances at numbers.
  bool refineConcretely(const Solver &solver, Model &model);
  /// Adds the true results of the operations that the model gets wrong.
  Mistakes refineOperations(const Solver &solver);

  /// The question and every lemma so far.
  llvm::ArrayRef<Formula> formulas() const { return formulas_; }
  /// The integer terms in them that the solver does not interpret.
  llvm::ArrayRef<Term> uninterpreted() const { return uninterpreted_; }
  /// Whether bit vectors can express them all.
  bool isBounded() const { return isBounded_; }
  /// Whether bit vectors could say more than integers, or decide it where integers cannot.
  bool wantsBitVectors() const { return !operations_.empty() || divides_; }
  bool multiplies() const { return multiplies_; }

private:
  enum Polarity : uint8_t { Positive = 1, Negative = 2, Both = 3 };
  /// An application in a quantifier's body, one argument of which is `base + step * variable`.
  struct Trigger {
    Term application;
    size_t position;
    Term base;
    Number step;
  };
  struct Quantifier {
    Term term;
    std::vector<Trigger> triggers;
  };

  void add(Term formula, unsigned generation);
  void addLaw(Term law, unsigned generation);
  void visit(Term term, unsigned polarity, unsigned generation);
  void note(Term term, unsigned generation);
  void noteQuantifier(Term term, unsigned polarity, unsigned generation);
  void findTriggers(Quantifier &quantifier, Term term, llvm::DenseSet<Term> &seen);
  void addTriggers(Quantifier &quantifier, Term application, size_t position, Term argument,
                   unsigned splits);

  void addEagerLemmas();
  /// Values to try for the variable, each with its generation.
  llvm::MapVector<Term, unsigned> candidates(const Quantifier &quantifier, bool likelyOnly);
  bool instantiate(Term quantifier, Term value, unsigned generation);
  Term fitsParameters(Term application);
  bool unfold(Term application);
  bool unfoldAtValues(Term application, const Solver &solver);
  bool relate(Term a, Term b);
  bool relateDiffering(const Solver &solver, bool acrossBuffers);
  bool refineDefinitions(const Solver &solver, Model &model);

  Terms &terms_;
  Laws laws_;
  std::vector<Formula> formulas_;
  std::vector<Term> uninterpreted_;
  llvm::DenseMap<Term, unsigned> polarities_;
  /// How many lemmas lie between a term and the question.
  llvm::DenseMap<Term, unsigned> generations_;
  /// Those that the solver may take to be true.
  std::deque<Quantifier> quantifiers_;
  /// For each quantifier that may be false, the value at which it is.
  std::vector<Term> witnesses_;
  llvm::DenseMap<const Unknown *, TermList> applications_;
  std::vector<Term> defined_, operations_;
  llvm::DenseSet<std::pair<Term, Term>> instances_, related_;
  llvm::DenseSet<Term> unfolded_;
  bool isBounded_ = true;
  bool divides_ = false;
  bool multiplies_ = false;
  bool isInLaw_ = false;
};

} // namespace kc::verify
