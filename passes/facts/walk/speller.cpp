#include "passes/facts/walk/speller.h"

#include "ast/core/printer.h"
#include "passes/facts/model/naming.h"

#include <llvm/Support/SaveAndRestore.h>

namespace kc::facts {

using namespace core;

/// By now, through itself or through a pointer to something that may have it inside.
bool Speller::mayBeFreed(const Source &holder) {
  const auto mayBeHolder = [&](const Type &part) {
    return &part == holder.element || part.kind == TypeKind::Any;
  };
  return llvm::any_of(walk_.pointsTo.ways(), [&](const Source *way) {
    const Life life = walk_.flow.status(*way).life;
    // In a loop, a later statement of an earlier iteration may have freed it.
    const bool isFreed = way->use.frees && (walk_.pointsTo.isInLoop() ||
                                            (life != Life::Live && life != Life::Absent));
    return isFreed && !(way->promisedApart & holder.bit()) &&
           (!way->element || way->punned || contains(*way->element, mayBeHolder));
  });
}

Expr *Speller::entry(const Atom &atom) {
  const EntryPlace &place = *atom.place;
  if (!place.holder)
    return walk_.builder.local(*walk_.function, place.parameter, {});
  const bool isImmutable =
      place.holder->isRecord && !(*walk_.function)[place.parameter].addressTaken;
  if (!isImmutable && at_ == At::Here)
    return nullptr;
  if (!isImmutable && at_ == At::HereWithMemory) {
    if (place.holder->kind != Origin::Kind::Parameter || place.holder->isRecord)
      return nullptr;
    const Value address = walk_.moved(walk_.memory.pointerTo(*place.holder->self), place.position);
    if (walk_.memory.load(address, *place.type, &atom).number.asAtom() != &atom ||
        mayBeFreed(*place.holder))
      return nullptr;
    // The program will now read it, which the summary must say.
    Source &holder = *place.holder->self;
    holder.use.reads = true;
    walk_.footprintOf(holder).include(
        {place.position, place.position + walk_.layouts.sizeOf(*place.type)}, walk_.flow.path, {},
        walk_.prover);
  }
  return placeExpr(walk_.builder, walk_.layouts, *walk_.function, *place.holder, place.position,
                   *place.type);
}

bool Speller::isNamed(const Atom &atom) const {
  const bool isParameter = atom.place && !atom.place->holder;
  return at_ != At::Entry && !isParameter && walk_.scopes.isVisible(atom.name) &&
         (at_ != At::Anywhere || !(*walk_.function)[*atom.name].name.empty());
}

Expr *Speller::atom(const Atom &atom) {
  Expr *made = nullptr;
  if (isNamed(atom)) {
    made = walk_.builder.local(*walk_.function, *atom.name, {});
  } else if (atom.kind == Atom::Kind::Entry) {
    made = entry(atom);
  } else if (atom.isDerived()) {
    // Terms round down and formulas towards zero, and code that runs needs the exact value.
    const bool runs = at_ == At::Here || at_ == At::HereWithMemory;
    if (runs && atom.kind == Atom::Kind::Quotient && !walk_.flow.atMost(0, atom.dividend()))
      return nullptr;
    Builder &builder = walk_.builder;
    Expr *first = expr(atom.first);
    Expr *second = first ? expr(atom.second) : nullptr;
    if (second && atom.kind == Atom::Kind::Quotient)
      made = builder.binary(Operator::Divide, first, second, {});
    else if (second)
      made = builder.expr(
          ExprKind::Conditional, type_, {},
          {builder.binary(Operator::Less, builder.clone(first), builder.clone(second), {}), first,
           second});
  }
  return made ? walk_.builder.cast(made, type_, {}) : nullptr;
}

/// Without the sign of its coefficient.
Expr *Speller::product(const Monomial &monomial) {
  const int64_t magnitude = std::abs(monomial.coefficient);
  Expr *made = magnitude == 1 ? nullptr : walk_.builder.integer(type_, magnitude, {});
  for (const Atom *factor : {monomial.older, monomial.newer}) {
    if (!factor)
      continue;
    Expr *spelled = atom(*factor);
    if (!spelled)
      return nullptr;
    made = made ? walk_.builder.binary(Operator::Multiply, made, spelled, {}) : spelled;
  }
  return made;
}

Expr *Speller::expr(Term term) {
  if (!term.known() || term.constant() == INT64_MIN)
    return nullptr;
  Builder &builder = walk_.builder;
  Expr *sum = nullptr;
  // What is added comes first, so that no part of the sum is below the whole.
  for (const Operator op : {Operator::Add, Operator::Subtract}) {
    const auto append = [&](Expr *part) { sum = sum ? builder.binary(op, sum, part, {}) : part; };
    const auto belongs = [&](int64_t value) { return op == Operator::Add ? value > 0 : value < 0; };
    for (const Monomial &monomial : llvm::reverse(term.monomials())) {
      if (!belongs(monomial.coefficient))
        continue;
      Expr *part = product(monomial);
      if (!part)
        return nullptr;
      append(part);
    }
    if (belongs(term.constant()))
      append(builder.integer(type_, std::abs(term.constant()), {}));
    if (!sum)
      sum = builder.integer(type_, 0, {});
  }
  return sum;
}

/// In a sum of products that are not negative, no part exceeds the whole.
Expr *Speller::machineCount(Term count) {
  const auto isVariable = [&](const Atom &atom) {
    return (!atom.isDerived() || isNamed(atom)) && walk_.flow.atMost(0, atom.term());
  };
  // Of three factors, the first two could overflow where the last is 0.
  const auto isPlain = [&](const Monomial &monomial) {
    return monomial.coefficient > 0 && monomial.coefficient <= (monomial.older ? 1 : INT32_MAX) &&
           isVariable(*monomial.newer) && (!monomial.older || isVariable(*monomial.older));
  };
  if (!count.known() || count.constant() < 0 || count.constant() > INT32_MAX ||
      !llvm::all_of(count.monomials(), isPlain))
    return nullptr;
  const llvm::SaveAndRestore<const Type *> inMachineType(type_,
                                                         walk_.builder.types.scalar(Scalar::USize));
  return expr(count);
}

std::string Speller::text(Term term) {
  const Expr *spelled = expr(term);
  return spelled ? toString(*walk_.function, spelled) : std::string();
}

std::optional<Extent> Speller::extent(Term bytes, const Type &element) {
  if (bytes.isConstant() && bytes.constant() < 0)
    return std::nullopt;
  const Term count = walk_.algebra.exactQuotient(bytes, walk_.layouts.sizeOf(element));
  const bool inBytes = element.kind == TypeKind::Any || !count.known();
  if (inBytes && !Layouts::hasExactSize(element))
    return std::nullopt;
  Extent made;
  made.kind = inBytes ? Extent::Kind::ByteCount : Extent::Kind::Count;
  made.size = expr(inBytes ? bytes : count);
  return made.size ? std::optional(made) : std::nullopt;
}

std::optional<Extent> Speller::bounds(const Window &window, const Type &element) {
  if (!window.base || !(at_ == At::Entry ? walk_.function->isParameter(*window.base)
                                         : walk_.scopes.isVisible(window.base)))
    return std::nullopt;
  Expr *base = walk_.builder.local(*walk_.function, *window.base, {});
  std::optional<Extent> made =
      extent(walk_.algebra.subtract(window.span.end, window.span.start), element);
  if (!made || made->kind != Extent::Kind::Count || base->type->element != &element)
    return std::nullopt;
  made->kind = Extent::Kind::Bounds;
  made->base = base;
  return made;
}

} // namespace kc::facts
