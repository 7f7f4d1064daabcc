// The logic of obligations: unbounded integers, uninterpreted functions, and quantifiers over
// ranges. Terms are simplified as they are made and then shared, so equal terms are one pointer.
#pragma once

#include "verify/logic/number.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>
#include <vector>

namespace kc::verify {

struct Node;
using Term = const Node *;
using TermList = llvm::SmallVector<Term, 4>;

/// What the recursive calls of a function do to one of its arguments.
enum class Trend : uint8_t { Same, Falls, Rises, Varies };

/// Where `guard` holds, a function of `parameters` equals `body`.
struct Definition {
  TermList parameters;
  Term guard = nullptr;
  Term body = nullptr;
  /// Whether `body` applies the function again.
  Term recurses = nullptr;
  /// For each parameter.
  std::vector<Trend> trends;
  /// `body`, with each recursive call replaced by an arbitrary function of `tag` and the arguments
  /// that change. Definitions of one spec share that function and their `tag`.
  Term step = nullptr;
  Term tag = nullptr;
};

/// An uninterpreted function; with no arguments, a variable.
struct Unknown {
  enum class Role : uint8_t {
    /// A value that a counterexample shows, and so should be small.
    Data,
    /// A part of a pointer, or a choice that the program does not see.
    Hidden,
    /// A quantifier's variable.
    Bound,
    /// Has one true meaning, of which `definition` is all that is known.
    Defined,
  };
  /// Counts from 1, in the order of creation.
  uint32_t index = 0;
  /// When the value that it stands for came to be, by Terms::tick.
  uint32_t birth = 0;
  Role role = Role::Data;
  bool isBoolean = false;
  Interval range;
  /// Members of `range` that it never is. Not 0.
  std::vector<Number> excluded;
  std::optional<Definition> definition;
};

enum class Op : uint8_t {
  Constant, ///< `number`; a Boolean is 0 or 1
  Apply,    ///< `unknown` of the arguments
  Sum,      ///< `number`, plus each argument times its coefficient
  Product,
  Quotient, ///< Euclidean; by zero it is 0
  Modulo,   ///< Euclidean; by zero it is the dividend
  BitAnd,
  BitOr,
  BitXor,
  Choice, ///< [condition, then, else], of integers
  Not,
  And,
  AtMostZero,
  IsZero,
  Forall, ///< [variable, from, to, body]
  // On the bit patterns of floats. `number` is their width.
  FloatAdd,
  FloatSubtract,
  FloatMultiply,
  FloatDivide,
  FloatLess,
  FloatEqual,
  FloatResize, ///< from the other width
  FloatFromInteger,
  FloatTruncate, ///< to an integer
};

constexpr bool isBitwise(Op op) { return op >= Op::BitAnd && op <= Op::BitXor; }
constexpr bool isFloating(Op op) { return op >= Op::FloatAdd; }
/// The two's complement width that holds every result of FloatTruncate.
constexpr unsigned truncatedWidth = 130;

struct Node {
  Op op = Op::Constant;
  bool isBoolean = false;
  TermList arguments;
  std::vector<Number> coefficients;
  Number number;
  const Unknown *unknown = nullptr;

  // Derived from the above.
  uint32_t id = 0;
  /// The latest birth of an unknown in it, apart from quantifiers' variables.
  uint32_t newest = 0;
  /// A bit for each quantifier variable that is free in it.
  uint64_t freeVariables = 0;
  /// Holds its value whatever the unknowns are.
  Interval range;

  bool isConstant() const { return op == Op::Constant; }
  bool is(const Number &value) const { return isConstant() && number == value; }
  bool isTrue() const { return is(1); }
  bool isFalse() const { return is(0); }
  Term operator[](size_t i) const { return arguments[i]; }
};

/// Division by zero counts, since a solver has its own idea of it.
inline bool dividesByVariable(const Node &node) {
  return (node.op == Op::Quotient || node.op == Op::Modulo) &&
         (!node[1]->isConstant() || node[1]->is(0));
}

/// A sum that is being worked on. No atom is a Sum or a Constant, and they are in order of id.
struct Linear {
  struct Part {
    Term atom;
    Number coefficient;
  };
  llvm::SmallVector<Part, 4> parts;
  Number constant;

