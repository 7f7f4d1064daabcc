// Types as inference sees them: with type parameters and unknowns, and with aliases expanded.
#pragma once

#include "ast/common/declaration.h"
#include "ast/common/scalar.h"
#include "ast/support/arena.h"

#include <array>
#include <string>

namespace kc::typing {

struct Entity;
struct Term;
using Terms = llvm::ArrayRef<Term *>;

enum class TermKind : uint8_t {
  Scalar,
  Unit,
  String,
  Any,
  Pointer,
  Array,
  Tuple,
  /// Its arguments are the parameters, then the result.
  Function,
  Named,
  Parameter,
  Unknown,
  /// Stands where an error was reported, and agrees with everything so that none follows from it.
  Error,
};

/// What an unknown may become. It also decides what it becomes if nothing else does.
enum class Bound : uint8_t {
  Anything,
  /// Anything, where extracted code says `any`.
  Unstated,
  Number,
  Integer,
  Float,
  Nullable,
};

/// Only an Unknown ever changes, and it belongs to one declaration, so threads share the rest.
struct Term {
  TermKind kind = TermKind::Error;
  Scalar scalar = Scalar::U32;
  PointerKind pointer = PointerKind::Buffer;
  Bound bound = Bound::Anything;
  /// Has no Parameter and no Unknown inside.
  bool ground = true;
  /// For an Unknown: running code has values of this type, so it must not become `int`.
  bool isOfCode = false;
  /// In extracted code, an `any` may hold numbers of several types, so no one of them may be cut
  /// down to another. This marks an Unknown that was given an `any`, and the type of a number that
  /// was coerced to one or that is only a guess at one.
  bool standsForAny = false;
  /// An array's length, or a Parameter's position.
  uint64_t number = 0;
  /// A Parameter's name.
  Symbol name;
  Entity *entity = nullptr;
  Terms arguments;
  /// What an Unknown turned out to be.
  Term *solution = nullptr;
  /// For `int`: the machine type that the value came from, which a bit operator returns it to.
  Term *machine = nullptr;

  bool is(Scalar s) const { return kind == TermKind::Scalar && scalar == s; }
  bool isInteger() const { return kind == TermKind::Scalar && kc::isInteger(scalar); }
  /// An integer type that cannot hold every number that an `any` can.
  bool isNarrowInteger() const { return isInteger() && widthOf(scalar) < 32; }
  /// An integer whose type is still open.
  bool isOpenInteger() const { return kind == TermKind::Unknown && bound == Bound::Integer; }
  bool isSomeInteger() const { return isInteger() || isOpenInteger(); }
  /// An unknown that nothing has narrowed.
  bool isOpen() const { return kind == TermKind::Unknown && bound <= Bound::Unstated; }
  /// Whether this unknown is left open, where taking the other's type could cut a number down.
  bool staysAnyFor(const Term &other) const {
    const bool isSmall =
        other.kind == TermKind::Unit || (other.isInteger() && widthOf(other.scalar) <= 32);
    return isOpen() && standsForAny && isSmall;
  }
  Term *element() const { return arguments.front(); }
  Terms parameters() const { return arguments.drop_back(); }
  Term *result() const { return arguments.back(); }
};

/// The term itself, or the solution of a solved Unknown.
inline Term *resolved(Term *term) {
  Term *root = term;
  while (root->solution)
    root = root->solution;
  while (term->solution && term->solution != root)
    term = std::exchange(term->solution, root);
  return root;
}

/// The machine type behind an integer of a formula, which may still be open. Null if there is none.
inline Term *machineTypeOf(Term *integer) {
  Term *machine = integer->is(Scalar::Int) ? integer->machine : integer;
  return machine ? resolved(machine) : nullptr;
}

/// Of two integers of a formula, the second if its machine type is known to hold the first's.
inline Term *widerOf(Term *a, Term *b) {
  const Term *first = machineTypeOf(a);
  const Term *second = machineTypeOf(b);
  const bool areKnown = first && second && first->isInteger() && second->isInteger();
  return areKnown && fitsIn(first->scalar, second->scalar) ? b : a;
}

/// The terms that nearly every expression has, made once.
struct CommonTerms {
  CommonTerms();
  CommonTerms(const CommonTerms &) = delete;

  std::array<Term, scalarCount> scalars, scalarsForAny, integersFrom;
  /// By the kind of pointer, then by scalar.
  std::array<std::array<Term, scalarCount>, 4> scalarPointers;
  std::array<Term *, scalarCount> scalarAddresses;
  Term unit, unitForAny, string, any, error;
};

/// Makes terms for one thread.
class TermFactory {
public:
  TermFactory(CommonTerms &common, Arena &arena) : arena(arena), common_(common) {}

  Arena &arena;

  Term *scalar(Scalar s) { return &common_.scalars[static_cast<unsigned>(s)]; }
  Term *boolean() { return scalar(Scalar::Bool); }
  /// The `int` that remembers the machine type behind `integer`.
  Term *integerFrom(Term *integer);
  /// The same type, with `standsForAny` on its numbers and units.
  Term *forAny(Term *type);
  Term *unit() { return &common_.unit; }
  Term *string() { return &common_.string; }
  Term *any() { return &common_.any; }
  Term *error() { return &common_.error; }
  Term *pointer(PointerKind kind, Term *element);
  Term *array(Term *element, uint64_t length);
  Term *tuple(Terms components) { return compound({.kind = TermKind::Tuple}, components); }
  Term *function(Terms parameters, Term *result);
  Term *named(Entity &entity, Terms arguments);
  Term *parameter(Symbol name, size_t position);
  Term *unknown(Bound bound = Bound::Anything);

  /// `term` with `arguments` in place of its Parameters.
  Term *substitute(Term *term, Terms arguments);
  /// A term like `shape`, over other arguments.
  Term *compound(Term shape, Terms arguments);

private:
  Term *forAny(Term *type, size_t &budget);

  CommonTerms &common_;
};

/// As `.ir` spells it.
std::string toString(Term *term);

} // namespace kc::typing
