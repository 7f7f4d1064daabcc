#include "verify/state/addresses.h"

namespace kc::verify {

Term Addresses::addressOf(const Region &pointer) {
  return terms_.choice(terms_.isZero(pointer.block), terms_.number(0),
                       terms_.add(baseOf(pointer.block), pointer.begin));
}

Term Addresses::baseOf(Term block) {
  if (block->op == Op::Choice)
    return terms_.choice((*block)[0], baseOf((*block)[1]), baseOf((*block)[2]));
  if (!bases_)
    bases_ = &terms_.declareTimeless(Interval::of(Scalar::USize));
  // The second argument keeps the two ways of naming one base from contradicting each other.
  const uint32_t alignment = known_.lookup(block).alignment;
  return terms_.scale(terms_.apply(*bases_, {block, terms_.number(alignment)}), alignment);
}

Term Addresses::isAligned(const Region &pointer, uint32_t alignment) {
  const Term address = terms_.add(baseOf(pointer.block), pointer.begin);
  return terms_.any({terms_.isZero(pointer.block),
                     terms_.isZero(terms_.modulo(address, terms_.number(alignment)))});
}

Term Addresses::coincide(const Region &a, const Region &b) {
  const auto isInside = [&](const Region &pointer) {
    const Term size = sizeOf(pointer.block);
    return terms_.all({blocks_.isLive(pointer.block, blocks_.mark()),
                       terms_.less(pointer.begin, size ? size : pointer.end)});
  };
  const Term isPossible = path_.decide(terms_.negation(
      terms_.any({terms_.isZero(a.block), terms_.isZero(b.block), terms_.equal(a.block, b.block),
                  terms_.all({isInside(a), isInside(b)})})));
  if (isPossible->isFalse())
    return isPossible;
  // Each comparison has its own answer, since C compilers fold some and leave others to the run.
  return terms_.all(
      {isPossible, terms_.apply(terms_.declareBoolean(), {a.block, a.begin, b.block, b.begin})});
}

} // namespace kc::verify
