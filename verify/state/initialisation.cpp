#include "verify/state/initialisation.h"

#include <llvm/ADT/STLExtras.h>

namespace kc::verify {

void Initialisation::rewind(const Mark &mark) {
  unset_.resize(mark.unset);
  writes_.resize(mark.writes);
}

void Initialisation::addUnset(const Region &region, Term condition) {
  unset_.push_back({condition, region.block, region.block, region.begin, region.end});
}

void Initialisation::addUnset(const BlockSet &newBlocks) {
  unset_.push_back({terms_.boolean(true), terms_.number(*newBlocks.range.low),
                    terms_.number(*newBlocks.range.high), terms_.number(0),
                    terms_.number(endOfAddresses())});
}

void Initialisation::set(const Write &write) {
  if (!path_.isImpossible() && mayBeUnset(write.region.block))
    writes_.push_back({terms_.all({path_.branchesSince({}), write.condition}), write.region,
                       write.stride, write.width});
}

void Initialisation::inherit(Term newBlock, Term oldBlock, Term size) {
  if (!mayBeUnset(oldBlock))
    return;
  for (const Unset &unset : std::vector(unset_))
    if (const Term applies = holdsBlock(unset, oldBlock); !applies->isFalse())
      addUnset({newBlock, unset.begin, terms_.minimum(unset.end, size)}, applies);
  for (Write write : std::vector(writes_)) {
    write.condition = terms_.all({write.condition, terms_.equal(write.region.block, oldBlock)});
    write.region.block = newBlock;
    if (!write.condition->isFalse())
      writes_.push_back(write);
  }
}

Term Initialisation::holdsByte(const Write &write, Term byte) {
  const Term distance = terms_.subtract(byte, write.region.begin);
  return terms_.all({write.condition, terms_.between(write.region.begin, byte, write.region.end),
                     write.stride ? terms_.less(terms_.modulo(distance, write.stride), write.width)
                                  : terms_.boolean(true)});
}

Term Initialisation::holdsBlock(const Unset &unset, Term block) {
  if (unset.first == unset.last)
    return terms_.all({unset.condition, terms_.equal(block, unset.first)});
  return terms_.all(
      {unset.condition, terms_.atMost(unset.first, block), terms_.atMost(block, unset.last)});
}

bool Initialisation::mayBeUnset(Term block) {
  return llvm::any_of(unset_,
                      [&](const Unset &unset) { return !path_.refutes(holdsBlock(unset, block)); });
}

Term Initialisation::isSet(const Write &wanted) {
  const Region &region = wanted.region;
  // Most reads lie inside one earlier write, which needs no solver.
  const auto holdsRegion = [&](const Write &write) {
    return write.region.block == region.block && !write.stride &&
           path_.proves(
               terms_.all({write.condition, terms_.atMost(write.region.begin, region.begin),
                           terms_.atMost(region.end, write.region.end)}));
  };
  if (!mayBeUnset(region.block) || llvm::any_of(llvm::reverse(writes_), holdsRegion))
    return terms_.boolean(true);
  const Term byte = terms_.apply(
      terms_.declare(Unknown::Role::Hidden, region.begin->range.hull(region.end->range)));
  return terms_.implies(holdsByte(wanted, byte), isByteSet(region.block, byte));
}

Term Initialisation::areSet(llvm::function_ref<Term(Term block)> isIncluded) {
  if (!hasUnset())
    return terms_.boolean(true);
  const Term block =
      terms_.apply(terms_.declare(Unknown::Role::Hidden, Blocks::everyBlock().range));
  const Term byte = terms_.apply(terms_.declare(Unknown::Role::Hidden, {0, endOfAddresses()}));
  return terms_.implies(isIncluded(block), isByteSet(block, byte));
}

Term Initialisation::isByteSet(Term block, Term byte) {
  TermList unsetBy, setBy;
  for (const Unset &unset : unset_)
    unsetBy.push_back(
        terms_.all({holdsBlock(unset, block), terms_.between(unset.begin, byte, unset.end)}));
  for (const Write &write : writes_)
    if (const Term isSame = terms_.equal(block, write.region.block); !isSame->isFalse())
      setBy.push_back(terms_.all({isSame, holdsByte(write, byte)}));
  return terms_.implies(terms_.any(unsetBy), terms_.any(setBy));
}

} // namespace kc::verify