  Linear() = default;
  explicit Linear(Term term);
  void add(const Linear &other, const Number &factor);
  void scale(const Number &factor);
  Number coefficientOf(Term atom) const;
  /// The greatest divisor of the coefficients; 0 with none.
  Number divisor() const;
};

/// Bounds on a node, given bounds on its arguments.
Interval rangeFrom(const Node &node, llvm::function_ref<Interval(Term)> rangeOf);
/// The value of an arithmetic, bitwise or float node whose arguments have these values.
Number compute(const Node &node, llvm::ArrayRef<Number> arguments);

/// Makes and owns the terms of one proof.
class Terms {
public:
  static constexpr unsigned quantifierDepth = 64;
  using Substitution = llvm::DenseMap<Term, Term>;

  Unknown &declare(Unknown::Role role, Interval range);
  Unknown &declareBoolean();
  /// A hidden unknown that has always been what it is, such as the size of a type.
  Unknown &declareTimeless(Interval range);
  /// A time that is later than every birth so far, and earlier than all to come.
  uint32_t tick() { return ++clock_; }
  size_t size() const { return nodes_.size(); }
  /// Counts the steps of reasoning, which are the same on every run. To ask for a term is one.
  void countStep() { ++steps_; }
  uint64_t steps() const { return steps_; }
  Term apply(const Unknown &unknown, llvm::ArrayRef<Term> arguments = {});
  Term boundVariable(unsigned depth);

  Term number(const Number &value);
  Term sum(const Linear &linear);
  Term add(Term a, Term b) { return combine(a, b, 1); }
  Term add(Term a, const Number &b) { return add(a, number(b)); }
  Term subtract(Term a, Term b) { return combine(a, b, -1); }
  Term scale(Term a, const Number &factor) { return combine(number(0), a, factor); }
  Term multiply(Term a, Term b);
  Term quotient(Term a, Term b);
  Term modulo(Term a, Term b);
  Term bitwise(Op op, Term a, Term b);
  Term floating(Op op, unsigned width, llvm::ArrayRef<Term> arguments);
  Term minimum(Term a, Term b) { return choice(atMost(a, b), a, b); }
  Term maximum(Term a, Term b) { return choice(atMost(a, b), b, a); }

  Term boolean(bool value) const { return value ? true_ : false_; }
  Term negation(Term a);
  Term all(llvm::ArrayRef<Term> conjuncts);
  Term any(llvm::ArrayRef<Term> disjuncts);
  /// With what the disjuncts have in common taken out.
  Term factoredAny(llvm::ArrayRef<Term> disjuncts);
  Term implies(Term a, Term b) { return any({negation(a), b}); }
  /// Of integers or of Booleans, as is `equal`.
  Term choice(Term condition, Term then, Term otherwise);
  Term equal(Term a, Term b);
  Term differ(Term a, Term b) { return negation(equal(a, b)); }
  Term atMost(Term a, Term b);
  Term less(Term a, Term b) { return negation(atMost(b, a)); }
  Term isZero(Term a) { return equal(a, number(0)); }
  Term isPositive(Term a) { return less(number(0), a); }
  Term isNatural(Term a) { return atMost(number(0), a); }
  /// `from <= value < to`
  Term between(Term from, Term value, Term to) {
    return all({atMost(from, value), less(value, to)});
  }
  Term within(Term value, const Interval &range);
  Term forall(Term variable, Term from, Term to, Term body);

  /// `replaced` gains every term that is visited. What it maps to has no free variables.
  Term substitute(Term term, Substitution &replaced);
  /// The body of a Forall at one value.
  Term instance(Term quantifier, Term value);

private:
  struct ByStructure : llvm::DenseMapInfo<Term> {
    static unsigned getHashValue(Term term);
    static bool isEqual(Term a, Term b);
  };
  Term intern(Node node);
  /// Folds it where the arguments are constants, or its range has one member.
  Term operation(Op op, llvm::ArrayRef<Term> arguments, const Number &number = 0);
  Term predicate(Op op, llvm::ArrayRef<Term> arguments);
  Term combine(Term a, Term b, const Number &factor);
  Term compare(Op op, Linear difference);
  Term compareChoice(Op op, const Linear &difference);
  Term masked(Term value, const Number &mask);
  Term rebuild(Term original, llvm::ArrayRef<Term> arguments);

  std::deque<Node> nodes_;
  std::deque<Unknown> unknowns_;
  llvm::DenseSet<Term, ByStructure> interned_;
  std::vector<Term> boundVariables_;
  uint32_t clock_ = 0;
  uint64_t steps_ = 0;
  Term false_ = intern({.isBoolean = true, .number = 0});
  Term true_ = intern({.isBoolean = true, .number = 1});
};

} // namespace kc::verify
